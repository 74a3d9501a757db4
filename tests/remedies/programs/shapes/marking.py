"""Only the later inputs are marked dynamic."""

import torch


@torch.compile
def scale(x):
    return x.sin() * 2


results = []
for step in range(3):
    x = torch.randn(4, 6)
    if step > 0:
        torch._dynamo.mark_dynamic(x, 0)
    results.append(scale(x))

# kind: recompile
# advice: dynamic-mark
# place: def scale
# says: (?i)mark
# - step > 0
# + step >= 0
