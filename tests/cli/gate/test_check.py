"""The rules of `check`, on made-up runs and on the samples."""

import json

from gate_support import PACES, GateCase, function, graph_break, lookups, named, recompile
from support import TESTDATA, console, event, main, read, run, traces

LOWERING = "GraphLowering.run"
ENCODE, DECODE = function("encode", 10), function("decode", 20)
SLOW_DECODE = function("decode", 20, extra={LOWERING: 0.8})
STEADY = (1.0, 1.01, 0.99, 1.005, 0.995)


class Time(GateCase):
    def test_few_runs_need_both_a_quarter_and_a_second(self):
        for scale, pace, code in ((1, 1.24, 0), (1, 1.26, 1), (0.1, 2.9, 0), (0.1, 3.1, 1)):
            one = function("f", scale=scale)
            verdict = self.check(self.save(one), self.save(one, pace=pace), code=code)
            self.assertEqual(verdict["rule"], "few-runs")
            self.assertIn("More runs", verdict["notes"][0])

    def test_two_runs_on_one_side_are_few(self):
        verdict = self.check(self.noisy(ENCODE, DECODE), self.noisy(ENCODE, SLOW_DECODE)[:2])
        self.assertEqual((verdict["rule"], verdict["detectable_phase_s"]), ("few-runs", None))

    def test_a_total_names_what_grew_and_not_what_moved(self):
        imports = {"bytecode_tracing": 6}
        before = self.save(function("a", 1, extra=imports), ENCODE, DECODE)
        slow = function("decode", 20, extra={LOWERING: 5.5})
        after = self.save(function("encode", 10, extra=imports), function("a", 1), slow)
        (found,) = self.check(before, after, code=1)["regressions"]
        keys = ("metric", "function", "phase", "baseline", "current", "line")
        self.assertEqual([found[k] for k in keys], ["compile_s", "decode", LOWERING, 21, 26.5, 20])

    def test_one_phase_shows_through_machine_noise(self):
        for before, after in ((5, 5), (3, 3), (5, 3), (3, 5)):
            verdict = self.check(
                self.noisy(ENCODE, DECODE)[:before], self.noisy(ENCODE, SLOW_DECODE)[:after], code=1
            )
            self.assertEqual(named(verdict), [("compile_s", "decode", LOWERING)])

    def test_the_stated_sensitivity_is_what_fails(self):
        baseline = self.noisy(ENCODE, DECODE, paces=STEADY)
        share = self.check(baseline, baseline)["detectable_total_s"] / 10
        for factor, code in ((0.9, 0), (1.1, 1)):
            paces = [pace + share * factor for pace in STEADY]
            self.check(baseline, self.noisy(ENCODE, DECODE, paces=paces), code=code)

    def test_a_small_growth_of_one_phase_in_many_functions(self):
        def program(extra):
            return [function(f"f{i}", i + 1, extra={LOWERING: extra}) for i in range(20)]

        verdict = self.check(self.noisy(*program(0)), self.noisy(*program(0.4)), code=1)
        self.assertEqual(
            [(r["scope"], r["phase"]) for r in verdict["regressions"]], [("phase", LOWERING)]
        )

    def test_a_growth_of_every_phase_in_one_function(self):
        others = [function(f"f{i}", i + 1) for i in range(5)]
        slower = function("decode", 20, scale=1.4)
        verdict = self.check(self.noisy(DECODE, *others), self.noisy(slower, *others), code=1)
        self.assertEqual(
            [(r["scope"], r["function"]) for r in verdict["regressions"]], [("function", "decode")]
        )

    def test_a_phase_that_the_baseline_lacks_counts_as_zero(self):
        added = function("decode", 20, extra={"new_pass": 1})
        verdict = self.check(self.noisy(ENCODE, DECODE), self.noisy(ENCODE, added), code=1)
        self.assertEqual(
            [(r["phase"], r["baseline"]) for r in verdict["regressions"]], [("new_pass", 0)]
        )

    def test_other_time_counts(self):
        tuned = function("encode")
        tuned["phases"]["runtime_autotuning"] = [None, 3]
        verdict = self.check(self.save(ENCODE), self.save(tuned), code=1)
        self.assertEqual(named(verdict), [("compile_s", "encode", "runtime_autotuning")])
        self.check([], self.save(tuned), "--max-compile-time=7", code=1)

    def test_a_cost_that_moves_passes_with_a_warning(self):
        before = self.noisy(function("encode", 10, extra={"bytecode_tracing": 2}), DECODE)
        for phase in ("bytecode_tracing", "build_guards"):
            after = self.noisy(function("decode", 20, extra={phase: 2}), ENCODE)
            verdict = self.check(before, after)
            self.assert_warns(verdict, "saved about as much")
            self.assertEqual(verdict["improvements"], [])

    def test_a_renamed_function_passes(self):
        verdict = self.check(self.noisy(ENCODE, DECODE), self.noisy(ENCODE, function("undo", 20)))
        self.assert_warns(verdict, "Only the baseline compiles decode (model.py:20)")

    def test_a_pause_in_some_runs_passes(self):
        after = self.noisy(ENCODE, SLOW_DECODE)[:3] + self.noisy(ENCODE, DECODE)[3:]
        self.check(self.noisy(ENCODE, DECODE), after)

    def test_one_fast_run_does_not_hide_four_slow_ones(self):
        baseline = self.noisy(ENCODE, DECODE)
        for seconds in (0.8, 8):
            slow = self.noisy(ENCODE, function("decode", 20, extra={LOWERING: seconds}))
            verdict = self.check(baseline, [baseline[0], *slow[1:]], code=1)
            self.assertEqual(named(verdict)[0], ("compile_s", "decode", LOWERING))
            self.check(baseline, [slow[0], *baseline[1:]])
        steady = self.noisy(ENCODE, DECODE, paces=STEADY)
        self.check(steady, self.noisy(ENCODE, DECODE, paces=(1, 1.5, 1.52, 1.48, 1.55)), code=1)

    def test_a_renamed_or_moved_function_hides_no_slowdown(self):
        for place in (("undo", 20), ("undo", 35), ("decode", 3, "/ci/b.py"), ("f", 3, "/ci/b.py")):
            slow = self.noisy(ENCODE, function(*place, extra={LOWERING: 0.8}))
            verdict = self.check(self.noisy(ENCODE, DECODE), slow, code=1)
            self.assertEqual(named(verdict), [("compile_s", place[0], LOWERING)])
            self.check(self.noisy(ENCODE, DECODE), self.noisy(ENCODE, function(*place)))

    def test_a_straggling_rank(self):
        usual, slow = [DECODE], [function("decode", 20, extra={LOWERING: 3})]
        verdict = self.check(self.ranked(*[usual] * 8), self.ranked(*[usual] * 7, slow), code=1)
        self.assertEqual(named(verdict), [("compile_s", "decode", LOWERING)])
        self.assertIn("rank 7", verdict["regressions"][0]["message"])
        self.check(self.ranked(slow, usual), self.ranked(usual, slow))

    def test_the_ranks_that_wait_for_a_straggler_are_not_blamed(self):
        waiting, slow = function("decode", 20), function("decode", 20, extra={LOWERING: 3})
        waiting["phases"]["compiler_collective"] = ["waiting", 3]
        after = self.ranked([waiting], [waiting], [waiting], [slow])
        (found,) = self.check(self.ranked(*[[DECODE]] * 4), after, code=1)["regressions"]
        self.assertEqual(found["phase"], LOWERING)
        self.assertIn("rank 3", found["message"])

    def test_one_stalled_baseline_run_does_not_hide_a_doubling(self):
        before = self.noisy(ENCODE, DECODE, paces=(1, 1.02, 0.97, 1.05, 4))
        self.check(before, self.noisy(ENCODE, DECODE, paces=[2 * p for p in STEADY]), code=1)

    def test_an_unchanged_phase_among_faster_ones_is_an_improvement(self):
        faster = [
            function("encode", 10, scale=0.5, extra={"compile_file": 1}),
            function("decode", 20, scale=0.5),
        ]
        verdict = self.check(
            self.noisy(ENCODE, DECODE, paces=STEADY), self.noisy(*faster, paces=STEADY)
        )
        self.assertEqual(verdict["checks"][0]["result"], "better")
        self.assertIn("new baseline", verdict["notes"][-1])

    def test_each_threshold_is_a_flag(self):
        one, slower = self.save(ENCODE), self.save(ENCODE, pace=1.5)
        noisy, slow_phase = self.noisy(ENCODE, DECODE), self.noisy(ENCODE, SLOW_DECODE)
        steady = self.noisy(ENCODE, paces=STEADY)
        shifted = self.noisy(ENCODE, paces=[1.1 * pace for pace in STEADY])
        for before, after, flags in (
            (one, slower, ["--gross-growth=60", "--gross-seconds=3"]),
            (
                noisy,
                slow_phase,
                ["--phase-growth=200", "--phase-share=10", "--min-seconds=2", "--min-runs=6"],
            ),
            (steady, shifted, ["--total-growth=12", "--sigmas=40"]),
        ):
            self.check(before, after, code=1)
            for flag in flags:
                self.check(before, after, flag)
        self.check(steady, shifted, "--sigmas=15", code=1)
        self.check(steady, shifted, "--sigmas=15", "--alpha=0.001")


