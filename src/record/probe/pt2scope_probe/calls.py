"""Tells other modules of each call of a compiled function that is not inside another."""

from __future__ import annotations

import sys
import threading
from collections.abc import Hashable
from typing import Any, Callable, NamedTuple

import torch
from torch._dynamo.eval_frame import OptimizeContext

from . import Probe


class Call(NamedTuple):
    callee: Hashable  # equal for calls of one function with the same modules and parameters
    args: tuple[Any, ...]


def callee_of(function: Any, args: tuple[Any, ...]) -> Hashable:
    function = getattr(function, "__wrapped__", function)
    # A block that is compiled once, and called for each layer, is not called once a step.
    owners = (torch.nn.Module, torch.nn.Parameter)
    given = [id(each) for each in args if isinstance(each, owners)]
    code = getattr(function, "__code__", function)
    return id(code), id(getattr(function, "__self__", None)), *given


class Calls:
    """Uses the hooks that Dynamo runs around a compiled function, where it traces nothing."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.listeners: list[Callable[[Call], None]] = []
        self.thread = threading.local()
        self.leave = probe.clock.uncounted(self.on_leave)

    def on_enter(self) -> Any:
        self.thread.depth = getattr(self.thread, "depth", 0) + 1
        if self.thread.depth == 1 and self.listeners and not torch.compiler.is_compiling():
            try:
                self.announce()
            except Exception as error:  # the program must go on
                self.listeners.clear()
                self.probe.log.add("problems", f"the probe stopped watching steps: {error!r}")
        return self.leave

    def on_leave(self) -> None:
        self.thread.depth -= 1

    def announce(self) -> None:
        # The hooks get no arguments, so those are taken from Dynamo's wrapper, which calls them.
        frame: Any = sys._getframe(2)
        wrapper = (frame.f_back if frame.f_code.co_name == "<listcomp>" else frame).f_locals
        args = wrapper["args"]
        call = Call(callee_of(wrapper["fn"], args), args)
        for listener in tuple(self.listeners):
            listener(call)


def start(probe: Probe) -> Calls:
    calls = Calls(probe)
    enter = probe.clock.uncounted(calls.on_enter)
    initialize = OptimizeContext.__init__

    def initialize_with_hook(context: Any, *args: Any, **options: Any) -> None:
        initialize(context, *args, **options)
        context.enter_exit_hooks.insert(0, enter)

    OptimizeContext.__init__ = initialize_with_hook
    return calls
