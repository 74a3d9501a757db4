"""What runs inside the recorded program. A job is a module with a function `start(probe)`."""

from __future__ import annotations

import importlib
import logging
import os
from typing import Any, Callable

from .clock import Clock
from .log import Log


class Probe:
    """What the modules share. It is a logging filter on the trace, and lets every record pass."""

    def __init__(self, folder: str, config: dict[str, Any]) -> None:
        self.config = config
        self.log = Log(os.path.dirname(folder))
        self.clock = Clock(folder, self.log)
        # Each is given the metadata of every trace record, and may add to it.
        self.listeners: list[Callable[[dict[str, Any]], None]] = []
        self.modules: dict[str, Any] = {}  # what each start() returned
        self.filter = self.clock.uncounted(self.take_record)
        logging.getLogger("torch.__trace").addFilter(self)

    def start(self, module: str) -> None:
        try:
            start = importlib.import_module(f"{__name__}.{module}").start
            self.modules[module] = self.clock.uncounted(start)(self)
            self.log.add("modules", module)
        except Exception as error:
            self.log.add("problems", f"the probe's module {module} could not start: {error!r}")

    def take_record(self, record: logging.LogRecord) -> bool:
        metadata = getattr(record, "metadata", None)
        if isinstance(metadata, dict):
            self.log.open()
            if "rank" in metadata and "rank" not in self.log.fields:
                self.log.update(rank=metadata["rank"])
            for listener in self.listeners:
                listener(metadata)
        return True
