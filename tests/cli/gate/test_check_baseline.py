"""The baseline file that `check --update` writes."""

import difflib
import json

from gate_support import (
    PHASES,
    WORK_PER_SECOND,
    GateCase,
    function,
    graph_break,
    named,
    process,
    recompile,
)
from support import TESTDATA, main, run

LOWERING = "GraphLowering.run"
PRINT = graph_break("print", 12, "print(a)")
ENCODE, DECODE = function("encode", 10, guards=9), function("decode", 20)
BROKEN = function("encode", 10, graph_breaks=[PRINT], guards=7)
RESUMED = function("torch_dynamo_resume_in_encode_at_12", 12, scale=0.2, guards=11)
SAMPLES = (
    "train",
    "train-2.3",
    "train-2.5",
    "errors",
    "ranks",
    "matmuls",
    "cache-warm",
    "aot-2.16",
)


class BaselineFile(GateCase):
    def setUp(self):
        super().setUp()
        self.file = self.tmp / "baseline.json"

    def update(self, logs, *options):
        """Returns the lines of the diff. The run must then pass without a remark."""
        old = self.file.read_text().splitlines() if self.file.exists() else []
        self.invoke(self.file, logs, "--update", *options)
        verdict = self.check(self.file, logs)
        self.assertEqual(verdict["improvements"], [])
        self.assertNotRegex(str(verdict["warnings"]), "baseline|grew|new")
        diff = difflib.ndiff(old, self.file.read_text().splitlines())
        return [line for line in diff if line[0] in "+-"]

    def lines(self):
        return json.loads(self.file.read_text())["lines"]

    def test_every_sample_passes_against_its_own_and_leaves_it_alone(self):
        for sample in SAMPLES:
            with self.subTest(sample):
                self.file.unlink(missing_ok=True)
                logs = TESTDATA / sample
                self.assertLess(len(self.update(logs)), 30)
                self.assertNotRegex(self.file.read_text(), r'file": "/')
                self.assertEqual(self.update(logs), [])
                for own, whole in zip(*(self.check(b, logs)["checks"] for b in (self.file, logs))):
                    self.assert_close(own["baseline"], whole["baseline"])

    def test_it_catches_what_its_logs_do(self):
        recorded = TESTDATA / "gate"
        self.update(recorded / "base-3.json.gz")
        for name, culprit in (
            ("slowpass-1", ("compile_s", "decode", LOWERING)),
            ("recompile-1", ("recompiles", "encode", None)),
        ):
            self.assertIn(
                culprit, named(self.check(self.file, recorded / f"{name}.json.gz", code=1))
            )
        self.assertEqual(self.update(recorded / "same-2.json.gz"), [])

    def test_a_small_phase_has_its_own_value(self):
        def program(seconds):
            return self.recorded([ENCODE, function("decode", 20, extra={"tiny": seconds})])

        self.update(program(0.015))
        found = self.check(self.file, program(0.115), code=1)["regressions"][0]
        self.assertEqual((found["phase"], found["baseline"]), ("tiny", 3000))

    def test_it_gives_the_verdict_of_its_logs(self):
        for before, after in (
            ("cache-cold", "cache-changed"),
            ("short", "train"),
            ("ranks", "ranks"),
        ):
            self.file.unlink(missing_ok=True)
            self.update(TESTDATA / before)
            file, logs = (
                json.loads(self.invoke(each, TESTDATA / after, "--format=json", code=(0, 1)).stdout)
                for each in (self.file, TESTDATA / before)
            )
            for key in ("verdict", "checks", "compared"):
                self.assertEqual(file[key], logs[key])
            self.assertEqual(named(file), named(logs))
            config = [[w for w in each["warnings"] if "Config" in w] for each in (file, logs)]
            self.assertEqual(*config)
            self.assertEqual("threshold was 8 and is 4" in str(config), after == "cache-changed")

    def test_accepting_a_site_changes_only_its_function(self):
        for save in (self.save, lambda *functions: self.recorded(functions)):
            self.file.unlink(missing_ok=True)
            self.update(save(ENCODE, DECODE))
            first = self.file.read_text()
            self.check(self.file, save(BROKEN, RESUMED, DECODE), code=1)
            changed = self.update(save(BROKEN, RESUMED, DECODE))
            self.assertEqual(["encode" in line for line in changed], [True] * 3)
            self.assertRegex(str(changed), r'\+ *{"kind": "graph-break".*"model\.py".*"print\(a\)"')
            changed = self.update(save(BROKEN, RESUMED, DECODE, recompile("decode", 20)))
            self.assertEqual(["decode" in line for line in changed], [True] * 3)
            self.assertIn('"x == …"', str(changed))
            self.update(save(ENCODE, DECODE), "--allow-missing")
            self.assertEqual(self.file.read_text(), first)

    def test_more_work_changes_only_its_function(self):
        self.update(self.recorded([ENCODE, DECODE]))
        slow = function("decode", 20, extra={LOWERING: 0.3})
        changed = self.update(self.recorded([ENCODE, slow], pace=1.3))
        self.assertEqual(
            [(line[0], "decode" in line) for line in changed], [("-", True), ("+", True)]
        )

    def test_another_checkout_order_or_line_changes_nothing(self):
        def program(folder, shift, order):
            file = f"{folder}/src/model.py"
            found = graph_break("print", 12 + shift, "print(a)", file)
            functions = [
                function("forward", 10 + shift, file, graph_breaks=[found]),
                function("forward", 30 + shift, file, scale=2),
                function("step", 5, f"{folder}/train.py"),
                function("attend", 5, f"{folder}/env/lib/site-packages/lib/a.py"),
            ]
            return self.save(*functions[::order])

        self.update(program("/home/a", 0, 1))
        files = [line["file"] for line in self.lines()]
        self.assertEqual(files, [*["src/model.py"] * 3, "train.py", "lib/a.py"])
        self.assertEqual(self.update(program("/builds/b/pr", 7, -1)), [])

    def test_a_site_of_every_rank_is_one_line(self):
        self.update(self.ranked([BROKEN], [BROKEN, recompile("encode", 10)]))
        sites = [(line["kind"], line.get("rank")) for line in self.lines()[:2]]
        self.assertEqual(sites, [("graph-break", None), ("recompile", 1)])
        self.check(self.file, self.ranked([BROKEN], [BROKEN]), "--rank=0")

    def test_a_crash_is_never_accepted(self):
        self.update(self.save(ENCODE, DECODE))
        text = self.file.read_text()
        for logs, words in (
            (self.save(ENCODE), "--allow-missing"),
            (self.recorded([ENCODE, DECODE], exit_status=1), "status 1"),
            (self.recorded([ENCODE, DECODE], interrupted_by=15), "interrupted"),
            (self.recorded([ENCODE, DECODE], exit_status=None), "had not ended"),
            (self.save(ENCODE, {**DECODE, "status": "unfinished"}), "ends inside a compile"),
        ):
            self.assertIn(words, self.refusal(self.file, logs, "--update"))
            self.assertEqual(self.file.read_text(), text)
        self.update(self.save(ENCODE), "--allow-missing")

    def test_a_run_that_lost_its_clock_or_a_rank_is_not_accepted(self):
        self.update(self.ranked([ENCODE], [ENCODE], python="3.11.2"))
        text = self.file.read_text()
        for logs, words in (
            (self.ranked([ENCODE], [ENCODE]), "not all counted"),
            (self.ranked([ENCODE], python="3.11.2"), "--allow-missing"),
        ):
            self.assertIn(words, self.refusal(self.file, logs, "--update"))
            self.assertEqual(self.file.read_text(), text)

    def test_it_replaces_an_old_baseline_or_one_of_another_cache_but_no_logs(self):
        self.file.write_bytes((TESTDATA / "summaries/v1-compact.json").read_bytes())
        self.update(TESTDATA / "cache-cold")
        self.assertIn("warm cache", self.refusal(self.file, TESTDATA / "cache-warm"))
        self.update(TESTDATA / "cache-warm", "--allow-missing")
        self.assertIn("warm cache", self.refusal(self.file, TESTDATA / "cache-cold"))
        for logs in (self.write("a.log", "text\n"), self.tmp):
            self.assertIn("not a baseline", self.refusal(logs, self.save(ENCODE), "--update"))

    def test_a_file_edited_by_hand(self):
        logs = self.save(BROKEN)
        self.update(logs)
        text = self.file.read_text()
        self.check(self.write("crlf.json", "\ufeff" + text.replace("\n", "\r\n")), logs)
        self.check(self.write("noted.json", f"// see the Makefile\n{text}"), logs)
        sorted_keys = self.write(
            "sorted.json", json.dumps(json.loads(text), sort_keys=True, indent=2)
        )
        self.check(sorted_keys, logs)
        self.invoke(sorted_keys, logs, "--update")
        (line,) = (each for each in text.splitlines() if '"kind": "function"' in each)
        for old, new, words in (
            ('  {"kind": "graph', '<<<<<<< ours\n  {"kind": "graph', "merge conflict"),
            ("},\n", "}\n", "commas"),
            ('"graph-break"', '"break"', '"kind" in entry 1'),
            ('"code"', '"count": -1, "code"', '"count" in entry 1'),
            ('"version": 2', '"version": 3', "upgrade"),
            (line, f"{line},\n{line}", "second line for encode"),
            (text, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ):
            self.assertIn(words, self.refusal(self.write("b.json", text.replace(old, new)), logs))

    def test_names_are_readable(self):
        self.update(self.save(function("<lambda>"), function("\\u003c", 20)))
        self.assertIn('"<lambda>"', self.file.read_text())
        self.assertEqual(self.lines()[1]["function"], "\\u003c")

    def test_it_is_no_run(self):
        logs = self.save(ENCODE)
        self.update(logs)
        self.assertIn("is a baseline", run("summary", self.file, code=2).stderr)
        self.assertIn("is a baseline", self.refusal(logs, self.file))
        self.assertEqual(self.check(self.file, self.tmp)["checks"][0]["current"], 5)


class ReleasedFile(GateCase):
    """Version 1 lists only the larger phases, has no order, and has costs on its sites' lines."""

    def released(self, *lines):
        header = {"format": "pt2scope-baseline", "version": 1, "python": "3.11.2"}
        return self.write("v1.json", json.dumps({**header, "time_source": "spans", "lines": lines}))

    def line(self, name, unlisted=0, **fields):
        phases = {key: [time, time * WORK_PER_SECOND] for key, (_, time) in PHASES.items()}
        place = {"kind": "function", "file": "model.py", "function": name}
        return {**place, "seconds": 5, "work": 1_000_000 + unlisted, "phases": phases, **fields}

    def test_an_unlisted_phase_has_no_value_before(self):
        def program(seconds):
            return self.recorded([ENCODE, function("decode", 20, extra={"tiny": seconds})])

        file = self.released(self.line("encode"), self.line("decode", unlisted=3000))
        self.check(file, program(0.015))
        found = self.check(file, program(0.115), code=1)["regressions"][0]
        self.assertEqual(
            [found[k] for k in ("phase", "baseline", "current")], ["tiny", None, 23000]
        )
        changes = json.loads(run("diff", file, program(0.115), "--format=json").stdout)["changes"]
        rest = [(c["before_work"], c["after_work"]) for c in changes if c["phase"] not in PHASES]
        self.assertEqual(rest, [(3000, 23000)])

    def test_a_site_adds_its_cost_to_its_function(self):
        site = {"kind": "graph-break", "code": "print(a)", "reason": "print"}
        file = self.released(self.line("encode", **site), self.line("encode"))
        resumed = function(RESUMED["function"], 12)
        self.assertEqual(
            self.check(file, self.recorded([BROKEN, resumed]))["checks"][1]["baseline"], 2e6
        )
        self.assertEqual(named(self.check(file, self.save(BROKEN), code=1))[0][0], "missing")

    def test_a_function_without_a_line_is_told_by_its_size(self):
        file = self.released(self.line("forward", ops=9, guards=9))
        added = function("forward", 20, scale=0.002, graph_ops=1, guards=4)
        verdict = self.check(
            file, self.recorded([function("forward", 160, graph_ops=9, guards=9), added])
        )
        self.assertEqual([each["line"] for each in verdict["unmatched"]], [20])

    def test_a_function_without_a_line_is_else_the_first_of_its_name(self):
        file = self.released(self.line("forward"))
        verdict = self.check(
            file, self.recorded([function("forward", 160), function("forward", 20, scale=0.002)])
        )
        self.assertEqual([each["line"] for each in verdict["unmatched"]], [20])

    def test_a_deleted_test_pays_for_no_growth_of_the_first(self):
        file = self.released(
            self.line("encode", test="a", first=True), self.line("decode", test="b")
        )
        self.check(file, self.recorded([function("encode", test="a")]))
        self.check(file, self.recorded([function("encode", test="a", scale=1.05)]), code=1)

    def test_a_cut_before_a_recompile_of_a_function_with_a_break(self):
        site = {"kind": "graph-break", "code": "print(a)", "reason": "print"}
        again = {"kind": "recompile", "function": "encode", "file": "model.py", "reason": "x == …"}
        file = self.released(self.line("encode", **site), again, self.line("encode"))
        first = [BROKEN, function(RESUMED["function"], 12)]
        self.check(file, self.save(*first, recompile("encode", 10)), "--counts-only")
        verdict = self.check(file, self.save(*first), "--counts-only", code=1)
        self.assertIn("a recompile of encode", verdict["regressions"][0]["message"])

    def test_a_name_that_the_command_line_masks_is_no_new_site(self):
        guard = "heads['task_b2'] == "
        again = {"kind": "recompile", "function": "encode", "file": "model.py"}
        file = self.released(self.line("encode"), {**again, "reason": guard + "…"})
        compiles = process([function("encode"), recompile("encode", 10, guard + "1")], 1.0)
        recording = {"exit_status": 0, "command": ["train", "--task", "task_b2"]}
        logs = self.save_processes([compiles], recordings=[recording])
        self.assertNotIn("task_b2", run("summary", logs).stdout)
        self.check(file, logs, "--counts-only")

    def test_an_update_migrates_it(self):
        file = self.write("v1.json", (TESTDATA / "summaries/baseline-30180b3.json").read_bytes())
        self.invoke(file, TESTDATA / "pytest-2.16", "--update")
        self.assertEqual(json.loads(file.read_text())["version"], 2)
        self.check(file, TESTDATA / "pytest-2.16")


if __name__ == "__main__":
    main()
