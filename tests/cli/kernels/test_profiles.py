"""`kernels` on a profile alone: reading, totals, and the causes of idle time."""

import gzip
import json
import random
import statistics
import unittest

from kernels_support import (
    DEVICE_WORK,
    H100,
    KernelsCase,
    events_of,
    graph,
    host,
    kernel,
    launch,
    microseconds,
    runtime,
    step,
    timed,
)

from support import CORPUS, TESTDATA, damage, findings, main, read, run, truth

GPT = TESTDATA / "h100-gpt/profile.json.gz"


def compiled_seconds(events):
    """By the definition: work whose launch lies in a graph's range on its thread."""
    launches = {e["args"].get("correlation"): e for e in events if e["cat"].startswith("cuda_")}
    ranges = [e for e in events if e["name"].startswith("## Call") and "gpu" not in e["cat"]]
    total = 0
    for each in (each for each in events if each["cat"] in DEVICE_WORK):
        at = launches.get(each["args"]["correlation"], {"tid": None})
        if any(r["tid"] == at["tid"] and 0 <= at["ts"] - r["ts"] <= r["dur"] for r in ranges):
            total += each["dur"]
    return total / 1e6


class Totals(KernelsCase):
    def test_each_kernel_agrees_with_the_profilers_own_table(self):
        for sample in ("h100-gpt", "h100-cudagraphs"):
            path, table = TESTDATA / sample / "profile.json.gz", truth(f"{sample}-profile")
            out = self.kernels(path)
            times = microseconds(out["kernels"], "device_s", "name")
            self.assertEqual(times.keys(), table["device_us"].keys())
            for name, (calls, time) in table["device_us"].items():
                self.assertEqual(
                    sum(k["calls"] for k in out["kernels"] if k["name"] == name), calls
                )
                self.assert_close(times[name], time, 1e-4)
            self.assert_close(out["totals"]["compiled_s"], compiled_seconds(events_of(path)), 1e-6)
            self.assertEqual((out["totals"]["steps"], out["totals"]["placed_s"]), (3, 0))

    @unittest.skipUnless((CORPUS / "public/profiles").exists(), "needs PT2SCOPE_CORPUS")
    def test_public_profiles(self):
        folder = CORPUS / "public/profiles"
        for name, expected in json.loads((folder / "expected.json").read_text()).items():
            with self.subTest(name):
                totals = self.kernels(folder / name)["totals"]
                for key in ("calls", "device_s", "busy_s", "window_s"):
                    self.assert_close(totals[key], expected[key], 0, 2e-7)
                compiled = compiled_seconds(events_of(folder / name))
                self.assert_close(totals["compiled_s"] or 0, compiled, 0, 2e-7)

    def test_graphs_have_their_id_and_direction_without_logs(self):
        graphs = self.kernels(GPT)["graphs"]
        facts = [(each["id"], each["backward"], each["calls"]) for each in graphs]
        self.assertEqual(facts, [("0/0", True, 3), ("0/0", False, 3)])

    def test_a_graph_goes_on_after_one_that_it_calls(self):
        path = self.profile(
            *(graph("outer", 0, 100), graph("inner", 20, 20)),
            *(launch("a", 10, 200, 1), launch("b", 30, 210, 2), launch("c", 60, 220, 4)),
            launch("eager", 110, 230, 8),
        )
        out = self.kernels(path)
        self.assertEqual(microseconds(out["graphs"], "device_s", "key"), {"outer": 5, "inner": 2})
        self.assert_close(out["totals"]["compiled_s"], 7e-6)

    def test_streams_overlap_and_devices_do_not(self):
        path = self.profile(
            launch("gemm", 0, 10, 100),
            launch("ncclDevKernel_AllReduce", 3, 60, 80, stream=20),
            launch("gemm", 6, 0, 50, device=1),
        )
        totals = self.kernels(path)["totals"]
        keys = ("device_s", "busy_s", "window_s", "collective_s", "exposed_collective_s")
        self.assertEqual([round(totals[key] * 1e6) for key in keys], [230, 180, 180, 80, 30])
        self.assertIsNone(totals["compiled_s"])

    def test_ranks_add_up_and_a_copy_counts_once(self):
        for rank in (0, 1):
            events = launch("gemm", 0, 10, 100 * (rank + 1))
            path = self.profile(events, name=f"run/{rank}.json", distributedInfo={"rank": rank})
        self.write("run/1.json.gz", gzip.compress(path.read_bytes()))
        out = self.kernels(path.parent)
        self.assertEqual(microseconds(out["ranks"], "device_s", "rank"), {0: 100, 1: 200})
        self.assertEqual([each["calls"] for each in out["kernels"]], [2])
        self.assert_close(self.kernels(path.parent, "--rank=1")["totals"]["device_s"], 200e-6)

    def test_steps_are_the_profilers_or_else_the_cycle_of_graphs(self):
        work = [launch("k", start + 1, start + 5, 1) for start in range(0, 600, 100)]
        marked = [step(1, 0, 300), step(2, 300, 300), step(3, 600, 5)]
        cycle = [graph("abb"[i % 3], 100 * i, 10) for i in range(6)]
        for ranges, steps in [(marked, 2), (cycle, 2), (cycle[:3], None), ([], None)]:
            self.assertEqual(self.kernels(self.profile(*work, ranges))["totals"]["steps"], steps)

    def test_the_median(self):
        for count in (1, 2, 7, 100):
            times = random.Random(count).choices(range(1, 40), k=count)
            work = [launch("k", 50 * i, 50 * i + 5, time) for i, time in enumerate(times)]
            (row,) = self.kernels(self.profile(*work))["kernels"]
            self.assertEqual(row["median_ns"], 1000 * statistics.median(times))

    def test_bytes_and_flops(self):
        half, sizes = "c10::BFloat16", [[64, 32, 56, 56], [128, 32, 3, 3], *[[]] * 7]
        values = ["", "", "", "[2, 2]", "[1, 1]", "[1, 1]", "False", "[0, 0]", "1"]
        for name, inputs, flops, moved in [
            ("aten::mm", {"Input_Dims": [[80, 40], [40, 16]]}, 2 * 80 * 40 * 16, 2 * 5120),
            (
                "aten::convolution",
                {"Input_Dims": sizes, "Concrete_Inputs": values},
                2 * 64 * 128 * 28 * 28 * 32 * 9,
                2 * (64 * 32 * 56 * 56 + 128 * 32 * 9 + 64 * 128 * 28 * 28),
            ),
            (
                "aten::add",
                {"Input_Dims": [[9, 8], [9, 8]], "Input_Strides": [[8, 1], [0, 1]]},
                None,
                2 * 152,
            ),
            ("aten::index_select", {"Input_Dims": [[900, 8], [3]]}, None, None),
        ]:
            operator = host(name, 0, 9, Input_type=[half, half], **inputs)
            (row,) = self.kernels(self.profile(operator, launch("k", 3, 20, 50)))["kernels"]
            self.assertEqual((row["op"], row["flops"], row["bytes"]), (name, flops, moved))

    def test_only_the_innermost_real_matmul_counts(self):
        def product(start, duration, rows):
            return host("aten::mm", start, duration, Input_Dims=[[rows, 4], [4, 2]])

        path = self.profile(
            *(product(0, 50, 11), product(20, 20, 12)),  # autocast
            *(product(100, 50, 21), host("PythonSubclass", 101, 48), product(110, 20, 22)),
            *(product(200, 50, 31), host("PythonDispatchMode", 201, 48)),  # a fake tensor
            *(product(300, 50, 41), host("aten::new_empty", 301, 9)),  # a meta tensor
            *(timed("user_annotation", "compile (dynamo_timed)", 400, 90), product(410, 9, 51)),
        )
        shapes = json.loads(run("matmuls", "--format=json", path).stdout)["matmuls"]
        self.assertEqual(sorted(shape["m"] for shape in shapes), [12, 22])


