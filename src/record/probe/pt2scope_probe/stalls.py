"""Notes which steps a compile stalled, and for how long."""

from __future__ import annotations

from collections import Counter
from typing import Any

from .call_log import CallLog

MOST_STALLS = 256


class Stall:
    """Compiles between one call and the next."""

    def __init__(self, calls: Counter[str], position: int, start: float) -> None:
        self.calls = calls  # of the whole run, up to it
        self.position: int | None = position  # of the next call in the log, until that has come
        self.start = self.end = start
        self.compiles: list[str] = []

    def step_number(self, step: str) -> int:
        rounds = (-(-self.calls[symbol] // count) for symbol, count in Counter(step).items())
        return max(1, *rounds) if step else max(self.calls.values())


def compile_id(metadata: dict[str, Any]) -> str:
    graph = metadata.get("compiled_autograd_id")
    prefix = "" if graph is None else f"!{graph}/"
    return f"{prefix}{metadata['frame_id']}/{metadata.get('frame_compile_id', 0)}"


class Stalls:
    def __init__(self, log: CallLog) -> None:
        self.log = log
        self.stalls: list[Stall] = []

    def on_record(self, metadata: dict[str, Any], now: float, earlier: Counter[str]) -> None:
        """`earlier` counts the calls that have been taken out of the log."""
        if metadata.get("frame_id") is None:
            return
        count = self.log.count
        is_compile = "dynamo_start" in metadata or "bwd_compilation_metrics" in metadata
        if not (self.stalls and self.stalls[-1].position == count):
            if not is_compile or not (count or earlier) or len(self.stalls) == MOST_STALLS:
                return
            self.end_finished()
            calls = earlier + Counter(self.log.text(count))
            self.stalls.append(Stall(calls, count, self.log.times[count - 1] if count else now))
        stall = self.stalls[-1]
        stall.end = now  # if no call follows
        if is_compile and compile_id(metadata) not in stall.compiles:
            stall.compiles.append(compile_id(metadata))

    def end_finished(self, is_log_emptied: bool = False) -> None:
        for stall in self.stalls[-1:]:
            if stall.position is not None and stall.position < self.log.count:
                stall.end, stall.position = self.log.times[stall.position], None
            elif stall.position is not None and is_log_emptied:
                stall.position = 0

    def by_step(self, step: str) -> list[dict[str, Any]]:
        rows: dict[int, dict[str, Any]] = {}
        for stall in self.stalls:
            number = stall.step_number(step)
            row = rows.setdefault(number, {"step": number, "stall_s": 0, "compiles": []})
            row["stall_s"] += max(stall.end - stall.start, 0)
            row["compiles"] += (each for each in stall.compiles if each not in row["compiles"])
        return list(rows.values())
