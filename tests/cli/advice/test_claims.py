"""A finding claims only what the logs show, in the user's names, and its fix holds."""

import json

from advice_support import (
    BRANCH,
    COUNTER,
    GENERATE,
    ITEM,
    LIBRARY,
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
    only,
    read,
    recompiled,
    recompiles,
    size,
)
from support import Case, compiles, findings, main, record, summary

HEADER = "V0101 10:00:0{0}.000000 7 torch/_dynamo/guards.py:1] [0/{0}] [__recompiles] "
THREAD = [{"filename": "/usr/lib/python3.11/threading.py", "line": 1, "name": "_bootstrap"}]


def console(*guards):
    """Each recompile's guard is that of the compile before it."""
    return "".join(
        f"{HEADER.format(n)}Recompiling function f in /src/m.py:3\n"
        f"{HEADER.format(n)}    triggered by the following guard failure(s):\n"
        f"{HEADER.format(n)}    - 0/{n - 1}: {guard}\n"
        for n, guard in enumerate(guards, 1)
    )


def advice(log):
    return {each["advice"]: each for each in read(log)["findings"]}


class Course(Case):
    def test_the_next_graph_decides(self):
        for sizes, course in (("s0, 4", "settles"), ("3, s1", "grows"), ("3, 4", "grows")):
            found = only(dynamic(size("x", 2, 3), f'L_x_: "f32[{sizes}]"'), "recompile")
            self.assertEqual(found["course"], course, sizes)

    def test_a_size_that_is_dynamic_in_two_modes_has_settled(self):
        symbolic = 'L_x_: "f32[s0]"'
        log = dynamic(size("x", 32, 20), symbolic)
        log += recompiled((0, 2), "GLOBAL_STATE changed: grad_mode")
        log += recompiled((0, 3), size("x", 32, 6), graph((0, 3), symbolic))
        found = advice(log)["size"]
        self.assertEqual((found["count"], found["course"], "fix" in found), (2, "settles", True))

    def test_a_console_says_what_to_record(self):
        found = only(console(size("x", 2, 3)), "recompile")
        self.assertNotIn("course", found)
        self.assertIn("pt2scope record", found["remedy"])

    def test_a_later_guard_shows_what_a_console_does_not(self):
        found = advice(console(size("x", 2, 3), "2 <= x.size()[0] <= 8"))["size"]
        self.assertEqual(found["course"], "settles")
        self.assertEqual(
            only(console(size("x", 2, 3), size("x", 3, 4)), "recompile")["course"], "grows"
        )

    def test_nothing_has_settled_at_the_limit(self):
        limit = {"fail_type": "Unsupported", "fail_reason": "recompile_limit reached"}
        log = dynamic(size("x", 2, 3), 'L_x_: "f32[s0]"')
        log += recompiled((0, 2), "GLOBAL_STATE changed: grad_mode", **limit)
        for found in read(log)["findings"]:
            self.assertNotEqual(found.get("course"), "settles")
            self.assertNotIn("nothing needs doing", found["remedy"].lower())


class Causes(Case):
    def test_a_fixed_size_and_a_dynamic_one_are_two_findings(self):
        log = dynamic(size("x", 2, 3), 'L_x_: "f32[s0]"')
        log += recompiled((0, 2), size("y", 2, 3), graph((0, 2), 'L_y_: "f32[3]"'))
        self.assertEqual(set(advice(log)), {"size", "size-static"})

    def test_a_case_that_has_its_compile_is_not_the_cause_again(self):
        gradient = "tensor 'x' requires_grad mismatch. expected requires_grad={}".format
        found = advice(recompiles(gradient(0), f"{gradient(1)}\n0/0: {size('x', 2, 3)}"))
        self.assertEqual((found["requires-grad"]["count"], found["size"]["count"]), (1, 1))

    def test_one_line_on_two_objects_is_one_finding(self):
        guards = [at(f"self.{name}.mode == 'a'", "if self.mode:") for name in ("left", "right")]
        self.assertEqual(only(recompiles(*guards), "recompile")["count"], 2)

    def test_a_saving_is_within_its_cost(self):
        resumed = {"name": "torch_dynamo_resume_in_forward_at_5", "line": 5}
        log = broken(ITEM) + compiled((1, 0), **resumed)
        log += "".join(recompiled((1, n), f"___stack0 == {n}.5", **resumed) for n in (1, 2, 3))
        found = only(log, "graph-break")
        self.assertEqual((found["cost_s"], found["saving_s"]), (4, 3))

    def test_ids_on_error_lines_are_no_difference_between_ranks(self):
        line = "[rank{0}]:E0302 10:0{1}:10.211000 50{0} torch/a.py:1] [0/{1}] Exception\n"
        seen = [(0, 0), (1, 0), (0, 1), (0, 2), (1, 2)]
        self.assertEqual(
            findings(read("".join(line.format(*each) for each in seen)), "rank-divergence"), []
        )


