"""An attribute is added after the first call."""

import torch
from torch import nn


class Head(nn.Module):
    def forward(self, x):
        return x * self.gain if hasattr(self, "gain") else x * 1


module = Head()
model = torch.compile(module)
results = [model(torch.randn(4))]
module.gain = torch.full((4,), 2.0)
results.append(model(torch.randn(4)))

# kind: recompile
# advice: attribute
# place: hasattr(
# says: (?i)before the first call
# - module = Head()
# + module = Head()
# + module.gain = torch.ones(4)
