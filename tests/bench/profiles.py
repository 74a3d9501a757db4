"""Measures `kernels` beside md5sum and HTA: `profiles.py [--hta PYTHON] [PROFILE]...`.

Each PROFILE is grown to 300 MB by repeating its events. PYTHON is one that has `traceinsight`.
Prints a Markdown table, and exits 1 if a target is missed. Run it on an idle machine.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import ROOT, SIZE_MB, Bench

SAMPLES = ("h100-gpt", "h100-cudagraphs", "profile-2.16")
HTA_SIZE_MB = 35  # it needs several times the file's size in memory

# What `kernels` also gives from a profile alone. The time does not count the imports.
HTA = """
import sys, time
from hta.trace_analysis import TraceAnalysis
started = time.perf_counter()
analysis = TraceAnalysis(trace_dir=sys.argv[1])
analysis.get_gpu_kernel_breakdown(visualize=False)
analysis.get_idle_time_breakdown(visualize=False)
print(time.perf_counter() - started)
"""


def grow(source, target, megabytes, renames_kernels=False):
    """Repeats the events later in time and with new ids, in the layout that Kineto writes."""
    data = source.read_bytes()
    document = json.loads(gzip.decompress(data) if source.suffix == ".gz" else data)
    events = [each for each in document.pop("traceEvents") if "ts" in each]
    ranges = [each for each in events if "dur" in each]
    span = max(each["ts"] + each["dur"] for each in ranges) - min(each["ts"] for each in ranges)
    document.setdefault("distributedInfo", {"rank": 0})
    with open(target, "w") as out:
        out.write(json.dumps(document)[:-1] + ', "traceEvents": [')
        for copy in range(sys.maxsize):
            for index, event in enumerate(events):
                head = {**event, "ts": round(event["ts"] + copy * (span + 10), 3)}
                if renames_kernels and copy and event.get("cat") == "kernel":
                    head["name"] += f"_{copy}"
                args = dict(head.pop("args", {}))
                for key in args.keys() & {"correlation", "External id"}:
                    args[key] += copy * 200000
                tail = f',\n    "args": {{\n      {json.dumps(args)[1:-1]}\n    }}' if args else ""
                out.write(
                    f"{',' * bool(copy or index)}\n  {{\n    {json.dumps(head)[1:-1]}{tail}\n  }}"
                )
            if out.tell() > megabytes * 1e6:
                break
        out.write("\n]}\n")


def beside_hta(bench, name, source):
    path = bench.scratch / "hta/profile.json"
    path.parent.mkdir(exist_ok=True)
    grow(source, path, HTA_SIZE_MB)
    (ours,) = bench.race([bench.options.program, "kernels", path])
    command = [bench.options.hta, "-c", HTA, path.parent]
    outputs = [subprocess.check_output(command, stderr=subprocess.DEVNULL) for _ in range(3)]
    theirs = sorted(float(each.split()[-1]) for each in outputs)[1]
    bench.ratio(f"{name} at {HTA_SIZE_MB} MB: `kernels`, speed of HTA", ours, [theirs], least=30)


def main():
    samples = [ROOT / "testdata" / name / "profile.json.gz" for name in SAMPLES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", type=Path, default=samples, metavar="PROFILE")
    parser.add_argument("--program", default=ROOT / "build/pt2scope")
    parser.add_argument("--hta", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| Work | Measured | Result | Target |\n|---|---|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench, path = Bench(options, Path(scratch)), Path(scratch, "profile.json")
        for source in options.profiles:
            name = source.parent.name if source in samples else source.name.split(".")[0]
            grow(source, path, SIZE_MB)
            ours, md5sum = bench.race([options.program, "kernels", path], ["md5sum", path])
            bench.ratio(f"{name}: `kernels`, time of `md5sum`", ours, md5sum, most=1)
            bench.row(f"{name}: `kernels`, peak memory", "", ours[1], " MB", most=64)
            if options.hta and source == options.profiles[0]:
                beside_hta(bench, name, source)
    sys.exit(bench.missed)


if __name__ == "__main__":
    main()
