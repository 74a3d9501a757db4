"""The settings that fixes change. As in PyTorch, importing the package does not import this."""

from types import SimpleNamespace

from . import output_graph as output_graph

config = SimpleNamespace(capture_scalar_outputs=False, capture_dynamic_output_shape_ops=False)


def OptimizedModule(module, context):
    return context(module.__call__)
