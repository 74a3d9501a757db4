"""The same shape comes in two memory layouts."""

import torch


@torch.compile
def scale(x):
    return x.sin() * 2


inputs = [torch.randn(4, 6), torch.randn(6, 4).t(), torch.randn(4, 6)]
results = [scale(x) for x in inputs]

# kind: recompile
# advice: stride
# place: def scale
# says: clone
# - scale(x) for
# + scale(x.clone(memory_format=torch.contiguous_format)) for
