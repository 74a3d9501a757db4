"""Tuning, CUDA graphs and crashes. The samples come from the programs in tests/remedies/start."""

import json

from support import TESTDATA, Case, event, findings, main, read, record, run, summary

H100 = TESTDATA / "h100-start"
HEADER = "W0611 09:14:02.118000 4102 torch/_inductor/cudagraph_utils.py:358] [__cudagraphs] "
TABLE = "AUTOTUNE mm(8x8, 8x8)\n  mm 0.2000 ms 100.0% \n{}\n"


def of_text(text):
    return summary("-", "--strict", stdin=text.encode())


def advice(document):
    return {each["advice"]: each for each in document["findings"]}


def main_problem(document):
    return document["findings"][document["headline"]["finding"]]


def span(name, start, end, frame=None):
    return event("B", name, start, frame) + event("E", name, end, frame)


def one_second_compile(inner=""):
    return event("B", "entire_frame_compile", 0) + inner + event("E", "entire_frame_compile", 1)


class Tuning(Case):
    def test_coordinate_descent_is_part_of_the_wait_and_not_of_compile_time(self):
        document = summary(H100 / "decode-descent.log.gz", "--strict")
        totals, found = document["totals"], main_problem(document)
        self.assertEqual(found["advice"], "coordinate-descent")
        self.assert_close(found["cost_s"], 9.94)  # PyTorch's own timer
        self.assert_close(totals["wait_s"], 28.4, share=0.02)  # the program's own clock
        self.assert_close(sum(document["wait_stages"].values()), totals["wait_s"], share=1e-6)
        self.assert_close(sum(document["stages"].values()), totals["compile_s"], share=1e-6)
        self.assertNotIn("autotune", document["stages"])
        self.assertIn("of the wait", document["headline"]["label"])
        self.assertRegex(
            run("summary", H100 / "decode-descent.log.gz").stdout, "Autotuning +10.36 s"
        )

    def test_a_compact_summary_keeps_the_stages_and_the_finding(self):
        saved = of_text(run("summary", H100 / "decode-descent.log.gz", "--compact").stdout)
        self.assert_close(advice(saved)["coordinate-descent"]["cost_s"], 9.94)
        self.assert_close(saved["wait_stages"]["autotune"], 10.36)

    def test_the_console_s_tables_agree_with_the_trace_and_count_once(self):
        trace, console = H100 / "tuning.log.gz", H100 / "tuning-console.log.gz"
        for paths in ([trace], [console], [trace, console]):
            self.assert_close(advice(summary(*paths))["max-autotune"]["cost_s"], 0.3302 + 9.3697)
        self.assertEqual(summary(trace, console)["totals"], summary(trace)["totals"])
        totals = summary(console)["totals"]
        self.assertEqual((totals["compile_s"], totals["wait_s"]), (None, 9.6999))

    def test_each_wording_of_a_table_s_last_line(self):
        for line, seconds in (
            ("SingleProcess AUTOTUNE takes 4.5000 seconds", 4.5),
            (
                "SubProcess AUTOTUNE benchmarking takes 2.0000 seconds and 3.0000 seconds "
                "precompiling",
                5,
            ),
            (
                "[rank1]:SingleProcess AUTOTUNE benchmarking takes 2.0000 seconds and 3.0000 "
                "seconds "
                "precompiling for 20 choices and 1.5000 seconds prescreening",
                6.5,
            ),
        ):
            found = main_problem(of_text(TABLE.format(line)))
            self.assertEqual((found["advice"], found["cost_s"]), ("max-autotune", seconds))

    def test_tables_are_inside_the_console_s_compile_time(self):
        def step(second, text):
            return f"I0611 09:14:{second:02}.000000 41 torch/_dynamo/a.py:5] [0/0] Step 1: {text}\n"

        log = step(0, "torchdynamo start tracing f m.py:1") + step(
            2, "calling compiler function inductor"
        )
        log += TABLE.format("SingleProcess AUTOTUNE takes 20.0000 seconds")
        document = of_text(log + step(30, "done compiler function inductor"))
        self.assertEqual((document["totals"]["compile_s"], document["totals"]["wait_s"]), (30, 30))
        self.assertEqual(document["wait_stages"]["autotune"], 20)

    def test_a_copy_of_a_console_adds_nothing(self):
        log = TABLE.format("SingleProcess AUTOTUNE takes 4.5000 seconds")
        copies = self.write("a.log", log), self.write("b.log", "epoch 1\n" + log)
        self.assertEqual(summary(*copies)["totals"]["wait_s"], 4.5)

    def test_loading_cached_autotuners_is_no_tuning(self):
        loading = span("TritonBundler.load_cached_static_autotuners", 0, 1, (0, 0))
        self.assertEqual(of_text(one_second_compile(loading))["stages"], {"cache": 1})


