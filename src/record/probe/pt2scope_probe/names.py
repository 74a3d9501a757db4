"""Adds the user's names for a function and its arguments to the trace's `dynamo_start` records.

PyTorch names only the outermost frame, which is often a decorator's `wrapper(*args, **kwargs)`.
"""

from __future__ import annotations

import contextlib
import inspect
import sys
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from . import Probe

MAX_WRAPPERS = 8


def is_module(value: object) -> bool:
    return issubclass(type(value), sys.modules["torch.nn"].Module)


def callee_among(captured: dict[str, Any], code: CodeType) -> Any:
    """What a wrapper calls: the only function that it has captured, else the only module."""
    values = [value for name, value in captured.items() if name != code.co_name]
    found = [each for each in values if type(each) in (FunctionType, MethodType)]
    found = found or [each for each in values if is_module(each)]
    return found[0] if len(found) == 1 else None


def unwrap(callee: Any) -> tuple[object, CodeType | None]:
    """The object that a callee is bound to, if any, and its code below all wrappers."""
    owner = None
    for _ in range(MAX_WRAPPERS):
        if is_module(callee):
            owner, callee = callee, type(callee).forward
        elif type(callee) is MethodType:
            owner = callee.__self__
            callee = owner if callee.__name__.endswith("_call_impl") else callee.__func__
        elif type(callee) is not FunctionType:
            break
        elif hasattr(callee, "__wrapped__"):
            callee = callee.__wrapped__
        elif callee.__closure__ and callee.__code__.co_flags & inspect.CO_VARARGS:
            inner = callee_among(dict(inspect.getclosurevars(callee).nonlocals), callee.__code__)
            if inner is None:
                return owner, callee.__code__
            callee = inner
        else:
            return owner, callee.__code__
    return None, None


def describe(code: CodeType, variables: dict[str, Any]) -> dict[str, Any]:
    named = code.co_varnames[: code.co_argcount]
    owner = variables.get("self") if "self" in named else None
    names: dict[str, Any] = {}
    is_wrapper = code.co_flags & inspect.CO_VARARGS or code.co_name == "wrapper"
    if is_wrapper and code.co_name != "forward":
        captured = {name: variables.get(name) for name in code.co_freevars}
        bound, wrapped = unwrap(callee_among(captured, code))
        if wrapped is None:
            return names
        parameters = wrapped.co_varnames[: wrapped.co_argcount]
        passed = variables.get("args")
        if bound is not None:
            owner, parameters = bound, parameters[1:]
        elif not named and parameters[:1] == ("self",) and type(passed) is tuple and passed:
            owner = passed[0]
        names = {"wrapped": wrapped.co_name, "arguments": parameters[len(named) :]}
    if owner is not None:
        names["class"] = type(owner).__name__
    return names


def compiled_frame() -> tuple[CodeType, dict[str, Any]] | None:
    """The code and the variables of the frame that Dynamo is about to compile."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "_compile":
        frame = frame.f_back
    return (frame.f_locals["code"], frame.f_locals["locals"]) if frame else None


def start(probe: Probe) -> None:
    def add_names(metadata: dict[str, Any]) -> None:
        if "dynamo_start" in metadata:
            with contextlib.suppress(Exception):  # PyTorch's names are still there
                frame = compiled_frame()
                metadata["dynamo_start"].update(describe(*frame) if frame else {})

    probe.listeners.append(add_names)
