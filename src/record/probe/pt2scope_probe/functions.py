"""What the probe knows of each compiled function."""

from __future__ import annotations

import contextlib
import functools
import types
from collections.abc import Hashable
from typing import Any

import torch

from .cycle import find_cycle

MODULE_CALLS = ("__call__", "_wrapped_call_impl", "_call_impl")
MOST_WRAPPERS = 20
ROUNDS_OF_OWNERS = 4  # are enough to find how they repeat
MOST_OWNERS = 1024


def is_owner(value: object) -> bool:
    return isinstance(value, (torch.nn.Module, torch.nn.Parameter))


def unwrap(target: Any) -> tuple[Any, list[Any]]:
    """The function that the user wrote, and the objects that are bound to it."""
    bound: list[Any] = []
    for _ in range(MOST_WRAPPERS):
        if isinstance(target, torch.nn.Module):
            bound.append(target)
            target = type(target).forward
        elif isinstance(target, types.MethodType):
            owner = target.__self__
            if is_owner(owner) and getattr(target, "__name__", "") in MODULE_CALLS:
                target = owner
            else:
                bound.append(owner)
                target = target.__func__
        elif isinstance(target, functools.partial):
            bound += filter(is_owner, (*target.args, *target.keywords.values()))
            target = target.func
        elif isinstance(target, types.FunctionType) and hasattr(target, "__wrapped__"):
            target = target.__wrapped__
        else:
            break
    return target, bound


def captured_by(function: Any) -> dict[str, Any]:
    """The variables in a function's closure."""
    variables = {}
    if isinstance(function, types.FunctionType):
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with contextlib.suppress(ValueError):  # not assigned yet
                variables[name] = cell.cell_contents
    return variables


def identify(target: Any) -> tuple[tuple[str, str | None, int | None], Hashable]:
    """Its name, file and line; and what tells it from the same code in another layer."""
    function, bound = unwrap(target)
    owners = tuple(map(id, (*bound, *filter(is_owner, captured_by(function).values()))))
    if isinstance(function, types.FunctionType):
        code = function.__code__
        return (code.co_name, code.co_filename, code.co_firstlineno), owners
    name = function.__name__ if isinstance(function, types.BuiltinFunctionType) else None
    return (name or type(function).__name__, None, None), owners


class Function:
    def __init__(self, number: int, place: tuple[str, str | None, int | None]) -> None:
        self.number = number
        self.place = place
        self.is_sampled = False
        # A block that is compiled once, and called for each layer, is not called once a step. So
        # the first calls are told apart by the modules and parameters that they are given.
        self.owners: dict[Hashable, str] = {}
        self.first_calls = ""
        self.period = 1  # the calls after which those repeat

    def learn_from(self, args: tuple[Any, ...]) -> bool:
        """Returns whether the next call's arguments are needed too."""
        owners = tuple(map(id, filter(is_owner, args)))
        if not (owners or self.owners):
            return False
        self.first_calls += self.owners.setdefault(owners, chr(len(self.owners)))
        self.period = len(self.owners)
        if self.period < MOST_OWNERS and len(self.first_calls) < ROUNDS_OF_OWNERS * self.period:
            return True
        self.period = len(find_cycle(self.first_calls)) or 1
        return False
