"""aot_compile, generate and vLLM's start-up log."""

import json

from support import TESTDATA, Case, compiles, console, event, main, record, run, summary, truth

CACHE = "/home/u/.cache/vllm/torch_compile_cache/0a1b/rank_{}_0/backbone"


def vllm(*messages, worker=""):
    """Lines as vllm/logger.py formats them, worded as in vllm/compilation."""
    return "".join(f"{worker}INFO 05-14 08:20:08 [backends.py:5] {each}\n" for each in messages)


def cold(dynamo, backend, total, verb="takes"):
    return (
        f"Dynamo bytecode transform time: {dynamo:.2f} s",
        f"Compiling a graph for compile range (1, 2048) takes {backend:.2f} s",
        f"torch.compile {verb} {total:.2f} s in total",
    )


def read(text):
    return summary("-", "--strict", stdin=text.encode())


class Recordings(Case):
    def test_aot_compile_is_one_compile_of_pytorchs_own_time(self):
        [expected] = truth("serve-2.16")["timers"]["fullgraph_capture"]
        for path in (TESTDATA / "serve-2.16", TESTDATA / "serve-2.16/trace"):
            document = summary(path, "--strict")
            [only] = compiles(document)
            self.assertEqual((only["id"], only["status"]), ("0/0", "ok"))
            self.assert_close(document["totals"]["compile_s"], expected, share=0.001)
            self.assertEqual((document["totals"]["other_s"], document["notes"]), (0, []))

    def test_generate_matches_pytorchs_counters(self):
        expected = truth("generate-2.16")
        counters = expected["counters"]
        for path in (TESTDATA / "generate-2.16/trace", console("generate-2.16")):
            totals = summary(path, "--strict")["totals"]
            self.assert_close(totals["compile_s"], expected["phases"]["total_wall_time"], 0.02)
            self.assertEqual(totals["compiles"], counters["frames"]["total"])
            self.assertEqual(totals["graph_breaks"], len(counters.get("graph_break", ())))
            self.assertEqual(totals["cache_misses"], counters["inductor"]["fxgraph_cache_miss"])


class RootSpans(Case):
    def under(self, root, start=0, frame=(0, 0)):
        steps = (
            ("B", root, 1, None),
            ("B", "compile_attempt_0", 2, frame),
            ("E", "compile_attempt_0", 3, frame),
            ("B", "inductor_compile", 4, None),
            ("E", "inductor_compile", 8, None),
            ("E", root, 10, None),
        )
        return "".join(event(phase, name, start + at, owner) for phase, name, at, owner in steps)

    def test_each_capture_is_a_compile_with_its_own_outcome(self):
        failed = record({"compilation_metrics": {"fail_type": "PackageError"}}, at=31)
        log = self.under("fullgraph_capture") + self.under("fullgraph_capture", 20, (1, 0)) + failed
        listed = [(each["id"], each["compile_s"], each["status"]) for each in compiles(read(log))]
        self.assertEqual(listed, [("0/0", 9, "ok"), ("1/0", 9, "failed")])

    def test_an_unknown_root_is_named_with_its_time(self):
        log = self.under("aot_root_of_a_later_release").encode()
        self.assertIn("aot_root_of_a_later_release (9.00 s)", run("summary", "-", stdin=log).stdout)

    def test_a_kernel_build_outside_any_compile_is_no_unknown_root(self):
        log = event("B", "compile_file", 0, None) + event("E", "compile_file", 2, None)
        document = read(log + self.under("fullgraph_capture", 5))
        self.assertEqual((document["totals"]["other_s"], document["notes"]), (2, []))

    def test_waiting_for_other_ranks_is_a_stage_of_its_own(self):
        steps = (
            ("B", "entire_frame_compile", 1),
            ("B", "compiler_collective", 2),
            ("E", "compiler_collective", 7),
            ("E", "entire_frame_compile", 8),
        )
        document = read("".join(event(*step) for step in steps))
        self.assertEqual(document["stages"], {"dynamo": 2, "waiting": 5})

    def test_an_internal_restart_is_no_graph_break(self):
        for reason, more in (
            ("<class 'torch._dynamo.exc.TensorifyScalarRestartAnalysis'>", {}),
            ("autograd.grad consumed grad_fns of returned tensors", {"num_graph_breaks": None}),
        ):
            log = record(
                {"compilation_metrics": {"restart_reasons": [reason], **more}}, frame=(0, 0)
            )
            self.assertEqual(read(log)["totals"]["graph_breaks"], 0)


