"""replay --backend torch, and saved results. A script stands in for PyTorch and its GPU."""

import json
import shlex
import sys
from pathlib import Path

from matmul_support import FRAME, SAMPLE, by_key, estimates, gpu_graph, matmuls

from support import TESTDATA, Case, artifact, main, run

H100 = "NVIDIA H100 80GB HBM3"


class StandIn(Case):
    def script(self, body):
        path = self.write("python", f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def replay(self, *args, code=0, output="json", device=H100, times=None, **setup):
        worker = Path(__file__).with_name("fake_worker.py")
        python = self.script(f'exec {shlex.join([sys.executable, "-S", str(worker)])} "$@"')
        setup.update(device=device, microseconds=times or {}, requests=str(self.tmp / "requests"))
        options = "--backend=torch", "--python", python, "--format", output
        return run("replay", *options, *args, code=code, env={"FAKE_WORKER": json.dumps(setup)})

    def logs(self, named=H100):
        """Three shapes, with estimates of 20, 40 and 80 us."""
        text = artifact("fx_graph_runnable", f"# GPU Hardware Info: \n# {named} : 8 ", **FRAME)
        for rows in (512, 1024, 2048):
            text += gpu_graph(rows, 4096, 4096)
            text += estimates(("extern_kernels.mm", rows / 512 * 20e3, [rows, 4096]))
        return self.write("trace.log", text)


SLOW = {"512_4096_4096": 200, "1024_4096_4096": 400, "2048_4096_4096": 160}


def padded_by_inductor():
    return artifact(
        "after_post_grad_graph",
        'def forward(self, a: "f32[40, 70][128, 1]cuda:0", b: "f32[70, 1001][1, 128]cuda:0"):\n'
        '    c: "f32[40, 1001][1024, 1]cuda:0" = torch.ops.aten.mm.default(a, b)',
        **FRAME,
    )


class Requests(StandIn):
    def last_request(self, text, *options):
        self.replay(self.write("trace.log", text), *options)
        return json.loads((self.tmp / "requests").read_text().splitlines()[-1])["matmul"]

    def test_strides_that_inductor_padded_stay_padded(self):
        self.assertTrue(self.last_request(padded_by_inductor())["padded_strides"])
        self.assertFalse(self.last_request(gpu_graph(40, 1001, 70))["padded_strides"])

    def test_the_estimate_tells_of_tf32_where_nothing_else_does(self):
        for tflops, tf32 in [(495, True), (67, False)]:
            text = gpu_graph(4096, 4096, 4096, "f32")
            text += estimates(("extern_kernels.mm", 2 * 4096**3 / tflops / 1e3, [4096, 4096]))
            self.assertEqual(self.last_request(text, "--device=H100")["tf32"], tf32)

    def test_pytorch_gets_the_shapes_dtypes_and_layouts_of_the_logs(self):
        document = json.loads(self.replay(SAMPLE, "--torch-device=cuda:1").stdout)
        self.assertEqual(document["machine"]["torch_device"], "cuda:1")
        lines = map(json.loads, (self.tmp / "requests").read_text().splitlines())
        timed = [each["matmul"] for each in lines if each["do"] == "time"]
        fp32, fp8 = ["float32"] * 3, "float8_e4m3fn"
        self.assertCountEqual(
            [tuple(each.values())[:-2] for each in timed],
            [
                ("mm", 1, 192, 640, 384, fp32, "NN", "none"),
                ("addmm", 1, 192, 96, 640, fp32, "NT", "row"),
                ("bmm", 6, 56, 56, 40, fp32, "NT", "none"),
                ("_scaled_mm", 1, 32, 80, 48, [fp8, fp8, "float32"], "NT", "none"),
                ("_int_mm", 1, 40, 56, 24, ["int8", "int8", "int32"], "NN", "none"),
                ("mm", 1, 70, 16, 88, fp32, "NN", "none"),
            ],
        )
        result = document["matmuls"][0]["replay"]
        self.assertEqual((round(result["median_ns"]), round(result["best_ns"])), (10000, 9900))

    def test_a_shape_that_fails_or_crashes_is_skipped_and_the_rest_run(self):
        keys = (f"--key=aten.mm_{size}_8_8" for size in (32, 24, 16))
        times = {"32_8_8": "crash", "24_8_8": "unsupported"}
        done = self.replay(*keys, "--key=aten._grouped_mm_4_4_4", times=times)
        crashed, refused, fine, grouped = (s["replay"] for s in json.loads(done.stdout)["matmuls"])
        self.assertIn("killed", crashed["skipped"])
        self.assertIn("CUBLAS_STATUS_NOT_SUPPORTED", refused["skipped"])
        self.assertIn("offsets", grouped["skipped"])
        self.assertTrue(fine["verified"])

    def test_pytorch_is_not_started_again_for_ever(self):
        times = {f"{size}_8_8": "crash" for size in range(8, 16)}
        done = self.replay(*(f"--key=aten.mm_{sizes}" for sizes in times), times=times)
        reasons = [shape["replay"]["skipped"] for shape in json.loads(done.stdout)["matmuls"]]
        self.assertEqual(["too often" in reason for reason in reasons], [False] * 4 + [True] * 4)

    def test_a_folder_called_torch_is_not_imported(self):
        self.write("torch/__init__.py", "raise SystemExit('the wrong torch')")
        python = self.script(f'exec {shlex.quote(sys.executable)} -S -E "$@"')
        options = "--key=aten.mm_8_8_8", "--backend=torch", "--python", python
        self.assertIn("No module named", run("replay", *options, code=2, cwd=self.tmp).stderr)

    def test_a_slow_layout_is_sliced_for_its_own_speed(self):
        for speed, sliced in [({}, False), ({"usual_flops_per_s": 1e9}, True)]:
            done = self.replay("--key=aten.mm_2048_2048_2048", speed=speed)
            (shape,) = json.loads(done.stdout)["matmuls"]
            self.assertEqual(shape["replay"]["extrapolated"], sliced)

    def test_a_wrong_product_fails(self):
        self.assertIn(
            "wrong product", self.replay("--key=aten.mm_8_8_8", times={"8_8_8": -1}, code=1).stderr
        )

    def test_the_gain_from_padding(self):
        options = "--key=aten.mm_1024_50257_768", "--dtype=bfloat16"
        for time, words in [
            (150, "150 us in place of 600 us: 4.00x faster."),
            (590, "no clear change"),
        ]:
            times = {"1024_50257_768": 600, "1024_50264_768": time}
            self.assertIn(words, self.replay(*options, times=times, output="text").stdout)

    def test_a_busy_moment_is_no_gain_from_padding(self):
        times = {"1024_50257_768": 600, "1024_50264_768": 400}
        done = self.replay("--key=aten.mm_1024_50257_768", "--dtype=bfloat16", times=times)
        document = json.loads(done.stdout)
        for best_ns, clear in [(590e3, True), (410e3, False)]:
            document["matmuls"][0]["replay"]["best_ns"] = best_ns
            (shape,) = matmuls(self.write("results.json", json.dumps(document)))["matmuls"]
            self.assertEqual(shape["replay"]["padded"]["clear"], clear)

    def test_what_is_missing_is_named_with_its_remedy(self):
        no_gpu = {"error": "No CUDA GPUs are available", "missing": "device"}
        done = self.replay("--key=aten.mm_8_8_8", "--torch-device=cuda:3", failure=no_gpu, code=2)
        self.assertRegex(done.stderr, "'cuda:3'.*No CUDA GPUs.*--torch-device")
        for body, cause in [
            (f'exec {shlex.quote(sys.executable)} -S -E "$@"', "No module named 'torch'"),
            ("echo one >&2; echo ImportError: libcudnn >&2; exit 3", "3: ImportError: libcudnn"),
            (None, "No such file"),
        ]:
            python = self.script(body) if body else self.tmp / "absent"
            done = run(
                "replay", "--key=aten.mm_8_8_8", "--backend=torch", "--python", python, code=2
            )
            self.assertRegex(done.stderr, f"{cause}.*--python")
            self.assertEqual(done.stdout, "")

    def test_options_of_the_other_back_end_are_refused(self):
        for options in (
            ["--backend=cublas"],
            ["--python=python3"],
            ["--torch-device=cpu"],
            ["--backend=torch", "--kernel=portable"],
        ):
            self.assertIn(
                "--backend", run("replay", "--key=aten.mm_8_8_8", *options, code=2).stderr
            )


class Judgement(StandIn):
    def agreement(self, *args, **setup):
        return json.loads(self.replay(*args, times=SLOW, **setup).stdout)["replay_agreement"]

    def test_it_is_absolute_on_the_device_of_the_logs(self):
        found = self.agreement(self.logs())
        self.assertEqual(found["misestimated"], ["aten.mm_1024_4096_4096", "aten.mm_512_4096_4096"])
        text = self.replay(self.logs(), times=SLOW, output="text").stdout
        self.assertIn("aten.mm_512_4096_4096 is 10.0x slower than its estimate", text)
        self.assertIn("1 of 3 are within 3x", text)
        self.assertNotIn("A CPU", text)

    def test_it_is_relative_on_any_other(self):
        for named, device, options, absolute in [
            (H100, "NVIDIA H100 PCIe", [], False),
            (H100, "NVIDIA A100-SXM4-80GB", [], False),
            (H100, f"{H100} MIG 1g.10gb", [], False),
            (f"{H100} MIG 1g.10gb", H100, [], False),
            (f"{H100} MIG 1g.10gb", f"{H100} MIG 1g.10gb", [], True),
            ("NVIDIA GeForce RTX 4090", "NVIDIA GeForce RTX 4090 Laptop GPU", [], False),
            ("Prototype", H100, [], False),
            ("Prototype", "Prototype", [], True),
            ("Prototype", H100, ["--device=H100"], True),
            (H100, H100, ["--device=A100"], False),
        ]:
            found = self.agreement(self.logs(named), *options, device=device)
            self.assertEqual((found["absolute"], "misestimated" in found), (absolute, absolute))
            self.assertEqual(found["outliers"], ["aten.mm_2048_4096_4096"])


class Bounds(StandIn):
    def test_without_a_device_other_ops_are_judged_by_the_replayed_peak(self):
        logs = TESTDATA / "attention-2.16"
        self.assertEqual({op["bound"] for op in matmuls(logs)["other_ops"]}, {None})
        bounds = [op["bound"] for op in json.loads(self.replay(logs).stdout)["other_ops"]]
        self.assertTrue(bounds and all(bounds))

    def test_no_shape_is_faster_than_the_peak(self):
        keys = "--key=aten.mm_4096_4096_4096", "--key=aten.mm_8_8_8"
        for time, peak in [(1000, 7e5), (100, 2 * 4096**3 / 99e3)]:
            document = json.loads(self.replay(*keys, times={"4096_4096_4096": time}).stdout)
            large, small = (shape["replay"] for shape in document["matmuls"])
            for each in (large, small, document["machine"]):
                self.assert_close(each["peak_gflops"], peak, share=1e-6)
            self.assert_close(large["predicted_ns"], 2 * 4096**3 / peak, share=1e-6)

    def test_a_skipped_shape_keeps_its_share_of_the_time(self):
        keys = "--key=aten._grouped_mm_8192_8192_8192", "--key=aten.mm_4096_4096_4096"
        done = self.replay(*keys, "--dtype=bfloat16", times={"4096_4096_4096": 300})
        grouped, _ = json.loads(done.stdout)["matmuls"]
        self.assertTrue(grouped["replay"]["skipped"])
        self.assert_close(grouped["time_share"], 8 / 9, share=1e-9)

    def test_a_dtype_that_no_matmul_has_gets_a_peak_only_if_it_is_float32(self):
        for dtype, bound in [("f16", "compute-bound"), ("f32", "compute-bound"), ("bf16", None)]:
            attention = artifact(
                "after_post_grad_graph",
                f'def forward(self, q: "{dtype}[8, 16, 4096, 64][4194304, 262144, 64, 1]cuda:0"):\n'
                "    o = torch.ops.aten._scaled_dot_product_flash_attention.default(q, q, q)",
                frame=(1, 0),
            )
            log = self.write("trace.log", gpu_graph(64, 64, 64) + attention)
            (op,) = json.loads(self.replay(log).stdout)["other_ops"]
            self.assertEqual(op["bound"], bound, dtype)


class SavedResults(StandIn):
    def test_matmuls_reads_them_with_logs_alone_and_through_a_summary(self):
        logs = self.logs()
        printed = self.replay(logs, times=SLOW).stdout
        expected, results = json.loads(printed), self.write("results.json", printed)
        indented = self.write("sorted.json", json.dumps(expected, indent=1, sort_keys=True))
        summary = self.write("summary.json", run("summary", "--format=json", logs, results).stdout)
        for paths in ([logs, results], [results], [indented], [summary], [logs, results, results]):
            with self.subTest(paths):
                done = run("matmuls", "--format=json", *paths)
                document = json.loads(done.stdout)
                self.assertEqual(done.stderr, "")
                for member in ("machine", "replay_agreement"):
                    self.assertEqual(document[member], expected[member])
                for shape, original in zip(document["matmuls"], expected["matmuls"]):
                    self.assertEqual(shape["replay"], original["replay"])
                    self.assertEqual(shape["count"], original["count"])
                    self.assertEqual(shape["measured_ns"], original["replay"]["median_ns"])
        self.assertIn(
            f"Saved replay: the same shapes on {H100}", run("matmuls", logs, results).stdout
        )
        self.assertFalse(matmuls(self.logs("NVIDIA L4"), results)["replay_agreement"]["absolute"])

    def test_shares_stay_shares_of_the_whole(self):
        def shares(document):
            everything = document["matmuls"] + document["other_ops"]
            return [(each["op"], each["share"], each["time_share"]) for each in everything]

        logs = TESTDATA / "attention-2.16"
        printed = self.replay(logs).stdout
        results = self.write("results.json", printed)
        summary = self.write("summary.json", run("summary", "--format=json", results).stdout)
        for paths in ([results], [summary], [logs, results]):
            document = matmuls(*paths)
            self.assertEqual(shares(document), shares(json.loads(printed)))
            self.assertNotIn("other_ops", document["machine"])

    def test_alone_they_are_audited_as_their_logs_are(self):
        logs = self.logs()
        results = self.write("results.json", self.replay(logs, times=SLOW).stdout)
        for peak, code in (("1", 1), ("800", 0)):
            options = (
                "--peak-tflops",
                peak,
                "--bandwidth-gbs=3350",
                "--fail-on=estimate-implausible",
            )
            for path in (logs, results):
                done = run("matmuls", "--format=json", path, *options, code=code)
                flags = [shape["implausible"] for shape in json.loads(done.stdout)["matmuls"]]
                self.assertEqual(flags, [bool(code)] * 3)

    def test_they_neither_hide_a_profile_nor_name_the_device_of_the_logs(self):
        results = self.write("results.json", self.replay(SAMPLE, "--bind=s77=9").stdout)
        document, alone = matmuls(SAMPLE, results), matmuls(SAMPLE)
        for member in ("device", "measured_agreement"):
            self.assertEqual(document[member], alone[member])
        self.assertIn("do not have it", by_key(document)["aten.mm_s77_16_88"]["replay"]["skipped"])

    def test_times_without_tf32_do_not_judge_a_run_with_it(self):
        def logs(setting):
            key = artifact("fx_graph_cache_miss", f"cuda_matmul_settings: ({setting}, ", **FRAME)
            return self.write("trace.log", gpu_graph(512, 512, 512, "f32") + key)

        results = self.write("results.json", self.replay(logs(False)).stdout)
        self.assertIsNotNone(matmuls(logs(False), results)["matmuls"][0]["measured_ns"])
        (shape,) = matmuls(logs(True), results)["matmuls"]
        self.assertIn("TF32", shape["replay"]["skipped"])
        self.assertIsNone(shape["measured_ns"])

    def test_two_machines_are_not_mixed(self):
        first = self.write("a.json", self.replay("--key=aten.mm_8_8_8", times={"8_8_8": 5}).stdout)
        second = self.write("b.json", self.replay("--key=aten.mm_8_8_8", device="NVIDIA L4").stdout)
        document = matmuls(first, second)
        self.assertEqual(round(document["matmuls"][0]["replay"]["median_ns"]), 5000)
        self.assertIn("NVIDIA L4, with PyTorch 2.9.0 are not used", document["matmul_notes"][0])

    def test_a_file_without_times_or_cut_short_says_so(self):
        listed = self.write("list.json", run("matmuls", "--format=json", SAMPLE).stdout)
        self.assertIn("holds no replayed times", run("matmuls", SAMPLE, listed).stderr)
        cut = self.write("cut.json", self.replay(SAMPLE).stdout[:3000])
        self.assertIn("cut off or not valid JSON", run("matmuls", SAMPLE, cut, code=2).stderr)


if __name__ == "__main__":
    main()
