"""Summarizes texts of several lengths with BART and beam search."""

import torch
from transformers import BartConfig, BartForConditionalGeneration

torch.manual_seed(0)
sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
config = BartConfig(
    vocab_size=100,
    d_model=16,
    **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()},
)
model = BartForConditionalGeneration(config).eval()
model.forward = torch.compile(model.forward, backend="aot_eager")
for length in (10, 14, 9):
    ids = torch.randint(4, 100, (1, length))
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    print(model.generate(**inputs, num_beams=2, min_new_tokens=5, max_new_tokens=5).tolist())
