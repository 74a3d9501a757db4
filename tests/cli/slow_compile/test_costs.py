"""Cost by module and source line, and the repeats in a graph."""

import json
import re

from support import (
    TESTDATA,
    Case,
    compiles,
    event,
    findings,
    main,
    read,
    record,
    run,
    summary,
    traces,
    truth,
)

BLOCKS = TESTDATA / "blocks-2.16"


def costs(*args):
    return json.loads(run("costs", "--format", "json", *args).stdout)


def by_path(document):
    """Modules by their dotted path, which starts below the compiled function."""
    names, found = [], {}
    for module in document["modules"]:
        names[module["depth"] :] = [module["name"]]
        found[".".join(names[1:]) or names[0]] = module
    return found


def payloads(kind):
    pattern = rf'\] \{{"{kind}".*((?:\n\t.*)+)'
    texts = re.findall(pattern, read(traces("blocks-2.16")[0]).decode())
    return [text.replace("\n\t", "\n")[1:] for text in texts]


def compile_of(graph, guards=None, code=None, seconds=10.0, frame=(0, 0), **options):
    here = {"frame": frame, **options}
    log = event("B", "entire_frame_compile", 0, **here)
    log += record({"dynamo_output_graph": {}}, graph, **here)
    if code:
        log += event("B", "async_compile.wait", 1, **here) + event(
            "E", "async_compile.wait", 5, **here
        )
        log += record({"inductor_output_code": {}}, code, **here)
    if guards:
        log += record({"dynamo_cpp_guards_str": {}}, guards, **here)
    return log + event("E", "entire_frame_compile", seconds, **here)


def graph_of(*statements, file="net.py"):
    """Each statement is its line's number and an expression, where {} is the previous node."""
    lines = ['def forward(self, n0: "f32[4]"):']
    for n, (line, expression) in enumerate(statements):
        lines.append(f"    # File: {file}:{line} in forward, code: line {line}")
        lines.append(f'    n{n + 1}: "f32[4]" = {expression.format(f"n{n}")}')
    return "\n".join(lines)


