"""`record` loses neither an earlier recording, nor a signal, nor output, nor a background job."""

import contextlib
import itertools
import os
import resource
import shlex
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from record_support import ENVIRONMENT, RecordCase
from support import PROGRAM, artifact, environment, main, run, summary

TRACE = "dedicated_log_torch_trace_a.log"
# Prints the name of each signal, and exits 0 at the end of its input.
LISTENS = """
import os, signal, sys, torch
def show(number, _):
    os.write(1, signal.Signals(number).name.encode() + b"\\n")
signal.signal(signal.SIGINT, show)
signal.signal(signal.SIGTERM, show)
with torch.compiling():
    print("ready", flush=True)
sys.stdin.read()
"""


def tree(root):
    return {str(p.relative_to(root)): p.is_file() and p.read_bytes() for p in root.rglob("*")}


class Safety(RecordCase):
    def setUp(self):
        super().setUp()
        self.folder = self.tmp / "run"
        log = self.write("small.log", artifact("graph", "x = 1", frame=(0, 0)))
        self.traces = f'cp {shlex.quote(str(log))} "$TORCH_TRACE/{TRACE}"'

    def start(self, *command, before=(), **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [*before, PROGRAM, "record", "-o", self.folder, "--overwrite", *command],
            env=environment(ENVIRONMENT),
            start_new_session=True,
            text=True,
            **{**pipes, **options},
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.stdin.close)
        return process

    def overwrite(self, *command, **options):
        return run("record", "-o", self.folder, "--overwrite", *command, **options)

    def recording(self):
        return summary(self.folder)["recordings"][0]

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)


class Overwriting(Safety):
    def test_the_earlier_recording_stays_if_the_program_cannot_start(self):
        self.overwrite("sh", "-c", self.traces + "; echo first")
        before = tree(self.folder)
        for args, env in ((["pyhton"], {}), (["--cold", "true"], {"TMPDIR": "/no/such"})):
            self.overwrite(*args, code=2, env=env)
            self.assertEqual(tree(self.folder), before)
        self.overwrite("sh", "-c", self.traces + "; echo second")
        self.assertEqual(tree(self.folder).keys(), before.keys())
        self.assertEqual((self.folder / "console.log").read_text(), "second\n")

    def test_a_live_recording_is_left_alone_and_reads_as_not_ended(self):
        process = self.start("sh", "-c", self.traces + "; echo ready; cat")
        process.stdout.readline()
        before = tree(self.folder)
        self.assertIn("still being recorded", self.overwrite("true", code=2).stderr)
        for name in ("console.log", "recording.json", TRACE):
            done = run("summary", self.tmp / "small.log", "-o", self.folder / name, code=2)
            self.assertIn("part of a recording", done.stderr)
        run(self.tmp / "small.log", "-o", self.folder, "--overwrite", code=2)
        self.assertEqual(tree(self.folder), before)
        self.assertIsNone(self.recording()["exit_status"])
        process.communicate()
        self.assertEqual(self.recording()["exit_status"], 0)

    def test_one_that_ends_while_it_is_being_read_has_not_ended(self):
        process = self.start("sh", "-c", self.traces + "; echo ready; cat")
        process.stdout.readline()
        os.mkfifo(self.tmp / "slow")
        with ThreadPoolExecutor() as pool:
            reading = pool.submit(summary, self.tmp / "slow", self.folder, "--threads=1")
            with open(self.tmp / "slow", "w"):
                process.communicate()
        self.assertIsNone(reading.result()["recordings"][0]["exit_status"])

    def test_a_killed_recording_is_live_as_long_as_its_workers(self):
        process = self.start("sh", "-c", "exec 3<&0; cat <&3 & echo ready; wait")
        process.stdout.readline()
        process.kill()
        self.assertIn("still being recorded", self.overwrite("true", code=2).stderr)
        process.communicate()
        self.wait_until(lambda: not self.overwrite("true", code=(0, 2)).returncode)
        self.assertCountEqual(tree(self.folder), ["console.log", "recording.json"])

    def test_a_file_with_a_name_like_ours_is_not_ours(self):
        self.overwrite("sh", "-c", self.traces)
        with open(self.folder / "stdout.log", "w") as log:
            self.assertIn("holds stdout.log", self.start("true", stdout=log).communicate()[1])
        (self.folder / "stdout.log").rename(self.folder / f"{TRACE}.mine")
        self.assertIn(f"holds {TRACE}.mine", self.overwrite("true", code=2).stderr)


