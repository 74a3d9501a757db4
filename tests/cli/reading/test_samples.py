"""The recorded samples, against what PyTorch counted while they were recorded."""

import json

from support import TESTDATA, Case, compiles, console, findings, main, run, summary, truth, walk

TRAINING = ("train", "short", "train-2.5", "train-2.4", "train-2.3", "train-2.1")


def wall_time(sample):
    """Forward, plus the backward graphs that compiled later: the third and fourth of eight."""
    timers = truth(sample)["timers"]
    forward = next(times for name, times in timers.items() if name.endswith("compile_inner"))
    later = timers.get("backward._backward_impl") or timers["compile_fx.<locals>.bw_compiler"][:2]
    return sum(forward) + sum(later)


def counts(totals):
    return totals["compiles"], totals["recompiles"], totals["graph_breaks"], totals["failures"]


def expected_counts(sample):
    counters = truth(sample)["counters"]
    return counters["frames"]["total"], 2, sum(counters["graph_break"].values()), 0


class Training(Case):
    def test_all_sources_together_count_once(self):
        for sample in TRAINING:
            with self.subTest(sample):
                document = summary(TESTDATA / sample, "--strict")
                self.assertEqual(len(document["processes"]), 1)
                self.assertEqual(counts(document["totals"]), expected_counts(sample))
                self.assert_close(document["totals"]["compile_s"], wall_time(sample))
                self.assertAlmostEqual(
                    sum(document["stages"].values()), document["totals"]["compile_s"], places=5
                )

    def test_console_alone_in_every_prefix_style(self):
        for sample in TRAINING:
            with self.subTest(sample):
                document = summary(console(sample))
                self.assertEqual(counts(document["totals"]), expected_counts(sample))
                self.assert_close(document["totals"]["compile_s"], wall_time(sample), share=0.02)
                [found] = findings(document, "graph-break")
                self.assertEqual((found["count"], found["code"]), (2, 'print(end="")'))
                self.assertIn("print", found["message"] + str(found.get("details")))
                for recompile in findings(document, "recompile"):
                    self.assertIn(
                        "size mismatch at index 0 (values seen: 20, 36)", recompile["message"]
                    )

    def test_each_version_names_its_source_of_time(self):
        for sample, source in (
            ("train", "spans"),
            ("train-2.4", "metrics"),
            ("train-2.3", "headers"),
        ):
            with self.subTest(sample):
                document = summary(TESTDATA / sample / "trace")
                self.assertEqual({each["time_source"] for each in compiles(document)}, {source})
                self.assertEqual(bool(document["notes"]), source != "spans")

    def test_backward_joins_its_own_graph(self):
        # The second graph's backward compiles first, and has no id in 2.3 and 2.1.
        for path in (TESTDATA / "train", TESTDATA / "train-2.3/trace", console("train-2.1")):
            with self.subTest(path):
                starts = [
                    [span["start_s"] for span in each["spans"] if "backward" in span["name"]]
                    for each in compiles(summary(path))
                ]
                self.assertEqual([len(each) for each in starts], [1, 1, 0, 0])
                self.assertLess(starts[1], starts[0])

    def test_a_version_that_cannot_count_breaks_says_unknown(self):
        self.assertIsNone(summary(TESTDATA / "train-2.3/trace")["totals"]["graph_breaks"])
        self.assertIn("graph breaks unknown", run("summary", TESTDATA / "train-2.3/trace").stdout)

    def test_compile_facts(self):
        document = summary(TESTDATA / "train/trace")
        first = compiles(document)[0]
        facts = [first[key] for key in ("id", "function", "file", "status", "attempts", "cache")]
        self.assertEqual(facts, ["0/0", "forward", "/tmp/demo/programs.py", "ok", 2, "miss"])
        counters = truth("train")["counters"]
        self.assertEqual(
            document["totals"]["cache_misses"], counters["inductor"]["fxgraph_cache_miss"]
        )
        self.assertEqual(document["processes"][0]["torch"], truth("train")["torch"])
        for span in walk(first["spans"]):
            children = sum(child["duration_s"] for child in span["children"])
            self.assertAlmostEqual(span["self_s"], span["duration_s"] - children, places=5)

    def test_signpost_has_pytorchs_timers_and_reads_back(self):
        text = run("summary", TESTDATA / "train", "--format", "signpost").stdout
        written, expected = json.loads(text), truth("train")
        for name, times in expected["timers"].items():
            self.assert_close(written["agg_compilation_metrics"][name], sum(times), margin=0.002)
        for name, seconds in expected["phases"].items():
            self.assert_close(written["compilation_metrics"][name], seconds, margin=0.002)
        totals = summary("-", stdin=text.encode())["totals"]
        self.assert_close(totals["compile_s"], expected["phases"]["total_wall_time"])


