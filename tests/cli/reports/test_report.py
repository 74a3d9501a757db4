"""The report's files: what is written, where, and what is never touched."""

import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from support import (
    PROGRAM,
    TESTDATA,
    Case,
    artifact,
    console,
    environment,
    event,
    main,
    read,
    record,
    run,
    summary,
    traces,
)

SMALL = artifact("graph", "x = 1", frame=(0, 0))


def tree(root):
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


class Report(Case):
    def setUp(self):
        super().setUp()
        self.out = self.tmp / "out"

    def report(self, *args, **options):
        return run(*args, "-o", self.out, **options)


class Files(Report):
    def test_the_default_command_writes_tl_out(self):
        done = run(TESTDATA / "train", cwd=self.tmp)
        self.assertRegex(done.stdout, r"(?s)^Main problem.*Compile time: .*tl_out/index\.html")
        self.assertEqual(os.listdir(self.tmp), ["tl_out"])
        self.assertTrue((self.tmp / "tl_out/-_0_0_0").is_dir())
        self.assertFalse((self.tmp / "tl_out/raw.log").exists())

    def test_json_is_the_summary_and_the_report_stands_in_for_its_logs(self):
        expected = summary(TESTDATA / "train")
        self.assertEqual(
            json.loads(self.report(TESTDATA / "train", "--format=json").stdout), expected
        )
        self.assertEqual(json.loads((self.out / "summary.json").read_text()), expected)
        self.assertEqual(summary(self.out)["totals"], expected["totals"])

    def test_keep_raw_copies_gzip_and_standard_input(self):
        packed = traces("short")[0]
        self.report("-", "--keep-raw", stdin=packed.read_bytes())
        self.assertEqual((self.out / "raw.log").read_bytes(), read(packed))
        self.report(TESTDATA / "short", "--keep-raw", "--overwrite")
        self.assertEqual((self.out / "raw.log").read_bytes(), read(packed))
        self.assertEqual((self.out / "raw.log.1").read_bytes(), read(console("short")))
        self.assertEqual(summary(self.out)["totals"], summary(TESTDATA / "short")["totals"])

    def test_keep_raw_copies_nothing_that_is_not_a_log(self):
        self.write("logs/trace.log", SMALL)
        self.write("logs/private.txt", "not for the report\n")
        self.report(self.tmp / "logs", "--keep-raw")
        self.assertFalse(any(b"not for the" in data for data in tree(self.out).values()))

    def test_inputs_without_artifacts(self):
        saved = self.write("saved.json", json.dumps(summary(TESTDATA / "train")))
        for source in (console("train-2.1"), TESTDATA / "script", saved):
            with self.subTest(source):
                self.report(source, "--overwrite")
                self.assertCountEqual(
                    os.listdir(self.out), ["index.html", "summary.json", "perfetto.json", "data"]
                )

    def test_debug_files_are_copied(self):
        self.report(TESTDATA / "debug")
        [original] = (TESTDATA / "debug").rglob("output_code.py")
        [copy] = self.out.glob("debug/model__0_inference_0-*/output_code.py")
        self.assertEqual(copy.read_bytes(), original.read_bytes())

    def test_each_rank_and_process_gets_a_folder_with_no_flag(self):
        for name in ("rank_0_a", "rank_0_b", "rank_7_a", "one", "two"):
            self.write(
                f"logs/{name}.log", artifact("graph", name, frame=(0, 0), pid=sum(name.encode()))
            )
        self.report(self.tmp / "logs")
        found = {path.parts[-3]: path.read_text() for path in self.out.glob("*/*/graph_0.txt")}
        expected = {"rank_0": "rank_0_a", "rank_0_2": "rank_0_b", "rank_7": "rank_7_a"}
        self.assertEqual(found, {**expected, "process_1": "one", "process_2": "two"})
        self.report(self.tmp / "logs", "--rank", 7, "--overwrite")
        self.assertEqual([p.read_text() for p in self.out.rglob("graph_0.txt")], ["rank_7_a"])

    def test_one_perfetto_trace_has_every_rank(self):
        self.report(TESTDATA / "ranks")
        events = json.loads((self.out / "perfetto.json").read_text())["traceEvents"]
        names = [each["args"]["name"] for each in events if each["name"] == "process_name"]
        self.assertEqual(names, ["rank 0", "rank 1", "rank 2"])

    def test_json_files_stay_valid(self):
        log = record({"odd": {"a": float("nan"), "b": "BYTES"}}) + event("B", "x", 0, args=[1e999])
        self.report(self.write("odd.log", log.encode().replace(b"BYTES", b"\xff\x01")))
        lines = (self.out / "raw.jsonl").read_text().splitlines()
        self.assertEqual(json.loads(lines[1])["odd"], {"a": None, "b": "\ufffd\x01"})
        self.assertEqual(
            json.loads((self.out / "chromium_events.json").read_text())[0]["args"], [None]
        )

    def test_the_string_table_comes_first_whatever_the_sizes(self):
        for records, names, is_padded in ((1, 2, False), (90, 2, True), (90, 700, False)):
            with self.subTest(records=records, names=names):
                table = [f"{number:0100}.py" for number in range(names)]
                log = "".join(record({"odd": "x" * 100_000}, at=at) for at in range(records))
                log += "".join(record({"str": [name, n]}) for n, name in enumerate(table))
                self.report(self.write("odd.log", log), "--overwrite")
                first, *rest = (self.out / "raw.jsonl").read_text().splitlines()
                self.assertEqual(json.loads(first), {"string_table": table})
                self.assertEqual(first.endswith(" "), is_padded)
                self.assertEqual(
                    [len(json.loads(each)["odd"]) for each in rest], [100_000] * records
                )
                self.assertEqual(list(self.out.glob("*.part")), [])

    def test_one_damaged_value_does_not_spoil_a_json_file(self):
        values = ["1.2.3", "007", "1e", "-Infinity", r'"\q"', r'"\u12"', "-0.5e+3", r'"\u00e9\\"']
        events = "".join(record({"chromium_event": {}}, f'{{"v": {v}}}') for v in values)
        self.report(self.write("odd.log", SMALL + events))
        found = [each["v"] for each in json.loads((self.out / "chromium_events.json").read_text())]
        self.assertEqual(found[:4] + found[6:], [None, None, None, None, -500, "é\\"])

    def test_single_file(self):
        run(TESTDATA / "train", "--single-file", "-o", self.tmp / "bug.html")
        run(TESTDATA / "train", "--single-file", "-o", self.tmp / "bug.html", "--overwrite")
        self.report(TESTDATA / "train", "--single-file")
        self.assertCountEqual(tree(self.tmp), ["bug.html", "out/index.html"])
        self.assertNotIn(b"class GraphModule", (self.tmp / "bug.html").read_bytes())

    def test_baseline_explains_a_miss(self):
        done = self.report(TESTDATA / "cache-changed", "--baseline", TESTDATA / "cache-cold")
        self.assertIn("unroll_reductions_threshold", done.stdout)

    def test_export_issues_are_printed(self):
        self.assertIn(
            "Data-dependent condition: u0 > 5", self.report(TESTDATA / "export", "-e").stdout
        )

    def test_latest(self):
        for age, name in enumerate(("b", "c", "a")):
            path = self.write(f"logs/{name}.log", artifact("graph", name, frame=(0, 0)))
            os.utime(path, (1e9 - age, 1e9 - age))
        self.report("--latest", self.tmp / "logs")
        self.assertEqual((self.out / "-_0_0_0/graph_0.txt").read_text(), "b")
        self.assertIn("--latest", run("--latest", path, cwd=self.tmp, code=2).stderr)

    def test_checks_fail_but_leave_the_report(self):
        log = self.write(
            "a.log", SMALL + artifact("stray", "x") + record({"novel": {}}) + 'junk] {"\n' + SMALL
        )
        self.assertIn("novel", self.report(log, "-v").stderr)
        for flag, cause in (("--strict", "bad-header"), ("--strict-compile-id", "1 artifact with")):
            self.assertIn(cause, self.report(log, flag, "--overwrite", code=1).stderr)
            self.assertTrue((self.out / "index.html").exists())
        self.report(TESTDATA / "train", "--strict", "--strict-compile-id", "--overwrite")

    def test_misuse_writes_nothing(self):
        for flags in (("--latest", "--all-ranks-html"), ("--budget", 1), ("--output=",)):
            done = run(TESTDATA / "train", *flags, cwd=self.tmp, code=2)
            self.assertIn("--help", done.stderr)
        self.assertEqual(os.listdir(self.tmp), [])

    def test_a_browser_opens_only_from_a_terminal_with_a_display(self):
        opened = self.tmp / "opened"
        os.mkfifo(opened)
        self.write("bin/xdg-open", f'#!/bin/sh\necho "$1" > {opened}\n').chmod(0o755)
        reader = os.open(opened, os.O_RDWR)
        leader, terminal = os.openpty()
        log = self.write("a.log", SMALL)
        cases = [("piped", subprocess.DEVNULL, ":9"), ("blind", terminal, "")]
        cases += [("told", terminal, ":9", "--no-browser"), ("shown", terminal, ":9")]
        for name, stdout, display, *flags in cases:
            env = {"PATH": str(self.tmp / "bin"), "DISPLAY": display, "WAYLAND_DISPLAY": ""}
            command = [PROGRAM, log, "-o", self.tmp / name, *flags]
            subprocess.run(command, stdout=stdout, env=environment(env), check=True)
        self.assertEqual(os.read(reader, 4096).decode(), f"{self.tmp.resolve()}/shown/index.html\n")
        for fd in (reader, leader, terminal):
            os.close(fd)


