"""Whatever a command saves opens again with the same results, and saving it again loses nothing."""

import json
import os
import shutil

from support import TESTDATA, Case, damage, main, run, summary

MATMULS = TESTDATA / "matmuls"
NO_SAMPLES = {"h100-start", "gate", "interfaces", "recording", "remedies", "summaries", "truth"}
SAMPLES = sorted(
    path for path in TESTDATA.iterdir() if path.is_dir() and path.name not in NO_SAMPLES
)


def output(command, *args):
    return json.loads(run(command, "--format", "json", *args).stdout)


def times(document):
    return [(shape["key"], shape["replay"]) for shape in document["matmuls"]]


class RoundTrip(Case):
    maxDiff = 2000

    def save(self, document, **style):
        return self.write("saved.json", json.dumps(document, **style))

    def test_summaries(self):
        for sample in SAMPLES:
            with self.subTest(sample.name):
                full, compact = summary(sample), summary(sample, "--compact")
                saved = self.save(full, sort_keys=True, indent=1)
                self.assertEqual(summary(saved), full)
                self.assertEqual(summary(saved, "--compact"), compact)
                self.assertEqual(output("matmuls", saved), output("matmuls", sample))
                self.assertEqual(summary(self.save(compact), "--compact"), compact)

    def test_a_compact_summary_gives_the_answers_of_its_logs(self):
        samples = [*(TESTDATA / "h100-start").iterdir(), TESTDATA / "errors/console.log.gz"]
        for archive in ("remedies/jobs.tar.xz", "remedies/2.16.tar.xz", "h100-remedies.tar.xz"):
            shutil.unpack_archive(TESTDATA / archive, self.tmp / "logs")
        for pattern in ("*.log", "calls", "printing", "idle-cuda-graphs-skipped/before"):
            samples += sorted((self.tmp / "logs").glob(pattern))
        details = []
        for sample in [*samples, TESTDATA / "h100-remedies.tar.xz"]:
            with self.subTest(sample.name):
                compact = summary(sample, "--compact")
                self.assertEqual(summary(self.save(compact), "--compact"), compact)
                details += [line for f in compact["findings"] for line in f.get("details", [])]
                details += [shape["source"] for shape in compact["matmuls"]]
        self.assertIn("autotune", details)
        self.assertTrue(any(line.startswith("It arises in") for line in details))

    def test_a_compact_summary_knows_whose_file_a_guard_names(self):
        shortened, path = "ib/layers.py", "/env/site-packages/lib/layers.py"
        saved = summary(TESTDATA / "train")
        recompile = next(c for c in saved["processes"][0]["compiles"] if c.get("failed_guards"))
        recompile.pop("input_stack", None)
        recompile["failed_guards"] = [f"self.mode == 'a'  # f(self.mode)  # {shortened}:3 in f"]
        recompile["source_lines"] = [{"file": path, "line": 3, "nodes": 1}]
        compact = summary(self.save(saved), "--compact")
        self.assertIn("recompile-in-library", [each["advice"] for each in compact["findings"]])
        self.assertEqual(summary(self.save(compact), "--compact"), compact)

    def test_unknown_counts_of_lookups_stay_unknown(self):
        saved = summary(TESTDATA / "train")
        for process in saved["processes"]:
            process["totals"] |= {k: None for k in process["totals"] if "cache_" in k}
            process["totals"]["cache_hits"] = 1
        self.assertIsNone(summary(self.save(saved))["totals"]["cache_bypasses"])

    def test_reports(self):
        for sample in SAMPLES:
            with self.subTest(sample.name):
                report = self.tmp / sample.name
                run("report", sample, "--no-browser", "-o", report)
                saved = json.loads((report / "summary.json").read_text())
                self.assertEqual(summary(report), saved)

    def test_saved_findings_are_of_the_whole_file_alone(self):
        saved = self.save(summary(TESTDATA / "ranks", "--compact"))
        run("summary", saved, "--fail-on", "rank-divergence", code=1)
        run("summary", saved, "--fail-on", "rank-divergence", "--rank", 0)
        run("summary", self.save(summary(saved)), "--fail-on", "rank-divergence", code=1)
        # A rank's profiles must not count as further processes of that rank.
        with_profile = summary(TESTDATA / "ranks", "--compact")
        profile = summary(TESTDATA / "profile-2.16", "--compact")["profiles"][0]
        with_profile["profiles"] = [profile | {"rank": 0, "fingerprint": n} for n in range(8)]
        run("summary", self.save(with_profile), "--fail-on", "rank-divergence", "--rank", 0)
        saved = self.save(summary(MATMULS, "--compact"))
        self.assertEqual(summary(saved, MATMULS)["findings"], summary(MATMULS)["findings"])

    def test_the_times_of_a_report(self):
        earlier = self.save(output("replay", MATMULS, "--budget", "0.1"))
        for number, paths in enumerate(([MATMULS], [MATMULS, earlier])):
            report = self.tmp / f"report{number}"
            run("report", *paths, "--replay", "--budget", "0.1", "--no-browser", "-o", report)
            saved = json.loads((report / "summary.json").read_text())
            self.assertTrue(any(replay["median_ns"] for _, replay in times(saved)))
            opened = summary(report)
            self.assertEqual(times(opened), times(saved))
            self.assertEqual(opened["machine"], saved["machine"])
            self.assertEqual(summary(self.write("again.json", json.dumps(opened))), opened)

    def test_shapes_and_replay_results_without_their_logs(self):
        kept = ("key", "count", "estimate_ns", "roofline_ns", "file", "line", "code", "replay")

        def results(document):
            return (
                [{key: shape.get(key) for key in kept} for shape in document["matmuls"]],
                [(op["op"], op["flops"], op.get("file")) for op in document["other_ops"]],
                sorted(finding["message"] for finding in document["findings"]),
                document["device"],
                document.get("machine"),
            )

        for sample in (MATMULS, TESTDATA / "attention-2.16"):
            for saved in (output("matmuls", sample), output("replay", sample, "--budget", "0.1")):
                opened = output("matmuls", self.save(saved, sort_keys=True))
                self.assertEqual(results(opened), results(saved))
                self.assertEqual(output("matmuls", self.save(opened)), opened)
                self.assertEqual(output("matmuls", self.save(summary(self.save(saved)))), opened)

    def test_the_format_may_stand_last(self):
        saved = summary(TESTDATA / "train")
        backwards = dict(reversed(saved.items()))
        self.assertEqual(summary(self.save(backwards, indent=8)), saved)


