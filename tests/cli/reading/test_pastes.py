"""Messages as people paste them, and what PyTorch prints without TORCH_LOGS."""

import json
import re

from support import Case, compiles, console, findings, main, read, run, summary, truth

RECOMPILE = """Recompiling function forward in /src/net.py:21
    triggered by the following guard failure(s):
    - 0/0: tensor 'x' size mismatch at index 0. expected 8, actual 6
"""
FROM_USER_CODE = """Data-dependent branching
  Explanation: Detected data-dependent branching.

from user code:
   File "/src/net.py", line 10, in gate
    if x.sum() > 0:
"""
WARNING = (
    "/env/site-packages/torch/_dynamo/variables/functions.py:31: UserWarning: Dynamo does not "
    "know how to trace the builtin `zlib.crc32.` This function is either a Python builtin.\n"
)
GLOG = re.compile(r"^([VIW])\d{4} \S+ \d+ \S+\] (?:\[[\d/_]+\] )?(?:\[(__\w+)\] ?)?", re.M)


def paste(text):
    return summary("-", "--strict", stdin=text.encode())


def margin(start, text):
    return "".join(start + line for line in text.splitlines(keepends=True))


def logged(text, rank=None, tags="[0/1] [__recompiles]"):
    prefix = "" if rank is None else f"[rank{rank}]:"
    return margin(f"{prefix}V0312 10:15:02.120000 {41 + (rank or 0)} torch/g.py:28] {tags} ", text)


def places(document, kind):
    return [(each["file"], each["line"]) for each in findings(document, kind)]


class Headers(Case):
    def test_a_whole_console_in_other_formats(self):
        counters = truth("train")["counters"]
        expected = [counters["frames"]["total"], 2, sum(counters["graph_break"].values())]
        text = read(console("train")).decode()
        # Handlers other than PyTorch's put a header on a message's first line only.
        calls = re.split(
            r"^(?=[VIW]\d{4} \S+ \d+ \S+\] (?:\[\S+\] )*(?:Step|Rec|Res|Graph b))", text, flags=re.M
        )
        for header in (
            "",
            "INFO     torch._dynamo.guards:guards.py:5 ",
            "2026-03-14 10:00:00,123 - torch._dynamo.guards - INFO - ",
            "[2026-03-14 10:00:00,123][torch._dynamo.guards][INFO] - ",
        ):
            with self.subTest(header):
                document = paste("".join(header + GLOG.sub("", call) for call in calls))
                totals = document["totals"]
                counts = [totals[key] for key in ("compiles", "recompiles", "graph_breaks")]
                self.assertEqual(counts, expected)
                self.assertIn("size mismatch", findings(document, "recompile")[0]["message"])

    def test_a_second_handler_adds_nothing(self):
        again = "DEBUG    torch._dynamo.guards.__recompiles:guards.py:28 " + RECOMPILE
        self.assertEqual(paste(logged(RECOMPILE) + again)["totals"]["recompiles"], 1)
        self.assertIn("pytest", run("summary", "-", stdin=again.encode()).stderr)

    def test_margins_and_cut_headers(self):
        whole = logged(RECOMPILE)
        forms = [margin(start, RECOMPILE) for start in ("", "    ", "> ", "[0/1] [__recompiles] ")]
        forms += [
            whole[cut:] for cut in range(whole.index("Recompiling")) if whole[cut - 1] in " V/]"
        ]
        forms += [margin(start, whole[30:]) for start in ("    ", "> ")]
        for text in forms:
            with self.subTest(text[:50]):
                document = paste(text)
                self.assertEqual(document["totals"]["recompiles"], 1)
                self.assertEqual(places(document, "recompile"), [("/src/net.py", 21)])
                self.assertIn("size mismatch", findings(document, "recompile")[0]["message"])

    def test_a_start_in_mid_message_is_no_divergence(self):
        text = logged(RECOMPILE, 0) + logged(RECOMPILE, 1)
        for cut in range(0, text.index("[rank1]"), 7):
            with self.subTest(text[cut : cut + 40]):
                document = paste(text[cut:])
                self.assertEqual(findings(document, "rank-divergence"), [])
                self.assertIn(document["totals"]["recompiles"], (1, 2))

    def test_two_ranks_on_one_line(self):
        first, second = (logged(RECOMPILE, rank).splitlines() for rank in (0, 1))
        document = paste("".join(f"{a}{b}\n\n" for a, b in zip(first, second)))
        self.assertEqual([each["totals"]["recompiles"] for each in document["processes"]], [1, 1])
        self.assertEqual(places(document, "recompile"), [("/src/net.py", 21)])


