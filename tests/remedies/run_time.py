"""Follows each remedy of `kernels` on a GPU: `python3 tests/remedies/run_time.py BINARY FOLDER`.

Each program is run as it is and with the remedy, and is profiled both times. A remedy holds if the
first run gets its advice, the second does not, and the step is faster. The programs compile side by
side, and each is timed with the machine to itself.
"""

import fcntl
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

PROGRAMS = {}
WIDTH = 768


def program(advice):
    return lambda function: PROGRAMS.setdefault(advice, function)


def layers(count, width=WIDTH):
    def layer():
        return nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU())

    return nn.Sequential(*(layer() for _ in range(count))).to("cuda", torch.bfloat16)


def rows(count, width=WIDTH):
    return torch.randn(count, width, device="cuda", dtype=torch.bfloat16)


def inference(function, *inputs):
    return torch.no_grad()(lambda: function(*inputs))


@program("idle-cuda-graphs")
def cuda_graphs(mended):
    return inference(torch.compile(layers(16), mode="reduce-overhead" if mended else None), rows(8))


@program("idle-cuda-graphs-skipped")
def mutated_cache(mended):
    model, cache = layers(16), rows(8)
    if mended:
        torch._dynamo.mark_static_address(cache)
    run = torch.compile(lambda x, cache: model(x + cache.mul_(0.5)), mode="reduce-overhead")
    return inference(run, rows(8), cache)


@program("idle-not-compiled")
def eager(mended):
    model = layers(16)
    return inference(torch.compile(model, mode="reduce-overhead") if mended else model, rows(8))


@program("idle-compile-more")
def partly_compiled(mended):
    model = layers(2)
    inner = model if mended else torch.compile(model)

    def forward(x):
        x = inner(x)
        for _ in range(20):
            x = (x * 0.9 + 0.1).tanh()
        return x

    return inference(torch.compile(forward) if mended else forward, rows(8))


@program("idle-optimizer")
def optimizer(mended):
    weights = [nn.Parameter(torch.randn(64, 64, device="cuda")) for _ in range(300)]
    for weight in weights:
        weight.grad = torch.randn_like(weight)
    return torch.optim.AdamW(weights, fused=mended or None).step


@program("idle-data-loader")
def data_loader(mended):
    class Images(torch.utils.data.Dataset):
        def __len__(self):
            return 1 << 20

        def __getitem__(self, index):
            return torch.randn(64, WIDTH).sort().values[:8]

    model, x = torch.compile(layers(16)), rows(32768)
    loader = torch.utils.data.DataLoader(Images(), 8, num_workers=6 * mended, pin_memory=True)
    batches = iter(loader)
    return torch.no_grad()(lambda: model(x) + next(batches).cuda(non_blocking=True).mean())


@program("idle-value-at-break")
def branch(mended):
    first, second = layers(3), layers(3)

    def forward(x):
        x = first(x)
        if mended:
            x = torch.where(x.abs().max() > 1e4, x / 2, x)
        elif x.abs().max() > 1e4:
            x = x / 2
        return second(x)

    return inference(torch.compile(forward), rows(49152))


@program("idle-wait")
def logged_loss(mended):
    model, x, calls = torch.compile(layers(6)), rows(32768), iter(range(1, 1 << 30))

    def step():
        loss = model(x).mean()
        if not mended or next(calls) % 50 == 0:
            loss.item()

    return torch.no_grad()(step)


@program("idle-graph-break")
def requested_breaks(mended):
    first, second, third = layers(1), layers(1), layers(1)

    def forward(x):
        x = first(x)
        mended or torch._dynamo.graph_break()
        x = second(x)
        mended or torch._dynamo.graph_break()
        return third(x)

    return inference(torch.compile(forward), rows(8))


@program("kernel-float64")
def float64_table(mended):
    phase = torch.linspace(0, 3, 1024, device="cuda").to(torch.float32 if mended else torch.float64)
    run = torch.compile(lambda x: (x * phase).sin().pow(3).exp().erf().float())
    return inference(run, rows(32768, 1024).float())


@program("kernel-atomics")
def few_bins(mended):
    index = torch.randint(4, (1 << 20,), device="cuda")

    def totals(x):
        if mended:
            return torch.stack([(x * (index == row)[:, None]).sum(0) for row in range(4)])
        return x.new_zeros(4, x.shape[1]).index_add(0, index, x)

    return inference(torch.compile(totals), rows(1 << 20, 32).float())


@program("kernel-misaligned")
def vocabulary(mended):
    head = nn.Linear(WIDTH, 50304 if mended else 50257, bias=False).to("cuda", torch.bfloat16)
    return inference(lambda x: head(x)[:, :50257], rows(8192))


@program("estimate-clock-unit")
def estimates(mended):
    torch._inductor.config.runtime_estimations_mms_benchmark = mended
    return inference(torch.compile(layers(2, 4096)), rows(8192, 4096))


def time_step(step):
    times = []
    for _ in range(5):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(20):
            step()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / 20)
    return statistics.median(times)


def record(advice, mended, folder, lock):
    step = PROGRAMS[advice](mended)
    for _ in range(5):
        step()
    torch.cuda.synchronize()
    fcntl.flock(lock, fcntl.LOCK_UN)
    fcntl.flock(lock, fcntl.LOCK_EX)
    (folder / "step_s").write_text(str(time_step(step)))
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=4, repeat=1)
    with torch.profiler.profile(record_shapes=True, schedule=schedule) as profiler:
        for index in range(5):
            step()
            if index in (0, 4):
                torch.cuda.synchronize()
            profiler.step()
    profiler.export_chrome_trace(str(folder / "profile.json"))
    fcntl.flock(lock, fcntl.LOCK_UN)


def start(advice, side, root):
    folder = root / advice / side
    folder.mkdir(parents=True)
    settings = {
        "TORCH_TRACE": str(folder),
        "LOG_TLPARSE": "1",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "TORCHINDUCTOR_CACHE_DIR": str(root / "caches" / advice / side),
    }
    command = [sys.executable, __file__, "--record", advice, side, str(root)]
    return subprocess.Popen(command, env={**os.environ, **settings})


def outcome(binary, folder):
    """The step in milliseconds, and the advice that `kernels` gives."""
    done = subprocess.run([binary, "kernels", folder, "--format=json"], stdout=subprocess.PIPE)
    advice = [finding["advice"] for finding in json.loads(done.stdout)["findings"]]
    return 1000 * float((folder / "step_s").read_text()), advice


def main(binary, root):
    children = [start(advice, side, root) for advice in PROGRAMS for side in ("before", "after")]
    failures = sum(child.wait() != 0 for child in children)
    for advice in PROGRAMS:
        before_ms, before = outcome(binary, root / advice / "before")
        after_ms, after = outcome(binary, root / advice / "after")
        is_faster = after_ms < 0.97 * before_ms or advice.startswith("estimate")
        holds = advice in before and advice not in after and is_faster
        failures += not holds
        print(f"{advice}: {before_ms:.3f} ms, then {after_ms:.3f} ms", end=" ")
        print("holds" if holds else f"FAILS: {before}, then {after}")
    return failures > 0


if __name__ == "__main__" and sys.argv[1] == "--record":
    with open(Path(sys.argv[4], "lock"), "a") as held:
        fcntl.flock(held, fcntl.LOCK_SH)
        import torch
        import torch._inductor.config
        from torch import nn

        record(sys.argv[2], sys.argv[3] == "after", Path(sys.argv[4], *sys.argv[2:4]), held)
elif __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]).resolve()))
