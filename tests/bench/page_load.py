"""Measures a large run's report: its size, and how long its overview takes to open in Chromium."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

import profiles  # noqa: E402
from browser import Browser  # noqa: E402
from grow import grow  # noqa: E402
from support import TESTDATA, artifact, event, record, run  # noqa: E402

SAMPLE = next((TESTDATA / "train/trace").iterdir())
PROFILED = TESTDATA / "h100-gpt"
PHASES = ["entire_frame_compile", "backend_compile", "GraphLowering.run", "Scheduler.codegen"]


def one_compile(number):
    """Four compiles to a function, each with nested phases and a graph break or a failed guard."""
    frame, start = divmod(number, 4), number * 2.0
    stack = [{"line": frame[0] + 1, "name": f"layer_{frame[0]}", "filename": "model.py"}]
    text = record({"dynamo_start": {"stack": stack}}, frame=frame, at=start)
    text += "".join(event("B", name, start + i / 5, frame) for i, name in enumerate(PHASES))
    if frame[1]:
        cause = "recompile_reasons", f"{frame[0]}/0: step == {frame[1]}"
    else:
        place = f"Graph break in user code at model.py:{frame[0] + 1}"
        cause = "dynamo_graph_break_reason", f"{place}\nReason: print"
    text += artifact(*cause, frame=frame, at=start + 1)
    ends = enumerate(reversed(PHASES), 5)
    return text + "".join(event("E", name, start + i / 5, frame) for i, name in ends)


def write_inputs(options, scratch):
    """Returns the PATHs of the run."""
    if options.profile:
        profile = scratch / "profile.json"
        profiles.grow(PROFILED / "profile.json.gz", profile, options.profile, options.new_kernels)
        return [PROFILED / "trace", profile]
    if options.ranks:
        grow(SAMPLE, scratch / "ranks", 0, ranks=options.ranks)
        return [scratch / "ranks"]
    (scratch / "trace.log").write_text("".join(map(one_compile, range(options.compiles))))
    return [scratch / "trace.log"]


def megabytes(path):
    return f"{path.stat().st_size / 1e6:.1f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiles", type=int, default=10000)
    parser.add_argument("--ranks", type=int, help="in place of that, copies of a real trace")
    parser.add_argument("--profile", type=int, metavar="MB", help="or a real profile, repeated")
    parser.add_argument("--new-kernels", action="store_true", help="with new names in each repeat")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        inputs = write_inputs(options, Path(scratch))
        page, single = Path(scratch, "report/index.html"), Path(scratch, "single.html")
        run(*inputs, "-o", page.parent)
        run(*inputs, "--single-file", "-o", single)
        browser, times = Browser(), []
        for _ in range(5):
            started = time.perf_counter()
            browser.open(page)
            browser.js("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            times.append(time.perf_counter() - started)
        table = "kernels" if options.profile else "compiles"
        shown = browser.text(f"#{table} [role=status]")
        browser.close()
        print(
            f"{shown} {table}, a page of {megabytes(page)}: drawn in {times[0]:.2f} s the first "
            f"time, {statistics.median(times):.2f} s at the median. summary.json is "
            f"{megabytes(page.with_name('summary.json'))}, and --single-file {megabytes(single)}."
        )


if __name__ == "__main__":
    main()
