"""The step clock. It works out the steps from the log of calls, and never waits for the device."""

from __future__ import annotations

import atexit
import math
import os
import sys
import threading
import time
from collections import Counter
from typing import Any, Callable

import torch

from . import Probe
from .call_log import CAPACITY, has_grad, number_of
from .calls import Call, Calls
from .cycle import as_first_called, find_cycle
from .marks import record_event, wait_for
from .stalls import Stalls
from .tally import FEWEST_STEPS, Batch, Tally, Times

MARKED_CALLS = 4096  # of each batch on a GPU, where an event costs several microseconds
FIRST_SAVE, SECONDS_BETWEEN_SAVES = 8, 1.0  # for a program that is killed


def weight_of(cycle: str) -> float:
    """Training outweighs evaluation, and a cycle with both of one function is likely an epoch."""
    symbols = set(cycle)
    has_both = len(symbols) > len(set(map(number_of, symbols)))
    weight = sum(cycle.count(symbol) * (3 if has_grad(symbol) else 1) for symbol in symbols)
    return weight / 4 if has_both else weight


class Steps:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.calls: Calls = probe.modules["calls"]
        self.log = self.calls.log
        self.watches_cuda_graphs = False
        self.exit_hooks: list[Callable[[], None]] = [self.save_at_exit]
        self.start_process()

    def start_process(self) -> None:
        self.log.count = self.log.save_at_count = self.log.save_at_time = 0
        self.log.marked_calls = MARKED_CALLS
        self.has_calls = False
        self.lock = threading.RLock()
        # Counts what makes a step unsteady: compiles, autotuning, and CUDA graphs being made.
        self.disturbances = 0
        self.cuts: set[int] = set()
        self.events: dict[int, Any] = {}
        self.tally = Tally(Counter(), {})
        self.stalls = Stalls(self.log)
        self.profiled_step = ""
        self.before_profile, self.disturbances_before = Times(), 0

    def leave_out_step(self) -> None:
        """The step that is running does not count."""
        self.cuts.add(self.log.count)

    def disturb(self) -> None:
        self.disturbances += 1
        self.leave_out_step()

    def on_record(self, metadata: dict[str, Any]) -> None:
        if "chromium_event" in metadata or "dynamo_start" in metadata:
            self.disturb()
            self.watch_cuda_graphs()
        self.stalls.on_record(metadata, time.monotonic() - self.log.excluded, self.tally.calls)

    def watch_cuda_graphs(self) -> None:
        """PyTorch logs the recording of a CUDA graph, but not the warm-up that comes before."""
        trees = sys.modules.get("torch._inductor.cudagraph_trees")
        if hasattr(trees, "CUDAWarmupNode") and trees and not self.watches_cuda_graphs:
            self.watches_cuda_graphs = True
            warm_up = trees.CUDAWarmupNode.run

            def run(*args: Any) -> Any:
                self.disturb()
                return warm_up(*args)

            trees.CUDAWarmupNode.run = run

    def on_call(self, call: Call) -> None:
        if not self.has_calls:
            self.on_first_call()
        on_device = torch.cuda.is_initialized()
        is_capturing = on_device and torch.cuda.is_current_stream_capturing()
        self.disturbances += is_capturing
        if is_capturing or torch.autograd._profiler_enabled():
            self.cuts.update((call.position, call.position + 1))
        elif on_device and call.position < MARKED_CALLS:
            self.events[call.position] = record_event(call.args)
        if is_capturing:
            return  # not even a query of an event is allowed
        if self.log.count == CAPACITY:
            self.tally = self.read_log(empties=True)
            self.save(self.tally)
            self.log.save_at_count = CAPACITY
        elif call.position >= self.log.save_at_count and time.monotonic() >= self.log.save_at_time:
            self.log.save_at_count = max(2 * call.position, FIRST_SAVE)
            self.log.save_at_time = time.monotonic() + SECONDS_BETWEEN_SAVES
            self.save(self.read_log())

    def on_first_call(self) -> None:
        self.has_calls = True
        self.probe.log.open()
        if self.probe.config["EAGER"]:
            self.probe.log.update(eager=True)
            distributed = torch.distributed
            if distributed.is_available() and distributed.is_initialized():
                self.probe.log.update(rank=distributed.get_rank())
        # A process that multiprocessing forks ends without atexit.
        if util := sys.modules.get("multiprocessing.util"):
            util.Finalize(None, self.at_exit, exitpriority=0)

    def step_in(self, symbols: str) -> str:
        """The calls of one step: as many rounds of their cycle as pass through all the layers."""
        if self.profiled_step:
            is_there = self.profiled_step in symbols
            return as_first_called(self.profiled_step, symbols) if is_there else ""
        cycle, rounds = find_cycle(symbols, weight_of), 1
        for number, calls in Counter(map(number_of, cycle)).items():
            period = self.calls.functions[number].period
            rounds *= period // math.gcd(period, calls * rounds)
        return cycle * rounds if rounds * len(cycle) <= len(symbols) else ""

    def read_log(self, empties: bool = False) -> Tally:
        """The tally with the log's calls added."""
        with self.lock:
            count, events = self.log.count, self.events
            marks = self.log.times[:count]
            batch = Batch(self.log.text(count), marks, self.log.threads[:count], sorted(self.cuts))
            self.stalls.end_finished(empties)
            if empties:
                self.log.count, self.cuts, self.events = 0, set(), {}
            if torch.cuda.is_initialized():
                first = min(events, default=MARKED_CALLS)
                marks[first:] = map(events.get, range(first, count))
            return self.tally.plus(batch, self.step_in, weight_of)

    def keep_to(self, step: str) -> None:
        """This step has just been profiled, so no other is timed."""
        self.profiled_step = step
        tally = self.read_log(empties=True)
        self.before_profile = tally.cycles.get("".join(sorted(step)), Times())
        self.disturbances_before = self.disturbances
        self.tally = Tally(tally.calls, {})

    def times_beside_profile(self, later: Times) -> Times:
        """The first steps can be slow for being first, and the rest for following a profiler.
        Steps after another compile may do other work than the profile's."""
        groups = [self.before_profile] + [later] * (self.disturbances == self.disturbances_before)
        timed = (group for group in groups if group.steps >= FEWEST_STEPS)
        return min(timed, key=lambda group: group.quantile(0.5), default=Times())

    def save(self, tally: Tally, has_ended: bool = False) -> None:
        step, times = tally.dominant()
        if self.profiled_step:
            step, times = self.profiled_step, self.times_beside_profile(times)
        rows: dict[Any, dict[str, Any]] = {}
        for symbol, count in tally.calls.items():
            place = self.calls.functions[number_of(symbol)].place
            row = rows.setdefault(place, dict(zip(("function", "file", "line"), place)))
            if has_ended:  # or it would be too low
                row["count"] = row.get("count", 0) + count
            if step:
                row["per_step"] = row.get("per_step", 0) + step.count(symbol)
        is_timed = times.steps >= FEWEST_STEPS
        shares = {"step_s": 0.5, "step_low_s": 0.25, "step_high_s": 0.75}
        self.probe.log.update(
            **{key: times.quantile(share) if is_timed else None for key, share in shares.items()},
            steps=times.steps if is_timed else None,
            calls=list(rows.values()),
            stalls=self.stalls.by_step(step),
        )

    def save_at_exit(self) -> None:
        wait_for(self.events.values())
        self.save(self.read_log(), has_ended=True)

    def at_exit(self) -> None:
        for hook in self.exit_hooks * self.has_calls:
            try:
                hook()
            except Exception as error:  # as after a fault on the device
                self.probe.log.add("problems", f"the probe could not finish: {error!r}")


def start(probe: Probe) -> Steps:
    steps = Steps(probe)
    probe.listeners.append(steps.on_record)
    steps.calls.observers.append(steps.on_call)
    os.register_at_fork(after_in_child=steps.start_process)
    atexit.register(steps.at_exit)
    return steps
