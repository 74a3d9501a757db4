"""Builds runs to compare in tests, as compact summaries with chosen times and causes."""

import itertools
import json
from html.parser import HTMLParser

from support import Case, run

PHASES = {
    "bytecode_tracing": ("dynamo", 1.0),
    "build_guards": ("guards", 0.5),
    "create_aot_dispatcher_function": ("aot_autograd", 1.0),
    "GraphLowering.run": ("inductor", 0.5),
    "compile_file": ("kernel_compile", 2.0),
}
WORK_PER_SECOND = 200_000
PACES = (1.0, 1.3, 0.95, 1.12, 1.6)


def function(name, line=10, file="/ci/model.py", extra=None, scale=1.0, **fields):
    """One compile of 5 s times `scale`. `extra` adds seconds to phases, new ones included."""
    phases = {phase: [stage, time * scale] for phase, (stage, time) in PHASES.items()}
    for phase, time in (extra or {}).items():
        phases.setdefault(phase, ["inductor", 0])[1] += time
    return {"function": name, "file": file, "line": line, "phases": phases, **fields}


def recompile(name, line, guard="x == 1", **fields):
    guards = [f"0/0: {guard}"]
    return function(name, line, scale=0.01, frame_compile_id=1, failed_guards=guards, **fields)


def graph_break(reason, line, code=None, file="/ci/model.py", **fields):
    return {"reason": reason, "file": file, "line": line, "code": code, **fields}


def lookups(result):
    return [{"cache": "fx_graph", "result": result}]


def process(functions, pace, **fields):
    """With `python` among the fields, each phase has work in proportion to its unpaced time. A
    function's `waits` add time to phases, and no work."""
    compiles, frames = [], {}
    for each in functions:
        each = dict(each)
        waits = each.pop("waits", {})
        phases = [
            {"name": name, "stage": stage, "self_s": time * pace + waits.get(name, 0)}
            | ({"self_work": round(time * WORK_PER_SECOND)} if "python" in fields else {})
            for name, (stage, time) in each["phases"].items()
        ]
        frame = frames.setdefault((each["function"], each["line"]), len(frames))
        ids = {"id": f"{len(compiles)}/0", "frame_id": frame, "frame_compile_id": 0}
        times = {
            "compile_s": sum(phase["self_s"] for phase in phases if phase["stage"]),
            "other_s": sum(phase["self_s"] for phase in phases if not phase["stage"]),
            "work": sum(phase["self_work"] for phase in phases) if "python" in fields else None,
            "time_source": "spans",
            "stages": {
                stage: sum(phase["self_s"] for phase in phases if phase["stage"] == stage)
                for stage in {phase["stage"] for phase in phases if phase["stage"]}
            },
        }
        compiles.append({**ids, **times, **each, "phases": phases})
    known = dict.fromkeys(("unfinished", "recompiles", "graph_breaks", "failures", "cache_hits"), 0)
    return {"pid": 1, "totals": known, "compiles": compiles, **fields}


def named(verdict):
    return [(each["metric"], each["function"], each["phase"]) for each in verdict["regressions"]]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def bars(self):
        return [attrs for tag, attrs in self.tags if tag == "i" and "title" in attrs]


class GateCase(Case):
    def setUp(self):
        super().setUp()
        self.numbers = itertools.count()

    def save(self, *functions, pace=1.0, ranks=(None,), damage=(), **fields):
        processes = [process(functions, pace, rank=rank, **fields) for rank in ranks]
        return self.save_processes(processes, damage=list(damage))

    def save_processes(self, processes, **fields):
        document = {"format": "pt2scope-summary", "version": 1, "processes": processes, **fields}
        return self.write(f"run-{next(self.numbers)}.json", json.dumps(document))

    def recorded(
        self, *shards, pace=1.0, exit_status=0, python="3.11.2", interrupted_by=None, **fields
    ):
        """As `record` gives it, with a process for each list of compiles."""
        processes = [
            process(shard, pace, pid=pid, python=python, **fields)
            for pid, shard in enumerate(shards)
        ]
        recording = {
            "exit_status": exit_status,
            "directory": "/ci",
            "interrupted_by": interrupted_by,
            "whole_traces": True,
        }
        return self.save_processes(processes, recordings=[recording])

    def ranked(self, *ranks, **fields):
        return self.save_processes(
            [process(each, 1.0, rank=rank, pid=rank, **fields) for rank, each in enumerate(ranks)]
        )

    def noisy(self, *functions, paces=PACES):
        return [self.save(*functions, pace=pace) for pace in paces]

    def invoke(self, baseline, current, *options, **expectations):
        baseline = baseline if isinstance(baseline, list) else [baseline]
        current = current if isinstance(current, list) else [current]
        flags = [f"--baseline={path}" for path in baseline]
        return run("check", *flags, *current, *options, **expectations)

    def check(self, baseline, current, *options, code=0):
        done = self.invoke(baseline, current, "--format=json", *options, code=code)
        verdict = json.loads(done.stdout)
        self.assertEqual(verdict["verdict"], "regression" if code else "pass")
        self.assertEqual(bool(verdict["regressions"]), bool(code))
        return verdict

    def refusal(self, baseline, current, *options):
        done = self.invoke(baseline, current, "--quiet", *options, code=2)
        self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1))
        return done.stderr

    def assert_warns(self, verdict, text):
        self.assertIn(text, "\n".join(verdict["warnings"]))