class Safety(Report):
    def test_no_name_leaves_the_report(self):
        names = ["../../escape", str(self.tmp / "escape"), "..", "a\\..\\b", "x" * 5000, "\0\n"]
        log = ""
        for name in names:
            log += artifact(name, "data", frame=(0, 0))
            for kind in ("graph_dump", "dump_file", "optimize_ddp_split_child"):
                log += record({kind: {"name": name}}, "data", frame=(0, 0))
            log += record({"inductor_output_code": {"filename": name}}, "data", frame=(0, 0))
            log += record({"novel": {}, "has_payload": name}) + "\tdata\n"
        run(self.write("evil.log", log), "-o", self.tmp / "a/b/out")
        outside = [name for name in tree(self.tmp) if not name.startswith("a/b/out/")]
        self.assertEqual(outside, ["evil.log"])
        report = self.tmp / "a/b/out"
        listed = json.loads((report / "compile_directory.json").read_text())["[0/0]"]["artifacts"]
        self.assertEqual(len(listed), 5 * len(names))
        for each in listed:
            self.assertEqual((report / each["url"]).resolve().parent.parent, report.resolve())
            self.assertTrue((report / each["url"]).is_file())

    def test_what_may_be_replaced(self):
        log = self.write("a.log", SMALL)
        self.out.mkdir()
        self.report(log)
        self.assertIn("--overwrite", self.report(log, code=2).stderr)
        self.report(TESTDATA / "train", "--overwrite")
        self.report(log, "--overwrite")
        run(log, "-o", self.tmp / "fresh")
        self.assertEqual(tree(self.out), tree(self.tmp / "fresh"))

    def test_the_users_files_stay(self):
        log = self.write("a.log", SMALL)
        self.report(log)
        names = [".git/HEAD", "notes.md", "raw.log", "-_9_0_0/graph_0.txt"]
        for name in names:
            self.write(f"out/{name}", "mine")
        (self.out / "link").symlink_to(self.write("kept/file", "mine").parent)
        self.report(traces("train")[0], "--overwrite")
        self.report(log, "--overwrite")
        self.assertEqual(
            {(self.out / name).read_text() for name in [*names, "link/file"]}, {"mine"}
        )
        self.assertFalse((self.out / "-_1_0_0").exists())
        before = tree(self.out)
        done = self.report(log, "--overwrite", "--keep-raw", code=2)
        self.assertIn("raw.log is not part of the earlier report", done.stderr)
        self.write("out/-_0_0_0/graph_1.txt", "mine")
        done = self.report(log, "--overwrite", code=2)
        self.assertIn("graph_1.txt is not part of the report", done.stderr)
        self.assertEqual(tree(self.out), {**before, "-_0_0_0/graph_1.txt": b"mine"})

    def test_a_report_without_a_list_of_its_files_is_told_by_their_names(self):
        log = self.write("a.log", SMALL)
        run(log, "-o", self.tmp / "fresh")
        for sample, *flags in (("ranks", "--all-ranks-html"), ("train", "--keep-raw"), ("debug",)):
            self.report(TESTDATA / sample, "--overwrite", *flags)
            (self.out / "data/files.txt").unlink()
            self.write("out/notes.md", "mine")
            inner = self.write("out/data/results.csv", "mine")
            self.assertIn("results.csv is not part", self.report(log, "--overwrite", code=2).stderr)
            inner.unlink()
            self.report(log, "--overwrite")
            self.assertEqual(tree(self.out), {**tree(self.tmp / "fresh"), "notes.md": b"mine"})

    def test_the_working_directory_keeps_its_place(self):
        log = self.write("a.log", SMALL)
        self.out.mkdir()
        before = self.out.stat().st_ino
        run(log, "-o", ".", cwd=self.out)
        files = tree(self.out)
        run("-", "-o", ".", "--overwrite", cwd=self.out, stdin=b"no log", code=2)
        self.assertEqual(tree(self.out), files)
        run(log, "-o", ".", "--overwrite", cwd=self.out)
        self.assertEqual((self.out.stat().st_ino, tree(self.out)), (before, files))
        self.assertEqual(list(self.out.glob(".*")), [])

    def test_a_mount_point_is_filled_and_stays_whole_if_that_fails(self):
        self.write("a.log", SMALL)
        self.write("b.log", artifact("graph", "x = 2", frame=(0, 0)))
        script = "mkdir volume out && mount --bind volume out || exit 77\n"
        script += '"$0" a.log -o out && "$0" a.log -o out --overwrite || exit\n'
        script += "mount --bind out/data out/data || exit\n"
        script += '! "$0" b.log -o out --overwrite'
        if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
            self.skipTest("no mount namespaces")
        command = ["unshare", "-rm", "sh", "-c", script, PROGRAM]
        done = subprocess.run(
            command, cwd=self.tmp, env=environment(), capture_output=True, check=False
        )
        if done.returncode == 77:
            self.skipTest("cannot mount")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(b"holds a mount point", done.stderr)
        run("a.log", "-o", "plain", cwd=self.tmp)
        self.assertEqual(tree(self.tmp / "volume"), tree(self.tmp / "plain"))

    def test_what_may_not(self):
        log = self.write("a.log", SMALL)
        self.write("site/index.html", "<h1>Mine</h1>")
        self.write("site/summary.json", "{}")
        before = tree(self.tmp)
        page = ("site/index.html", "--single-file")
        for target, *flags in (("site",), ("site/index.html",), page, (".",)):
            done = run(log, "--overwrite", "-o", target, *flags, cwd=self.tmp, code=2)
            self.assertIn("is not a report", done.stderr)
        self.assertEqual(tree(self.tmp), before)

    def test_a_report_that_holds_the_input_is_never_replaced(self):
        self.report("-", "--keep-raw", stdin=SMALL.encode())
        (self.tmp / "elsewhere").mkdir()
        (self.tmp / "elsewhere/link.log").symlink_to(self.out / "raw.log")
        before = tree(self.out)
        for source in (self.out / "raw.log", self.out, self.tmp / "elsewhere", self.tmp):
            self.assertIn("holds the input", self.report(source, "--overwrite", code=2).stderr)
        done = self.report(TESTDATA / "short", "--baseline", self.out, "--overwrite", code=2)
        self.assertIn("holds the input", done.stderr)
        with open(self.out / "raw.log") as log:
            command = [PROGRAM, "-", "-o", self.out, "--overwrite"]
            done = subprocess.run(command, stdin=log, capture_output=True, check=False)
        self.assertIn(b"holds the input", done.stderr)
        self.assertEqual(tree(self.out), before)


