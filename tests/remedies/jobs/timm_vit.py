"""Trains a vision transformer of timm with Inductor. Its last batch is short."""

import timm
import torch

torch.manual_seed(0)
model = timm.create_model(
    "vit_tiny_patch16_224", img_size=32, embed_dim=24, depth=6, num_heads=2, num_classes=5
)
optimizer = torch.optim.SGD(model.parameters(), 0.01)
model = torch.compile(model)
for size in (8, 8, 8, 3):
    logits = model(torch.randn(size, 3, 32, 32))
    loss = torch.nn.functional.cross_entropy(logits, torch.randint(5, (size,)))
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
print(round(loss.item(), 3))
