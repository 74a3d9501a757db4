"""Inputs have one, two or three dimensions."""

import torch


@torch.compile
def scale(x):
    return x.sin() * 2


inputs = [torch.randn(24), torch.randn(4, 6), torch.randn(2, 3, 4)]
results = [scale(x) for x in inputs]

# kind: recompile
# advice: rank
# place: def scale
# says: (?i)reshape
# - scale(x) for
# + scale(x.reshape(-1)).view(x.shape) for
