"""The probe's log of one process, which parsers/files/probe_log.c reads."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from typing import Any


class Log:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.fields: dict[str, Any] = {"format": "pt2scope-probe", "version": 1, "pid": None}

    def open(self) -> None:
        """Until this is called nothing is written, so a process that traces nothing has no log."""
        if self.fields["pid"] != os.getpid():
            self.fields["pid"] = os.getpid()
            self.save()

    def add(self, key: str, item: object) -> None:
        """Adds to a list, unless the item is there."""
        if item not in self.fields.setdefault(key, []):
            self.fields[key].append(item)
            self.save()

    def save(self) -> None:
        pid = os.getpid()
        if self.fields["pid"] != pid:
            return
        partial = os.path.join(self.folder, f".pt2scope-partial-{pid}-{threading.get_ident()}")
        with contextlib.suppress(OSError):  # the program must go on, even on a full disk
            with open(partial, "w") as file:
                json.dump(self.fields, file, indent=1)
            os.replace(partial, os.path.join(self.folder, f"probe_{pid}.json"))