class IdleTime(KernelsCase):
    FIRST = launch("first", 0, 10, 40)

    def test_the_host_is_behind_only_if_it_launches_late(self):
        late, queued = launch("late", 95, 100, 10), launch("queued", 98, 113, 10)
        expected = {("launch", "eager"): 50, ("other", "queued"): 3}
        self.assertEqual(self.idle(self.FIRST, late, queued), expected)

    def test_a_wait_counts_only_if_it_emptied_the_device(self):
        wait = [host("aten::item", 5, 50), runtime("cudaStreamSynchronize", 6, 46)]
        early = runtime("cudaEventSynchronize", 6, 10)
        late = launch("late", 95, 100, 10)
        (row,) = self.kernels(self.profile(self.FIRST, wait, late))["idle"]
        self.assertEqual((row["cause"], row["op"]), ("wait", "aten::item"))
        self.assertEqual(self.idle(self.FIRST, early, late), {("launch", "eager"): 50})

    def test_compiles_and_loading_get_the_time_that_they_overlap(self):
        ranges = [
            timed("user_annotation", "entire_frame_compile (dynamo_timed)", 40, 30),
            timed("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter", 75, 7),
        ]
        expected = {("compile", None): 20, ("launch", "data-loader"): 7, ("launch", "eager"): 23}
        self.assertEqual(self.idle(self.FIRST, ranges, launch("late", 95, 100, 10)), expected)

    def test_only_graphs_of_nested_regions_have_a_break_between_them(self):
        work = [graph("a", 0, 20), graph("b", 90, 20), *self.FIRST, *launch("b", 95, 100, 10)]
        outer, inner = host("Torch-Compiled Region: 0/0", 0, 120), "Torch-Compiled Region: 1/0"
        broken = {("graph-break", None): 40, ("launch", "compiled"): 10}
        self.assertEqual(self.idle(work, outer, host(inner, 85, 30)), broken)
        self.assertEqual(self.idle(work, outer), {("launch", "compiled"): 50})
        apart = [{**outer, "dur": 30}, host(inner, 85, 30)]
        self.assertEqual(self.idle(work, apart), {("launch", "compiled"): 50})

    def test_missing_work_is_no_idle_device(self):
        late = launch("late", 9000, 9010, 10)
        path = self.profile(self.FIRST, runtime("cudaGraphLaunch", 60), late, **H100)
        out = self.kernels(path)
        self.assertEqual([(each["context"]) for each in out["idle"]], ["unrecorded"])
        self.assertEqual(out["findings"], [])
        self.assertIn("lacks the kernels of 1 CUDA graph replay", out["notes"][0])
        blocked = self.idle(self.FIRST, runtime("cudaDeviceSynchronize", 60, 8900), late)
        self.assertGreater(blocked["other", "unrecorded"], 8000)
        out = self.kernels(self.profile(self.FIRST, kernel("early", -500, 100, launched=77)))
        self.assertIn("no launch", out["notes"][0])

    def test_only_what_a_faster_host_would_leave_is_claimed(self):
        """A kernel takes 100 us, and the faster host launches one each `period` / 2.5."""
        for period, lost in [(240, None), (1000, 300)]:
            work = [launch("k", period * i, period * i + 5, 100) for i in range(100)]
            found = findings(self.kernels(self.profile(*work, step(1, 0, 1e6))), "device-idle")
            self.assertEqual(
                [round(f["step_cost_s"] * 1e6 / 99) for f in found], [lost] * bool(lost)
            )