class Uncompiled(Case):
    def test_a_function_that_was_given_up_leads(self):
        log = failed(BRANCH, break_record(SKIPS + BRANCH))
        document = read(log)
        first = document["findings"][0]
        self.assertEqual((first["kind"], document["headline"]["finding"]), ("not-compiled", 0))
        self.assertIn("No graph was compiled", first["details"][0])

    def test_a_suppressed_error_leaves_the_function_eager(self):
        def kinds(**options):
            log = compiled((0, 0), fail_type="InductorError", fail_reason="x", **options)
            return [each["kind"] for each in read(log)["findings"]]

        self.assertEqual(kinds(config_suppress_errors=True), ["not-compiled", "failure"])
        self.assertEqual(kinds(config_suppress_errors=False), ["failure"])

    def test_a_librarys_helper_does_not_lead(self):
        skipped = break_record(SKIPS + BRANCH, frame=(1, 0))
        log = compiled((0, 0), graph((0, 0)), graph_op_count=3)
        log += compiled(
            (1, 0), skipped, name="log", file=LIBRARY, fail_type="Unsupported", fail_reason=BRANCH
        )
        self.assertEqual(findings(read(log), "not-compiled"), [])

    def test_unfused_attention_follows_from_its_limit(self):
        self.write("trace.log", at_limit(*COUNTER, name="flex_attention"))
        self.write("console.log", UNFUSED)
        [found] = findings(summary(self.tmp), "not-compiled")
        self.assertIn("past its recompile limit", found["message"])
        self.assertIn("held static", found["remedy"])

    def test_a_warning_comes_before_the_limit(self):
        def near(count, limit):
            config = json.dumps({"accumulated_recompile_limit": 256, "recompile_limit": limit})
            log = recompiles(*["mode == 'a'"] * (count - 1), dynamo_config=config)
            return [each["message"] for each in findings(read(log), "near-limit")]

        self.assertEqual((near(5, 8), near(7, 64)), ([], []))
        self.assertIn("used 6 of the 8 compiles", near(6, 8)[0])


