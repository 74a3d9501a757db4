"""Finds the cycle that a sequence of calls repeats. One round of it is a step."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable

MOST_REPEATS = 256  # of one callee within a step


class Cycle:
    def __init__(self) -> None:
        self.callees: list[Hashable] = []
        self.places: dict[Hashable, deque[int]] = defaultdict(lambda: deque(maxlen=MOST_REPEATS))
        # For each length of a cycle, how many of the latest calls repeated the call so far back.
        self.streaks: dict[int, int] = {}

    def add(self, callee: Hashable) -> None:
        now = len(self.callees)
        earlier = self.places[callee]
        self.streaks = {now - then: self.streaks.get(now - then, 0) + 1 for then in earlier}
        earlier.append(now)
        self.callees.append(callee)

    def length(self, steps: int) -> int | None:
        """Of the shortest cycle that the latest call begins again after this many whole steps."""
        repeated = (size for size, streak in self.streaks.items() if streak > (steps - 1) * size)
        return min(repeated, default=None)
