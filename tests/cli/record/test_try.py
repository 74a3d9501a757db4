"""`try`, from the findings to the probe. Its search is tested in unit/test_trials.c."""

import json
import shutil
import signal

from record_support import ENVIRONMENT, STAND_IN, RecordCase
from support import main, run, summary

SCALARS = "torch._dynamo.config.capture_scalar_outputs = True"
SHAPES = "torch._dynamo.config.capture_dynamic_output_shape_ops = True"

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

    def test_it_ends_with_the_block_and_leaves_no_file(self):
        text = self.call().stdout
        self.assertTrue(text.endswith(f"\nimport torch._dynamo\n{SCALARS}\n{SHAPES}\n"), text)
        self.assertIn("Compiles 3 -> 1, graph breaks 2 -> 0", text)
        self.assertNotRegex(text, "result|differs")
        self.assertEqual([file.name for file in self.tmp.iterdir()], ["program.py"])
        self.assertEqual((self.tmp / "program.py").read_text(), PROGRAM_SOURCE)

    def test_a_fix_that_crashes_is_dropped(self):
        document, results = self.trials("-o", "runs", with_both="raise ValueError('no good')")
        self.assertEqual(results, ["kept", "crashed"])
        self.assertIn("exited with status 1: ValueError: no good", document["trials"][1]["reason"])
        self.assertEqual(document["fix"]["python"].split("\n")[1:], [SCALARS, ""])
        self.assertEqual(document["after"], summary(self.tmp / "runs/2")["totals"])

    def test_a_fix_that_pytorch_rejects_is_dropped(self):
        shutil.copytree(STAND_IN / "torch", self.tmp / "torch")
        self.write("torch/_dynamo/__init__.py", "class config: __slots__ = ()\nconfig = config()")
        source = PROGRAM_SOURCE.replace("not config.capture_scalar_outputs", "True")
        document, results = self.trials(source=source)
        self.assertEqual((results, "fix" in document), (["crashed"], False))
        self.assertIn("AttributeError", document["trials"][0]["reason"])

    def test_more_work_is_dropped_and_a_changed_output_is_pointed_out(self):
        costly = "with torch.compiling(): torch.allocate(100_000)"
        self.assertEqual(self.trials(with_both=costly)[1], ["kept", "worse"])
        self.assertEqual(self.call(with_both="print(1)").stdout.count("output differs"), 1)

    def test_the_limit_on_runs(self):
        document, results = self.trials("--max-runs", "2")
        self.assertEqual(results, ["kept"])
        self.assertIn(SHAPES, document["untried"][0]["python"])

    def test_an_interrupt_shows_what_was_found(self):
        hang = "os.kill(os.getppid(), 15); time.sleep(1); os._exit(1)"
        done = self.call(with_both=hang, code=-signal.SIGTERM)
        self.assertTrue(done.stdout.endswith(f"{SCALARS}\n"))
        self.assertEqual([file.name for file in self.tmp.iterdir()], ["program.py"])

    def test_when_there_is_nothing_to_do(self):
        compiles = "import torch\nwith torch.compiling(): pass\n"
        self.assertIn("Nothing to try", self.call(source=compiles).stdout)
        for cause, options in (
            ("ZeroDivisionError", {"source": compiles + "1 / 0"}),
            ("compiled nothing", {"source": "pass"}),
            ("did not load the probe", {"flags": ["-S"]}),
        ):
            self.assertIn(cause, self.call(code=2, **options).stderr)
        self.assertIn("--rank does not apply", self.call("--rank", "0", code=2).stderr)


if __name__ == "__main__":
    main()
