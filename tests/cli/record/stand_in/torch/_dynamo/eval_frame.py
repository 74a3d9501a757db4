"""A compiled function runs its context's hooks, and compiles once for each value of `shape`."""

import functools

import torch


def skip_code(code):
    pass


class OptimizeContext:
    def __init__(self):
        self.export = False
        self.enter_exit_hooks = []

    def __call__(self, fn):
        if isinstance(fn, torch.nn.Module):
            return self(fn.__call__)
        shapes = set()

        @functools.wraps(fn)
        def compile_wrapper(*args, **kwargs):
            cleanups = [enter() for enter in self.enter_exit_hooks]
            try:
                if kwargs.get("shape") not in shapes:
                    shapes.add(kwargs.get("shape"))
                    with torch.compiling() as frame:
                        torch.trace("dynamo_start", {"stack": []}, "", frame)
                        torch.while_compiling()
                return fn(*args, **kwargs)
            finally:
                for cleanup in cleanups:
                    cleanup()

        return compile_wrapper
