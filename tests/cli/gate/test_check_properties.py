"""Generated suites, with harmless changes and with or without one planted regression.

SEEDS=FIRST:END in the environment runs other seeds, and prints how each kind of change fared.
"""
# ctest labels: release

import json
import os
import sys
from collections import Counter
from random import Random

from suite_model import FEATURES, Function, Suite, Test, record
from support import Case, main, run

SEEDS = range(*map(int, os.environ.get("SEEDS", "0:300").split(":")))
NAMES = ("forward", "forward", "forward", "fn", "fn", "<lambda>", "step", "encode", "loss")


def new_function(random, taken):
    lines = {each.line for each in taken}
    return Function(
        name=random.choice(NAMES),
        file=random.choice(("model.py", "layers/model.py", "tests/test_a.py")),
        line=random.choice([line for line in range(10, 2000, 10) if line not in lines]),
        ops=random.choice((2, 4, 8, 20, 60)) + random.randrange(4),
        guards=10 + len(taken),
        feature=random.choice((None, *FEATURES)),
        trains=random.random() < 0.3,
    )


def new_test(random, name, functions):
    sizes = [random.choice((2, 3, 5))]
    calls = [(each, size, "eval") for each in functions for size in sizes]
    return Test(f"tests/test_a.py::{name}", calls, resets=random.random() < 0.5)


def deal(random, tests):
    count = random.randint(1, min(3, len(tests)))
    cuts = sorted(random.sample(range(1, len(tests)), count - 1))
    return [tests[start:end] for start, end in zip([0, *cuts], [*cuts, len(tests)])]


def new_suite(random):
    functions, tests = [], []
    for number in range(random.randint(3, 9)):
        own = []
        for _ in range(random.choice((1, 1, 2))):
            functions.append(new_function(random, functions))
            own.append(functions[-1])
            if random.random() < 0.2:
                own[-1].breaks = [(2, f"print({len(functions)})")]
        cases = random.choice((1, 1, 1, 2, 3))
        for case in range(cases):
            tests.append(new_test(random, f"test_{number}" + f"[{case}]" * (cases > 1), own))
        if cases == 1 and random.random() < 0.3:
            tests[-1].calls.append((own[0], 7, "eval"))
    random.choice(tests).resets = True
    return Suite(deal(random, tests), ranks=random.choice((1, 1, 1, 2)))


def add_test(random, suite):
    functions = suite.functions()
    function = random.choice((random.choice(functions), new_function(random, functions)))
    shard = random.choice(suite.shards)
    test = new_test(random, f"test_new_{len(suite.tests())}", [function])
    shard.insert(random.randint(0, len(shard)), test)


def rename_tests(random, suite):
    if random.random() < 0.5:
        random.choice(suite.tests()).name += "_renamed"
    else:
        for test in suite.tests():
            test.name = test.name.replace("test_a.py", "unit/test_b.py")


def reorder(random, suite):
    for shard in suite.shards:
        random.shuffle(shard)


def reshard(random, suite):
    suite.shards = deal(random, random.sample(suite.tests(), len(suite.tests())))


def move_functions(random, suite):
    shift = random.randint(1, 40)
    for function in suite.functions():
        function.line += shift
    moved = random.choice(suite.functions())
    moved.file, moved.line = random.choice((moved.file, "moved.py")), 2500


def change_path(_, suite):
    suite.folder = "/builds/fork/pull-7"


HARMLESS = (add_test, rename_tests, reorder, reshard, move_functions, change_path)


def deepen(random, suite, _):
    function = random.choice(suite.functions())
    function.ops = 4 * function.ops + 30


def slow_a_pass(random, suite, baseline):
    """By a quarter of the whole suite's work, or by four times the function's."""
    function = random.choice(suite.functions())
    total = sum(each["work"] for p in baseline["processes"] for each in p["compiles"]) / suite.ranks
    phase = random.choice(("backend_compile", "bytecode_tracing", "build_guards"))
    function.extra[phase] = max(total / 4, 4 * function.work())


def slow_all(_, suite, __):
    for function in suite.functions():
        function.extra["build_guards"] = function.work() / 2


def add_break(random, suite, _):
    random.choice(suite.functions()).breaks.append((5, "x.item()"))


def add_recompile(random, suite, _):
    """Without a reset, it could not be told from a new test that recompiles another's graph."""
    test = random.choice([each for each in suite.tests() if each.resets])
    test.calls.append((*test.calls[0][:2], "training"))


