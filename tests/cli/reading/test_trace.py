"""The traps of the structured trace, in logs built to hold one each."""

import json

from support import (
    Case,
    artifact,
    compiles,
    damage,
    event,
    findings,
    main,
    record,
    run,
    summary,
    walk,
)

FRAME = "entire_frame_compile"


def metrics(at, frame=(0, 0), *, pid=77, day="0314", **fields):
    return record({"compilation_metrics": fields}, at=at, frame=frame, pid=pid, day=day)


def whole_compile(start, end, frame=(0, 0), inner="", **options):
    return (
        event("B", FRAME, start, frame, **options)
        + inner
        + event("E", FRAME, end, frame, **options)
    )


def read(text, *args, **options):
    return summary("-", *args, stdin=text if isinstance(text, bytes) else text.encode(), **options)


def self_times(document):
    spans = [span for each in compiles(document) for span in walk(each["spans"])]
    return {span["name"]: span["self_s"] for span in spans}


class Spans(Case):
    def test_spans_that_close_out_of_order_share_the_time(self):
        inner = event("B", "a", 1) + event("B", "b", 3) + event("E", "a", 5) + event("E", "b", 8)
        document = read(whole_compile(0, 10, inner=inner))
        self.assertEqual(self_times(document), {FRAME: 3, "a": 2, "b": 5})
        self.assertEqual((document["totals"]["compile_s"], document["damage"]), (10, []))

    def test_worker_threads_never_add_up_to_more_than_the_clock(self):
        workers = [
            event(phase, "compile_file", at, None) for phase, at in zip("BBEE", (1, 2, 6, 7))
        ]
        document = read(whole_compile(0, 8, inner="".join(workers)))
        self.assertEqual(document["stages"], {"dynamo": 2, "kernel_compile": 6})
        self.assertEqual(document["totals"]["other_s"], 0)

    def test_perfetto_moves_overlapping_spans_to_another_track(self):
        inner = event("B", "a", 1) + event("B", "b", 3) + event("E", "a", 5) + event("E", "b", 8)
        text = run(
            "timeline",
            "-",
            "--format",
            "perfetto",
            stdin=whole_compile(0, 10, inner=inner).encode(),
        )
        slices = [each for each in json.loads(text.stdout)["traceEvents"] if each["ph"] == "X"]
        placed = [
            (each["name"], each["ts"] / 1e6, each["dur"] / 1e6, each["tid"]) for each in slices
        ]
        self.assertEqual(placed, [(FRAME, 0, 10, 1), ("a", 1, 4, 1), ("b", 3, 5, 2)])

    def test_a_lost_end_is_damage_and_no_death(self):
        document = read(
            whole_compile(0, 4, inner=event("B", "a", 1)) + whole_compile(9, 10, (1, 0))
        )
        self.assertEqual(document["totals"]["compile_s"], 5)
        self.assertEqual(
            (document["totals"]["unfinished"], damage(document)), (0, {"missing-span-end": 1})
        )

    def test_a_lost_start_is_damage(self):
        document = read(whole_compile(0, 4, inner=event("E", "a", 1)))
        self.assertEqual(damage(document), {"unmatched-span-end": 1})

    def test_an_open_span_ends_at_the_last_record(self):
        text = event("B", FRAME, 0) + event("B", "a", 1) + artifact("x", "", at=7, frame=(0, 0))
        [found] = compiles(read(text))
        self.assertEqual(
            (found["status"], found["died_in"], found["compile_s"]), ("unfinished", "a", 7)
        )

    def test_the_span_that_a_process_dies_in_stays_in_its_parent(self):
        [root] = compiles(read(event("B", FRAME, 0) + event("B", "a", 1)))[0]["spans"]
        self.assertEqual([child["name"] for child in root["children"]], ["a"])

    def test_a_process_killed_in_backward_is_unfinished(self):
        text = whole_compile(0, 1) + metrics(1) + event("B", "entire_backward_compile", 5)
        [found] = compiles(read(text + event("B", "a", 7)))
        self.assertEqual((found["status"], found["compile_s"]), ("unfinished", 3))

    def test_nested_backward_counts_once(self):
        name = "compile_fx.<locals>.bw_compiler"
        text = whole_compile(0, 4, inner=event("B", name, 1) + event("E", name, 3))
        self.assertEqual(
            read(text + event("B", name, 6) + event("E", name, 7))["totals"]["compile_s"], 5
        )

    def test_other_roots_and_the_dynamo_wrapper(self):
        text = event("B", "dynamo", 0) + whole_compile(1, 3) + event("E", "dynamo", 4)
        for phase, at in (("B", 5), ("E", 8)):
            text += event(phase, "compiled_autograd", at, None, compiled_autograd_id=0)
        totals = read(text)["totals"]
        self.assertEqual((totals["compile_s"], totals["other_s"], totals["compiles"]), (2, 3, 1))

    def test_a_span_around_a_compile_does_not_count_it_again(self):
        text = event("B", "warmup", 0, None) + whole_compile(1, 3) + event("E", "warmup", 5, None)
        document = read(text)
        self.assertEqual((document["totals"]["compile_s"], document["totals"]["other_s"]), (2, 3))
        self.assertEqual(document["damage"], [])

    def test_work_without_dynamo_gets_a_synthetic_id(self):
        text = "".join(
            event(phase, "inductor_compile", at, None) for phase, at in zip("BEBE", (0, 2, 3, 4))
        )
        listed = [
            (each["id"], each["synthetic_id"], each["compile_s"]) for each in compiles(read(text))
        ]
        self.assertEqual(listed, [("0/0", True, 2), ("1/0", True, 1)])

    def test_unknown_phases_take_their_parents_stage(self):
        inner = event("B", "build_guards", 1) + event("B", "new", 2) + event("E", "new", 4)
        document = read(whole_compile(0, 6, inner=inner + event("E", "build_guards", 5)))
        self.assertEqual(document["stages"], {"dynamo": 2, "guards": 4})