class Matching(GateCase):
    def culprit(self, before, after):
        verdict = self.check(self.noisy(*before), self.noisy(*after), code=1)
        (found,) = [each for each in verdict["regressions"] if each["scope"] == "function-phase"]
        return found["file"], found["line"], round(found["baseline"] / PACES[3], 2)

    def test_namesakes_keep_their_order_when_lines_and_the_checkout_move(self):
        before = [
            function("forward", 10, scale=2),
            function("forward", 14),
            function("<lambda>", 30),
        ]
        after = [
            function("<lambda>", 34, "C:\\b\\model.py"),
            function("forward", 18, "C:\\b\\model.py", extra={LOWERING: 2}),
            function("forward", 14, "C:\\b\\model.py", scale=2),
        ]
        self.assertEqual(self.culprit(before, after), ("C:\\b\\model.py", 18, 0.5))

    def test_files_of_one_name_are_told_by_their_folders(self):
        before = [
            function("f", 1, "/a/bert/model.py", scale=2),
            function("f", 1, "/a/gpt/model.py"),
        ]
        after = [
            function("f", 1, "/b/gpt/model.py", extra={LOWERING: 2}),
            function("f", 1, "/b/bert/model.py", scale=2),
        ]
        self.assertEqual(self.culprit(before, after), ("/b/gpt/model.py", 1, 0.5))

    def test_a_new_namesake_between_old_ones(self):
        before = self.save(*(function("<lambda>", line) for line in (10, 20, 45)))
        after = self.save(*(function("<lambda>", line, scale=0.7) for line in (110, 113, 120, 145)))
        warnings = self.check(before, after)["warnings"]
        self.assertEqual(warnings, ["The baseline does not compile <lambda> (model.py:113)."])

    def test_resume_functions_follow_their_line_and_version(self):
        after = self.save(function("torch_dynamo_resume_in_f_at_19", 19))
        for name in ("torch_dynamo_resume_in_f_at_12", "<resume in f>"):
            self.assertEqual(self.check(self.save(function(name, 12)), after)["warnings"], [])

    def test_logs_without_files_match_by_name(self):
        verdict = self.check(self.save(function("encode", None, None)), self.save(ENCODE))
        self.assertEqual(verdict["warnings"], [])