class Fixes(Case):
    def test_another_thread_gets_a_default(self):
        def fix(**options):
            return read(compiled((0, 0), break_record(ITEM), **options))["fix"]["python"]

        self.assertIn('_config["capture_scalar_outputs"].default = ', fix(stack=THREAD))
        self.assertNotIn("default", fix() + fix(stack=THREAD, version="2.11.0"))

    def test_the_default_is_taken_after_all_additions(self):
        log = recompiles(size("x", 2, 3), at("G['n'] == 1", "x + n"), stack=THREAD)
        *settings, last = read(log)["fix"]["python"].splitlines()
        self.assertEqual((sum("+=" in line for line in settings), ".default" in last), (2, True))

    def test_a_source_that_is_listed_is_not_offered_again(self):
        config = json.dumps({"dynamic_sources": ",L['self'].step"})
        found = only(recompiles(*COUNTER, compiler_config=config), "recompile")
        self.assertNotIn("fix", found)
        self.assertIn("dynamic_sources lists this input already.", found["details"])

    def test_no_reordering_where_a_callee_would_be_inlined(self):
        def logs(frame, prefix=""):
            context = "method: <Logger m (INFO)>.warning, args: [], kwargs: {}"
            return break_record(
                prefix + "logging.Logger method not supported", context=context, frame=frame
            )

        loop = compiled((0, 0), logs((0, 0), SKIPS))
        callee = compiled((1, 0), logs((1, 0)).replace("in forward", "in layer"), name="layer")
        self.assertIn("fix", read(loop))
        self.assertNotIn("fix", read(loop + callee))

    def test_the_generate_remedy_is_not_given_again(self):
        written = graph((0, 1), body="# self.keys.index_copy_(2, a, b)")
        log = compiled((0, 0), stack=GENERATE)
        log += recompiled((0, 1), "cache.is_updated[0] == False", written, stack=GENERATE)
        self.assertEqual(only(log, "recompile")["severity"], "info")

    def test_a_fix_is_withheld_on_a_version_that_it_troubles(self):
        context = "method: <Logger m (INFO)>.debug, args: [], kwargs: {}"
        logs = break_record("logging.Logger method not supported", context=context)
        versions = ("2.10.0", "2.11.0", "2.16.0")
        offered = ["fix" in read(compiled((0, 0), logs, version=each)) for each in versions]
        self.assertEqual(offered, [True, False, True])

    def test_no_edit_inside_a_library(self):
        found = only(broken(ITEM, inner=inside(LIBRARY)), "graph-break")
        self.assertNotIn("tensor", found["remedy"])


class Names(Case):
    def tree(self, *lines):
        text = "TREE_GUARD_MANAGER:\n" + "".join(f"{line}\n" for line in lines)
        return record({"dynamo_cpp_guards_str": {}}, text, frame=(0, 0))

    def manager(self, depth, source, kind):
        return (
            f"{'| ' * depth}+- GuardManager: source={source}, accessed_by=A, type=<class '{kind}'>"
        )

    def test_a_decorated_method_is_read_from_its_guards(self):
        tree = self.tree(
            self.manager(1, "L['args']", "tuple"),
            self.manager(2, "L['args'][0]", "m.Net"),
            self.manager(3, "L['args'][0]._modules", "dict"),
            "| | | | +- TYPE_MATCH: t  # y = self.a(y)  # src/m.py:9 in forward",
            self.manager(2, "L['args'][1]", "torch.Tensor"),
            "| | | +- TENSOR_MATCH: t  # y = torch.relu(tokens.float())  # src/m.py:8 in forward",
            self.manager(1, "L['f']", "function"),
        )
        log = compiled((0, 0), tree, name="wrapper")
        document = read(log + recompiled((0, 1), size("args[1]", 2, 3), name="wrapper"))
        self.assertEqual(
            {(each["function"], each["name"]) for each in compiles(document)},
            {("wrapper", "Net.forward")},
        )
        [found] = document["findings"]
        self.assertIn("Recompile of Net.forward: tensor 'tokens' size", found["message"])
        self.assertIn("L['args'][1]:0", found["fix"]["python"])
        self.assertEqual(read(json.dumps(document))["findings"], document["findings"])

    def test_module_paths_exist(self):
        sources = {
            "self._net": "L['self']._modules['_net']",
            "self.a.b": "L['self'].__dict__['_modules']['a'].__dict__['_modules']['b']",
            "self.expert_dict.a": "L['self']._modules['expert_dict']._modules['a']",
            "state.model": "L['state'].model",
        }
        for path, source in sources.items():
            source += "._parameters['weight']"
            name = "_".join("".join(c if c.isalnum() else " " for c in source).split()) + "_"
            inner = record({"describe_source": {"source": source}}, frame=(0, 0))
            inner += graph(
                (0, 0), f'{name}: "f32[2]"', body=f'        y: "f32[2]" = torch.sin({name.lower()})'
            )
            [only_compile] = compiles(read(compiled((0, 0), inner)))
            self.assertEqual(".".join(each["name"] for each in only_compile["modules"][1:]), path)


if __name__ == "__main__":
    main()
