"""Adds the work clock's readings to the trace's `chromium_event` records, whose body is empty.

They are in the trace, not in the probe's log, so that they stay with their spans wherever it goes.
"""

from __future__ import annotations

import os
import sys
import threading
from typing import Any

from . import Probe

PYTHON = sys.version.split()[0] + getattr(sys, "abiflags", "")


def start(probe: Probe) -> None:
    def add_reading(metadata: dict[str, Any]) -> None:
        if "chromium_event" in metadata:
            body = {"python": PYTHON, "thread": threading.get_ident(), **probe.clock.read()}
            test = os.environ.get("PYTEST_CURRENT_TEST")
            if test:
                body["test"] = test.rpartition(" (")[0]  # less "(setup)" or "(call)"
            metadata["chromium_event"] = body

    probe.listeners.append(add_reading)
