"""Attention with a relative bias through flex_attention and einops, on ten lengths."""

import torch
from einops import rearrange
from torch.nn.attention.flex_attention import flex_attention

flex = torch.compile(flex_attention, backend="aot_eager", dynamic=False)


def relative(score, batch, head, query, key):
    return score - (query - key).abs() * 0.1


torch.manual_seed(0)
project = torch.nn.Linear(32, 96)
with torch.no_grad():
    for length in range(16, 56, 4):
        x = project(torch.randn(2, length, 32))
        q, k, v = rearrange(x, "b n (three h d) -> three b h n d", three=3, h=2).contiguous()
        out = flex(q, k, v, score_mod=relative)
print(round(out.square().mean().item(), 5))
