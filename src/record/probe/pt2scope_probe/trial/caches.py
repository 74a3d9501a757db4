"""Keeps the caches in the folder that `try` chose, whatever the program sets."""

from __future__ import annotations

import os
from typing import Any

from .. import Probe

FOLDERS = ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "VLLM_CACHE_ROOT")


def pinned(root: str, name: str, value: str) -> str:
    if name.endswith("_REMOTE_CACHE") and name.startswith("TORCHINDUCTOR_"):
        return "0"
    if name not in FOLDERS or (value + os.sep).startswith(root + os.sep):
        return value
    # Folders that the program keeps apart stay apart.
    return root + os.path.abspath(value)


def pin_variables(root: str) -> None:
    environment: Any = type(os.environ)
    assign = environment.__setitem__

    def assign_pinned(variables: Any, name: Any, value: Any) -> None:
        is_text = isinstance(name, str) and isinstance(value, str)
        assign(variables, name, pinned(root, name, value) if is_text else value)

    environment.__setitem__ = assign_pinned
    os.environ.update(dict(os.environ))
    for name, folder in zip(FOLDERS, ("", "/triton", "/vllm")):
        os.environ.setdefault(name, root + folder)


def start(probe: Probe) -> None:
    pin_variables(probe.config["CACHES"])
