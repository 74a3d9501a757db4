"""What the tests of the built program share. Run one with `./dev test -R cli_NAME`."""

import fcntl
import gzip
import hashlib
import json
import os
import pty
import struct
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
PROGRAM = os.environ.get("PT2SCOPE", str(ROOT / "build/pt2scope"))
CORPUS = Path(os.environ.get("PT2SCOPE_CORPUS") or ROOT.parent / "shared/corpus")
SANITIZER_EXIT = 99

needs_corpus = unittest.skipUnless(
    (CORPUS / "expected.json").exists(), "no corpus: set PT2SCOPE_CORPUS"
)


def environment(extra=None):
    options = f"exitcode={SANITIZER_EXIT}"
    sanitizers = dict.fromkeys(("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"), options)
    return {**os.environ, "LC_ALL": "C.UTF-8", **sanitizers, **(extra or {})}


def run(*args, code=0, stdin=b"", env=None, cwd=None):
    """Runs the program, checks its exit code (one, or any of several) and decodes its output."""
    done = subprocess.run(
        [PROGRAM, *map(str, args)],
        input=stdin,
        capture_output=True,
        env=environment(env),
        cwd=cwd,
        timeout=300,
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    if done.returncode not in (code if isinstance(code, tuple) else (code,)):
        raise AssertionError(f"{args} exited {done.returncode}, not {code}:\n{done.stderr}")
    return done


def on_terminal(*args, columns=80, env=None):
    leader, follower = pty.openpty()
    fcntl.ioctl(follower, termios.TIOCSWINSZ, struct.pack("HHHH", 50, columns, 0, 0))
    settings = environment({"TERM": "xterm", "NO_COLOR": "", **(env or {})})
    with subprocess.Popen([PROGRAM, *map(str, args)], stdout=follower, env=settings):
        os.close(follower)
        output = b""
        try:
            while chunk := os.read(leader, 65536):
                output += chunk
        except OSError:
            pass
    os.close(leader)
    return output.decode()


def summary(*args, **options):
    return json.loads(run("summary", "--format", "json", *args, **options).stdout)


def compiles(document):
    return [each for process in document["processes"] for each in process["compiles"]]


def findings(document, kind):
    return [finding for finding in document["findings"] if finding["kind"] == kind]


def damage(document):
    return {entry["kind"]: entry["count"] for entry in document["damage"]}


def walk(spans):
    for span in spans:
        yield span
        yield from walk(span["children"])


def truth(sample):
    """What PyTorch itself counted while the sample was recorded."""
    return json.loads((TESTDATA / "truth" / f"{sample}.json").read_text())


def read(path):
    data = Path(path).read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def traces(sample):
    return sorted((TESTDATA / sample / "trace").iterdir())


def console(sample):
    return TESTDATA / sample / "console.log.gz"


def record(body, payload=None, *, at=0.0, frame=None, pid=77, day="0314", **envelope):
    """One record as PyTorch writes it, `at` seconds after midnight. `frame` is (id, compile id)."""
    fields = {**body, **envelope}
    if frame:
        fields = {"attempt": 0, **fields, "frame_id": frame[0], "frame_compile_id": frame[1]}
    if payload is not None:
        fields["has_payload"] = hashlib.md5(payload.encode()).hexdigest()
    clock = f"{int(at // 3600):02}:{int(at // 60 % 60):02}:{at % 60:09.6f}"
    text = f"V{day} {clock} {pid} torch/_dynamo/utils.py:1] {json.dumps(fields)}\n"
    if payload is not None:
        text += "\t" + payload.replace("\n", "\n\t") + "\n"
    return text


def event(phase, name, at, frame=(0, 0), args=None, **options):
    payload = {"name": name, "ts": 1.7e15 + at * 1e6, "args": args, "ph": phase, "tid": 0, "pid": 0}
    return record(
        {"chromium_event": {}}, json.dumps(payload, indent=0), at=at, frame=frame, **options
    )


def artifact(name, payload, **options):
    return record({"artifact": {"name": name, "encoding": "string"}}, payload, **options)


def json_artifact(name, value, **options):
    return record({"artifact": {"name": name, "encoding": "json"}}, json.dumps(value), **options)


class Case(unittest.TestCase):
    maxDiff = 4000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.tmp = Path(folder.name)

    def write(self, name, data):
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def assert_close(self, actual, expected, share=0.01, margin=0.0):
        self.assertAlmostEqual(actual, expected, delta=max(abs(expected) * share, margin))


def main():
    """Exits 77, which ctest shows as a skip, when every test was skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
