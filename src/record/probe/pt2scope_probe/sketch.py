"""Reduces a tensor to a few numbers, on its own device and without waiting for that.

The elements get fixed random signs and are added up in a few buckets. The distance between two such
sketches estimates the distance between the tensors, wherever in them the difference lies.
"""

from __future__ import annotations

import array
import math
from typing import Any

import torch

BUCKETS = 32
MOST_ELEMENTS = 1 << 18  # of a larger tensor, evenly spaced ones are taken


def plain_tensor(value: Any) -> Any:
    """The tensor whose elements can be read, or None."""
    if not isinstance(value, torch.Tensor):
        return None
    value = getattr(value, "_local_tensor", value)  # of a DTensor
    if type(value) not in (torch.Tensor, torch.nn.Parameter) or value.layout != torch.strided:
        return None
    if value.is_meta or value.is_nested or value.is_quantized:
        return None
    if torch._C._functorch.is_functorch_wrapped_tensor(value):
        return None
    # A sharded model frees the storage of parameters that are not in use.
    return value if value.untyped_storage().nbytes() or not value.numel() else None


def signs(count: int, device: Any) -> Any:
    """From a hash, so that the program's generators are left alone. The first is 1."""
    mixed = torch.arange(count, device=device) * 0x9E3779B1 & 0xFFFFFFFF
    mixed = (mixed ^ mixed >> 15) * 0x2C1B3C6D
    return 1 - (mixed >> 24 & 1) * 2


def sketch(tensor: Any) -> Any:
    """The counts of NaNs and of infinities; the number of elements taken, and the norm of the
    finite ones; and then the buckets."""
    with torch.no_grad(), torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
        tensor = tensor.detach()
        flat = (
            torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor
        ).reshape(-1)
        dtype = torch.float32 if flat.device.type == "mps" else torch.float64
        # An odd stride does not stay in the same columns.
        taken = flat[:: flat.numel() // MOST_ELEMENTS | 1].to(dtype)
        whole = flat if flat.element_size() > 1 else taken  # 8-bit floats have few operators
        finite = taken.nan_to_num(0.0, 0.0, 0.0)
        rows = torch.nn.functional.pad(finite, (0, -len(finite) % BUCKETS)).view(-1, BUCKETS)
        buckets = (rows * signs(len(rows), rows.device)[:, None]).sum(0)
        norm = finite.square().sum().sqrt()
        figures = whole.isnan().sum(), whole.isinf().sum(), torch.full_like(norm, len(finite)), norm
        return torch.cat([torch.stack([each.to(dtype) for each in figures]), buckets])


def sketch_number(number: float) -> Any:
    """As of a tensor with one element."""
    finite = number if math.isfinite(number) else 0
    return array.array("d", (math.isnan(number), math.isinf(number), 1, abs(finite), finite))


def sketch_to_json(figures: list[float]) -> dict[str, Any]:
    names = "nans", "infinities", "elements", "norm"
    return {**dict(zip(names, figures)), "sketch": figures[len(names) :]}
