"""The rule for work, time as its backstop, and suites of tests."""

from gate_support import PHASES, GateCase, function, graph_break, lookups, named, recompile
from support import main

LOWERING = "GraphLowering.run"
ENCODE, DECODE = function("encode", 10), function("decode", 20)


class Work(GateCase):
    def setUp(self):
        super().setUp()
        self.baseline = self.recorded([ENCODE, DECODE])

    def against(self, *functions, code=0, flags=(), **fields):
        return self.check(self.baseline, self.recorded(functions, **fields), *flags, code=code)

    def test_one_percent_in_one_phase_is_named_from_one_run_a_side(self):
        slow = function("decode", 20, extra={LOWERING: 0.1})
        verdict = self.against(ENCODE, slow, code=1, pace=0.7)
        self.assertEqual(
            (verdict["rule"], named(verdict)), ("work", [("work", "decode", LOWERING)])
        )
        found = verdict["regressions"][0]
        self.assertEqual((found["baseline"], found["current"]), (100_000, 120_000))
        self.against(ENCODE, slow, flags=["--work-share=1.5"])

    def test_two_percent_spread_over_all_phases(self):
        slower = [function("encode", 10, scale=1.012), function("decode", 20, scale=1.012)]
        self.assertEqual(self.against(*slower, code=1)["regressions"][0]["scope"], "total")
        self.against(*slower, flags=["--work-growth=3"])
        self.against(function("encode", 10, scale=1.004), function("decode", 20, scale=1.004))

    def test_a_saving_elsewhere_hides_nothing(self):
        faster = function("encode", 10, extra={LOWERING: -0.3})
        verdict = self.against(faster, function("decode", 20, extra={LOWERING: 0.2}), code=1)
        self.assertEqual(named(verdict), [("work", "decode", LOWERING)])

    def test_work_that_is_done_once_may_move_with_the_order(self):
        before = self.recorded([function("encode", 10, extra={LOWERING: 2}), DECODE])
        after = self.recorded([function("decode", 20, extra={LOWERING: 2}), ENCODE])
        self.assertEqual(self.check(before, after)["improvements"], [])
        more = self.recorded([function("decode", 20, extra={LOWERING: 2.2}), ENCODE])
        self.assertEqual(named(self.check(before, more, code=1))[0], ("work", "decode", LOWERING))

    def test_work_that_depends_on_timing_decides_nothing(self):
        def program(precompile, wait):
            kernels = {"async_compile.precompile": precompile, "async_compile.wait": wait}
            phases = {name: ["kernel_compile", time] for name, time in kernels.items()}
            return self.recorded([{**ENCODE, "phases": ENCODE["phases"] | phases}])

        in_workers, in_main = program(0.1, 2), program(4, 0.01)
        for before, after in ((in_workers, in_main), (in_main, in_workers)):
            self.assertEqual(self.check(before, after)["improvements"], [])

    def test_only_less_work_is_better(self):
        self.assertEqual(self.against(ENCODE, DECODE, pace=0.3)["improvements"], [])
        verdict = self.against(ENCODE, function("decode", 20, extra={LOWERING: -0.3}))
        self.assertEqual(verdict["improvements"][0]["metric"], "work")

    def test_a_slower_machine_passes_and_a_slower_compiler_does_not(self):
        self.assert_warns(self.against(ENCODE, DECODE, pace=5), "slower or busier machine")
        many = [self.recorded([ENCODE, DECODE], pace=2 + n / 100) for n in range(5)]
        self.check([self.baseline] * 5, many)
        waiting = function("decode", 20, waits={"compile_file": 6})
        verdict = self.against(ENCODE, waiting, code=1)
        self.assertEqual(named(verdict), [("compile_s", "decode", "compile_file")])
        self.against(ENCODE, waiting, flags=["--backstop=5"])

    def test_one_run_of_several_with_more_work_is_pointed_out(self):
        odd = self.recorded([ENCODE, function("decode", 20, scale=1.1)])
        verdict = self.check(self.baseline, [self.baseline, self.recorded([ENCODE, DECODE]), odd])
        self.assert_warns(verdict, f"{odd} alone")

    def test_an_odd_run_is_pointed_out_on_either_side_and_in_a_suite(self):
        for fields in ({}, {"test": "test_a.py::test_b"}):
            usual = [self.recorded([function("f", **fields)], pace=pace) for pace in (0.9, 1.1, 1)]
            # It has the median time of its side.
            odd = self.recorded([function("f", scale=1.02, **fields)])
            mixed = [*usual[:2], odd]
            with self.subTest(fields):
                self.assertEqual(self.check(usual, usual)["warnings"], [])
                self.assert_warns(self.check(usual, mixed), f"{odd} alone")
                verdict = self.check(mixed, mixed)
                self.assert_warns(verdict, f"{odd} alone")
                self.assert_warns(verdict, f"{odd} differs from the baseline's median")

    def test_a_burst_of_load_passes(self):
        waits = {"create_aot_dispatcher_function": 9, "build_guards": 2.5}
        self.against(ENCODE, function("decode", 20, waits=waits))

    def test_a_compiler_that_takes_twice_as_long(self):
        for pace in (1, 2):
            slow = [{**each, "waits": {"compile_file": 2 * pace}} for each in (ENCODE, DECODE)]
            self.assertEqual(named(self.against(*slow, pace=pace, code=1))[0][2], "compile_file")
            self.against(*slow, pace=pace, flags=["--compiler-backstop=3"])

    def test_another_python_can_fail_but_not_pass(self):
        more = [function("encode", 10, extra={LOWERING: 1}), DECODE]
        other = self.recorded(more, python="3.12.1")
        self.assertIn("Python 3.11.2", self.refusal(self.baseline, other))
        self.assert_warns(self.check(self.baseline, other, "--counts-only"), "Python differs")
        self.against(function("encode", 10, scale=2.2), DECODE, python="3.12.1", code=1)
        self.against(*more, python="3.11.9", code=1)
        self.assertEqual(
            self.check([self.baseline] * 3, [self.recorded([ENCODE, DECODE], python="3.12.1")] * 3)[
                "rule"
            ],
            "spread",
        )

    def test_another_pytorch_is_shown_by_phase_and_judged_by_its_total(self):
        before = self.recorded([ENCODE], torch="2.10.0")
        renamed = function("encode", 10, extra={LOWERING: -0.5, "lowering": 0.5})
        verdict = self.check(before, self.recorded([renamed], torch="2.16.0"))
        self.assert_warns(verdict, "PyTorch differs: 2.10.0 and 2.16.0")
        self.assertIn("lowering went from 0 to 100,000", str(verdict["notes"]))
        self.check(before, self.recorded([function("encode", scale=1.1)], torch="2.16.0"), code=1)

    def test_a_run_without_the_clock_cannot_pass_a_baseline_with_it(self):
        plain = self.save(ENCODE, DECODE)
        self.assertIn("not all counted", self.refusal(self.baseline, plain))
        self.assertEqual(
            self.check(self.baseline, plain, "--counts-only")["compared"]["current"], 0
        )
        phases = {"bytecode_tracing": ["dynamo", 0]}
        stopped = {**DECODE, "phases": phases, "waits": {"bytecode_tracing": 5}}
        self.assertIn(
            "not all counted", self.refusal(self.baseline, self.recorded([ENCODE, stopped]))
        )
        verdict = self.check(plain, self.baseline)
        self.assertEqual(verdict["rule"], "few-runs")
        self.assert_warns(verdict, "Work is not compared")

    def test_one_rank_of_many(self):
        def job(last):
            return self.ranked(*[[DECODE]] * 15, [last], python="3.11.2")

        slow = function("decode", 20, extra={LOWERING: 0.05})
        found = self.check(job(DECODE), job(slow), code=1)["regressions"][0]
        self.assertEqual((found["metric"], found["phase"]), ("work", LOWERING))
        self.assertIn("rank 15", found["message"])


