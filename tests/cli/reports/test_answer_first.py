"""What the terminal opens with, what it leaves out, and the brief summary."""

import json
import shlex

from support import (
    TESTDATA,
    Case,
    artifact,
    event,
    findings,
    main,
    on_terminal,
    record,
    run,
    summary,
)

SKIP = "skipping cudagraphs due to mutated inputs (2 instances)\n"


def compiled(number, seconds, guard=None, line=3, **metrics):
    frame, start = (0, number), 1000 * number
    stack = [{"filename": "/src/m.py", "line": line, "name": "f"}]
    return (
        (
            artifact("recompile_reasons", f"0/{number - 1}: {guard}", frame=frame, at=start)
            if guard
            else ""
        )
        + record({"dynamo_start": {"stack": stack}}, at=start, frame=frame)
        + event("B", "entire_frame_compile", start, frame)
        + event("E", "entire_frame_compile", start + seconds, frame)
        + record(
            {"compilation_metrics": {"pytorch_version": "2.16.0", **metrics}},
            at=start + seconds,
            frame=frame,
        )
    )


def resized(seconds, name="x", actual=3, line=3, **metrics):
    guard = f"tensor '{name}' size mismatch at index 0. expected 2, actual {actual}"
    return compiled(0, seconds, line=line) + compiled(1, seconds, guard, line, **metrics)


def label(log):
    return summary("-", stdin=log.encode())["headline"]["label"]


def brief(*args, **options):
    return json.loads(run("summary", "--brief", "--format", "json", *args, **options).stdout)


class Headline(Case):
    def test_the_terminal_opens_with_the_problem_and_its_remedy(self):
        document = summary(TESTDATA / "train")
        opening, rest = run("summary", TESTDATA / "train").stdout.split("\n\n", 1)
        self.assertTrue(opening.startswith(document["headline"]["label"]))
        for part in ("title", "remedy"):
            self.assertIn(document["headline"][part], opening)
        self.assertNotIn(document["headline"]["title"], rest)

    def test_a_fraction_of_a_second_never_leads(self):
        self.assertIn("recompile", label(resized(5)))
        self.assertEqual(label(resized(0.4)), "Where the time goes")

    def test_a_skip_leads_unless_the_wait_is_long(self):
        self.assertIn("cudagraph skip", label(resized(5, cudagraph_skip_reason=SKIP)))
        self.assertIn("recompile", label(resized(100, cudagraph_skip_reason=SKIP)))

    def test_more_cores_never_lead(self):
        log = (
            event("B", "entire_frame_compile", 0)
            + event("B", "async_compile.wait", 1)
            + event("E", "async_compile.wait", 9)
            + event("E", "entire_frame_compile", 9)
        )
        code = "".join(f"k{n} = async_compile.triton('')\n" for n in range(4))
        log += record(
            {"inductor_output_code": {}}, "async_compile = AsyncCompile()\n" + code, frame=(0, 0)
        )
        config = {"dynamo_config": "{}", "inductor_config": '{"compile_threads": 1}'}
        document = summary(
            "-", stdin=(log + record({"compilation_metrics": config}, frame=(0, 0))).encode()
        )
        self.assertEqual(document["findings"][0]["advice"], "kernels-in-turn")
        self.assertIsNone(document["headline"]["finding"])

    def test_the_failure_that_ended_the_program_leads(self):
        self.write(
            "t.log",
            compiled(0, 50, fail_type="A", fail_reason="suppressed")
            + compiled(1, 1, fail_type="B", fail_reason="raised"),
        )
        for status, words in ((0, "suppressed"), (1, "raised")):
            self.write(
                "recording.json",
                json.dumps({"format": "pt2scope-recording", "version": 1, "exit_status": status}),
            )
            self.assertIn(words, summary(self.tmp)["headline"]["title"])