class Counts(GateCase):
    def test_a_new_recompile_is_named(self):
        old = recompile("decode", 20)
        after = self.save(ENCODE, DECODE, recompile("encode", 10, "y == 2"), old)
        (found,) = self.check(self.save(ENCODE, DECODE, old), after, code=1)["regressions"]
        keys = ("metric", "function", "reason", "line", "baseline", "current")
        self.assertEqual([found[k] for k in keys], ["recompiles", "encode", "y == 2", 10, 1, 2])

    def test_a_new_break_is_told_from_one_that_moved(self):
        before = self.save(function("f", 10, graph_breaks=[graph_break("print", 12, "print(a)")]))
        after = self.save(
            function("f", 15, graph_breaks=[graph_break("print", 17, "print(b)")]),
            function(
                "torch_dynamo_resume_in_f_at_17",
                17,
                scale=0.1,
                graph_breaks=[graph_break("print", 18, "print(a)")],
            ),
        )
        (found,) = self.check(before, after, code=1)["regressions"]
        self.assertEqual(
            (found["metric"], found["line"], found["code"]), ("graph_breaks", 17, "print(b)")
        )

    def test_mending_one_site_does_not_pay_for_another(self):
        def breaking(name, line, reason, code):
            return function(name, line, graph_breaks=[graph_break(reason, line + 2, code)])

        before = self.save(breaking("encode", 10, "print", "print(a)"), DECODE)
        for after, culprit in (
            ((ENCODE, breaking("decode", 20, "print", "print(a)")), "decode"),
            ((breaking("encode", 10, "item", "a.item()"), DECODE), "encode"),
        ):
            verdict = self.check(before, self.save(*after), code=1)
            self.assertEqual(named(verdict), [("graph_breaks", culprit, None)])
        self.check(before, self.save(breaking("encode", 10, "print", "print(b)"), DECODE))
        self.check(before, self.save(breaking("renamed", 10, "print", "print(a)"), DECODE))

        before = self.save(ENCODE, DECODE, recompile("encode", 10, "n == 1"))
        for other in (recompile("decode", 20, "n == 1"), recompile("encode", 10, "m == 1")):
            self.check(before, self.save(ENCODE, DECODE, other), code=1)
        self.check(before, self.save(ENCODE, DECODE, recompile("encode", 10, "n == 7")))

    def test_a_site_is_the_same_in_another_checkout_or_version(self):
        def run_in(folder, wording="skipped {}/lib.py", **fields):
            found = graph_break(wording.format(folder), 12, "f(x)", f"{folder}/model.py")
            return self.save(
                function("f", 10, f"{folder}/model.py", graph_breaks=[found]), **fields
            )

        self.check(run_in("/a/main"), run_in("/home/b/pr"))
        self.check(run_in("/a", torch="2.9"), run_in("/a", "other words", torch="2.14"))

    def test_a_larger_graph_is_reported(self):
        before = self.save(function("f", graph_ops=8, guards=5, kernel_count=2))
        after = self.save(function("f", graph_ops=24, guards=5, kernel_count=3))
        self.assertEqual(
            self.check(before, after)["warnings"],
            ["The graph of f (model.py:10) grew: ops from 8 to 24, kernels from 2 to 3."],
        )
        self.assertEqual(self.check(after, before)["warnings"], [])

    def test_a_compile_that_stops_is_no_speed_up(self):
        for status, metric in (("failed", "failures"), ("unfinished", "unfinished")):
            after = self.save(function("encode", scale=0.1, status=status))
            verdict = self.check(self.save(ENCODE), after, code=1)
            self.assertEqual(
                (named(verdict), verdict["improvements"]), ([(metric, "encode", None)], [])
            )

    def test_a_fix_does_not_pay_for_a_new_failure(self):
        before = self.save({**ENCODE, "status": "failed"}, DECODE)
        verdict = self.check(before, self.save(ENCODE, {**DECODE, "status": "failed"}), code=1)
        self.assertEqual(named(verdict), [("failures", "decode", None)])

    def test_counts_that_vary(self):
        none, one, two = (self.save(ENCODE, *[recompile("encode", 10)] * n) for n in range(3))
        self.check([none, none], [none, none, one], code=1)
        self.assert_warns(self.check([none, one], [one, one]), "vary from 0 to 1")
        self.check([none, one], [one, one, two])
        self.check([none, one], [one, two, two], code=1)
        two, one = (self.recorded([ENCODE, *[recompile("encode", 10)] * n]) for n in (2, 1))
        self.assertIn(
            "recompiles", [each["metric"] for each in self.check(two, one)["improvements"]]
        )

    def test_an_unknown_count_is_not_zero(self):
        silent = self.save(ENCODE, totals={"unfinished": 0})
        verdict = self.check(silent, self.save(ENCODE, recompile("encode", 10)))
        self.assertEqual(
            (verdict["checks"][1]["baseline"], verdict["checks"][1]["result"]), (None, "skipped")
        )
        self.assertIn("number of recompiles", self.refusal([], silent, "--max-recompiles=0"))

    def test_a_run_that_stopped_early_fits_no_budget(self):
        budget = "--max-compile-time=60"
        self.assertEqual(self.check([], self.save(ENCODE), budget)["warnings"], [])
        for status, kind in (("unfinished", "unfinished"), ("failed", "failure")):
            stopped = self.save(function("f", status=status))
            self.assertIn("may exceed the budget", self.refusal([], stopped, budget))
            self.assertIn("may exceed the budget", self.refusal([], stopped, "--max-recompiles=0"))
            self.check([], stopped, "--max-compile-time=1", code=1)
            self.check([], stopped, f"--fail-on={kind}", code=1)
        failed = function("f", status="failed")
        for went_on in (self.save(failed, DECODE), self.recorded([failed])):
            self.assert_warns(self.check([], went_on, budget), "--fail-on failure")

    def test_budgets_need_no_baseline(self):
        train = TESTDATA / "train"
        self.check([], train, "--max-compile-time=60", "--max-recompiles=2", "--max-graph-breaks=2")
        for flag, metric in (
            ("--max-compile-time=1", "compile_s"),
            ("--max-recompiles=1", "recompiles"),
            ("--max-graph-breaks=1", "graph_breaks"),
            ("--fail-on=recompile", "findings"),
        ):
            self.assertEqual(
                self.check([], train, flag, code=1)["regressions"][0]["metric"], metric
            )