class Trouble(Case):
    def test_failures_limit_and_reset(self):
        for path in (TESTDATA / "errors/trace", console("errors"), TESTDATA / "errors"):
            with self.subTest(path):
                document = summary(path)
                listed = [
                    (c["id"], c["function"], c["status"], c["epoch"]) for c in compiles(document)
                ]
                expected = [("0/0", "shift", "failed", 0)]
                expected += [(f"1/{n}", "scale", "ok", 0) for n in range(3)]
                expected += [("1/3", "scale", "failed", 0), ("0/0", "after_reset", "ok", 1)]
                self.assertEqual(listed, expected)
                self.assertIn(
                    "recompile_limit (3)", findings(document, "recompile-limit")[0]["message"]
                )
                [recompile] = findings(document, "recompile")
                self.assertEqual(recompile["count"], 3)
                self.assertIn("unit changed", recompile["message"])

    def test_killed_process_names_its_phase(self):
        document = summary(TESTDATA / "killed", "--strict")
        self.assertEqual((document["totals"]["compiles"], document["totals"]["unfinished"]), (2, 1))
        self.assertEqual(compiles(document)[1]["died_in"], "GraphLowering.run")
        self.assertIn("GraphLowering.run", findings(document, "unfinished")[0]["message"])
        self.assertEqual(summary(console("killed"))["totals"]["unfinished"], 1)

    def test_cache_hit_and_miss(self):
        for sample in ("cache-cold", "cache-warm"):
            counters, totals = (
                truth(sample)["counters"]["inductor"],
                summary(TESTDATA / sample)["totals"],
            )
            self.assertEqual(totals["cache_hits"], counters.get("fxgraph_cache_hit", 0))
            self.assertEqual(totals["cache_misses"], counters.get("fxgraph_cache_miss", 0))

    def test_cache_miss_is_explained_by_a_baseline_or_by_the_run(self):
        cold, changed = TESTDATA / "cache-cold", TESTDATA / "cache-changed"
        saved = self.write("cold.json", run("summary", cold, "--format", "json").stdout)
        for args in (
            (changed, "--baseline", cold),
            (changed, "--baseline", saved),
            (changed, cold),
        ):
            message = findings(summary(*args), "cache-miss")[0]["message"]
            self.assertTrue(
                message.endswith(" in inductor_config[unroll_reductions_threshold]: 8 → 4")
            )
        [again] = findings(summary(cold, "--baseline", cold), "cache-miss")
        self.assertIn("TORCHINDUCTOR_CACHE_DIR", again["remedy"])


class OtherFormats(Case):
    def test_debug_directory_merges_with_its_trace_and_console(self):
        [process] = summary(TESTDATA / "debug")["processes"]
        self.assertEqual(process["sources"], ["trace", "console", "debug_graph"])
        self.assertEqual(len(process["compiles"]), 1)
        alone = summary(TESTDATA / "debug/torch_compile_debug")["totals"]
        self.assertEqual((alone["compiles"], alone["compile_s"]), (1, None))

    def test_torchscript(self):
        document = summary(TESTDATA / "script")
        warm, once = [each for each in document["processes"][0]["executors"] if each["profiled"]]
        self.assertEqual((warm["optimized"], once["optimized"]), (True, False))
        # x * 2 is written twice.
        first = next(p for p in warm["passes"] if p["name"] == "EliminateCommonSubexpression")
        self.assertTrue(first["changed"])
        self.assertEqual(first["nodes_before"] - first["nodes"], 1)
        self.assertFalse(next(p for p in warm["passes"] if p["name"] == "CheckInplace")["changed"])
        [finding] = findings(document, "wasted-profiling")
        self.assertEqual(finding["line"], once["line"])
        self.assertIn("EliminateCommonSubexpression", run("timeline", TESTDATA / "script").stdout)

    def test_metric_table(self):
        [table] = summary(TESTDATA / "train-2.5")["tables"]
        lines = (TESTDATA / "train-2.5/metric_table_graph_stats.csv").read_text().splitlines()
        self.assertEqual(table["name"], "graph_stats")
        rows = [table["columns"], *(row["cells"] for row in table["rows"])]
        self.assertEqual(rows, [line.split(",") for line in lines])


class WithoutDynamo(Case):
    def test_an_export_is_no_compile_even_when_it_takes_an_id(self):
        for sample in ("export", "export-2.16"):
            document = summary(TESTDATA / sample, "--strict")
            self.assertEqual(document["totals"]["compiles"], 0)
            [found] = findings(document, "export-issue")
            self.assertEqual(found["code"], "return x.clamp(max=1) if limit.item() > 5 else x")

    def test_aot_inductor_has_the_size_hints_of_its_export(self):
        document = summary(TESTDATA / "aot-2.16", "--strict")
        [only] = compiles(document)
        [backend] = truth("aot-2.16")["timers"]["compile_fx.<locals>.fw_compiler_base"]
        self.assert_close(only["compile_s"], backend)
        self.assertEqual(
            [[each[key] for key in ("m", "n", "k", "layout")] for each in document["matmuls"]],
            [[5, 96, 64, "NT"], [5, 8, 96, "NT"]],
        )


if __name__ == "__main__":
    main()
