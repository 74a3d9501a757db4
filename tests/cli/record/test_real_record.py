"""`record` on real PyTorch."""

# ctest labels: release torch

import json
import shutil

from support import TESTDATA, compiles, findings, main, run, summary, walk
from torch_support import PYTHON, TorchCase

TRAINS = """
    layer = torch.nn.Linear(24, 40, bias=False)

    @torch.compile
    def step(x):
        y = layer(x).sum()
        print("break")
        return y

    step(torch.ones(8, 24)).backward()
"""

DECORATED = """
    def timed(function):
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs)

        return wrapper

    class Net(torch.nn.Module):
        @timed
        def forward(self, tokens, scale):
            return tokens * scale

    net = torch.compile(Net(), backend="eager")
    for length in (2, 3):
        net(torch.ones(length), torch.ones(()))
"""


class Record(TorchCase):
    def test_the_probe_logs_the_names_below_a_decorator(self):
        self.record(DECORATED)
        document = summary(self.folder)
        self.assertEqual({each["name"] for each in compiles(document)}, {"Net.forward"})
        self.assertIn(
            "Net.forward: tensor 'tokens' size", findings(document, "recompile")[0]["message"]
        )

    def test_a_training_step_through_inductor(self):
        truth = self.record(TRAINS, "--cold", "--strict")
        document = summary(self.folder)
        totals, (process,) = document["totals"], document["processes"]
        for key in ("compiles", "graph_breaks", "cache_misses"):
            self.assertEqual(totals[key], truth[key], key)
        self.assertEqual((truth["graph_breaks"], truth["cache_misses"]), (1, 2))
        self.assert_close(totals["compile_s"], truth["compile_s"])
        self.assertEqual((process["torch"], process["python"]), (truth["torch"], truth["python"]))
        self.assertIn("aten.mm_8_40_24", [shape["key"] for shape in document["matmuls"]])
        self.assertTrue(all(each["work"] > 0 for each in compiles(document)))
        self.assertNotIn("left_running", document["recordings"][0])

    def test_work_is_what_the_first_release_counted(self):
        """One of the suite's tests makes 100,000 more allocations in its backend than another."""
        shutil.copy(TESTDATA / "recording/suite.py", self.tmp)
        run("record", "-o", "run", "--", PYTHON, "-m", "pytest", "-q", "suite.py", cwd=self.tmp)
        released, now = summary(TESTDATA / "pytest-2.16"), summary(self.tmp / "run")
        work = {each["test"]: each["work"] for each in compiles(now)}
        self.assertEqual(list(work), [each["test"] for each in compiles(released)])
        _, plain, slowed = compiles(now)
        self.assert_close(slowed["work"] - plain["work"], 100_000)
        heaviest = max(walk(slowed["spans"]), key=lambda span: span["self_work"])
        self.assertEqual(heaviest["name"], "backend_compile")

        pythons = {each["processes"][0]["python"].rpartition(".")[0] for each in (released, now)}
        if len(pythons) > 1:
            self.skipTest("another version of Python allocates differently")
        self.assert_close(plain["work"], compiles(released)[1]["work"], share=0.02)
        check = "check", "--format=json", "--baseline", TESTDATA / "pytest-2.16", self.tmp / "run"
        self.assertEqual(json.loads(run(*check).stdout)["verdict"], "pass")


if __name__ == "__main__":
    main()
