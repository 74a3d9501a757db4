"""A compiled training step that also updates a collection of torchmetrics."""

import torch
import torchmetrics
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(12, 32), nn.GELU(), nn.Linear(32, 4))
optimizer = torch.optim.Adam(model.parameters())
metrics = torchmetrics.MetricCollection(
    [
        torchmetrics.F1Score("multiclass", num_classes=4),
        torchmetrics.AUROC("multiclass", num_classes=4),
    ]
)


@torch.compile(backend="aot_eager")
def forward_step(x, y):
    logits = model(x)
    metrics.update(logits.detach(), y)
    return nn.functional.cross_entropy(logits, y)


for _ in range(12):
    forward_step(torch.randn(16, 12), torch.randint(4, (16,))).backward()
    optimizer.step()
    optimizer.zero_grad()
print({name: round(value.item(), 4) for name, value in metrics.compute().items()})
