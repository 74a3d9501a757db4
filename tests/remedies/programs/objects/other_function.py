"""A function argument has two values."""

import torch


def double(x):
    return x * 2


def square(x):
    return x * x


@torch.compile
def apply(x, activation):
    return activation(x) + 1


results = [apply(torch.randn(4), activation) for activation in (double, square, double)]

# kind: recompile
# advice: function
# place: activation(x)
