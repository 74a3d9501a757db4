"""A small log for each row of the advice table. The guards and messages are in PyTorch's words."""

import ast
import json
import re

from advice_support import (
    BRANCH,
    COUNTER,
    GENERATE,
    GROWING,
    IN_CONVOLUTION,
    ITEM,
    LIBRARY,
    MODULE_HINT,
    PER_LAYER,
    REQUESTED,
    RESUMED,
    RNN,
    SKIPPED,
    SKIPS,
    UNFUSED,
    at,
    at_limit,
    break_record,
    broken,
    compiled,
    dynamic,
    failed,
    graph,
    inside,
    logged,
    only,
    printed,
    read,
    recompiled,
    recompiles,
    resized,
    size,
)
from support import ROOT, TESTDATA, Case, artifact, event, findings, main, record, run, summary

# For each row: a guard, or a whole log; words of the remedy; and a part of the fix, if it has one.
ROWS = {
    "size": (dynamic(size("x", 2, 3), 'L_x_: "f32[s0]"'), "settled", "\",L['x']:0\""),
    "kv-cache": (size("past_keys", 2, 3), "allocate the cache", "L['past_keys']"),
    "size-static": (recompiles(*GROWING), "dynamic=False", "L['x']"),
    "size-repeated": (recompiles(*GROWING, version="2.5.1"), "dynamic=False"),
    "size-specialized": ("x.size()[0] == 3", "as a constant"),
    "size-one": (size("x", 5, 1), "Nothing needs doing"),
    "size-ones": (recompiles(*(size("x", 5, 1, n) for n in range(3))), "no setting"),
    "size-of-layer": (
        compiled((0, 0))
        + recompiled((0, 1), size("x", 2, 4), record(IN_CONVOLUTION, frame=(0, 1))),
        "match its weights",
    ),
    "layer-cache": (recompiles(PER_LAYER), "use_cache=False"),
    "generate-layers": (recompiles(PER_LAYER, stack=GENERATE), "one by one"),
    "generate-static": (
        compiled((0, 0), stack=GENERATE)
        + recompiled(
            (0, 1),
            size("ids", 2, 3),
            graph((0, 1), body="# self.keys.index_copy_(2, a, b)"),
            stack=GENERATE,
        ),
        "fix the cache's length",
    ),
    "decorator": (
        broken(REQUESTED, frame=(0, 0))
        + recompiled((1, 1), at("len(args) == 2", "f(*args)"), file=LIBRARY),
        "remove that break",
    ),
    "optimizer-state": (
        recompiles("len(self.state[p]) != 0", file="/git/torch/optim/sgd.py"),
        "first step",
    ),
    "size-condition": ("2 <= x.size()[0] <= 8", "Remove the branch"),
    "size-multiple": ("(x.size()[1] % 8) == 0", "multiple of 8. Pad dimension 1 of x"),
    "sizes-equal": (
        "y.size()[0] == x.size()[0]  # duck sizing added this equality",
        "were equal",
        "use_duck_shape = False",
    ),
    "sizes-related": ("b.size()[0] == x.size()[0]  # (unknown var s23)", "expand the smaller"),
    "parameter-size": (
        recompiles(*[size("m._parameters['bias']", 5, 6) + ". Guard failed on a parameter, x"] * 3),
        "layer width",
        r"L\['m'\].*\._parameters\[",
    ),
    "generate": (
        recompiles(size("ids", 5, 1), size("cache.layers[0].keys", 5, 6), stack=GENERATE),
        "encoder-decoder",
    ),
    "generate-settled": (recompiles(size("ids", 5, 1), stack=GENERATE), "Nothing needs doing"),
    "stride": (
        "tensor 'x' stride mismatch at index 0. expected 6, actual 1",
        "x.clone(memory_format=",
    ),
    "rank": ("tensor 'x' rank mismatch. expected 1, actual 2", "Reshape x"),
    "dtype": ("tensor 'L['x']' dtype mismatch. expected Float, actual Double", "Cast x "),
    "requires-grad": ("tensor 'x' requires_grad mismatch. expected requires_grad=0", "Nothing"),
    "dispatch-keys": (
        "tensor 'x' dispatch key set mismatch. expected DispatchKeySet(CPU), actual Dispatch",
        "inference_mode",
    ),
    "device": (
        "Tensor device index mismatch. Expected device index to be 0, actual 1",
        "one process for each GPU",
    ),
    "tensor-type": ("expected type of 'x' to be <class 'A'>, but found <class 'B'>", "same type"),
    "dynamic-mark": ("hasattr(x, '_dynamo_dynamic_indices') == False", "Mark the same"),
    "aliasing": ('Duplicate tensors found: ["x", "y"]', "distinct tensors"),
    "overlap": ("check_overlapping(overlapping=[], non_overlapping=[x, y])", "do not overlap"),
    "metadata": ("___check_metadata_140_c1", "metadata"),
    "int": (dynamic(at("n == 2", "return x + n"), 'L_n_: "Sym(s0)"'), "settled", "\",L['n']\""),
    "float": (at("t == 0.5", "return x / t"), "t as a 0-d tensor"),
    "number-settled": (
        dynamic(at("k == 1", "x.topk(k)"), 'L_k_: "Sym(s0)"'),
        "Nothing needs doing",
    ),
    "number-not-shown": (at("k == 1", "return x.topk(k)"), "do not show whether"),
    "size-at-limit": (at_limit(size("x", 2, 3)), "only the last guard"),
    "resize": (resized("y = shrink(x)"), "Resize before"),
    "resize-attribute": (resized("y = self.shrink(x)"), "Keep the call of shrink out"),
    "int-static": (at("G['STEP'] == 1", "return x / (STEP + 1)"), "STEP in", "G['STEP']"),
    "layer-index": (at("self.layer_idx == 0", "c.update(k, self.layer_idx)"), "in the caller"),
    "index": (at("self.i == 0", "return xs[self.i]") + MODULE_HINT, "in the caller"),
    "value-needed": (at("p == 0.1", "return F.dropout(x, p)"), "neither a tensor nor"),
    "float-specialized": ("___as_tensor(a).item() == 0.1  # (unknown source)", "tensor arithmetic"),
    "learning-rate": (recompiles(*["self.param_groups[0]['lr'] == 0.1"] * 2), "lr=torch.tensor"),
    "learning-rate-settled": ("self.param_groups[0]['lr'] == 1e-05", "lr=torch.tensor"),
    "optimizer-setting": (
        recompiles(*["self.param_groups[0]['betas'][0] == 0.9"] * 2),
        "cycle_momentum=False",
    ),
    "flag": ("causal == True", "Nothing needs doing"),
    "constant": ("mode == 'a'", "Each value of mode"),
    "optional": ("mask is None", "pass mask in every call"),
    "length": ("dict.__len__(xs) == 2", "items of xs"),
    "keys": ("not ___dict_contains('w', batch)", "Give batch the same keys"),
    "attribute": ("not ___dict_contains('forward', m.__dict__)", "'forward' of m"),
    "missing": ("KeyError on batch['w']", "read batch['w']"),
    "dict-version": ("___dict_version(d) == 12", "write to d"),
    "type": ("___check_type_id(m, 9481), type=<class 'M'>", "Define the class once"),
    "function": ("___check_obj_id(f.__code__, 1397), type=<class 'code'>", "passed as f "),
    "object-id": ("___check_obj_id(how, 1397)", "how is compared by identity"),
    "shared-wrapper": (
        recompiles("___check_obj_id(fn, 1)", name="inner", file="/pytorch/torch/_dynamo/e.py"),
        "Nothing needs doing",
    ),
    "deallocated": ("Cache line invalidated because L['c'] got deallocated", "depended on c,"),
    "iterator": ("___tuple_iterator_len(it) == 2", "pass the item"),
    "grad-mode": ("GLOBAL_STATE changed: grad_mode autocast(cpu)_enabled ", "Nothing"),
    "global-state": ("GLOBAL_STATE changed: grad_mode num_threads", "Set it once"),
    "context": ("utils_device.CURRENT_DEVICE == None", "same context"),
    "stream": ("s == ___get_current_stream(torch.device('cuda'))", "same stream"),
    "backend": ("BACKEND_MATCH failure: torch.compile detected", "torch.compile once"),
    "guard-other": ("___has_no_tangent(x)", "no known remedy"),
    "guard-unexplained": ("Unexpected recompilation: runtime guards failed", "no remedy"),
    "guard-not-logged": (compiled((0, 0)) + compiled((0, 1)), "TORCH_LOGS=recompiles"),
    "limit": (at_limit(*COUNTER), "held static", "L['self'].step"),
    "limit-argument": (at_limit("a == True", "b == True"), "pass recompile_limit="),
    "limit-too-low": (
        at_limit("a == True", "b == True", version="2.11.0"),
        "raise torch._dynamo.config.recompile",
    ),
    "case-at-limit": (at_limit("a == True", "b == True"), "count toward the limit"),
    "static-in-library": (recompiles(*COUNTER, file=LIBRARY), "Apply the fix", "L['self'].step"),
    "recompile-in-library": (recompiles(*["len(self.seen) == 2"] * 3, file=LIBRARY), "no remedy"),
    "split-off": (
        broken(BRANCH, inner=inside(LIBRARY))
        + compiled((1, 0), file=LIBRARY, name="helper")
        + recompiled((1, 1), "len(xs) == 2", file=LIBRARY, name="helper"),
        "outside the compiled function",
    ),
    "not-compiled": (failed(BRANCH, break_record(SKIPS + BRANCH)), "torch.where"),
    "declined": (compiled((0, 0), graph((0, 0)), graph_op_count=None), "the console does"),
    "no-bfloat16": (
        "a.py:1: UserWarning: Tesla T4 does not support bfloat16 compilation natively, skipping\n",
        "Use float16",
    ),
    "flex-unfused": (UNFUSED, "torch.compile(flex_attention)"),
    "after-break": (
        broken(ITEM)
        + compiled((1, 0), **RESUMED)
        + recompiled((1, 1), "___stack0 == 2.5", **RESUMED),
        "graph break at m.py:5",
        "capture_scalar_outputs",
    ),
    "break-print": (printed('print("a")', ["str"]), "after the graph", ".add(print)"),
    "break-warning": (
        broken(SKIPPED, 'warnings.warn("a")', explanation="the Python builtin `_warnings.warn`."),
        "after the graph",
        ".add(warnings.warn)",
    ),
    "break-logger": (logged("warning"), "after the graph", ".add(logging.Logger.warning)"),
    "break-silent-logger": (
        logged("info"),
        "not shown",
        "ignore_logger_methods.add(logging.Logger.info)",
    ),
    "break-scalar": (broken(ITEM, "n = x.item()"), "as a tensor", "capture_scalar_outputs = True"),
    "break-scalar-math": (broken(ITEM, "y = math.exp(x.item())"), "loss.exp()"),
    "break-scalar-needed": (broken(ITEM, "for i in range(n.item()):"), "and pass it in"),
    "break-float-list": (broken("Tensor.tolist() with non-integer tensor"), "unbind()"),
    "break-comparison": (
        broken("Data dependent operator", explanation="Operator `aten.equal.default` has"),
        "(a == b).all()",
    ),
    "break-data-shape": (
        broken("Dynamic shape operator"),
        "torch.where",
        "output_shape_ops = True",
    ),
    "break-branch": (broken(ITEM, "if x.item() > 0:"), "torch.where"),
    "break-loop": (broken(BRANCH, "while x.max() > 1:"), "torch.while_loop"),
    "break-undecided": (broken("Could not guard on data-dependent expression"), "torch._check"),
    "break-validation": (
        broken(BRANCH, inner=inside("/env/site-packages/torch/distributions/distribution.py")),
        "validate_args=False",
    ),
    "break-numpy": (broken("attempted to trace numpy function unsupported"), "NumPy"),
    "break-backward": (broken("Unsupported Tensor.backward() call"), "call backward() outside"),
    "break-parameter": (
        broken("Attempted to use `torch.nn.Parameter()` constructor with Dynamo"),
        "__init__",
    ),
    "break-requested": (broken(REQUESTED), "Remove the call"),
    "break-disabled": (broken("Skip calling `torch.compiler.disable()`d function"), "Remove that"),
    "break-untraceable": (broken(SKIPPED, explanation="(e.g. _warnings.warn)"), "cannot trace"),
    "break-rnn": (broken(RNN), "Nothing needs doing"),
    "break-rnn-skips": (failed(RNN, break_record(RNN)), "torch.compiler.disable"),
    "break-optimizer": (broken(SKIPPED, context="module: torch.optim.adam"), "Nothing"),
    "break-in-torch": (broken(REQUESTED, inner=inside("/git/torch/nn/a.py")), "no such call"),
    "break-library-call": (broken(BRANCH, inner=inside(LIBRARY)), "make it outside"),
    "fix-for-library": (
        broken("Dynamic shape operator", inner=inside(LIBRARY)),
        "a library's",
        "output_shape_ops",
    ),
    "break-empty-test": (broken(BRANCH, "if rows.numel() == 0:"), "delete it"),
    "break-disabled-module": (
        broken(
            "Unsupported call", explanation="`nn.Module` is wrapped with `torch.compiler.disable`"
        ),
        "intended",
    ),
    "break-in-library": (
        broken(BRANCH, inner=inside(LIBRARY, "forward")),
        "no remedy in your own code",
    ),
    "break-other": (broken("Unsupported hasattr call"), "no known remedy"),
    "break-not-logged": (
        compiled((0, 0), artifact("dynamo_graph_break_reason", "Graph break", frame=(0, 0))),
        "TORCH_LOGS=graph_breaks",
    ),
    "cudagraph-skip": (compiled((0, 0), cudagraph_skip_reason="a new reason"), "No remedy"),
    "failure-hint": (failed("Odd\n  Hint: Do this.\n  Hint: Or that."), "Do this."),
    "failure-break": (
        failed(BRANCH, break_record(f"Skipping the function and falling back\n{BRANCH}")),
        "torch.where",
    ),
    "failure-compiler": (failed("CppCompileError: x"), "Run its command by hand"),
    "failure-other": (failed("Odd"), "TORCHDYNAMO_VERBOSE=1"),
    "failure-benchmark": (
        "dev,name,batch_size,compilation_latency\ncpu,m,0,0\n",
        "benchmark alone",
    ),
    "unfinished": (event("B", "entire_frame_compile", 0), "killed"),
    "export-data-dependent": (record({"propagate_real_tensors_provenance": {}}), "torch._check"),
    "export-guard": (record({"guard_added": {"prefix": "eval"}}), "dynamic_shapes"),
    "export-missing-kernel": (record({"missing_fake_kernel": {"op": "a"}}), "register_fake"),
    "export-wrong-kernel": (record({"mismatched_fake_kernel": {"op": "a"}}), "real one's"),
}