class Vllm(Case):
    def test_each_worker_has_its_own_stages(self):
        first, second = (f"(Worker_TP{rank} pid={70 + rank}) " for rank in (0, 1))
        lines = [
            vllm(
                f"Using cache directory: {CACHE.format(rank)} for vLLM's torch.compile", worker=who
            )
            for rank, who in enumerate((first, second))
        ]
        for one, other in zip(cold(9, 31, 40), cold(8.5, 35, 43.5)):
            lines += [vllm(one, worker=first), vllm(other, worker=second)]
        document = read("".join(lines))
        self.assertEqual([(p["rank"], p["pid"]) for p in document["processes"]], [(0, 70), (1, 71)])
        self.assertEqual(
            [(each["function"], each["stages"], each["cache"]) for each in compiles(document)],
            [
                ("backbone", {"dynamo": 9, "inductor_unsplit": 31}, "miss"),
                ("backbone", {"dynamo": 8.5, "inductor_unsplit": 35}, "miss"),
            ],
        )

    def interleaved(self, first, second):
        folders = (
            f"Using cache directory: {CACHE.format(rank)} for vLLM's torch.compile"
            for rank in (0, 1)
        )
        pairs = (folders, *zip(cold(9, 31, 40), cold(8.5, 35, 43.5)))
        return "".join(vllm(one, worker=first) + vllm(other, worker=second) for one, other in pairs)

    def test_the_driver_has_no_prefix_and_is_a_worker_too(self):
        worker = "(VllmWorkerProcess pid=71) "
        for prefixes in (("", worker), (worker, "")):
            document = read(self.interleaved(*prefixes))
            times = sorted(each["totals"]["compile_s"] for each in document["processes"])
            self.assertEqual(times, [40, 43.5])

    def test_workers_that_nothing_tells_apart_give_their_totals(self):
        document = summary("-", stdin=self.interleaved("", "").encode())
        self.assertEqual([each["compile_s"] for each in compiles(document)], [40, 43.5])
        self.assertIn("several vLLM workers", document["warnings"][0]["message"])

    def test_any_logging_format_and_a_quotation_are_read(self):
        for lead in (
            "> INFO 05-14 08:20:08 [backends.py:5] ",
            "    INFO 05-14 08:20:08 backends.py:5] ",
            "2025-05-14 08:20:08,123 - vllm.compilation.backends - INFO - ",
            "INFO:vllm.compilation.backends:",
            "2025-05-14 08:20:08 [INFO] ",
        ):
            [only] = compiles(read("".join(f"{lead}{line}\n" for line in cold(4, 6, 10))))
            self.assertEqual(only["stages"], {"dynamo": 4, "inductor_unsplit": 6})
            self.assertIsNone(only.get("function"))

    def test_workers_that_ray_left_out_are_named_as_missing(self):
        lines = (f"{line} [repeated 3x across cluster]" for line in cold(4, 6, 10))
        document = summary("-", stdin=vllm(*lines, worker="(RayWorkerWrapper pid=7) ").encode())
        self.assertIn("RAY_DEDUP_LOGS=0", document["warnings"][0]["message"])

    def test_the_advice_is_for_vllms_own_cache(self):
        document = read(vllm(*cold(4, 60, 64)))
        self.assertEqual([each["advice"] for each in document["findings"]], ["stage-vllm"])
        self.assertIn("VLLM_CACHE_ROOT", document["headline"]["remedy"])

    def test_a_running_total_is_not_counted_twice(self):
        for second in (cold(1, 2, 13), cold(1, 2, 3, "took")):
            listed = compiles(read(vllm(*cold(4, 6, 10), *second)))
            self.assertEqual([each["compile_s"] for each in listed], [10, 3])

    def test_the_cache_is_reported_and_saved(self):
        loaded = (
            "Directly load the compiled graph(s) for dynamic shape from the cache, took 1.500 s"
        )
        dynamo, _, total = cold(4, 0, 4)
        from_aot = "[backbone] Directly load AOT compilation from path /x"
        for lines, cache, stages in (
            ((dynamo, loaded, total), "hit", {"dynamo": 4, "cache": 1.5}),
            ((from_aot, "[backbone] torch.compile took 2.00 s in total"), "hit", {"cache": 2}),
            (("vLLM's torch.compile cache is disabled.", *cold(1, 2, 3)), "bypass", None),
        ):
            saved = run("summary", "-", "--format", "json", stdin=vllm(*lines).encode()).stdout
            document = read(saved)
            self.assertEqual([each["cache"] for each in compiles(document)], [cache])
            said = [each["message"] for each in document["findings"]] + document["notes"]
            self.assertEqual(sum("vLLM" in each and "cache" in each for each in said), 1)
            if stages:
                self.assertEqual(document["stages"], stages)

    def test_a_trace_beside_it_gives_the_totals(self):
        [expected] = truth("serve-2.16")["timers"]["fullgraph_capture"]
        log = self.write("server.log", vllm(*cold(4, 6, 10)))
        done = run("summary", log, TESTDATA / "serve-2.16/trace", "--format", "json")
        totals = json.loads(done.stdout)["totals"]
        self.assertEqual(totals["compiles"], 1)
        self.assert_close(totals["compile_s"], expected)
        self.assertIn("printed compile times are left out", done.stderr)

    def test_a_start_that_stops_in_the_backend(self):
        start = vllm(cold(4, 6, 10)[0])
        self.assertEqual(read(start)["totals"]["unfinished"], 1)
        error = "torch._inductor.exc.InductorError: OSError: no space"
        [only] = compiles(read(f"{start}ERROR 05-14 08:20:09 [core.py:5] {error}\n{error}\n"))
        self.assertEqual((only["status"], only["fail_type"]), ("failed", "InductorError"))

    def test_a_start_that_stops_in_dynamo(self):
        log = vllm(
            "[backbone] Starting torch.compile", *cold(4, 6, 10), "[head] Starting torch.compile"
        )
        outcomes = [(c["function"], c["status"], c.get("died_in")) for c in compiles(read(log))]
        self.assertEqual(
            outcomes, [("backbone", "ok", None), ("head", "unfinished", "bytecode_tracing")]
        )


if __name__ == "__main__":
    main()