class Records(Case):
    def test_header_times_cross_midnight_and_new_year(self):
        for before, after in (
            ("0314", "0315"),
            ("1231", "0101"),
            ("0229", "0301"),
            ("0228", "0301"),
        ):
            text = record({"dynamo_start": {}}, at=86399, day=before, frame=(0, 0))
            text += record({"dynamo_guards": {}}, "[]", at=2, day=after, frame=(0, 0))
            self.assertEqual(read(text)["totals"]["compile_s"], 3, before)

    def test_windows_and_absolute_paths_in_headers(self):
        for path in ("C:\\Program Files\\py [3]\\torch\\utils.py", "/opt/torch/utils.py"):
            text = whole_compile(0, 2).replace("torch/_dynamo/utils.py", path)
            self.assertEqual(read(text, "--strict")["totals"]["compile_s"], 2)

    def test_pythons_json_loses_no_record(self):
        odd = {"a": float("nan"), "b": float("-inf"), "c": 2**70, "co_name": "f\ud800\0g\U0001f600"}
        text = whole_compile(0, 2, args={"x": float("inf")}) + metrics(2, **odd, co_filename="RAW")
        document = read(text.encode().replace(b"RAW", b"a\xff\xc3.py"), "--strict")
        [found] = compiles(document)
        self.assertEqual(
            (found["function"], found["file"]), ("f\ufffd\ufffdg\U0001f600", "a\ufffd\ufffd.py")
        )

    def test_null_ids_and_fields(self):
        text = record(
            {"dynamo_start": None}, frame_id=0, frame_compile_id=None, attempt=None, rank=None
        )
        text += record(
            {"compilation_metrics": {"co_name": None}}, frame_id=0, frame_compile_id=None
        )
        [found] = compiles(read(text, "--strict"))
        self.assertEqual((found["id"], found["function"], found["status"]), ("0/-", None, "ok"))

    def test_unknown_kinds_are_no_damage(self):
        document = read(whole_compile(0, 1) + record({"from_the_future": {}}, "x") * 2, "--strict")
        self.assertEqual(
            document["unknown_record_kinds"], [{"kind": "from_the_future", "count": 2}]
        )

    def test_forked_processes_share_a_file_and_its_file_names(self):
        start = {"dynamo_start": {"stack": [{"line": 3, "name": "f", "filename": 0}]}}
        text = (
            record({"str": ["model.py", 0]}) + event("B", FRAME, 0) + event("B", FRAME, 1, pid=78)
        )
        text += (
            record(start, at=1, frame=(0, 0), pid=78)
            + event("E", FRAME, 2)
            + event("E", FRAME, 5, pid=78)
        )
        parent, child = read(text)["processes"]
        self.assertEqual((parent["totals"]["compile_s"], child["totals"]["compile_s"]), (2, 4))
        self.assertEqual(child["compiles"][0]["file"], "model.py")

    def test_threads_of_an_old_version_are_one_process(self):
        text = record({"dynamo_start": {}}, frame=(0, 0), pid=140000000000001)
        text += record({"dynamo_guards": {}}, "[]", at=1, frame=(0, 0), pid=140000000000002)
        [process] = read(text)["processes"]
        self.assertEqual((process["pid"], process["totals"]["compile_s"]), (None, 1))

    def test_rank_comes_late_and_the_files_name_wins(self):
        text = event("B", FRAME, 0) + event("E", FRAME, 1, rank=3)
        self.assertEqual([each["rank"] for each in read(text)["processes"]], [3])
        done = run("summary", self.write("trace_rank_5_x.log", text), "--format", "json")
        self.assertEqual(json.loads(done.stdout)["processes"][0]["rank"], 5)
        self.assertIn("records say rank 3", done.stderr)

    def test_one_rank_in_several_files(self):
        self.write("a.log", whole_compile(0, 1, rank=0))
        self.write("b.log", whole_compile(5, 7, (1, 0), rank=0))
        [process] = summary(self.tmp)["processes"]
        self.assertEqual(
            [(each["start_s"], each["compile_s"]) for each in process["compiles"]], [(0, 1), (5, 2)]
        )

    def test_a_checksum_is_verified_only_if_used_or_strict(self):
        text = whole_compile(0, 1, inner=artifact("notes", "before", frame=(0, 0))).replace(
            "before", "after"
        )
        self.assertEqual(read(text)["damage"], [])
        self.assertEqual(damage(read(text, "--strict", code=1)), {"bad-checksum": 1})
        used = read(whole_compile(0, 1).replace('"tid": 0', '"tid": 1', 1))
        self.assertEqual((damage(used), used["totals"]["compile_s"]), ({"bad-checksum": 1}, 1))

    def test_the_reader_finds_the_next_record(self):
        first, second = whole_compile(0, 1), whole_compile(2, 5, (1, 0))
        victim = artifact("notes", "a\nb", frame=(0, 0))
        plain = record({"describe_source": {}})
        for broken, kind in (
            (victim.replace('"encoding"', '"encod'), "bad-json"),
            (plain[:70], "bad-json"),
            (victim[9:], "bad-header"),
            ("\x01\x02\x00\x03\n", "bad-header"),
            (plain + victim.split("\n", 1)[1], "orphan-payload"),
            (record({"chromium_event": {}}, "{"), "bad-payload"),
        ):
            with self.subTest(broken):
                document = read(first + broken + second)
                self.assertEqual(
                    (document["totals"]["compile_s"], damage(document)), (4, {kind: 1})
                )
                self.assertIn(document["damage"][0]["line"] - first.count("\n"), (1, 2))


