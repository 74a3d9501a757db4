"""`try`, from the findings to the probe. Its search is tested in unit/test_trials.c."""

import json
import shutil
import signal

from record_support import ENVIRONMENT, STAND_IN, RecordCase
from support import main, run, summary

SCALARS = "torch._dynamo.config.capture_scalar_outputs = True"
SHAPES = "torch._dynamo.config.capture_dynamic_output_shape_ops = True"
COMPILES = "import torch\nwith torch.compiling(): pass\n"

# The reasons are PyTorch 2.16's. The second break shows only once the first is gone.
PROGRAM_SOURCE = """
import os, sys, time, torch
from torch._dynamo import config

def graph_break(line, code, reason):
    text = (
        f"Graph break in user code at /app/model.py:{line}\\nGraph Break Reason: {reason}\\n\\n"
        f'User code traceback:\\n  File "/app/model.py", line {line}, in forward\\n    {code}\\n'
    )
    with torch.compiling() as frame:
        torch.trace("artifact", {"name": "dynamo_graph_break_reason"}, text, frame)

assert not os.listdir(os.environ["TORCHINDUCTOR_CACHE_DIR"]) and not sys.stdin.read()
os.mkdir(os.environ["TORCHINDUCTOR_CACHE_DIR"] + "/entry")
print("result")
torch.trace("artifact", {"name": "torch_version"}, '{"pytorch_version": "2.16.0"}', None)
if not config.capture_scalar_outputs:
    graph_break(7, "x.item()", "Unsupported Tensor.item() call with capture_scalar_outputs=False")
    graph_break(7, "x.item()", "Unsupported Tensor.item() call with capture_scalar_outputs=False")
elif not config.capture_dynamic_output_shape_ops:
    graph_break(8, "x.nonzero()", "Dynamic shape operator")
else:
    exec(sys.argv[1])
with torch.compiling():
    torch.allocate(100_000)
"""


