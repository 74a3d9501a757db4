"""torchvision's random transforms and a ResNet, compiled as one module."""

import torch
from torch import nn
from torchvision.models.resnet import BasicBlock, ResNet
from torchvision.transforms import v2


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.augment = v2.Compose([v2.RandomCrop(32, padding=4), v2.RandomHorizontalFlip()])
        self.resnet = ResNet(BasicBlock, [1, 1, 1, 1], num_classes=5)

    def forward(self, images):
        return self.resnet(self.augment(images))


torch.manual_seed(0)
model = Classifier()
model = torch.compile(model, backend="aot_eager")
for _ in range(6):
    loss = model(torch.rand(4, 3, 32, 32)).square().mean()
    loss.backward()
print(round(loss.item(), 3))
