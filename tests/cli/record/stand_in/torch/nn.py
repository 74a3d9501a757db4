"""Modules with children, and with parameters that have only a shape."""

from types import SimpleNamespace

import torch

parameter = SimpleNamespace(is_lazy=lambda value: False)


class Parameter(torch.Tensor):
    shape = ()


class Module:
    def __init__(self, **children):
        vars(self).update(children, _modules=children, _parameters={})
        self._compiled_call_impl = self._call_impl

    def __call__(self, *args):
        return self._compiled_call_impl(*args)

    def _call_impl(self, *args):
        return self.forward(*args)

    def forward(self, x):
        for child in self._modules.values():
            x = child(x)
        return x

    def compile(self, **options):
        self._compiled_call_impl = torch.compile(self._call_impl, **options)

    def named_modules(self, path=""):
        yield path, self
        for name, child in self._modules.items():
            yield from child.named_modules(f"{path}.{name}".lstrip("."))

    def modules(self):
        return [module for _, module in self.named_modules()]

    def parameters(self):
        return [each for module in self.modules() for each in module._parameters.values()]

    def get_submodule(self, path):
        return dict(self.named_modules())[path]


class Linear(Module):
    def __init__(self):
        super().__init__()
        self._parameters["weight"] = Parameter()


class Sequential(Module):
    def __init__(self, *children):
        super().__init__(**{str(index): child for index, child in enumerate(children)})

    def __iter__(self):
        return iter(self._modules.values())


class ModuleList(Sequential):
    pass


ModuleDict = ParameterList = ParameterDict = ModuleList
