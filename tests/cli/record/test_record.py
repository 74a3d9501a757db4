"""What `record` passes through to the program and back, and what its folder keeps."""

import contextlib
import fcntl
import os
import pty
import signal
import struct
import subprocess
import termios
from pathlib import Path

from record_support import ENVIRONMENT, RecordCase
from support import PROGRAM, environment, main, run, summary

COMPILES = "import torch\nwith torch.compiling(): pass\n"
WAITS = COMPILES + "import time\nprint('ready', flush=True)\ntime.sleep(60)\n"


class Folder(RecordCase):
    def test_it_keeps_the_command_console_commit_and_status(self):
        git = ["git", "-C", self.tmp, "-c", "user.name=a", "-c", "user.email=a@example.com"]
        subprocess.run([*git, "init", "-q"], check=True)
        subprocess.run([*git, "commit", "-qm", "a", "--allow-empty"], check=True)
        commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
        below = self.write("below/file", "").parent
        source = COMPILES + "print('out'); exit(3)"
        done = self.record(source, code=3, cwd=below)
        self.assertEqual(done.stdout, "out\n")
        self.assertIn("The program exited with status 3.", done.stderr)
        self.assertEqual((self.folder / "console.log").read_text(), "out\n")
        self.assertEqual(len(list(self.folder.iterdir())), 4)
        expected = {
            "command": self.command(source),
            "directory": str(self.tmp.resolve()),
            "commit": commit,
            "cold": False,
            "exit_status": 3,
            "signal": None,
        }
        self.assertEqual(summary(self.folder)["recordings"], [expected])

    def test_each_run_gets_a_new_folder(self):
        for _ in range(2):
            done = run(
                "record", *self.command(COMPILES), "--lr", "1", cwd=self.tmp, env=ENVIRONMENT
            )
        folders = sorted(self.tmp.glob("pt2scope-*"))
        self.assertEqual([summary(each)["totals"]["compiles"] for each in folders], [1, 1])
        self.assertIn(f"Recorded in {folders[1].name}.", done.stderr)

    def test_only_a_recording_is_overwritten(self):
        folder = self.tmp / "a/b"
        record = "record", "-o", folder
        command = self.command(COMPILES)
        run(*record, *command, env=ENVIRONMENT)
        self.assertIn("add --overwrite", run(*record, *command, code=2).stderr)
        run(*record, "--overwrite", *command, env=ENVIRONMENT)
        self.assertEqual(summary(folder)["totals"]["compiles"], 1)
        self.write("a/b/notes.txt", "mine")
        self.assertIn("not empty", run(*record, "--overwrite", *command, code=2).stderr)
        self.assertEqual(len(list(folder.iterdir())), 5)

    def test_what_cannot_start_leaves_nothing(self):
        file = self.write("file", "")
        for args, cause in (
            ((), "no COMMAND"),
            (("--", "no-such-program"), "cannot run no-such-program: No such file"),
            (("--", file), "Permission denied"),
            (("-o", file / "run", "true"), "cannot write"),
            (("-o", "a:b", "true"), "colon"),
        ):
            done = run("record", *args, code=2, cwd=self.tmp)
            self.assertRegex(done.stderr, rf"\A[^\n]*{cause}[^\n]*\n\Z")
            self.assertEqual(list(self.tmp.iterdir()), [file])

    def test_a_program_that_compiles_nothing(self):
        self.assertIn("holds no trace", self.record("pass").stderr)

    def test_the_trace_comes_here_whatever_was_set(self):
        elsewhere = dict.fromkeys(("TORCH_TRACE", "TORCH_DTRACE"), str(self.tmp))
        self.record(f"import os; os.chdir('/')\n{COMPILES}", env=elsewhere)
        self.assertEqual(summary(self.folder)["totals"]["compiles"], 1)

    def test_cold_caches_are_empty_and_then_removed(self):
        source = """
            import os
            caches = os.environ["TORCHINDUCTOR_CACHE_DIR"]
            assert os.listdir(caches) == [] and os.environ["TRITON_CACHE_DIR"].startswith(caches)
            assert os.environ["VLLM_CACHE_ROOT"].startswith(caches)
            assert os.environ["TORCH_DYNAMO_AUTOMATIC_DYNAMIC_REMOTE_PGO"] == "0"
            os.makedirs(caches + "/a/b")
            print(caches, end="")
        """
        warm = self.write("warm/entry", "")
        done = self.record(source, "--cold", env={"TORCHINDUCTOR_CACHE_DIR": str(warm.parent)})
        self.assertEqual((Path(done.stdout).exists(), warm.exists()), (False, True))

    def test_fail_on(self):
        source = "import os, torch\nwith torch.compiling(): os._exit({})"
        self.record(source.format(0), "--fail-on", "unfinished", code=1)
        self.record(source.format(5), "--fail-on", "unfinished", code=5)


