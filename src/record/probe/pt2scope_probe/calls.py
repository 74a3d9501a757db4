"""Logs each call of a compiled function that is not inside another, and tells other modules of it.

A plain recording uses the hooks that Dynamo runs around a compiled function, which add no frame to
the stack. Where nothing is compiled, or the result is needed, the function is wrapped.
"""

from __future__ import annotations

import ctypes
import functools
import sys
from collections.abc import Hashable
from typing import Any, Callable, NamedTuple

import torch

from . import Probe
from .call_log import MOST_FUNCTIONS, CallLog, number_of
from .functions import Function, identify

eval_frame: Any = sys.modules["torch._dynamo.eval_frame"]
set_eval_frame = torch._C._dynamo.eval_frame.set_eval_frame

# The modules between a call of torch.compile and the context that it makes.
COMPILE_MODULES = ("torch", "torch._dynamo.eval_frame", "torch.nn.modules.module")
# These call torch.compile for PyTorch's own ends, even in a program that compiles nothing.
INTERNAL_MODULES = ("torch._higher_order_ops.", "torch.nn.attention.", "torch._inductor.")


class Call(NamedTuple):
    position: int  # in the log
    symbol: str
    args: tuple[Any, ...]


def is_left_alone(context: Any) -> bool:
    """Whether it is for an export, is one of PyTorch's own, or is of a version without hooks."""
    if not hasattr(context, "enter_exit_hooks"):
        return True
    frame: Any = sys._getframe()
    module = "torch"
    while frame and (module in COMPILE_MODULES or module.startswith("pt2scope_probe")):
        module, frame = frame.f_globals.get("__name__", ""), frame.f_back
    return bool(context.export) or module.startswith(INTERNAL_MODULES)


def no_hook() -> Any:
    return no_hook


class Calls:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.functions: list[Function] = []
        self.known: dict[Hashable, Function] = {}
        # Told of the calls that call_log.c announces. With listeners, it announces all.
        self.observers: list[Callable[[Call], None]] = []
        self.listeners: list[Callable[[Call], None]] = []
        # Called before a sampled function. It returns what to call with the result, or None.
        self.sampler: Callable[..., Callable[[Any], None] | None] | None = None
        self.library = probe.clock.library
        self.log = CallLog.in_dll(self.library, "call_log") if self.library else CallLog()
        self.callbacks = (
            probe.clock.uncounted(self.announce),
            torch.is_grad_enabled,
            torch.autograd._profiler_enabled,
            torch.cuda.is_initialized,
        )
        if self.library:
            self.library.call_log_hook.restype = ctypes.py_object
            self.library.call_log_start(*map(ctypes.py_object, self.callbacks))

    def listen(self, listener: Callable[[Call], None]) -> None:
        self.listeners.append(listener)
        self.log.announces_all = True

    def stop_listening(self, listener: Callable[[Call], None]) -> None:
        self.listeners = [each for each in self.listeners if each != listener]
        self.log.announces_all = bool(self.listeners)

    def announce(self, position: int) -> None:
        try:
            # Hooks get no arguments, so those are taken from the wrapper that calls them.
            frame: Any = sys._getframe(1)
            wrapper = frame.f_back if frame.f_code.co_name == "<listcomp>" else frame
            args = wrapper.f_locals["args"]
            call = Call(position, chr(self.log.symbols[position]), args)
            function = self.functions[number_of(call.symbol)]
            if self.log.is_announced[function.number]:
                self.log.is_announced[function.number] = function.learn_from(args)
            for listener in (*self.observers, *self.listeners):
                listener(call)
        except Exception as error:  # the program must go on
            self.probe.log.add("problems", f"the probe could not watch a call: {error!r}")
            self.listeners, self.log.announces_all = [], False

    def hook_for(self, target: Any) -> tuple[Function, Any]:
        """The hook is to be called before the target, and returns what to call after it."""
        key = identify(target)
        if key not in self.known and len(self.functions) < MOST_FUNCTIONS and self.library:
            self.known[key] = Function(len(self.functions), key[0])
            self.known[key].is_sampled = self.sampler is not None
            self.log.is_announced[len(self.functions)] = True
            self.functions.append(self.known[key])
        if key in self.known:
            function = self.known[key]
            return function, self.library.call_log_hook(ctypes.py_object(function.number))
        if self.library:
            problem = (
                f"only the calls of the first {MOST_FUNCTIONS} compiled functions were counted"
            )
            self.probe.log.add("problems", problem)
        return Function(-1, key[0]), no_hook

    def watch(self, target: Any, named_as: Any = None) -> Any:
        """Wraps a function, whose calls then count as those of a compiled one."""
        named_as = target if named_as is None else named_as
        function, enter = self.probe.clock.uncounted(self.hook_for)(named_as)

        def watched(*args: Any, **options: Any) -> Any:
            leave = enter()
            try:
                take_result = None
                if function.is_sampled and self.sampler and self.library.call_log_depth() == 1:
                    take_result = self.sampler(function, named_as, args, options)
                result = target(*args, **options)
                if take_result:
                    take_result(result)
                return result
            finally:
                leave()

        functools.update_wrapper(watched, target)
        # Dynamo then neither compiles the wrapper nor traces it, and unwraps it as it does its own.
        eval_frame.skip_code(watched.__code__)
        vars(watched).setdefault("_torchdynamo_inline", target)
        if vars(watched).get("_torchdynamo_wrapper_id") == id(target):
            vars(watched)["_torchdynamo_wrapper_id"] = id(watched)
        return watched

    def with_hook(self, context: Any, target: Any) -> Any:
        """A copy of the context, since one context may be applied to several functions."""
        copy = object.__new__(type(context))
        vars(copy).update(vars(context))
        copy.enter_exit_hooks = [self.hook_for(target)[1], *context.enter_exit_hooks]
        return copy


def start(probe: Probe) -> Calls:
    calls = Calls(probe)
    apply = eval_frame.OptimizeContext.__call__
    leaves_alone = probe.clock.uncounted(is_left_alone)
    with_hook = probe.clock.uncounted(calls.with_hook)

    def apply_and_watch(context: Any, target: Any) -> Any:
        prior = set_eval_frame(None)  # or, inside a compiled function, Dynamo would compile ours
        try:
            # For these, Dynamo comes back with the function that they call.
            if isinstance(target, (torch.nn.Module, type, staticmethod)) or not callable(target):
                return apply(context, target)
            if leaves_alone(context):
                return apply(context, target)
            if probe.config["EAGER"]:
                return calls.watch(target)
            if calls.sampler:
                return calls.watch(apply(context, target), target)
            return apply(with_hook(context, target), target)
        finally:
            set_eval_frame(prior)

    eval_frame.skip_code(apply_and_watch.__code__)
    eval_frame.OptimizeContext.__call__ = apply_and_watch
    return calls