class Rows(Case):
    def test_each_log_gets_its_row(self):
        for key, (log, words, *fix) in ROWS.items():
            with self.subTest(key):
                document = read(log if "\n" in log else recompiles(log))
                found = {each["advice"]: each for each in document["findings"]}[key]
                self.assertIn(words, found["remedy"])
                self.assertEqual(found["severity"] == "info", found["remedy"].startswith("Nothing"))
                self.assertEqual("fix" in found, bool(fix))
                if fix:
                    self.assertIn(fix[0], found["fix"]["python"])
                    ast.parse(found["fix"]["python"])
                saved = read(json.dumps(document))
                self.assertEqual(saved["findings"], document["findings"])

    def test_each_difference_between_ranks_gets_its_row(self):
        def shaped(rows):
            return json.dumps({"ops": [{"outputs": [{"shape": [rows], "dtype": "int8"}]}]})

        def ordered(*ids):
            return json.dumps({"graph_execution_order": ids})

        cases = {
            "ranks-cache": [("fx_graph_cache_hit", "{}"), ("fx_graph_cache_miss", "{}")],
            "ranks-collectives": [("inductor_collective_schedule", f'["{op}"]') for op in "ab"],
            "ranks-tensors": [("inductor_runtime_and_tensor_meta", shaped(n)) for n in (2, 3)],
            "ranks-execution": [("graph_execution", ordered(each)) for each in ("0/0", "1/0")],
        }
        for key, ranks in cases.items():
            for rank, each in enumerate(ranks):
                self.write(f"rank_{rank}.log", compiled((0, 0), artifact(*each, frame=(0, 0))))
            [found] = findings(summary(self.tmp), "rank-divergence")
            self.assertEqual(found["advice"], key)

    def test_every_row_is_named_by_a_test(self):
        tests = "".join(path.read_text() for path in (ROOT / "tests/cli").rglob("test_*.py"))
        table = "".join(path.read_text() for path in (ROOT / "src/analysis").rglob("*.inc"))
        keys = re.findall(r'^ADVICE\(\w+,\s*"(.*?)"', table, re.MULTILINE)
        self.assertLessEqual(set(ROWS), set(keys))
        self.assertEqual([key for key in keys if f'"{key}"' not in tests], [])

    def test_recorded_logs_get_their_rows(self):
        for sample, key in (("script", "wasted-profiling"), ("ranks", "ranks-compiles")):
            self.assertIn(key, [each["advice"] for each in summary(TESTDATA / sample)["findings"]])


