"""Measures what `record` adds to a cold start and to a step: `record.py --python PYTHON`.

PYTHON is one that has PyTorch. Each round starts record_program.py with empty caches: plainly, with
TORCH_TRACE alone, and under `record`. The three then take turns at steps, so they meet the same
noise. Prints a Markdown table, and exits 1 if a target is missed. Run it on an idle machine.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(__file__).with_name("record_program.py")
WAYS = ("plain", "traced", "recorded")
TARGETS = {"start": 0.05, "short": 0.01, "long": 0.01}  # of the time with TORCH_TRACE alone
# The short steps fill the probe's log of calls several times, so emptying it is timed too.
TURNS, STEPS_IN_A_TURN = 165, {"short": 100, "long": 2}


def start(args: argparse.Namespace, way: str, folder: Path) -> subprocess.Popen[str]:
    command = [args.python, PROGRAM]
    environment = {**os.environ, "TORCHINDUCTOR_CACHE_DIR": str(folder / f"caches-{way}")}
    if way == "traced":
        environment["TORCH_TRACE"] = str(folder / way)
    if way == "recorded":
        command = [args.pt2scope, "record", "--quiet", "-o", folder / way, "--", *command]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def step_seconds(process: subprocess.Popen[str], step: str, count: int) -> float:
    assert process.stdin and process.stdout
    print(step, count, file=process.stdin, flush=True)
    return float(process.stdout.readline() or sys.exit("the program failed")) / count


def one_round(
    args: argparse.Namespace, ways: list[str], folder: Path
) -> dict[str, dict[str, float]]:
    """The seconds of a start and of each step, in each way."""
    seconds = {row: dict.fromkeys(ways, 0.0) for row in TARGETS}
    processes = {}
    for way in ways:
        began = time.perf_counter()
        processes[way] = start(args, way, folder)
        for step in STEPS_IN_A_TURN:
            step_seconds(processes[way], step, 1)
        seconds["start"][way] = time.perf_counter() - began
    for step, count in STEPS_IN_A_TURN.items():
        for way in ways * TURNS:
            seconds[step][way] += step_seconds(processes[way], step, count) / TURNS
    for process in processes.values():
        process.communicate()
    summary = subprocess.check_output(
        [args.pt2scope, "summary", "--format=json", folder / "recorded"]
    )
    assert json.loads(summary)["totals"]["work"], "the probe did not run"
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--pt2scope", default=ROOT / "build/pt2scope")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rounds = []
    for number in range(args.rounds):
        first = number % len(WAYS)
        with tempfile.TemporaryDirectory() as folder:
            rounds.append(one_round(args, [*WAYS[first:], *WAYS[:first]], Path(folder)))
    print("| | Plain, ms | `TORCH_TRACE` adds | `record` adds to that | Least, most | Target |")
    print("|---|--:|--:|--:|--:|---|")
    missed = False
    for row, target in TARGETS.items():
        times = [each[row] for each in rounds]
        plain = statistics.median(each["plain"] for each in times)
        tracing = statistics.median(each["traced"] / each["plain"] - 1 for each in times)
        added = [each["recorded"] / each["traced"] - 1 for each in times]
        verdict = "met" if statistics.median(added) < target else "MISSED"
        missed |= verdict != "met"
        print(
            f"| {row} | {plain * 1e3:.3f} | {tracing:+.1%} | {statistics.median(added):+.1%} "
            f"| {min(added):+.1%}, {max(added):+.1%} | {target:.0%}: {verdict} |"
        )
    return missed


if __name__ == "__main__":
    sys.exit(main())