class Failures(Report):
    def setUp(self):
        super().setUp()
        self.report("-", stdin=SMALL.encode())
        self.earlier = tree(self.out)

    def assert_untouched(self):
        self.assertEqual(os.listdir(self.tmp), ["out"])
        self.assertEqual(tree(self.out), self.earlier)

    def test_unusable_input(self):
        self.report("-", "--overwrite", stdin=gzip.compress(b"no log\n"), code=2)
        self.assert_untouched()

    def test_a_failed_write(self):
        for threads in ("1", "2"):
            done = subprocess.run(
                [PROGRAM, traces("train")[0], "-o", self.out, "--overwrite", "--threads", threads],
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000)),
                capture_output=True,
                text=True,
                env=environment(),
                check=False,
            )
            self.assertEqual(done.returncode, 2, done.stderr)
            self.assertIn(f"cannot write {self.out}: File too large; free some space", done.stderr)
            self.assert_untouched()

    def start_and_wait_for_output(self):
        command = [PROGRAM, "-", "-o", self.out, "--overwrite", "--threads", "1", "--keep-raw"]
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(),
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(process.stdin.close)
        self.addCleanup(process.stdout.close)
        process.stdin.write(read(traces("train")[0]))
        process.stdin.flush()
        while process.poll() is None and not list(self.out.glob(".*/*/-_0_0_0")):
            time.sleep(0.01)
        return process

    def test_what_a_killed_job_leaves_is_no_log_and_the_next_run_removes_it(self):
        process = self.start_and_wait_for_output()
        process.kill()
        process.wait()
        (hidden,) = self.out.glob(".*")
        copy = shutil.copytree(hidden, self.tmp / "copy" / hidden.name).parent
        for path in (copy, shutil.make_archive(copy / "packed", "tar", copy, hidden.name)):
            self.assertIn("no PyTorch compile logs", run("summary", path, code=2).stderr)
        shutil.rmtree(copy)
        self.report("-", "--overwrite", stdin=b"no log", code=2)
        self.assert_untouched()

    def test_threads_of_every_kind_count_against_the_limit(self):
        packed = gzip.compress(read(traces("train")[0]) * 3, 0)
        for limit in (1, 2):
            command = [PROGRAM, "-", "-o", self.out, "--overwrite", "--threads", str(limit)]
            with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment()) as process:
                process.stdin.write(packed[:-100])
                process.stdin.flush()
                threads = len(os.listdir(f"/proc/{process.pid}/task"))
                process.stdin.write(packed[-100:])
            self.assertEqual((process.returncode, threads), (0, limit))

    def test_a_run_leaves_alone_what_another_is_writing(self):
        process = self.start_and_wait_for_output()
        self.report("-", "--overwrite", stdin=SMALL.encode())
        process.stdin.close()
        self.assertEqual(process.wait(), 0)
        self.assertEqual((self.out / "raw.log").read_bytes(), read(traces("train")[0]))

    def test_writers_at_once_leave_one_whole_report(self):
        logs = [traces("train")[0], traces("short")[0]]
        whole = []
        for index, log in enumerate(logs):
            run(log, "-o", self.tmp / str(index))
            whole.append(tree(self.tmp / str(index)))
        self.write("out/notes.md", "mine")
        for out in (self.out, self.tmp / "0", self.tmp / "new"):
            with ThreadPoolExecutor(6) as pool:
                jobs = [pool.submit(run, log, "-o", out, "--overwrite") for log in logs * 3]
            for job in jobs:
                job.result()
            self.assertTrue({k: v for k, v in tree(out).items() if k != "notes.md"} in whole)

    def test_what_is_replaced_keeps_its_mode(self):
        log = traces("train")[0]
        for name, command, mode in (
            ("out", ["report", "--overwrite"], 0o770),
            ("page.html", ["report", "--overwrite", "--single-file"], 0o600),
            ("saved.json", ["summary"], 0o666),
        ):
            run(*command, log, "-o", self.tmp / name)
            (self.tmp / name).chmod(mode)
            run(*command, log, "-o", self.tmp / name)
            self.assertEqual((self.tmp / name).stat().st_mode & 0o777, mode)


if __name__ == "__main__":
    main()
