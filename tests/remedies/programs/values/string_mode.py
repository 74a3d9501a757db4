"""A string argument has two values."""

import torch


@torch.compile
def reduce(x, mode):
    return x.sum() if mode == "sum" else x.mean()


results = [reduce(torch.randn(4), mode) for mode in ("sum", "mean", "sum", "mean")]

# kind: recompile
# advice: constant
# place: mode == "sum"