class Causes(Case):
    def recompiles(self, *reasons):
        text = whole_compile(0, 1)
        for n, reason in enumerate(reasons, 1):
            inner = artifact("recompile_reasons", reason, frame=(0, n), at=n)
            text += whole_compile(n, n + 1, (0, n), inner)
        return findings(read(text), "recompile")

    def test_guards_that_differ_in_an_address_are_one_problem(self):
        [found] = self.recompiles(
            '["0/0: ___check_obj_id(f, 1401)"]', '["0/1: ___check_obj_id(f, 1402)"]'
        )
        self.assertEqual((found["count"], found["cost_s"]), (2, 2))

    def test_the_limit_in_a_version_that_never_starts_that_compile(self):
        text = whole_compile(0, 1) + artifact("recompile_reasons", '["0/7: n == 7"]', frame=(0, 8))
        self.assertEqual(len(findings(read(text), "recompile-limit")), 1)

    def test_an_empty_reason_gives_way_to_the_next(self):
        [found] = self.recompiles(
            json.dumps(
                ["0/1: ", "0/0: tensor 'L['x']' size mismatch at index 1. expected 2, actual 3"]
            )
        )
        self.assertIn("mark_dynamic(x, 1)", found["remedy"])
        self.assertNotIn("details", found)

    def test_a_size_of_one_needs_more_than_mark_dynamic(self):
        [found] = self.recompiles("0/0: tensor 'x' size mismatch at index 1. expected 5, actual 1")
        self.assertIn("mark_unbacked", found["remedy"])

    def test_a_break_that_pytorch_asks_for_is_not_the_users_to_remove(self):
        reason = (
            "Graph break in user code at a.py:1\nReason: Call to `torch._dynamo.graph_break()`\n"
            "  Explanation: User-inserted graph break.\n  Hint: Remove the call.\n"
            'User code traceback:\n  File "a.py", line 1, in f\n    step()\n'
        )
        optimizer = '  File "/env/site-packages/torch/optim/optimizer.py", line 79, in _use_grad\n'
        for stack, remedy in (("", "Remove the call"), (optimizer, "Nothing needs doing")):
            logged = artifact("dynamo_graph_break_reason", reason + stack, frame=(0, 0))
            [found] = findings(read(whole_compile(0, 1, inner=logged)), "graph-break")
            self.assertEqual(found["file"], "a.py")
            self.assertIn(remedy, found["remedy"])

    def test_restarts_are_breaks_only_where_nothing_better_is_logged(self):
        reasons = ["call print", "Unknown reason"]
        old = read(whole_compile(0, 1) + metrics(1, restart_reasons=reasons))
        new = read(whole_compile(0, 1) + metrics(1, restart_reasons=reasons, num_graph_breaks=7))
        self.assertEqual((old["totals"]["graph_breaks"], new["totals"]["graph_breaks"]), (1, 0))

    def test_failures_that_differ_in_a_temporary_path_are_one_finding(self):
        text = ""
        for n, name in enumerate(("tmpab_cd", "tmpzzz9")):
            reason = f"backend='inductor' raised:\nCalledProcessError: gcc /tmp/{name}/main.c"
            text += whole_compile(n, n + 1, (n, 0)) + metrics(
                n + 1, (n, 0), fail_type="E", fail_reason=reason
            )
        [found] = findings(read(text), "failure")
        self.assertEqual(found["count"], 2)

    def test_kernels_and_cuda_graph_skips(self):
        tuning = {"kernel_name": "k1", "compile_id": "0/0"}
        text = whole_compile(0, 1) + metrics(
            1,
            triton_kernel_compile_times_us='[["k0", 250000]]',
            cudagraph_skip_reason="skipping cudagraphs due to mutated inputs",
        )
        for phase, at in (("B", 2), ("E", 4)):
            text += event(phase, "CachingAutotuner.benchmark_all_configs", at, None, tuning)
        document = read(text)
        self.assertEqual(
            [list(each.values()) for each in document["kernels"]],
            [["k1", "autotune", 2], ["k0", "compile", 0.25]],
        )
        self.assertIn("mutated inputs", findings(document, "cudagraph-skip")[0]["message"])

    def test_export_issues_are_findings_at_the_users_line(self):
        stack = [
            {"line": 4, "name": "forward", "filename": 0, "loc": "assert len(x) == 3"},
            {"line": 9, "name": "call", "filename": "/env/site-packages/torch/_ops.py"},
        ]
        guard = {"guard_added": {"expr": "Eq(s0, 3)", "prefix": "eval", "user_stack": stack}}
        log = record({"str": ["model.py", 0]}) + 2 * record(guard)
        log += record({"guard_added": {"expr": "s0 > 1", "prefix": "runtime_assert"}})
        log += record({"missing_fake_kernel": {"op": "my.op"}})
        saved = json.dumps(read(log, "--fail-on", "export-issue", code=1))
        shown = ("message", "count", "file", "line")
        self.assertEqual(
            [[each[key] for key in shown] for each in findings(read(saved), "export-issue")],
            [
                ["Guard on a dynamic shape: Eq(s0, 3)", 2, "model.py", 4],
                ["Missing fake kernel: my.op", 1, None, None],
            ],
        )

    def test_the_guards_of_a_compile_are_no_export_issue(self):
        guard = record({"guard_added": {"expr": "s0 > 1", "prefix": "eval"}}, frame=(0, 0))
        start = record({"dynamo_start": {"stack": [{"name": "f"}]}}, frame=(0, 0))
        self.assertEqual(read(whole_compile(0, 1, inner=start + guard))["findings"], [])
        self.assertEqual([each["kind"] for each in read(guard)["findings"]], ["export-issue"])


