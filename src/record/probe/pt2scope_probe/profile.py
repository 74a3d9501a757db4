"""Profiles a few steady steps, once the step clock has timed some without the profiler."""

from __future__ import annotations

import atexit
import functools
import os
import sys
import threading
import warnings
from typing import Any

import torch
from torch.profiler import ProfilerActivity

from . import Probe
from .calls import Call
from .cycle import runs_of
from .steps import Steps

TIMED_STEPS = 5  # before the profile
PROFILED_STEPS = 3
MOST_ATTEMPTS = 3  # a compile during one spoils it
MOST_CALLS = 20_000  # without a steady step, after which the search starts again


class Profile:
    def __init__(self, probe: Probe, steps: Steps) -> None:
        self.log = probe.log
        self.steps = steps
        self.attempts = 0
        self.has_profile = self.is_finished = False
        self.problem = (
            f"no profile was taken, as the program did not repeat a step {TIMED_STEPS + 2} times "
            "without compiling; let it run longer"
        )
        self.profiler: Any = None
        self.is_ours = False  # the profiler that is being made or prepared
        self.thread = self.disturbances = self.calls_left = self.steps_left = 0
        self.symbols: dict[int, str] = {}  # of each thread's calls
        self.step = ""
        self.steady_calls = self.calls_until_search = 0

    def on_call(self, call: Call) -> None:
        thread = threading.get_ident()
        earlier = self.symbols.get(thread, "")
        self.symbols[thread] = (earlier if len(earlier) < MOST_CALLS else "") + call.symbol
        is_steady = self.disturbances == self.steps.disturbances
        self.steady_calls = self.steady_calls + 1 if is_steady else 0
        self.disturbances = self.steps.disturbances
        if not self.profiler:
            if self.starts_steady_step(self.symbols[thread]):
                self.begin()
            return
        self.steps.leave_out_step()
        if thread != self.thread:
            return  # a profiler belongs to the thread that started it
        self.calls_left -= 1
        if self.steady_calls < len(self.step) or call.symbol != self.step[-self.calls_left]:
            self.stop("the profile holds a compile, or steps that differ")
            if self.attempts == MOST_ATTEMPTS:
                self.finish()
        elif not self.calls_left and self.steps_left == 1:
            self.stop("")
            self.finish()
        elif not self.calls_left:
            self.next_step()

    def starts_steady_step(self, symbols: str) -> bool:
        self.calls_until_search -= 1
        if self.calls_until_search < 0:
            self.calls_until_search = len(symbols) // 10  # so that searching takes linear time
            self.step = self.steps.step_in(symbols)
        timed = self.step * TIMED_STEPS
        if not timed or self.steady_calls < len(timed) or not symbols.endswith(timed + timed[0]):
            return False
        return (len(symbols) - 1 - runs_of(self.step, symbols)[-1].start) % len(self.step) == 0

    def begin(self) -> None:
        if torch.autograd._profiler_enabled():
            self.stand_aside()
            return
        has_gpu = torch.cuda.is_initialized()
        warm_up = int(has_gpu)  # the first kernels after CUPTI starts are slow to launch
        self.attempts += 1
        self.thread, self.calls_left = threading.get_ident(), len(self.step)
        self.steps_left = warm_up + PROFILED_STEPS
        self.is_ours = True
        self.steps.leave_out_step()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.profiler = torch.profiler.profile(
                activities=[ProfilerActivity.CPU] + [ProfilerActivity.CUDA] * has_gpu,
                record_shapes=True,
                schedule=torch.profiler.schedule(wait=0, warmup=warm_up, active=PROFILED_STEPS + 1),
            )
            self.profiler.start()
        self.is_ours = False

    def next_step(self) -> None:
        if self.steps_left > PROFILED_STEPS:
            torch.cuda.synchronize()  # or the profile would hold kernels without their launches
        self.calls_left, self.steps_left = len(self.step), self.steps_left - 1
        self.profiler.step()

    def stop(self, flaw: str) -> None:
        profiler, self.profiler = self.profiler, None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            profiler.stop()
        if self.steps_left <= PROFILED_STEPS:
            self.has_profile, self.problem = True, flaw
            rank = f"rank_{self.log.fields['rank']}_" if "rank" in self.log.fields else ""
            with self.log.writing(f"profile_{rank}{os.getpid()}.json") as path:
                profiler.export_chrome_trace(path)
            self.steps.keep_to(self.step)
        self.steady_calls = 0

    def finish(self) -> None:
        self.is_finished = True
        self.steps.calls.stop_listening(self.on_call)
        if self.problem:
            self.log.add("problems", self.problem)

    def stand_aside(self) -> None:
        """Only one profiler can run at a time, and the program's own comes first."""
        if self.is_finished:
            return
        if not self.has_profile:
            self.problem = "no profile was taken, as the program runs a profiler; pass its trace"
        if self.profiler and threading.get_ident() == self.thread:
            self.stop("the profile was cut short, as the program started a profiler")
        self.finish()

    def before_any_profiler(self, profiler: object) -> None:
        if self.is_ours:
            return
        if not is_called_by_inductor():
            self.stand_aside()
        elif self.profiler:
            self.stop("the profile holds autotuning")

    def at_exit(self) -> None:
        if not self.is_finished and self.log.is_open():
            if self.profiler and threading.get_ident() == self.thread:
                self.stop("the program ended in the profile's last step; let it run longer")
            self.finish()


def is_called_by_inductor() -> bool:
    frame: Any = sys._getframe()
    while frame and not frame.f_globals.get("__name__", "").startswith("torch._inductor."):
        frame = frame.f_back
    return frame is not None


def call_before(owner: Any, name: str, hook: Any) -> None:
    method = getattr(owner, name)

    @functools.wraps(method)
    def hooked(*args: Any, **options: Any) -> Any:
        hook(args[0])
        return method(*args, **options)

    setattr(owner, name, hooked)


def start(probe: Probe) -> None:
    profile = Profile(probe, probe.modules["steps"])
    profile.steps.calls.listen(profile.on_call)
    atexit.register(profile.at_exit)
    hook = torch.compiler.disable(profile.before_any_profiler)
    # One with a schedule is made long before it starts.
    call_before(torch.profiler.profile, "__init__", hook)
    call_before(torch.autograd.profiler.profile, "_prepare_trace", hook)
    for emitter in (torch.autograd.profiler.emit_nvtx, torch.autograd.profiler.emit_itt):
        call_before(emitter, "__enter__", lambda emitter: emitter.enabled and hook(emitter))
