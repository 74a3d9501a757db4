"""`trend`, on recorded runs and on made-up histories."""

import json
import random

from gate_support import GateCase, Page, function, process
from support import TESTDATA, main, read, run

LOWERING = "GraphLowering.run"
ENCODE, DECODE = function("encode", 10), function("decode", 20)


def trend(*paths):
    return json.loads(run("trend", *paths, "--format=json").stdout)


def steps(found):
    return [step["run"] for step in found["steps"]]


class Trend(GateCase):
    def history(self, documents):
        """A folder whose names sort against the dates."""
        folder = f"history-{next(self.numbers)}"
        for day, document in enumerate(documents):
            dated = {
                "recorded_at": f"2026-{day // 28 + 1:02}-{day % 28 + 1:02}T03:00:00Z",
                "label": f"n{day}",
            }
            self.write(f"{folder}/{999 - day}.json", json.dumps(document | dated))
        return self.tmp / folder

    def recorded_runs(self, *names):
        paths = [path for name in names for path in sorted((TESTDATA / "gate").glob(f"{name}-*"))]
        return self.history(json.loads(read(path)) for path in paths)

    def made_up(self, levels, noise=0.05, **fields):
        """A run for each (pace, seconds added to one phase)."""
        chance = random.Random(1)
        runs = [
            process(
                [ENCODE, function("decode", 20, extra={LOWERING: extra})],
                pace * chance.uniform(1 - noise, 1 + noise),
                **fields,
            )
            for pace, extra in levels
        ]
        return self.history(
            {"format": "pt2scope-summary", "version": 1, "processes": [p]} for p in runs
        )

    def test_runs_come_in_order_of_time(self):
        folder = self.made_up([(1, 0)] * 4, noise=0)
        for paths in ([folder], sorted(folder.iterdir()), [folder / "*"]):
            runs = trend(*paths)["runs"]
            self.assertEqual([each["label"] for each in runs], ["n0", "n1", "n2", "n3"])
        self.assertEqual(runs[1]["path"], str(folder / "998.json"))
        self.assertEqual(
            (runs[1]["recorded_at"], runs[1]["totals"]["compile_s"]), ("2026-01-02T03:00:00Z", 10)
        )

    def test_a_run_without_a_date_comes_last_with_a_warning(self):
        undated = self.save(ENCODE, DECODE)
        done = run("trend", undated, *self.made_up([(1, 0)] * 2).iterdir(), "--format=json")
        self.assertEqual(json.loads(done.stdout)["runs"][2]["path"], str(undated))
        self.assertIn("come last", done.stderr)

    def test_recorded_noise_is_no_step_and_a_slow_pass_is_one(self):
        self.assertEqual(steps(trend(self.recorded_runs("base", "same"))), [])
        for slow in ("plus8", "slowpass"):
            found = trend(self.recorded_runs("base", slow, "same"))
            self.assertEqual(steps(found), [5, 10])
            self.assertEqual(
                [step["causes"][0]["phase"] for step in found["steps"]], [LOWERING] * 2
            )
        first = found["steps"][0]["changes"][0]
        self.assertEqual((first["function"], first["phase"]), ("decode", LOWERING))

    def test_a_stalled_run_is_no_step_but_the_latest_may_start_one(self):
        self.assertEqual(steps(trend(self.made_up([(1, 0)] * 6 + [(3, 0)] + [(1, 0)] * 6))), [])
        self.assertEqual(steps(trend(self.made_up([(1, 0)] * 6 + [(1, 8)]))), [6])

    def test_several_levels(self):
        levels = [(1, 0)] * 20 + [(1.6, 0)] * 3 + [(1, 0)] * 9 + [(1, 1)] * 12
        self.assertEqual(steps(trend(self.made_up(levels))), [20, 23, 32])

    def test_the_work_clock_finds_a_small_step_and_ignores_the_machine(self):
        levels = [(1, 0)] * 4 + [(2, 0)] * 5 + [(2, 0.1)] + [(1, 0)] * 2
        self.assertEqual(steps(trend(self.made_up(levels, python="3.11.2"))), [9, 10])

    def test_the_text_and_the_page_mark_the_step(self):
        folder = self.made_up([(1, 0)] * 3 + [(1, 10)] * 3, noise=0)
        text = run("trend", folder).stdout
        self.assertRegex(text, r"4 +2026-01-04 03:00 +n3 +step +20\.00 s")
        self.assertRegex(text, rf"(?s)Step at run 4 \(n3\).*{LOWERING} in decode")
        tags = Page(run("trend", folder, "--format=html").stdout).tags
        self.assertIn(("a", {"href": "#step-4"}), tags)
        self.assertIn(("section", {"id": "step-4"}), tags)
        heights = [
            attrs["style"] for _, attrs in tags if attrs.get("title", "").startswith("n3, Inductor")
        ]
        self.assertEqual(heights, ["height:55.00%;background:var(--inductor,var(--other))"])

    def test_a_folder_of_logs_is_one_run(self):
        self.assertIn("read as one run", run("trend", TESTDATA / "train").stderr)
        self.assertIn("no runs given", run("trend", code=2).stderr)


if __name__ == "__main__":
    main()
