"""The causes of a slow compile, warm starts, and cache misses."""

import json
import re

from support import (
    TESTDATA,
    Case,
    artifact,
    damage,
    event,
    findings,
    main,
    read,
    record,
    run,
    summary,
    traces,
)

HERE = {"frame": (0, 0)}


def spans(tree, start=0.0):
    """Events for `tree`: a name, its self time, and its children, or log text to put among them."""
    name, own, *children = tree
    log, now = event("B", name, start), start + own
    for child in children:
        text, now = (child, now) if isinstance(child, str) else spans(child, now)
        log += text
    return log + event("E", name, now), now


def metrics(config=None, **fields):
    body = {"co_name": "f", "dynamo_config": "{}", "inductor_config": json.dumps(config or {})}
    return record({"compilation_metrics": {**body, "pytorch_version": "2.10.0", **fields}}, **HERE)


def code(kind, count):
    text = "async_compile = AsyncCompile()\n"
    text += "".join(f"{kind}_{n} = async_compile.{kind}('')\n" for n in range(count))
    return record({"inductor_output_code": {}}, text, **HERE)


def lookup(name, **payload):
    return artifact(name, json.dumps(payload), **HERE)


def triton(*seconds):
    times = {f"triton_{n}": {"compile_time_us": int(s * 1e6)} for n, s in enumerate(seconds)}
    return code("triton", len(seconds)) + lookup("triton_kernel_info", **times)


def builds(*seconds):
    return ("PyCodeCache.load_by_key_path", 0, *[("compile_file", each) for each in seconds])


class Logs(Case):
    def log(self, *children, after="", name="a.log"):
        return self.write(name, spans(("entire_frame_compile", 0.1, *children))[0] + after)

    def causes(self, *children, after=""):
        self.document = summary(self.log(*children, after=after))
        return {each["advice"]: each for each in findings(self.document, "slow-stage")}


class Kernels(Logs):
    def test_setup_and_kernels_in_a_real_trace(self):
        document = summary(TESTDATA / "train")
        causes = {each["advice"]: each for each in findings(document, "slow-stage")}
        text = read(traces("train")[0]).decode()
        names = re.findall(r"\t(\w+) = async_compile\.cpp", text)
        self.assertIn(f"{len(names)} kernels", causes["kernels-in-turn"]["message"])
        self.assertIn("sched_getaffinity", causes["kernels-in-turn"]["fix"]["python"])
        self.assertEqual({kernel["name"] for kernel in document["kernels"]}, set(names))
        self.assertGreater(causes["precompiled-header"]["cost_s"], 4)

    def test_each_build_of_the_cpp_compiler_is_told_apart(self):
        probes = ("Scheduler.codegen", 0, ("compile_file", 2), ("compile_file", 1))
        causes = self.causes(
            probes,
            code("cpp", 3),
            builds(0.25, 5, 1, 1.5, 1),
            after=metrics({"compile_threads": 1}),
        )
        costs = {key: cause["cost_s"] for key, cause in causes.items()}
        self.assertEqual(
            costs, {"cpu-probes": 3, "precompiled-header": 5.25, "kernels-in-turn": 3.5}
        )
        self.assertRegex(
            causes["kernels-in-turn"]["details"][0], r"^Slowest: cpp_1 \(1.50 s\), cpp_0"
        )

    def test_loading_the_test_programs_counts_as_testing(self):
        log = event("B", "entire_frame_compile", 0) + event("B", "Scheduler.codegen", 0)
        for start in (0, 4, 8):
            log += event("B", "compile_file", start) + event("E", "compile_file", start + 1)
        log += event("E", "Scheduler.codegen", 14) + event("E", "entire_frame_compile", 14)
        [cause] = findings(summary(self.write("a.log", log)), "slow-stage")
        self.assertEqual((cause["advice"], cause["cost_s"]), ("cpu-probes", 12))

    def test_a_slow_first_kernel_is_not_taken_for_the_header(self):
        causes = self.causes(code("cpp", 2), builds(0.5, 5, 1))
        self.assertEqual(list(causes), ["one-slow-kernel"])
        self.assertIn("cpp_0 (5.00 s)", causes["one-slow-kernel"]["details"][0])

    def test_kernels_are_not_named_when_some_were_on_disk(self):
        self.causes(code("cpp", 5), builds(1, 2, 1))
        self.assertEqual(self.document["kernels"], [])

    def test_what_the_workers_did(self):
        for advice, workers, wait, kernels in (
            ("kernels-in-turn", 1, 8, [1] * 8),
            ("too-few-workers", 2, 4.5, [1] * 8),
            ("idle-workers", 16, 9, [0.5] * 8),
            ("one-slow-kernel", 16, 9, [8, 1, 1]),
            ("stage-kernel-compile", 32, 4, [1] * 100),
        ):
            causes = self.causes(
                triton(*kernels),
                ("async_compile.wait", wait),
                after=metrics({"compile_threads": workers}),
            )
            self.assertEqual(list(causes), [advice])

    def test_the_metrics_do_not_repeat_the_list_of_kernels(self):
        top = metrics(triton_kernel_compile_times_us='[["triton_0", 2000000]]')
        status = lookup("compile_worker_status", elapsed_s=120, phase="ptxas")
        [cause] = self.causes(triton(2, 1), ("async_compile.wait", 130), status, after=top).values()
        self.assertEqual([kernel["time_s"] for kernel in self.document["kernels"]], [2, 1])
        self.assertIn("120.00 s, in phase ptxas", cause["details"][-1])

    def test_tritonparse(self):
        sample = TESTDATA / "tritonparse/log.ndjson.gz"
        logged = [json.loads(line)["payload"]["metadata"] for line in read(sample).splitlines()]
        times = [dict(each["times"]["lowering_stages"]) for each in logged if not each["cache_hit"]]
        document = summary(sample)
        cubin = [
            stage["time_s"] for stage in document["triton_stages"] if stage["stage"] == "cubin"
        ]
        self.assert_close(sum(cubin), sum(each["cubin"] for each in times) / 1e6, 1e-6)
        self.assertEqual({kernel["name"] for kernel in document["kernels"]}, {"add_one", "total"})
        saved = self.write("saved.json", json.dumps(document))
        self.assertRegex(run("summary", saved).stdout, r"cubin +3 [^$]*cache_hit +1 ")
        [cause] = findings(summary(self.log(("async_compile.wait", 9)), sample), "slow-stage")
        self.assertIn("Triton's slowest stage is", cause["details"][0])
        self.assertEqual(
            damage(summary(self.write("cut.ndjson", read(sample)[:-9]))), {"bad-json": 1}
        )


