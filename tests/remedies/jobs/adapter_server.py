"""Scores requests in a worker thread, with a GPT-2 that has two LoRA adapters."""

from concurrent.futures import ThreadPoolExecutor

import torch
from peft import LoraConfig, get_peft_model
from transformers import GPT2Config, GPT2LMHeadModel

torch.manual_seed(0)
base = GPT2LMHeadModel(GPT2Config(vocab_size=100, n_embd=16, n_layer=2, n_head=2))
lora = LoraConfig(r=2, target_modules=["c_attn"], fan_in_fan_out=True)
model = get_peft_model(base, lora, adapter_name="legal")
model.add_adapter("medical", lora)
model.eval()


@torch.compile(backend="aot_eager")
def score(ids):
    logits = model(ids, use_cache=False).logits
    return logits[:, :-1].log_softmax(-1).gather(2, ids[:, 1:, None]).mean().item()


def serve(request):
    adapter, ids = request
    model.set_adapter(adapter, inference_mode=True)
    with torch.no_grad():
        return round(score(ids), 4)


lengths = [("legal", 7), ("legal", 11), ("medical", 9), ("legal", 5), ("medical", 14)]
requests = [(adapter, torch.randint(100, (1, length))) for adapter, length in lengths]
with ThreadPoolExecutor(1) as pool:
    print(list(pool.map(serve, requests)))
