"""The step clock, on the stand-in. Its device has a clock that the programs move themselves."""

import json
import signal
import textwrap

from record_support import RecordCase
from support import main, run, summary

PRELUDE = """
import os, time, torch
torch.cuda.is_started = True

def spend(milliseconds):
    torch.cuda.seconds += milliseconds / 1e3

@torch.compile
def forward(*args, shape=None, cost=10):
    spend(cost)

@torch.compile
def update(cost=1):
    spend(cost)
"""


class StepsCase(RecordCase):
    def steps(self, source, *options, **others):
        self.done = self.record(PRELUDE + textwrap.dedent(source), *options, **others)
        self.document = summary(self.folder, "--strict")
        self.assertEqual(self.document["warnings"], [])
        return self.document["totals"]["step_s"], self.document["totals"]["steps"]

    def calls(self):
        return [(row["function"], row["count"], row["per_step"]) for row in self.document["calls"]]


class Cycles(StepsCase):
    def test_a_step_holds_what_is_between_the_calls(self):
        self.assertEqual(self.steps("for i in range(11): forward(); spend(i)"), (0.015, 9))
        totals = self.document["totals"]
        self.assertEqual((totals["step_low_s"], totals["step_high_s"]), (0.013, 0.017))
        (row,) = self.document["calls"]
        self.assertEqual((row["file"], row["line"]), (str(self.tmp / "program.py"), 8))
        self.assertEqual(self.calls(), [("forward", 11, 1)])
        self.assertIn("Step: 15.0 ms, the median of 9; the middle half", self.done.stderr)

    def test_several_functions_give_their_cycle(self):
        for loop, expected in [
            ("forward(); update()", 0.011),
            ("[forward() for _ in range(8)]; update()", 0.081),
            ("forward(); forward(); update(); update()", 0.022),
        ]:
            with self.subTest(loop):
                self.assertEqual(self.steps(f"for _ in range(8): {loop}"), (expected, 6))

    def test_a_function_that_is_called_for_each_layer(self):
        source = """
            layers = [torch.nn.Module() for _ in range(7)]
            for _ in range(10):
                for layer in layers: forward(layer)
        """
        self.assertEqual(self.steps(source), (0.07, 8))
        self.assertEqual(self.calls(), [("forward", 70, 7)])

    def test_layers_that_are_compiled_one_by_one(self):
        source = """
            class Block:
                def run(self): spend(2)
            blocks = [torch.compile(Block().run) for _ in range(5)]
            for _ in range(6):
                for block in blocks: block()
        """
        self.assertEqual(self.steps(source), (0.01, 4))
        self.assertEqual(self.calls(), [("run", 30, 5)])

    def test_training_comes_before_evaluation_and_epochs(self):
        source = """
            for epoch in range(6):
                torch.has_grad = True
                for _ in range(10): forward(cost=30)
                torch.has_grad = False
                for _ in range(15): forward()
        """
        self.assertEqual(self.steps(source), (0.03, 6 * 9 - 1))

    def test_decoding_of_varied_lengths(self):
        source = """
            for tokens in 9, 14, 11, 20, 7, 12:
                forward(cost=50)
                for _ in range(tokens): update()
        """
        self.assertEqual(self.steps(source)[0], 0.001)
        self.assertEqual(self.calls(), [("update", 73, 1), ("forward", 6, 0)])

    def test_a_call_inside_another_is_part_of_it(self):
        source = """
            outer = torch.compile(lambda: (forward(), forward()))
            for _ in range(6): outer()
        """
        self.assertEqual(self.steps(source), (0.02, 4))
        self.assertEqual(self.calls(), [("<lambda>", 6, 1)])

    def test_another_threads_calls_do_not_break_the_cycle(self):
        source = """
            from concurrent.futures import ThreadPoolExecutor
            with ThreadPoolExecutor(1) as pool:
                for i in range(30):
                    forward()
                    if i in (0, 3, 4, 9, 17): pool.submit(update, 0).result()
        """
        self.assertEqual(self.steps(source), (0.01, 28))


