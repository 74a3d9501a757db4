"""Runs the fixes of `pt2scope try`, once Dynamo is imported.

By then the program has set the environment variables that PyTorch reads on import.
"""

import os
import sys

from . import Probe


def start(probe: Probe) -> None:
    try:
        exec(compile(probe.config["FIXES"], "<fixes>", "exec"), {})
    except Exception:
        # A run that went on without its fix would be judged as if it had it.
        sys.__excepthook__(*sys.exc_info())
        os._exit(1)
