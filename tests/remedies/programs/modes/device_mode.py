"""One call is made under `with torch.device`."""

import torch


@torch.compile
def scale(x):
    return x.sin() * 2


results = [scale(torch.randn(4))]
with torch.device("cpu"):
    results.append(scale(torch.randn(4)))

# kind: recompile
# advice: context
# place: def scale
# says: (?i)same (mode|context)
# - results = [
# + with torch.device("cpu"):
# +     results = [
