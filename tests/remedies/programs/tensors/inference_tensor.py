"""One input was made under inference mode."""

import torch


@torch.compile
def scale(x):
    return x.sin() * 2


first = torch.randn(4)
with torch.inference_mode():
    second = torch.randn(4)
results = [scale(first), scale(second)]

# kind: recompile
# advice: dispatch-keys
# place: def scale
# says: inference.mode
# - with torch.inference_mode():
# + with torch.no_grad():