class Unsteady(StepsCase):
    def test_compiles_stall_steps_which_do_not_count(self):
        source = """
            torch.while_compiling = lambda: (spend(900), time.sleep(0.05))
            for i in range(1, 13): forward(shape=i >= 7); update()
        """
        self.assertEqual(self.steps(source), (0.011, 9))
        stalls = self.document["stalls"]
        self.assertEqual(
            [(each["step"], each["compiles"]) for each in stalls],
            [(1, ["0/0", "1/0"]), (7, ["2/0"])],
        )
        self.assertGreaterEqual(stalls[0]["stall_s"], 0.1)
        self.assertIn("compiles stalled step 7, for", self.done.stderr)
        self.assertRegex(
            run("summary", self.folder).stdout, r"stalled \(2 of 2\)(.*\n)+ +7 +\S+ m?s +2/0\n"
        )

    def test_a_profiler_and_a_capture(self):
        for flag, steps in ("torch.is_profiling", 6), ("torch.cuda.is_capturing", 6):
            source = f"for i in range(21): {flag} = 4 < i < 17; forward(cost=99 if {flag} else 10)"
            self.assertEqual(self.steps(source), (0.01, steps))

    def test_too_few_steps(self):
        self.assertEqual(self.steps("for _ in range(4): forward()"), (None, None))
        self.assertEqual(self.calls(), [("forward", 4, 1)])
        self.assertIn("The step time is unknown", run("summary", self.folder).stdout)

    def test_an_exception_ends_the_call(self):
        source = """
            try: forward(cost=None)
            except TypeError: pass
            for _ in range(5): forward()
        """
        self.assertEqual(self.steps(source), (0.01, 4))


class Processes(StepsCase):
    def test_the_hosts_clock_over_more_calls_than_the_log_holds(self):
        source = """
            torch.cuda.is_started = False
            for i in range(70_000): forward(shape=i >= 50_000)
        """
        _, steps = self.steps(source)
        self.assertEqual((steps, self.calls()), (70_000 - 5, [("forward", 70_000, 1)]))
        self.assertEqual([each["step"] for each in self.document["stalls"]], [1, 50_001])

    def test_forked_workers_count_their_own_calls(self):
        source = """
            import multiprocessing
            def work():
                for _ in range(6): forward(shape=1, cost=30)
            for _ in range(5): forward()
            worker = multiprocessing.get_context("fork").Process(target=work)
            worker.start(); worker.join()
        """
        self.assertEqual(self.steps(source), (0.03, 4))
        self.assertEqual(self.calls(), [("forward", 11, 1)])

    def test_a_killed_program_has_a_step_time_but_no_count(self):
        source = """
            for _ in range(9): forward()
            time.sleep(1.01); forward()
            os.kill(os.getpid(), 9)
        """
        self.assertEqual(self.steps(source, code=-signal.SIGKILL), (0.01, 8))
        self.assertEqual(self.calls(), [("forward", None, 1)])

    def test_saved_summaries_keep_it(self):
        self.steps("for _ in range(6): forward()")
        for options in (), ("--compact",):
            text = run("summary", self.folder, "--format", "json", *options).stdout
            saved = summary(self.write("saved.json", text), "--strict")
            for key in "totals", "calls", "stalls", "warnings":
                self.assertEqual(saved[key], self.document[key])

    def test_dynamos_import_shows_no_frame_of_the_probe_elsewhere(self):
        self.write("broken.py", "raise ValueError")
        done = self.record(PRELUDE + "torch.compile(lambda: __import__('broken'))()", code=1)
        self.assertNotIn(".probe", done.stderr)


class Eager(StepsCase):
    LOOP = "for i in range(8): forward(cost=COST + i % 2)"

    def test_it_times_the_same_steps_and_compiles_nothing(self):
        self.assertEqual(self.steps(self.LOOP.replace("COST", "30"), "--eager"), (0.03, 7))
        self.assertEqual((self.document["totals"]["compiles"], self.document["stalls"]), (0, []))
        self.assertEqual(self.calls(), [("forward", 8, 1)])
        self.assertIn("Compiling was off", self.done.stderr)
        saved = self.write("saved.json", json.dumps(self.document))
        self.assertEqual(summary(saved), self.document)
        self.assertEqual(run("check", "--baseline", saved, self.folder, code=2).stdout, "")
        run("report", self.folder, "-o", self.tmp / "report")

    def test_diff_compares_step_times(self):
        self.steps(self.LOOP.replace("COST", "30"), "--eager")
        eager = self.folder
        self.steps(self.LOOP.replace("COST", "14.5"))
        text = run("diff", eager, self.folder).stdout
        self.assertIn("Step time went from 30.0 ms to 15.0 ms (-50.0%)", text)
        self.assertIn("Compiling was off before", text)
        document = json.loads(run("diff", eager, self.folder, "--format", "json").stdout)
        self.assertEqual(document["step"], {"before_s": 0.03, "after_s": 0.015})
        before = self.folder
        self.steps(self.LOOP.replace("COST", "15"))
        self.assertIn("within the spread of the steps", run("diff", before, self.folder).stdout)

    def test_a_program_without_a_compiled_call(self):
        self.assertIn("no step was timed", self.record(PRELUDE, "--eager").stderr)


if __name__ == "__main__":
    main()
