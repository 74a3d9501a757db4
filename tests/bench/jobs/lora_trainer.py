"""The Trainer with LoRA on a Llama, at a fixed length."""

import tempfile

import torch
from common import release_gpu, take_gpu
from peft import LoraConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainerCallback, TrainingArguments


class TakesTurns(TrainerCallback):
    def on_step_end(self, args, state, control, **others):
        if state.global_step == 4:
            take_gpu()


torch.manual_seed(0)
config = LlamaConfig(
    vocab_size=2000,
    hidden_size=256,
    intermediate_size=688,
    num_hidden_layers=6,
    num_attention_heads=4,
    use_cache=False,
)
lora = LoraConfig(r=8, target_modules=["q_proj", "v_proj"], task_type="CAUSAL_LM")
model = get_peft_model(LlamaForCausalLM(config), lora)
rows = [{"input_ids": ids, "labels": ids} for ids in torch.randint(2000, (160, 64))]
with tempfile.TemporaryDirectory() as out:
    args = TrainingArguments(
        out,
        per_device_train_batch_size=4,
        num_train_epochs=1,
        save_strategy="no",
        report_to=[],
        disable_tqdm=True,
        torch_compile=True,
    )
    Trainer(model, args, train_dataset=rows, callbacks=[TakesTurns()]).train()
release_gpu()
