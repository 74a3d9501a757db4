"""When a call began. A GPU runs behind the host, so there a call is marked by an event in its
stream. Elsewhere its mark is the host's time."""

from __future__ import annotations

import contextlib
import operator
import time
from collections.abc import Iterable
from typing import Any

import torch

LONGEST_WAIT = 2.0  # seconds at exit; a device that hangs must not keep the process alive


def record_event(args: tuple[Any, ...]) -> Any:
    tensors = (each for each in args if isinstance(each, torch.Tensor) and each.is_cuda)
    event = torch.cuda.Event(enable_timing=True)
    event.record(torch.cuda.current_stream(next((each.device for each in tensors), None)))
    return event


def wait_for(events: Iterable[Any]) -> None:
    deadline = time.monotonic() + LONGEST_WAIT
    for event in events:
        while not event.query() and time.monotonic() < deadline:
            time.sleep(0.001)


def seconds_between(marks: list[Any]) -> list[float]:
    """From each mark to the next, where both are known. It never waits."""
    if isinstance(marks[-1], float):  # the host's marks come before any other
        return list(filter((0.0).__lt__, map(operator.sub, marks[1:], marks)))
    seconds = []
    for first, second in zip(marks, marks[1:]):
        is_pair = first is not None and second is not None and not isinstance(first, float)
        if is_pair and first.query() and second.query():
            with contextlib.suppress(RuntimeError):  # they are of two devices
                seconds.append(first.elapsed_time(second) / 1e3)
    return seconds
