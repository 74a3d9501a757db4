"""Greedy decoding with a Llama, for prompts of several lengths."""

import torch
from common import DEVICE, release_gpu, take_gpu
from transformers import LlamaConfig, LlamaForCausalLM

torch.manual_seed(0)
config = LlamaConfig(
    vocab_size=2000,
    hidden_size=256,
    intermediate_size=688,
    num_hidden_layers=3,
    num_attention_heads=4,
)
model = LlamaForCausalLM(config).to(DEVICE).eval()
model.forward = torch.compile(model.forward)
for index, length in enumerate((12, 7, 9, 11, 8, 10, 6)):
    if index == 2:
        take_gpu()
    ids = torch.randint(3, 2000, (1, length)).to(DEVICE)
    options = {"max_length": 40, "min_length": 40, "do_sample": False, "pad_token_id": 0}
    print(model.generate(ids, attention_mask=torch.ones_like(ids), **options).tolist())
release_gpu()
