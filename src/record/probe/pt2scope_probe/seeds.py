"""Gives every run of `pt2scope try` the same random numbers, unless the program seeds its own."""

import os
import random
import sys

import torch

from . import Probe


def start(probe: Probe) -> None:
    rank = os.environ.get("RANK", "")
    seed = int(rank) if rank.isdecimal() else 0
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    # torch.manual_seed() would import Dynamo before the program has set its variables.
    torch.default_generator.manual_seed(seed)
    torch.cuda.manual_seed_all(seed)
