"""An optional key comes and goes."""

import torch


@torch.compile
def loss(batch):
    if "weight" in batch:
        return (batch["x"] * batch["weight"]).sum()
    return batch["x"].sum()


x = torch.randn(4)
results = [loss({"x": x}), loss({"x": x, "weight": torch.rand(4)})]

# kind: recompile
# advice: keys
# place: "weight" in batch
# says: (?i)always|same keys|every call
# - {"x": x}
# + {"x": x, "weight": torch.ones(4)}
