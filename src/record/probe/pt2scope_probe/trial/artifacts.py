"""Saves or loads `save_cache_artifacts` for `try --warm`, in place of the program's own calls."""

from __future__ import annotations

import atexit
import importlib
import os
import time

import torch

from .. import Probe


def save_artifacts(folder: str) -> None:
    saved = torch.compiler.save_cache_artifacts()
    if saved:
        os.makedirs(folder, exist_ok=True)
        with open(os.path.join(folder, str(os.getpid())), "wb") as file:
            file.write(saved[0])


def start(probe: Probe) -> None:
    sites, folder = probe.modules["trial.sites"], probe.config["ARTIFACTS"]
    load = getattr(torch.compiler, "load_cache_artifacts", None)  # from 2.7

    def prepare() -> None:
        # Every start imports this, at a place that depends on the recipe. So it is not timed.
        importlib.import_module("torch._inductor.compile_fx")
        start = time.perf_counter()
        if load and os.path.isdir(folder):
            for name in os.listdir(folder):
                with open(os.path.join(folder, name), "rb") as file:
                    load(file.read())
        elif load and folder:
            atexit.register(save_artifacts, folder)
        sites.seconds += time.perf_counter() - start

    if load:  # the program's own artifacts would make a cold run warm
        torch.compiler.load_cache_artifacts = lambda serialized_artifacts: None
    if folder is not None:
        sites.preparations.append(prepare)
