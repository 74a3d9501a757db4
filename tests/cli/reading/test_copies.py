"""What stands twice counts once, and what was split or taken apart is read whole."""

import gzip
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from peers import TLPARSE, needs_tlparse
from support import TESTDATA, Case, console, event, main, read, run, summary, traces

LOGS = (traces("train")[0], traces("errors")[0], console("train"), console("train-2.1"))


def answers(*paths):
    document = summary(*paths)
    totals = {**document["totals"], "compile_s": round(document["totals"]["compile_s"] or 0, 2)}
    matmuls = [(each["key"], each["count"]) for each in document["matmuls"]]
    return totals, matmuls, [each["message"] for each in document["findings"]]


def thirds(path):
    lines = read(path).splitlines(keepends=True)
    cuts = (0, len(lines) * 2 // 7, len(lines) * 5 // 8, len(lines))
    return [b"".join(lines[start:end]) for start, end in zip(cuts, cuts[1:])]


class Copies(Case):
    def check(self, *files):
        """Each file is a string of the letters a, b and c, for the thirds of a log."""
        for log in LOGS:
            parts = dict(zip("abc", thirds(log)))
            paths = [
                self.write(f"{number}.log", b"".join(parts[letter] for letter in letters))
                for number, letters in enumerate(files)
            ]
            with self.subTest(log=log, files=files):
                self.assertEqual(answers(*paths), answers(log))

    def test_in_one_file(self):
        for letters in ("abcabc", "aabc", "abbc", "abcb", "cabc", "bcabc"):
            self.check(letters)

    def test_in_two_files(self):
        for files in (("abc", "abc"), ("a", "abc"), ("b", "abc"), ("abc", "c"), ("bc", "ab")):
            self.check(*files)

    def test_a_rotated_log(self):
        self.check("c", "b", "a")
        first, second, third = thirds(LOGS[0])
        self.write("logs/trace.log.2.gz", gzip.compress(first))
        self.write("logs/trace.log.1.gz", gzip.compress(second))
        self.write("logs/trace.log", third)
        document = summary(self.tmp / "logs", "--strict")
        self.assertEqual(document["stages"], summary(LOGS[0])["stages"])
        run(self.tmp / "logs", "-o", self.tmp / "report")
        self.assertEqual([path.name for path in (self.tmp / "report").glob("process*")], [])
        for form in ("zip", "gztar"):
            archive = shutil.make_archive(self.tmp / form, form, self.tmp / "logs")
            self.assertEqual(answers(archive, "--strict"), answers(LOGS[0]))
            piped = summary("-", "--strict", stdin=Path(archive).read_bytes())
            self.assertEqual(piped["totals"], document["totals"])
            run(archive, "-o", self.tmp / "report", "--overwrite")
            self.assertEqual(list((self.tmp / "report").glob("process*")), [])

    def test_a_recorded_trace_that_is_split_between_two_compiles(self):
        whole = TESTDATA / "pytest-2.16"
        (trace,) = whole.glob("dedicated_log*")
        text, name = read(trace), trace.name.removesuffix(".gz")
        recording = json.loads(read(whole / "recording.json.gz"))
        recording["traces"] = [{"file": name, "lines": text.count(b"\n")}]
        self.write("logs/recording.json", json.dumps(recording))
        begins = re.compile(rb'(?m)^V.*\n\t\{\n\t"name": "dynamo",\n(?:\t.*\n)*?\t"ph": "(.)"')
        cut = [match.start() for match in begins.finditer(text) if match[1] == b"B"][1]
        self.write(f"logs/{name}.aa", text[:cut])
        self.write(f"logs/{name}.ab", text[cut:])
        document = summary(self.tmp / "logs", "--strict")
        self.assertTrue(document["recordings"][0]["whole_traces"])
        self.assertEqual(document["strings"], summary(whole)["strings"])

    def test_winter_time_is_no_copy(self):
        text = event("B", "entire_frame_compile", 7199) + event("E", "entire_frame_compile", 7201)
        log = self.write("a.log", text.replace(" 02:00:01", " 01:00:01"))
        self.assertEqual(summary(log, "--strict")["totals"]["compile_s"], 2)

    def test_a_console_keeps_its_times_when_summer_time_ends(self):
        first, second, third = thirds(console("train"))
        third = re.sub(
            rb"(?m)^(\w\d{4} )(\d\d)", lambda m: b"%s%02d" % (m[1], int(m[2]) - 1), third
        )
        log = self.write("a.log", first + second + third)
        self.assertEqual(answers(log), answers(console("train")))

    def test_a_clock_that_is_set_back_splits_no_compile(self):
        text = event("B", "entire_frame_compile", 65) + event("E", "entire_frame_compile", 67)
        for stamp in (" 00:01:04", " 00:00:07"):
            log = self.write("a.log", text.replace(" 00:01:07", stamp))
            totals = summary(log, "--strict")["totals"]
            self.assertEqual((totals["compiles"], totals["compile_s"]), (1, 2))

    def test_a_console_that_is_cut_in_mid_line_and_repeated(self):
        text, whole = read(console("train")), answers(console("train"))
        for words in (
            b"tracing torch_dynamo_resume",
            b"break) in user code at /tmp",
            b"mat2_dtype",
        ):
            cut = text[: text.rindex(words) + len(words) + 3]
            for between in (b"", b"\n"):
                with self.subTest(words, between=between):
                    self.assertEqual(
                        answers(self.write("a.log", cut + between + text))[:2], whole[:2]
                    )

    def test_vllm_twice(self):
        lines = (
            "10:15:02 [backends.py:1] Dynamo bytecode transform time: 4.00 s",
            "10:15:09 [backends.py:2] Compiling a graph for dynamic shape takes 6.00 s",
            "10:15:12 [monitor.py:3] torch.compile takes 10.00 s in total",
        )
        text = "".join(f"INFO 03-12 {line}\n" for line in lines)
        for texts in ((text * 2,), (text, text)):
            paths = [self.write(f"{number}.log", each) for number, each in enumerate(texts)]
            self.assertEqual(summary(*paths)["totals"]["compile_s"], 10)


class Pastes(Case):
    def messages(self, artifact):
        text = read(console("train")).decode()
        return "".join(re.findall(rf"\[__{artifact}\] (.*\n)", text))

    def test_beside_its_own_log(self):
        for artifact in ("recompiles", "graph_breaks"):
            paste = self.write("paste.txt", self.messages(artifact))
            for log in (console("train"), traces("train")[0]):
                with self.subTest(artifact, log=log):
                    self.assertEqual(answers(paste, log), answers(log))
            with self.subTest(artifact, log="the same file"):
                both = self.write("both.txt", read(paste) + read(console("train")))
                self.assertEqual(answers(both), answers(console("train")))

    def test_of_another_function_adds(self):
        paste = self.write("paste.txt", self.messages("recompiles").replace("forward", "decode"))
        self.assertEqual(summary(paste, console("train"))["totals"]["recompiles"], 4)

    def test_no_break_spaces(self):
        text = self.messages("recompiles")
        copied = self.write("copied.txt", text.replace(" ", "\u00a0"))
        self.assertEqual(answers(copied), answers(self.write("plain.txt", text)))


class SharedLines(Case):
    def test_a_record_after_another_ranks_text(self):
        def ranked(text, rank):
            return "".join(f"[rank{rank}]:{line}" for line in text.splitlines(keepends=True))

        def edge(phase, at, rank):
            return ranked(event(phase, "entire_frame_compile", at, pid=70 + rank), rank)

        message = "I0314 00:00:02.000000 70 torch/_dynamo/x.py:1] hello"
        for before in (edge("E", 2, 0), edge("E", 2, 0) + f"[rank0]:{message}", "[rank0]:loss 1"):
            text = edge("B", 0, 0) + edge("B", 1, 1) + before.rstrip("\n") + edge("E", 4, 1)
            with self.subTest(before[-20:]):
                document = summary(self.write("a.log", text), "--strict")
                self.assertEqual([each["rank"] for each in document["processes"]], [0, 1])
                self.assertEqual(document["processes"][1]["totals"]["compile_s"], 3)

    def test_a_message_after_another_ranks_text(self):
        lines = read(console("ranks")).splitlines(keepends=True)
        text = b"".join(b"[rank7]:loss 1" * line.startswith(b"[rank") + line for line in lines)
        self.assertEqual(answers(self.write("a.log", text)), answers(console("ranks")))


class PartsOfLogs(Case):
    @needs_tlparse
    def test_tlparse_without_its_raw_log(self):
        for sample in ("train", "train-2.5", "errors", "ranks"):
            log, out = self.write("trace.log", read(traces(sample)[0])), self.tmp / sample
            subprocess.run(
                [TLPARSE, log, "-o", out, "--no-browser"], check=True, capture_output=True
            )
            (out / "raw.log").unlink()
            self.assertEqual(answers(out, "--strict"), answers(log))
        with zipfile.ZipFile(self.tmp / "out.zip", "w") as archive:
            for name in ("raw.jsonl", "compile_directory.json"):
                archive.write(out / name, f"out/{name}")
        self.assertIn("unpack", run("summary", self.tmp / "out.zip", code=2).stderr)

    def test_a_payload_outside_tlparses_folder_is_not_read(self):
        self.write("private.txt", "Graph break: hidden from user code at")
        line = {"artifact": {"name": "dynamo_graph_break_reason"}, "frame_id": 0, "thread": 1}
        line |= {"pathname": " torch/_dynamo/x.py", "lineno": 1}
        line |= {"timestamp": "2026-01-01T00:00:00.000000Z", "payload_filename": "../private.txt"}
        records = self.write("out/raw.jsonl", '{"string_table":[null]}\n' + json.dumps(line))
        self.assertNotIn("hidden", json.dumps(summary(records)))
        self.write("out/raw.jsonl", read(records).replace(b"../", b""))
        self.write("out/private.txt", read(self.tmp / "private.txt"))
        self.assertIn("hidden", json.dumps(summary(records)))

    def test_generated_code_under_any_name(self):
        paths = sorted((TESTDATA / "debug").rglob("output_code.py*"))
        for number, path in enumerate(paths):
            self.write(f"code/c{number}.txt", read(path))
            self.write(f"code/copy{number}.py", read(path))
        self.assertTrue(answers(*paths)[1])
        self.assertEqual(answers(self.tmp / "code")[1], answers(*paths)[1])
        self.write("code/trace.log", read(traces("errors")[0]))
        self.assertEqual(answers(self.tmp / "code"), answers(traces("errors")[0]))

    def test_a_console_without_inductors_lines_says_so(self):
        def says_so(path):
            return any("leaves out any backward" in note for note in summary(path)["notes"])

        lines = read(console("train")).splitlines(keepends=True)
        log = self.write("a.log", b"".join(line for line in lines if b"torchinductor" not in line))
        whole = summary(console("train"))["totals"]["compile_s"]
        self.assertLess(summary(log)["totals"]["compile_s"], 0.9 * whole)
        self.assertTrue(says_so(log))
        self.assertFalse(says_so(console("train")))

    def test_an_export_is_no_compile_in_a_console(self):
        self.assertEqual(summary(console("export-2.16"))["processes"][0]["compiles"], [])


if __name__ == "__main__":
    main()
