"""`record --profile` on real PyTorch."""

# ctest labels: release torch

import collections
import json

from support import main, summary
from torch_support import TorchCase

# A step calls one compiled block for each of seven layers, and sleeps for 30 ms.
LAYERS = """
    import time
    layers = [torch.nn.Linear(8, 8) for _ in range(7)]
    block = torch.compile(lambda layer, x: layer(x).sin(), backend=BACKEND)

    def step(rows=4):
        x = torch.ones(rows, 8)
        with torch.no_grad():
            for layer in layers:
                x = block(layer, x)
        time.sleep(0.03)
"""


class Profile(TorchCase):
    def profile(self, loop, backend="eager"):
        """Returns how often each name is in the profile, and the summary."""
        self.truth = self.record(LAYERS.replace("BACKEND", repr(backend)) + loop, "--profile")
        names = collections.Counter()
        for path in self.folder.glob("profile_*.json"):
            events = json.loads(path.read_text())["traceEvents"]
            names.update(each["name"].partition("#")[0] for each in events)
            products = (each for each in events if each["name"] == "aten::addmm")
            self.shapes = [each["args"]["Input Dims"] for each in products]
        document = summary(self.folder, "--strict")
        self.warnings = " ".join(each["message"] for each in document["warnings"])
        return names, document

    def test_three_steps_with_shapes_cpp_kernels_and_estimates(self):
        names, document = self.profile("    for _ in range(12): step()", "inductor")
        self.assertEqual((names["ProfilerStep"], names["aten::addmm"]), (3, 21))
        self.assertEqual([count for name, count in names.items() if "graph_0_cpp" in name], [21])
        self.assertEqual(self.shapes[0][1:3], [[4, 8], [8, 8]])
        self.assertEqual((document["totals"]["steps"], self.warnings), (5, ""))
        self.assertGreaterEqual(document["totals"]["step_s"], 0.03)
        self.assertEqual(document["totals"]["compiles"], self.truth["compiles"])
        (trace,) = self.folder.glob("dedicated_log_*")
        for artifact in ("inductor_runtime_and_tensor_meta", "kernel_stack_traces"):
            self.assertIn(artifact, trace.read_text())
        saved = self.write("saved.json", json.dumps(document))
        self.assertEqual(summary(saved)["totals"], document["totals"])

    def test_a_profile_that_holds_a_compile_is_taken_again(self):
        names, _ = self.profile("    for i in range(25): step(4 if i < 8 else 6)")
        self.assertEqual((names["ProfilerStep"], names["aten::addmm"]), (3, 21))
        self.assertEqual({shapes[1][0] for shapes in self.shapes}, {6})
        self.assertEqual((self.truth["compiles"], self.warnings), (2, ""))

    def test_the_programs_own_profiler_comes_first(self):
        names, document = self.profile("""
    schedule = torch.profiler.schedule(wait=7, warmup=1, active=2, repeat=1)
    with torch.profiler.profile(schedule=schedule) as profiler:
        for _ in range(12):
            step()
            profiler.step()
    more_truth = {"products": sum(each.name == "aten::addmm" for each in profiler.events())}
""")
        self.assertEqual((names, self.truth["products"]), ({}, 14))
        self.assertIn("the program runs a profiler", self.warnings)
        self.assertGreaterEqual(document["totals"]["step_s"], 0.03)

    def test_too_few_steps_give_no_time(self):
        names, document = self.profile("    for _ in range(4): step()")
        self.assertEqual((names, document["totals"]["step_s"]), ({}, None))
        self.assertIn("let it run longer", self.warnings)


if __name__ == "__main__":
    main()
