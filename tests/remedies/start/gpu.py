"""Each program has one problem at its start on a GPU. With `followed`, it follows the remedy.

usage: gpu.py NAME [followed]

The remedy for `padding` is TORCHINDUCTOR_SHAPE_PADDING=0.
"""

import sys
import time

import torch
import torch.nn.functional as F
from torch import nn

FOLLOWED = "followed" in sys.argv[2:]


def graphed(function):
    return torch.compile(function, mode="reduce-overhead")


def rand(*sizes):
    return torch.randn(*sizes, device="cuda")


def pending_backward():
    model, x, kept = graphed(nn.Linear(64, 64).cuda()), rand(8, 64), []

    def step():
        with torch.set_grad_enabled(not FOLLOWED):
            kept.append(model(x).sum())

    return step


def overwritten():
    run, x = graphed(lambda x: x.sin() + 1), rand(64)

    def step():
        first = run(x).clone() if FOLLOWED else run(x)
        return first + run(x)

    return step


def many_sizes():
    run, calls = graphed(lambda x: x.sin() + 1), iter(range(1000))

    def step():
        x = rand(2 + next(calls) % 24)
        return run(F.pad(x, (0, -len(x) % 16)))[: len(x)] if FOLLOWED else run(x)

    return step


def cpu_input():
    torch._inductor.config.graph_partition = False
    run, x = graphed(lambda x, scale: x * scale.to(x.device)), rand(64)
    scale = rand(64) if FOLLOWED else torch.randn(64)
    return lambda: run(x, scale)


def moved_parameter():
    model, x, old = nn.Linear(64, 64).cuda(), rand(8, 64), []
    torch._inductor.config.triton.cudagraph_unexpected_rerecord_limit = 8
    run = graphed(model)

    @torch.no_grad()
    def step():
        old.append(rand(64, 64))
        if FOLLOWED:
            model.weight.copy_(old[-1])
        else:
            model.weight.data = old[-1]
        return run(x)

    return step


def tuning():
    run, x = (
        torch.compile(
            lambda x: F.gelu(F.layer_norm(x @ x, (512,))),
            **(
                {"options": {"max_autotune": True, "triton.cudagraphs": True}}
                if FOLLOWED
                else {"mode": "max-autotune"}
            ),
        ),
        rand(512, 512).bfloat16(),
    )
    return lambda: run(x)


def padding():
    run, a, b = (
        torch.compile(lambda a, b: a @ b),
        rand(4096, 1023).bfloat16(),
        rand(1023, 4097).bfloat16(),
    )
    return lambda: run(a, b)


if __name__ == "__main__":
    step = globals()[sys.argv[1]]()
    for steps in (30, 20):
        start = time.perf_counter()
        for _ in range(steps):
            step()
        torch.cuda.synchronize()
        print(f"{steps} steps: {time.perf_counter() - start:.4f} s")
    print(dict(torch._dynamo.utils.counters["inductor"]))
