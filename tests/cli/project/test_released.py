"""The two promises: released summaries open whole, and released interfaces keep working."""

import json
import re

from released_interface import describe
from support import TESTDATA, Case, main, read, run, summary

SAVED = TESTDATA / "summaries"
# Findings and rankings are worked out again, and may improve. These are what a summary keeps.
KEPT = ("totals", "stages", "processes", "damage", "tables")
RELEASED_METRICS = ("compile_s", "recompiles", "graph_breaks", "failures", "unfinished")
SHARED = ("config", "execution_order", "stack", "components", "collectives", "tensors")


class Released(Case):
    def assert_kept(self, old, new, documents, path):
        if path[-1] in SHARED and isinstance(old, int):
            old, new = (
                [each["strings"][n] for n in each["lists"][index]]
                for each, index in zip(documents, (old, new))
            )
        if isinstance(old, dict):
            for key, value in old.items():
                self.assertIn(key, new, path)
                self.assert_kept(value, new[key], documents, (*path, key))
        elif isinstance(old, list):
            self.assertEqual(len(old), len(new), path)
            for index, pair in enumerate(zip(old, new)):
                self.assert_kept(*pair, documents, (*path, index))
        elif "failed_guards" in path:
            self.assertEqual(re.sub("== '[^']+'", "== '***'", old), new, path)
        else:
            self.assertEqual(old, new, path)

    def test_every_field_survives(self):
        paths = sorted(SAVED.glob("v*"))
        self.assertGreaterEqual(len(paths), 2)
        for path in paths:
            old = json.loads(read(path))
            new = summary(path, *(["--compact"] if old["compact"] else []))
            for key in old.keys() & KEPT:
                self.assert_kept(old[key], new[key], (old, new), (path.name, key))

    def test_a_version_1_baseline_gates_as_the_logs_that_it_came_from(self):
        baseline, logs = SAVED / "v1-compact.json", TESTDATA / "train"

        def verdict(before, after, code):
            done = run("check", "--format=json", "--baseline", before, after, code=code)
            # That release did not save the class's name, which only messages show.
            found = json.loads(done.stdout.replace("Classifier.", ""))
            checks = [each for each in found["checks"] if each["metric"] in RELEASED_METRICS]
            return checks, found["regressions"], found["improvements"]

        self.assertEqual(verdict(baseline, logs, 0), verdict(logs, logs, 0))
        self.assertEqual(verdict(baseline, logs, 0)[0][0]["baseline"], 22.345586)
        faster = TESTDATA / "short"
        self.assertEqual(verdict(faster, baseline, 1), verdict(faster, logs, 1))
        run("check", "--baseline", baseline, TESTDATA / "errors", "--counts-only", code=1)

    def test_a_compact_summary_of_a_profile_keeps_its_shapes(self):
        path = SAVED / "v1-30180b3-profile.json"
        self.assertEqual(summary(path, "--compact")["matmuls"], json.loads(read(path))["matmuls"])

    def test_a_released_report_keeps_its_replay(self):
        path = SAVED / "v1-51a0749-replay.json.gz"
        old, new = (
            [shape["replay"] for shape in each["matmuls"]]
            for each in (json.loads(read(path)), summary(path))
        )
        self.assert_kept(old, new, (), ("replay",))

    def test_a_released_compact_summary_keeps_its_rank_divergences(self):
        path = SAVED / "v1-51a0749-ranks.json.gz"
        old, new = (
            [found["message"] for found in each["findings"] if found["kind"] == "rank-divergence"]
            for each in (json.loads(read(path)), summary(path))
        )
        self.assertGreater(len(old), 1)
        self.assertEqual(new, old)

    def test_a_released_baseline_file_still_passes_and_fails(self):
        baseline = SAVED / "baseline-30180b3.json"
        run("check", "--baseline", baseline, TESTDATA / "pytest-2.16")
        run("check", "--baseline", baseline, TESTDATA / "errors", "--counts-only", code=1)

    def test_released_options_exit_codes_and_fields_remain(self):
        releases, today = sorted((TESTDATA / "interfaces").iterdir()), describe()
        self.assertTrue(releases)
        for path in releases:
            self.assertEqual(set(path.read_text().splitlines()) - today, set(), path.name)


if __name__ == "__main__":
    main()
