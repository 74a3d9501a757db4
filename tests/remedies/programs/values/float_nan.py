"""A float argument is NaN at first."""

import math

import torch


@torch.compile
def fill(x, value):
    return x.masked_fill(x < 0, value)


results = [fill(torch.randn(4), value) for value in (math.nan, 0.5, 0.5)]

# kind: recompile
# advice: float-specialized
# place: masked_fill
# course: grows
# says: (?i)tensor
# - fill(torch.randn(4), value)
# + fill(torch.randn(4), torch.tensor(value))
