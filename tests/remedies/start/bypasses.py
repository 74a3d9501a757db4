"""Each function makes a cache refuse its graph. With `followed`, each follows pt2scope's remedy.

usage: bypasses.py [followed]

Run it twice with the same TORCHINDUCTOR_CACHE_DIR. Each line gives one function's cache counters.
"""

import functools
import sys

import torch
import torch._functorch.config
from torch._inductor import config
from torch._inductor.custom_graph_pass import CustomGraphPass, get_hash_for_files
from torch.utils import checkpoint

FOLLOWED = "followed" in sys.argv


class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x @ x

    @staticmethod
    def backward(ctx, grad):
        return grad @ ctx.saved_tensors[0]


def autograd_function(x):
    return Square.apply(x)


@torch.compiler.allow_in_graph
def helper(x):
    return x @ x


def allowed_function(x):
    return helper(x)


def policy(context, op, *args, **kwargs):
    return checkpoint.CheckpointPolicy.PREFER_SAVE


CONTEXT = functools.partial(checkpoint.create_selective_checkpoint_contexts, policy)


def selective_checkpoint(x):
    return checkpoint.checkpoint(lambda x: x @ x, x, use_reentrant=False, context_fn=CONTEXT)


class Pass(CustomGraphPass):
    def __call__(self, graph):
        pass

    def uuid(self):
        return get_hash_for_files((__file__,))


def custom_pass(x):
    return x @ x @ x


def frozen(x):
    return x @ x.T


def no_fx_cache(x):
    return x.T @ x.T


def run(function, grad=False, **options):
    torch._dynamo.utils.counters.clear()
    with torch.set_grad_enabled(grad):
        result = torch.compile(function, options=options)(torch.randn(8, 8, requires_grad=grad))
    if grad:
        result.sum().backward()
    counters = torch._dynamo.utils.counters
    print(
        function.__name__,
        {
            k: v
            for group in ("aot_autograd", "inductor")
            for k, v in counters[group].items()
            if "cache" in k
        },
    )


if FOLLOWED:
    torch._functorch.config.autograd_cache_allow_custom_autograd_functions = True
    config.unsafe_marked_cacheable_functions["__main__.helper"] = "1"
    CONTEXT.cache_hash = "1"
run(autograd_function, grad=True)
run(allowed_function)
run(selective_checkpoint, grad=True)
run(custom_pass, post_grad_custom_post_pass=Pass() if FOLLOWED else lambda graph: None)
run(frozen, freezing=not FOLLOWED)
run(no_fx_cache, fx_graph_cache=FOLLOWED)
