"""Training a Mixtral, a mixture of experts."""

import torch
from common import DEVICE, release_gpu, take_gpu
from transformers import MixtralConfig, MixtralForCausalLM

torch.manual_seed(0)
config = MixtralConfig(
    vocab_size=2000,
    hidden_size=256,
    intermediate_size=512,
    num_hidden_layers=4,
    num_attention_heads=4,
    num_key_value_heads=2,
    num_local_experts=4,
    use_cache=False,
)
model = MixtralForCausalLM(config).to(DEVICE, torch.bfloat16)
optimizer = torch.optim.SGD(model.parameters(), 1e-3)
model = torch.compile(model)
for index, ids in enumerate(torch.randint(2000, (40, 4, 64)).to(DEVICE)):
    if index == 4:
        take_gpu()
    loss = model(input_ids=ids, labels=ids).loss
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
print(f"{loss.item():.1f}")
release_gpu()
