"""What `try` makes of a program's calls of torch.compile, and its second starts."""

import json

from record_support import ENVIRONMENT, RecordCase, write_edit
from support import main, run, summary

MODEL = """
import sys, torch
from torch import nn

class Block(nn.Module):
    def __init__(self):
        super().__init__(up=nn.Linear(), down=nn.Linear())
    def forward(self, x):
        return x

class Net(nn.Module):
    def __init__(self):
        super().__init__(layers=nn.ModuleList(Block(), Block(), Block()), head=nn.Linear())
    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
        return x

"""
STEPS = "\nfor _ in range(12):\n    model(1)\n"
BLOCKS = "for submodule in {}.layers:\n    submodule.compile({})\n"


class Edits(RecordCase):
    def try_json(self, source, *options):
        self.program = self.command(source)
        options = "--format=json", *options, "--", *self.program
        return json.loads(run("try", *options, env=ENVIRONMENT, cwd=self.tmp).stdout)

    def edits(self, statements, *options):
        """Those that were planned, by their descriptions. Only the first was run."""
        self.document = self.try_json(MODEL + statements + STEPS, "--max-runs=2", *options)
        planned = self.document["trials"] + self.document["untried"]
        return {
            each["edit"]["description"].split("; ")[-1].lower(): each["edit"] for each in planned
        }

    def test_an_edit_takes_effect_in_a_folder_whose_name_is_not_utf_8(self):
        self.tmp /= "caf\udce9"
        self.tmp.mkdir()
        self.edits("model = torch.compile(Net())")
        self.assertNotIn("did not take effect", self.document["trials"][0]["reason"])
        self.assertNotEqual(self.document["trials"][0]["result"], "crashed")

    def test_the_line_fits_the_users_statement_and_gives_what_was_measured(self):
        for statements, python in (
            ("model = Net()\nmodel = torch.compile(model)", BLOCKS.format("model", "")),
            (
                "net = Net()\nif net:\n    model = torch.compile(\n net, fullgraph=1 > 0)",
                BLOCKS.format("net", "fullgraph=1 > 0") + "model = net\n",
            ),
            (
                "model = Net()\nif model: model = torch.compile(model)",
                "if model:\n    for submodule in model.layers:\n        submodule.compile()\n",
            ),
            (
                "é, model = 1, torch.compile(Net())",
                f"uncompiled = Net()\n{BLOCKS.format('uncompiled', '')}é, model = 1, uncompiled\n",
            ),
            (
                "model = Net()\nmodel.compile(**{'dynamic': False})",
                BLOCKS.format("model", "dynamic=False"),
            ),
            (
                "model = Net()\nmodel.forward = torch.compile(model.forward)",
                BLOCKS.format("model", ""),
            ),
            (
                "net = Net()\n@torch.compile\ndef model(x):\n    return net(x)",
                BLOCKS.format("net", ""),
            ),
        ):
            with self.subTest(statements):
                edit = self.edits(statements)["compile only the 3 block modules"]
                self.assertEqual(edit["python"], python)
                write_edit(edit)
                folder = self.tmp / "written"
                run("record", "-o", folder, "--overwrite", "--", *self.program, env=ENVIRONMENT)
                measured = self.document["trials"][0]["after"]["compiles"]
                self.assertEqual((measured, summary(folder)["totals"]["compiles"]), (3, 3))

    def test_a_library_that_compiles_is_named_and_one_that_wraps_torch_compile_is_not(self):
        self.write(
            "site-packages/trainer.py",
            "import functools, torch\n"
            "def prepare(module): return torch.compile(module)\n"
            "def wrap(f): return functools.wraps(f)(lambda *a, **k: f(*a, **k))\n",
        )
        start = "sys.path.append('site-packages')\nimport trainer\nnet = Net()\n"
        edit = self.edits(start + "model = trainer.prepare(net)")[
            "compile only the 3 block modules"
        ]
        self.assertEqual(edit["python"], BLOCKS.format("net", ""))
        self.assertEqual((edit["replaces"], edit["turn_off_library_compile"]), (False, True))
        wraps = "torch.compile = trainer.wrap(torch.compile)\nmodel = torch.compile(net)"
        self.assertTrue(self.edits(start + wraps)["compile only the 3 block modules"]["replaces"])

    def test_modes_adds_autotuning_to_the_arguments(self):
        for given, wanted in (
            ("", 'mode="max-autotune-no-cudagraphs"'),
            ("mode='reduce-overhead'", 'mode="max-autotune"'),
            ("options={'a': 1}", """options={**{'a': 1}, "max_autotune": True}"""),
        ):
            statements = f"@torch.compile({given})\ndef model(x): pass"
            edit = self.edits(statements, "--modes")["autotune the kernels"]
            self.assertEqual(edit["python"], f"@torch.compile({wanted})\n")
        self.assertEqual(self.edits(statements), {})

    def test_blocks_are_not_tried_without_steps_to_time(self):
        document = self.try_json(MODEL + "torch.compile(Net())(1)")
        self.assertEqual((document["trials"], document["break_even_steps"]), ([], None))

    def test_second_starts(self):
        source = """
import os, time, torch
cache = os.environ["TORCHINDUCTOR_CACHE_DIR"]
print(cache, os.path.exists(cache + "/kernel"), os.environ.get("TORCH_CACHING_PRECOMPILE"),
      file=open("seen", "a"))
with torch.compiling():
    open(cache + "/kernel", "w").close()
"""
        warm = self.try_json(source, "--warm")["warm"]
        names = [each["name"] for each in warm["starts"]]
        self.assertEqual(names, ["cache-folder", "cache-artifacts", "precompile"])
        seen = [line.split() for line in (self.tmp / "seen").read_text().splitlines()]
        self.assertEqual(
            [each[1:] for each in seen[3:]],
            [["True", "None"], ["False", "None"], ["True", "1"], ["True", "1"]],
        )
        self.assertEqual(len({seen[index][0] for index in (0, 3, 4, 6)}), 4)


if __name__ == "__main__":
    main()
