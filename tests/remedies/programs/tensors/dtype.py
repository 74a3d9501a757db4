"""Inputs come in two float types."""

import torch


@torch.compile
def scale(x):
    return x.float().sin() * 2


inputs = [torch.randn(4), torch.randn(4).double(), torch.randn(4)]
results = [scale(x) for x in inputs]

# kind: recompile
# advice: dtype
# place: def scale
# says: (?i)cast|convert
# - scale(x) for
# + scale(x.float()) for