class Stages(Logs):
    def test_each_cause(self):
        tuning = ("addmm_template_precompiling", 1, ("compile_file", 3))
        for advice, cost, child, fields in (
            ("max-autotune", 4, tuning, {}),
            ("kernel-tuning", 3, ("CachingAutotuner.benchmark_all_configs", 3), {}),
            ("stage-autotune", 3, ("benchmark_fused_nodes", 3), {}),
            ("padding", 3, ("pad_mm_benchmark", 1, ("InductorBenchmarker.benchmark_gpu", 2)), {}),
            (
                "padding-pass",
                2,
                ("pass.joint_graph_passes.pass_pattern_0", 2),
                {"config": {"shape_padding": True}},
            ),
            (
                "slow-pass",
                2,
                ("pass.joint_graph_passes.pass_pattern_0", 2),
                {"config": {"shape_padding": False, "max_fusion_size": 64}},
            ),
            ("custom-pass", 2, ("pass.post_grad_passes.post_grad_custom_post_pass", 2), {}),
            ("slow-pass", 2, ("pass.post_grad_passes.reinplace_inplaceable_ops", 2), {}),
            ("symbolic-shapes", 5.1, ("bytecode_tracing", 5), {"shape_env_guard_count": 27}),
            ("many-guards", 3, ("build_guards", 3), {}),
            (
                "logging-overhead",
                2,
                ("bytecode_tracing", 5),
                {"structured_logging_overhead_us": 2000000},
            ),
            ("stage-graph-size", 5.1, ("bytecode_tracing", 5), {}),
            ("stage-inductor", 5, ("GraphLowering.run", 5), {}),
            ("stage-no-setting", 5, ("backend_compile", 5), {}),
        ):
            causes = self.causes(child, after=metrics(**fields))
            self.assertEqual({key: each["cost_s"] for key, each in causes.items()}, {advice: cost})

    def test_a_quick_compile_has_no_finding(self):
        self.assertEqual(self.causes(("bytecode_tracing", 0.5), ("compile_file", 0.5)), {})

    def test_guard_time_on_each_call(self):
        self.assertEqual(self.causes(after=metrics(guard_latency_us=90, guard_count=5000)), {})
        slow = metrics(guard_latency_us=2960, guard_count=5000)
        sample = self.causes(after=slow)["guard-sample"]
        self.assertIn("took 3.0 ms the one time", sample["message"])
        self.assertEqual(sample["severity"], "info")
        text = read(traces("blocks-2.16")[0]).decode()
        text = re.sub(r'"guard_latency_us": \d+', '"guard_latency_us": 2960', text)
        text = re.sub(r'"guard_count": \d+', '"guard_count": 1973', text)
        causes = findings(summary(self.write("blocks.log", text)), "slow-stage")
        self.assertIn("module-guards", [cause["advice"] for cause in causes])


