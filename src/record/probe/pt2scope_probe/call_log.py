"""The log of calls that call_log.c keeps. A call's symbol is a character that stands for its
function, and for whether gradients were on, so a sequence of calls is a string."""

from __future__ import annotations

import ctypes

CAPACITY = 1 << 15
MOST_FUNCTIONS = 1 << 14


class CallLog(ctypes.Structure):
    _fields_ = (
        ("count", ctypes.c_size_t),
        ("marked_calls", ctypes.c_size_t),  # on a GPU, so many of the first are announced
        ("save_at_count", ctypes.c_size_t),  # a call is announced once both are reached
        ("save_at_time", ctypes.c_double),
        ("excluded", ctypes.c_double),  # the seconds that the probe took, which `times` leave out
        ("announces_all", ctypes.c_bool),
        ("is_announced", ctypes.c_bool * MOST_FUNCTIONS),
        ("symbols", ctypes.c_uint32 * CAPACITY),
        ("times", ctypes.c_double * CAPACITY),
        ("threads", ctypes.c_ulong * CAPACITY),
    )

    def text(self, count: int) -> str:
        return ctypes.wstring_at(ctypes.addressof(self.symbols), count)


def number_of(symbol: str) -> int:
    return ord(symbol) // 2


def has_grad(symbol: str) -> bool:
    return ord(symbol) % 2 == 1
