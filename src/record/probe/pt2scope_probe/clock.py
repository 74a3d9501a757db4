"""Loads the work clock, clock.c, which counts each thread's allocations."""

from __future__ import annotations

import os
import sys
from typing import Any, Callable

from .log import Log


class Clock:
    def __init__(self, folder: str, log: Log) -> None:
        self.log = log
        self.library: Any = None
        try:
            import ctypes

            library = ctypes.PyDLL(os.path.join(folder, "clock.so"))
        except (ImportError, OSError) as error:
            cause = str(error).replace(folder + os.sep, "")
            self.fail(f"the probe could not load ({cause}); is the folder mounted noexec?")
            return
        for function in (library.clock_start, library.clock_uncounted):
            function.argtypes, function.restype = [ctypes.py_object], ctypes.py_object
        library.clock_read.restype = ctypes.py_object
        bootstrap: Any = sys.modules["_frozen_importlib"]
        bootstrap._find_and_load = library.clock_start(bootstrap._find_and_load)
        self.library = library

    def fail(self, cause: str) -> None:
        self.log.add("problems", f"work was not counted: {cause}")

    def uncounted(self, function: Callable[..., Any]) -> Any:
        """Wraps a function of the probe's, so that its allocations are not work."""
        return self.library.clock_uncounted(function) if self.library else function

    def read(self) -> dict[str, int]:
        """This thread's counts since its last reading. Empty if they are unknown."""
        counts = self.library.clock_read() if self.library else ()
        if counts is None:
            self.fail("the program replaced Python's allocator")
        return dict(zip(("work", "import_work"), counts or ()))
