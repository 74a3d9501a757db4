"""The findings for the programs of tests/remedies, from their recorded traces.

Each program states what is true of it. tests/remedies/follow.py proves, with PyTorch, that the
fixes and edits that are expected here work.
"""

import ast
import sys
import tarfile
import unittest

from support import ROOT, TESTDATA, summary

sys.path.append(str(ROOT / "tests/remedies"))
from cases import causes, read_cases  # noqa: E402

VERSIONS = ("2.10", "2.16")
# This trace's stack has neither the decorated function nor the line that calls it.
WITHOUT_OWN_LINE = {("shapes/decorated", "2.10")}


def read_findings(version):
    with tarfile.open(TESTDATA / "remedies" / f"{version}.tar.xz") as archive:
        return {
            member.name.removesuffix(".log"): summary("-", stdin=archive.extractfile(member).read())
            for member in archive
        }


class Remedies(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cases = read_cases()
        cls.summaries = {version: read_findings(version) for version in VERSIONS}

    def check_each(self, check):
        """Calls check(case, version, finding) for the finding that each program is about."""
        for version, summaries in self.summaries.items():
            for case in self.cases:
                with self.subTest(program=case.name, torch=version):
                    found = causes(summaries[case.name])
                    matches = [each for each in found if each["advice"] in case.advice.split()]
                    self.assertTrue(matches, [each["advice"] for each in found])
                    check(case, version, min(matches, key=lambda f: abs(f["line"] - case.line)))

    def test_every_program_is_recorded_whole(self):
        for summaries in self.summaries.values():
            self.assertEqual(sorted(summaries), sorted(case.name for case in self.cases))
            self.assertEqual([name for name in summaries if summaries[name]["damage"]], [])

    def test_kind_and_course(self):
        def check(case, _, finding):
            self.assertEqual(finding["kind"], case.kind)
            if case.course:
                self.assertEqual(finding["course"], case.course)
            elif finding["severity"] != "info":
                self.assertNotEqual(finding.get("course"), "settles")

        self.check_each(check)

    def test_place_is_the_programs_own_line(self):
        def check(case, version, finding):
            if (case.name, version) in WITHOUT_OWN_LINE:
                return
            self.assertEqual(finding["file"], "/tmp/demo/program.py")
            self.assertIn(finding["line"], case.lines_that_may_be_named())
            if "code" in finding:
                line = case.source.splitlines()[finding["line"] - 1]
                self.assertEqual(finding["code"], line.strip())

        self.check_each(check)

    def test_fix_is_the_stated_setting_or_absent(self):
        def check(case, version, finding):
            if setting := case.expected_setting(version):
                self.assertIn(setting, finding["fix"]["python"])
                ast.parse(finding["fix"]["python"])
            else:
                self.assertNotIn("fix", finding)

        self.check_each(check)

    def test_remedy_names_an_edit_that_works_or_says_that_none_is_needed(self):
        def check(case, _, finding):
            if finding["severity"] == "info":
                self.assertNotEqual(case.course, "grows")
                self.assertIn("nothing needs doing", finding["remedy"].lower())
            elif "fix" not in finding:
                self.assertIsNotNone(case.edit_for(finding["remedy"]), finding["remedy"])

        self.check_each(check)

    def test_every_edit_applies(self):
        for case in self.cases:
            for edit in case.edits:
                with self.subTest(program=case.name):
                    ast.parse(edit.apply(case.source))


if __name__ == "__main__":
    unittest.main()
