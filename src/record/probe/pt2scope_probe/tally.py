"""Adds up batches of the call log, in bounded memory: counts of calls, and the times of steps."""

from __future__ import annotations

import bisect
from collections import Counter, defaultdict
from typing import Any, Callable, NamedTuple

from .cycle import runs_of
from .marks import seconds_between

FEWEST_STEPS = 3
MOST_TIMES = 1 << 16


class Batch(NamedTuple):
    symbols: str
    marks: list[Any]
    threads: list[int]
    cuts: list[int]  # ascending: the calls that no steady step leads up to

    def by_thread(self) -> list[Batch]:
        if len(set(self.threads)) < 2:
            return [self]
        positions = defaultdict(list)
        for position, thread in enumerate(self.threads):
            positions[thread].append(position)
        return [
            Batch(
                "".join(map(self.symbols.__getitem__, own)),
                list(map(self.marks.__getitem__, own)),
                [],
                [bisect.bisect_left(own, cut) for cut in self.cuts],
            )
            for own in positions.values()
        ]

    def times_of(self, step: str) -> list[float]:
        """A step counts only if the next begins after it, and no cut is between them."""
        times: list[float] = []
        for run in runs_of(step, self.symbols):
            end = run.stop + (self.symbols[run.stop : run.stop + 1] == step[0])
            cuts = self.cuts[
                bisect.bisect(self.cuts, run.start) : bisect.bisect(self.cuts, end - 1)
            ]
            for first, last in zip([run.start, *cuts], [*cuts, end]):
                marks = self.marks[first + (run.start - first) % len(step) : last : len(step)]
                times += seconds_between(marks) if marks else ()
        return times


class Times(NamedTuple):
    """Of the steady rounds of one cycle."""

    weight: float = 0  # of all its rounds, steady or not
    steps: int = 0
    ordered: tuple[float, ...] = ()  # one in every `stride` of the times
    stride: int = 1

    def plus(self, weight: float, times: list[float]) -> Times:
        kept = sorted(times)[self.stride // 2 :: self.stride]
        ordered, stride = sorted((*self.ordered, *kept)), self.stride
        if len(ordered) > MOST_TIMES:
            ordered, stride = ordered[::2], 2 * stride
        return Times(self.weight + weight, self.steps + len(times), tuple(ordered), stride)

    def quantile(self, share: float) -> float:
        position = share * (len(self.ordered) - 1)
        around = self.ordered[int(position) : int(position) + 2]
        return around[0] + (around[-1] - around[0]) * (position % 1)


class Tally(NamedTuple):
    calls: Counter[str]
    cycles: dict[str, Times]  # by their sorted symbols, as a batch may start anywhere in one

    def plus(
        self, batch: Batch, step_in: Callable[[str], str], weight: Callable[[str], float]
    ) -> Tally:
        cycles = dict(self.cycles)
        for own in batch.by_thread():
            if step := step_in(own.symbols):
                key = "".join(sorted(step))
                total = own.symbols.count(step) * weight(step)
                cycles[key] = cycles.get(key, Times()).plus(total, own.times_of(step))
        return Tally(self.calls + Counter(batch.symbols), cycles)

    def dominant(self) -> tuple[str, Times]:
        """Times have no say in this, so that two runs of one program choose alike."""
        return max(self.cycles.items(), key=lambda each: each[1].weight, default=("", Times()))