class Costs(Case):
    def test_nodes_by_module_are_those_that_pytorch_recorded(self):
        log = self.write("a.log", compile_of(payloads("dynamo_output_graph")[0]))
        modules = by_path(costs(log))
        recorded = truth("blocks-2.16-modules")
        for ours, theirs in (
            ("self.stem", r"\.stem"),
            ("self.layers.0-5", r"\.layers\.\d"),
            ("self.layers.0-5.norm", r"\.layers\.\d\.norm"),
            ("self.layers.0-5.mlp", r"\.layers\.\d\.mlp"),
        ):
            expected = sum(n for path, n in recorded.items() if re.search(theirs + "$", path))
            self.assertEqual(modules[ours]["nodes"], expected, ours)
            self.assertGreater(expected, 0)

    def test_counts_and_times_add_up(self):
        whole = summary(BLOCKS)
        roots = [row for row in whole["module_costs"]["modules"] if not row["depth"]]
        self.assert_close(sum(row["time_s"] for row in roots), whole["totals"]["compile_s"], 1e-4)
        self.assertTrue(all(row["measured"] for row in roots))
        loop = costs(BLOCKS, "--id", "1/0")
        self.assertEqual(
            sum(line["nodes"] for line in loop["lines"]), compiles(whole)[-1]["graph_ops"]
        )

    def test_guards_and_classes_come_from_the_guard_tree(self):
        graph, guards = payloads("dynamo_output_graph")[0], payloads("dynamo_cpp_guards_str")[0]
        document = costs(self.write("a.log", compile_of(graph, guards)))
        modules = by_path(document)
        leaves = re.findall(r"\+- [A-Z_]+(?:: .*)?$", guards, re.M)
        self.assertEqual(document["modules"][0]["guards"], len(leaves))
        self.assertEqual(modules["self.layers.0-5"]["class"], "Block")
        self.assertEqual(modules["self.layers.0-5.norm"]["class"], "Norm")
        self.assertFalse(modules["self.stem"]["measured"])
        [line] = [line for line in document["lines"] if "self.gain" in line["code"]]
        at_line = [leaf for leaf in leaves if f"programs.py:{line['line']} in" in leaf]
        self.assertEqual(line["guards"], len(at_line))
        self.assertTrue(at_line)
        self.assertIsNone(by_path(costs(self.write("b.log", compile_of(graph))))["self"]["guards"])

    def test_a_kernel_counts_for_the_nodes_that_its_code_names(self):
        code = "async_compile = AsyncCompile()\n"
        code += "".join(f"triton_poi_{n} = async_compile.triton('')\n" for n in range(2))
        code += "async_compile.wait(globals())\n"
        for nodes, kernel in (("n1, n2", 0), ("n2", 1), ("n2, gone", 1)):
            code += f"  # Topologically Sorted Source Nodes: [{nodes}], Original ATen: []\n"
            code += f"  triton_poi_{kernel}.run(buf0)\n"
        graph = graph_of((1, "{}.sin()"), (2, "{}.cos()"), (3, "{}.t()"))
        lines = costs(self.write("a.log", compile_of(graph, code=code)))["lines"]
        found = [
            (row["line"], row["kernels"], row["kernel_time_s"], row["time_s"]) for row in lines
        ]
        self.assertEqual(found, [(2, 1.5, 3, 5), (1, 0.5, 1, 3), (3, 0, 0, 2)])

    def test_text_marks_what_is_shared_out(self):
        text = run("costs", BLOCKS, "--top", 100).stdout
        self.assertRegex(text, r"\n  Tower.forward +programs.py:\d+ [\d, ]+ [\d.]+ m?s")
        self.assertRegex(text, r"0-5 +6 x Block [\d ]+ ~[\d.]+ m?s")
        self.assertIn("Cost by source line", run("summary", BLOCKS).stdout)

    def test_a_saved_summary_gives_the_same(self):
        for sample in (BLOCKS, TESTDATA / "generate-2.16"):
            first = summary(sample)
            again = summary(self.write("saved.json", json.dumps(first)))
            for key in ("module_costs", "findings", "kernels", "warnings"):
                self.assertEqual(again[key], first[key])

    def test_indexes_in_a_saved_summary_are_not_trusted(self):
        saved = summary(BLOCKS)
        for each in compiles(saved):
            for n, module in enumerate(each["modules"]):
                module["parent"] = [n, n + 1, 10**9][n % 3]
            each["repeats"] = [{"module": 10**9, "source_line": 10**9, "count": 0, "nodes": 9}]
        self.assertEqual(
            findings(summary(self.write("a.json", json.dumps(saved))), "repeated-block"), []
        )

    def test_kernels_as_module_code_and_in_a_partition(self):
        first = compiles(summary(TESTDATA / "triton-2.16", "--strict"))[0]
        self.assertEqual(first["kernel_count"], truth("triton-2.16")["kernels"])
        [calls] = truth("h100-cudagraphs")["graphs"]
        generated = [node for node, kernel, _ in calls if node != kernel]
        [only] = compiles(summary(TESTDATA / "h100-cudagraphs", "--strict"))
        self.assertEqual(only["kernel_calls"], len(generated))

    def test_only_costs_and_the_report_read_every_guard_tree(self):
        log, guards = "", f"| +- GUARD: {'x' * 1000}\n" * 1100
        for n in range(3):
            log += compile_of(graph_of((1, "{}.sin()")), guards, frame=(n, 0))
            log += record({"compilation_metrics": {"guard_count": 1100}}, frame=(n, 0))
        path = self.write("a.log", log)
        self.assertIsNone(summary(path)["module_costs"]["modules"][0]["guards"])
        self.assertEqual(costs(path)["modules"][0]["guards"], 3300)
        run(path, "-o", self.tmp / "out")
        self.assertEqual(
            json.loads((self.tmp / "out/summary.json").read_text())["module_costs"], costs(path)
        )

    def test_logs_without_graphs(self):
        done = run("costs", TESTDATA / "train-2.1", code=2)
        self.assertIn("TORCH_TRACE", done.stderr)
        compact = self.write("compact.json", run("summary", BLOCKS, "--compact").stdout)
        self.assertIn("without --compact", run("costs", compact, code=2).stderr)