class Reading(KernelsCase):
    def test_layout_and_order_do_not_matter(self):
        document, expected = json.loads(read(GPT)), self.kernels(GPT)
        random.Random(1).shuffle(document["traceEvents"])
        reordered = dict(reversed(document.items()))
        for text in (json.dumps(document, indent=3), json.dumps(reordered, separators=",:")):
            out = self.kernels(self.write("profile.json", text))
            self.assertEqual((out["totals"], out["idle"]), (expected["totals"], expected["idle"]))
            self.assertEqual(out["damage"], [])

    def test_a_name_that_is_not_escaped_spoils_one_event(self):
        events = [each for i in range(9) for each in launch(f"k{i}", 10 * i, 10 * i + 5, 1)]
        text = json.dumps({"schemaVersion": 1, "traceEvents": events}, indent=1)
        for old, new in [('"k3"', '"k"3"'), ('"correlation": 300\n', '"note": "5" wide"\n')]:
            head, _, tail = text.rpartition(old)
            out = self.kernels(self.write("profile.json", head + new + tail))
            self.assertEqual((out["totals"]["calls"], damage(out)), (8, {"bad-json": 1}))
            self.assert_close(out["damage"][0]["line"], head.count("\n"), 0, 10)

    def test_a_cut_profile_is_used_and_counted(self):
        text = read(GPT).decode()
        path = self.write("cut.json", text[: text.rindex('"cat": "kernel"') + 40])
        out = self.kernels(path)
        self.assertEqual(damage(out), {"truncated": 1})
        self.assertGreater(out["totals"]["calls"], 1300)
        run("kernels", "--strict", path, code=1)

    def test_events_larger_than_the_window(self):
        for size, expected in [(1 << 20, {}), (40 << 20, {"payload-too-large": 1})]:
            large = host("aten::add", 0, 1, note="x" * size)
            out = self.kernels(self.profile(launch("a", 0, 5, 1), large, launch("b", 9, 15, 1)))
            self.assertEqual((out["totals"]["calls"], damage(out)), (2, expected))

    def test_times_since_1970_keep_their_nanoseconds(self):
        text = self.profile(kernel("a", 111, 1, 1), kernel("b", 222, 1, 2)).read_text()
        text = text.replace("111", "1700000000000000.001").replace("222", "1700000000000001.25")
        self.assertEqual(self.kernels(self.write("p.json", text))["idle"][0]["idle_s"], 249e-9)

    def test_what_is_missing_is_named(self):
        self.assertIn("record --profile", run("kernels", TESTDATA / "train", code=2).stderr)
        self.assertIn("it ran 0/0", run("kernels", GPT, "--id=3/0", code=2).stderr)
        only_host = self.profile(host("aten::mm", 0, 9), runtime("cudaLaunchKernel", 3))
        out = self.kernels(only_host)
        self.assertEqual(out["totals"]["calls"], 0)
        self.assertIn("ProfilerActivity.CUDA", out["notes"][0])

    def test_a_name_stays_text(self):
        path = self.profile(launch("\x1b[31m<b>|`k", 0, 5, 1))
        self.assertNotIn("\x1b", run("kernels", path).stdout)
        self.assertNotIn("<b>", run("kernels", path, "--format=markdown").stdout)


if __name__ == "__main__":
    main()
