"""Finds the tensors and numbers of a call, under names that do not depend on what is compiled."""

from __future__ import annotations

import dataclasses
import itertools
import types
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from .functions import captured_by, unwrap

MOST_DEPTH = 5
MOST_ITEMS = 256  # of one container


def leaves(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """What is inside lists, tuples, dicts and dataclasses."""
    items: Any
    if isinstance(value, Mapping):
        items = ((f"[{key!r}]", value[key]) for key in value if isinstance(key, (str, int)))
    elif isinstance(value, (list, tuple)):
        items = ((f"[{index}]", item) for index, item in enumerate(value))
    elif dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        items = ((f".{field.name}", getattr(value, field.name, None)) for field in fields)
    else:
        yield name, value
        return
    for key, item in itertools.islice(items, MOST_ITEMS if depth < MOST_DEPTH else 0):
        yield from leaves(name + key, item, depth + 1)


def parameters_of(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.nn.Module):
        for path, parameter in value.named_parameters():
            yield f"{name}.{path}".replace("._orig_mod", ""), parameter
    elif isinstance(value, torch.optim.Optimizer):
        yield from leaves(name, [group["params"] for group in value.param_groups])
    elif isinstance(value, torch.Tensor) and value.requires_grad and value.is_leaf:
        yield name, value


def inputs_of(target: Any, arguments: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Each once: the tensors among the arguments, and the parameters that the function can reach
    through those, its `self`, its closure and its globals."""
    function, bound = unwrap(target)
    reached = [*arguments, *(("self", each) for each in bound)]
    variables = captured_by(function)
    if isinstance(function, types.FunctionType):
        names = filter(function.__globals__.__contains__, function.__code__.co_names)
        variables.update((name, function.__globals__[name]) for name in names)
    for owner in bound:
        if not isinstance(owner, torch.nn.Module):
            attributes = getattr(owner, "__dict__", {})
            variables.update((f"self.{name}", value) for name, value in attributes.items())
    for name, value in variables.items():
        reached += leaves(name, value, MOST_DEPTH - 1)
    found = [(name, value) for name, value in arguments if isinstance(value, torch.Tensor)]
    for name, value in reached:
        found += parameters_of(name, value)
    return list({id(value): (name, value) for name, value in reversed(found)}.values())[::-1]
