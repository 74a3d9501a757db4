"""Follows the `repeated-block` advice on real programs: `savings.py PYTHON [PROGRAM]...`.

PYTHON has PyTorch, transformers and peft. Each program of slow_programs.py is compiled whole and
then block by block, with an empty cache each time. Prints a Markdown table of the expected and the
real saving, and exits 1 if they are more than a factor of 1.5 apart.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("PT2SCOPE", HERE.parents[1] / "build/pt2scope")
FACTOR = 1.5


def summary_of(python, name, change):
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "CPU_CLOCK": "1",
            "OMP_NUM_THREADS": "1",
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
            "TORCHINDUCTOR_VEC_ISA_OK": "1",  # the tests would add the same noise to both runs
            "TORCHINDUCTOR_CACHE_DIR": f"{folder}/cache",
            "TORCH_TRACE": f"{folder}/trace",
        }
        command = [python, HERE / "slow_programs.py", name, change]
        subprocess.run(
            command, env={**os.environ, **settings}, check=True, stderr=subprocess.DEVNULL
        )
        return json.loads(
            subprocess.check_output([PROGRAM, "summary", "--format=json", f"{folder}/trace"])
        )


def main(python, *names):
    summary_of(python, "kernels", "one")  # so that neither run precompiles the header
    print("| Program | Whole | Blocks | Saved | Expected | Ratio |\n|---|--:|--:|--:|--:|--:|")
    missed = False
    for name in names or ("llama", "lora", "decoder", "vit", "encoder", "convnet", "recurrence"):
        before, after = (summary_of(python, name, change) for change in ("none", "blocks"))
        expected = sum(f["saving_s"] for f in before["findings"] if f["kind"] == "repeated-block")
        whole, blocks = (run["totals"]["compile_s"] for run in (before, after))
        ratio = expected / (whole - blocks)
        missed |= not 1 / FACTOR <= ratio <= FACTOR
        seconds = " | ".join(f"{each:.1f} s" for each in (whole, blocks, whole - blocks, expected))
        print(f"| `{name}` | {seconds} | {ratio:.2f} |", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