def cut(random, summary):
    """Stops one process at any point, in any of the ways that a recording can show, or in none."""
    process = random.choice([each for each in summary["processes"] if each["compiles"]])
    compiles = process["compiles"]
    # What only a new test did, or only another test's compile did before, is no loss.
    needed = [n for n, each in enumerate(compiles) if each["is_needed"]]
    ending = random.choice(("signal", "status", "interrupted", "running", "unrecorded", "released"))
    if ending == "unrecorded" and needed:
        summary["recordings"], kept = [], random.choice(needed)
    elif ending == "released" and needed:
        # It exited 0, but its recording gives no lengths, and the trace is cut between two tests.
        del summary["recordings"][0]["whole_traces"]
        test = compiles[random.choice(needed)]["test"]
        kept = [each["test"] for each in compiles].index(test)
    else:
        kept = random.randrange(len(compiles) + 1)
        summary["recordings"][0] |= {
            "signal": {"exit_status": 137, "signal": 9},
            "status": {"exit_status": 1},
            "interrupted": {"interrupted_by": 15},
        }.get(ending, {"exit_status": None})
    if kept < len(compiles) and random.random() < 0.3:
        compiles[kept]["status"] = "unfinished"
        kept += 1
    del compiles[kept:]


def lose_a_process(random, summary):
    """A rank; or a shard, if the logs show that there were others."""
    processes = summary["processes"]
    if processes[0]["rank"] is not None:
        summary["processes"] = [each for each in processes if each["rank"] == 0]
    else:
        cut(random, summary)


IN_CODE = (deepen, slow_a_pass, slow_all, add_break, add_recompile)
IN_LOGS = (cut, lose_a_process)


def mark_needed(summary, baseline):
    """Marks the compiles of functions that the baseline has, and that only one test compiles."""
    known = {each["guards"] for p in baseline["processes"] for each in p["compiles"]}
    tests = {}
    compiles = [each for p in summary["processes"] for each in p["compiles"]]
    for each in compiles:
        tests.setdefault((each["file"], each["line"]), set()).add(each["test"])
    for each in compiles:
        is_own = len(tests[each["file"], each["line"]]) == 1 and "[" not in each["test"]
        each["is_needed"] = is_own and each["guards"] in known and "test_new" not in each["test"]


class Properties(Case):
    def save(self, name, summary):
        for process in summary["processes"]:
            for each in process["compiles"]:
                each.pop("is_needed", None)
        return self.write(name, json.dumps(summary))

    def exits(self, current):
        """Against the baseline's logs, and against its file."""
        logs = self.save("current.json", current)
        return [
            run("check", "--quiet", "--baseline", self.tmp / name, logs, code=(0, 1, 2)).returncode
            for name in ("logs.json", "baseline.json")
        ]

    def trial(self, seed):
        """Returns the exits for the harmless changes, the regression, and the exits with both."""
        random = Random(seed)
        suite = new_suite(random)
        baseline = record(suite, random, in_main=random.randrange(12))
        (self.tmp / "baseline.json").unlink(missing_ok=True)
        logs = self.save("logs.json", baseline)
        run("check", "--baseline", self.tmp / "baseline.json", "--update", logs)
        changes = [each for each in HARMLESS if random.random() < 0.4]
        planted = random.choice(IN_CODE + IN_LOGS)
        changes_seed = random.random()

        def changed(plant):
            edited, own = suite.copy(), Random(changes_seed)
            if plant in IN_CODE:
                plant(random, edited, baseline)
            for change in changes:
                change(own, edited)
            summary = record(edited, own, own.uniform(0.6, 2.5), in_main=own.randrange(12))
            if plant in IN_LOGS:
                mark_needed(summary, baseline)
                plant(random, summary)
            return summary

        return self.exits(changed(None)), planted.__name__, self.exits(changed(planted))

    def test_generated_suites(self):
        faults, counts = [], Counter()
        for seed in SEEDS:
            harmless, planted, regressed = self.trial(seed)
            counts.update([("harmless", harmless[0]), (planted, regressed[0])])
            for fault, is_there in (
                ("a harmless change fails", 1 in harmless),
                (f"{planted} passes", 0 in regressed),
                ("the file and the logs disagree", len({*harmless}) + len({*regressed}) > 2),
            ):
                faults += [f"seed {seed}: {fault}"] * is_there
        if "SEEDS" in os.environ:
            print(
                *(f"{kind}: exit {code}: {n}" for (kind, code), n in sorted(counts.items())),
                sep="\n",
            )
            sys.stdout.flush()
        self.assertEqual(faults, [])
        self.assertLessEqual(counts["harmless", 2], len(SEEDS) / 100)
        self.assertEqual(
            {kind for kind, _ in counts} - {"harmless"}, {f.__name__ for f in IN_CODE + IN_LOGS}
        )


if __name__ == "__main__":
    main()
