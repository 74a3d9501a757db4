"""The settings that fixes change. As in PyTorch, importing the package does not import this."""

from types import SimpleNamespace

config = SimpleNamespace(capture_scalar_outputs=False, capture_dynamic_output_shape_ops=False)
