"""Runs short programs on real PyTorch. `./dev test-torch` installs it and runs these tests."""

import json
import os
import textwrap
import unittest

from support import Case, run

PYTHON = os.environ.get("PT2SCOPE_TORCH_PYTHON")
PRINTS_TRUTH = """
from torch._dynamo import utils
print(json.dumps({
    "torch": torch.__version__,
    "python": platform.python_version(),
    "compile_s": utils.calculate_time_spent()["total_wall_time"],
    "compiles": sum(bool(each.is_forward) for each in utils.get_compilation_metrics()),
    "graph_breaks": sum(utils.counters["graph_break"].values()),
    "cache_misses": utils.counters["inductor"]["fxgraph_cache_miss"],
    **globals().get("more_truth", {}),
}))
"""


@unittest.skipUnless(PYTHON, "no PyTorch: run ./dev test-torch, or set PT2SCOPE_TORCH_PYTHON")
class TorchCase(Case):
    def command(self, source):
        """The program ends by printing what PyTorch itself counted."""
        text = f"import json, platform, torch\n{textwrap.dedent(source)}{PRINTS_TRUTH}"
        return [PYTHON, self.write("program.py", text)]

    def record(self, source, *options):
        """Records into `self.folder`, and returns what PyTorch counted."""
        self.folder = self.tmp / "run"
        done = run("record", "-o", self.folder, *options, "--", *self.command(source))
        return json.loads(done.stdout.splitlines()[-1])
