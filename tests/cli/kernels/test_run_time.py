"""Findings about run time, on recordings from an H100, and `diff` of two profiles."""

import json

from kernels_support import H100, KernelsCase, events_of, host, launch, step

from support import TESTDATA, findings, main, run, summary, truth

GPT, WAITS = TESTDATA / "h100-gpt", TESTDATA / "h100-waits"

# Each advice that tests/remedies/run_time.py follows, and what may be left once it is followed.
FOLLOWED = {
    "idle-cuda-graphs": "idle-no-remedy",
    "idle-cuda-graphs-skipped": "idle-no-remedy",
    "idle-not-compiled": "idle-no-remedy",
    "idle-compile-more": "idle-cuda-graphs",
    "idle-optimizer": "idle-fused-optimizer",
    "idle-data-loader": None,
    "idle-value-at-break": None,
    "idle-wait": None,
    "idle-graph-break": "idle-cuda-graphs",
    "kernel-float64": None,
    "kernel-atomics": "idle-cuda-graphs",
    "kernel-misaligned": None,
    "estimate-clock-unit": None,
}


class Findings(KernelsCase):
    def test_each_remedy_removes_its_finding_and_saves_time(self):
        folders = sorted(self.remedies().iterdir())
        self.assertEqual({folder.name for folder in folders}, FOLLOWED.keys())
        for folder in folders:
            with self.subTest(folder.name):
                sides = [folder / "before", folder / "after"]
                before, after = ([f["advice"] for f in self.kernels(s)["findings"]] for s in sides)
                self.assertIn(folder.name, before)
                self.assertNotIn(folder.name, after)
                left = {each for each in after if not each.startswith("estimate")}
                self.assertLessEqual(left, {FOLLOWED[folder.name]})
                slow, fast = (float((side / "step_s").read_text()) for side in sides)
                self.assertTrue(fast < 0.95 * slow or folder.name.startswith("estimate"))

    def test_a_slow_kernels_cost_is_near_what_mending_it_saves(self):
        for folder in self.remedies().glob("kernel-*"):
            (found,) = findings(self.kernels(folder / "before"), "slow-kernel")
            slow, fast = (float((folder / s / "step_s").read_text()) for s in ("before", "after"))
            self.assert_close(found["step_cost_s"], slow - fast, 0.15)

    def test_idle_time_that_the_profiler_made_is_no_finding(self):
        out = self.kernels(GPT)
        self.assertGreater(out["totals"]["window_s"], 1.7 * out["totals"]["busy_s"])
        self.assertEqual(findings(out, "device-idle"), [])
        self.assert_close(out["step"]["likely_s"], truth("h100-gpt-profile")["step_s"], 0.1)

    def test_with_the_step_clock_the_costs_add_up_to_the_step(self):
        out, (probe,) = self.kernels(WAITS), WAITS.glob("probe_*")
        step_s = json.loads(probe.read_text())["step_s"]
        self.assert_close(out["step"]["step_s"], step_s)
        self.assert_close(out["step"]["busy_s"] + sum(r["cost_s"] for r in out["idle"]) / 3, step_s)
        costs = [each["step_cost_s"] for each in findings(out, "device-idle")]
        self.assertEqual(costs, sorted(costs, reverse=True))

    def test_idle_costs_are_unknown_where_a_cpu_step_is_shorter_than_its_profiled_work(self):
        def costs(step_s):
            probe = {"format": "pt2scope-probe", "version": 1, "pid": 32201, "step_s": step_s}
            path = self.tmp / "probe_32201.json"
            path.write_text(json.dumps({**probe, "steps": 18}))
            out = self.kernels(TESTDATA / "profile-2.16", path)
            return out["step"]["busy_s"], [row["cost_s"] for row in out["idle"]]

        busy_s, fitted = costs(0.018)
        self.assertLess(busy_s, 0.018)
        self.assertGreater(min(fitted), 0)
        self.assertEqual(costs(round(0.9 * busy_s, 4))[1], [None] * len(fitted))

    def test_graph_breaks_gain_their_cost(self):
        """The program tests a value on lines 222 and 225."""
        waits = {
            f["line"]: f["step_cost_s"]
            for f in findings(self.kernels(WAITS), "device-idle")
            if f["line"]
        }
        breaks = {f["line"]: f["step_cost_s"] for f in findings(summary(WAITS), "graph-break")}
        self.assertEqual((sorted(waits), breaks), ([222, 225], waits))
        run("kernels", WAITS, "--fail-on=device-idle", code=1)

    def test_estimates_that_are_wrong_for_one_reason_are_one_finding(self):
        out, document = self.kernels(GPT), summary(GPT)
        (found,) = findings(out, "misestimated")
        self.assertEqual((found["advice"], found["severity"]), ("estimate-clock-unit", "info"))
        self.assertIn("0.535 TFLOP/s", found["details"][0])
        (audited,) = findings(document, "estimate-implausible")
        cause = findings(document, "misestimated")[0]["cause"]
        self.assertEqual(document["findings"][cause], audited)
        self.assertNotIn("estimate", document["headline"]["label"])
        self.assertEqual(document["device"]["name"], "H100 SXM")

    def test_each_reason_for_a_wrong_estimate(self):
        def advice(*paths):
            return {each["advice"]: each for each in self.kernels(*paths)["findings"]}

        self.assertIn("attention", advice(WAITS)["estimate-no-model"]["details"][1])
        atomics = advice(self.remedies() / "kernel-atomics/before")
        self.assertIn("atomically", atomics["estimate-of-slow-kernel"]["details"][0])
        events = events_of(GPT / "profile.json.gz")
        for event in events:
            event["dur"] *= 10 if event["cat"] == "kernel" and "softmax" in event["name"] else 1
        # Against this peak, the estimates from FLOPs are not off by the clock's unit.
        slowed = self.profile(events, launch("ncclKernel", events[0]["ts"], events[0]["ts"], 1))
        found = advice(GPT / "trace", slowed, "--peak-tflops=9", "--bandwidth-gbs=3350")
        self.assertEqual(found["estimate-wrong-peak"]["severity"], "warning")
        self.assertIn("No remedy", found["estimate-no-remedy"]["remedy"])
        self.assertIn("softmax", found["kernel-no-remedy"]["message"])

    def test_agreement_is_weighted_by_time_with_small_kernels_apart(self):
        out = self.kernels(GPT)
        rows = [k for k in out["kernels"] if k["kind"] == "triton" and k["estimate_ns"]]
        ratios = sorted(
            (k["op_ns"] / k["estimate_ns"], k["op_ns"] * k["calls"])
            for k in rows
            if k["op_ns"] >= 1e4
        )
        whole = sum(time for _, time in ratios)
        median = next(r for r, _ in ratios if sum(t for q, t in ratios if q <= r) > whole / 2)
        groups = {each["group"]: each for each in out["estimates"]}
        self.assert_close(groups["triton"]["median_ratio"], median, 1e-6)
        self.assert_close(groups["triton"]["measured_s"], whole / 1e9, 1e-6)
        self.assertGreater(groups["launch-bound"]["calls"], 400)

    def test_a_roofline_needs_the_peaks_and_the_flops(self):
        def rows(name, *options, **top):
            sizes = {"Input_Dims": [[4096, 4096]] * 2, "Input_type": ["c10::BFloat16"] * 2}
            events = host(name, 0, 9, **sizes), launch(name.replace("aten::", ""), 3, 20, 1000)
            return self.kernels(self.profile(*events, **top), *options)["kernels"]

        self.assert_close(rows("aten::mm", **H100)[0]["roofline_ns"], 2 * 4096**3 / 989e3)
        self.assert_close(
            rows("aten::mm", "--device=A100")[0]["roofline_share"], 2 * 4096**3 / 312e9
        )
        self.assertIsNone(rows("aten::mm")[0]["roofline_ns"])
        self.assertIsNone(rows("triton_tem_fused_flex_attention_0", **H100)[0]["roofline_ns"])

    def test_the_terminal_names_the_line_and_the_join(self):
        for command in ("kernels", "summary"):
            text = run(command, GPT).stdout
            self.assertRegex(text, r"programs\.py:47 +\S* +logits = self\.head")
            self.assertIn("by hash and order", text)


