"""The code branches on whether a size is a multiple of 8."""

import torch


@torch.compile(dynamic=True)
def total(x):
    if x.shape[0] % 8 == 0:
        return x.view(-1, 8).sum(1).sum()
    return x.sum()


results = [total(torch.randn(n)) for n in (16, 24, 21, 32, 13)]

# kind: recompile
# advice: size-multiple
# place: % 8 == 0
# says: (?i)\bpad
# - total(torch.randn(n))
# + total(torch.nn.functional.pad(torch.randn(n), (0, -n % 8)))
