"""Records `triton-2.16`: Inductor writes Triton kernels on a CPU, and none is built or run.

Usage: TORCH_TRACE=DIR LOG_TLPARSE=1 INDUCTOR_PROVENANCE=1 python triton_without_gpu.py TRUTH.json
"""

import json
import sys
import types
from pathlib import Path
from typing import Any

import torch
import triton
from torch._inductor import config, metrics
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from triton.backends.compiler import GPUTarget

launched: list[str] = []


def launch(kernel: Any, *args: object, **options: object) -> None:
    launched.append(kernel.inductor_meta["kernel_name"])


triton.runtime.driver.set_active(
    types.SimpleNamespace(get_current_target=lambda: GPUTarget("cuda", 90, 32))
)
CachingAutotuner.precompile = lambda *args, **options: None
CachingAutotuner.run = launch
config.cpu_backend = "triton"
config.compile_threads = 1


@torch.compiler.nested_compile_region
def block(x: Any, weight: Any) -> Any:
    return (x @ weight).relu().softmax(-1)


def model(x: Any, weight: Any) -> Any:
    x = block(block(x.cos(), weight), weight)
    return x.double().sin() + 1


def choose(flag: Any, x: Any) -> Any:
    return torch.cond(flag, lambda x: x.sin(), lambda x: x.cos(), (x,))


torch.compile(model)(torch.randn(64, 64), torch.randn(64, 64))
truth = {"kernels": metrics.generated_kernel_count, "launched": list(launched)}
torch.compile(choose)(torch.tensor(True), torch.randn(8))
Path(sys.argv[1]).write_text(json.dumps(truth, indent=1) + "\n")
