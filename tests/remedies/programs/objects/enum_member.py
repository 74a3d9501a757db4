"""An enum argument has two values."""

import enum

import torch


class Reduction(enum.Enum):
    SUM = 1
    MEAN = 2


@torch.compile
def reduce(x, how):
    return x.sum() if how is Reduction.SUM else x.mean()


results = [reduce(torch.randn(4), how) for how in (Reduction.SUM, Reduction.MEAN, Reduction.SUM)]

# kind: recompile
# advice: object-id
# place: how is Reduction.SUM
