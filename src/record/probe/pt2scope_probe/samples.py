"""Keeps samples of what the first calls of each compiled function return, and of their gradients.

They are taken where the user called torch.compile, so they compare whatever is compiled inside.
src/trial/results/samples.c reads them from the probe's log.
"""

from __future__ import annotations

import logging
import os
import threading
import time
from collections import Counter, defaultdict
from typing import Any, Callable

import torch

from . import Probe
from .calls import eval_frame, set_eval_frame
from .functions import Function
from .sketch import plain_tensor, sketch, sketch_number, sketch_to_json
from .values import inputs_of, leaves

FIRST_CALLS = 3  # with CUDA graphs, the third is the first that replays one
MOST_SHAPES = 6  # a later call is sampled if its shapes are new, since it may run other code
WATCHED_CALLS = 100
MOST_SAMPLES = 96
MOST_VALUES = 64  # of each kind in one sample

PRECISIONS = ("float64", "float32", "tfloat32", "float16", "bfloat16", "float8")
GRAPH_DTYPES = {'"f16[': "float16", '"bf16[': "bfloat16", '"f8e': "float8"}


def spread(items: list[Any]) -> list[Any]:
    return items[:: len(items) // (MOST_VALUES + 1) + 1]


def random_state() -> Any:
    """Reading it does not wait for the device."""
    devices = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
    return [each.get_state().tolist() for each in (torch.default_generator, *devices)]


def precisions_of(tensors: list[Any]) -> set[str]:
    names = {str(tensor.dtype).removeprefix("torch.").partition("_")[0] for tensor in tensors}
    for device in {tensor.device.type for tensor in tensors} & {"cpu", "cuda"}:
        if torch.is_autocast_enabled(device):
            names.add(str(torch.get_autocast_dtype(device)).removeprefix("torch."))
        if device == "cuda" and "float32" in names:
            names.add("tfloat32")  # which convolutions use by default
    return names


class Sample:
    """Of one call."""

    def __init__(self, fields: dict[str, Any], precisions: set[str]) -> None:
        self.fields = fields
        self.precisions = precisions  # of the function, in all its calls
        self.values: list[tuple[dict[str, Any], Any]] = []
        self.hooks: list[Any] = []

    def add(self, kind: str, name: str, value: Any) -> None:
        fields = {"kind": kind, "name": name}
        if isinstance(value, (int, float)):
            fields.update(shape="[]", dtype="float" if isinstance(value, float) else "int")
            self.values.append((fields, sketch_number(value)))
        elif (tensor := plain_tensor(value)) is not None:
            dtype = str(tensor.dtype).removeprefix("torch.")
            fields.update(shape=str(list(tensor.shape)), dtype=dtype)
            self.values.append((fields, sketch(tensor)))

    def to_json(self) -> dict[str, Any]:
        known = self.precisions.intersection(PRECISIONS)
        values = [{**fields, **sketch_to_json(each.tolist())} for fields, each in self.values]
        precision = max(known, key=PRECISIONS.index, default="float32")
        return {**self.fields, "precision": precision, "values": values}


class Samples:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.steps = probe.modules["steps"]
        self.thread = threading.local()
        self.filter = probe.clock.uncounted(self.on_record)
        self.start_process()

    def start_process(self) -> None:
        self.samples: list[Sample] = []
        self.started = 0.0
        self.calls: Counter[Function] = Counter()
        self.shapes: dict[Function, set[Any]] = defaultdict(set)
        self.instances: dict[Any, list[Function]] = defaultdict(list)
        self.precisions: dict[Function, set[str]] = defaultdict(set)
        self.has_drawn = self.has_trained = False

    def apart(self, action: Callable[..., Any]) -> Any:
        """Wraps an action so that it is not compiled, counted or timed, and cannot fail."""

        def run(*args: Any) -> Any:
            start, prior = time.monotonic(), set_eval_frame(None)
            try:
                return action(*args)
            except Exception as error:
                self.probe.log.add("problems", f"the probe could not take a sample: {error!r}")
            finally:
                self.steps.log.excluded += time.monotonic() - start
                set_eval_frame(prior)

        eval_frame.skip_code(run.__code__)
        return self.probe.clock.uncounted(run)

    def on_record(self, record: logging.LogRecord) -> bool:
        """Only its graph shows that a function casts inside, as under an autocast of its own."""
        if "dynamo_output_graph" in getattr(record, "metadata", ()):
            graph = getattr(record, "payload", None) or ""
            found = (name for text, name in GRAPH_DTYPES.items() if text in graph)
            vars(self.thread).setdefault("precisions", set()).update(found)
        return True

    def is_wanted(self, function: Function, arguments: list[tuple[str, Any]]) -> bool:
        self.calls[function] += 1
        if self.calls[function] > WATCHED_CALLS or len(self.samples) >= MOST_SAMPLES:
            function.is_sampled = False
            return False
        tensors = (value for _, value in arguments if plain_tensor(value) is not None)
        shapes = torch.is_grad_enabled(), *(tensor.shape for tensor in tensors)
        is_new = shapes not in self.shapes[function] and len(self.shapes[function]) < MOST_SHAPES
        if is_new:
            self.shapes[function].add(shapes)
        return is_new or self.calls[function] <= FIRST_CALLS

    def before_call(self, function: Function, target: Any, args: Any, options: Any) -> Any:
        is_capturing = torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing()
        if is_capturing or torch.compiler.is_compiling() or torch.jit.is_tracing():
            return None
        self.started = self.started or time.time()
        self.thread.precisions = self.precisions[function]
        arguments = [*leaves("args", args), *leaves("kwargs", options)]
        if not self.is_wanted(function, arguments):
            return None
        instances = self.instances[function.place]
        instances += [function] * (function not in instances)
        fields = dict(zip(("function", "file", "line"), function.place))
        fields.update(instance=instances.index(function), call=self.calls[function])
        sample = Sample({**fields, "trained": self.has_trained}, self.precisions[function])
        state = random_state()

        def after_call(result: Any) -> None:
            self.has_drawn |= random_state() != state
            sample.fields["random"] = self.has_drawn
            self.take(sample, inputs_of(target, arguments), list(leaves("result", result)))
            self.samples.append(sample)

        return self.apart(after_call)

    def take(self, sample: Sample, inputs: list[Any], results: list[Any]) -> None:
        self.leave_out_device_step()
        tensors = [value for _, value in results if isinstance(value, torch.Tensor)]
        sample.precisions |= precisions_of(tensors + [value for _, value in inputs])
        for name, value in spread(results):
            sample.add("result", name, value)
        trained = spread([(name, value) for name, value in inputs if value.requires_grad])
        # Its backward may be inside it, so the probe cannot know when the weights change.
        self.has_trained |= bool(trained) and torch.is_grad_enabled()
        if not sample.values:  # then its effect is on what it was given
            for name, value in spread(inputs):
                sample.add("input", name, value)
        if any(tensor.requires_grad for tensor in tensors):
            self.await_gradients(sample, trained)

    def leave_out_device_step(self) -> None:
        """The host's time in the probe is taken out of a step, but the device's cannot be."""
        if torch.cuda.is_initialized():
            self.steps.leave_out_step()

    def await_gradients(self, sample: Sample, inputs: list[tuple[str, Any]]) -> None:
        """Those of the next backward that reaches any of the inputs."""
        waiting = {name: value for name, value in inputs if plain_tensor(value) is value}
        count = len(waiting)

        def end() -> None:
            for hook in sample.hooks:
                hook.remove()
            sample.fields["backward"] = True

        def take(name: str, gradient: Any) -> None:
            self.leave_out_device_step()
            if len(waiting) == count:
                torch.autograd.Variable._execution_engine.queue_callback(self.apart(end))
            if waiting.pop(name, False) is None:
                sample.add("gradient", name, gradient)

        def hook_for(name: str) -> Callable[[Any], None]:
            def hook(gradient: Any) -> None:
                if not torch.compiler.is_compiling():  # compiled autograd traces hooks
                    take_apart(name, gradient)

            eval_frame.skip_code(hook.__code__)
            return torch.utils.hooks.unserializable_hook(hook)  # type: ignore[no-any-return]

        take_apart = self.apart(take)
        if not torch._dynamo.config.compiled_autograd:
            sample.hooks = [value.register_hook(hook_for(name)) for name, value in waiting.items()]
        waiting = dict.fromkeys(waiting)  # so that no activation is kept alive

    def save(self) -> None:
        samples = [sample.to_json() for sample in self.samples]
        self.probe.log.update(first_sample_at=self.started, samples=samples)


def start(probe: Probe) -> None:
    samples = Samples(probe)
    probe.modules["calls"].sampler = samples.apart(samples.before_call)
    samples.steps.exit_hooks.append(samples.save)
    logging.getLogger("torch.__trace").addFilter(samples)
    os.register_at_fork(after_in_child=samples.start_process)
