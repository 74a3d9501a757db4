"""Runs that crashed, lost a rank or compiled less."""

from gate_support import GateCase, function, graph_break, named, process, recompile
from support import TESTDATA, console, main, read

LOWERING = "GraphLowering.run"
ENCODE, DECODE, SAMPLE = function("encode", 10), function("decode", 20), function("sample", 30)
PRINT = graph_break("print", 12, "print(a)")
BROKEN = function("encode", 10, graph_breaks=[PRINT])
RESUMED = function("torch_dynamo_resume_in_encode_at_12", 12)


class Missing(GateCase):
    def test_a_run_that_lacks_the_end_fails(self):
        before = self.noisy(ENCODE, DECODE, SAMPLE)
        for after in (self.noisy(ENCODE), [*before[:4], self.save(ENCODE)]):
            verdict = self.check(before, after, code=1)
            self.assertCountEqual(
                named(verdict), [("missing", f, None) for f in ("decode", "sample")]
            )
            allowed = self.check(before, after, "--allow-missing")
            self.assertEqual(allowed["improvements"], [])
            self.assert_warns(allowed, "Only the baseline compiles")
            gone = [(each["change"], each["function"]) for each in allowed["unmatched"]]
            self.assertEqual(gone, [("gone", "decode"), ("gone", "sample")])

    def test_only_a_run_that_ended_well_may_lack_a_function(self):
        whole, less = [ENCODE, DECODE, SAMPLE], [ENCODE, SAMPLE]
        self.check(self.save(*whole), self.save(*less), code=1)
        verdict = self.check(self.recorded(whole), self.recorded(less))
        self.assertEqual(verdict["improvements"], [])
        self.assert_warns(verdict, "Only the baseline compiles decode")
        self.assertEqual(verdict["compared"], {"metric": "work", "baseline": 0.6667, "current": 1})

    def test_a_rank_that_lacks_a_test_may_have_been_cut(self):
        a, b = ({**each, "test": each["function"]} for each in (ENCODE, DECODE))

        def recorded(*ranks, **recording):
            processes = [process(each, 1.0, rank=n, pid=n) for n, each in enumerate(ranks)]
            return self.save_processes(processes, recordings=[{"exit_status": 0, **recording}])

        before = recorded([a, b], [a, b])
        self.assertIn("in decode on rank 1", self.refusal(before, recorded([a, b], [a])))
        self.check(before, recorded([a, b], [a], whole_traces=True))

    def test_a_function_that_went_does_not_pay_for_one_that_grew(self):
        slow = function("sample", 30, extra={LOWERING: 0.2})
        before, after = self.recorded([ENCODE, DECODE, SAMPLE]), self.recorded([ENCODE, slow])
        self.assertEqual(named(self.check(before, after, code=1))[0], ("work", "sample", LOWERING))

    def test_a_last_recompile_may_have_been_cut_off(self):
        again = recompile("encode", 10)
        verdict = self.check(self.save(ENCODE, DECODE, again), self.save(ENCODE, DECODE), code=1)
        self.assertIn("a recompile of encode", verdict["regressions"][0]["message"])
        verdict = self.check(self.save(ENCODE, again, DECODE), self.save(ENCODE, DECODE))
        self.assertEqual(verdict["improvements"][0]["metric"], "recompiles")

    def test_a_run_that_was_cut_short_is_no_baseline(self):
        good = self.recorded([ENCODE, DECODE])
        for before in (
            self.recorded([ENCODE, DECODE], interrupted_by=15),
            self.recorded([ENCODE, DECODE], exit_status=None),
            self.save(ENCODE, {**DECODE, "status": "unfinished"}),
        ):
            self.assertIn("no baseline", self.refusal(before, good))
        a, b = ({**each, "test": each["function"]} for each in (ENCODE, DECODE))
        crashed = self.recorded([a], exit_status=1)
        self.assertIn("compiled less", self.refusal(crashed, self.recorded([a, b])))

    def test_a_resume_function_may_go_only_with_its_break(self):
        before = self.save(BROKEN, RESUMED)
        whole = self.check(before, self.save(function("encode", 10, scale=2)))
        self.assertEqual([each["metric"] for each in whole["improvements"]], ["graph_breaks"])
        self.assertEqual(named(self.check(before, self.save(BROKEN), code=1))[0][0], "missing")

    def test_a_break_that_was_never_reached_is_not_mended(self):
        self.check(self.save(DECODE, BROKEN, RESUMED), self.save(DECODE), code=1)

    def test_a_rank_that_died(self):
        whole = [ENCODE, DECODE]
        verdict = self.check(self.ranked(*[whole] * 3), self.ranked(whole, whole, [ENCODE]), code=1)
        (found,) = verdict["regressions"]
        self.assertIn("decode (model.py:20) on rank 2", found["message"])

    def test_a_run_that_died_before_its_backward(self):
        trained = function("encode", 10, extra={"entire_backward_compile": 3})
        (found,) = self.check(self.save(trained), self.save(ENCODE), code=1)["regressions"]
        self.assertIn("the backward of encode", found["message"])

    def test_a_console_that_does_not_time_the_backward_is_refused(self):
        lines = read(console("train")).splitlines(keepends=True)
        forward = self.write("forward.log", b"".join(x for x in lines if b"BACKWARDS" not in x))
        self.assertIn("backward", self.refusal(TESTDATA / "train/trace", forward))
        self.assertIn("backward", self.refusal(forward, TESTDATA / "train/trace"))
        self.assertIn("backward", self.refusal(forward, console("train")))
        self.check(TESTDATA / "train/trace", forward, "--counts-only")

    def test_the_exit_status(self):
        good, bad = self.recorded([ENCODE]), self.recorded([ENCODE], exit_status=3)
        for baseline, options in ((good, []), ([], ["--max-recompiles=0"])):
            (found,) = self.check(baseline, bad, *options, code=1)["regressions"]
            self.assertEqual((found["metric"], found["current"]), ("exit_status", 3))
        self.check(good, self.recorded([ENCODE], exit_status=None), code=1)
        self.check(good, self.recorded([ENCODE], interrupted_by=15), code=1)
        self.assert_warns(self.check(bad, bad), "exited with status 3")


if __name__ == "__main__":
    main()
