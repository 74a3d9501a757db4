"""Two tensors are passed, where one was passed twice before."""

import torch


@torch.compile
def add(x, y):
    return x.sin() + y


a, b = torch.randn(4), torch.randn(4)
results = [add(a, a), add(a, b)]

# kind: recompile
# advice: aliasing
# place: return x.sin() + y
# says: (?i)clone|distinct
# - add(a, a)
# + add(a, a.clone())
