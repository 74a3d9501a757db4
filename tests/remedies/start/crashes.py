"""Each function raises an error only when compiled, unless it is `followed`."""

import sys
import traceback

import torch
import torch._functorch.config

FOLLOWED = "followed" in sys.argv
torch._functorch.config.donated_buffer = not FOLLOWED


def layers(x):
    return (x @ x) @ x @ x


def retained_graph():
    run, x = torch.compile(layers), torch.randn(4, 4, requires_grad=True)
    run(x).sum().backward()
    run(x).sum().backward(retain_graph=True)


def double_backward():
    x = torch.randn(4, 4, requires_grad=True)
    run = torch.mm if FOLLOWED else torch.compile(lambda a, b: a @ b)
    [grad] = torch.autograd.grad(run(x, x).sum(), x, create_graph=True)
    grad.sum().backward()


@torch.library.custom_op("demo::flip", mutates_args=())
def flip(x: torch.Tensor) -> torch.Tensor:
    return x.t().contiguous().t()


@flip.register_fake
def _(x):
    return x.t().contiguous().t() if FOLLOWED else torch.empty_like(x)


def wrong_stride():
    torch.compile(lambda x: flip(x) @ x)(torch.randn(4, 4))


for program in (retained_graph, double_backward, wrong_stride):
    try:
        program()
        print(program.__name__, "ran")
    except (RuntimeError, AssertionError):
        traceback.print_exc()
