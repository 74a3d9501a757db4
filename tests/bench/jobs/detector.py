"""torchvision's Faster R-CNN, on a small backbone."""

import torch
from common import DEVICE, release_gpu, take_gpu
from torch import nn
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.rpn import AnchorGenerator
from torchvision.models.resnet import BasicBlock
from torchvision.ops import MultiScaleRoIAlign

torch.manual_seed(0)
backbone = nn.Sequential(nn.Conv2d(3, 32, 7, 8), BasicBlock(32, 32), BasicBlock(32, 32))
backbone.out_channels = 32
model = FasterRCNN(
    backbone,
    num_classes=4,
    min_size=160,
    max_size=256,
    rpn_post_nms_top_n_test=50,
    rpn_anchor_generator=AnchorGenerator(((32, 64),), ((0.5, 1.0),)),
    box_roi_pool=MultiScaleRoIAlign(["0"], 5, 2),
)
model = model.to(DEVICE).eval()
model = torch.compile(model)
images = torch.rand(3, 3, 240, 320).to(DEVICE)
with torch.no_grad():
    for index in range(40):
        if index == 6:
            take_gpu()
        scores = model([images[index % 3]])[0]["scores"]
print(f"{scores.mean():.2f}")
release_gpu()