class RarerRecords(Case):
    def test_compiled_autograd_ids(self):
        log = whole_compile(1, 3, (2, 0), compiled_autograd_id=0) + whole_compile(4, 5, (2, 0))
        listed = compiles(summary("-", stdin=log.encode()))
        self.assertEqual([(c["id"], c["compile_s"]) for c in listed], [("!0/2/0", 2), ("2/0", 1)])

    def test_runtime_metrics_give_kernel_times_and_no_failure(self):
        times = json.dumps([["triton_poi_0", 250000]])
        fields = {"fail_type": "OSError", "triton_kernel_compile_times_us": times}
        for kind in ("compilation_metrics_runtime", "bwd_compilation_metrics_runtime"):
            log = whole_compile(1, 2) + record({kind: fields}, frame=(0, 0))
            document = summary("-", stdin=log.encode())
            self.assertEqual(document["totals"]["failures"], 0)
            kernels = [(each["name"], each["time_s"]) for each in document["kernels"]]
            self.assertEqual(kernels, [("triton_poi_0", 0.25)])

    def test_template_autotuning_is_named_by_its_shape(self):
        name, args = "mm_template_autotuning", {"autotune_shape": "8x4, 4x2"}
        log = whole_compile(1, 5, inner=event("B", name, 2, args=args) + event("E", name, 4))
        [kernel] = summary("-", stdin=log.encode())["kernels"]
        self.assertEqual((kernel["name"], kernel["time_s"]), ("mm(8x4, 4x2)", 2))

    def test_the_death_of_the_compile_workers_is_a_warning(self):
        death = artifact(
            "compile_worker_sidecar_death", "sidecar pid=78 returncode=-9\n\nKilled\n", at=2
        )
        [warning] = read(whole_compile(1, 3, inner=death))["warnings"]
        self.assertEqual(
            warning["message"], "Inductor's compile workers died: sidecar pid=78 returncode=-9"
        )

    def test_a_named_unknown_kind_still_counts_once_the_list_is_full(self):
        log = "".join(record({f"new_{number}": {}}) for number in (*range(202), 0))
        listed = read(whole_compile(1, 2) + log)["unknown_record_kinds"]
        counts = {each["kind"]: each["count"] for each in listed}
        self.assertEqual((len(counts), counts["new_0"], counts["(others)"]), (201, 2, 2))


if __name__ == "__main__":
    main()
