"""Starts the probe. `pt2scope record` puts this folder first on PYTHONPATH, for every Python.

Until the program imports PyTorch, this imports nothing. config.py names the modules to start in
MODULES, each with the import that it waits for, or None to start before PyTorch is imported.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
BOOTSTRAP: "Any" = sys.modules["_frozen_importlib"]  # importlib._bootstrap
EVAL_FRAME = "torch._dynamo.eval_frame"


def is_torch(module: str) -> bool:
    return module.partition(".")[0] == "torch"


class TorchWatcher:
    """An import finder that finds only the probe, and starts it when PyTorch is looked for."""

    def __init__(self, config: "dict[str, Any]") -> None:
        self.config = config
        self.waiting: dict[str, str | None] = dict(config["MODULES"])
        self.has_seen_torch = self.has_seen_eval_frame = False
        self.depth = 0  # of PyTorch's imports, inside which its modules are incomplete
        self.next_find_and_load = BOOTSTRAP._find_and_load

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name == "pt2scope_probe":
            return sys.modules["_frozen_importlib_external"].PathFinder.find_spec(name, [FOLDER])
        if is_torch(name) and not self.has_seen_torch:
            self.has_seen_torch = True
            self.probe = __import__("pt2scope_probe").Probe(FOLDER, self.config)
            self.start_modules(lambda awaited: awaited is None)
        if name == EVAL_FRAME and not self.has_seen_eval_frame:
            self.has_seen_eval_frame = True
            return self.with_start(BOOTSTRAP._find_spec(name, path, target))
        return None

    def with_start(self, spec: "Any") -> object:
        """What awaits this module starts right after it, before anything can be compiled."""
        if spec:
            execute = spec.loader.exec_module

            def execute_and_start(module: object) -> None:
                del spec.loader.exec_module
                execute(module)
                self.start_modules(lambda awaited: awaited == spec.name)

            spec.loader.exec_module = execute_and_start
        return spec

    def find_and_load(self, name: str, *args: object, **options: object) -> object:
        self.depth += is_torch(name)
        try:
            module = self.next_find_and_load(name, *args, **options)
        finally:
            self.depth -= is_torch(name)
        if not self.depth:
            self.start_modules(sys.modules.__contains__)
        return module

    def start_modules(self, is_due: "Any") -> None:
        due = [name for name, awaited in self.waiting.items() if is_due(awaited)]
        self.waiting = {name: self.waiting[name] for name in self.waiting if name not in due}
        for name in due:
            self.probe.start(name)


def install() -> None:
    config: dict[str, Any] = {}
    with open(os.path.join(FOLDER, "config.py"), "rb") as file:
        exec(file.read(), config)
    watcher = TorchWatcher(config)
    # A wrapper in Python shows in the tracebacks of imports, so a plain recording has none.
    if set(watcher.waiting.values()) - {None, EVAL_FRAME}:
        BOOTSTRAP._find_and_load = watcher.find_and_load
    sys.meta_path.insert(0, watcher)  # type: ignore[arg-type]
    if "torch" in sys.modules:  # by a .pth file
        watcher.find_spec("torch")


install()

# Runs the sitecustomize that this one hides. If there is none, `site` ignores the ImportError.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
del sys.modules[__name__]
__import__(__name__)
