"""The precompile cache keeps one function, and refuses the other unless it is `followed`.

Run it twice with TORCH_CACHING_PRECOMPILE=1 and the same TORCHINDUCTOR_CACHE_DIR.
"""

import sys

import torch


def make():
    class Local:
        scale = 2

    return Local()


class Global:
    scale = 2


def saved(x):
    return x @ x


def refused(x, options):
    return (x @ x).T if options.scale else x


x = torch.randn(8, 8)
torch.compile(saved)(x)
torch.compile(refused)(x, Global() if "followed" in sys.argv else make())
torch.compiler.save_cache_artifacts()
