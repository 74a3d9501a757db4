"""The start of vLLM and SGLang, worded as in vLLM 0.9 to 0.36 and SGLang 0.4 to 1.0."""

import json

from support import Case, findings, main, run, summary

FOLDER = "/cache/torch_compile_cache/{}/rank_0_0/backbone"


def vllm(*messages, worker="(EngineCore pid=42) "):
    lines = [line for message in messages for line in message.split("\n")]
    return "".join(f"{worker}INFO 05-14 08:20:08 [backends.py:5] {line}\n" for line in lines)


def cold(key="aa11"):
    return (
        f"Using cache directory: {FOLDER.format(key)} for vLLM's torch.compile",
        "Dynamo bytecode transform time: 6.00 s",
        "Compiling a graph for compile range (1, 2048) takes 34.00 s",
        "torch.compile took 40.00 s in total",
    )


def factors(key, host, config="01", token="abc"):
    return (
        f"torch.compile cache factors: env={key} cfg={config} comp=02 code=03 "
        f"dir={FOLDER.format(key)}",
        f"Compile env factors (raw):\n{{'VLLM_API_KEY': '{token}',\n 'VLLM_HOST': '{host}',\n "
        f"'V_SCALE': 100}}\nVllm config hash: {config}",
    )


def read(text):
    return summary("-", "--strict", stdin=text.encode())


def phases(document):
    return {key: value for key, value in document["server_start"].items() if value is not None}


def main_problem(document):
    return document["findings"][document["headline"]["finding"]]


class Vllm(Case):
    def test_workers_start_side_by_side(self):
        log = ""
        for rank, weights in enumerate((30, 32)):
            log += vllm(
                "Loading weights took 25.00 seconds",
                f"Model loading took 7.64 GiB memory and {weights}.000000 seconds",
                *cold(),
                "Initial profiling/warmup run took 56.00 s",
                "JIT kernel warmup finished in 4.00s.",
                "Graph capturing finished in 17 secs, took 0.48 GiB",
                worker=f"(Worker_TP{rank} pid={rank + 50}) ",
            ).replace("rank_0", f"rank_{rank}")
        log += vllm(
            "init engine (profile, create kv cache, warmup model) took 120.00 s (compilation: "
            "40.00 s)"
        )
        document = read(log)
        self.assertEqual(
            phases(document),
            {
                "server": "vllm",
                "total_s": 152,
                "weights_s": 32,
                "compile_s": 40,
                "warm_up_s": 60,
                "graph_capture_s": 17,
                "other_s": 3,
            },
        )
        self.assertEqual(document["totals"]["compile_s"], 80)
        self.assertEqual(
            [each["advice"] for each in document["findings"]],
            ["vllm-warm-up", "stage-vllm", "server-weights"],
        )
        self.assertIn("39% of the start", document["headline"]["label"])
        self.assertEqual(read(json.dumps(document))["server_start"], document["server_start"])
        self.assertRegex(
            run("summary", "-", stdin=log.encode()).stdout, "CUDA graph capture +17.00 s"
        )

    def test_memory_profiling_holds_the_compile(self):
        document = read(vllm(*cold(), "Memory profiling takes 45.00 seconds", worker=""))
        self.assertEqual(phases(document)["warm_up_s"], 5)

    def test_after_a_hit_capture_is_the_main_problem(self):
        document = read(
            vllm(
                "Directly load AOT compilation from path /x",
                "torch.compile took 20.00 s in total",
                "Graph capturing finished in 17 secs, took 0.48 GiB",
            )
        )
        self.assertEqual(main_problem(document)["advice"], "vllm-capture")
        self.assertNotIn("stage-vllm", json.dumps(document["findings"]))

    def test_only_compile_lines_give_no_start(self):
        self.assertNotIn("server_start", read(vllm(*cold())))


