"""Trains a Mixtral whose experts run in a Python loop."""

import torch
from transformers import MixtralConfig, MixtralForCausalLM

torch.manual_seed(0)
config = MixtralConfig(
    vocab_size=100,
    hidden_size=16,
    intermediate_size=32,
    num_hidden_layers=2,
    num_attention_heads=2,
    num_key_value_heads=2,
    num_local_experts=4,
    experts_implementation="eager",
)
model = torch.compile(MixtralForCausalLM(config), backend="aot_eager")
for _ in range(3):
    ids = torch.randint(100, (2, 12))
    loss = model(input_ids=ids, labels=ids, use_cache=False).loss
    loss.backward()
print(round(loss.item(), 4))
