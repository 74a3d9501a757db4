"""Small programs whose compiles are slow for a known reason: `slow_programs.py NAME CHANGE`.

CHANGE is `none`, or the advice to follow. With CPU_CLOCK=1 the trace is timed by the processor
time of this process and its compilers, which other programs on the machine disturb far less.
"""

import os
import resource
import sys
import time

if os.environ.get("CPU_CLOCK"):
    START = time.time_ns()

    def cpu_ns() -> int:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return START + time.process_time_ns() + int((children.ru_utime + children.ru_stime) * 1e9)

    time.time_ns = cpu_ns
    time.time = lambda: cpu_ns() / 1e9

import torch  # noqa: E402 (it must find the clock replaced)
from torch import nn  # noqa: E402


def compiled(model, blocks, change):
    if change == "blocks":
        for block in blocks:
            block.compile()
        return model
    if change == "region":
        kind = type(blocks[0])
        kind.forward = torch.compiler.nested_compile_region(kind.forward)
    return torch.compile(model, dynamic=True if change == "dynamic" else None)


def llama(change, adapt=lambda model: model):
    """One training step of a four-layer Llama."""
    from transformers import LlamaConfig, LlamaForCausalLM

    config = LlamaConfig(
        hidden_size=256,
        intermediate_size=688,
        num_hidden_layers=4,
        num_attention_heads=8,
        vocab_size=4096,
        use_cache=False,
    )
    model, tokens = LlamaForCausalLM(config), torch.randint(0, 4096, (2, 128))
    compiled(adapt(model), model.model.layers, change)(tokens, labels=tokens).loss.backward()


def lora(change):
    """The same with LoRA. The embeddings are frozen, so the first block needs its own compile."""
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(r=8, target_modules=["q_proj", "v_proj"], task_type="CAUSAL_LM")
    llama(change, lambda model: get_peft_model(model, config))


def decoder(change):
    """Inference through a twelve-layer Llama that fills a cache of keys and values."""
    from transformers import LlamaConfig, LlamaForCausalLM

    config = LlamaConfig(
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=12,
        num_attention_heads=2,
        vocab_size=64,
    )
    model = LlamaForCausalLM(config).eval()
    if change == "blocks":
        torch._dynamo.config.recompile_limit = 12
    with torch.no_grad():
        compiled(model, model.model.layers, change)(torch.randint(0, 64, (1, 8)))


def vit(change):
    """One training step of an eight-layer vision transformer."""
    from transformers import ViTConfig, ViTForImageClassification

    config = ViTConfig(
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=8,
        num_attention_heads=2,
        image_size=16,
        patch_size=4,
    )
    model = ViTForImageClassification(config)
    blocks = [each for each in model.modules() if type(each).__name__ == "ViTLayer"]
    compiled(model, blocks, change)(torch.randn(2, 3, 16, 16)).logits.sum().backward()


class Attention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x):
        q, k, v = self.qkv(x).chunk(3, dim=-1)
        return self.out((q @ k.transpose(1, 2) * 0.2).softmax(-1) @ v)


class EncoderBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norm1, self.attention = nn.LayerNorm(width), Attention(width)
        self.norm2 = nn.LayerNorm(width)
        self.mlp = nn.Sequential(nn.Linear(width, 64), nn.GELU(), nn.Linear(64, width))

    def forward(self, x):
        x = x + self.attention(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class ConvBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))
        self.norm = nn.GroupNorm(2, width)

    def forward(self, x):
        return torch.relu(x + self.second(torch.relu(self.norm(self.first(x)))))


class Stack(nn.Module):
    def __init__(self, stem, blocks):
        super().__init__()
        self.stem, self.blocks = stem, nn.ModuleList(blocks)

    def forward(self, x):
        x = self.stem(x)
        for block in self.blocks:
            x = block(x)
        return x.square().mean()


def encoder(change):
    """Inference through sixteen attention blocks."""
    model = Stack(nn.Linear(8, 32), [EncoderBlock(32) for _ in range(12)]).eval()
    with torch.no_grad():
        compiled(model, model.blocks, change)(torch.randn(2, 16, 8))


def convnet(change):
    """One training step through ten residual blocks."""
    model = Stack(nn.Conv2d(3, 8, 1), [ConvBlock(8) for _ in range(10)])
    compiled(model, model.blocks, change)(torch.randn(2, 3, 8, 8)).backward()


def cell(state, x, weight):
    keep, update = torch.addmm(x, state, weight).chunk(2, dim=1)
    keep = torch.sigmoid(keep)
    return keep * state + (1 - keep) * torch.tanh(update)


def recurrence(change):
    """A Python loop of 128 steps."""
    step = torch.compile(cell) if change == "blocks" else cell

    def run(state, inputs, weight):
        for x in inputs.unbind(0):
            state = step(state, x, weight)
        return state

    run = run if change == "blocks" else torch.compile(run)
    run(torch.zeros(4, 16), torch.randn(128, 4, 32), torch.randn(16, 32))


def kernels(change):
    """Eight small kernels, or one."""
    ops = [torch.sin, torch.cos, torch.tanh, torch.exp, torch.erf, torch.abs, torch.neg, torch.relu]

    def run(x):
        for op in ops[: 1 if change == "one" else 8]:
            x = op(x @ x)
        return x

    torch.compile(run)(torch.randn(8, 8))


def tuned(change):
    """Two frozen linear layers under max-autotune."""
    torch._inductor.config.freezing = True
    model = nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 128)).eval()
    with torch.no_grad():
        torch.compile(model, mode=None if change == "default" else "max-autotune")(
            torch.randn(192, 256)
        )


def guarded(change):
    """Hundreds of modules, whose guards are checked on every call."""
    model = Stack(
        nn.Identity(), [nn.Sequential(nn.Linear(2, 2), nn.Dropout(0)) for _ in range(300)]
    )
    options = {"guard_filter_fn": torch.compiler.skip_guard_on_all_nn_modules_unsafe}
    model = torch.compile(model, backend="eager", options=options if change == "filter" else None)
    with torch.no_grad():
        model(torch.ones(2))
        start = time.process_time()
        for _ in range(200):
            model(torch.ones(2))
    print(f"{(time.process_time() - start) / 200 * 1e3:.2f} ms a call")


def many(change):
    """Sixty small functions, for which the trace is a large part of the work."""
    start = time.process_time()
    for n in range(60):
        torch.compile(eval(f"lambda x: x + {n}"), backend="eager")(torch.ones(2))
        start = start if n else time.process_time()
    print(f"{time.process_time() - start:.2f} s")


if __name__ == "__main__":
    torch.manual_seed(0)
    globals()[sys.argv[1]](sys.argv[2])
    if os.environ.get("TORCH_CACHING_PRECOMPILE"):
        torch.compiler.save_cache_artifacts()
