"""Training timm's smallest vision transformer."""

import timm
import torch
from common import DEVICE, release_gpu, take_gpu

torch.manual_seed(0)
model = timm.create_model("vit_tiny_patch16_224", img_size=64, num_classes=10).to(DEVICE)
optimizer = torch.optim.SGD(model.parameters(), 1e-3)
model = torch.compile(model)
images, labels = torch.randn(8, 3, 64, 64).to(DEVICE), torch.randint(10, (8,)).to(DEVICE)
for index in range(40):
    if index == 4:
        take_gpu()
    loss = torch.nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
print(f"{loss.item():.2f}")
release_gpu()