class Diff(KernelsCase):
    def changes(self, before, after):
        out = json.loads(run("diff", "--format=json", before, after).stdout)
        change = out["run_time"]
        for side in ("before_s", "after_s"):
            self.assertAlmostEqual(
                sum(c[side] for c in change["changes"]), change["total"][side], 7
            )
        return out

    def test_the_changes_add_up_with_idle_time_and_overlap(self):
        before = self.profile(
            launch("triton_poi_a_1", 0, 10, 100), launch("b", 200, 210, 50), name="1"
        )
        after = self.profile(
            launch("triton_poi_a_2", 0, 10, 130), launch("b", 3, 120, 50, stream=9), name="2"
        )
        out = self.changes(before, after)
        found = [
            (c["function"], c["phase"], round((c["after_s"] - c["before_s"]) * 1e6))
            for c in out["changes"]
        ]
        self.assertEqual(
            [each[1:] for each in found],
            [("idle", -100), ("triton", 30), ("overlap", -20), ("other", 0)],
        )
        self.assertEqual(found[0][0], "launch")

    def test_different_numbers_of_steps_are_scaled(self):
        def steps(count):
            events = [
                [step(i, 100 * i, 100), *launch("k", 100 * i, 100 * i + 5, 100)]
                for i in range(count)
            ]
            return self.profile(*events, name=str(count))

        total = self.changes(steps(2), steps(5))["total"]
        self.assertEqual(
            (total["before_s"], total["after_s"], total["after_scale"]), (2e-4, 2e-4, 0.4)
        )

    def test_a_mended_program(self):
        folder = self.remedies() / "kernel-misaligned"
        sides = folder / "before", folder / "after"
        self.assertIn("align1", self.changes(*sides)["changes"][0]["function"])
        self.assertIn("Run time of a step", run("diff", *sides).stdout)
        self.assertIn("both sides", run("diff", sides[0], TESTDATA / "train", code=2).stderr)

    def test_compile_times_keep_their_place(self):
        out = self.changes(WAITS, WAITS)
        self.assertEqual(out["total"]["before_s"], summary(WAITS)["totals"]["compile_s"])


if __name__ == "__main__":
    main()
