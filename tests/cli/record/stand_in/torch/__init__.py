"""Stands in for PyTorch where `record` is tested: it logs a trace in the same way, and no more."""

import contextlib
import hashlib
import importlib
import itertools
import json
import logging
import os
import time
from datetime import datetime
from types import SimpleNamespace

from . import cuda as cuda

FRAME_IDS = itertools.count()
log = logging.getLogger("torch.__trace")


class Handler(logging.Handler):
    def emit(self, record):
        stamp = datetime.fromtimestamp(record.created).strftime("%m%d %H:%M:%S.%f")
        text = f"V{stamp} {record.process} torch/_dynamo/utils.py:1] {json.dumps(record.metadata)}"
        folder = os.environ.get("TORCH_DTRACE") or os.environ["TORCH_TRACE"]
        with open(f"{folder}/dedicated_log_torch_trace_{record.process}.log", "a") as file:
            file.write("\n\t".join([text, *record.payload.split("\n")]) + "\n")


log.setLevel(logging.DEBUG)
log.propagate = False
log.addHandler(Handler())


def trace(kind, body, payload, frame):
    metadata = {kind: body, "has_payload": hashlib.md5(payload.encode()).hexdigest()}
    if frame is not None:
        metadata.update(frame_id=frame, frame_compile_id=0, attempt=0)
    log.debug("", extra={"metadata": metadata, "payload": payload})


@contextlib.contextmanager
def span(name, frame):
    def event(phase):
        payload = {"name": name, "ts": time.time_ns() / 1000, "args": None, "ph": phase}
        trace("chromium_event", {}, json.dumps(payload), frame)

    event("B")
    yield
    event("E")


@contextlib.contextmanager
def compiling():
    frame = next(FRAME_IDS)
    with span("dynamo", frame), span("entire_frame_compile", frame):
        yield frame


def allocate(count):
    for _ in itertools.repeat(None, count):
        object()


# What the step clock and the samples use. A test sets the flags.
has_grad = is_profiling = False
Tensor = type("Tensor", (), {})
nn = importlib.import_module("torch.nn")
autograd = SimpleNamespace(_profiler_enabled=lambda: is_profiling)
distributed = SimpleNamespace(is_available=lambda: False)
default_generator = SimpleNamespace(manual_seed=bool, get_state=lambda: memoryview(b""))
compiler = SimpleNamespace(is_compiling=bool)
jit = SimpleNamespace(is_tracing=bool)
optim = SimpleNamespace(Optimizer=type("Optimizer", (), {}))
_C = SimpleNamespace(_dynamo=SimpleNamespace(eval_frame=SimpleNamespace(set_eval_frame=bool)))


def is_grad_enabled():
    return has_grad


def while_compiling():
    pass


def compile(function, **options):
    from ._dynamo.eval_frame import OptimizeContext

    return OptimizeContext()(function)