class PassingThrough(RecordCase):
    def arguments(self, source):
        self.folder = self.tmp / f"run{len(list(self.tmp.glob('run*')))}"
        return [PROGRAM, "record", "-o", str(self.folder), "--", *self.command(source)]

    def start(self, source, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(self.arguments(source), env=environment(ENVIRONMENT), **options)

    def test_bytes_on_all_three_streams(self):
        source = """
            import sys
            data = sys.stdin.buffer.read()
            sys.stdout.buffer.write(data)
            sys.stderr.buffer.write(data[::-1])
        """
        data = bytes(range(256)) * 4000
        with self.start(source, stdin=subprocess.PIPE) as process:
            out, err = process.communicate(data)
        self.assertTrue(out == data and err.startswith(data[::-1]))
        self.assertEqual((self.folder / "console.log").stat().st_size, 2 * len(data))

    def test_joined_streams_keep_their_order(self):
        source = "import os\nfor i in range(500): os.write(1 + i % 2, b'%d ' % i)"
        with self.start(source, stderr=subprocess.STDOUT) as process:
            self.assertEqual(process.stdout.read().split()[:500], [b"%d" % i for i in range(500)])

    def test_signals_reach_the_program_and_end_both_alike(self):
        with self.start(WAITS) as process:
            process.stdout.readline()
            process.terminate()
            self.assertIn(b"The program was ended by signal 15", process.communicate()[1])
        self.assertEqual(process.returncode, -signal.SIGTERM)
        recording = summary(self.folder)["recordings"][0]
        self.assertEqual((recording["exit_status"], recording["signal"]), (143, 15))

    def test_the_program_may_handle_a_signal(self):
        handler = "import signal; signal.signal(signal.SIGUSR1, lambda *_: exit(7))\n"
        with self.start(handler + WAITS) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGUSR1)
            process.communicate()
        self.assertEqual(process.returncode, 7)

    def test_a_program_that_exits_0_when_interrupted_did_not_end_well(self):
        handler = "import signal; signal.signal(signal.SIGTERM, lambda *_: exit(0))\n"
        with self.start(handler + WAITS) as process:
            process.stdout.readline()
            process.terminate()
            self.assertIn(b"The program was interrupted by signal 15", process.communicate()[1])
        self.assertEqual(process.returncode, 0)
        self.assertEqual(summary(self.folder)["recordings"][0]["interrupted_by"], 15)

    def test_killing_record_kills_the_program_and_the_folder_says_so(self):
        with self.start(WAITS) as process:
            process.stdout.readline()
            process.kill()
            process.communicate(timeout=30)
        self.assertIsNone(summary(self.folder)["recordings"][0]["exit_status"])
        self.assertIn("had not ended", run("summary", self.folder).stdout)

    def test_a_reader_that_leaves_breaks_the_programs_pipe(self):
        with self.start("import os; os.execlp('sh', 'sh', '-c', 'yes 2>&-; exit 4')") as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual(process.wait(timeout=30), 4)

    def test_a_background_job_neither_holds_us_nor_loses_its_output(self):
        source = "import subprocess; subprocess.Popen(['cat'])"
        with self.start(source, stdin=subprocess.PIPE) as process:
            self.assertEqual(process.wait(timeout=30), 0)
            self.assertEqual(process.communicate(b"late")[0], b"late")

    def test_a_terminal_stays_a_terminal(self):
        source = """
            import os, signal
            def show(*_):
                os.write(1, b"%d columns\\n" % os.get_terminal_size(1).columns)
            signal.signal(signal.SIGWINCH, show)
            print(input(), [os.isatty(each) for each in range(3)])
            show()
            while True:
                signal.pause()
        """
        arguments = self.arguments(source)
        pid, terminal = pty.fork()
        if not pid:
            os.execve(PROGRAM, arguments, environment(ENVIRONMENT))
        shown = bytearray()

        def read_until(text):
            with contextlib.suppress(OSError):
                while text not in shown:
                    shown.extend(os.read(terminal, 4096))
            self.assertIn(text, shown)

        os.write(terminal, b"typed\n")
        read_until(b"typed [True, True, True]\r\n0 columns\r\n")
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 99, 0, 0))
        read_until(b"99 columns")
        os.write(terminal, b"\x03")
        read_until(b"holds no trace")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), -signal.SIGINT)
        os.close(terminal)
        self.assertEqual((self.folder / "console.log").read_bytes().count(b"\nKeyboardInt"), 1)


if __name__ == "__main__":
    main()
