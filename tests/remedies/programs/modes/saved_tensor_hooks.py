"""One call is made under saved-tensor hooks that PyTorch can inline."""

import torch


@torch.compile
def scale(x):
    return x.sin() * 2


pack = torch.fx.symbolic_trace(lambda x: x * 1)
unpack = torch.fx.symbolic_trace(lambda x: x * 1)
x = torch.randn(4, requires_grad=True)
results = [scale(x)]
with torch.autograd.graph.saved_tensors_hooks(pack, unpack):
    results.append(scale(x))

# kind: recompile
# advice: context
# place: def scale
# says: (?i)same (mode|context)
# - results = [
# + with torch.autograd.graph.saved_tensors_hooks(pack, unpack):
# +     results = [
