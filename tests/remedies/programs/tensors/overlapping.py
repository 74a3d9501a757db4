"""Mutated views of one tensor first do not overlap, and then do."""

import torch


@torch.compile(dynamic=True)
def update(x, y):
    x.add_(1)
    return y.sum()


data = torch.zeros(20)
results = [update(data[2:6], data[10:14]), update(data[2:6], data[4:8])]

# kind: recompile
# advice: overlap
# place: def update
