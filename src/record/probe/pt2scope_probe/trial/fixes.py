"""Runs the fixes of `pt2scope try` once Dynamo is imported, and checks that they hold.

By then the program has set the environment variables that PyTorch reads on import.
"""

from __future__ import annotations

import copy
import os
import re
import sys
from typing import Any

from .. import Probe

SETTING = re.compile(r"^(torch[\w.]*config\.[\w.]+?)(?: [+|]?= |\.add\(|\.update\()", re.MULTILINE)


def run_or_exit(python: str, names: dict[str, Any]) -> None:
    try:
        exec(compile(python, "<try>", "exec"), names)
    except Exception:
        # A run that went on without its change would be judged as if it had it.
        sys.__excepthook__(*sys.exc_info())
        os._exit(1)


def holds(wanted: Any, value: Any) -> bool:
    """The program may have added to a set, or to a list of names."""
    if isinstance(wanted, set):
        return wanted <= set(value)
    return wanted in value if isinstance(wanted, str) and value else bool(wanted == value)


def start(probe: Probe) -> None:
    names: dict[str, Any] = {}
    run_or_exit(probe.config["FIXES"], names)
    wanted = {each: copy.copy(eval(each, names)) for each in SETTING.findall(probe.config["FIXES"])}
    held: set[str] = set()

    def check(metadata: dict[str, Any]) -> None:
        """Runs in the thread that compiles, since from 2.12 each thread has its own settings."""
        if "chromium_event" in metadata and len(held) < len(wanted):
            held.update(each for each in wanted if holds(wanted[each], eval(each, names)))
            lost = sorted(wanted.keys() - held)
            if lost != probe.log.fields.get("lost_settings", []):
                probe.log.update(lost_settings=lost)

    probe.listeners.append(check)
