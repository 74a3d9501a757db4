"""`try` on real PyTorch."""

# ctest labels: release torch

import json

from support import main, run
from torch_support import TorchCase

READS_A_VALUE = """
    @torch.compile(backend="aot_eager")
    def scale(x):
        return x.sin() * x.argmax().item()

    more_truth = {"result": scale(torch.arange(4.0)).tolist()}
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


if __name__ == "__main__":
    main()
