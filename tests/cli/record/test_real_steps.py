"""The step clock and the samples of results, on real PyTorch."""

# ctest labels: release torch

import json

from record_support import judge_results
from support import main, summary
from torch_support import TorchCase

# With a compile inside a compiled function, and one that PyTorch makes for itself.
LOOP = """
    import copy, statistics, time
    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(4, 4)
        def forward(self, x):
            return self.layer(x).sin()

    @torch.compile(backend="eager")
    def total(x):
        torch._dynamo.graph_break()
        return torch.compile(torch.sum, backend="eager")(x)

    net = copy.deepcopy(torch.compile(Net(), backend="eager"))
    torch.cond(torch.tensor(True), lambda x: x + 1, lambda x: x - 1, (torch.ones(1),))
    starts = []
    for i in range(1, 13):
        starts.append(time.perf_counter())
        total(net(torch.ones(2 if i < 6 else 3, 4))).backward()
        time.sleep(0.02)
    steps = [b - a for a, b in zip(starts, starts[1:])]
    more_truth = {"steps": steps, "keys": list(net.state_dict())}
"""

# Each variant runs in a fork, so that PyTorch is imported once.
VARIANTS = """
    import multiprocessing, sys, torch._dynamo
    (probe,) = (each.probe for each in sys.meta_path if hasattr(each, "probe"))
    probe.start("samples")

    class Net(torch.nn.Module):
        def __init__(self, variant):
            super().__init__()
            self.blocks = torch.nn.ModuleList(torch.nn.Linear(64, 64) for _ in range(2))
            self.unused = torch.nn.Linear(2, 2)
            self.variant = variant
        def forward(self, x):
            for block in self.blocks:
                x = block(x).tanh()
            if self.variant == "gradient":
                x = x.detach() * 0.5 + x * 0.5
            if self.variant in ("element", "nan"):
                x = x.clone()
                x[5, 37] += 0.5 if self.variant == "element" else float("nan")
            if self.variant == "dropout":
                x = torch.nn.functional.dropout(x)
            return {"hidden": x, "loss": x.square().mean()}

    def train(variant):
        probe.start("seeds")
        net = Net(variant)
        optimizer = torch.optim.Adam(net.parameters())
        if variant == "blocks":
            net.blocks[0] = torch.compile(net.blocks[0], backend="eager")
        if variant in ("first", "repeat"):
            net = torch.compile(net, backend="aot_eager" if variant == "first" else "eager")
        else:
            net._compiled_call_impl = probe.modules["calls"].watch(net._call_impl)
        for _ in range(2 if variant in ("element", "gradient") else 4):
            net(torch.randn(8, 64))["loss"].backward()
            optimizer.step()
            optimizer.zero_grad()

    more_truth = {}
    for variant in "first", "repeat", "blocks", "none", "element", "gradient", "nan", "dropout":
        worker = multiprocessing.get_context("fork").Process(target=train, args=(variant,))
        worker.start()
        worker.join()
        more_truth[variant] = worker.pid
"""


class Steps(TorchCase):
    def loop(self, *options):
        truth = self.record(LOOP, *options)
        document = summary(self.folder, "--strict")
        calls = [(row["function"], row["count"], row["per_step"]) for row in document["calls"]]
        self.assertEqual(calls, [("forward", 12, 1), ("total", 12, 1)])
        self.assertEqual(document["warnings"], [])
        self.assertEqual(document["totals"]["compiles"], truth["compiles"])
        self.assertEqual(truth["keys"], ["_orig_mod.layer.weight", "_orig_mod.layer.bias"])
        self.assertTrue(0.02 <= document["totals"]["step_s"] <= max(truth["steps"]))
        return document

    def test_compiled(self):
        document = self.loop()
        self.assertEqual(document["totals"]["steps"], 9)
        self.assertEqual([stall["step"] for stall in document["stalls"]], [1, 6])
        self.assertNotIn("pt2scope_probe", json.dumps(document))

    def test_eager(self):
        document = self.loop("--eager")
        self.assertEqual((document["totals"]["steps"], document["stalls"]), (11, []))
        self.assertEqual(document["totals"]["compiles"], 1)  # of torch.cond


class Samples(TorchCase):
    def test_they_compare_whatever_is_compiled(self):
        truth = self.record(VARIANTS)
        self.assertEqual(summary(self.folder)["warnings"], [])
        expected = {
            "first": "^same: 18 values of 3 calls",
            "repeat": "^same",
            "blocks": "^same",
            "none": "^same",
            "element": r"^differ: result\['hidden'\] of call 1 of forward .* differs by",
            "gradient": r"^differ: the gradient of self\.blocks.* differs by about [56]",
            "nan": r"^differ: result\['hidden'\] of call 1 .* holds NaN",
            "dropout": "^unknown: .* draws random numbers",
        }
        for variant in expected:
            (self.tmp / variant).mkdir()
            name = f"probe_{truth[variant]}.json"
            (self.folder / name).rename(self.tmp / variant / name)
        for variant, verdict in expected.items():
            runs = (self.tmp / name for name in ("first", "repeat", variant))
            self.assertRegex(judge_results("judge", *runs), verdict, variant)


if __name__ == "__main__":
    main()
