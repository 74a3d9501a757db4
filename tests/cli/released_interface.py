"""The exit codes, options and JSON fields of a program, in the form that test_released.py keeps.

At a release, run this with PT2SCOPE naming the released program, and save the lines that are new
under testdata/interfaces.
"""

import json
import re
import tempfile

from support import TESTDATA, run

SAMPLES = [
    "train",
    "train-2.3",
    "errors",
    "killed",
    "matmuls",
    "ranks",
    "debug",
    "export",
    "script",
    "cache-warm",
    "aot-2.16",
]
CALLS = [
    *(f"{command} {sample}" for command in ("summary", "timeline") for sample in SAMPLES),
    "summary train --compact",
    "summary train --fail-on graph-break",
    "summary cache-changed --baseline cache-cold",
    "summary summaries/v1-full.json.gz",
    "summary summaries/v1-compact.json",
    "summary missing",
    "report train -o {scratch}/report",
    "show train --id 0/1",
    "show train --id 0/1 recompile_reasons",
    "matmuls matmuls",
    "matmuls matmuls --device H100",
    "matmuls --key aten._scaled_mm.default_16_64_32",
    "replay --key aten.mm_8_8_8 --budget 0.3",
    "check --baseline summaries/v1-compact.json train",
    "check --baseline short train",
    "check --baseline train errors --counts-only",
    "check train --max-compile-time 1 --max-recompiles 0",
    "check --baseline cache-cold cache-warm",
    "summary pytest-2.16",
    "summary blocks-2.16",
    "summary attention-2.16",
    "costs blocks-2.16",
    "check --baseline summaries/baseline-30180b3.json pytest-2.16",
    "diff gate/base-1.json.gz gate/recompile-1.json.gz",
    "diff cache-cold cache-changed",
    "trend gate",
]
COMMANDS = [
    "report",
    "record",
    "try",
    "summary",
    "timeline",
    "costs",
    "show",
    "matmuls",
    "replay",
    "check",
    "diff",
    "trend",
]


def fields(value, path):
    """Each field's path and JSON type. A null has any type, and a span's children are spans."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields(member, path if key == "children" else f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, path)
    else:
        yield path
        if value is not None:
            yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def describe():
    facts = set()
    for command in COMMANDS:
        text = run(command, "--help").stdout
        for letter, name in re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)", text, re.M):
            facts |= {f"{command} has {name}", f"{command} has {letter or name}"}
        formats = re.search(r"output format: (\S+)", text)[1].split("|")
        facts |= {f"{command} writes {each}" for each in formats}
    for call in CALLS:
        with tempfile.TemporaryDirectory() as scratch:
            words = call.format(scratch=scratch).split()
            done = run(*words, "--format", "json", cwd=TESTDATA, code=(0, 1, 2))
        facts.add(f"{call} exits {done.returncode}")
        if done.stdout:
            facts.update(fields(json.loads(done.stdout), words[0]))
    return facts


if __name__ == "__main__":
    print("\n".join(sorted(describe())))
