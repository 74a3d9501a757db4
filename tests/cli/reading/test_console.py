"""Console messages that the recorded samples do not hold, worded as PyTorch's source has them."""

import gzip

from support import Case, compiles, console, findings, main, summary

START = "Step 1: torchdynamo start tracing f /src/m.py:3"


def logged(message, tags="[0/0]", source=1, second=0):
    header = f"W0314 10:00:{second:02}.000000 77 torch/_dynamo/x.py:{source}] {tags}".strip()
    return "".join(f"{header} {line}\n" for line in message.split("\n"))


def read(text):
    return summary("-", "--strict", stdin=text.encode())


class Console(Case):
    def test_a_break_that_is_also_a_warning_counts_once(self):
        stack = '  File "/src/m.py", line 5, in f\n    x.item()'
        warning = logged(
            "Graph break from `Tensor.item()`, consider setting:\n\n"
            f"Graph break: from user code at:\n{stack}"
        )
        entry = logged(
            "Graph break in user code at /src/m.py:5\nReason: Tensor.item\n"
            f"User code traceback:\n{stack}",
            "[0/0] [__graph_breaks]",
            source=2,
        )
        for text in (warning, warning + entry):
            [found] = findings(read(text), "graph-break")
            self.assertEqual((found["count"], found["line"], found["code"]), (1, 5, "x.item()"))

    def test_each_name_of_the_recompile_limit(self):
        for name in ("recompile_limit", "cache_size_limit", "accumulated_cache_size_limit"):
            for tags in ("", "[0/8]"):
                text = f"torch._dynamo hit config.{name} (8)\n   function: 'f' (/src/m.py:3)\n"
                text += "   last reason: n == 7"
                [found] = findings(read(logged(text, tags)), "recompile-limit")
                self.assertEqual(
                    (found["function"], found["line"], found["details"][-1]),
                    ("f", 3, "Last guard: n == 7"),
                )
                self.assertIn(f"{name} (8)", found["message"])

    def test_windows_paths(self):
        text = logged(START.replace("/src/m.py", r"C:\My Code\m.py")).replace(
            "torch/_dynamo/", "C:\\py\\torch\\"
        )
        [found] = compiles(read(text))
        self.assertEqual(
            (found["function"], found["file"], found["line"]), ("f", r"C:\My Code\m.py", 3)
        )

    def test_cuda_graph_skips_logged_or_printed(self):
        skip = "skipping cudagraphs due to cpu device (arg0_1)"
        for text in (
            logged(skip + ". Found from : \n   File x", "[0/0] [__cudagraphs]"),
            skip + "\n",
        ):
            self.assertIn(
                "cpu device (arg0_1)", findings(read(text), "cudagraph-skip")[0]["message"]
            )

    def test_suppressed_errors(self):
        text = "WON'T CONVERT {} /src/m.py line 3 \ndue to: \nTraceback (most recent call last):\n"
        text += (
            "torch._dynamo.exc.BackendCompilerFailed: backend='inductor' raised:\nOSError: no gcc"
        )
        document = read(logged(text.format("f"), "") + logged(text.format("g"), "", second=1))
        [found] = findings(document, "failure")
        self.assertEqual([each["function"] for each in compiles(document)], ["f", "g"])
        self.assertIn("raised: OSError: no gcc", found["message"])

    def test_a_frame_refused_before_tracing_is_no_compile(self):
        text = "WON'T CONVERT {} /src/m.py line 3 \ndue to: \nTraceback (most recent call last):\n"
        text += "torch._dynamo.exc.Unsupported: Attempt to trace generator"
        start = logged(START) + logged("Step 1: torchdynamo done tracing f (RETURN_VALUE)")
        for name, tags, status in (("gen", "", "ok"), ("gen", "[0/0]", "ok"), ("f", "", "failed")):
            [only] = compiles(read(start + logged(text.format(name), tags, second=1)))
            self.assertEqual((only["function"], only["status"]), ("f", status))

    def test_totals_that_the_log_cannot_give_are_unknown(self):
        totals = read(logged("Recompiling function f in /src/m.py:3\n    - 0/0: n == 1", "[0/1]"))[
            "totals"
        ]
        self.assertEqual(
            (totals["recompiles"], totals["compile_s"], totals["graph_breaks"]), (1, None, None)
        )

    def test_an_export_is_no_compile(self):
        document = summary(console("aot-2.16"))
        self.assertEqual(len(compiles(document)), 1)
        self.assertEqual([each["m"] for each in document["matmuls"]], [5, 5])
        exported = logged("create_env") + logged("produce_guards", source=2)
        at_exit = logged("TorchDynamo attempted to trace the following frames: [\n\n]", "", 3)
        self.assertEqual(compiles(read(exported + at_exit)), [])
        cut_compile = logged("produce_guards", source=2)
        self.assertEqual(len(compiles(read(cut_compile + at_exit))), 1)

    def test_cache_bypasses_keep_their_reasons(self):
        text = logged("Bypassing FX Graph Cache because 'Unsupported post grad custom pass'")
        text += logged(
            "Bypassing autograd cache due to: Cannot cache a graph with a hook", source=2
        )
        document = read(text)
        totals = document["totals"]
        self.assertEqual((totals["cache_bypasses"], totals["aot_cache_bypasses"]), (1, 1))
        messages = " ".join(each["message"] for each in findings(document, "cache-bypass"))
        self.assertIn("Unsupported post grad custom pass", messages)
        self.assertIn("Cannot cache a graph with a hook", messages)

    def test_version_2_0_with_its_debug_folder(self):
        folder = "torch_compile_debug/run_2024_03_14_10_00_00_000001-pid_88/aot_torchinductor"
        frame = "<FrameSummary file /src/m.py, line 5 in f>"
        reason = f"GraphCompileReason(reason='generic_jump', user_stack=[{frame}])"
        lines = (
            "Step 1: torchdynamo start tracing f",
            f"COMPILING GRAPH due to {reason}",
            "Step 2: calling compiler function debug_wrapper",
            f"model__4_forward_1 debug trace: /src/{folder}/model__4_forward_1.0",
            "Step 2: done compiler function debug_wrapper",
        )
        header = "[2024-03-14 10:00:0{},000] torch._dynamo.output_graph: [INFO] {}\n"
        self.write("run.log", "".join(header.format(*each) for each in enumerate(lines)))
        self.write(
            f"{folder}/aot_model__9_debug.log", "[a.py:1 DEBUG] ====== Joint graph 4 ======\n"
        )
        document = summary(self.tmp)
        [process], [only] = document["processes"], compiles(document)
        self.assertEqual((process["pid"], process["sources"]), (88, ["console", "debug_graph"]))
        self.assertEqual((only["compile_s"], only["aot_graphs"]), (4, [{"number": 4}]))
        [found] = findings(document, "graph-break")
        self.assertEqual((found["file"], found["line"]), ("/src/m.py", 5))
        self.assertIn("generic_jump", found["message"])

    def test_a_torchscript_call_that_logs_no_graph_counts(self):
        call = (
            "[DEBUG profiling_graph_executor_impl.cpp:1] Running ProfilingGraphExecutorImpl 0x10\n"
        )
        dump = "[DUMP profiling_graph_executor_impl.cpp:2] "
        graph = f"{dump}NoOpt Graph: \n{dump}graph():\n{dump}  return ()\n"
        [executor] = read(call + graph + call + call)["processes"][0]["executors"]
        self.assertEqual((executor["calls"], executor["profiled"]), (3, False))

    def test_torchscript_dumps_without_addresses_are_joined_by_source(self):
        lines = gzip.decompress(console("script").read_bytes()).decode().splitlines(keepends=True)
        dumps = "".join(line for line in lines if "[DEBUG " not in line)
        executors = read(dumps)["processes"][0]["executors"]
        outcomes = [(each["line"], each["optimized"]) for each in executors if each["profiled"]]
        self.assertEqual(outcomes, [(168, True), (172, False)])

    def test_output_code_gives_matmuls_and_size_hints(self):
        code = (
            "Output code: \n"
            "async_compile.wait(globals())\n"
            "def call(args):\n"
            "    arg0_1, arg1_1 = args\n"
            "    assert_size_stride(arg0_1, (s77, 88), (88, 1))\n"
            "    assert_size_stride(arg1_1, (88, 16), (16, 1))\n"
            "    buf0 = empty_strided_cpu((s77, 16), (16, 1), torch.float32)\n"
            "    extern_kernels.mm(arg0_1, arg1_1, out=buf0)\n"
            "\n"
            "def get_args():\n"
            "    from torch._dynamo.testing import rand_strided\n"
            "    arg0_1 = rand_strided((70, 88), (88, 1), device='cpu', dtype=torch.float32)\n"
            "    arg1_1 = rand_strided((88, 16), (16, 1), device='cpu', dtype=torch.float32)"
        )
        [only] = compiles(read(logged(code, "[0/0] [__output_code]")))
        shapes = [
            (each["key"], each["m"], each["dtype"], each["layout"]) for each in only["matmuls"]
        ]
        self.assertEqual(shapes, [("aten.mm_s77_16_88", 70, "float32", "NN")])


if __name__ == "__main__":
    main()