class Caches(Logs):
    def test_a_warm_start_says_what_was_saved_and_what_ran(self):
        text = read(traces("cache-warm")[0]).decode()
        saved = float(re.search(r'"time_saved_ms": ([\d.]+)', text)[1])
        [cause] = findings(summary(TESTDATA / "cache-warm"), "slow-stage")
        self.assertIn(f"saved {saved:.0f} ms", cause["message"])
        hits = lookup("fx_graph_cache_hit", time_saved_ns=7e9) + lookup(
            "aotautograd_cache_hit", time_saved_ms=9000
        )
        for advice, *children in (
            ("warm-tracing", ("bytecode_tracing", 2)),
            ("warm-backend", ("aot_trace_joint_graph", 2)),
            ("warm-cpu-probes", code("cpp", 1), ("PyCodeCache.load_by_key_path", 2)),
            ("warm-rest", ("inductor_codecache_torch_key", 2)),
        ):
            causes = self.causes(hits, *children, after=metrics())
            self.assertEqual(list(causes), [advice])
            self.assertIn("saved 9.00 s, and 2.10 s still ran", causes[advice]["message"])

    def test_a_hit_on_this_runs_own_entry_is_no_warm_start(self):
        later = event("B", "entire_frame_compile", 1, frame=(1, 0))
        later += artifact("fx_graph_cache_hit", '{"key": "k"}', frame=(1, 0))
        later += event("E", "entire_frame_compile", 1.5, frame=(1, 0))
        self.assertEqual(self.causes(lookup("fx_graph_cache_miss", key="k"), after=later), {})

    def miss(self, before, after):
        """The finding for a key whose components went from one set of values to another."""
        logs = []
        for n, values in enumerate((before, after)):
            parts = [
                f"[{hash(value)}] {name}: {value}" for name, value in {"gm": "g", **values}.items()
            ]
            logs.append(
                self.log(
                    lookup("fx_graph_cache_miss", key=str(parts), components=parts), name=f"{n}.log"
                )
            )
        [finding] = findings(summary(logs[1], "--baseline", logs[0]), "cache-miss")
        return finding

    def test_a_miss_names_the_change_readably(self):
        text = read(traces("cache-cold")[0]).decode()
        tensor = re.search(r"TensorMetadata\(dtype=torch.float32[^\"]*", text)[0]
        shape = re.search(r"Size\((\[.*?\])", tensor)[1]
        options = {f"option_{n}": [n, n] for n in range(20)}
        was = f"float32{shape} on cpu"
        for old, new, change in (
            (tensor, tensor.replace(shape, "[7, 9]"), f"{was} → float32[7, 9] on cpu"),
            (tensor, tensor.replace("grad=False", "grad=True"), f"→ {was}, requires_grad=True"),
            (tensor, tensor.replace("'cpu'", "'cuda', index=1"), f"→ float32{shape} on cuda:1"),
            (options, {**options, "option_7": [7, 8]}, "'option_7': [7, 7] → 'option_7': [7, 8]"),
        ):
            finding = self.miss({"input": str(old)}, {"input": str(new)})
            self.assertEqual(finding["advice"], "cache-key-changed")
            self.assertTrue(finding["message"].endswith(change), finding["message"])
        graphs = [
            {"gm": f"def f():\n  a = x.t()\n  b = a.{op}();  a = None\n"} for op in ("sin", "cos")
        ]
        self.assertIn("first at b = a.sin() → b = a.cos()", self.miss(*graphs)["message"])

    def test_other_inputs_in_one_run_are_no_fault_of_the_cache(self):
        keys = [
            lookup("fx_graph_cache_miss", key=n, components=["[a] gm: g", f"[{n}] x: {n}"])
            for n in "12"
        ]
        found = {each["advice"]: each["severity"] for each in summary(self.log(*keys))["findings"]}
        self.assertEqual(found, {"cache-cold": "info", "cache-new-variant": "info"})

    def test_other_misses_and_bypasses(self):
        self.assertEqual(self.miss({}, {})["advice"], "cache-not-kept")
        unsaved = lookup("aotautograd_cache_pickle_failure", error="cannot pickle 'Lock'")
        for advice, text in (
            ("cache-cold", lookup("fx_graph_cache_miss", key="k")),
            ("cache-guard-miss", lookup("fx_graph_cache_miss", cache_status_detailed="guard_miss")),
            ("cache-bypass", lookup("fx_graph_cache_bypass", cache_bypass_reason="why")),
            ("cache-not-saved", lookup("aotautograd_cache_miss", key="k") + unsaved),
        ):
            self.assertEqual(
                [each["advice"] for each in summary(self.log(text))["findings"]], [advice]
            )


if __name__ == "__main__":
    main()