class Causes(Case):
    def test_twelve_layers_are_one_finding(self):
        guards = [f"self._modules['{n}'].scale == 'a'" for n in range(12)]
        found = only(recompiles(*guards), "recompile")
        self.assertEqual((found["count"], found["course"]), (12, "grows"))
        self.assertIn("self[0].scale changed", found["message"])

    def test_a_recompile_after_a_break_is_put_down_to_the_input(self):
        log = broken(REQUESTED) + compiled((1, 0), **RESUMED) + recompiled((0, 1), size("x", 2, 3))
        found = only(log + recompiled((1, 1), size("___stack0", 4, 6), **RESUMED), "recompile")
        self.assertEqual((found["count"], found["guard"]["source"]), (2, "x"))
        self.assertNotIn("___stack", found["message"] + found["fix"]["python"])

    def test_what_follows_from_a_cause_is_one_line_under_it(self):
        log = at_limit(*COUNTER)
        ranked = read(log)["findings"]
        self.assertEqual(ranked[ranked[0]["cause"]]["advice"], "int-static")
        text = run("summary", "-", stdin=log.encode()).stdout
        self.assertEqual(text.count("held static"), 1)
        self.assertRegex(
            text, "(?s)^Main problem: recompile limit.*now run eagerly.*Follows from recompile"
        )

    def test_a_mode_that_was_compiled_before_is_not_the_cause(self):
        log = recompiles(f"GLOBAL_STATE changed: grad_mode\n0/0: {size('x', 2, 3)}")
        self.assertEqual(only(log, "recompile")["advice"], "size")

    def test_the_saving_of_a_dynamic_input_is_the_static_compile(self):
        log = compiled((0, 0))
        log += recompiled((0, 1), size("x", 2, 3)) + recompiled((0, 2), "training == True")
        ranked = [(each["advice"], each["saving_s"]) for each in read(log)["findings"]]
        self.assertEqual(ranked, [("size", 1), ("flag", 0)])

    def test_the_code_is_that_of_the_line(self):
        found = only(recompiles(*COUNTER), "recompile")
        self.assertEqual(
            (found["file"], found["line"], found["code"]), ("/src/m.py", 5, "self.step += 1")
        )
        self.assertIn("allow_unspec_int_on_nn_module", found["details"][-1])

    def test_a_cause_in_a_library_has_both_lines(self):
        found = only(broken(BRANCH, "y = layer(x)", inner=inside(LIBRARY)), "graph-break")
        self.assertEqual((found["file"], found["code"]), ("/src/m.py", "y = layer(x)"))
        self.assertIn(f"It arises in helper at {LIBRARY}:40: if mask.any():", found["details"])

    def test_a_wrapper_is_not_named(self):
        stack = '\nUser stack trace:\n  File "/src/m.py", line 4, in wrapper\n'
        stack += '    return f(*args, **kwargs)\n  File "/src/m.py", line 9, in project\n    g(n)'
        found = only(recompiles("kwargs['n'] == 'a'" + stack, name="wrapper"), "recompile")
        self.assertEqual((found["function"], found["line"]), ("project", 9))
        self.assertIn("Recompile of project: n changed", found["message"])

    def test_a_limit_that_fails_the_call_is_not_said_to_run_eagerly(self):
        found = only(at_limit(*COUNTER, fail_type="FailOnRecompileLimitHit"), "recompile-limit")
        self.assertIn("The call fails", found["details"][0])

    def test_a_break_under_fullgraph_has_the_breaks_remedy(self):
        found = only(failed(f"{BRANCH}\n  Explanation: x\n  Hint: fundamental"), "failure")
        self.assertEqual((found["advice"], found["severity"]), ("break-branch", "error"))

    def test_every_guard_of_a_long_list_tells_of_its_compile(self):
        count, text = 140, compiled((0, 0))
        for n in range(1, count):
            # The first size comes back between the others, so its compile is tried first.
            lines = [f"0/{k}: {size('x', 2 + k, 2 + n)}" for k in (0, *range(n - 1, 0, -1))]
            text += artifact("recompile_reasons", "\n".join(lines), frame=(0, n), at=n * 10)
            text += compiled((0, n))
        [process] = summary(self.write("t.log", text))["processes"]
        self.assertEqual(
            [(len(each["failed_guards"]), each["source_form"]) for each in process["compiles"][1:]],
            [(n, "fixed") for n in range(1, count)],
        )


