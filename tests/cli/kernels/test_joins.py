"""`kernels` with the logs of the same run: graphs, nodes, estimates and source lines."""

import json

from kernels_support import KernelsCase, events_of, microseconds

from support import TESTDATA, main, read, run, traces, truth

GPT, DECODE, CPU = (TESTDATA / name for name in ("h100-gpt", "h100-cudagraphs", "profile-2.16"))


def lines_by(out, key):
    found = {}
    for row in out["kernels"]:
        if row["graph"] is not None and row["op_ns"] is not None:
            found.setdefault(key(row), set()).add(row["line"])
    return found


class Joins(KernelsCase):
    def edited(self, sample, edit):
        """The sample with other events; `edit` changes one, or returns False to drop it."""
        events = [each for each in events_of(sample / "profile.json.gz") if edit(each) is not False]
        return self.kernels(sample / "trace", self.profile(events))

    def test_each_node_has_the_schedulers_kernel_and_estimate(self):
        for sample, join in [(GPT, "hash"), (DECODE, "order")]:
            out, checked = self.kernels(sample), 0
            for row in (row for row in out["kernels"] if row["kind"] == "triton"):
                nodes = truth(sample.name)["graphs"][out["graphs"][row["graph"]]["backward"]]
                self.assertEqual(row["joined_by"], join)
                for site in (site for site in row["sites"] if site["nodes"]):
                    ((name, estimate_ms),) = [n[1:] for n in nodes if n[0] == site["nodes"]]
                    self.assertEqual((row["name"], site["calls"]), (name, 3))
                    self.assert_close(row["estimate_ns"], estimate_ms * 1e6, 1e-6)
                    checked += 1
            self.assertGreater(checked, 60)
            self.assertGreater(out["totals"]["placed_s"], 0.99 * out["totals"]["compiled_s"])

    def test_a_librarys_kernel_gets_the_line_that_has_its_sizes(self):
        """With a width of 768, line 24 makes 2,304 outputs, line 33 3,072 and line 32 768."""
        for sample, rows in [(GPT, 8192), (DECODE, 1)]:
            lines = lines_by(self.kernels(sample), lambda row: (row["op"], row["shapes"]))
            for outputs, line in [(2304, 24), (3072, 33), (768, 32)]:
                shapes = f"{rows}x768, 768x{outputs}"
                found = lines.get(("aten::addmm", shapes)) or lines["aten::mm", shapes]
                self.assertEqual(found, {line})
            self.assertEqual(
                [v for (op, _), v in lines.items() if "attention" in (op or "")][0],
                {26 if rows > 1 else 31},
            )

    def test_a_replayed_matmul_gets_its_time_with_its_split_sum(self):
        events = [each for each in events_of(DECODE / "profile.json.gz") if each["cat"] == "kernel"]
        pairs = zip(events, events[1:])
        sums = sorted(a["dur"] + b["dur"] for a, b in pairs if "splitKreduce" in b["name"])
        shapes = json.loads(run("matmuls", "--format=json", DECODE).stdout)["matmuls"]
        (down,) = (shape for shape in shapes if shape["k"] == 3072)
        self.assertEqual(down["measured"]["calls"], len(sums))
        self.assert_close(down["measured_ns"], 1000 * sums[len(sums) // 2])

    def test_a_graph_without_a_key_is_found_by_its_kernels(self):
        def without_key(event):
            if event["name"].startswith("## Call"):
                event["name"] = "## Call CompiledFxGraph None ##"

        expected = self.kernels(GPT)["lines"]
        for edit in (without_key, lambda event: not event["name"].startswith("## Call")):
            out = self.edited(GPT, edit)
            self.assertEqual({each["joined_by"] for each in out["graphs"]}, {"kernels"})
            self.assertEqual(out["lines"], expected)

    def test_the_logs_of_another_program_place_nothing(self):
        out = self.kernels(DECODE / "trace", GPT / "profile.json.gz")
        self.assertEqual(out["totals"]["placed_s"], 0)
        self.assertIn("from one run", out["notes"][0])

    def test_a_kernel_with_another_source_is_not_joined(self):
        def changed(event):
            if "kernel_hash" in event["args"]:
                event["args"]["kernel_hash"] = "cother"

        rows = self.edited(GPT, changed)["kernels"]
        self.assertEqual({row["line"] for row in rows if row["kind"] == "triton"}, {None})

    def test_order_is_not_trusted_once_a_kernel_is_missing(self):
        whole, name = self.kernels(DECODE), "triton_poi_fused_index_copy_permute_select_view_2"
        seen = []
        out = self.edited(DECODE, lambda e: e["name"] != name or seen.append(e) or len(seen) > 1)
        true_lines = lines_by(whole, lambda row: row["name"])
        unsure = [
            row for row in out["kernels"] if row["name"] == name and row["joined_by"] == "name"
        ]
        self.assertEqual(
            [(row["nodes"], row["line"]) for row in unsure], [(None, *true_lines[name])]
        )
        library = microseconds(
            [k for k in out["kernels"] if "nvjet" in k["name"]], "device_s", "joined_by"
        )
        self.assert_close(library[None], library["neighbours"] / 2, 0.1)

    def test_one_compile(self):
        waits = TESTDATA / "h100-waits"
        (second,) = (each for each in self.kernels(waits)["graphs"] if each["id"] == "1/0")
        out = self.kernels(waits, "--id", "[1/0]")
        self.assertEqual((out["graphs"], out["totals"]["device_s"]), ([second], second["device_s"]))

    def test_a_saved_summary_stands_in_for_the_logs_and_the_profile(self):
        for sample in (GPT, TESTDATA / "h100-waits", TESTDATA / "ddp-2.16"):
            saved = self.write("saved.json", run("summary", "--format=json", sample).stdout)
            self.assertEqual(self.kernels(saved), self.kernels(sample))
            self.assertEqual(self.kernels(saved, sample)["totals"], self.kernels(sample)["totals"])

    def test_the_logs_may_come_before_the_profile_in_one_archive_or_any_name(self):
        profile = self.write("anything", read(GPT / "profile.json.gz"))
        document = json.loads(run("summary", "--format=json", *traces("h100-gpt"), profile).stdout)
        self.assertEqual(document["run_time"]["totals"], self.kernels(GPT)["totals"])


class OnACpu(KernelsCase):
    def test_the_slowest_kernels_agree_with_the_profilers_own_table(self):
        out, table = self.kernels(CPU), truth(CPU.name)
        times = microseconds(out["kernels"], "device_s", "name")
        slowest = sorted(times, key=times.get, reverse=True)[:8]
        for name in slowest:
            self.assertEqual(
                sum(k["calls"] for k in out["kernels"] if k["name"] == name), table[name][0]
            )
            self.assert_close(times[name], table[name][1], 1e-4)
        self.assertEqual(slowest[:2], ["aten::mm", "aten::addmm"])

    def test_they_point_at_the_right_lines(self):
        source = (TESTDATA / "recording/step.py").read_text().splitlines()
        rows = self.kernels(CPU)["kernels"]
        self.assertEqual({row["joined_by"] for row in rows if row["graph"] is not None}, {"marker"})
        for words, call in [
            ("2000", "self.head("),
            ("384", "self.qkv("),
            ("aten::_scaled_dot_product", "F.scaled_dot_product_attention("),
            ("fused__log_softmax", "F.cross_entropy("),
        ]:
            chosen = [
                row for row in rows if words in f"{row['name']} {row['flops'] and row['shapes']}"
            ]
            self.assertGreaterEqual(len(chosen), 2)
            for row in chosen:
                self.assertIn(call, source[row["line"] - 1])

    def test_kernels_without_events_are_not_taken_for_idle_time(self):
        events = [e for e in events_of(CPU / "profile.json.gz") if "graph_0_cpp" not in e["name"]]
        out = self.kernels(CPU / "trace", self.profile(events))
        self.assertEqual(out["idle"][0]["context"], "unrecorded")
        self.assertIn("TORCHINDUCTOR_CPP_ENABLE_KERNEL_PROFILE=1", out["notes"][0])

    def test_equal_graphs_that_ddp_split_are_told_apart(self):
        """Two ranks with the caches off, so that no graph has a key."""
        source = (TESTDATA / "recording/ddp.py").read_text().splitlines()
        out = self.kernels(TESTDATA / "ddp-2.16")
        self.assertEqual([(each["rank"], each["steps"]) for each in out["ranks"]], [(0, 3), (1, 3)])
        self.assertEqual([each["calls"] for each in out["graphs"]], [6] * 6)
        layers = {
            out["graphs"][row["graph"]]["part"]: source[row["line"] - 1].split("self.")[1][:5]
            for row in out["kernels"]
            if row["name"] == "aten::addmm"
        }
        self.assertEqual(layers, {0: "first", 1: "secon", 2: "third"})
        self.assertLess(0, out["totals"]["exposed_collective_s"])
        self.assertLess(out["totals"]["exposed_collective_s"], out["totals"]["collective_s"])


if __name__ == "__main__":
    main()
