# A training step of a small transformer on a CPU: `python step.py FOLDER`.
import json
import pathlib
import sys

import torch
import torch.nn.functional as F
from torch import nn


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(128), nn.LayerNorm(128)
        self.qkv, self.out = nn.Linear(128, 384), nn.Linear(128, 128)
        self.up, self.down = nn.Linear(128, 512), nn.Linear(512, 128)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv(self.norm1(x)).view(4, 128, 3, 4, 32).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).reshape(4, 128, 128))
        hidden = self.up(self.norm2(x))
        hidden = F.gelu(hidden)
        return x + self.down(hidden)


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.block, self.head = nn.Embedding(2000, 128), Block(), nn.Linear(128, 2000)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        logits = self.head(self.block(self.embed(tokens)))
        return F.cross_entropy(logits.flatten(0, 1), tokens.flatten())


folder = pathlib.Path(sys.argv[1])
torch.set_num_threads(1)
model, tokens = Model(), torch.randint(2000, (4, 128))
compiled, optimizer = torch.compile(model), torch.optim.SGD(model.parameters(), lr=0.01)
schedule = torch.profiler.schedule(wait=1, warmup=1, active=2, repeat=1)
with torch.profiler.profile(record_shapes=True, schedule=schedule) as profiler:
    for _ in range(4):
        compiled(tokens).backward()
        optimizer.step()
        optimizer.zero_grad()
        profiler.step()
profiler.export_chrome_trace(str(folder / "profile.json"))
table = {row.key: [row.count, row.cpu_time_total] for row in profiler.key_averages()}
(folder / "table.json").write_text(json.dumps(table, indent=1))
