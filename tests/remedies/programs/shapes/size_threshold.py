"""A dynamic size crosses a branch in the code."""

import torch


@torch.compile
def pool(x):
    if x.shape[0] > 8:
        return x[:8].sum(0)
    return x.sum(0)


results = [pool(torch.randn(n, 4)) for n in (2, 3, 5, 12, 20, 6)]

# kind: recompile
# advice: size-condition
# place: if x.shape[0] > 8
# says: (?i)remove the branch|without the branch
# -     if x.shape[0] > 8:
# -         return x[:8].sum(0)
# -     return x.sum(0)
# +     return (x * (torch.arange(x.shape[0]) < 8)[:, None]).sum(0)