class Try(RecordCase):
    def call(self, *options, with_both="", source=PROGRAM_SOURCE, flags=(), **others):
        """`with_both` is what the program does once it has both fixes."""
        command = *self.command(source, *flags), with_both
        env = {**ENVIRONMENT, "TMPDIR": str(self.tmp)}
        return run("try", *options, "--", *command, env=env, cwd=self.tmp, stdin=b"x", **others)

    def trials(self, *options, **others):
        document = json.loads(self.call("--format", "json", *options, **others).stdout)
        return document, [each["result"] for each in document["trials"]]

    def test_it_prints_the_block_and_leaves_no_file(self):
        text = self.call().stdout
        self.assertIn(f"\nimport torch._dynamo\n{SCALARS}\n{SHAPES}\n", text)
        self.assertIn("Compiles 3 -> 1, graph breaks 2 -> 0", text)
        self.assertNotRegex(text, "(?m)^result|differs|What remains")
        self.assertEqual([file.name for file in self.tmp.iterdir()], ["program.py"])
        self.assertEqual((self.tmp / "program.py").read_text(), PROGRAM_SOURCE)

    def test_a_fix_that_crashes_is_dropped(self):
        document, results = self.trials("-o", "runs", with_both="raise ValueError('no good')")
        self.assertEqual(results, ["kept", "crashed"])
        self.assertIn("exited with status 1: ValueError: no good", document["trials"][1]["reason"])
        self.assertEqual(document["fix"]["python"].split("\n")[1:], [SCALARS, ""])
        self.assertEqual(document["after"], summary(self.tmp / "runs/2")["totals"])

    def test_a_folder_whose_name_is_not_utf_8(self):
        _, results = self.trials("-o", "caf\udce9")
        self.assertEqual(results, ["kept", "kept"])
        self.assertEqual({each.name for each in self.tmp.iterdir()}, {"program.py", "caf\udce9"})

    def test_a_tmpdir_whose_name_is_not_utf_8(self):
        temporary = self.tmp / "caf\udce9"
        temporary.mkdir()
        source = (
            "import os\n" + COMPILES + "folder = os.environ['TORCHINDUCTOR_CACHE_DIR']\n"
            "assert folder.startswith(os.environ['TMPDIR']) and folder.count('/caches/') == 1\n"
            "assert os.path.isdir(folder)\n"
        )
        env = {**ENVIRONMENT, "TMPDIR": str(temporary)}
        done = run("try", "--warm", "--format=json", "--", *self.command(source), env=env)
        self.assertIsNone(json.loads(done.stdout)["warm"]["starts"][0]["problem"])
        self.assertEqual({*self.tmp.iterdir()}, {self.tmp / "program.py", temporary})
        self.assertEqual([*temporary.iterdir()], [])

    def test_an_argument_is_masked_in_what_the_program_raises_or_prints(self):
        raises = PROGRAM_SOURCE.replace("exec(sys.argv[1])", "raise KeyError(sys.argv[1])")
        prints = PROGRAM_SOURCE + "if not config.capture_scalar_outputs: print('to', sys.argv[1])\n"
        for source, shown in ((raises, "KeyError: '***'"), (prints, '"to ***"')):
            document, _ = self.trials(source=source, with_both="id or torch")
            self.assertIn(shown, document["trials"][-1]["reason"])

    def test_a_fix_that_pytorch_rejects_is_dropped(self):
        shutil.copytree(STAND_IN / "torch", self.tmp / "torch")
        with (self.tmp / "torch/_dynamo/__init__.py").open("a") as file:
            file.write("class config: __slots__ = ()\nconfig = config()")
        source = PROGRAM_SOURCE.replace("not config.capture_scalar_outputs", "True")
        document, results = self.trials(source=source)
        self.assertEqual((results, "fix" in document), (["crashed"], False))
        self.assertIn("AttributeError", document["trials"][0]["reason"])

    def test_more_work_is_dropped_and_what_remains_is_said(self):
        costly = "with torch.compiling(): torch.allocate(100_000)"
        document, results = self.trials(with_both=costly)
        self.assertEqual(results, ["kept", "worse"])
        self.assertEqual([each["line"] for each in document["remaining"]], [8])
        moved = "The break at model.py:7 moved to model.py:8: x.nonzero()"
        self.assertEqual(document["trials"][0]["moved_break"], moved)
        self.assertRegex(self.call(with_both=costly).stdout, r"What remains\n.*model.py:8")

    def test_a_fix_that_loses_a_line_is_unsafe(self):
        source = PROGRAM_SOURCE + "if not config.capture_scalar_outputs: print('clipped')\n"
        document, results = self.trials(source=source)
        self.assertEqual((results, "fix" in document), (["unsafe"], False))
        self.assertIn("clipped", document["trials"][0]["reason"])

    def test_a_fix_that_the_program_overrides_did_not_take_effect(self):
        undoes = "config.capture_scalar_outputs = False\nprint("
        document, results = self.trials(source=PROGRAM_SOURCE.replace("print(", undoes))
        self.assertEqual(results, ["no-change"])
        self.assertRegex(document["trials"][0]["reason"], "not take effect.*capture_scalar_outputs")

    def test_a_program_that_resumes_keeps_nothing(self):
        source = PROGRAM_SOURCE + (
            "if not os.path.exists('checkpoint'):\n"
            "    with torch.compiling(), open('checkpoint', 'w'): pass\n"
        )
        document, results = self.trials(source=source)
        self.assertEqual((results, "fix" in document), ([], False))
        self.assertRegex(document["unrepeatable"], "compiles went from 4 to 3.*wrote to checkpoint")

    def test_runs_are_cold_whatever_cache_the_program_chooses(self):
        for name in ("TORCHINDUCTOR_CACHE_DIR", "VLLM_CACHE_ROOT"):
            fills = f"os.environ['{name}'] = 'mine'\nos.makedirs(os.environ['{name}'] + '/entry')\n"
            for source in (PROGRAM_SOURCE + fills, f"import os, torch\n{fills}{COMPILES}"):
                self.assertIsNone(self.trials(source=source)[0]["unrepeatable"])
                self.assertFalse((self.tmp / "mine").exists())

    def test_progress_names_each_run(self):
        lines = self.call().stderr.splitlines()
        self.assertEqual(lines[0], "Run 1: as it is")
        self.assertRegex(lines[3], rf"^Run 4: {SCALARS} \(about \d+ s left\)$")

    def test_the_limit_on_runs(self):
        document, results = self.trials("--max-runs", "2")
        self.assertEqual(results, ["kept"])
        self.assertIn(SHAPES, document["untried"][0]["python"])

    def test_an_interrupt_shows_what_was_found(self):
        hang = "os.kill(os.getppid(), 15); time.sleep(1); os._exit(1)"
        done = self.call(with_both=hang, code=-signal.SIGTERM)
        self.assertIn(f"import torch._dynamo\n{SCALARS}\n", done.stdout)
        self.assertEqual([file.name for file in self.tmp.iterdir()], ["program.py"])

    def test_when_there_is_nothing_to_do(self):
        self.assertIn("Nothing to try", self.call(source=COMPILES).stdout)
        for cause, options in (
            ("ZeroDivisionError", {"source": COMPILES + "1 / 0"}),
            ("compiled nothing", {"source": "pass"}),
            ("did not load the probe", {"flags": ["-S"]}),
        ):
            self.assertIn(cause, self.call(code=2, **options).stderr)
        self.assertIn("--rank does not apply", self.call("--rank", "0", code=2).stderr)


if __name__ == "__main__":
    main()
