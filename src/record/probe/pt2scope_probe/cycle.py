"""Finds the cycle that a sequence of calls repeats. Each character stands for a call."""

from __future__ import annotations

import re
from collections import Counter
from typing import Callable

ENOUGH_ROUNDS = 5  # a cycle with fewer gives too few steady steps, so it is the last resort
MOST_CANDIDATES = 32
SEARCHED_ROUNDS = 64


def runs_of(cycle: str, calls: str) -> list[range]:
    """The stretches that are whole rounds of the cycle."""
    return [range(*run.span()) for run in re.finditer(f"(?:{re.escape(cycle)})+", calls)]


def as_first_called(cycle: str, calls: str) -> str:
    """The rotation of the cycle that its first round starts with."""
    start = calls.find(cycle)
    while start > 0 and calls[start - 1] == calls[start - 1 + len(cycle)]:
        start -= 1
    return calls[start : start + len(cycle)]


def candidates(calls: str) -> set[str]:
    """Nearly every cycle has a pair of neighbours that comes once a round."""
    # Calls that repeat exactly have the same candidates as their first rounds.
    period = calls.find(calls[: len(calls) // 2], 1)
    if period > 0 and calls.startswith(calls[period:]):
        calls = calls[: SEARCHED_ROUNDS * period + len(calls) % period]
    pairs = Counter(map(str.__add__, calls, calls[1:]))
    cycles = {pair[0] for pair in pairs if pair[0] == pair[1]}
    by_count = {count: pair for pair, count in pairs.most_common() if pair[0] != pair[1]}
    for pair in list(by_count.values())[:MOST_CANDIDATES]:
        for between, _ in Counter(calls.split(pair)[1:-1]).most_common(1):
            cycles.add(as_first_called(pair + between, calls))
    return cycles


def find_cycle(calls: str, weight: Callable[[str], float] = len) -> str:
    """The cycle whose rounds weigh the most in all, or "" if nothing comes twice in a row."""

    def rank(cycle: str) -> tuple[bool, float]:
        lengths = (len(run) // len(cycle) for run in runs_of(cycle, calls))
        rounds = sum(length for length in lengths if length > 1)
        return rounds >= ENOUGH_ROUNDS, rounds * weight(cycle)

    ranks = {cycle: rank(cycle) for cycle in sorted(candidates(calls))}
    return max((cycle for cycle in ranks if ranks[cycle][1]), key=ranks.__getitem__, default="")
