"""A two-layer Llama generates from prompts of several lengths, with the default cache."""

import torch
import transformers

config = transformers.LlamaConfig(
    vocab_size=64,
    hidden_size=16,
    intermediate_size=32,
    num_hidden_layers=2,
    num_attention_heads=2,
    pad_token_id=0,
    eos_token_id=None,
)
model = transformers.LlamaForCausalLM(config).eval()
model.forward = torch.compile(model.forward)


def complete(prompt):
    mask = torch.ones_like(prompt)
    output = model.generate(prompt, attention_mask=mask, max_new_tokens=6, do_sample=False)
    return output[:, -6:]


results = [complete(torch.randint(1, 64, (1, length))) for length in (5, 9, 12, 7)]

# kind: recompile
# advice: generate
# place: model.generate
# says: Remove your torch.compile.*static cache
# - model.forward = torch.compile(model.forward)
# + settings = transformers.CompileConfig(backend="aot_eager", mode=None)
# + settings._compile_all_devices = True
# - do_sample=False
# + do_sample=False, cache_implementation="static", compile_config=settings, max_cache_len=32
