"""`diff`, on recorded runs with a known cause and on made-up ones."""

import itertools
import json

from gate_support import GateCase, Page, function, graph_break, recompile
from support import TESTDATA, console, main, run, summary

LOWERING = "GraphLowering.run"
ENCODE, DECODE = function("encode", 10), function("decode", 20)
NAME = '<img src=x>|*a*"&\x1b[31m'


def diff(before, after):
    return json.loads(run("diff", before, after, "--format=json").stdout)


def recorded(*patterns):
    return sorted(path for each in patterns for path in (TESTDATA / "gate").glob(f"{each}-*"))


def cause(found):
    return tuple(found["causes"][0][key] for key in ("kind", "function", "phase"))


class Causes(GateCase):
    def test_a_slow_pass_shows_through_noise_that_is_larger(self):
        pairs = zip(itertools.cycle(recorded("base", "same")), recorded("plus8", "slowpass") * 2)
        for before, after in pairs:
            self.assertEqual(cause(diff(before, after)), ("phase", "decode", LOWERING))
            self.assertEqual(cause(diff(after, before)), ("phase", "decode", LOWERING))

    def test_another_order_is_no_cause(self):
        found = diff(recorded("base")[2], *recorded("reorder"))
        self.assertLessEqual({each["kind"] for each in found["causes"]}, {"machine"})

    def test_a_recompile(self):
        found = diff(recorded("base")[2], *recorded("recompile"))
        self.assertEqual(cause(found), ("site", "encode", None))
        self.assertEqual(
            [(s["change"], s["metric"]) for s in found["sites"]], [("added", "recompiles")]
        )

    def test_the_cache_and_the_config(self):
        cold, warm, changed = (TESTDATA / f"cache-{each}" for each in ("cold", "warm", "changed"))
        self.assertIn("cold, and then warm", diff(cold, warm)["causes"][0]["message"])
        self.assertIn("warm, and then cold", diff(warm, cold)["causes"][0]["message"])
        self.assertEqual(cause(diff(changed, warm))[0], "cache")
        for before in (cold, warm):
            found = diff(before, changed)
            self.assertIn(
                "unroll_reductions_threshold went from 8 to 4", found["causes"][0]["message"]
            )
            self.assertEqual(
                found["settings"],
                [{"name": "inductor.unroll_reductions_threshold", "before": "8", "after": "4"}],
            )

    def test_another_version(self):
        found = diff(TESTDATA / "train-2.5", TESTDATA / "train")
        self.assertEqual(cause(found)[0], "version")
        self.assertEqual(found["settings"][0]["after"], "2.14.1")

    def test_a_graph_that_grew_comes_before_the_phases_that_it_slowed(self):
        before = self.save(ENCODE, function("decode", 20, graph_ops=8))
        found = diff(
            before, self.save(ENCODE, function("decode", 20, graph_ops=24, extra={LOWERING: 3}))
        )
        self.assertEqual([each["kind"] for each in found["causes"]], ["graph", "phase"])
        self.assertEqual([found["graphs"][0][side]["ops"] for side in ("before", "after")], [8, 24])

    def test_work_shows_what_time_cannot(self):
        slow = function("decode", 20, extra={LOWERING: 0.05})
        found = diff(self.recorded([ENCODE, DECODE]), self.recorded([ENCODE, slow], pace=1.5))
        self.assertEqual(cause(found), ("phase", "decode", LOWERING))
        self.assertEqual((found["causes"][1]["kind"], found["machine_factor"]), ("machine", 1.5))
        work = [
            sum(each[key] for each in found["changes"]) for key in ("before_work", "after_work")
        ]
        self.assertEqual(work, [2_000_000, 2_010_000])

    def test_a_run_that_stopped_comes_first(self):
        self.assertEqual(cause(diff(TESTDATA / "train", TESTDATA / "killed"))[0], "stopped")

    def test_the_same_run_twice(self):
        self.assertIn("Nothing stands out", run("diff", *[TESTDATA / "train"] * 2).stdout)


