"""A dict has the same keys in another order."""

import torch


@torch.compile
def total(losses):
    return sum(value * len(key) for key, value in losses.items())


a, b = torch.randn(4), torch.randn(4)
results = [total({"main": a, "aux": b}), total({"aux": b, "main": a})]

# kind: recompile
# advice: keys
# place: losses.items()
# says: (?i)order
# - {"aux": b, "main": a}
# + {"main": a, "aux": b}
