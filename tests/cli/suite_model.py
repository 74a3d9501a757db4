"""A model of what PyTorch does when a test suite runs, for testing the gate on generated runs.

Its effects and their sizes are those seen in recordings of tests/bench/gate_suite_cases.py: setup
once in a process, a warm-up for each feature, hits on another test's cache entry, recompiles of
what another test compiled, and Triton kernels in the main process or in workers.
"""

import copy
from dataclasses import dataclass, field

# Stage, share of a compile's work, and the work of setting it up once in a process.
PHASES = {
    "entire_frame_compile": ("dynamo", 0.02, 15_000),
    "bytecode_tracing": ("dynamo", 0.2, 40_000),
    "build_guards": ("guards", 0.05, 2_000),
    "backend_compile": ("backend", 0.01, 40_000),
    "create_aot_dispatcher_function": ("aot_autograd", 0.17, 30_000),
    "_recursive_joint_graph_passes": ("inductor", 0.02, 500_000),
    "GraphLowering.run": ("inductor", 0.2, 20_000),
    "Scheduler.codegen": ("codegen", 0.33, 50_000),
}
BEFORE_CACHE = ("entire_frame_compile", "bytecode_tracing", "build_guards", "backend_compile")
FEATURES = {"module": "bytecode_tracing", "attention": "GraphLowering.run"}
SECONDS_PER_WORK = 2e-6
KERNEL_WORK, KERNEL_SECONDS = 60_000, 0.15


@dataclass(eq=False)
class Function:
    name: str
    file: str
    line: int
    ops: int
    guards: int
    feature: str = None
    trains: bool = False
    breaks: list = field(default_factory=list)
    extra: dict = field(default_factory=dict)

    def work(self):
        return 200_000 + 25_000 * self.ops


@dataclass(eq=False)
class Test:
    name: str
    calls: list  # of (function, size, mode)
    resets: bool


@dataclass
class Suite:
    shards: list
    ranks: int
    folder: str = "/ci/main"

    def tests(self):
        return [test for shard in self.shards for test in shard]

    def functions(self):
        return list(dict.fromkeys(call[0] for test in self.tests() for call in test.calls))

    def copy(self):
        return copy.deepcopy(self)


class Process:
    """Runs tests, and keeps their compiles as a compact summary has them."""

    def __init__(self, suite, random, pace, in_main):
        self.suite, self.random, self.pace, self.in_main = suite, random, pace, in_main
        self.compiles, self.done, self.cache, self.frames, self.epoch = [], set(), set(), {}, 0

    def once(self, thing):
        is_new = thing not in self.done
        self.done.add(thing)
        return is_new

    def run(self, test):
        if test.resets:
            self.frames, self.epoch = {}, self.epoch + 1
        for function, size, mode in test.calls:
            frame, served = self.frames.setdefault(function, (len(self.frames), []))
            if (size, mode) in served or (None, mode) in served:
                continue
            is_dynamic = any(mode == known for _, known in served)
            guard = f"tensor 'x' size mismatch at index 0. expected 2, actual {size}"
            guard = guard if is_dynamic else f"self.{mode} == False"
            served.append((None if is_dynamic else size, mode))
            for part in range(len(function.breaks) + 1):
                self.compile(test, function, part, frame, served, guard)

    def compile(self, test, function, part, frame, served, guard):
        is_dynamic = served[-1][0] is None
        key = function, part, served[-1]
        result = "hit" if key in self.cache else "miss"
        self.cache.add(key)
        parts = len(function.breaks) + 1
        whole = function.work() * (1.5 if is_dynamic else 1) / parts + 20_000 * (parts > 1)
        work = {}
        for name, (_, share, setup) in PHASES.items():
            if result == "miss" or name in BEFORE_CACHE:
                work[name] = whole * share + setup * self.once(name)
                work[name] += function.extra.get(name, 0) * (part == 0)
        if FEATURES.get(function.feature) in work and self.once(function.feature):
            work[FEATURES[function.feature]] += 120_000
        if is_dynamic and self.once("dynamic"):
            work["bytecode_tracing"] += 50_000
        phases = [self.phase(name, PHASES[name][0], each) for name, each in work.items()]
        if result == "miss":
            phases += self.kernel_phases(1 + function.ops // 8)
        if result == "miss" and function.trains:
            phases.append(self.phase("entire_backward_compile", "aot_autograd", whole * 0.3))
        file = f"{self.suite.folder}/{function.file}"
        lines = [function.line, *(function.line + offset for offset, _ in function.breaks)]
        resume = f"torch_dynamo_resume_in_{function.name}_at_{lines[part]}"
        self.compiles.append(
            {
                "id": f"{len(self.compiles)}/0",
                "frame_id": 10 * frame + part,
                "frame_compile_id": len(served) - 1,
                "epoch": self.epoch,
                "function": resume if part else function.name,
                "file": file,
                "line": lines[part],
                "test": test.name,
                "time_source": "spans",
                "compile_s": sum(each["self_s"] for each in phases),
                "other_s": 0,
                "work": sum(each["self_work"] for each in phases),
                "stages": {
                    stage: sum(each["self_s"] for each in phases if each["stage"] == stage)
                    for stage in {each["stage"] for each in phases}
                },
                "graph_ops": function.ops // parts + 2 * is_dynamic,
                "guards": function.guards + 3 * is_dynamic,
                "failed_guards": [f"0/0: {guard}"] * (len(served) > 1),
                "graph_breaks": [
                    {"reason": "Unsupported", "file": file, "line": lines[part + 1], "code": code}
                    for _, code in function.breaks[part : part + 1]
                ],
                "cache_lookups": [{"cache": "fx_graph", "result": result}],
                "phases": phases,
            }
        )

    def phase(self, name, stage, work, seconds=None):
        seconds = work * SECONDS_PER_WORK if seconds is None else seconds
        return {
            "name": name,
            "stage": stage,
            "self_s": round(seconds * self.pace * self.random.uniform(0.85, 1.2), 6),
            "self_work": round(work * self.random.uniform(0.9995, 1.0005)),
        }

    def kernel_phases(self, kernels):
        own = min(kernels, self.in_main)
        self.in_main -= own
        sent = kernels - own
        return [
            self.phase(
                "async_compile.precompile",
                "kernel_compile",
                own * KERNEL_WORK,
                own * KERNEL_SECONDS,
            ),
            self.phase(
                "async_compile.wait", "kernel_compile", sent * 4_000, sent * KERNEL_SECONDS * 0.6
            ),
        ]


def record(suite, random, pace=1.0, in_main=4):
    """The compact summary of a recording of the suite."""
    known = dict.fromkeys(("unfinished", "recompiles", "graph_breaks", "failures", "cache_hits"), 0)
    processes = []
    for rank in range(suite.ranks):
        for shard in suite.shards:
            process = Process(suite, random, pace, in_main)
            for test in shard:
                process.run(test)
            processes.append(
                {
                    "pid": random.randrange(1 << 22),
                    "rank": rank if suite.ranks > 1 else None,
                    "python": "3.12.1",
                    "totals": known,
                    "compiles": process.compiles,
                }
            )
    recording = {"exit_status": 0, "directory": suite.folder, "cold": True, "whole_traces": True}
    return {
        "format": "pt2scope-summary",
        "version": 1,
        "processes": processes,
        "recordings": [dict(recording) for _ in suite.shards],
    }
