"""Records small Python programs, which import a stand-in for PyTorch."""

import subprocess
import sys
import textwrap
from pathlib import Path

from support import PROGRAM, Case, environment, run

STAND_IN = Path(__file__).parent / "record/stand_in"
ENVIRONMENT = {"PYTHONPATH": str(STAND_IN), "PYTHONDONTWRITEBYTECODE": "1"}


class RecordCase(Case):
    def command(self, source, *flags):
        return [sys.executable, *flags, str(self.write("program.py", textwrap.dedent(source)))]

    def record(self, source, *options, flags=(), env=None, **others):
        """Records into `self.folder`, which is new each time."""
        self.folder = self.tmp / f"run{len(list(self.tmp.glob('run*')))}"
        command = self.command(source, *flags)
        env = {**ENVIRONMENT, **(env or {})}
        return run("record", "-o", self.folder, *options, "--", *command, env=env, **others)


def judge_results(mode, first, repeat, other):
    """The verdict on three recordings, as "OUTCOME: REASON"."""
    command = [Path(PROGRAM).parent / "tests/judge_results", mode, first, repeat, other]
    return subprocess.check_output(command, text=True, env=environment()).strip()


def write_edit(edit):
    """Does to the user's file what an `edit` of `try` says."""
    path = Path(edit["file"])
    lines = path.read_text().splitlines(keepends=True)
    first = lines[edit["line"] - 1]
    python = textwrap.indent(edit["python"], first[: len(first) - len(first.lstrip())])
    lines[edit["line"] - 1 : edit["end_line"] if edit["replaces"] else edit["line"] - 1] = [python]
    path.write_text("".join(lines))
