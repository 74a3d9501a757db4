"""The output formats of `check`, and its documentation."""

import itertools
import re
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from gate_support import GateCase, Page, function, graph_break, named, recompile
from support import ROOT, TESTDATA, findings, main, run, summary

NAME = '<img src=x>|*a*"&\x1b[31m\n::error::b 100%'


class Formats(GateCase):
    def output(self, form, **options):
        file = "/ci/a,b:c.py"
        breaks = [graph_break(NAME, 12, NAME, file)]
        before = self.save(function(NAME, file=file))
        after = self.save(function(NAME, file=file, extra={NAME: 4}, graph_breaks=breaks))
        return self.invoke(before, after, f"--format={form}", code=1, **options).stdout

    def test_text(self):
        text = self.output("text")
        self.assertRegex(text, r"^FAIL: 2 of 5 checks")
        self.assertRegex(text, r"compile time +5\.00 s +9\.00 s +\+80\.0% +failed")
        self.assertNotRegex(text, "\x1b|\n::")

    def test_a_fix_that_many_regressions_share_is_given_once(self):
        def output(count, form):
            guard = "tensor 'batch['{}']' size mismatch at index 0. expected 3, actual 4"
            names = ("".join(each) for each in itertools.product("abcdefghij", repeat=3))
            again = [recompile("f", 10, guard.format(next(names))) for _ in range(count)]
            before, after = (
                self.save(function("f", 10), *more, torch="2.16.0") for more in ([], again)
            )
            return self.invoke(before, after, f"--format={form}", code=1).stdout

        self.assertIn("dynamic_sources", output(100, "json"))
        for form in ("json", "html", "github", "junit"):
            self.assertLess(len(output(400, form)), 5 * len(output(100, form)), form)
        for form in ("text", "markdown"):
            self.assertLess(len(output(400, form)), 10_000, form)

    def test_markdown(self):
        text = self.output("markdown")
        self.assertIn("| compile time | 5.00 s | 9.00 s | +80.0% | **failed** |", text)
        self.assertIn(r"&lt;img src=x&gt;\|\*a\*", text)
        self.assertNotIn("<img", text)

    def test_junit(self):
        suite = ElementTree.fromstring(self.output("junit")).find("testsuite")
        cases = suite.findall("testcase")
        failed = [case.get("name") for case in cases if case.find("failure") is not None]
        self.assertEqual(failed, ["graph breaks"])
        self.assertEqual((suite.get("tests"), suite.get("failures")), (str(len(cases)), "1"))
        self.assertIn('<img src=x>|*a*"&', suite.find(".//failure").get("message"))
        self.assertIn("went from 5.00 s to 9.00 s", suite.find(".//failure").text)

    def test_github(self):
        lines = self.output("github", env={"GITHUB_WORKSPACE": "/ci"}).splitlines()
        places = [line.split(",title=")[0] for line in lines if line.startswith("::error")]
        self.assertEqual(places, ["::error file=a%2Cb%3Ac.py,line=12"])
        self.assertRegex(lines[0], "100%25.*%0A  Compile time went from")

    def test_a_new_break_is_one_regression_with_all_that_it_caused(self):
        broken = function("f", graph_breaks=[graph_break("print", 12, "print(a)")])
        callees = [function(f"layer{n}", 20 + n) for n in range(12)]
        other = function("g", 5, test="b")
        before = self.recorded([function("f"), other])
        slower = function("g", 5, test="b", extra={"GraphLowering.run": 1})
        after = self.recorded([broken, *callees, recompile("layer0", 20), slower])
        verdict = self.check(before, after, code=1)
        self.assertEqual(
            [each[:2] for each in named(verdict)], [("graph_breaks", "f"), ("work", "g")]
        )
        effects = verdict["regressions"][0]["effects"]
        self.assertEqual(effects[0]["metric"], "recompiles")
        self.assertEqual({each["function"] for each in effects}, {f"layer{n}" for n in range(12)})
        annotations = self.invoke(before, after, "--format=github", code=1).stdout
        self.assertEqual(annotations.count("::error"), 2)

    def test_each_format_gives_the_share_that_was_compared(self):
        old, new = function("f", test="a"), function("g", 20, test="b", scale=3)
        before, after = self.recorded([old]), self.recorded([old, new])
        for form in ("text", "markdown", "github", "junit", "html"):
            done = self.invoke(before, after, f"--format={form}")
            self.assertRegex(done.stdout, "Compared 100% of the baseline.*s work and 25% of")

    def test_each_format_carries_the_remedy_that_summary_gives(self):
        train = TESTDATA / "train"
        remedies = [each["remedy"] for each in findings(summary(train), "graph-break")]
        verdict = self.check([], train, "--max-graph-breaks=0", code=1)
        self.assertEqual([each["remedy"] for each in verdict["regressions"]], remedies)
        words = max(re.findall(r"[a-z ]+", remedies[0]), key=len)
        for form in ("text", "markdown", "github", "junit", "html"):
            done = self.invoke([], train, "--max-graph-breaks=0", f"--format={form}", code=1)
            self.assertIn(words, done.stdout)

    def test_each_format_carries_the_fix_that_the_remedy_speaks_of(self):
        guard = "tensor 'x' size mismatch at index 0. expected 2, actual 3"
        logs = self.save(function("f"), recompile("f", 10, guard), torch="2.16.0")
        (finding,) = findings(summary(logs), "recompile")
        (found,) = self.check([], logs, "--max-recompiles=0", code=1)["regressions"]
        self.assertIn("dynamic_sources", finding["fix"]["python"])
        self.assertEqual(found["fix"], finding["fix"]["python"])
        for form in ("text", "markdown", "github", "junit", "html"):
            done = self.invoke([], logs, "--max-recompiles=0", f"--format={form}", code=1)
            self.assertIn("dynamic_sources", done.stdout)

    def test_html_keeps_names_as_text_and_marks_the_phase(self):
        page = Page(self.output("html"))
        self.assertFalse({"img", "script", "link"} & {tag for tag, _ in page.tags})
        self.assertIn('<img src=x>|*a*"&', page.text)
        (grown,) = [bar for bar in page.bars() if "marked" in bar["class"]]
        self.assertRegex(grown["title"], r"(?s)^<img.*: 4\.00 s$")
        self.assertIn("left:55.56%;width:44.44%", grown["style"])

    def test_html_draws_nested_spans_for_both_sides(self):
        train = TESTDATA / "train"
        bars = Page(self.invoke(train, train, "--format=html").stdout).bars()
        self.assertTrue(any("--row:5" in bar["style"] for bar in bars))
        self.assertEqual(sum(bar["title"].startswith("entire_frame_compile:") for bar in bars), 8)

    def test_several_formats_from_one_reading(self):
        one, page, saved = self.save(function("f")), self.tmp / "a.html", self.tmp / "a.txt"
        done = self.invoke(one, one, "-o", saved, f"--save=html={page}")
        self.assertEqual(done.stdout, "")
        self.assertEqual(saved.read_text(), self.invoke(one, one).stdout)
        self.assertEqual(page.read_text(), self.invoke(one, one, "--format=html").stdout)
        self.assertIn("FORMAT=FILE", self.refusal(one, one, "--save=pdf=a"))
        self.assertIn("absent", self.refusal(one, one, "-o", self.tmp / "absent/a"))


class Documentation(GateCase):
    guide = (ROOT / "docs/gate.md").read_text()

    def test_the_manual_has_the_options_of_the_help(self):
        def in_help(command):
            return set(re.findall(r"(?m)^  (?:-\w,|   ) --([\w-]+)", run(command, "--help").stdout))

        manual = (ROOT / "man/pt2scope-check.1").read_text()
        documented = set(re.findall(r"(?m)^\.It Fl (?:\w , )?-([\w-]+)", manual))
        self.assertLessEqual(documented, in_help("check"))
        self.assertEqual(
            in_help("check") - documented, in_help("check") & in_help("timeline") - documented
        )

    @unittest.skipUnless(shutil.which("actionlint"), "actionlint is not on PATH")
    def test_the_github_recipe_passes_actionlint(self):
        (recipe,) = [r for r in re.findall(r"(?s)```yaml\n(.*?)```", self.guide) if "runs-on" in r]
        done = subprocess.run(
            ["actionlint", self.write("gate.yml", recipe)], capture_output=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout.decode())


if __name__ == "__main__":
    main()
