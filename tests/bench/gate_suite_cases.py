"""The pytest suite of gate_suite.py. EDIT in the environment changes one test."""

import os

import pytest
import torch
import transformers
from torch import nn
from torch.nn import functional

EDIT = os.environ.get("EDIT")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def compiled(function, **options):
    return torch.compile(function, backend=os.environ.get("BACKEND", "inductor"), **options)


def ones(*sizes, **options):
    return torch.ones(*sizes, device=DEVICE, **options)


def log(x):
    print(x.shape)
    return x


def normalize(x):
    return (x - x.mean(-1, keepdim=True)) / x.std(-1, keepdim=True)


class Net(nn.Module):
    def __init__(self, depth):
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(32), nn.Linear(32, 32), nn.GELU()) for _ in range(depth)
        )

    def forward(self, x):
        for block in self.blocks:
            x = x + block(x)
        return x


@pytest.mark.parametrize("rows", [2, 3, 5])
def test_shared(rows):
    compiled(normalize)(ones(rows, 8))


@pytest.mark.parametrize("rows", [8, 16, "8"], ids=["8", "16", "again"])
def test_net(rows):
    torch._dynamo.reset()
    with torch.no_grad():
        compiled(Net(2).to(DEVICE))(ones(int(rows), 32))


def test_train():
    torch._dynamo.reset()
    model = compiled(Net(4 if EDIT == "deeper" else 2).to(DEVICE))
    for rows in (4, 6):
        model(ones(rows, 32)).sum().backward()


def test_attention():
    layer = nn.Linear(16, 48).to(DEVICE)

    def attend(x):
        for _ in range(4 if EDIT == "longer" else 2):
            heads = layer(x).view(2, 4, 2, 24).transpose(1, 2).chunk(3, -1)
            x = functional.scaled_dot_product_attention(*heads).transpose(1, 2).reshape(2, 4, 16)
        if EDIT == "break":
            torch._dynamo.graph_break()
        return x + 1

    compiled(attend)(ones(2, 4, 16))


def test_convolution():
    model = nn.Sequential(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU()).to(DEVICE)

    def convolve(x):
        return log(model(x)).mean()

    compiled(convolve)(ones(2, 1, 6, 6)).backward()


def test_dynamic():
    compiled(lambda x: x.softmax(-1).sum(0), dynamic=True)(ones(5, 7))


def test_optimizer():
    weight = ones(8, 8, requires_grad=True)
    weight.grad = ones(8, 8)
    compiled(torch.optim.AdamW([weight]).step)()


def test_embedding():
    table = nn.Embedding(32, 8).to(DEVICE)

    def loss(ids):
        with torch.autocast(DEVICE, torch.bfloat16):
            return functional.cross_entropy(table(ids) @ table.weight.T, ids)

    compiled(loss)(ones(6, dtype=torch.long)).backward()


@pytest.mark.parametrize("family", ["Bert", "Mistral"])
def test_library(family):
    torch._dynamo.reset()
    config = getattr(transformers, f"{family}Config")(
        vocab_size=64,
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        num_key_value_heads=2,
        use_cache=False,
    )
    model = getattr(transformers, f"{family}Model")(config).to(DEVICE).eval()
    with torch.no_grad():
        compiled(model)(ones(1, 8, dtype=torch.long))


def test_added():
    def extra(x):
        return functional.layer_norm(x @ x.T, (4,)).relu()

    compiled(extra)(ones(4, 8, requires_grad=True)).sum().backward()
