"""Times matmuls with the user's PyTorch, for `pt2scope replay --backend torch`.

torch_backend.c runs this file with the arguments DEVICE, THREADS and MEMORY_BYTES. Requests and
replies are JSON objects, one a line. The first reply describes the device and needs no request. A
request has a matmul and `seconds`, and asks for its `speed` or its `time`. A reply with `error`
says why that cannot be done. It must work on Python 3.9.
"""

from __future__ import annotations

import json
import math
import os
import sys
import time
from dataclasses import dataclass, replace
from typing import Any, Callable

Reply = dict[str, Any]

REPLY_MARK = "pt2scope-reply "  # a wrapper script may print other lines
MIN_SAMPLES, ENOUGH_SAMPLES, ENOUGH_S = 3, 15, 0.1
# Over twice the last-level cache of today's GPUs, and of most CPUs.
GPU_FLUSH_BYTES, CPU_FLUSH_BYTES = 512 << 20, 64 << 20
RANDOM_BLOCK = 65_521  # a prime, so that no two rows of an operand are alike
CHECKED_LINES = 16
SLOW_LAYOUT = 3  # times the time of NT
PADDED_ROW = 64  # elements: Inductor's 128 bytes, in half precision

try:
    import torch
except ImportError as error:
    IMPORT_ERROR: ImportError | None = error
else:
    IMPORT_ERROR = None


@dataclass(frozen=True)
class Matmul:
    op: str  # a function of torch
    batch: int
    m: int
    n: int
    k: int
    dtypes: tuple[str, str, str]  # of the two operands and the result
    layout: str
    bias: str  # "none", "row" or "full"
    padded_strides: bool  # the logs have every row start on an aligned address
    tf32: bool

    @property
    def flops(self) -> int:
        return 2 * self.batch * self.m * self.n * self.k


