"""The step clock. It times some steady steps, and never waits for the device."""

from __future__ import annotations

import atexit
import statistics
import sys
import threading
import time
from collections.abc import Hashable
from typing import Any, Callable

import torch

from . import Probe
from .calls import Call
from .cycle import Cycle

TIMED_STEPS = 5  # in each round
MOST_ROUNDS = 6
MOST_CALLS = 20_000  # without a compile and without a cycle, after which the search starts again


def mark(call: Call) -> Any:
    """A GPU runs behind the host, so there a call is marked by an event in its stream."""
    if not torch.cuda.is_initialized():
        return time.perf_counter()
    tensors = (each for each in call.args if isinstance(each, torch.Tensor) and each.is_cuda)
    event = torch.cuda.Event(enable_timing=True)
    event.record(torch.cuda.current_stream(next((each.device for each in tensors), None)))
    return event


def has_passed(mark: Any) -> bool:
    return isinstance(mark, float) or mark.query()


def seconds_between(first: Any, second: Any) -> float:
    return second - first if isinstance(first, float) else float(first.elapsed_time(second)) / 1e3


class Steps:
    def __init__(self, probe: Probe) -> None:
        self.log = probe.log
        self.calls = probe.modules["calls"]
        # Counts what makes a step unsteady: compiles, autotuning, and CUDA graphs being made.
        self.disturbances = 0
        self.disturbances_seen = 0
        self.cycle = Cycle()
        self.marks: list[Any] = []
        self.numbers: dict[Hashable, int] = {}  # of callees, in the order of their first calls
        self.callee = 0  # the number of the latest call's
        self.step: list[Any] = []  # the callees of one step, once TIMED_STEPS have repeated them
        self.timed_callees: set[int] = set()  # those of the first round's steps
        self.rounds_left = MOST_ROUNDS
        self.unread: list[list[Any]] = []  # the marks between the steps of each round
        self.times: list[float] = []
        self.is_paused = False
        self.watches_cuda_graphs = False
        # Each is called after a call has been looked at.
        self.listeners: list[Callable[[], None]] = []

    def on_record(self, metadata: dict[str, Any]) -> None:
        self.disturbances += "chromium_event" in metadata

    def watch_cuda_graphs(self) -> None:
        """PyTorch logs the recording of a CUDA graph, but not the warm-up that comes before."""
        trees = sys.modules.get("torch._inductor.cudagraph_trees")
        if trees and not self.watches_cuda_graphs:
            self.watches_cuda_graphs = True
            warm_up = trees.CUDAWarmupNode.run

            def run(*args: Any) -> Any:
                self.disturbances += 1
                return warm_up(*args)

            trees.CUDAWarmupNode.run = run

    def restart(self) -> None:
        self.disturbances_seen = self.disturbances
        if self.timed_callees:
            self.rounds_left = 0  # later steps may do other work than those that were timed
        self.cycle, self.marks, self.step = Cycle(), [], []
        self.watch_cuda_graphs()

    def on_call(self, call: Call) -> None:
        if torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
            self.disturbances += 1
            return
        callee = call.callee, threading.get_ident(), torch.is_grad_enabled()
        self.callee = self.numbers.setdefault(callee, len(self.numbers))
        if self.disturbances != self.disturbances_seen or len(self.cycle.callees) > MOST_CALLS:
            self.restart()
        self.cycle.add(self.callee)
        length = self.cycle.length(TIMED_STEPS)
        self.step = self.cycle.callees[-length:] if length else []
        if self.is_paused or torch.autograd._profiler_enabled():
            self.marks = []
        elif self.rounds_left:
            self.time(call)
        self.read_marks()
        for listener in tuple(self.listeners):
            listener()
        if not (self.rounds_left or self.unread or self.listeners):
            self.calls.listeners.remove(self.on_call)  # so that later steps run at their own speed

    def time(self, call: Call) -> None:
        self.marks.append(mark(call))
        calls = TIMED_STEPS * len(self.step)
        if type(self.marks[0]) is not type(self.marks[-1]):
            self.restart()
        elif self.step and len(self.marks) > calls:
            self.timed_callees = self.timed_callees or set(self.step)
            if set(self.step) == self.timed_callees:
                self.unread.append(self.marks[-1 - calls :: len(self.step)])
            self.rounds_left -= 1
            self.marks = self.marks[-1:]

    def read_marks(self) -> None:
        while self.unread and all(map(has_passed, self.unread[0])):
            marks = self.unread.pop(0)
            self.times += map(seconds_between, marks, marks[1:])
            if len(self.times) == TIMED_STEPS or not (self.rounds_left or self.unread):
                self.save()

    def save(self) -> None:
        """The first steps can be slow for being first, and the rest for following a profiler."""
        groups = filter(None, (self.times[:TIMED_STEPS], self.times[TIMED_STEPS:]))
        faster = min(groups, key=statistics.median)
        self.log.update(step_s=statistics.median(faster), steps=len(faster))

    def at_exit(self) -> None:
        if not self.log.is_open():
            return
        if self.unread:
            self.unread[-1][-1].synchronize()
            self.read_marks()
        if self.times:
            self.save()


def start(probe: Probe) -> Steps:
    steps = Steps(probe)
    probe.listeners.append(steps.on_record)
    steps.calls.listeners.append(steps.on_call)
    atexit.register(steps.at_exit)
    return steps
