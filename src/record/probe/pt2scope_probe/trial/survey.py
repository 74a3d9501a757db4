"""Logs what `try` plans by: each compile's call site and part, and what the compiled graphs ran."""

from __future__ import annotations

import atexit
import functools
import sys
from collections import Counter
from typing import Any, Callable

import torch
from torch._dynamo.eval_frame import OptimizeContext
from torch._dynamo.output_graph import OutputGraph

from .. import Probe

WATCHED_CALLS = range(4, 8)  # of each graph, in which the device is looked at


def operator_count(graph: torch.fx.GraphModule) -> int:
    """Of those that give tensors, since dynamic shapes add arithmetic on sizes."""
    count = 0
    for node in graph.graph.nodes:
        inner = getattr(graph, node.target, None) if node.op == "get_attr" else None
        if isinstance(inner, torch.fx.GraphModule):
            count += operator_count(inner) * len(node.users)
        elif node.op.startswith("call"):
            count += isinstance(node.meta.get("example_value"), (torch.Tensor, tuple, list))
    return count


def class_shares(graph: torch.fx.GraphModule) -> dict[str, float]:
    """The share of the graph's calls that were made inside a module of each class."""
    calls = [node for node in graph.graph.nodes if node.op.startswith("call")]
    counts: Counter[str] = Counter()
    for node in calls:
        stack = node.meta.get("nn_module_stack", {}).values()
        counts.update({getattr(module_class, "__name__", "") for _, module_class in stack})
    return {name: count / len(calls) for name, count in counts.items()}


def owners() -> list[object]:
    """The `self` of each frame on the stack, and of the frame that is being compiled."""
    found = []
    frame: Any = sys._getframe()
    while frame:
        code = frame.f_code
        if code.co_name == "_compile" and "locals" in code.co_varnames + code.co_cellvars:
            found.append(frame.f_locals["locals"].get("self"))
        elif "self" in code.co_varnames + code.co_cellvars + code.co_freevars:
            found.append(frame.f_locals.get("self"))
        frame = frame.f_back
    return found


class Survey:
    def __init__(self, probe: Probe) -> None:
        self.log = probe.log
        self.sites = probe.modules["trial.sites"]
        self.compiles: dict[str, dict[str, Any]] = {}
        self.operators = 0  # that ran inside compiled graphs
        self.launch_bound_calls = self.device_calls = 0

    def on_record(self, metadata: dict[str, Any]) -> None:
        if "dynamo_start" not in metadata or "frame_id" not in metadata:
            return
        stack = owners()
        contexts: list[Any] = [each for each in stack if type(each) is OptimizeContext]
        site = next(filter(None, (each.pt2scope_site for each in reversed(contexts))), None)
        if site:
            parts = {site.part_names[id(each)] for each in stack if id(each) in site.part_names}
            compile_id = f"{metadata['frame_id']}/{metadata['frame_compile_id']}"
            self.compiles[compile_id] = {"site": site.key, "parts": sorted(parts)}
            if len(self.compiles) == 1:
                self.save()  # a forked process runs nothing at exit

    def watch_device(self, graph: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """A device that has not reached a graph when the host has launched all of it is busy."""
        event = torch.cuda.Event()
        event.record()
        result = graph(*args)
        self.device_calls += 1
        self.launch_bound_calls += event.query()
        return result

    def counted(self, graph: Callable[..., Any], traced: Any) -> Callable[..., Any]:
        compile_id = str(torch._guards.CompileContext.current_compile_id())
        self.compiles.get(compile_id, {})["classes"] = class_shares(traced)
        calls, operators = 0, operator_count(traced)

        @functools.wraps(graph)
        def run(*args: Any) -> Any:
            nonlocal calls
            calls += 1
            self.operators += operators
            on_gpu = calls in WATCHED_CALLS and any(getattr(x, "is_cuda", False) for x in args)
            if on_gpu and not torch.cuda.is_current_stream_capturing():
                return self.watch_device(graph, args)
            return graph(*args)

        return run

    def save(self, **more: object) -> None:
        sites = {key: site.facts for key, site in self.sites.sites.items()}
        self.log.update(survey={"sites": sites, "compiles": self.compiles, **more})

    def at_exit(self) -> None:
        self.save(
            operators=self.operators,
            device_calls=self.device_calls,
            launch_bound_calls=self.launch_bound_calls,
            setup_s=self.sites.seconds,
        )


def start(probe: Probe) -> None:
    survey = Survey(probe)
    initialize, call_compiler = OptimizeContext.__init__, OutputGraph.call_user_compiler
    counted = probe.clock.uncounted(survey.counted)

    def initialize_with_site(context: Any, *args: Any, **options: Any) -> None:
        context.pt2scope_site = survey.sites.current
        initialize(context, *args, **options)

    def call_and_count(output: Any, graph: Any, *args: Any, **options: Any) -> Any:
        compiled = call_compiler(output, graph, *args, **options)
        # A precompiled function is saved as it is.
        return compiled if getattr(output, "package", None) else counted(compiled, graph)

    OptimizeContext.__init__ = initialize_with_site
    OutputGraph.call_user_compiler = call_and_count
    probe.listeners.append(survey.on_record)
    atexit.register(survey.at_exit)
