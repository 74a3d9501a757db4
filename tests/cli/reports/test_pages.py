# ctest labels: release
"""Uses the report in headless Chromium, with a mouse and a keyboard."""

import difflib
import json
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlparse

from browser import Browser
from peers import TLPARSE, needs_chromium, needs_tlparse
from support import (
    CORPUS,
    TESTDATA,
    Case,
    artifact,
    console,
    event,
    json_artifact,
    main,
    needs_corpus,
    read,
    record,
    run,
    summary,
    traces,
)

FRAME = "entire_frame_compile"
ATTACK = "</script><img src=x onerror=alert(1)><script>alert(2)</script>`${alert(3)}`\\\u2028<!--"


def timed(frame, start, seconds, **options):
    options["frame"] = frame
    return event("B", FRAME, start, **options) + event("E", FRAME, start + seconds, **options)


@needs_chromium
class Pages(Case):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self):
        problems, self.page.problems = self.page.problems, []
        self.assertEqual(problems, [])

    def open(self, source, *flags, fragment=""):
        """Reports on a path or on the text of a log, and opens the result."""
        self.out = self.tmp / "out"
        source = self.write("made.log", source) if isinstance(source, str) else source
        run(source, "-o", self.out, "--overwrite", *flags)
        self.page.open(self.out / "index.html", fragment)

    def column(self, table, number):
        return self.page.texts(f"{table} tbody td:nth-child({number})")

    def crawl(self):
        """Follows every link of the open report, and returns the text of all its views."""
        home = (self.out / "index.html").resolve()
        waiting, seen, texts = ["#"], {"#"}, []
        while waiting:
            self.page.go(fragment := waiting.pop().rstrip("#"))
            self.page.each("details:not([open])", "e.open = true")
            self.page.settle()
            texts.append(self.page.text("main"))
            self.assertNotIn("Cannot show this", texts[-1], fragment)
            self.assertNotRegex(self.page.text("h1, h2, .tile"), "undefined|NaN|null|\\[object")
            self.assertEqual(self.page.texts("main img, main script"), [])
            for url in map(urlparse, self.page.each("a[href]:not(.at)", "e.href")):
                path = Path(unquote(url.path))
                self.assertIn(url.scheme, ("file", "http", "https"))
                self.assertTrue(url.scheme != "file" or path.is_file(), url)
                if path == home and f"#{url.fragment}" not in seen:
                    seen.add(f"#{url.fragment}")
                    waiting.append(f"#{url.fragment}")
        return "\n".join(texts)

    def test_no_dead_link_and_no_error(self):
        for sample in ("debug", "export", "export-2.16", "killed"):
            with self.subTest(sample):
                self.open(TESTDATA / sample)
                self.assertIn("Where compiles started", self.crawl())

    def test_the_first_screen_names_the_main_problem(self):
        for sample, problem in (
            ("errors", "Compile failed.*</script><script>document.title='ran'"),
            ("killed", "unfinished"),
            ("ranks", "Ranks differ .* rank 1 has"),
            ("export", "Data-dependent condition"),
            ("cache-cold", r"takes \d+% of .* cold cache"),
        ):
            self.open(TESTDATA / sample)
            self.assertRegex(self.page.text("#headline"), problem)
            self.assertIn("pt2scope", self.page.js("document.title"))

    def test_sort_and_filter(self):
        self.open(timed((2, 0), 0, 3) + timed((10, 0), 5, 1) + timed((2, 1), 7, 20))
        self.assertEqual(self.column("#compiles", 1), ["2/1", "2/0", "10/0"])
        self.page.click("#compiles th button", "Id")
        self.assertEqual(self.column("#compiles", 1), ["2/0", "2/1", "10/0"])
        self.page.press("Enter")
        self.assertEqual(self.column("#compiles", 1), ["10/0", "2/1", "2/0"])
        self.page.type("#compiles input", "RECOMPILE")
        self.assertEqual(self.column("#compiles", 1), ["2/1"])
        self.page.click("#compiles td a")
        self.assertRegex(self.page.text("h1, .tile"), r"(?s)Compile 2/1.*20\.00 s.*83\.3%")

    def test_rows_that_repeat_the_one_above_and_a_column_that_starts_late(self):
        stack = [{"line": 7, "name": 'say "a"', "filename": "model.py"}]
        log = "".join(timed((frame, 0), 10 * frame, 2) for frame in range(90))
        log += record({"dynamo_start": {"stack": stack}}, frame=(90, 0), at=900)
        self.open(log + timed((90, 0), 900, 1))
        for _ in range(2):
            self.page.click("#compiles button", "Show more")
        titles = self.page.texts("#compiles th")
        self.assertEqual(titles[:3], ["Id", "Function", "Place"])
        self.assertEqual(self.column("#compiles", 2), ["?"] * 90 + ['say "a"'])
        self.assertEqual(self.column("#compiles", 3), [""] * 90 + ["model.py:7"])
        times = self.column("#compiles", titles.index("Time") + 1)
        self.assertEqual(times, ["2.00 s"] * 90 + ["1.00 s"])

    def test_zoom(self):
        self.open(timed((0, 0), 0, 2) + timed((1, 0), 2, 6))
        picture = "e.toDataURL()"
        whole = self.page.each("canvas", picture)
        self.page.click("#timeline button", "Zoom in")
        self.assertEqual(self.page.text(".range"), "4 s shown, from 2 s")
        self.assertNotEqual(self.page.each("canvas", picture), whole)
        for key in ("Tab", "Tab", "Tab", "+", "ArrowRight"):
            self.page.press(key)
        self.assertEqual(self.page.text(".range"), "2 s shown, from 3.4 s")
        self.page.press("0")
        box = self.page.box("canvas")
        half, late = ((box["x"] + box["width"] * share, box["y"] + 30) for share in (0.5, 0.75))
        self.page.drag(half, late)
        self.assertRegex(self.page.text(".range"), r"^(2|2\.0\d*|1\.9\d*) s shown, from (4|3\.9)")
        self.page.drag(half, half)
        self.assertIn("Compile 1/0", self.page.text("h1"))

    def test_a_compile_has_its_details(self):
        self.open(TESTDATA / "train")
        self.page.click("#compiles td a", "0/1")
        for part, text in (
            ("own-findings", "size mismatch"),
            ("causes", "size mismatch"),
            ("phases", "compile"),
            ("stack", "programs.py"),
            ("guards", "TENSOR_MATCH|GLOBAL_STATE"),
            ("symbols", r"size\(\)\[0\]"),
            ("metrics", "co_nameforward"),
            ("matmuls", r"aten\.(add)?mm"),
            ("artifacts", "aot_backward_graph"),
        ):
            self.assertRegex(self.page.text(f"#{part}"), text)
        self.assertEqual(len(self.page.texts("#flame canvas")), 1)
        self.page.type("#config input", "max_fusion_size")
        self.assertEqual(self.column("#config", 2)[0], "64")
        self.page.click("nav a", "Stacks")
        self.assertRegex(self.page.text("#stack-tree"), r"in forward 0/0.* 0/1")

    def test_guards_and_each_compiles_config_are_tables(self):
        tree = "TREE_GUARD_MANAGER:\n+- RootGuardManager\n| +- GuardManager: source=L['x']\n"
        log = record({"dynamo_cpp_guards_str": {}}, tree + "| | +- ID_MATCH: `x`", frame=(0, 0))
        log += record({"dynamo_guards": {}}, '[{"code": ["a", "b"]}, {"code": null}]', frame=(1, 0))
        for frame, size in enumerate((1, 1, 2)):
            config = json.dumps({"size": size, "off": False, "unset": None})
            log += record({"compilation_metrics": {"dynamo_config": config}}, frame=(frame, 0))
        self.open(log)
        for index, (guards, size) in enumerate(((["ID_MATCH: `x`"], 1), (["a", "b"], 1), ([], 2))):
            self.page.go(f"#compile={index}")
            self.assertEqual(self.column("#guards", 1), guards)
            self.assertEqual(
                self.page.texts("#config td"), ["dynamo.size", str(size), "dynamo.off", "false"]
            )

    def test_pytorch_frames_are_told_from_a_folder_called_torch(self):
        files = ["/home/torch/train.py", "/env/site-packages/torch/nn/module.py", "net.py"]
        stack = [{"line": 1, "name": "f", "filename": n} for n in range(3)]
        log = "".join(record({"str": [file, n]}) for n, file in enumerate(files))
        log += record({"dynamo_start": {"stack": stack}}, frame=(0, 0)) + timed((0, 0), 0, 1)
        log += record({"guard_added_fast": {"expr": "a", "user_stack": stack[:2]}}, frame=(0, 0))
        self.open(log, fragment="#view=compile&compile=0")
        self.assertEqual(self.page.texts("#stack .faint"), [f"{files[1]}:1 in f"])
        self.assertEqual(self.page.texts("#symbols summary"), ["train.py:1 in f"])
        self.page.click("nav a", "Stacks")
        self.assertEqual(
            self.page.texts("#stack-tree code"), [f"{file}:1 in f" for file in files[::2]]
        )

    def test_specializations(self):
        frames = [{"line": 9, "name": "forward", "filename": 0}]
        body = {
            "symbol": "s9",
            "sources": ["L['x'].size()[0]"],
            "value": "384",
            "user_stack": frames,
        }
        log = record({"str": ["net.py", 0]}) + timed((0, 0), 0, 1) + timed((1, 0), 1, 1)
        log += record({"symbolic_shape_specialization": body}, frame=(1, 0))
        self.open(log, fragment="#view=compile&compile=1")
        self.assertRegex(self.page.text("#symbols"), r"s9384L\['x'\].*net.py:9 in forward")
        self.page.click("a", "0/0")
        self.assertEqual(self.page.texts("#symbols"), [])

    def test_values_keep_their_tabs_and_line_ends(self):
        log = timed((0, 0), 0, 1)
        log += record({"guard_added_fast": {"expr": "a\tb\nc"}}, frame=(0, 0))
        log += record({"create_symbol": {"symbol": "s0", "val": "8"}}, frame=(0, 0))
        metrics = {"reason": "x\ty\nz", "big": 2**53 + 1, "unset": None, "long": "x" * 50000}
        log += record({"compilation_metrics": metrics}, frame=(0, 0))
        self.open(log, fragment="#view=compile&compile=0")
        self.assertEqual(self.page.texts("#symbols h3"), ["Symbols", "Guards on shapes"])
        self.assertEqual(self.page.texts("#symbols td"), ["s0", "8", "", "a\tb\nc", ""])
        self.assertEqual(
            self.page.texts("#metrics td"),
            [
                "reason",
                "x\ty\nz",
                "big",
                str(2**53 + 1),
                "long",
                "50 kB: open this record under Artifacts",
            ],
        )

    def test_the_stacks_of_kernels_open_as_text(self):
        name = "inductor_provenance_tracking_kernel_stack_traces"
        stacks = {"fused_0": ['File "a.py"\n  f(x)', "g(y)"], "fused_1": ["h(z)", "g(y)"]}
        log = timed((0, 0), 0, 1) + json_artifact(name, stacks, frame=(0, 0))
        self.open(log, fragment="#view=compile&compile=0")
        self.page.click("a", name)
        self.assertRegex(self.page.text("main"), r'(?s)# fused_0.*File "a.py".*f\(x\).*g\(y\)')
        self.assertRegex(self.page.text("main"), r"# fused_1\d+h\(z\)\d+g\(y\)")

    def test_lines_links_and_highlighting(self):
        lines = [f"x{n} = 'é' # {n}" for n in range(1, 5000)]
        self.open(
            record({"dump_file": {"name": "<eval_with_key>.3"}}, "\n".join(lines), frame=(0, 0))
        )
        self.page.open(self.out / "dump_file/eval_with_key_3.html", "#L4500")
        self.assertEqual(self.page.texts(".picked"), ["4500" + lines[4499]])
        self.assertEqual(self.page.texts(".picked .string, .picked .comment"), ["'é'", " # 4500"])
        self.assertTrue(self.page.each(".picked", "e.getBoundingClientRect().top < innerHeight")[0])
        self.page.click(".at", "4497")
        self.assertTrue(self.page.js("location.hash").endswith("&L4497"))

    def test_diff(self):
        before = [f"node_{n} = op({n})" for n in range(40)]
        after = [*before[:5], "fused = op(5, 6)", *before[7:30], "", *before[30:], "return"]
        pair = {"before_pass": before, "after_pass": after}
        self.open("".join(artifact(n, "\n".join(lines), frame=(0, 0)) for n, lines in pair.items()))
        self.page.click("#compiles td a")
        self.page.click("#artifacts a", "diff from before_pass")
        shown = self.page.each(
            ".added, .removed", "[...e.childNodes].slice(2).map((n) => n.textContent).join('')"
        )
        self.assertCountEqual(
            shown, [line for line in difflib.ndiff(before, after) if line[0] in "+-"]
        )

    def test_pages_at_tlparse_paths_lead_to_their_content(self):
        self.open(TESTDATA / "ranks")
        for pattern, text in (
            ("index.html", "^rank 1"),
            ("failures_and_restarts.html", "Failures"),
            ("-_0_1_0/inductor_output_code_*.html", "0/1 on rank 1.*def call"),
            ("-_0_0_0/compilation_metrics_*.html", '0/0 on rank 1.*"co_name"'),
        ):
            self.page.open(next((self.out / "rank_1").glob(pattern)))
            self.assertRegex(self.page.text("main"), text)

    def test_a_ranks_pages_have_its_own_findings(self):
        def broken(frame, place, rank):
            text = f"Graph break in user code at {place}\nReason: in {place}"
            options = {"rank": rank, "pid": 10 + rank}
            reason = artifact("dynamo_graph_break_reason", text, frame=(frame, 0), **options)
            return reason + timed((frame, 0), frame, 0.5, **options)

        for rank, shared in enumerate((201, 1)):
            log = "".join(broken(frame, "shared.py:1", rank) for frame in range(shared))
            self.write(f"logs/rank_{rank}.log", log + broken(shared, f"only{rank}.py:2", rank))
        self.open(self.tmp / "logs", fragment="#view=failures")
        self.assertEqual(len(self.page.texts(".item")), 3)
        self.page.open(self.out / "index.html", "#compile=200")
        self.assertIn("shared.py", "".join(self.page.texts(".item")))
        for name in ("failures_and_restarts.html", "index.html"):
            with self.subTest(name):
                self.page.open(self.out / "rank_1" / name)
                breaks = "".join(t for t in self.page.texts(".item") if t.startswith("graph-break"))
                self.assertEqual(set(re.findall(r"(\w+)\.py", breaks)), {"shared", "only1"})
                self.assertIn("rank 1", self.page.text("h1"))
                self.page.click(".item summary", "shared.py")
                self.assertEqual(self.page.texts(".item[open] a.mono"), ["0/0 on rank 1"])

    def assert_provenance_like_tlparse(self, log):
        """Each post-grad line marks the lines that tlparse's page maps it to."""
        log, theirs = self.write("trace.log", read(log)), self.tmp / "theirs"
        command = [TLPARSE, log, "-i", "--no-browser", "--overwrite", "-o", theirs]
        subprocess.run(command, check=True, capture_output=True)
        self.open(log)
        [ours] = self.out.glob("provenance_tracking_*")
        pattern = r'<script id="lineMappings"[^>]*>(.*?)</script>'
        maps = json.loads(re.search(pattern, (theirs / ours.name).read_text(), re.S)[1])
        self.page.open(ours)
        panes = [self.page.texts(f"#pane-{n} .row") for n in range(3)]
        starts = [
            next(i for i, row in enumerate(rows) if row.strip("0123456789 ")) for rows in panes
        ]
        starts[2] = next((i for i, row in enumerate(panes[2]) if "# AOT ID" in row), starts[2])
        to_code = maps["postToPyCode"] or maps["postToCppCode"]
        self.assertTrue(to_code and maps["postToPre"])
        for line in list({**to_code, **maps["postToPre"]})[:6]:
            self.page.click(f"#pane-1 .row:nth-child({int(line) + starts[1]})")
            for pane, expected in ((0, maps["postToPre"]), (2, to_code)):
                marked = {
                    int(n) - starts[pane] for n in self.page.texts(f"#pane-{pane} .picked .at")
                }
                self.assertEqual(marked, set(expected.get(line, [])), (line, pane))

    def test_provenance(self):
        self.open(TESTDATA / "train", fragment="#view=compile&compile=0")
        self.page.click("#artifacts a", "Provenance")
        self.page.click("#pane-0 .mapped", "linear(")
        self.assertIn("aten.addmm", self.page.text("#pane-1 .picked"))
        self.assertRegex(self.page.text("#pane-2 .picked"), r"extern_kernels.addmm\(")
        self.page.click("#pane-2 .mapped", "cpp_fused")
        [marked] = self.page.texts("#pane-0 .picked")
        self.assertIn("torch.tanh(", marked)

    @needs_tlparse
    def test_provenance_maps_lines_as_tlparse_does(self):
        self.assert_provenance_like_tlparse(traces("debug")[0])

    @needs_corpus
    @needs_tlparse
    def test_provenance_in_the_corpus(self):
        for name in ("aot_debug_handle", "jit_debug_handle", "jit_cuda"):
            with self.subTest(name):
                [log] = CORPUS.glob(f"public/tlparse/inductor_provenance_{name}_log*")
                self.assert_provenance_like_tlparse(log)

    @needs_corpus
    def test_provenance_marks_calls_in_gpu_code(self):
        for name in ("gpt", "decode-cudagraphs"):
            self.open(CORPUS / "gpu/runs" / name, fragment="#view=provenance&compile=0")
            marked = self.page.texts("#pane-2 .mapped")
            self.assertGreater(len(marked), 10)
            for line in marked:
                self.assertRegex(line, r"\.run\(|extern_kernels\.|torch\.ops\.")

    def test_a_failure_outranks_a_costlier_finding(self):
        failure = {"compilation_metrics": {"fail_type": "CppCompileError", "fail_reason": "no gcc"}}
        log = "".join(timed((0, n), 10 * n, 9) for n in range(3))
        for frame in range(1, 4):
            log += timed((frame, 0), 30 + frame, 0.1) + record(failure, frame=(frame, 0), at=40)
        self.open(log)
        self.assertRegex(self.page.text("#headline"), "failure .3.*no gcc")

    def test_export(self):
        for sample, *flags in (("export",), ("export", "--export"), ("export-2.16", "--export")):
            self.open(traces(sample)[0], *flags)
            self.assertIn("programs.py", self.page.text("#headline"))
            self.assertRegex(self.page.text("#export"), r"programs.py:\d+: \S")
            self.page.click("#export td a")
            self.assertRegex(self.page.text("#expression"), "(?s)u0.*from data")
            self.assertIn("programs.py", self.page.text("#user-stack"))
            self.assertNotIn("/torch/", self.page.text("#user-stack"))
        kernel = record({"mismatched_fake_kernel": {"op": "my.op", "reason": "wrong dtype"}})
        self.open(kernel)
        self.assertRegex(self.page.text("#export"), "Wrong fake kernel.*my.op.*wrong dtype")
        self.open(record({"exported_program": {}}, "program"))
        self.assertIn("no issues", self.page.text("#export"))

    def test_an_export_issue_leaves_out_an_unknown_line(self):
        for line, place in ((7, "net.py:7"), (None, "net.py")):
            stack = [{"filename": 0, "line": line, "name": "f", "loc": "op(x)"}]
            issue = record({"missing_fake_kernel": {"op": "my.op", "user_stack": stack}})
            self.open(record({"str": ["net.py", 0]}) + issue)
            self.assertEqual(self.column("#export", 3), [f"{place}: op(x)"])
            self.page.click("#export td a")
            self.assertIn(f"{place} in f", self.page.text("#user-stack"))

    def test_subgraphs_and_vllm_pieces(self):
        log = json_artifact("vllm_compilation_config", {"model": "m"}, frame=(0, 0))
        for start, end in ((1, 2048), (8, 8)):
            for index in (0, 2):
                piece = {"piecewise_index": index, "submod_name": f"submod_{index}"}
                piece.update(compile_range_start=start, compile_range_end=end)
                log += json_artifact("vllm_piecewise_compile_start", piece, frame=(0, 0))
                log += artifact(f"code_{index}_{end}", "code", frame=(0, 0))
        log += artifact("inner", "g", frame=(1, 0), subgraph_name="attention")
        self.open(log + artifact("outer", "g", frame=(1, 0)))
        self.assertRegex(
            self.page.text("#pieces h3"), "range 1 to 2048: 2 graphs\n.*size 8: 2 graphs"
        )
        self.page.click("#pieces h3:last-of-type + div a", "submod_2")
        self.assertEqual(
            self.column(".group[open]", 1), ["vllm_piecewise_compile_start", "code_2_8"]
        )
        self.page.click("a", "1/0")
        self.assertIn("attention", self.page.text(".group summary"))
        self.assertEqual(self.column(".group", 1), ["inner"])

    def test_text_from_a_log_stays_text(self):
        stack = [{"line": 1, "name": ATTACK, "filename": 0}]
        log = record({"str": [ATTACK, 0]}) + record(
            {"dynamo_start": {"stack": stack}}, frame=(0, 0)
        )
        log += timed((0, 0), 0, 1) + artifact(ATTACK, ATTACK, frame=(0, 0), subgraph_name=ATTACK)
        log += record(
            {"compilation_metrics": {"fail_type": ATTACK, "fail_reason": ATTACK}}, frame=(0, 0)
        )
        log += record({"dump_file": {"name": ATTACK}}, ATTACK, frame=(0, 0))
        log += record({"missing_fake_kernel": {"op": ATTACK}}) + record({ATTACK: {}}, ATTACK)
        self.open(log)
        self.assertIn("1" + ATTACK, self.crawl())
        self.open(log, "--single-file")
        self.assertIn(ATTACK, self.crawl())

    def test_which_links_are_live(self):
        live = ["https://example.com/a", "HTTP://example.com", "notes/a.html"]
        dead = ["javascript:alert(1)", " javascript:alert(1)", "java\nscript:alert(1)", "data:,x"]
        dead += ["//example.com", "\\\\example.com", "file:///etc", "/etc"]
        log = "".join(record({"link": {"name": u, "url": u}}, frame=(0, 0)) for u in live + dead)
        self.open(log, fragment="#view=compile&compile=0")
        self.assertEqual(self.page.texts("#artifacts td a"), live)
        self.assertEqual(len(self.column("#artifacts", 1)), len(live + dead))

    def test_unknown_is_not_zero(self):
        self.open(TESTDATA / "train-2.3/trace")
        self.assertIn("unknowngraph breaks", self.page.texts(".tile"))
        self.assertIn("timestamps", self.page.text("#remarks"))
        self.open(TESTDATA / "debug/torch_compile_debug")
        self.assertIn("unknownfailures", self.page.texts(".tile"))
        self.assertNotIn("ok", self.page.texts("#compiles .badge"))

    def test_other_sources(self):
        saved = self.write("saved.json", json.dumps(summary(TESTDATA / "errors")))
        for source, part, text in (
            (saved, "#findings", "recompile-limit"),
            (console("train-2.1"), "#compiles", "forward"),
            (TESTDATA / "script", "#executors", "no-opt"),
            (TESTDATA / "train-2.5", "th", "graph_id"),
            (self.write("cut.log", read(traces("short")[0])[:-200]), "#damage", "bad-"),
        ):
            self.open(source)
            self.assertIn(text, self.page.text(part))

    def test_themes_and_header(self):
        self.open(timed((0, 0), 0, 1), "--custom-header-html", "<b id=mine>Nightly</b>")
        self.assertEqual(self.page.text("#mine"), "Nightly")

        def is_dark():
            [colour] = self.page.each("body", "getComputedStyle(e).backgroundColor")
            return int(re.findall(r"\d+", colour)[0]) < 128

        self.page.use_theme("dark")
        self.assertTrue(is_dark())
        self.page.click("button", "Light or dark")
        self.assertFalse(is_dark())
        self.page.use_theme("light")

    def test_a_thousand_ranks_fit(self):
        for rank in range(1024):
            log = timed((0, 0), 0, 1, rank=rank) + (timed((0, 1), 1, 4, rank=rank) * (rank == 700))
            self.write(f"logs/rank_{rank}.log", log)
        self.open(self.tmp / "logs")
        self.assertRegex(self.page.text("#ranks"), "Rank 700.*up to 4.00 s.*0-699, 701-1023")
        self.assertLess(self.page.box("#ranks")["height"], 800)
        self.assertLess(self.page.box("#timeline")["height"], 800)
        self.page.click("#ranks .squares .bad")
        self.assertEqual(self.column("#compiles", 2), ["0/1", "0/0"])

    def test_estimated_runtimes_across_ranks(self):
        for rank, nanos in enumerate((2e6, 5e6)):
            ops = {"ops": [{"name": "op0", "estimated_runtime_ns": nanos, "outputs": []}]}
            version = json_artifact("torch_version", {"pytorch_version": "2.8.0"}, rank=rank)
            meta = json_artifact("inductor_runtime_and_tensor_meta", ops, frame=(0, 0), rank=rank)
            self.write(f"logs/rank_{rank}.log", version + timed((0, 0), 0, 1, rank=rank) + meta)
        self.open(self.tmp / "logs")
        self.assertIn("2 ms, rank 05 ms, rank 13.00 ms", self.page.text("#ranks"))

    def test_the_picture_of_costs_zooms(self):
        self.open(TESTDATA / "blocks-2.16")
        rows = summary(TESTDATA / "blocks-2.16")["module_costs"]["modules"]
        at = next(n for n, row in enumerate(rows) if row["name"] == "0-5")
        self.page.click("#costs .icicle button", "0-5")
        whole, part = (
            self.page.box("#costs .icicle button", row["name"]) for row in rows[at : at + 2]
        )
        self.assert_close(whole["width"], self.page.box("#costs .icicle")["width"])
        self.assert_close(
            part["width"] / whole["width"], rows[at + 1]["time_s"] / rows[at]["time_s"]
        )
        titles = self.page.each("#costs .icicle button", "e.title")
        self.assertRegex(titles[0], r"6 . Block\): nodes 60, .* time ~")
        self.assertIn(self.page.text("#costs .readout"), titles)
        self.page.click("#costs .trail button", "All")
        self.assertIn("recur", self.page.text("#costs .icicle button:not(.shared)"))
        self.page.click("#line-costs summary", "As a picture")
        self.assertIn("torch.tanh(state", self.page.text("#line-costs .icicle"))
        self.page.each("#costs select", "(e.value = 2, e.dispatchEvent(new Event('change')))")
        self.assertEqual(self.page.texts("#costs option:checked"), ["Nodes"])
        self.assertEqual(self.page.texts("#costs .icicle .shared"), [])

    def test_a_fix_can_be_copied(self):
        self.open(TESTDATA / "train")
        self.page.js("navigator.clipboard.writeText = async (text) => { window.copied = text; }, 0")
        self.page.click("#findings .folds summary")
        self.page.click("#findings .folds button", "Copy")
        self.assertEqual(
            self.page.js("window.copied"), summary(TESTDATA / "train")["fix"]["python"]
        )
        self.assertEqual(self.page.text("#findings .folds [role=status]"), "Copied")

    def test_matmul_plots(self):
        self.open(TESTDATA / "matmuls")
        self.assertTrue(self.page.texts("#device-roofline circle"))
        self.assertTrue(self.page.texts("#estimate-measured circle"))
        self.assertEqual(self.page.texts("#machine-roofline"), [])
        self.open(TESTDATA / "matmuls", "--replay", "--budget", 1)
        shapes = json.loads((self.out / "summary.json").read_text())["matmuls"]
        self.assertCountEqual(self.column("#matmuls", 2), [shape["key"] for shape in shapes])
        timed_keys = [shape["key"] for shape in shapes if shape["replay"]["median_ns"]]
        plotted = [title.split(":")[0] for title in self.page.texts("#machine-roofline circle")]
        self.assertCountEqual(plotted, timed_keys)
        self.assertIn("cannot confirm a GPU", self.page.text("#replay"))
        self.assertTrue(self.page.texts("#estimate-replayed circle"))

    @needs_corpus
    def test_corpus(self):
        for name, problem in (
            ("runs/llama-2.14", "LlamaDecoderLayer is compiled 4 times"),
            ("public/rq-vae", "failure ×12.*/usr/bin/gcc"),
            ("runs/export-2.14", "u0 > 2"),
            ("runs/failures-2.14", '<b>demo</b> & "friends" </script>'),
        ):
            self.open(CORPUS / name)
            self.assertRegex(self.page.text("#headline"), problem)
        self.assertIn("<b>demo</b>", self.crawl())


if __name__ == "__main__":
    main()
