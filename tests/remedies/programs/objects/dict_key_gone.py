"""A key that the first compile read is gone."""

import torch


@torch.compile
def loss(batch):
    return (batch["x"] * batch.get("weight", 1)).sum()


x = torch.randn(4)
results = [loss({"x": x, "weight": torch.rand(4)}), loss({"x": x, "id": 7})]

# kind: recompile
# advice: missing
# place: def loss
# says: (?i)always|same keys|every call|structure
# - "id": 7
# + "weight": torch.ones(4)
