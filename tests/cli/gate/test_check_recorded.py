"""The gate on recorded runs: of one program on a noisy machine, and of others on an H100."""

import itertools
import sys
import tarfile

from gate_support import GateCase, named
from support import ROOT, TESTDATA, main

sys.path.append(str(ROOT / "tests/bench"))
from gate_suite import exits

SLOW_PHASE = ("compile_s", "decode", "GraphLowering.run")


def runs(name):
    return sorted((TESTDATA / "gate").glob(f"{name}*"))


class Recorded(GateCase):
    def test_other_splits_of_the_runs(self):
        """A sample of them. tests/bench/gate_splits.py tries all."""
        unchanged = runs("base") + runs("same")
        for baseline in map(list, list(itertools.combinations(unchanged, 5))[::21]):
            self.check(baseline, [each for each in unchanged if each not in baseline])
            self.check(baseline, runs("plus8"), code=1)
        for before, after in zip(unchanged, reversed(unchanged)):
            self.check(before, after)

    def test_eight_percent_is_named(self):
        self.assertEqual(named(self.check(runs("base"), runs("plus8"), code=1)), [SLOW_PHASE])

    def test_one_slow_run_is_enough(self):
        found = [named(self.check(runs("base-3"), slow, code=1)) for slow in runs("slowpass")]
        self.assertEqual(found, [[SLOW_PHASE]] * 5)

    def test_a_recompile_fails_and_another_order_passes(self):
        verdict = self.check(runs("base"), runs("recompile"), code=1)
        self.assertEqual(named(verdict), [("recompiles", "encode", None)])
        self.assertEqual(self.check(runs("base"), runs("reorder"))["warnings"], [])


class OnAnH100(GateCase):
    def setUp(self):
        super().setUp()
        with tarfile.open(TESTDATA / "gate/h100.tar.xz") as archive:
            for member in archive:
                self.write(member.name, archive.extractfile(member).read())

    def test_identical_runs_pass_though_their_work_differs(self):
        for program in ("decode", "autotune"):
            for before, after in itertools.permutations(sorted(self.tmp.glob(f"{program}-*")), 2):
                self.assertEqual(self.check(before, after)["improvements"], [])

    def test_a_suite_in_any_order_and_shards(self):
        outcomes = {(change, code) for _, change, code in exits(self.tmp / "suite")}
        self.assertEqual(outcomes, {("harmless", 0), ("regressed", 1)})


if __name__ == "__main__":
    main()