class Device:
    """Where the matmuls run, with its clock and a buffer that empties its caches."""

    def __init__(self, name: str, memory: int) -> None:
        if not name:
            present = (kind for kind in ("cuda", "xpu") if hasattr(torch, kind))
            name = next((kind for kind in present if getattr(torch, kind).is_available()), "cpu")
        self.device = torch.device(name)
        torch.ones(1, device=self.device).item()
        self.gpu: Any = None if self.device.type == "cpu" else getattr(torch, self.device.type)
        if self.gpu and self.device.index is not None and hasattr(self.gpu, "set_device"):
            self.gpu.set_device(self.device)
        # A GPU's times are judged in absolute terms, so no limit may weaken its flush.
        self.flush_bytes = GPU_FLUSH_BYTES if self.gpu else min(CPU_FLUSH_BYTES, memory)
        self.flush = torch.zeros(self.flush_bytes // 4, device=self.device)

    def reload_code(self) -> None:
        """On a CPU the flush evicts PyTorch's own code too, which no real run does."""
        tiny = self.flush[:256].view(16, 16)
        torch.mm(tiny, tiny)

    def synchronize(self) -> None:
        if self.gpu:
            self.gpu.synchronize()

    def seconds(self, call: Callable[[], object]) -> float:
        """Times one call, with cold caches. A GPU is still flushing while the call is queued, so
        its events leave out the time that Python takes."""
        self.flush.add_(1)
        if not self.gpu:
            self.reload_code()
            began = time.perf_counter()
            call()
            return time.perf_counter() - began
        start, end = self.gpu.Event(enable_timing=True), self.gpu.Event(enable_timing=True)
        start.record()
        call()
        end.record()
        self.synchronize()
        return float(start.elapsed_time(end)) / 1000

    def sample(self, call: Callable[[], object], deadline: float) -> list[float]:
        call()
        self.synchronize()
        began = time.perf_counter()
        samples = [self.seconds(call)]
        while True:
            now = time.perf_counter()
            each = (now - began) / len(samples)
            enough = len(samples) >= ENOUGH_SAMPLES and now - began >= ENOUGH_S
            owed = len(samples) < MIN_SAMPLES and each < ENOUGH_S
            if enough or (now + each > deadline and not owed):
                return samples
            samples.append(self.seconds(call))

    def random(self, dtype_name: str, *sizes: int) -> torch.Tensor:
        """Repeats one block, so that a narrow dtype needs no wide copy."""
        dtype = getattr(torch, dtype_name)
        flat = torch.empty(math.prod(sizes), dtype=dtype, device=self.device)
        values = torch.rand(min(len(flat), RANDOM_BLOCK)) * 2 - 1
        block = (values if dtype.is_floating_point else values * 8).to(dtype).to(self.device)
        whole = len(flat) - len(flat) % len(block)
        flat[:whole].view(-1, len(block)).copy_(block)
        flat[whole:].copy_(block[: len(flat) - whole])
        return flat.view(*sizes)

    def describe(self) -> Reply:
        name_of = getattr(self.gpu, "get_device_name", None)
        bandwidth = self.flush_bytes / min(self.seconds(self.flush.sum) for _ in range(MIN_SAMPLES))
        return {
            "torch": torch.__version__,
            "torch_device": str(self.device),
            "device": name_of(self.device) if name_of else None,
            "on_gpu": bool(self.gpu),
            "threads": torch.get_num_threads(),
            "bandwidth_gbs": bandwidth / 1e9,
            "buffer_bytes": self.flush_bytes,
        }


class Product:
    """One matmul's tensors, and the call that multiplies them as Inductor's code does."""

    def __init__(self, device: Device, matmul: Matmul) -> None:
        self.matmul = matmul
        m, n, k = matmul.m, matmul.n, matmul.k
        a_dtype, b_dtype, out_dtype = matmul.dtypes
        batch = [matmul.batch] if matmul.op.endswith("bmm") else []

        def stride(length: int) -> int:
            return length + -length % PADDED_ROW if matmul.padded_strides and length % 8 else length

        def operand(dtype: str, rows: int, columns: int, order: str) -> torch.Tensor:
            if order == "T":
                return operand(dtype, columns, rows, "N").transpose(-1, -2)
            return device.random(dtype, *batch, rows, stride(columns))[..., :columns]

        self.a = operand(a_dtype, m, k, matmul.layout[0])
        self.b = operand(b_dtype, k, n, matmul.layout[1])
        self.out = self.a.new_empty(*batch, m, stride(n), dtype=getattr(torch, out_dtype))[..., :n]
        bias_sizes = {"none": None, "row": [n], "full": [*batch, m, n]}[matmul.bias]
        self.bias = None if bias_sizes is None else device.random(a_dtype, *bias_sizes)
        self.function = getattr(torch, matmul.op)
        self.arguments = [each for each in (self.bias, self.a, self.b) if each is not None]
        self.options: dict[str, Any] = {"out": self.out}
        if matmul.op == "_scaled_mm":
            one = torch.ones((), device=device.device)
            self.options.update(scale_a=one, scale_b=one, out_dtype=self.out.dtype)
        elif matmul.op != "_int_mm" and out_dtype != a_dtype:
            self.options.update(out_dtype=self.out.dtype)
        torch.backends.cuda.matmul.allow_tf32 = matmul.tf32

    def __call__(self) -> None:
        self.function(*self.arguments, **self.options)

    def verify(self) -> bool:
        """Computes evenly spaced rows and columns of the last product again, in float64."""
        rows, columns = (
            slice(None, None, max(size // CHECKED_LINES, 1))
            for size in (self.matmul.m, self.matmul.n)
        )

        def part(tensor: torch.Tensor, *index: slice) -> torch.Tensor:
            return (tensor[-1] if tensor.dim() == 3 else tensor)[index].cpu().double()

        expected = part(self.a, rows) @ part(self.b, slice(None), columns)
        if self.bias is not None:
            expected += part(self.bias.expand(self.out.shape), rows, columns)
        if self.matmul.op == "_addmm_activation":
            expected = expected.relu()
        error = (part(self.out, rows, columns) - expected).abs()
        if not self.out.dtype.is_floating_point:
            return bool((error == 0).all())
        # TF32, and sums in half precision, lose far more than the result's own rounding.
        typical = math.sqrt(self.matmul.k)
        return bool(
            (error <= typical / 32 + expected.abs() * torch.finfo(self.out.dtype).eps).all()
        )


class Worker:
    def __init__(self, device: Device, memory: int) -> None:
        self.device, self.memory = device, memory
        self.speeds: dict[Matmul, Reply] = {}

    def time(self, matmul: Matmul, seconds: float) -> Reply:
        began = time.perf_counter()
        product = Product(self.device, matmul)
        samples = self.device.sample(product, began + seconds)
        return {"seconds": samples, "verified": product.verify()}

    def speed(self, matmul: Matmul, seconds: float) -> Reply:
        """The best rate on ever larger cubes of these dtypes, until one would take too long."""
        op = matmul.op if matmul.op in ("_scaled_mm", "_int_mm") else "mm"
        first = Matmul(op, 1, 128, 128, 128, matmul.dtypes, "NT", "none", False, matmul.tf32)
        if first not in self.speeds:
            self.speeds[first] = self.measure_speed(first, seconds)
        laid_out = replace(first, layout=matmul.layout)
        if laid_out not in self.speeds:
            self.speeds[laid_out] = {**self.speeds[first], **self.slow_speed(laid_out)}
        return self.speeds[laid_out]

    def slow_speed(self, cube: Matmul) -> Reply:
        """A CPU may have a fast half-precision kernel for one layout only, and plain loops for the
        others. A slice that was cut for the peak would then far outrun the budget."""
        if self.device.gpu:
            return {}
        slow, fast = (
            min(self.device.sample(Product(self.device, each), deadline=0))
            for each in (cube, replace(cube, layout="NT"))
        )
        return {"usual_flops_per_s": cube.flops / slow} if slow > SLOW_LAYOUT * fast else {}

    def measure_speed(self, cube: Matmul, seconds: float) -> Reply:
        peak = 0.0
        while True:
            began = time.perf_counter()
            product = Product(self.device, cube)
            self.device.synchronize()
            size = sum(
                each.numel() * each.element_size() for each in (product.a, product.b, product.out)
            )
            setup = (time.perf_counter() - began) / size
            best = min(self.device.sample(product, deadline=0))
            peak = max(peak, cube.flops / best)
            del product
            if 8 * best * (MIN_SAMPLES + 1) > seconds or 4 * size > self.memory:
                return {"peak_flops_per_s": peak, "setup_s_per_byte": setup}
            cube = replace(cube, m=2 * cube.m, n=2 * cube.n, k=2 * cube.k)

    def answer(self, request: Reply) -> Reply:
        fields = request["matmul"]
        matmul = Matmul(**{**fields, "dtypes": tuple(fields["dtypes"])})
        job = self.time if request["do"] == "time" else self.speed
        try:
            return job(matmul, request["seconds"])
        except (RuntimeError, TypeError, ValueError, AttributeError, MemoryError) as error:
            return {"error": first_line(error)}


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)[:300]


def main() -> None:
    device_name, threads, memory = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])

    def send(reply: Reply) -> None:
        os.write(1, f"\n{REPLY_MARK}{json.dumps(reply)}\n".encode())

    if IMPORT_ERROR:
        send({"error": first_line(IMPORT_ERROR), "missing": "torch"})
        return
    torch.set_num_threads(threads)
    try:
        device = Device(device_name, memory)
        send(device.describe())
    except (RuntimeError, AssertionError, AttributeError, ImportError) as error:
        send({"error": first_line(error), "missing": "device"})
        return
    worker = Worker(device, memory)
    for line in sys.stdin:
        send(worker.answer(json.loads(line)))


if __name__ == "__main__":
    main()
