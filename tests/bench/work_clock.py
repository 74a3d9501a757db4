"""Measures the work clock on a small transformer. Run it with a Python that has PyTorch.

work_clock.py record FOLDER     adds unchanged, slowed and moved runs to FOLDER
work_clock.py judge FOLDER      prints how well they agree, and what `check` says of each pair
work_clock.py overhead          times compiles with and without the probe
"""

import argparse
import itertools
import json
import os
import re
import runpy
import shutil
import site
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODEL = Path(__file__).with_name("work_clock_model.py")
PROGRAM = os.environ.get("PT2SCOPE", str(ROOT / "build/pt2scope"))


def pt2scope(*args):
    done = subprocess.run([PROGRAM, *map(str, args), "--format", "json"], capture_output=True)
    return json.loads(done.stdout or sys.exit(done.stderr.decode()))


def totals(run):
    return pt2scope("summary", run)["totals"]


def record_one(options, name, slowdown=(0, 0), checkout="checkout"):
    run, directory = options.folder / name, options.folder / checkout
    if not run.exists():
        directory.mkdir(parents=True, exist_ok=True)
        shutil.copy(MODEL, directory / "train.py")
        command = [sys.executable, "train.py", options.backend, *map(str, slowdown)]
        record = [PROGRAM, "record", "--quiet", "--cold", "-o", run, "--", *command]
        subprocess.run(record, cwd=directory, check=True)
    return run


def record(options):
    runs = [record_one(options, f"same-{number}") for number in range(options.runs)]
    work = totals(runs[0])["work"]
    nodes = int(re.search(r"nodes (\d+)", (runs[0] / "console.log").read_text())[1])
    if not options.only_same:
        record_one(options, "spread-2%", (-(-work // 50 // nodes), 0))
        record_one(options, "one-phase-1%", (0, -(-work // 100)))
        record_one(options, "moved", checkout="another/and/much-deeper/checkout")


def judge(options):
    same = sorted(options.folder.glob("same-*"))
    works, times = ([totals(run)[key] for run in same] for key in ("work", "compile_s"))
    print(f"{len(same)} unchanged runs take {min(times):.1f} to {max(times):.1f} s")
    print(f"work is {min(works):,} to {max(works):,}: {max(works) / min(works) - 1:.3%} apart")
    pairs = list(itertools.permutations(same, 2))
    alarms = sum(bool(pt2scope("check", "--baseline", *pair)["regressions"]) for pair in pairs)
    print(f"false alarms: {alarms} in {len(pairs)} ordered pairs")
    for name in ("moved", "spread-2%", "one-phase-1%"):
        run = options.folder / name
        if not run.exists():
            continue
        found = [pt2scope("check", "--baseline", each, run)["regressions"] for each in same]
        named = {f"{r['metric']} of {r['function']} in {r['phase']}" for rs in found for r in rs}
        change = totals(run)["work"] / statistics.median(works) - 1
        print(f"{name}: {change:+.3%}, fails {sum(map(bool, found))} of {len(same)} baselines")
        print(*(f"    {each}\n" for each in sorted(named)), sep="", end="")


def start_compile(train_step, backend, folder, probe):
    """In a fork, so that importing PyTorch once serves every compile, and each is a first."""
    import torch

    if pid := os.fork():
        return pid
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = f"{folder}-caches"
    torch._logging._internal.LOG_TRACE_HANDLER.root_dir = folder
    if probe:
        sys.path.insert(0, f"{probe}/.probe")
        sys.modules.pop("sitecustomize", None)
        site.execsitecustomize()
    train_step(backend)
    os._exit(0)


def overhead(options):
    """Times of single compiles vary by several percent even on an idle virtual machine. So the two
    of a pair take turns on one core, where both meet the same noise, and CPU time is compared."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    train_step = runpy.run_path(str(MODEL))["train_step"]
    ratios = []
    with tempfile.TemporaryDirectory() as probe:
        copy = f'cp -r "$TORCH_TRACE"/.probe {probe}'
        subprocess.run([PROGRAM, "record", "-qo", f"{probe}/empty", "sh", "-c", copy], check=True)
        for pair in range(options.runs):
            folders = {None: f"{probe}/without-{pair}", probe: f"{probe}/with-{pair}"}
            pids = [start_compile(train_step, options.backend, folders[p], p) for p in folders]
            plain, probed = (sum(os.wait4(pid, 0)[2][:2]) for pid in pids)
            assert [totals(each)["work"] is None for each in folders.values()] == [True, False]
            ratios.append(probed / plain - 1)
            print(f"{plain:.3f} s without, {probed:.3f} s with", flush=True)
    error = statistics.stdev(ratios) / len(ratios) ** 0.5
    print(f"overhead: {statistics.mean(ratios):+.1%}, with a standard error of {error:.1%}")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (record, judge, overhead)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("folder", nargs="?", type=lambda name: Path(name).resolve())
    parser.add_argument("--backend", default="aot_eager")
    parser.add_argument("--runs", type=int, default=7, help="unchanged runs, or pairs")
    parser.add_argument("--only-same", action="store_true", help="record only unchanged runs")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments)
