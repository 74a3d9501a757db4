"""A Parameter is passed where a plain tensor was."""

import torch
from torch import nn


@torch.compile
def scale(x):
    return x.sin() * 2


inputs = [torch.randn(4), nn.Parameter(torch.randn(4), requires_grad=False)]
results = [scale(x) for x in inputs]

# kind: recompile
# advice: tensor-type
# place: def scale
# says: (?i)(one|same) type
# - scale(x) for
# + scale(x.detach()) for
