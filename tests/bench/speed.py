"""Measures pt2scope beside md5sum, gzip and tlparse: `speed.py [TRACE]...`.

Each TRACE is grown to the sizes needed, unless it is that large already.
Prints a Markdown table, and exits 1 if a target is missed. Run it on an idle machine.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from grow import grow

ROOT = Path(__file__).resolve().parents[2]
PARTS = ("summary", "report", "scaling")
SIZE_MB = 300


class Bench:
    def __init__(self, options, scratch):
        self.options, self.scratch, self.missed = options, scratch, False
        self.out = scratch / "out"

    def once(self, command):
        """Seconds, and peak memory in MB. GNU time forks from a small process, unlike Python."""
        shutil.rmtree(self.out, ignore_errors=True)
        if "-o" in command:
            os.sync()
        peak = self.scratch / "peak"
        started = time.perf_counter()
        subprocess.run(
            ["time", "-f", "%M", "-o", peak, *map(str, command)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        return time.perf_counter() - started, int(peak.read_text()) * 1024 / 1e6

    def race(self, *commands, rounds=None):
        """Runs the commands in turn, so that drift hits all alike. Median time and top memory."""
        runs = [
            [self.once(each) for each in commands] for _ in range(rounds or self.options.rounds)
        ]
        return [
            (statistics.median(t for t, _ in own), max(m for _, m in own)) for own in zip(*runs)
        ]

    def row(self, work, measured, figure, unit, *, most=None, least=None):
        met = figure <= most if most else figure >= least
        self.missed |= not met
        target = f"at most {most}{unit}" if most else f"at least {least}{unit}"
        result = f"{figure:.2f}×" if unit == "×" else f"{figure:.0f}{unit}"
        print(f"| {work} | {measured} | {result} | {target}{'' if met else ', **missed**'} |")

    def ratio(self, work, ours, theirs, **target):
        figure = ours[0] / theirs[0] if "most" in target else theirs[0] / ours[0]
        self.row(work, f"{ours[0]:.2f} s against {theirs[0]:.2f} s", figure, "×", **target)

    def summary(self, *args):
        return [self.options.program, "summary", *args]

    def report(self, path):
        return [self.options.program, "report", path, "-o", self.out, "--keep-raw", "--no-browser"]

    def summaries(self, name, log):
        ours, md5sum = self.race(self.summary(log), ["md5sum", log])
        self.ratio(f"{name}: `summary`, time of `md5sum`", ours, md5sum, most=0.5)
        packed = log.with_name(log.name + ".gz")
        if not packed.exists():
            packed = self.scratch / "packed.gz"
            with open(packed, "wb") as out:
                subprocess.run(["gzip", "-c", log], stdout=out, check=True)
        self.ratio(
            f"{name}: `summary` of gzip, time of `gzip -dc`",
            *self.race(self.summary(packed), ["gzip", "-dc", packed]),
            most=0.4,
        )

    def reports(self, name, log):
        tlparse = [self.options.tlparse, log, "-o", self.out, "--no-browser"]
        # A virtual machine gives idle memory back to its host, and the next writer pays to get it
        # again. So an untimed report comes before each of the four.
        own = self.report(log)
        without_raw = [each for each in own if each != "--keep-raw"]
        turns = own, own, own, without_raw, own, [*tlparse, "--plain-text"], own, tlparse
        ours, lean, plain, default = self.race(*turns, rounds=min(self.options.rounds, 3))[1::2]
        self.ratio(f"{name}: `report`, speed of tlparse", lean, default, least=25)
        self.ratio(f"{name}: `report --keep-raw`, speed of tlparse", ours, default, least=20)
        self.ratio(f"{name}: the same, speed of tlparse `--plain-text`", ours, plain, least=6)
        peaks = f"tlparse: {default[1]:.0f} MB"
        self.row(f"{name}: `report`, peak memory", peaks, ours[1], " MB", most=64)

    def tenfold(self, trace, log):
        large = self.scratch / "large"
        grow(trace, large, 10 * log.stat().st_size / 1e6)
        for name, command, rounds in (("summary", self.summary, None), ("report", self.report, 3)):
            big, small = self.race(command(large), command(log), rounds=rounds)
            self.ratio(f"Ten times the log: `{name}`, time", big, small, most=11)
            self.row(f"Ten times the log: `{name}`, peak memory", "", big[1], " MB", most=64)
        shutil.rmtree(large)

    def ranks(self, trace):
        few, many = self.scratch / "few", self.scratch / "many"
        grow(trace, few, 5, ranks=64)
        grow(trace, many, 5, ranks=640)
        two, one = (self.summary(few, "--format", "json", "--threads", n) for n in "21")
        if subprocess.check_output(two) != subprocess.check_output(one):
            sys.exit("the output depends on the number of threads")
        two, one = (self.summary(few, "--threads", n) for n in "21")
        two, one, tenfold = self.race(two, one, self.summary(many, "--threads", 2))
        self.ratio("64 ranks on 2 threads: `summary`, speed of 1 thread", two, one, least=1.7)
        self.ratio("Ten times the ranks: `summary`, time", tenfold, two, most=11)


def main():
    sample = next((ROOT / "testdata/train/trace").iterdir())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path, default=[sample], metavar="TRACE")
    parser.add_argument("--program", default=ROOT / "build/pt2scope")
    parser.add_argument("--tlparse", default=ROOT / "build/venv/bin/tlparse")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--only", choices=PARTS, action="append", help="scaling needs 12 GB of disk"
    )
    options = parser.parse_args()
    print("| Work | Measured | Result | Target |\n|---|---|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        parts = options.only or PARTS
        for trace in options.traces:
            name, log = trace.stem, trace
            if trace.stat().st_size < SIZE_MB * 0.9e6:
                grow(trace, Path(scratch, "grown"), SIZE_MB)
                name, log = trace.parents[1].name, next(Path(scratch, "grown").iterdir())
            if "summary" in parts:
                bench.summaries(name, log)
            if "report" in parts:
                bench.reports(name, log)
        if "scaling" in parts:
            grow(sample, Path(scratch, "grown"), SIZE_MB)
            bench.tenfold(sample, next(Path(scratch, "grown").iterdir()))
            bench.ranks(sample)
    sys.exit(bench.missed)


if __name__ == "__main__":
    main()