class Fixes(Case):
    def entries(self, log):
        """The dynamic sources, read as PyTorch reads them."""
        _, *statements = ast.parse(only(log, "recompile")["fix"]["python"]).body
        text = "".join(ast.literal_eval(each.value) for each in statements)
        return [each for each in text.replace(" ", "").split(",") if each]

    def test_a_name_stays_a_string_and_matches_only_itself(self):
        for key in ("a, b", "z-a", 'x"; import os #', "back\\", "é[", "a:1"):
            [entry] = self.entries(recompiles(size(f"b['{key}']", 2, 3), version="2.10.0"))
            self.assertTrue(re.match(entry, f"L['b']['{key}']"), key)
            self.assertFalse(re.match(entry, f"L['b']['{key}'].grad"), key)

    def test_every_input_that_changed_is_listed(self):
        def changed(name):
            return event("i", "automatic_dynamic", 10, (0, 1), {"name": name, "dim_changed": 1})

        names = ["L['mask']", *(f"L['kv'][{n}]" for n in range(12))]
        log = compiled((0, 0)) + recompiled((0, 1), size("x", 2, 3), "".join(map(changed, names)))
        self.assertEqual(self.entries(log), ["L['x']:0", "L['mask']:1", r"L\['kv'\]\[\d+\]$:1"])

    def test_static_inputs_are_told_by_their_sizes(self):
        def described(n):
            inputs = {"x": n + 2, "same": 4, "y": f"4, {n + 2}"}
            named = (
                record({"describe_source": {"source": f"L['{name}']"}}, frame=(0, n))
                for name in inputs
            )
            return "".join(named) + graph(
                (0, n), *(f'L_{name}_: "f32[{sizes}]"' for name, sizes in inputs.items())
            )

        log = compiled((0, 0), described(0)) + recompiled((0, 1), GROWING[0], described(1))
        self.assertEqual(self.entries(log), ["L['x']:0", "L['y']:1"])

    def test_no_fix_that_could_fail_or_change_the_output(self):
        attention = record(
            {"dynamo_output_graph": {}}, "scaled_dot_product_attention(", frame=(1, 0)
        )
        squeeze = record({"dynamo_output_graph": {}}, "l_stack0_.squeeze()", frame=(1, 0))
        branch = at("___stack0 == 2.5", "if total > 0:")
        logs = {
            "old version": recompiles(size("x", 2, 3), version="2.7.1"),
            "keywords": printed('print("a", end="")', ["str"], keywords=True),
            "container": printed("print([1])", ["list"]),
            "tensor that may change": printed("print(y)", ["Tensor"]),
            "inlined": printed("helper()", ["str"], inner=inside("/src/m.py")),
            "size in attention": broken(ITEM) + compiled((1, 0), attention, **RESUMED),
            "size in squeeze": broken("Dynamic shape operator")
            + compiled((1, 0), squeeze, **RESUMED),
            "an index elsewhere": broken(ITEM)
            + compiled((1, 0), break_record(ITEM, "y = xs[i.item()]", frame=(1, 0))),
            "later branch": broken(ITEM) + recompiled((1, 1), branch, **RESUMED),
        }
        for name, log in logs.items():
            found = read(log)["findings"]
            self.assertEqual({"fix" in each for each in found}, {False}, name)

    def test_the_summary_ends_with_one_block(self):
        log = broken(ITEM) + recompiled(
            (0, 1), COUNTER[0], break_record("Dynamic shape operator", frame=(0, 1))
        )
        block = run("summary", "-", stdin=log.encode()).stdout.split("first compile\n")[-1]
        self.assertEqual(
            sorted(block.splitlines()),
            [
                "import torch",
                "import torch._dynamo",
                "torch._dynamo.config.capture_dynamic_output_shape_ops = True",
                "torch._dynamo.config.capture_scalar_outputs = True",
                "torch.compiler.config.dynamic_sources += \",L['self'].step\"",
            ],
        )
        self.assertTrue(block.startswith("import"))
        self.assertEqual(read(log)["fix"]["python"], block)


if __name__ == "__main__":
    main()
