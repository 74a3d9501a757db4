"""One of two ranks of a model that DDP splits into equal graphs: `RANK=R python ddp.py FOLDER`."""

import os
import pathlib
import sys

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.second, self.third = (nn.Linear(1024, 1024) for _ in range(3))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.first(x).sin()
        x = self.second(x).sin()
        return self.third(x).sin()


folder, rank = pathlib.Path(sys.argv[1]).resolve(), int(os.environ["RANK"])
torch.set_num_threads(1)
torch.distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
model = torch.compile(nn.parallel.DistributedDataParallel(Model(), bucket_cap_mb=1))
x = torch.randn(128, 1024)
for _ in range(3):
    model(x).sum().backward()
with torch.profiler.profile(record_shapes=True) as profiler:
    for _ in range(3):
        model(x).sum().backward()
profiler.export_chrome_trace(str(folder / f"p{rank}.json"))
