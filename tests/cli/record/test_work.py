"""The probe and the work clock. Each program makes a known number of allocations in a span."""

import gzip
import json
import platform
import shutil
import subprocess

from record_support import STAND_IN, RecordCase
from support import TESTDATA, compiles, environment, main, run, summary, walk

LOGGING = 1500  # what the stand-in may allocate itself, between two events
TWO_PHASES = """
    import torch
    with torch.compiling() as frame:
        torch.allocate(50_000)
        with torch.span("backend_compile", frame):
            torch.allocate(200_000)
        torch.allocate(50_000)
    torch.allocate(400_000)
"""


def spans(document):
    return {span["name"]: span for each in compiles(document) for span in walk(each["spans"])}


class Counting(RecordCase):
    def assert_work(self, actual, allocations):
        self.assertIn(actual, range(allocations, allocations + 2 * LOGGING))

    def test_work_goes_to_the_innermost_span(self):
        self.assertIn("Work: 30", self.record(TWO_PHASES).stderr)
        document = summary(self.folder, "--strict")
        by_name = spans(document)
        self.assert_work(by_name["backend_compile"]["self_work"], 200_000)
        self.assert_work(by_name["entire_frame_compile"]["self_work"], 100_000)
        self.assert_work(by_name["entire_frame_compile"]["work"], 300_000)
        self.assertEqual(document["totals"]["work"], by_name["entire_frame_compile"]["work"])
        self.assertEqual(document["totals"]["work"], compiles(document)[0]["work"])
        self.assertEqual(document["processes"][0]["python"], platform.python_version())

    def test_the_probes_own_allocations_are_not_work(self):
        self.record("""
            import sys, torch
            sys.meta_path[0].probe.listeners.append(lambda _: torch.allocate(90_000))
            with torch.compiling():
                torch.allocate(10_000)
        """)
        self.assert_work(summary(self.folder)["totals"]["work"], 10_000)

    def test_saved_summaries_keep_it(self):
        self.record(TWO_PHASES, env={"PYTEST_CURRENT_TEST": "a.py::test_b[x (y)] (call)"})
        document = summary(self.folder)
        self.assertEqual(compiles(document)[0]["test"], "a.py::test_b[x (y)]")
        self.assertEqual(summary(self.write("full.json", json.dumps(document))), document)
        compact = summary(self.write("small.json", run("summary", self.folder, "--compact").stdout))
        for key in ("totals", "recordings", "phases"):
            self.assertEqual(compact[key], document[key])
        self.assertEqual(compiles(compact)[0]["test"], "a.py::test_b[x (y)]")

    def test_a_trace_that_is_cut_between_two_tests_does_not_pass(self):
        suite = """
            import os, torch
            for test in os.environ["TESTS"].split():
                os.environ["PYTEST_CURRENT_TEST"] = f"a.py::{test} (call)"
                with torch.compiling():
                    torch.allocate(900_000)
        """
        self.record(suite, env={"TESTS": "test_a test_b"})
        whole, cut = self.folder, shutil.copytree(self.folder, self.tmp / "cut")
        self.record(suite, env={"TESTS": "test_a"})
        run("check", "--baseline", whole, self.folder)
        (trace,) = cut.glob("dedicated_log*")
        text = trace.read_text()
        trace.write_text(text[: text.rindex("\n", 0, text.index("test_b")) + 1])
        self.assertEqual([each["kind"] for each in summary(cut)["damage"]], ["truncated"])
        self.assertIn("truncated", run("check", "--baseline", whole, cut, code=2).stderr)

    def test_a_recording_without_lengths_cannot_pass_on_fewer_tests(self):
        whole = TESTDATA / "pytest-2.16"
        cut = shutil.copytree(whole, self.tmp / "cut")
        (trace,) = cut.glob("dedicated_log*")
        text = gzip.decompress(trace.read_bytes())
        last_test = compiles(summary(whole))[-1]["test"]
        trace.write_bytes(text[: text.rindex(b"\n", 0, text.index(last_test.encode())) + 1])
        self.assertIn(last_test, run("check", "--baseline", whole, cut, code=2).stderr)
        run("check", "--baseline", whole, cut, "--allow-missing")

    def test_a_real_pytest_run(self):
        """One of its tests makes 100,000 more allocations in the backend than another."""
        document = summary(TESTDATA / "pytest-2.16", "--strict")
        by_test = {each["test"]: each for each in compiles(document)}
        plain, slowed = (by_test[f"suite.py::test_backend[{id}]"] for id in ("plain", "slowed"))
        self.assert_close(slowed["work"] - plain["work"], 100_000)
        heaviest = max(walk(slowed["spans"]), key=lambda span: span["self_work"])
        self.assertEqual(heaviest["name"], "backend_compile")
        self.assertEqual(document["recordings"][0]["exit_status"], 0)

    def test_it_is_unknown_without_the_probe(self):
        document = summary(TESTDATA / "train")
        self.assertEqual([document["totals"][key] for key in ("work", "import_work")], [None, None])
        self.assertEqual({each["work"] for each in compiles(document)}, {None})
        self.assertEqual({each["self_work"] for each in document["phases"]}, {None})
        self.assertEqual(
            {(s["work"], s["self_work"]) for s in spans(document).values()}, {(None, None)}
        )

    def test_imports_are_kept_apart(self):
        self.write("heavy.py", "import torch; torch.allocate(300_000)")
        self.record("""
            import torch
            with torch.compiling():
                import heavy
                torch.allocate(10_000)
        """)
        totals = summary(self.folder)["totals"]
        self.assert_work(totals["work"], 10_000)
        self.assert_work(totals["import_work"], 300_000)

    def test_a_compile_during_an_import_is_work(self):
        self.write("warm.py", "import torch\nwith torch.compiling(): torch.allocate(70_000)")
        self.record("import warm")
        self.assert_work(summary(self.folder)["totals"]["work"], 70_000)

    def test_threads_count_only_in_their_own_spans(self):
        self.record("""
            import threading, torch
            def worker():
                torch.allocate(500_000)
                with torch.span("compile_file", None):
                    torch.allocate(30_000)
            with torch.compiling():
                thread = threading.Thread(target=worker)
                thread.start()
                torch.allocate(100_000)
                thread.join()
        """)
        document = summary(self.folder)
        self.assert_work(spans(document)["compile_file"]["work"], 30_000)
        self.assert_work(document["totals"]["work"], 130_000)

    def test_forked_and_spawned_processes(self):
        self.record("""
            import multiprocessing, torch
            def work(count):
                with torch.compiling():
                    torch.allocate(count)
            if __name__ == "__main__":
                work(10_000)
                for method, count in (("fork", 20_000), ("spawn", 30_000)):
                    child = multiprocessing.get_context(method).Process(target=work, args=[count])
                    child.start()
                    child.join()
        """)
        counts = sorted(each["totals"]["work"] for each in summary(self.folder)["processes"])
        self.assertEqual([count // 10_000 for count in counts], [1, 2, 3])
        logs = [json.loads(path.read_text()) for path in self.folder.glob("probe_*.json")]
        pids = [each["pid"] for each in summary(self.folder)["processes"]]
        self.assertCountEqual([log["pid"] for log in logs], pids)

    def test_a_killed_compile_keeps_its_finished_phases(self):
        source = """
            import os, torch
            with torch.compiling() as frame:
                with torch.span("backend_compile", frame):
                    torch.allocate(80_000)
                os._exit(9)
        """
        self.record(source, code=9)
        self.assert_work(summary(self.folder)["totals"]["work"], 80_000)


class WithoutTheClock(RecordCase):
    def assert_not_counted(self, done, cause):
        self.assertRegex(done.stderr, f"work was not counted.*{cause}")
        totals = summary(self.folder)["totals"]
        self.assertEqual((totals["work"], totals["import_work"]), (None, None))
        self.assertGreater(totals["compiles"], 0)

    def test_python_that_ignores_the_probe(self):
        source = f"    import sys; sys.path.append({str(STAND_IN)!r}){TWO_PHASES}"
        for flag in ("-I", "-E", "-S"):
            with self.subTest(flag):
                self.assert_not_counted(self.record(source, flags=["-B", flag]), "-I, -E and -S")

    def test_one_process_without_it_leaves_the_total_unknown(self):
        child = self.write("child.py", "import torch\nwith torch.compiling(): pass")
        start = f"[sys.executable, '-S', {str(child)!r}]"
        done = self.record(f"{TWO_PHASES}    import subprocess, sys; subprocess.run({start})")
        self.assert_not_counted(done, "1 of 2 processes")

    def test_a_library_that_cannot_load(self):
        spoil = "open(os.environ['TORCH_TRACE'] + '/.probe/clock.so', 'w').write('x' * 999)"
        done = self.record(f"    import os; {spoil}{TWO_PHASES}    print('done')")
        self.assert_not_counted(done, r"could not load \(clock.so: invalid ELF header")
        self.assertEqual(done.stdout, "done\n")

    def test_a_replaced_allocator_is_not_taken_for_less_work(self):
        source = f"{TWO_PHASES}    import tracemalloc; tracemalloc.stop(){TWO_PHASES}"
        done = self.record(source, flags=["-X", "tracemalloc"])
        self.assert_not_counted(done, "replaced Python's allocator")

    def test_a_log_from_a_later_release_is_refused(self):
        self.record(TWO_PHASES)
        (log,) = self.folder.glob("probe_*.json")
        log.write_text(json.dumps({**json.loads(log.read_text()), "version": 2}))
        self.assertRegex(run("summary", self.folder, code=2).stderr, f"{log.name}.*version 2")


class SameProgram(RecordCase):
    def assert_unchanged(self, source, path=STAND_IN, code=0):
        env = {"PYTHONPATH": str(path), "PYTHONDONTWRITEBYTECODE": "1"}
        plain = subprocess.run(
            self.command(source),
            env=environment({**env, "TORCH_TRACE": str(self.tmp)}),
            capture_output=True,
            text=True,
        )
        done = self.record(source, "--quiet", env=env, code=code)
        self.assertEqual((done.stdout, done.stderr), (plain.stdout, plain.stderr))
        return done

    def test_the_path_and_modules_are_the_same(self):
        self.assert_unchanged("import sys; print(sys.path, sorted(sys.modules))")

    def test_warnings_and_tracebacks_of_imports_are_the_same(self):
        self.write("old.py", "import warnings; warnings.warn('old', stacklevel=2); 1 / 0")
        done = self.assert_unchanged("import torch\nimport old", code=1)
        self.assertIn("program.py:2: UserWarning", done.stderr)

    def test_the_users_sitecustomize_still_runs(self):
        own = self.write("site/sitecustomize.py", "print('mine'); value = 3")
        source = f"{TWO_PHASES}    import sitecustomize; print(sitecustomize.value)"
        done = self.assert_unchanged(source, f"{own.parent}:{STAND_IN}")
        self.assertEqual(done.stdout, "mine\n3\n")
        self.assertGreater(summary(self.folder)["totals"]["work"], 300_000)

    def test_a_python_without_a_sitecustomize_says_nothing(self):
        # Debian has one of its own, so this leaves only the probe on the path.
        source = """
            import site, sys
            sys.path[:] = [entry for entry in sys.path if entry.endswith(".probe")]
            site.execsitecustomize()
            print(type(sys.meta_path[0]).__name__)
        """
        done = self.record(source, "--quiet", flags=["-S"])
        self.assertEqual((done.stdout, done.stderr), ("TorchWatcher\n", ""))


if __name__ == "__main__":
    main()