class CudaGraphs(Case):
    def test_each_real_warning(self):
        for sample, key, words, line in (
            ("pending-backward", "cudagraph-pending-backward", "no_grad", None),
            ("many-sizes", "cudagraph-many-sizes", "Pad", None),
            ("cpu-input", "cudagraph-cpu-tensor", "before the call", 52),
            ("decode-skipped", "cudagraph-mutated-input", "mark_static_address", 29),
        ):
            found = main_problem(summary(H100 / f"{sample}-console.log.gz"))
            self.assertEqual((found["advice"], found["line"]), (key, line))
            self.assertIn(words, found["remedy"])

    def test_each_wording_of_a_reason(self):
        skip = "skipping cudagraphs due to "
        for message, key in (
            (skip + "input mutation", "cudagraph-mutated-input"),
            (skip + "['mutated inputs']", "cudagraph-mutated-input"),
            (skip + "['non-cuda device in graph']", "cudagraph-cpu-tensor"),
            (
                skip
                + "multiple devices: device(type='cuda', index=0), device(type='cuda', index=1)",
                "cudagraph-several-gpus",
            ),
            (skip + "no GPU ops", "cudagraph-no-gpu-work"),
            (
                skip
                + "disabling cudagraphs due to incompatible op aten._local_scalar_dense.default",
                "cudagraph-reads-value",
            ),
            (
                skip + "disabling cudagraphs due to incompatible op aten.index_put_.default",
                "cudagraph-unsafe-op",
            ),
            (skip + "control flow operator: torch.cond.", "cudagraph-control-flow"),
            (skip + "['complex memory overlap']", "cudagraph-overlapping-input"),
            (
                skip
                + "cudagraph capture requires the caching allocator; current allocator is uncached",
                "cudagraph-allocator",
            ),
            (
                skip + "graph with symbolic shapes inputs and "
                "config.triton.cudagraph_skip_dynamic_graphs=True.",
                "cudagraph-by-setting",
            ),
            (
                "skipping cudagraph due to function 0 exceeding max re-recording limit (=128) "
                "on cudagraph node None due to static input data pointer changed.",
                "cudagraph-moved-input",
            ),
            ("cudagraph partition due to DeviceCopy ops", "cudagraph-cpu-tensor"),
            ("cudagraph partition due to unbacked binding ops", "cudagraph-reads-value"),
            ("cudagraph partition due to CUDAGraph-unsafe custom ops", "cudagraph-partition-op"),
            (
                "a.py:3306: UserWarning: Unable to hit fast path of CUDAGraphs because outputs "
                "from a previous step still require backward. Ensure backward() is invoked",
                "cudagraph-pending-backward",
            ),
        ):
            for header in ("", HEADER):
                with self.subTest(header + message):
                    document = of_text(header + message + "\n")
                    [found] = document["findings"]
                    self.assertEqual(found["advice"], key)
                    is_skip = message.startswith("skipping")
                    self.assertEqual(
                        found["kind"], "cudagraph-skip" if is_skip else "cudagraph-overhead"
                    )
                    self.assertEqual(of_text(json.dumps(document))["findings"], [found])

    def test_a_stack_that_starts_on_the_message_s_line(self):
        [found] = of_text(
            "skipping cudagraphs due to disabling cudagraphs due to incompatible op aten.nonzero"
            ' Found from   File "/src/m.py", line 7, in f\n    y = x[x > 0]\n'
        )["findings"]
        self.assertEqual((found["line"], found["code"]), (7, "y = x[x > 0]"))
        self.assertTrue(found["message"].endswith(": incompatible op aten.nonzero"))

    def test_no_edit_is_asked_for_in_a_library(self):
        [found] = of_text(
            "skipping cudagraphs due to cpu device (arg1_1). Found from :\n"
            '   File "/env/site-packages/diffusers/rope.py", line 193, in forward\n'
        )["findings"]
        self.assertEqual(found["advice"], "cudagraph-in-library")

    def test_recording_again_without_a_warning(self):
        found = advice(summary(H100 / "moved-parameter.log.gz"))["cudagraph-recorded-again"]
        self.assertIn("49 CUDA graphs were recorded for 1 ", found["message"])
        followed = summary(H100 / "moved-parameter-followed.log.gz")
        self.assertEqual(findings(followed, "cudagraph-overhead"), [])

    def test_recording_can_be_the_main_problem(self):
        log = one_second_compile() + "".join(
            span("CUDAGraphNode.record", n, n + 1) for n in (2, 4, 6)
        )
        document = of_text(log)
        self.assertEqual(main_problem(document)["advice"], "cudagraph-recording")
        self.assertEqual(document["wait_stages"], {"dynamo": 1, "cudagraphs": 3})

    def test_a_warning_that_names_no_process_is_kept_beside_several_traces(self):
        for rank in (0, 1):
            start = record({"dynamo_start": {"stack": []}}, frame=(0, 0), pid=7 + rank, rank=rank)
            self.write(f"rank_{rank}.log", start)
        self.write("console.log", read(H100 / "pending-backward-console.log.gz"))
        self.assertIn("cudagraph-pending-backward", advice(summary(self.tmp)))


