"""Measures the gate on one pytest suite, in several orders and divisions into shards.

usage: gate_suite.py record FOLDER    with a Python that has PyTorch, transformers and pytest
       gate_suite.py judge FOLDER

BACKEND in the environment names another back end than Inductor.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("PT2SCOPE", str(HERE.parents[1] / "build/pt2scope"))
TESTS = [
    *(f"shared[{rows}]" for rows in (2, 3, 5)),
    *(f"net[{rows}]" for rows in (8, 16, "again")),
    *("train", "attention", "convolution", "dynamic", "optimizer", "embedding"),
    *(f"library[{family}]" for family in ("Bert", "Mistral")),
]


def shards(seed, count, tests=TESTS):
    shuffled = Random(seed).sample(tests, len(tests))
    return [shuffled[first::count] for first in range(count)]


# What follows a hyphen is a regression.
RUNS = {
    "one": [TESTS],
    "reversed": [TESTS[::-1]],
    "shuffled": shards(11, 1),
    "halves": shards(12, 2),
    "thirds": shards(13, 3),
    "fifths": shards(14, 5),
    "added": shards(15, 2, [*TESTS, "added"]),
    "shuffled-longer": shards(16, 1),
    "thirds-deeper": shards(17, 3),
    "halves-break": shards(18, 2),
}


def record(folder):
    """Each shard is a recording of its own, as a job of a CI matrix is."""

    def record_shard(name, number):
        tests = [f"gate_suite_cases.py::test_{test}" for test in RUNS[name][number]]
        pytest = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
        command = [PROGRAM, "record", "-q", "--cold", "-o", folder / name / str(number), "--"]
        (folder / name).mkdir(parents=True, exist_ok=True)
        environment = {**os.environ, "EDIT": name.partition("-")[2]}
        subprocess.run([*command, *pytest], cwd=HERE, env=environment, check=True)

    jobs = [(name, number) for name, each in RUNS.items() for number in range(len(each))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(record_shard, *zip(*jobs)))
    for name in RUNS:
        saved = folder / f"{name}.json"
        subprocess.run([PROGRAM, "summary", "--compact", folder / name, "-o", saved], check=True)


def exits(folder):
    """Counts the checks by the kind of baseline, whether the run has a regression, and the exit."""
    runs = {name: next(folder.glob(f"{name}.json*")) for name in RUNS}
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for name in (name for name in RUNS if "-" not in name and name != "added"):
            file = Path(scratch, name)
            update = [PROGRAM, "check", "--baseline", file, "--update", runs[name]]
            subprocess.run(update, check=True, capture_output=True)
            baselines = {"logs": runs[name], "file": file}
            for kind, other in itertools.product(baselines, runs.keys() - {name}):
                command = [PROGRAM, "check", "--baseline", baselines[kind], runs[other]]
                code = subprocess.run(command, capture_output=True, check=False).returncode
                counts[kind, "regressed" if "-" in other else "harmless", code] += 1
    return counts


if __name__ == "__main__":
    if sys.argv[1] == "record":
        record(Path(sys.argv[2]).resolve())
    for (kind, change, code), count in sorted(exits(Path(sys.argv[2])).items()):
        print(f"against the {kind}: {count} {change} runs exit {code}")
