"""Intercepts `torch.compile`, which `Module.compile` calls too, for `pt2scope try`.

It describes each place that calls it. Where the config's EDITS has Python for that place, it runs
that instead, with the call's `target`, its `module` and the `given` keyword arguments.
"""

from __future__ import annotations

import ast
import functools
import importlib
import os
import sys
import sysconfig
import time
from types import FrameType
from typing import Any, Callable

import torch

from .. import Probe
from ..functions import captured_by
from . import statement
from .fixes import run_or_exit
from .parts import Parts

TORCH = os.path.dirname(torch.__file__) + os.sep
STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep


def is_library(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    is_installed = "site-packages" in file or "dist-packages" in file
    return is_installed or file.startswith((TORCH, STANDARD_LIBRARY, "<frozen"))


def users_frame(frame: FrameType) -> FrameType:
    """The innermost frame in the user's own code, or else this one."""
    outer: FrameType | None = frame
    while outer and is_library(outer):
        outer = outer.f_back
    return outer or frame


def past_wrappers(frame: Any) -> Any:
    """A library may wrap `torch.compile` in turn, as Lightning does."""
    wrappers, function = set(), torch.compile
    while hasattr(function, "__wrapped__"):
        wrappers.add(getattr(function, "__code__", None))
        function = function.__wrapped__
    while frame.f_code in wrappers:
        frame = frame.f_back
    return frame


def module_of(target: Any) -> Any:
    """The module that is compiled, or whose method is; or the largest that a function uses."""
    owner = getattr(target, "__self__", target)
    if isinstance(owner, torch.nn.Module):
        return owner
    code = getattr(target, "__code__", None)
    used = [target.__globals__.get(name) for name in code.co_names] if code else []
    used += captured_by(target).values()
    modules = [each for each in used if isinstance(each, torch.nn.Module)]
    return max(modules, key=lambda module: len(list(module.modules())), default=None)


def literal(value: object) -> str:
    """Python for a value whose source is unknown, or `...` for the user to fill in."""
    text = repr(getattr(value, "value", value))  # accelerate passes enums
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return "..."
    return text


class Site:
    """One line that calls `torch.compile`."""

    def __init__(self, key: str, frame: FrameType, is_method: bool) -> None:
        user = users_frame(frame)
        self.key = key
        self.facts = statement.describe(user, user is frame, is_method)
        self.facts.update(file=os.path.abspath(user.f_code.co_filename), calls=0)
        self.facts["has_torch"] = statement.value_of("torch", user) is torch
        if user is not frame:
            self.facts["library"] = frame.f_globals.get("__name__", "").partition(".")[0]
        self.part_names: dict[int, str] = {}

    def describe(self, target: Any, given: dict[str, Any], frame: FrameType) -> None:
        module, sources = module_of(target), self.facts["arguments"]
        self.facts["arguments"] = {
            name: sources.get(name) or literal(value)
            for name, value in given.items()
            if name in sources
            or value not in (None, False, "default", "inductor")
            or (name, value) == ("dynamic", False)
        }
        self.facts["values"] = {name: literal(value) for name, value in given.items()}
        if module is not None:
            parts = Parts(module)
            self.part_names = parts.names()
            self.facts.update(
                parts.describe(),
                module=statement.name_of(module, self.facts.get("target", ""), users_frame(frame)),
                is_module=target is module,
                is_owner=module is getattr(target, "__self__", target),
            )


class Sites:
    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.edits: dict[str, str] = probe.config["EDITS"]
        self.compile = torch.compile
        self.sites: dict[str, Site] = {}
        self.current: Site | None = None  # whose call is being made
        self.preparations: list[Callable[[], None]] = []  # are made before the first call
        self.seconds = 0.0  # in those calls, where a precompiled function is loaded

    def intercept(self, frame: Any, target: Any, given: dict[str, Any]) -> Any:
        is_method = frame.f_code.co_name == "compile" and frame.f_code.co_filename.startswith(TORCH)
        frame = frame.f_back if is_method else frame
        # PyTorch compiles its own higher-order operators, and an edit calls torch.compile too.
        if self.current or given.get("disable") or frame.f_code.co_filename.startswith(TORCH):
            return self.compile(target, **given)
        key = f"{frame.f_code.co_filename!a}:{frame.f_lineno}"  # a path need not be UTF-8
        site = self.sites.get(key) or self.sites.setdefault(key, Site(key, frame, is_method))
        if target is None:
            return lambda function: self.call(site, function, given, frame)
        return self.call(site, target, given, frame)

    def call(self, site: Site, target: Any, given: dict[str, Any], frame: FrameType) -> Any:
        site.facts["calls"] += 1
        if site.facts["calls"] == 1:
            try:
                site.describe(target, given, frame)
            except Exception as error:  # the program must go on
                self.probe.log.add("problems", f"the probe could not read a module: {error!r}")
        importlib.import_module("torch._dynamo")  # which starts the modules that wait for it
        while self.preparations:
            self.preparations.pop()()
        self.current, start = site, time.perf_counter()
        try:
            if site.key in self.edits:
                return self.edit(site, target, given)
            return self.compile(target, **given)
        finally:
            self.current = None
            self.seconds += time.perf_counter() - start

    def edit(self, site: Site, target: Any, given: dict[str, Any]) -> Any:
        names = {"torch": torch, "target": target, "module": module_of(target), "given": given}
        run_or_exit(self.edits[site.key], names)
        site.facts["edited"] = True
        return names["compiled"] if "compiled" in names else self.watch(names["target"], target)

    def watch(self, target: Any, original: Any) -> Any:
        """Compiles nothing, but keeps the steps and the samples where they were before the edit."""
        watch = self.probe.modules["calls"].watch
        if isinstance(target, torch.nn.Module):
            return torch._dynamo.OptimizedModule(target, watch)
        return watch(target, original)


def start(probe: Probe) -> Sites:
    sites = Sites(probe)

    @functools.wraps(sites.compile)
    def compile(model: Any = None, **given: Any) -> Any:
        if torch.compiler.is_compiling():
            return sites.compile(model, **given)
        return sites.intercept(past_wrappers(sys._getframe(1)), model, given)

    torch.compile = compile
    return sites
