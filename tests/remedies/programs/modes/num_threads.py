"""The number of threads is set after the first call."""

import torch


@torch.compile
def scale(x):
    return x.sin() * 2


results = [scale(torch.randn(4))]
torch.set_num_threads(2)
results.append(scale(torch.randn(4)))

# kind: recompile
# advice: global-state
# place: def scale
# says: (?i)before the first call
# - results = [
# + torch.set_num_threads(2)
# + results = [
