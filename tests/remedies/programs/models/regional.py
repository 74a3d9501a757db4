"""A Llama's layers are compiled one by one, and each uses its own part of the cache."""

import torch
import transformers

config = transformers.LlamaConfig(
    vocab_size=64, hidden_size=16, intermediate_size=16, num_hidden_layers=4, num_attention_heads=2
)
model = transformers.LlamaForCausalLM(config).eval()
for layer in model.model.layers:
    layer.compile()
with torch.no_grad():
    results = model(torch.randint(1, 64, (1, 5))).logits

# kind: recompile
# advice: layer-cache
# place: results = model(
# course: grows
# says: use_cache=False
# - model(torch.randint(1, 64, (1, 5)))
# + model(torch.randint(1, 64, (1, 5)), use_cache=False)