class Tracebacks(Case):
    def test_the_users_line_in_each_form(self):
        raised = "torch._dynamo.exc.Unsupported: " + FROM_USER_CODE
        for text in (raised, margin("E       ", raised), "Unsupported: " + FROM_USER_CODE):
            self.assertEqual(places(paste(text), "failure"), [("/src/net.py", 10)])

    def test_a_backend_error_is_placed_at_its_caller(self):
        inner = "/env/site-packages/torch/_dynamo/output_graph.py"
        error = "BackendCompilerFailed: backend='inductor' raised:\nCppCompileError: no g++\n"
        title = "BackendCompilerFailed      Traceback (most recent call last)\n"
        python = (
            'Traceback (most recent call last):\n  File "/src/a.py", line 7, in main\n    f(x)\n'
        )
        for frames, place in (
            (f'{python}  File "{inner}", line 3, in g\ntorch._dynamo.exc.', ("/src/a.py", 7)),
            (f"{title}Cell In[4], line 2\n----> 2 f(x)\nFile {inner}:3, in g()\n", ("In[4]", 2)),
            (
                f"{title}File /src/a.py:7, in main()\n      6 y = 1\n----> 7 f(x)\n",
                ("/src/a.py", 7),
            ),
            (f"{title}/src/a.py in main()\n      6 y = 1\n----> 7 f(x)\n", ("/src/a.py", 7)),
        ):
            document = paste(frames + error)
            self.assertEqual(places(document, "failure"), [place])
            self.assertIn("raised: CppCompileError: no g++", document["findings"][0]["message"])

    def test_chained_and_repeated_exceptions_are_one_failure(self):
        first, second = "torch._dynamo.exc.Unsupported: a\n", "torch._dynamo.exc.UserError: b\n"
        chain = "The above exception was the direct cause of the following exception:\n"
        for text, count in ((first + chain + second, 1), (first + first, 1), (first + second, 2)):
            self.assertEqual(paste(text)["totals"]["failures"], count)

    def test_another_programs_error_is_not_read(self):
        run("summary", "-", stdin=b"Unsupported: this codec\n- 1/2: done\n", code=2)

    def test_recompile_error_with_or_without_its_log(self):
        raised = "torch._dynamo.exc.RecompileError: " + RECOMPILE
        for text in (raised, logged(RECOMPILE) + raised):
            document = paste(text)
            [only] = compiles(document)
            self.assertEqual((only["function"], only["status"]), ("forward", "failed"))
            self.assertIn("size mismatch", findings(document, "recompile")[0]["message"])


class Printed(Case):
    def test_a_warning_counts_unless_the_break_is_logged(self):
        entry = "Graph break in user code at /src/net.py:4\nReason: zlib.crc32\n"
        for text in (WARNING, WARNING + logged(entry, tags="[0/0] [__graph_breaks]")):
            document = paste(text)
            self.assertEqual(
                (len(document["processes"]), document["totals"]["graph_breaks"]), (1, 1)
            )
            self.assertIn("zlib.crc32", findings(document, "graph-break")[0]["message"])

    def test_explain_gives_its_own_count(self):
        text = """Graph Count: 3
Graph Break Count: 2
Op Count: 3
Break Reasons:
  Break Reason 1:
    Reason: generic_jump TensorVariable()
    User Stack:
      <FrameSummary file /src/net.py, line 6 in step>
      <FrameSummary file /env/site-packages/torch/nn/functional.py, line 9 in relu>
Ops per Graph:
"""
        document = paste(WARNING + text)
        self.assertEqual(document["totals"]["graph_breaks"], 2)
        self.assertIn(("/src/net.py", 6), places(document, "graph-break"))
        teed = paste("".join(f"[default0]:{line}" for line in text.splitlines(keepends=True)))
        self.assertIn(("/src/net.py", 6), places(teed, "graph-break"))

    def test_a_saved_summary_keeps_whether_its_breaks_are_all(self):
        explained = "Graph Count: 2\nGraph Break Count: 1\nOp Count: 3\nBreak Reasons:\n"
        for text, is_partial in ((WARNING, True), (explained, False)):
            for form in ([], ["--compact"]):
                saved = summary("-", *form, stdin=text.encode())
                self.assertEqual("lower bounds" in "".join(saved["notes"]), is_partial)
                again = paste(json.dumps(paste(json.dumps(saved))))
                self.assertEqual((again["notes"], again["warnings"]), (saved["notes"], []))

    def test_compile_times(self):
        timers = truth("generate-2.16")["timers"]
        rows = "".join(f"{name}, {', '.join(map(str, each))}\n" for name, each in timers.items())
        totals = paste(f"TorchDynamo compilation metrics:\nFunction, Runtimes (s)\n{rows}")[
            "totals"
        ]
        self.assert_close(totals["compile_s"], truth("generate-2.16")["phases"]["total_wall_time"])

    def test_benchmarks_add_up(self):
        text = "TIMING: inductor_compile:11.0 backend_compile:17.0 entire_frame_compile:20.0"
        text += " total_wall_time:21.5\n"
        text += "Dynamo produced 3 graphs covering 70 ops with 2 graph breaks (1 unique)\n"
        totals = paste(text * 2)["totals"]
        self.assertEqual((totals["compile_s"], totals["graph_breaks"]), (43, 4))


if __name__ == "__main__":
    main()
