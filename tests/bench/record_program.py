"""The program that record.py times. For each line `STEP COUNT` of its input, it runs that many
steps and prints the seconds that they took."""

import sys
import time

import torch

torch.set_num_threads(1)
torch.manual_seed(0)
SMALL, LARGE = torch.randn(8, 8), torch.randn(384, 384)


@torch.compile
def small_layer(x: torch.Tensor) -> torch.Tensor:
    return torch.tanh(x + 1)


@torch.compile
def large_layer(x: torch.Tensor) -> torch.Tensor:
    return x @ LARGE @ LARGE


def short() -> None:
    """Sixteen calls that compute next to nothing, so the cost of a call is all that counts."""
    for _ in range(16):
        small_layer(SMALL)


def long() -> None:
    large_layer(LARGE)


for line in sys.stdin:
    name, count = line.split()
    step = {"short": short, "long": long}[name]
    began = time.perf_counter()
    for _ in range(int(count)):
        step()
    print(time.perf_counter() - began, flush=True)
