"""Each op's verdict and share, and the advice on padding and TF32."""

import json
from collections import Counter

from matmul_support import (
    FRAME,
    by_key,
    counts,
    estimates,
    gpu_graph,
    kinds,
    matmuls,
    without_payloads,
)

from support import TESTDATA, Case, artifact, findings, main, run, summary, traces, truth

ATTENTION = TESTDATA / "attention-2.16"
VOCABULARY = "aten.mm_4096_50257_768"


def graph(*lines):
    return artifact("after_post_grad_graph", "\n".join(lines), **FRAME)


def product(m, n, k, layout, dtype="bf16", device="cuda:0", pad=0):
    a = f"[{k}, 1]" if layout[0] == "N" else f"[1, {m}]"
    b = f"[{n}, 1]" if layout[1] == "N" else f"[1, {k}]"
    return graph(
        f'def forward(self, a: "{dtype}[{m}, {k}]{a}{device}", b: "{dtype}[{k}, {n}]{b}{device}"):',
        f'    c: "{dtype}[{m}, {n}][{n + pad}, 1]{device}" = torch.ops.aten.mm.default(a, b)',
    )


def cache_key(device, tf32):
    components = [
        f"[a] system_info[device]: {{'name': '{device}'}}",
        f"[b] cuda_matmul_settings: ({tf32!r}, True, True)",
    ]
    return artifact("fx_graph_cache_miss", json.dumps({"components": components}), **FRAME)


def padded(document):
    return {each["key"]: each["padded_key"] for each in findings(document, "matmul-misaligned")}


class Verdicts(Case):
    def test_each_bound_and_the_shares_of_time(self):
        expected = {
            "aten.mm_4096_4096_4096": ("compute-bound", 2 * 4096**3 / 989e3),
            "aten.mm_8_8192_8192": ("memory-bound", 2 * (8192**2 + 2 * 8 * 8192) / 3350),
            "aten.mm_64_64_64": ("launch-bound", 3000),
        }
        options = *(f"--key={key}" for key in expected), "--dtype=bfloat16", "--device=H100"
        shapes = by_key(matmuls(*options))
        total = sum(time for _, time in expected.values())
        for key, (bound, time) in expected.items():
            self.assertEqual(shapes[key]["bound"], bound)
            self.assert_close(shapes[key]["time_share"], time / total, share=1e-9)
        self.assertRegex(
            run("matmuls", *options).stdout, r"_8_8192_8192 +memory-bound +40.1 us +22.0%"
        )

    def test_float32_is_judged_by_the_setting_and_not_by_its_estimate(self):
        """An A100's knee is at 10 FLOPs a byte without TF32, and at 77 with it. This has 31."""
        flops = 2 * 64 * 4096**2
        for setting, estimate_tflops, bound in [(True, 19.5, "memory"), (False, 156, "compute")]:
            text = gpu_graph(64, 4096, 4096, "f32") + cache_key("NVIDIA A100", setting)
            text += estimates(("extern_kernels.mm", flops / estimate_tflops / 1e3, [64, 4096]))
            (shape,) = matmuls(self.write("trace.log", text))["matmuls"]
            self.assertEqual((shape["bound"], shape["implausible"]), (f"{bound}-bound", False))

    def test_an_integer_product_writes_int32(self):
        options = "--key=aten._int_mm_4096_4096_512", "--dtype=int8", "--device=H100"
        (shape,) = matmuls(*options)["matmuls"]
        self.assertEqual(
            (shape["bytes"], shape["bound"]), (2 * 4096 * 512 + 4 * 4096**2, "memory-bound")
        )

    def test_shares_say_what_they_leave_out(self):
        options = "--key=aten.mm_64_64_64", "--key=aten.mm_0_8_8", "--dtype=float16", "--device=L4"
        self.assertNotIn("leave out", run("matmuls", *options).stdout)
        self.assertIn("leave out 1 op ", run("matmuls", *options, "--key=aten.mm_u0_8_8").stdout)

    def test_without_a_device_only_a_replay_gives_them(self):
        (shape,) = matmuls("--key=aten.mm_64_64_64", "--dtype=float32")["matmuls"]
        self.assertEqual((shape["bound"], shape["time_share"]), (None, None))
        options = "--key=aten.mm_1_512_512", "--budget=0.1", "--max-memory=8M", "--format=json"
        document = json.loads(run("replay", *options).stdout)
        (shape,) = document["matmuls"]
        compute = shape["flops"] / shape["replay"]["peak_gflops"]
        memory = 4 * (512 * 512 + 2 * 512) / document["machine"]["bandwidth_gbs"]
        bound = "compute-bound" if compute >= memory else "memory-bound"
        self.assertEqual((shape["bound"], shape["time_share"]), (bound, 1))


