"""Where output may go, and output that cannot be written.

Under AddressSanitizer these paths are checked for leaks.
"""

import fcntl
import os
import resource
import subprocess

from support import PROGRAM, TESTDATA, Case, environment, main, read, run, traces


def summarize(*args, **options):
    command = [PROGRAM, "summary", TESTDATA / "train", "--format", "json", *args]
    return subprocess.run(
        command, stderr=subprocess.PIPE, text=True, env=environment(), check=False, **options
    )


class Output(Case):
    def test_a_full_disk(self):
        with open("/dev/full", "w") as full:
            done = summarize(stdout=full)
        self.assertEqual(done.returncode, 2)
        self.assertIn("No space left", done.stderr)

    def test_a_closed_pipe_is_quiet(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = summarize(stdout=writer)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_full_pipe_that_does_not_block_is_waited_for(self):
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        size = fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
        command = [PROGRAM, "summary", TESTDATA / "train", "--format=json"]
        with subprocess.Popen(command, stdout=writer, env=environment()) as process:
            os.close(writer)
            with open(reader, "rb", buffering=0) as pipe:
                text = b"".join(iter(lambda: pipe.read(16), b""))
        self.assertGreater(len(text), size)
        self.assertEqual((process.returncode, text.decode()), (0, run(*command[1:]).stdout))

    def test_a_baseline_is_replaced_whole_or_not_at_all(self):
        baseline = self.write("baseline.json", earlier := '{"format": "pt2scope-summary"}')
        done = summarize(
            "-o", baseline, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
        )
        self.assertEqual(done.returncode, 2)
        self.assertIn(f"cannot write {baseline}", done.stderr)
        self.assertEqual((baseline.read_text(), list(self.tmp.iterdir())), (earlier, [baseline]))


class Destinations(Case):
    def setUp(self):
        super().setUp()
        self.log = self.write("logs/a.log", read(traces("short")[0]))
        self.saved = self.tmp / "history/1.json"
        self.saved.parent.mkdir()
        run("summary", self.log, "--format=json", "-o", self.saved)

    def assert_refused(self, cause, *args):
        before = {path: path.read_bytes() for path in self.tmp.rglob("*") if path.is_file()}
        self.assertIn(cause, run(*args, code=2, cwd=self.tmp).stderr)
        self.assertTrue(all(path.read_bytes() == data for path, data in before.items()), args)

    def test_no_input_is_replaced_under_any_name(self):
        (self.tmp / "soft").symlink_to(self.saved)
        os.link(self.saved, self.tmp / "hard")
        run("check", "--baseline", "base.json", "--update", self.saved, cwd=self.tmp)
        self.write("expected.csv", "a,count,100,0.1\n")
        self.write("results.csv", "a,count,100\n")
        for args in (
            ("summary", self.saved, "-o", "soft"),
            ("summary", "soft", "-o", "hard"),
            ("summary", "history", "-o", "logs/../history/1.json"),
            ("summary", self.log, "--baseline", "history", "-o", self.saved),
            ("trend", "history", "-o", self.saved),
            ("diff", "hist*", self.log, "-o", self.saved),
            ("check", "--baseline", "base.json", self.saved, "--save", "json=base.json"),
            ("check", "--baseline", self.saved, "--update", "soft"),
            ("check", "--expected", "expected.csv", "results.csv", "-o", "expected.csv"),
            ("check", "--expected", "expected.csv", "results.csv", "-o", "results.csv"),
        ):
            self.assert_refused("holds the input", *args)

    def test_standard_input_is_an_input(self):
        with open(self.saved) as saved:
            command = [PROGRAM, "summary", "-", "-o", self.saved]
            done = subprocess.run(command, stdin=saved, capture_output=True, check=False)
        self.assertIn(b"holds the input (standard input)", done.stderr)

    def test_a_log_is_not_replaced_when_the_outputs_name_was_forgotten(self):
        packed = self.write("a.log.gz", traces("short")[0].read_bytes())
        job = self.write(
            "slurm-1.out", "Loading\n0: W0314 00:00:02.000000 70 torch/x.py:1] hello\n"
        )
        for log in (self.log, packed, job):
            self.assert_refused("is a log", "summary", "-o", log, self.saved)

    def test_a_file_of_the_users_is_not_replaced(self):
        (self.tmp / "link").symlink_to("train.py")
        for name, text in (
            ("train.py", "import torch\n"),
            ("config.json", '{"format": "safetensors", "tool": "pt2scope"}'),
            ("notes.md", "### Summary\n\nRun pt2scope next.\n"),
            ("index.html", "<!doctype html><title>Mine</title>pt2scope"),
            ("blog.html", "<!DOCTYPE html>\n<title>How we use pt2scope</title>"),
            ("nightly.json", f'{{"runs": [{self.saved.read_text()}]}}'),
            ("all.xml", '<testsuites><testsuite name="unit"/><testsuite name="pt2scope check"/>'),
            ("weights.bin", "\0\0\1"),
        ):
            self.write(name, text)
            self.assert_refused(f"{name} is a file that pt2scope", "summary", self.log, "-o", name)
        check = "check", self.log, "--max-recompiles", 99
        self.assert_refused("add to it with >>", *check, "--save", "junit=link")

    def test_an_empty_file_and_every_kind_of_earlier_output_are_replaced(self):
        out, profile = self.write("out", ""), TESTDATA / "profile-2.16/profile.json.gz"
        pages, checks = "text markdown json html", "text markdown json html junit github"
        for formats, *args in (
            ("text markdown json signpost", "summary", self.log),
            ("text", "summary", TESTDATA / "aot-2.16"),
            ("text markdown", "summary", profile),
            ("text json", "summary", self.log, "--brief"),
            (pages, "diff", self.log, self.saved),
            (pages, "diff", profile, profile),
            (pages, "trend", self.log, self.saved),
            (checks, "check", self.log, "--max-recompiles", 99),
            (checks, "check", self.log, "--max-recompiles", 0),
            (checks, "check", self.log, "--baseline", self.saved),
            (checks, "check", self.log, "--baseline", self.tmp / "base.json", "--update"),
        ):
            for each in formats.split():
                run(*args, "--format", each, "-o", out, code=(0, 1))
                run("summary", self.log, "--brief", "-o", out)

    def test_one_output_does_not_replace_another(self):
        check = "check", self.log, "--max-recompiles", 99
        self.assert_refused("another output", *check, "-o", "out", "--save", "json=./out")

    def test_names_that_are_not_utf_8(self):
        history = self.saved.parent.rename(self.tmp / "caf\udce9")
        self.assertIn("1 run,", run("trend", history).stdout)
        self.assert_refused("holds the input", "summary", history, "-o", history / "1.json")
        check = "check", self.log, "--max-recompiles", 99
        self.assert_refused("another output", *check, "-o", "\udce9", "--save", "json=\udce9")
        for _ in range(2):
            run("--latest", history, "-o", "r\udce9", "--overwrite", cwd=self.tmp)
        self.assertTrue((self.tmp / "r\udce9/index.html").exists())

    def test_earlier_output_beside_the_logs_is_replaced(self):
        for _ in range(2):
            run("summary", self.log.parent, "-o", self.log.parent / "summary.txt")

    def test_a_link_is_written_through(self):
        (self.tmp / "link").symlink_to("history/new.txt")
        for _ in range(2):
            run("summary", self.log, "-o", self.tmp / "link")
        self.assertIn("Compile time", (self.tmp / "history/new.txt").read_text())

    def test_a_stream_keeps_what_comes_before_and_after(self):
        text = run("summary", self.log).stdout
        (self.tmp / "link").symlink_to("/dev/stdout")
        for path, redirection in (
            ("/dev/stdout", ""),
            ("/dev/stderr", "2>&1 >/dev/null"),
            ("/dev/fd/7", "7>&1 >/dev/null"),
            ("link", ""),
            ("job.log", ""),
        ):
            script = f'{{ echo a; "$0" summary logs -o {path} {redirection}; echo b; }} >job.log'
            subprocess.run(
                ["sh", "-ec", script, PROGRAM], cwd=self.tmp, env=environment(), check=True
            )
            self.assertEqual((self.tmp / "job.log").read_text(), f"a\n{text}b\n", path)

    def test_the_stream_of_another_process_and_a_fifo(self):
        text = run("summary", self.log).stdout
        with open(self.write("job.log", "a\n"), "a") as job:
            run("summary", self.log, "-o", f"/proc/{os.getpid()}/fd/{job.fileno()}")
            job.write("b\n")
        self.assertEqual((self.tmp / "job.log").read_text(), f"a\n{text}b\n")
        os.mkfifo(self.tmp / "fifo")
        with open(os.open(self.tmp / "fifo", os.O_RDONLY | os.O_NONBLOCK)) as fifo:
            run("summary", self.log, "-o", self.tmp / "fifo")
            self.assertEqual(fifo.read(), text)

    def test_an_option_before_a_command_that_lacks_it_is_refused(self):
        self.assert_refused("unknown option --output", "-o", "out", "timeline", self.log)


if __name__ == "__main__":
    main()
