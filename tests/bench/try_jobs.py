"""Runs `pt2scope try` on the library jobs in jobs/, side by side, and prints a row for each.

Each job gets an equal share of the cores. OUT keeps each job's JSON, progress and recordings.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

JOBS = sorted((Path(__file__).parent / "jobs").resolve().glob("*.py"))


def start(args: argparse.Namespace, job: Path, cores: list[int]) -> subprocess.Popen[bytes]:
    out = args.out / job.stem
    pinned = ["taskset", "-c", ",".join(map(str, cores))]
    options = "--format=json", "-o", out, *args.option
    command = [*pinned, args.pt2scope, "try", *options, "--", sys.executable, job]
    environment = {**os.environ, "JOB_LOCK": str(args.out / "lock")}
    with open(f"{out}.json", "w") as report, open(f"{out}.log", "w") as progress:
        return subprocess.Popen(command, stdout=report, stderr=progress, env=environment)


def row(name: str, report: dict[str, Any]) -> str:
    starts = report["start_s"]
    steps = [report[key]["step_s"] for key in ("eager", "before", "after")]
    cells = [
        name,
        f"{starts['before']:.1f} to {starts['after']:.1f}",
        *("?" if step is None else f"{step * 1e3:.2f}" for step in steps),
        "; ".join(edit["description"] for edit in report["edits"]),
        " ".join(trial["result"] for trial in report["trials"]),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pt2scope")
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", help="of the jobs to run; by default all")
    parser.add_argument("--seconds", type=float, default=3600, help="then report what was found")
    parser.add_argument("--option", action="append", default=[], help="for try")
    args = parser.parse_args()
    args.out.mkdir()
    jobs = [job for job in JOBS if job.stem in args.names or not args.names]
    jobs = [job for job in jobs if job.stem != "common"]
    cores = sorted(os.sched_getaffinity(0))
    running = [start(args, job, cores[i :: len(jobs)] or cores) for i, job in enumerate(jobs)]
    end = time.monotonic() + args.seconds
    while time.monotonic() < end and any(process.poll() is None for process in running):
        time.sleep(1)
    for process in running:
        process.send_signal(signal.SIGTERM)
    print("| Job | Start, s | Eager step, ms | Step, ms | Step after, ms | Kept | Trials |")
    for job, process in zip(jobs, running, strict=True):
        process.wait()
        text = (args.out / f"{job.stem}.json").read_text()
        print(row(job.stem, json.loads(text)) if text else f"| {job.stem} | failed |")


if __name__ == "__main__":
    main()