class VllmCache(Case):
    def miss(self, before, after):
        self.logs = self.write("before.log", vllm(*before)), self.write("after.log", vllm(*after))
        [found] = findings(summary(self.logs[1], "--baseline", self.logs[0]), "cache-miss")
        return found

    def test_the_variable_that_changed(self):
        found = self.miss(
            (*factors("aa", "10.0.0.1"), *cold("aa")), (*factors("bb", "10.0.0.2"), *cold("bb"))
        )
        self.assertEqual((found["advice"], found["cost_s"]), ("vllm-key-changed", 40))
        self.assertTrue(found["message"].endswith('changed in VLLM_HOST: "10.0.0.1" → "10.0.0.2"'))
        settings = json.loads(run("diff", *self.logs, "--format", "json").stdout)["settings"]
        self.assertIn("vllm.VLLM_HOST", [each["name"] for each in settings])

    def test_a_secret_is_not_shown(self):
        found = self.miss(
            (*factors("aa", "h"), *cold("aa")), (*factors("bb", "h", token="SECRET"), *cold("bb"))
        )
        self.assertIn("an environment variable", found["message"])
        self.assertNotIn("SECRET", json.dumps(summary(self.logs[1])))

    def test_with_hashes_or_only_folders(self):
        found = self.miss(
            (factors("aa", "h")[0], *cold("aa")), (factors("aa", "h", "09")[0], *cold("bb"))
        )
        self.assertTrue(found["message"].endswith("changed in vLLM's configuration"))
        found = self.miss(cold("aa"), cold("bb"))
        self.assertEqual(found["advice"], "vllm-key-unexplained")
        self.assertIn(f"{FOLDER.format('aa')} and {FOLDER.format('bb')}", found["remedy"])

    def test_the_same_key(self):
        self.assertEqual(self.miss(cold(), cold())["advice"], "vllm-not-kept")

    def test_a_broken_entry_and_a_disabled_cache(self):
        for line, key in (
            (
                "Compiling model again due to a load failure from /x, reason: Source code has "
                "changed",
                "vllm-load-error",
            ),
            ("vLLM's torch.compile cache is disabled.", "vllm-cache-off"),
        ):
            self.assertEqual(main_problem(read(vllm(line, *cold()[1:])))["advice"], key)


class Sglang(Case):
    def test_old_versions_are_timed_by_their_headers(self):
        log = "".join(
            f"[2025-07-0{time}{worker}] {text}\n"
            for time, worker, text in (
                ("1 23:59:40", " TP0", "Init torch distributed begin."),
                ("1 23:59:42", " TP0", "Init torch distributed ends. mem usage=0.81 GB"),
                ("1 23:59:50", " TP0", "Load weight begin. avail mem=77.60 GB"),
                ("1 23:59:51", " TP1", "Load weight begin. avail mem=77.60 GB"),
                (
                    "2 00:00:10",
                    " TP0",
                    "Load weight end. type=LlamaForCausalLM, avail mem=62.50 GB",
                ),
                (
                    "2 00:00:12",
                    " TP1",
                    "Load weight end. type=LlamaForCausalLM, avail mem=62.50 GB",
                ),
                (
                    "2 00:03:32",
                    " TP0",
                    "Capture cuda graph end. Time elapsed: 200.00 s. mem usage=1 GB.",
                ),
                (
                    "2 00:03:32",
                    " TP1",
                    "Capture cuda graph end. Time elapsed: 199.00 s. mem usage=1 GB.",
                ),
                ("2 00:03:42", " TP1", "Capture draft cuda graph end. Time elapsed: 10.00 s."),
                ("2 00:03:45", "", "INFO:     Application startup complete."),
                ("2 00:04:45", "", "The server is fired up and ready to roll!"),
            )
        )
        document = read(log)
        self.assertEqual(
            phases(document),
            {
                "server": "sglang",
                "total_s": 292,
                "connecting_s": 2,
                "weights_s": 21,
                "warm_up_s": 60,
                "graph_capture_s": 209,
            },
        )
        self.assertEqual(
            [each["advice"] for each in document["findings"]], ["sglang-capture", "sglang-warm-up"]
        )

    def test_new_versions_print_each_time(self):
        lines = (
            "Init parallel ends. elapsed=1.50 s",
            "Load weight end. elapsed=8.50 s, type=Qwen3ForCausalLM",
            "Capture target decode CUDA graph end. bs=[1, 2], elapsed=4.00 s, mem usage=0.10 GB",
            "Capture target prefill CUDA graph end. elapsed=6.00 s, mem usage=0.10 GB",
            "Engine startup timings (s): load_weight=8.50, kv_cache_allocation=0.10, "
            "scheduler_e2e=22.00, cuda_graph={decode=4.00}, tokenizer_e2e=25.00",
        )
        found = phases(read("".join(f"[2026-07-01 10:00:00.123] {line}\n" for line in lines)))
        self.assertEqual(
            (found["total_s"], found["graph_capture_s"], found["other_s"]), (25, 10, 5)
        )

    def test_another_web_server_s_log_is_no_start(self):
        run(
            "summary",
            "-",
            stdin=b"[2026-07-01 10:00:00] INFO:     Application startup complete.\n",
            code=2,
        )


if __name__ == "__main__":
    main()
