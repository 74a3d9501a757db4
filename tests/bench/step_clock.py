"""Measures what the step clock adds to a call.

Usage: pt2scope record -o run -- python tests/bench/step_clock.py

Calls of one function are timed in turn with the probe's hook and without it. The cost includes
working out the steps whenever the log of calls is full.
"""

import statistics
import sys
import time

import torch

CALLS = 32_768
ROUNDS = 9


def main():
    torch.set_num_threads(1)
    compiled = torch.compile(lambda x: x, backend="eager")
    cells = (cell.cell_contents for cell in compiled.__closure__)
    (hooks,) = (each.enter_exit_hooks for each in cells if hasattr(each, "enter_exit_hooks"))
    if hooks[0].__name__ != "enter":
        sys.exit("run this under pt2scope record")
    with_probe, x = list(hooks), torch.ones(1)
    compiled(x)

    def microseconds(installed):
        hooks[:] = installed
        start = time.process_time()
        for _ in range(CALLS):
            compiled(x)
        return (time.process_time() - start) / CALLS * 1e6

    pairs = [(microseconds(with_probe[1:]), microseconds(with_probe)) for _ in range(ROUNDS)]
    print(f"a call takes {statistics.median(bare for bare, _ in pairs):.2f} us of CPU time")
    print("the probe adds", *sorted(f"{probed - bare:.2f}" for bare, probed in pairs), "us")


main()
