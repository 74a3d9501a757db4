"""`replay --backend torch` on real PyTorch."""

# ctest labels: release torch

import json
import subprocess

from matmul_support import SAMPLE, by_key
from test_torch_backend import padded_by_inductor

from support import main, run
from torch_support import PYTHON, TorchCase


class Replay(TorchCase):
    def test_every_kind_of_product_is_run_and_verified(self):
        keys = "aten.baddbmm_3_17_9_33", "aten._addmm_activation_9_8_7", "aten.mm_256_1001_256"
        options = "--backend=torch", "--python", PYTHON, "--torch-device=cpu", "--budget=60"
        logs = SAMPLE, self.write("trace.log", padded_by_inductor())
        done = run("replay", *logs, *(f"--key={key}" for key in keys), *options, "--format=json")
        shapes = by_key(json.loads(done.stdout))
        self.assertEqual(
            [key for key, shape in shapes.items() if not shape["replay"]["verified"]], []
        )
        self.assertEqual(len(shapes), 10)
        self.assertGreater(shapes[keys[-1]]["replay"]["padded"]["median_ns"], 0)
        version = "from importlib.metadata import version; print(version('torch'), end='')"
        installed = subprocess.check_output([PYTHON, "-c", version], text=True)
        self.assertEqual(json.loads(done.stdout)["machine"]["torch"].partition("+")[0], installed)


if __name__ == "__main__":
    main()