class Routine(Case):
    def test_a_miss_on_a_cold_run_is_only_for_scripts(self):
        cold = TESTDATA / "cache-cold"
        self.assertNotIn("cache-miss", run("summary", cold).stdout + json.dumps(brief(cold)))
        self.assertTrue(findings(summary(cold), "cache-miss")[0]["routine"])
        run("summary", cold, "--fail-on", "cache-miss", code=1)
        self.assertIn("Cache miss", run("summary", cold, "--baseline", TESTDATA / "train").stdout)

    def test_a_cpu_job_hears_nothing_of_estimates(self):
        self.assertTrue(findings(summary(TESTDATA / "matmuls"), "estimate-missing"))
        self.assertNotIn("estimate-missing", run("summary", TESTDATA / "matmuls").stdout)
        self.assertIn("only for a GPU", run("matmuls", TESTDATA / "matmuls").stdout)


class Brief(Case):
    def test_one_screen(self):
        for sample in ("train", "errors", "ranks", "blocks-2.16", "generate-2.16", "killed"):
            lines = on_terminal("summary", "--brief", TESTDATA / sample, columns=100).splitlines()
            self.assertLessEqual(len(lines), 22, sample)

    def test_json(self):
        full, document = summary(TESTDATA / "train"), brief(TESTDATA / "train", "--top", 2)
        first = document["findings"][0]
        self.assertEqual(
            (document["format"], document["totals"]), ("pt2scope-brief", full["totals"])
        )
        self.assertEqual(first["message"], full["headline"]["title"])
        self.assertEqual(first["fix"]["remedy"], full["headline"]["remedy"])
        self.assertIn("dynamic_sources", first["fix"]["python"])
        self.assertEqual(first["place"]["function"], "forward")
        everything = brief(TESTDATA / "train", "--top", 99)["findings"]
        self.assertEqual(len(document["findings"]) + document["findings_left_out"], len(everything))
        self.assertEqual(len({each["key"] for each in everything}), len(everything))

    def test_a_key_outlives_times_values_and_lines(self):
        def key(log):
            return brief("-", stdin=log.encode())["findings"][0]["key"]

        known = key(resized(5))
        self.assertEqual(key(resized(9, actual=7, line=40)), known)
        self.assertNotEqual(key(resized(5, name="y")), known)
        for log, code in (
            (resized(9, actual=7), 1),
            (resized(5, name="y"), 0),
            (compiled(0, 5), 0),
        ):
            run("summary", "-", "--fail-on", known, stdin=log.encode(), code=code)

    def test_the_command_that_verifies(self):
        def verify(*command):
            recording = {
                "format": "pt2scope-recording",
                "version": 1,
                "exit_status": 0,
                "command": command,
            }
            self.write("run/recording.json", json.dumps(recording))
            return shlex.split(brief(self.tmp / "run")["findings"][0]["verify"])

        self.write("run/t.log", resized(5))
        words = verify("/it's my/python", "a.py")
        self.assertEqual(
            words[:3] + words[4:],
            ["pt2scope", "record", "--fail-on", "--", "/it's my/python", "a.py"],
        )
        self.assertEqual(
            verify("python", "a.py", "--token", "abcdef123", "--steps=20", "-v")[5:],
            ["python", "a.py", "--token", "${VALUE_1:?}", "--steps=${VALUE_2:?}", "-v"],
        )
        self.assertEqual(verify()[-2:], ["--", "COMMAND"])
        copy = 'cp "$0" "$TORCH_TRACE/dedicated_log_torch_trace_a.log"'
        for log, code in ((resized(5), 1), (compiled(0, 5), 0)):
            done = run(
                *words[1:5], "sh", "-c", copy, self.write("next.log", log), cwd=self.tmp, code=code
            )
            self.assertNotIn("Heaviest phases", done.stderr)

    def test_misuse(self):
        for options in (("--brief", "--compact"), ("--fail-on", "recompile:12")):
            run("summary", TESTDATA / "train", *options, code=2)


if __name__ == "__main__":
    main()
