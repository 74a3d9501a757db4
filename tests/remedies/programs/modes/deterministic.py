"""Deterministic algorithms are switched on after the first call."""

import torch


@torch.compile
def scale(x):
    return x.sin() * 2


results = [scale(torch.randn(4))]
torch.use_deterministic_algorithms(True)
results.append(scale(torch.randn(4)))

# kind: recompile
# advice: global-state
# place: def scale
# says: (?i)before the first call
# - results = [
# + torch.use_deterministic_algorithms(True)
# + results = [