class Crashes(Case):
    def test_a_crash_comes_before_any_saving(self):
        document = summary(H100 / "tuning.log.gz", H100 / "overwritten-console.log.gz")
        found = main_problem(document)
        self.assertEqual(document["headline"]["label"], "Main problem: crash")
        self.assertEqual((found["advice"], found["line"]), ("crash-output-overwritten", 37))
        self.assertIn("The tensor was made at gpu.py:33.", found["details"])
        self.assertEqual(of_text(json.dumps(document))["findings"], document["findings"])

    def test_under_generate_the_place_is_not_inductor_s_file(self):
        found = main_problem(summary(H100 / "generate-naive-console.log.gz"))
        self.assertEqual(found["advice"], "crash-generate-overwritten")
        self.assertTrue(found["file"].endswith("/generate.py"))

    def test_errors_of_autograd_and_of_a_custom_op(self):
        found = advice(summary(TESTDATA / "start-2.16/crashes-console.log.gz"))
        self.assertEqual(
            set(found), {"crash-donated-buffer", "crash-double-backward", "crash-wrong-stride"}
        )

    def test_only_compiled_code_is_blamed(self):
        def raised(file, error):
            log = f'Traceback (most recent call last):\n  File "{file}", line 3, in f\n{error}\n'
            return set(advice(of_text(one_second_compile() + log)))

        capturing = "RuntimeError: CUDA error: operation not permitted when stream is capturing"
        trees = "/env/site-packages/torch/_inductor/cudagraph_trees.py"
        self.assertEqual(raised(trees, capturing), {"crash-while-recording"})
        self.assertEqual(raised("/src/own_graphs.py", capturing), set())
        self.assertEqual(raised(trees, "RuntimeError: CUDA out of memory"), set())
        gradient = (
            "RuntimeError: Error: accessing gradient tensor output of CUDAGraphs that has been"
        )
        self.assertEqual(raised("/src/m.py", gradient), {"crash-gradient-overwritten"})

    def test_a_kind_from_a_later_release(self):
        saved = run("summary", H100 / "overwritten-console.log.gz", "--format", "json").stdout
        later = saved.replace('"output_overwritten"', '"new"').encode()
        self.assertEqual(main_problem(summary("-", stdin=later))["advice"], "crash-other")

    def test_an_error_that_the_program_survived_is_no_crash(self):
        self.write("console.log", read(H100 / "overwritten-console.log.gz"))
        self.write(
            "recording.json", '{"format": "pt2scope-recording", "version": 1, "exit_status": 0}'
        )
        found = main_problem(summary(self.tmp))
        self.assertNotIn("crash", found)
        self.assertIn("caught an error", found["message"])


if __name__ == "__main__":
    main()