class Repeats(Case):
    def found(self, graph, guards=None, **options):
        log = self.write("a.log", compile_of(graph, guards, **options))
        return findings(summary(log), "repeated-block")

    def recorded(self, number):
        return self.found(
            *(payloads(kind)[number] for kind in ("dynamo_output_graph", "dynamo_cpp_guards_str"))
        )

    def test_equal_blocks(self):
        [finding] = self.recorded(0)
        self.assertEqual((finding["advice"], finding["repeats"]), ("repeated-block", 6))
        self.assertRegex(finding["message"], "^Block is compiled 6 times .*self.layers.0-5")
        self.assertTrue(6 < finding["saving_s"] < 10 * 5 / 6)

    def test_a_first_block_without_gradients_in_its_input_is_compiled_apart(self):
        graph, guards = payloads("dynamo_output_graph")[0], payloads("dynamo_cpp_guards_str")[0]
        backward = event("B", "entire_backward_compile", 10)
        backward += event("E", "entire_backward_compile", 10.001)

        def found(trained, backward):
            lines = guards.replace("requires_grad=True", "requires_grad=False").splitlines()
            lines = [
                line.replace("grad=False", "grad=True") if re.search(trained, line) else line
                for line in lines
            ]
            log = compile_of(graph, "\n".join(lines)) + backward
            return findings(summary(self.write("a.log", log)), "repeated-block")[0]

        in_blocks = r"check_tensor\(\S*\['layers'\]"
        whole, adapters = found("check_tensor", backward), found(in_blocks, backward)
        self.assertIn("about 1 compile of it", whole["remedy"])
        self.assertIn("about 2 compiles of it, as the first", adapters["remedy"])
        self.assertAlmostEqual(adapters["saving_s"] / whole["saving_s"], 4 / 5, delta=0.03)
        self.assertIn("about 1 compile of it", found(in_blocks, "")["remedy"])

    def test_no_saving_where_more_calls_would_slow_a_short_step(self):
        def advice(step_s):
            saved = summary(BLOCKS)
            saved["processes"][0].update(step_s=step_s, steps=10)
            found = findings(summary(self.write("a.json", json.dumps(saved))), "repeated-block")
            return {each["repeats"]: (each["advice"], each["saving_s"] > 0) for each in found}

        short = "repeats-in-short-step", False
        self.assertEqual(advice(0.01), {6: ("repeated-block", True), 20: ("unrolled-loop", True)})
        self.assertEqual(advice(0.003), {6: short, 20: ("unrolled-loop", True)})
        self.assertEqual(advice(0.001), {6: short, 20: short})

    def test_a_profile_shows_a_short_step_too(self):
        for path, expected in (
            ("h100-cudagraphs", "repeats-in-short-step"),
            ("h100-cudagraphs/trace", "repeated-block"),
            ("h100-gpt", "repeated-block-or-region"),
        ):
            [finding] = findings(summary(TESTDATA / path), "repeated-block")
            self.assertEqual(finding["advice"], expected)

    def test_a_nested_region_is_offered_for_many_blocks(self):
        saved = summary(BLOCKS)
        first = compiles(saved)[0]
        first["repeats"][0]["count"] = 12
        first["spans"] = [{**first["spans"][0]["children"][0], "children": []}]
        first["spans"][0].update(duration_s=30, self_s=30)
        first.update(compile_s=30, stages={"dynamo": 30})
        [finding, *_] = findings(summary(self.write("a.json", json.dumps(saved))), "repeated-block")
        self.assertEqual(finding["advice"], "repeated-block-or-region")

    def test_blocks_that_differ_in_a_guarded_number(self):
        graph, guards = payloads("dynamo_output_graph")[1], payloads("dynamo_cpp_guards_str")[1]
        log = compile_of(graph, guards).splitlines(keepends=True)
        backend = event("B", "aot_trace_joint_graph", 2) + event("E", "aot_trace_joint_graph", 9)
        end = max(n for n, line in enumerate(log) if not line.startswith("\t"))
        path = self.write("a.log", "".join([*log[:end], backend, *log[end:]]))
        [finding] = findings(summary(path), "repeated-block")
        self.assertEqual((finding["advice"], finding["repeats"]), ("repeated-block-varies", 5))
        self.assertIn("differ in shift", " ".join(finding["details"]))
        self.assertLess(finding["saving_s"], 7 * 4 / 5)

    def test_summary_and_report_agree_past_the_first_guard_trees(self):
        log = compile_of(
            graph_of(*[(1, "{}.sin()")] * 300), "| +- GUARD: x\n" * 500_000, seconds=0.1
        )
        graph, guards = payloads("dynamo_output_graph")[1], payloads("dynamo_cpp_guards_str")[1]
        path = self.write("a.log", log + compile_of(graph, guards, frame=(1, 0)))
        run(path, "-o", self.tmp / "out")
        reported = json.loads((self.tmp / "out/summary.json").read_text())
        self.assertEqual(compiles(reported)[1]["repeats"][0]["varies"], "shift")
        self.assertEqual(compiles(summary(path))[1]["repeats"], compiles(reported)[1]["repeats"])
        self.assertEqual(summary(path)["findings"], reported["findings"])

    def test_none_for_blocks_of_different_sizes_or_a_nested_region(self):
        self.assertEqual((self.recorded(2), self.recorded(3)), ([], []))

    def test_an_unrolled_loop(self):
        [finding] = self.recorded(4)
        self.assertEqual((finding["advice"], finding["repeats"]), ("unrolled-loop", 20))
        self.assertIn("torch.tanh(state", finding["code"])

    def test_a_loop_among_other_code(self):
        body = [(5, "{}.sin()"), (6, "{} + 1"), (6, "{} * 2")]
        graph = graph_of((1, "{}.t()"), (2, "{}.exp()"), *body * 30, (9, "{}.sum()"))
        [finding] = self.found(graph)
        self.assertEqual((finding["line"], finding["repeats"]), (5, 30))
        self.assertEqual(self.found(graph, seconds=0.2), [])

    def test_none_without_repeats(self):
        for name, graph in {
            "equal ops on lines of their own": graph_of(*[(n, "{}.sin()") for n in range(1, 200)]),
            "the items of one tuple": graph_of(*[(1, f"n0[{n}]") for n in range(200)]),
            "PyTorch's own loop": graph_of(
                *[(1, "{}.sin()")] * 200, file="/site-packages/torch/optim/a.py"
            ),
            "a small loop in a large graph": graph_of(
                *[(max(n, 40), "{}.sin()") for n in range(200)]
            ),
        }.items():
            self.assertEqual(self.found(graph), [], name)
        for sample in ("train", "matmuls", "cache-cold"):
            self.assertEqual(findings(summary(TESTDATA / sample), "repeated-block"), [])

    def test_ranks_share_one_finding(self):
        graph = payloads("dynamo_output_graph")[0]
        [one] = self.found(graph)
        for rank in range(3):
            self.write(f"ranks/{rank}.log", compile_of(graph, rank=rank))
        [three] = findings(summary(self.tmp / "ranks"), "repeated-block")
        self.assertEqual((three["count"], three["repeats"]), (3, 6))
        self.assert_close(three["saving_s"], 3 * one["saving_s"])


if __name__ == "__main__":
    main()
