"""The probe's log of one process, which parsers/files/recording.c reads."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from collections.abc import Iterator
from typing import Any


class Log:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.fields: dict[str, Any] = {"format": "pt2scope-probe", "version": 1}

    def open(self) -> None:
        """Until this is called nothing is written, so a process that traces nothing has no log."""
        if not self.is_open():
            # A forked process shares only its parent's modules and problems.
            kept = ("format", "version", "modules", "problems")
            self.fields = {key: self.fields[key] for key in kept if key in self.fields}
            self.update(pid=os.getpid())

    def is_open(self) -> bool:
        return bool(self.fields.get("pid") == os.getpid())

    def update(self, **fields: object) -> None:
        self.fields.update(fields)
        self.save()

    def add(self, key: str, item: object) -> None:
        """Adds to a list, unless the item is there."""
        if item not in self.fields.setdefault(key, []):
            self.fields[key].append(item)
            self.save()

    def save(self) -> None:
        if self.is_open():
            name = f"probe_{os.getpid()}.json"
            # The program must go on, even on a full disk.
            with contextlib.suppress(OSError), self.writing(name) as path, open(path, "w") as file:
                json.dump(self.fields, file, indent=1)

    @contextlib.contextmanager
    def writing(self, name: str) -> Iterator[str]:
        """Gives a path to write to, which then becomes this file of the recording."""
        partial = os.path.join(self.folder, f".pt2scope-partial-{threading.get_ident()}-{name}")
        yield partial
        os.replace(partial, os.path.join(self.folder, name))
