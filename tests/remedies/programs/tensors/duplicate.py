"""One tensor is passed twice, where two were before."""

import torch


@torch.compile
def add(x, y):
    return x.sin() + y


a, b = torch.randn(4), torch.randn(4)
results = [add(a, b), add(a, a)]

# kind: recompile
# advice: aliasing
# place: def add
# says: (?i)clone|distinct
# - add(a, a)
# + add(a, a.clone())
