"""Measures how long the overview of a run with many compiles or ranks takes to open in Chromium."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))

from browser import Browser  # noqa: E402
from grow import grow  # noqa: E402
from support import artifact, event, record, run  # noqa: E402

SAMPLE = next((Path(__file__).resolve().parents[2] / "testdata/train/trace").iterdir())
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiles", type=int, default=10000)
    parser.add_argument("--ranks", type=int, help="in place of that, copies of a real trace")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.ranks:
            grow(SAMPLE, Path(scratch, "ranks"), 0, ranks=options.ranks)
            run(Path(scratch, "ranks"), "-o", Path(scratch, "report"))
        else:
            log = "".join(map(one_compile, range(options.compiles)))
            run("-", "-o", Path(scratch, "report"), stdin=log.encode())
        page, browser, times = Path(scratch, "report/index.html"), Browser(), []
        for _ in range(5):
            started = time.perf_counter()
            browser.open(page)
            browser.js("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            times.append(time.perf_counter() - started)
        shown = browser.text("#compiles [role=status]")
        browser.close()
        print(
            f"{shown} compiles, a page of {page.stat().st_size / 1e6:.1f} MB: drawn in "
            f"{times[0]:.2f} s the first time, {statistics.median(times):.2f} s at the median"
        )


if __name__ == "__main__":
    main()