class Recording(Case):
    def setUp(self):
        super().setUp()
        self.folder = shutil.copytree(TESTDATA / "train", self.tmp / "run")
        self.text = json.dumps({"format": "pt2scope-recording", "version": 1, "exit_status": 0})
        self.file = self.write("run/recording.json", self.text)

    def exit_statuses(self):
        return [each["exit_status"] for each in summary(self.folder)["recordings"]]

    def test_sorted_keys(self):
        described = {**json.loads(self.text), "exit_status": 3}
        self.file.write_text(json.dumps(described, sort_keys=True, indent=2))
        self.assertEqual(self.exit_statuses(), [3])

    def test_an_empty_or_cut_one_leaves_the_ending_unknown(self):
        for size in (0, 5, len(self.text) // 2, len(self.text) - 3):
            self.file.write_text(self.text[:size])
            self.assertEqual(self.exit_statuses(), [None])
            self.assertEqual(damage(summary(self.folder)), {"bad-json": 1})

    def test_an_unreadable_one_leaves_the_ending_unknown(self):
        self.file.unlink()
        os.symlink("missing", self.file)
        self.assertEqual(self.exit_statuses(), [None])

    def test_a_bad_value_is_named(self):
        self.file.write_text(json.dumps({**json.loads(self.text), "exit_status": "0"}))
        message = run("summary", self.folder, code=2).stderr
        self.assertRegex(message, 'recording.json .* "exit_status": it must be a whole number')


if __name__ == "__main__":
    main()