class Contents(GateCase):
    def test_changes_are_in_order_and_add_up_to_the_summaries(self):
        names = "train", "train-2.3", "ranks", "errors", "killed", "aot-2.16", "matmuls"
        paths = [console("train"), *(TESTDATA / name for name in names)]
        totals = [summary(path)["totals"] for path in paths]
        for (before, after), wholes in zip(zip(paths, paths[1:]), zip(totals, totals[1:])):
            found = diff(before, after)
            for key, whole in zip(("before_s", "after_s"), wholes):
                self.assertAlmostEqual(
                    found["total"][key], whole["compile_s"] + (whole["other_s"] or 0)
                )
                self.assertAlmostEqual(
                    sum(c[key] for c in found["changes"]), found["total"][key], 4
                )
            sizes = [abs(each["after_s"] - each["before_s"]) for each in found["changes"]]
            self.assertTrue(all(a >= b - 2e-6 for a, b in zip(sizes, sizes[1:])))

    def test_the_rows_of_the_text_add_up_too(self):
        after = self.save(
            function("encode", 10, extra={LOWERING: 3, "build_guards": 2, "compile_file": 1})
        )
        text = run("diff", self.save(ENCODE), after, "--top=1").stdout
        self.assertRegex(text, r"^Compile time went from 5\.00 s to 11\.00 s \(\+120\.0%\)")
        self.assertRegex(text, r"GraphLowering\.run +500 ms +3\.50 s +\+3\.00 s")
        self.assertRegex(text, r"all the rest +4\.50 s +7\.50 s +\+3\.00 s")

    def test_summaries_and_a_baseline_file_stand_in_for_logs(self):
        logs = TESTDATA / "train", TESTDATA / "matmuls"
        saved = [
            self.write(f"{n}.json", run("summary", "--compact", p).stdout)
            for n, p in enumerate(logs)
        ]
        whole, short = diff(*logs), diff(*saved)
        for key in ("total", "causes", "changes", "sites", "settings", "matmuls"):
            self.assertEqual(whole[key], short[key])
        self.invoke(self.tmp / "baseline.json", logs[0], "--update")
        found = diff(self.tmp / "baseline.json", logs[0])
        self.assertEqual((found["causes"], found["sites"]), ([], []))

    def test_matmuls_and_kernels(self):
        def program(count, seconds):
            matmul = {"key": "aten.mm_2_3_4", "op": "aten.mm", "dtype": "float32", "count": count}
            kernel = {"name": "triton_0", "work": "compile", "time_s": seconds}
            return self.save(function("f", matmuls=[matmul], kernels=[kernel]))

        found = diff(program(2, 1), program(5, 4))
        self.assertEqual(
            found["matmuls"],
            [{"key": "aten.mm_2_3_4", "dtype": "float32", "before": 2, "after": 5}],
        )
        self.assertEqual(
            found["kernels"], [{"name": "triton_0", "work": "compile", "before_s": 1, "after_s": 4}]
        )

    def test_names_stay_text_and_the_page_aligns_both_timelines(self):
        slow = function(NAME, extra={NAME: 5}, graph_breaks=[graph_break(NAME, 12)])
        runs = self.save(function(NAME)), self.save(slow)
        for command, form in itertools.product(("diff", "trend"), ("text", "markdown", "html")):
            text = run(command, *runs, f"--format={form}").stdout
            self.assertNotIn("\x1b", text)
            self.assertIn("<img" if form == "text" else "&lt;img", text)
            self.assertEqual("<img" in text, form == "text")
        run("diff", *runs, "-o", self.tmp / "diff.html")
        bars = Page((self.tmp / "diff.html").read_text()).bars()
        styles = [
            bar["style"].split(";background")[0]
            for bar in bars
            if bar["title"].startswith("compile_file")
        ]
        self.assertEqual(styles, ["left:30.00%;width:20.00%;--row:0"] * 2)
        self.assertEqual(sum("marked" in bar["class"] for bar in bars), 1)

    def test_it_gives_no_verdict_but_heeds_fail_on(self):
        before, after = self.save(ENCODE), self.save(ENCODE, recompile("encode", 10), pace=9)
        run("diff", before, after)
        run("diff", before, after, "--fail-on=recompile", code=1)
        run("diff", after, before, "--fail-on=recompile")

    def test_bad_input(self):
        one = self.save(ENCODE)
        self.assertIn("two runs", run("diff", one, code=2).stderr)
        self.assertIn("absent", run("diff", one, self.tmp / "absent", code=2).stderr)
        self.assertIn("no compile time", run("diff", one, TESTDATA / "script", code=2).stderr)


if __name__ == "__main__":
    main()
