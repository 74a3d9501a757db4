"""`try` on real PyTorch."""

# ctest labels: release torch

import json

from record_support import write_edit
from support import main, run, summary
from torch_support import TorchCase

READS_A_VALUE = """
    @torch.compile(backend="aot_eager")
    def scale(x):
        return x.sin() * x.argmax().item()

    more_truth = {"result": scale(torch.arange(4.0)).tolist()}
"""

REPEATS_A_BLOCK = """
    from torch import nn

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            layers = (nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8)) for _ in range(4))
            self.body = nn.Sequential(*layers)

        def forward(self, x):
            return self.body(x).cos()
"""
HAS_A_COSTLY_PART = """
    from torch import nn

    class Resize(nn.Module):
        def forward(self, x):
            for _ in range(17):
                x = x.tanh()
            return x

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.resize, self.head = Resize(), nn.Linear(8, 8)

        def forward(self, x):
            return self.head(self.resize(x)).sin().cos()
"""
STEPS = """
    torch.manual_seed(0)
    model = torch.compile(Net(), backend="eager")
    more_truth = {"result": [model(torch.ones(2, 8)).sum().item() for _ in range(12)]}
"""


class Try(TorchCase):
    def test_a_kept_fix_removes_the_break_by_pytorchs_own_count(self):
        options = "--format=json", "--max-runs=2", "-o", self.tmp / "runs"
        document = json.loads(run("try", *options, "--", *self.command(READS_A_VALUE)).stdout)
        before, after = (
            json.loads((self.tmp / f"runs/{number}/stdout.log").read_text()) for number in (1, 2)
        )
        self.assertEqual((before["graph_breaks"], after["graph_breaks"]), (1, 0))
        self.assertEqual(before["result"], after["result"])
        for totals, truth in ((document["before"], before), (document["after"], after)):
            for key in ("compiles", "graph_breaks"):
                self.assertEqual(totals[key], truth[key], key)
        self.assertEqual([trial["result"] for trial in document["trials"]], ["kept"])
        self.assertIn("capture_scalar_outputs = True", document["fix"]["python"])

    def test_writing_the_printed_line_gives_what_was_measured(self):
        for model, description, share in (
            (REPEATS_A_BLOCK, "Compile only the 4 Sequential modules", 8 / 9),
            (HAS_A_COSTLY_PART, "Leave resize uncompiled", 3 / 20),
        ):
            with self.subTest(description):
                command = self.command(model + STEPS)
                runs, written = self.tmp / description, self.tmp / description / "written"
                options = "--format=json", "--max-runs=2", "-o", runs
                [trial] = json.loads(run("try", *options, "--", *command).stdout)["trials"]
                self.assertEqual(trial["edit"]["description"], description)
                self.assertTrue(trial["results"]["same"])
                self.assertAlmostEqual(trial["compiled_share"], share, 3)
                write_edit(trial["edit"])
                truth = json.loads(run("record", "-o", written, "--cold", "--", *command).stdout)
                before = json.loads((runs / "1/stdout.log").read_text())
                self.assertEqual(truth["result"], before["result"])
                for key in ("compiles", "graph_breaks"):
                    self.assertEqual(trial["after"][key], truth[key], key)
                work = summary(written)["totals"]["work"]
                self.assertAlmostEqual(trial["after"]["work"] / work, 1, delta=0.03)


if __name__ == "__main__":
    main()
