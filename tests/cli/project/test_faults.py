"""Every allocation and every write fails in turn, and limits are met with little memory."""

# ctest labels: release

import gzip
import itertools
import resource
import subprocess
import zlib
from pathlib import Path

from support import PROGRAM, Case, artifact, damage, event, main, record, run, summary

INJECTOR = Path(PROGRAM).parent / "tests/libinject.so"
FRAME = "entire_frame_compile"
SMALL_LOG = (
    event("B", FRAME, 0)
    + artifact(
        "dynamo_graph_break_reason", "Graph break in user code at a.py:1\nReason: r", frame=(0, 0)
    )
    + event("E", FRAME, 1)
)
MIB = 1 << 20


class Faults(Case):
    def tree(self):
        """Leaves out what a run that had no memory could not remove."""
        paths = [path for path in (self.tmp / "out").rglob("*") if "-partial-" not in str(path)]
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def fail_each(self, kind, lasts, *args):
        """A run either fails and leaves the earlier output whole, or gets by and is complete."""
        log, mark = self.write("small.log.gz", gzip.compress(SMALL_LOG.encode())), self.tmp / "mark"
        (self.tmp / "out").mkdir(exist_ok=True)
        command = [args[0], log, *args[1:], "--threads", 1]
        printed = run(*command, cwd=self.tmp / "out").stdout
        whole, entries = self.tree(), sorted((self.tmp / "out").iterdir())
        for call in itertools.count(1):
            env = {
                "LD_PRELOAD": str(INJECTOR),
                "FAIL": kind,
                "FAIL_AT": str(call),
                "FAIL_MARK": str(mark),
            }
            done = run(
                *command,
                code=(0, 2),
                cwd=self.tmp / "out",
                env={**env, **({"FAIL_LASTS": "1"} if lasts else {})},
            )
            if not mark.exists():
                break
            mark.unlink()
            where = f"{kind} {call} of {args}"
            if done.returncode:
                self.assertRegex(
                    done.stderr, "(?i)memory" if kind == "alloc" else "No space left", where
                )
            else:
                self.assertEqual(done.stdout, printed, where)
            self.assertTrue(self.tree() == whole, where)
        self.assertGreater(call, 1)
        self.assertEqual(sorted((self.tmp / "out").iterdir()), entries)
        self.assertEqual(list(self.tmp.rglob(".pt2scope-*")), [])

    def test_allocations(self):
        self.fail_each("alloc", False, "summary")
        self.fail_each("alloc", True, "summary", "--compact", "-o", "baseline.json")

    def test_allocations_of_a_report(self):
        self.fail_each("alloc", True, "report", "--overwrite")

    def test_writes(self):
        for lasts in (False, True):
            self.fail_each("write", lasts, "summary", "--compact", "-o", "baseline.json")
            self.fail_each("write", lasts, "report", "--overwrite", "--keep-raw")
            self.fail_each("write", lasts, "timeline")

    def kill_at_each_rename(self, check):
        """Replaces a report, and calls `check` with the files that the two reports have."""
        old, new = self.write("old.log", SMALL_LOG), self.write("new.log", SMALL_LOG * 2)
        out = self.tmp / "out"
        whole = []
        for log in (new, old):
            run(log, "-o", out, "--overwrite")
            whole.append(self.tree())
        env = {"LD_PRELOAD": str(INJECTOR), "FAIL": "rename", "FAIL_MARK": str(self.tmp / "mark")}
        for call in itertools.count(1):
            env["FAIL_AT"] = str(call)
            if not run(new, "-o", out, "--overwrite", env=env, code=(0, -9)).returncode:
                break
            check(whole)
            run(old, "-o", out, "--overwrite")
            self.assertEqual(list(self.tmp.rglob(".pt2scope-*")), [])
        self.assertGreater(call, 3)

    def test_a_kill_leaves_one_whole_report(self):
        self.kill_at_each_rename(lambda whole: self.assertTrue(self.tree() in whole))

    def test_a_kill_among_the_users_files_leaves_no_index_until_the_next_run(self):
        def check(whole):
            self.assertTrue(self.tree() in whole or not (self.tmp / "out/index.html").exists())
            run("-", "-o", self.tmp / "out", "--overwrite", stdin=b"no log", code=2)
            self.assertTrue(self.tree() in whole)

        run("-", "-o", self.tmp / "out", stdin=SMALL_LOG.encode())
        self.write("out/notes.md", "mine")
        self.kill_at_each_rename(check)


class Limits(Case):
    def limited(self, pieces, *, code=0, memory=512 * MIB):
        """Summarizes a gzip file made of `pieces`, with the address space limited."""
        packer = zlib.compressobj(1, wbits=31)
        path = self.write("big.log.gz", b"".join(map(packer.compress, pieces)) + packer.flush())
        done = subprocess.run(
            [PROGRAM, "summary", path],
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)),
        )
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stdout + done.stderr

    def test_an_endless_line(self):
        line = [b"x" * MIB] * 600
        self.assertIn("over the size limit", self.limited(line, code=2))
        output = self.limited([*line, b"\n", SMALL_LOG.encode()])
        self.assertRegex(output, "(?s)1 compile.*line-too-long")

    def test_an_endless_payload(self):
        start = record({"chromium_event": {}}, "").encode()
        output = self.limited([start, *[b"\t" + b"x" * MIB + b"\n"] * 300, SMALL_LOG.encode()])
        self.assertRegex(output, "(?s)1 compile.*payload-too-large")

    def test_large_payloads_and_lines_are_within_the_limits(self):
        text = event("B", FRAME, 0, args={"config": ["x" * (10 * MIB)] * 10}) + event("E", FRAME, 2)
        output = self.limited([text.encode()])
        self.assertIn("Compile time: 2.00 s", output)
        self.assertNotIn("Damage", output)

    def test_deep_nesting(self):
        deep = record({"chromium_event": {}}, "[" * 100000) + record({"x": 0}).replace(
            "0}", "[" * 100000
        )
        self.assertEqual(
            damage(summary("-", stdin=(SMALL_LOG + deep).encode())),
            {"bad-payload": 1, "bad-json": 1},
        )

    def test_deep_spans_survive_a_saved_summary(self):
        text = event("B", FRAME, 0) + "".join(event("B", "deep", n / 1000) for n in range(5000))
        saved = run("summary", "-", "--format", "json", stdin=text.encode()).stdout
        self.assertIn("span-too-deep x4601", run("summary", "-", stdin=saved.encode()).stdout)

    def test_packing_without_end(self):
        data = SMALL_LOG.encode()
        for _ in range(20):
            data = gzip.compress(data)
        self.assertIn("layers deep", run("summary", "-", stdin=data, code=2).stderr)


if __name__ == "__main__":
    main()