HELPER = graph_break("print", 3, "print(x)", "/ci/util.py", function="log")
SETUP = dict.fromkeys(PHASES, 1.0)


def case(name, breaks=(HELPER,), **fields):
    """A test that compiles a function of its own, which meets the break in a helper."""
    line = 10 * (ord(name) - ord("a") + 1)
    return function("fn", line, test=f"t.py::{name}", graph_breaks=list(breaks), **fields)


def shard(first, *others):
    """The first compile of a process pays for setting PyTorch up."""
    phases = {name: [stage, time + SETUP[name]] for name, (stage, time) in first["phases"].items()}
    return [{**first, "phases": phases}, *others]


A, B, C, D, E = map(case, "abcde")


class Suites(GateCase):
    def baselines(self, *shards):
        """The run itself, and a baseline file made from it."""
        logs, file = self.recorded(*shards), self.tmp / f"baseline-{next(self.numbers)}.json"
        self.invoke(file, logs, "--update")
        return logs, file

    def test_any_deal_passes(self):
        for baseline in self.baselines(shard(A, B), shard(C, D, E)):
            for deal in ([[A, B, C, D, E]], [[E, D], [C], [B, A]], [[A, D], [C, B, E]]):
                verdict = self.check(baseline, self.recorded(*(shard(*each) for each in deal)))
                self.assertEqual((verdict["improvements"], verdict["warnings"]), ([], []))

    def test_a_regression_names_its_test(self):
        new_break = case("d", [HELPER, graph_break("item", 42, "x.item()")])
        for baseline in self.baselines(shard(A, B), shard(C, D, E)):
            for after, metric in (
                ([shard(A, B), shard(C, case("d", extra={LOWERING: 0.4}), E)], "work"),
                ([shard(A, case("d", scale=3), E), shard(C, B)], "work"),
                ([shard(A, new_break, E), shard(C, B)], "graph_breaks"),
                ([shard(A, D, recompile("fn", 40, test=D["test"])), shard(C, B, E)], "recompiles"),
            ):
                found = self.check(baseline, self.recorded(*after), code=1)["regressions"][0]
                self.assertEqual((found["metric"], found["test"]), (metric, "t.py::d"))
                self.assertIn("t.py::d", found["message"])

    def test_a_new_test_may_meet_a_known_break_but_no_new_one(self):
        for baseline in self.baselines(shard(B, D)):
            for tests in ([B, D, E], [B, C, D], [A, B, D]):
                self.check(baseline, self.recorded(shard(*tests)))
            other = case("c", [graph_break("item", 32, "x.item()")])
            self.check(baseline, self.recorded(shard(B, other, D)), code=1)

    def test_tests_that_come_to_share_a_process_may_recompile(self):
        for named_tests in (True, False):
            tests = [{"test": name} if named_tests else {} for name in "ab"]
            apart = [[function("f", **tests[0])], [function("g", 5), function("f", **tests[1])]]
            apart[1][0].update(tests[1])
            together = [*apart[0], apart[1][0], recompile("f", 10, **tests[1])]
            for baseline in self.baselines(*apart):
                self.assert_warns(self.check(baseline, self.recorded(together)), "share a process")
            for baseline in self.baselines(together):
                self.assertEqual(self.check(baseline, self.recorded(*apart))["improvements"], [])

    def test_another_order_may_take_away_the_reset_between_two_tests(self):
        first, second = (function("f", test=name) for name in "ab")
        for baseline in self.baselines([first, {**second, "epoch": 1}]):
            self.check(baseline, self.recorded([second, recompile("f", 10, test="a")]))

    def test_which_test_hits_the_cache_depends_on_the_deal(self):
        def hit(name):
            return case(name, scale=0.1, cache_lookups=lookups("hit"))

        def miss(name):
            return case(name, cache_lookups=lookups("miss"))

        for baseline in self.baselines(shard(A, miss("b"), hit("c"), hit("d"), E)):
            self.check(baseline, self.recorded(shard(A, miss("c"), E), shard(miss("b"), miss("d"))))

    def test_a_lost_shard_fails(self):
        shared = [function("f", test=name) for name in "ab"]
        for first, second in ((shard(A, B), shard(C, D)), (shared[:1], shared[1:])):
            for baseline in self.baselines(first, second):
                verdict = self.check(baseline, self.recorded(first), code=1)
                self.assertEqual({each["metric"] for each in verdict["regressions"]}, {"missing"})

    def test_tests_that_go_while_the_shards_change_may_be_a_lost_shard(self):
        for baseline in self.baselines(shard(A, B), shard(C, D), shard(E)):
            less = self.recorded(shard(A, C), shard(B, E))
            self.assertIn("one may be lost", self.refusal(baseline, less))
            self.check(baseline, less, "--allow-missing")

    def test_a_new_test_hides_no_growth_of_the_function_that_it_shares(self):
        def tests(names, scale):
            return [function("f", test=n, epoch=i, scale=scale) for i, n in enumerate(names)]

        for baseline in self.baselines(tests("ab", 1)):
            verdict = self.check(baseline, self.recorded(tests("anb", 1)))
            self.assertEqual(
                verdict["compared"], {"metric": "work", "baseline": 1, "current": 0.6667}
            )
            self.assertEqual(
                [(u["change"], u["test"]) for u in verdict["unmatched"]], [("new", "n")]
            )
            verdict = self.check(baseline, self.recorded(tests("anb", 1.3)), code=1)
            self.assertEqual({each["test"] for each in verdict["regressions"]}, {"a", "b"})

    def test_an_old_test_may_not_meet_a_known_break_anew(self):
        for baseline in self.baselines(shard(A, case("b", []))):
            found = self.check(baseline, self.recorded(shard(A, B)), code=1)["regressions"][0]
            self.assertEqual((found["metric"], found["test"]), ("graph_breaks", "t.py::b"))

    def test_deleting_the_last_test_keeps_the_tight_limits(self):
        slower = self.recorded(shard(A, case("b", scale=1.1)))
        self.check(self.recorded(shard(A, B, C)), slower, code=1)

    def test_tests_that_replace_most_of_the_work_give_no_verdict(self):
        old = function("old", 100, "/ci/a.py", scale=9, test="a.py::old")
        new = function("new", 200, "/ci/b.py", scale=30, test="b.py::new")
        for baseline in self.baselines([A, old]):
            self.assertIn("only 10% of", self.refusal(baseline, self.recorded([A, new])))
            self.check(baseline, self.recorded([A]))
            self.check(baseline, self.recorded([A, old, new]))

    def test_renamed_tests_are_not_missing(self):
        for baseline in self.baselines(shard(A, B)):
            moved = [{**each, "test": f"tests/{each['test']}"} for each in shard(A, B)]
            self.check(baseline, self.recorded(moved))

    def test_a_deleted_test_passes(self):
        for baseline in self.baselines(shard(A, B, C)):
            self.assertEqual(self.check(baseline, self.recorded(shard(B, C)))["improvements"], [])


if __name__ == "__main__":
    main()