class Trust(GateCase):
    def test_the_ranks_of_another_machine(self):
        first, second = (self.save(function("f"), ranks=ranks) for ranks in ((0, 1), (2, 3)))
        self.assertIn("has rank 2", self.refusal(first, second))

    def test_nothing_never_passes(self):
        good, empty = self.save(ENCODE), self.save()
        for other in (empty, self.write("notes.txt", "hello\n"), self.tmp / "absent"):
            self.assertIn(other.name, self.refusal(good, other))
            self.assertIn(other.name, self.refusal(other, good))
        self.assertIn("nothing to check against", self.refusal([], good))
        self.assertIn("no run to check", self.refusal(good, []))

    def test_logs_without_times_need_counts_only(self):
        untimed = self.save({**ENCODE, "phases": {}, "compile_s": None, "other_s": None})
        self.assertIn("--counts-only", self.refusal(self.save(ENCODE), untimed))
        self.assertEqual(self.check(self.save(ENCODE), untimed, "--counts-only")["rule"], "counts")

    def test_damage(self):
        def damaged(kind, count):
            return self.save(ENCODE, damage=[{"kind": kind, "count": count, "file": "a.log"}])

        good = self.save(ENCODE)
        self.check(good, damaged("bad-checksum", 50))
        self.assert_warns(self.check(good, damaged("bad-json", 1)), "damaged in 1 place")
        self.check(damaged("bad-json", 1), good, "--strict", code=1)
        self.assertIn("--max-damage 9", self.refusal(damaged("bad-json", 9), good))
        self.check(damaged("bad-json", 9), good, "--max-damage=9")
        whole = traces("train")[0]
        cut = self.write("cut.log.gz", whole.read_bytes()[: whole.stat().st_size // 2])
        self.assertIn("too damaged", self.refusal(whole, cut))

    def test_a_cold_cache_against_a_warm_one(self):
        cold, warm = TESTDATA / "cache-cold", TESTDATA / "cache-warm"
        for before, after in ((cold, warm), (warm, cold)):
            self.assertIn(f"{warm} ran with a warm cache", self.refusal(before, after))
            self.assert_warns(self.check(before, after, "--allow-cache-mismatch"), "warm cache")
        self.check(warm, cold, "--cache-tolerance=100")

    def test_a_cache_mismatch_hides_no_count_and_new_graphs_are_none(self):
        hit, miss = ({**ENCODE, "cache_lookups": lookups(result)} for result in ("hit", "miss"))
        after = self.save(miss, recompile("encode", 10), pace=3)
        self.assertEqual(
            named(self.check(self.save(hit), after, code=1)), [("recompiles", "encode", None)]
        )
        after = self.save(hit, {**DECODE, "cache_lookups": lookups("miss")})
        self.assertEqual(
            self.check(self.save(hit), after, code=1)["regressions"][0]["function"], "decode"
        )

    def test_version_and_config_are_warnings(self):
        verdict = self.check(self.save(ENCODE, torch="2.9.0"), self.save(ENCODE, torch="2.14.1"))
        self.assertEqual(verdict["warnings"], ["PyTorch differs: 2.9.0 and 2.14.1."])
        verdict = self.check(TESTDATA / "cache-cold", TESTDATA / "cache-changed")
        self.assert_warns(
            verdict, "Config differs: inductor.unroll_reductions_threshold was 8 and is 4"
        )
        cold = read(traces("cache-cold")[0])
        flipped = cold.replace(b'\\"freezing\\": false', b'\\"freezing\\": true')
        cold, flipped = self.write("cold.log", cold), self.write("flipped.log", flipped)
        self.assert_warns(self.check(cold, flipped), "inductor.freezing was off and is true")
        self.assert_warns(self.check(flipped, cold), "inductor.freezing was true and is off")

    def test_a_folder_of_runs_is_not_one_slow_run(self):
        (self.tmp / "main").mkdir()
        for pid in (1, 2, 3):
            self.save(ENCODE, pid=pid).rename(self.tmp / f"main/{pid}.json")
        slower = self.save(ENCODE, pace=2)
        self.assertIn("3 times", self.refusal(self.tmp / "main", slower))
        self.assertIn("3 times", self.refusal(slower, self.tmp / "main"))
        self.check(self.tmp / "main/*", slower, code=1)
        self.check(self.tmp / "main", self.tmp / "main")

    def test_an_unquoted_baseline_pattern_is_refused(self):
        names = "main-9", "main-10", "new-1"
        first, second, new = (self.save(ENCODE).rename(self.tmp / name) for name in names)
        self.assertIn("in quotes", self.refusal(first, [second, new]))
        words = [self.save(ENCODE).rename(self.tmp / f"old-{each}") for each in ("a", "b")]
        self.assertIn("in quotes", self.refusal(words[0], [words[1], new]))
        self.assertEqual(self.check([first, second], new)["warnings"], [])

    def test_lists_of_ignored_settings_are_not_config(self):
        cold = read(traces("cache-cold")[0])
        other = cold.replace(b'\\"trace.upload_tar\\",', b'\\"trace.upload_zip\\",')
        self.assertNotEqual(cold, other)
        verdict = self.check(self.write("cold.log", cold), self.write("other.log", other))
        self.assertNotIn("Config differs", str(verdict["warnings"]))

    def test_ranks_add_up_and_must_all_be_there(self):
        two = self.save(ENCODE, ranks=(0, 1))
        self.assertEqual(self.check(two, two)["checks"][0]["current"], 10)
        self.assertIn("--rank", self.refusal(two, self.save(ENCODE, ranks=(0,))))
        self.check(two, self.save(ENCODE, ranks=(0,)), "--rank=0")


class Options(GateCase):
    def test_an_option_without_an_effect_gets_a_warning(self):
        one, file = self.save(ENCODE), self.tmp / "baseline.json"
        expected = f"--expected={self.write('a.csv', 'a,count,1,0.1')}"
        results = self.write("b.csv", "a,count,1")
        for baseline, current, *options in (
            ([], one, "--max-recompiles=0", "--counts-only"),
            ([], one, "--max-recompiles=0", "--total-growth=1"),
            (one, one, "--counts-only", "--work-growth=1"),
            (one, one, "--allow-wins"),
            (file, one, "--update", "--fail-on=recompile"),
            (file, one, "--update", "--counts-only"),
            ([], results, expected, "--fail-on=recompile"),
            ([], results, expected, "--rank=0"),
            ([], results, expected, "--strict"),
            ([], results, expected, "--margin=2"),
        ):
            warning = self.invoke(baseline, current, *options).stderr
            self.assertIn(f"{options[-1].split('=')[0]} has no effect", warning)

    def test_a_check_that_would_not_be_made_is_refused(self):
        one, expected = self.save(ENCODE), f"--expected={self.write('a.csv', 'a,count,1,0.1')}"
        for baseline, *options in (
            ([], "--max-recompiles=0", "--update"),
            (one, "--update", "--max-recompiles=0"),
            ([], expected, "--max-recompiles=0"),
            (one, expected),
        ):
            self.assertIn(options[-1].split("=")[0], self.refusal(baseline, one, *options))

    def test_a_limit_of_a_rule_that_did_not_apply_is_pointed_out(self):
        one = self.save(ENCODE)
        for flag in ("--work-growth", "--total-growth"):
            self.assert_warns(self.check(one, one, f"{flag}=1"), f"{flag} had no effect")

    def test_fail_on_fails_what_it_fails_in_summary(self):
        run("summary", TESTDATA / "train", "--fail-on=estimate-missing", code=1)
        self.check([], TESTDATA / "train", "--fail-on=estimate-missing", code=1)


class Sources(GateCase):
    def saved(self, logs, *options):
        return self.write(f"saved-{next(self.numbers)}", run("summary", logs, *options).stdout)

    def test_logs_and_both_summaries_give_one_verdict(self):
        def trace(name, lowering):
            spans = [
                ("B", "entire_frame_compile", 1),
                ("B", LOWERING, 2),
                ("E", LOWERING, 2 + lowering),
            ]
            return self.write(
                name, "".join(event(*s) for s in [*spans, ("E", spans[0][1], 3 + lowering)])
            )

        pairs = [
            (TESTDATA / "cache-cold", TESTDATA / name) for name in ("train", "errors", "killed")
        ]
        for before, after in [*pairs, (trace("fast.log", 1), trace("slow.log", 4))]:
            expected = self.check(before, after, code=1)
            for option in ("--format=json", "--compact"):
                saved = self.saved(before, option), self.saved(after, option)
                self.assertEqual(self.check(*saved, code=1), expected)

    def test_the_compact_summary_is_small_and_stable(self):
        compact = self.saved(TESTDATA / "train", "--compact", "--threads=1")
        self.assertEqual(
            run("summary", TESTDATA / "train", "--compact").stdout, compact.read_text()
        )
        again = json.loads(run("summary", compact, "--compact").stdout)
        self.assertEqual(again["processes"], json.loads(compact.read_text())["processes"])
        self.assertLess(compact.stat().st_size, len(read(traces("train")[0])) / 10)

    def test_a_newer_summary_is_refused_by_name(self):
        newer = self.write(
            "newer.json", self.save(ENCODE).read_text().replace('"version": 1', '"version": 2')
        )
        self.assertRegex(self.refusal(newer, self.save(ENCODE)), "newer.json .* version 2.*upgrade")

    def test_a_console_or_a_signpost_against_its_trace(self):
        trace = TESTDATA / "train/trace"
        for other in (console("train"), self.saved(trace, "--format=signpost")):
            verdict = self.check([trace] * 3, [other] * 3)
            self.assertEqual(verdict["improvements"], [])
            self.assert_close(verdict["checks"][0]["current"], verdict["checks"][0]["baseline"])
            self.assert_warns(verdict, "dynamo and backend")

    def test_each_benchmark_is_a_total_of_its_own(self):
        def signposts(**times):
            rows = [
                {"name": n, "compilation_metrics": {"total_wall_time": t}} for n, t in times.items()
            ]
            return self.write(f"signposts-{next(self.numbers)}", json.dumps(rows))

        before = signposts(small=5, large=100)
        verdict = self.check(before, signposts(small=9, large=100), code=1)
        self.assertEqual(named(verdict), [("compile_s", "small", "total_wall_time")])
        self.assertEqual(
            named(self.check(before, signposts(large=100), code=1)), [("missing", "small", None)]
        )
        self.assert_warns(self.check(before, signposts(small=5, large=100, new=80)), "new")
        self.assertIn("no benchmark in common", self.refusal(before, signposts(other=1)))

    def test_a_benchmark_that_was_fixed_is_no_slowdown(self):
        broken = self.write("broken.csv", "name,compilation_latency\nbert,10\ngpt,0\n")
        fixed = self.write("fixed.csv", "name,compilation_latency\nbert,10\ngpt,30\n")
        self.assertEqual(self.check(broken, fixed)["improvements"][0]["metric"], "failures")
        self.assertEqual(named(self.check(fixed, broken, code=1)), [("failures", "gpt", None)])

    def test_a_quoted_pattern_is_several_runs(self):
        (current, *_) = self.noisy(ENCODE)
        self.assertEqual(self.check(self.tmp / "run-*.json", current)["baseline_runs"], 5)


if __name__ == "__main__":
    main()