class Signals(Safety):
    def received(self, send, is_direct, source=LISTENS):
        """What the program got before a later signal, which `record` passes on last."""
        process = self.start(*self.command(source))
        process.stdout.readline()
        # Held back, `record` cannot send a second signal so soon that the two merge.
        process.send_signal(signal.SIGSTOP)
        send(process.pid, signal.SIGINT)
        lines = [process.stdout.readline()] if is_direct else []
        process.terminate()
        process.send_signal(signal.SIGCONT)
        lines += itertools.takewhile(lambda line: line != "SIGTERM\n", process.stdout)
        return "".join(lines).split()

    def test_to_our_pid(self):
        self.assertEqual(self.received(os.kill, False), ["SIGINT"])

    def test_to_the_group(self):
        self.assertEqual(self.received(os.killpg, True), ["SIGINT"])

    def test_to_each_process_as_slurm_sends_it(self):
        def send(session, number):
            for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
                with contextlib.suppress(ProcessLookupError):
                    if os.getsid(pid) == session:
                        os.kill(pid, number)

        self.assertEqual(self.received(send, True), ["SIGINT"])

    def test_to_the_group_that_the_program_has_left(self):
        source = "import os; os.setpgrp()" + LISTENS
        self.assertEqual(self.received(os.killpg, False, source), ["SIGINT"])

    def test_a_hangup_under_nohup_is_no_interruption(self):
        for send in (os.kill, os.killpg):
            process = self.start(*self.command(LISTENS), before=["nohup"])
            process.stdout.readline()
            send(process.pid, signal.SIGHUP)
            process.communicate()
            self.assertEqual(process.returncode, 0)
            self.assertNotIn("interrupted_by", self.recording())

    def test_a_group_signal_that_ends_the_program_first_still_counts(self):
        script = f"trap 'exit 0' TERM; {self.traces}; echo $$; read line"
        process = self.start("sh", "-c", script)
        stat = Path(f"/proc/{int(process.stdout.readline())}/stat")
        process.send_signal(signal.SIGSTOP)
        os.killpg(process.pid, signal.SIGTERM)
        self.wait_until(lambda: ") Z" in stat.read_text())
        process.send_signal(signal.SIGCONT)
        process.communicate()
        self.assertEqual((process.returncode, self.recording()["interrupted_by"]), (0, 15))


class Output(Safety):
    def test_output_that_cannot_be_shown_fails_and_is_still_kept(self):
        with open("/dev/full", "w") as full:
            for status, expected in ((0, 2), (5, 5)):
                process = self.start(
                    "-q", "sh", "-c", f"echo a; echo b; exit {status}", stdout=full
                )
                self.assertIn("the program's output: No space", process.communicate()[1])
                self.assertEqual(process.returncode, expected)
        self.assertEqual((self.folder / "console.log").read_text(), "a\nb\n")

    def test_a_closed_output_does_not_lead_into_the_recording(self):
        process = self.start("echo", "a", preexec_fn=lambda: os.close(1))
        self.assertIn("Bad file descriptor", process.communicate()[1])
        self.assertEqual((self.folder / "console.log").read_text(), "a\n")

    def test_a_copy_that_cannot_be_kept_fails_and_is_still_shown(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (99999, 99999))

        process = self.start("head", "-c", "200000", "/dev/zero", preexec_fn=limit)
        out, err = process.communicate()
        self.assertEqual((len(out), process.returncode), (200000, 2))
        self.assertIn("console.log: File too large", err)

    def test_a_check_of_no_trace_does_not_pass(self):
        for option in ("--strict", "--fail-on=graph-break"):
            done = self.overwrite("-q", option, "env", "-i", "true", code=2)
            self.assertIn("nothing was checked", done.stderr)


class BackgroundJobs(Safety):
    def test_one_that_stays_is_named_and_keeps_its_probe_caches_and_folder(self):
        job = shlex.join(self.command("import torch\nwith torch.compiling(): pass"))
        script = f"exec 3<&0; echo $TORCHINDUCTOR_CACHE_DIR; (read line <&3; {job}) >&- 2>&- &"
        process = self.start("-q", "--cold", "sh", "-c", script)
        caches = Path(process.stdout.readline().strip())
        self.assertEqual(process.wait(), 0)
        self.assertRegex(process.stderr.read(), r"left sh \(pid \d+\) running")
        self.assertIn("still being recorded", self.overwrite("true", code=2).stderr)
        self.assertTrue(caches.exists())
        process.stdin.close()
        self.wait_until(lambda: not list(self.folder.glob(".*")))
        self.assertFalse(caches.exists())
        self.assertGreater(summary(self.folder)["totals"]["work"], 0)
        self.assertTrue(self.recording()["left_running"])
        self.assertIn("left processes running", run("summary", self.folder).stdout)

    def test_one_that_ends_soon_is_waited_for(self):
        self.overwrite("sh", "-c", f"(sleep 0.2; {self.traces}) >&- 2>&- &")
        self.assertNotIn("left_running", self.recording())

    def test_a_child_that_we_were_started_with_is_none(self):
        shell = ["sh", "-c", 'exec 3<&0; cat <&3 >/dev/null & exec "$@"', "sh"]
        process = self.start("sh", "-c", self.traces, before=shell)
        self.assertEqual(process.wait(), 0)
        self.assertNotIn("left_running", self.recording())


if __name__ == "__main__":
    main()