class Padding(Case):
    def advice(self, text, *options):
        return padded(matmuls(self.write("trace.log", text), *options))

    def test_the_finding_gives_the_padded_size_and_following_it_ends_it(self):
        log = self.write("trace.log", gpu_graph(4096, 50257, 768))
        (finding,) = findings(summary(log), "matmul-misaligned")
        facts = finding["key"], finding["padded_key"], finding["line"], finding["advice"]
        self.assertEqual(facts, (VOCABULARY, "aten.mm_4096_50264_768", 7, "matmul-misaligned"))
        self.assertIn("N from 50257 to 50264", finding["remedy"])
        run("matmuls", log, "--fail-on", "matmul-misaligned", code=1)
        self.assertEqual(self.advice(gpu_graph(4096, 50264, 768)), {})

    def test_only_the_length_of_a_row_matters(self):
        for layout, sizes in [
            ("NN", "1001_1008_1008"),
            ("NT", "1001_1008_1008"),
            ("TN", "1008_1008_1001"),
            ("TT", "1008_1008_1008"),
        ]:
            advice = self.advice(product(1001, 1001, 1001, layout))
            self.assertEqual(advice, {"aten.mm_1001_1001_1001": f"aten.mm_{sizes}"})

    def test_alignment_is_in_bytes(self):
        for dtype, n, expected in [
            ("float16", 1004, 1008),
            ("float32", 1004, None),
            ("float32", 1001, 1008),
            ("int8", 1000, 1008),
            ("float64", 1001, None),
        ]:
            advice = padded(matmuls(f"--key=aten.bmm_3_2048_{n}_2048", "--dtype", dtype))
            self.assertEqual(
                [*advice.values()], [f"aten.bmm_3_2048_{expected}_2048"] * bool(expected)
            )

    def test_a_dynamic_size_is_kept_and_never_padded(self):
        keys = "--key=aten.mm_s0_50257_768", "--key=aten.mm_4096_s0_768"
        advice = padded(matmuls(*keys, "--dtype=float16", "--bind=s0=1001"))
        self.assertEqual(advice, {"aten.mm_s0_50257_768": "aten.mm_s0_50264_768"})

    def test_there_is_no_advice_where_padding_cannot_matter(self):
        on_cpu = product(4096, 50257, 768, "NT", device="cpu")
        for name, text in {
            "a CPU": on_cpu,
            "rows only": product(50257, 4096, 768, "NT"),
            "a tiny product": product(32, 1001, 32, "NT"),
            "a tiny product on a named GPU": product(64, 1001, 256, "NT") + cache_key("H100", True),
            "a vector": product(1, 50257, 8192, "NT"),
            "three classes": product(65536, 3, 4096, "NT"),
            "strides that Inductor padded": product(4096, 50257, 768, "NT", pad=47),
            "no tensor cores": product(4096, 50257, 768, "NT", "f32") + cache_key("H100", False),
            "a tiny share": product(512, 1001, 512, "NT") + product(8192, 8192, 8192, "NT"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.advice(text), {})
        self.assertEqual([*self.advice(on_cpu, "--device=A100")], [VOCABULARY])

    def test_a_broadcast_operand_has_no_padded_strides(self):
        """As the gradient of a sum is."""
        text = product(1001, 64, 768, "TN").replace("[1, 1001]", "[0, 0]")
        (shape,) = matmuls(self.write("trace.log", text))["matmuls"]
        self.assertEqual((shape["layout"], shape.get("padded_strides")), ("SN", None))

    def test_a_replay_times_the_padded_shape_too(self):
        options = "--key=aten.mm_256_1001_256", "--key=aten.mm_8_8_8", "--budget=0.4"
        document = json.loads(run("replay", *options, "--max-memory=8M", "--format=json").stdout)
        odd, even = (shape["replay"] for shape in document["matmuls"])
        self.assertEqual(odd["padded"]["key"], "aten.mm_256_1008_256")
        self.assertEqual(odd["timed_sizes"][2] % 8, 1)
        self.assert_close(
            odd["padded"]["speedup"], odd["median_ns"] / odd["padded"]["median_ns"], 1e-9
        )
        self.assertNotIn("padded", even)


class Tf32(Case):
    def document(self, device, setting, size=4096, dtype="f32"):
        text = gpu_graph(size, size, size, dtype) + cache_key(device, setting)
        return matmuls(self.write("trace.log", text))

    def test_it_is_flagged_in_every_spelling_of_off(self):
        for setting in (False, "none", "ieee"):
            (finding,) = findings(self.document("NVIDIA A100", setting), "matmul-tf32")
            self.assertEqual(finding["advice"], "matmul-tf32")
            self.assertIn(f"up to {156 / 19.5:.2f}x faster", finding["message"])

    def test_it_is_not_flagged_where_it_is_on_or_cannot_help(self):
        for document in (
            self.document("NVIDIA A100", True),
            self.document("NVIDIA A100", "tf32"),
            self.document("Tesla V100", False),
            self.document("NVIDIA GeForce RTX 4090", False),
            self.document("NVIDIA A100", False, size=64),
            self.document("NVIDIA A100", False, dtype="bf16"),
        ):
            self.assertNotIn("matmul-tf32", kinds(document))
        self.assertEqual(self.document("NVIDIA A100", True)["matmuls"][0]["peak_tflops"], 156)

    def test_pytorchs_own_warning_is_enough(self):
        text = (
            "/env/torch/_inductor/compile_fx.py:236: UserWarning: TensorFloat32 tensor cores for "
            "float32 matrix multiplication available but not enabled. Consider setting it.\n"
        )
        self.assertEqual(kinds(summary(self.write("run.log", text))), {"matmul-tf32"})

    def test_an_unknown_setting_gets_only_a_note(self):
        document = matmuls("--key=aten.mm_4096_4096_4096", "--dtype=float32", "--device=A100")
        self.assertEqual(document["findings"], [])
        self.assertIn("whether TF32 is on", document["matmul_notes"][0])

    def test_without_caches_the_guards_give_the_setting(self):
        log = self.write(
            "trace.log", without_payloads(traces("attention-2.16")[0], "fx_graph_cache")
        )
        self.assertEqual([shape["tf32"] for shape in matmuls(log)["matmuls"]], ["off"] * 3 + ["on"])

    def test_the_remedy_changes_what_pytorch_logs(self):
        """The program follows it before its second function."""
        settings = {key: shape["tf32"] for key, shape in by_key(matmuls(ATTENTION)).items()}
        self.assertEqual(settings.pop("aten.mm_1024_1001_64"), "off")
        self.assertEqual(
            [value for key, value in settings.items() if key.endswith("_8_36")], ["on"]
        )


class OtherOps(Case):
    def flops(self, document):
        total = Counter()
        for each in document["matmuls"] + document["other_ops"]:
            total[each["op"]] += each["flops"] * each["count"]
        return dict(total)

    def test_flops_are_those_of_pytorchs_counter(self):
        counted = truth("attention-2.16")["counters"]["flop_counter"]
        (trace,) = traces("attention-2.16")
        saved = self.write("saved.json", run("summary", "--format=json", trace).stdout)
        compact = self.write(
            "short.json", run("summary", "--format=json", "--compact", trace).stdout
        )
        code = self.write("code.log", without_payloads(trace, "post_grad"))
        for paths in ([trace], [saved], [compact], [saved, trace], [code]):
            with self.subTest(paths):
                self.assertEqual(self.flops(matmuls(*paths)), counted)
        document = matmuls(trace, "--device=A100")
        everything = document["matmuls"] + document["other_ops"]
        for each in everything:
            self.assert_close(
                each["share"], each["flops"] * each["count"] / sum(counted.values()), 1e-9
            )
        self.assertAlmostEqual(sum(each["time_share"] for each in everything), 1)
        self.assertEqual({key.split("_")[0] for key in counts(document)}, {"aten.mm"})

    def test_the_attention_of_gpus(self):
        """Two products of 2 * batch * heads * queries * keys * size each."""
        heads_first = 'q: "bf16[2, 8, 100, 64]", k: "bf16[2, 8, 300, 64]"'
        sequence_first = 'q: "bf16[2, 100, 8, 64]", k: "bf16[2, 300, 8, 64]"'
        each = 2 * 2 * 8 * 100 * 300 * 64
        for inputs, call, flops in [
            (
                heads_first,
                "aten._scaled_dot_product_cudnn_attention.default(q, k, k, None)",
                2 * each,
            ),
            (
                heads_first,
                "aten._scaled_dot_product_efficient_attention_backward.default(q, q, k, k)",
                5 * each,
            ),
            (heads_first, "higher_order.flex_attention(q, k, k, score, (1, 2))", 2 * each),
            (sequence_first, "aten._flash_attention_forward.default(q, k, k, None)", 2 * each),
            (
                'q: "bf16[200, 8, 64]", k: "bf16[600, 8, 64]"',
                "aten._flash_attention_forward.default(q, k, k, ends)",
                None,
            ),
            (
                sequence_first,
                "aten._efficient_attention_forward.default(q, k, k, None, ends)",
                None,
            ),
            ("q, k", "aten._scaled_dot_product_flash_attention.default(q, k, k)", None),
        ]:
            log = self.write(
                "trace.log", graph(f"def forward(self, {inputs}):", f"    o = torch.ops.{call}")
            )
            self.assertEqual([op["flops"] for op in matmuls(log)["other_ops"]], [flops], call)
            self.assertIn("Attention and convolutions", run("matmuls", log).stdout)


if __name__ == "__main__":
    main()
