"""Matmuls as one kind of kernel: shares by calls, narrow dtypes, devices and the unit."""

import json

from kernels_support import H100, KernelsCase, host, launch

from support import artifact, json_artifact, main, run


def matmuls(*args):
    return json.loads(run("matmuls", "--format=json", *args).stdout)["matmuls"]


class Matmuls(KernelsCase):
    def graph(self, inputs, call, more=""):
        text = f"def forward(self, {inputs}):\n    {call}"
        return self.write("trace.log", artifact("after_post_grad_graph", text, frame=(0, 0)) + more)

    def test_shares_count_calls(self):
        events = []
        for i, columns in enumerate([32768] + [4096] * 32):
            sizes = [[8192, 1024], [1024, columns]]
            events.append(
                host("aten::mm", 10 * i, 9, Input_Dims=sizes, Input_type=["c10::Half"] * 2)
            )
            events.append(launch("gemm", 10 * i + 1, 1000 * i, 100))
        first = matmuls(self.profile(*events, **H100))[0]
        self.assertEqual(first["key"], "aten.mm_8192_4096_1024")
        self.assert_close(first["share"], 0.8)
        self.assert_close(first["time_share"], 0.8)

    def test_a_packed_weight_has_half_a_byte_for_each_value(self):
        inputs = 'x: "bf16[16, 4096]", w: "i32[256, 32, 32, 4]", scales: "bf16[128, 2048, 2]"'
        call = 'y: "bf16[16, 2048]" = torch.ops.aten._weight_int4pack_mm.default(x, w, 32, scales)'
        (shape,) = matmuls(self.graph(inputs, call))
        facts = shape["key"], shape["b_dtype"], shape["bytes"]
        moved = 2 * 16 * 4096 + 4096 * 2048 // 2 + 2 * 16 * 2048
        self.assertEqual(facts, ("aten._weight_int4pack_mm_16_2048_4096", "int4", moved))

    def test_float4_holds_two_values_in_an_element(self):
        inputs = 'a: "f4e2m1fnx2[64, 16]", b: "f4e2m1fnx2[16, 8]"'
        (shape,) = matmuls(self.graph(inputs, "c = torch.ops.aten._scaled_mm.default(a, b)"))
        self.assertEqual(shape["flops"], 2 * 64 * 8 * 32)

    def test_devices(self):
        key = "--key=aten.mm_4096_4096_4096", "--dtype=bfloat16"
        self.assertEqual(matmuls(*key, "--device=T4")[0]["peak_tflops"], 8.1)
        for name in ("A100-SXM4-40GB MIG 1g.5gb", "RTX 4090 Laptop GPU"):
            self.assertIn("--peak-tflops", run("matmuls", *key, "--device", name, code=2).stderr)

    def test_a_reduction_does_not_make_milliseconds_look_like_nanoseconds(self):
        """An argmax over 128,256 logits reads 32,000 times what it writes."""
        ops = [
            {"name": name, "type": "compute", "estimated_runtime_ns": ms, "outputs": [output]}
            for name, ms, output in [
                ("extern_kernels.mm", 13.79, {"shape": [4096, 128256], "dtype": "bfloat16"}),
                ("op1", 0.515, {"shape": [4096], "dtype": "int64"}),
            ]
        ]
        estimates = json_artifact("inductor_runtime_and_tensor_meta", {"ops": ops}, frame=(0, 0))
        inputs = 'h: "bf16[4096, 4096]", w: "bf16[4096, 128256]"'
        (shape,) = matmuls(self.graph(inputs, "y = torch.ops.aten.mm.default(h, w)", estimates))
        self.assert_close(shape["estimate_ns"], 13.79e6)


if __name__ == "__main__":
    main()
