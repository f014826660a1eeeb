"""The NumPy and Numba back ends both keep all the weights in one flat vector."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np

from .nodes import NO_BIAS
from .program import Program


class Places:
    """This gives each parameter its place in the vector, with the matrices one after another.

    `arranged` puts a matrix of parameters' positions in a back end's order, padded with NO_BIAS.
    A parameter that is in several matrices, as tied weights are, has copies in all but one.
    """

    def __init__(self, program: Program, arranged: Callable[[Any], Any] = np.ravel) -> None:
        blocks = [
            arranged(np.fromiter(chain(*rows), np.int64).reshape(len(rows), -1))
            for rows in program.matrices
        ]
        *self.starts, self.in_matrices = np.cumsum([0, *map(len, blocks)]).tolist()
        held = np.concatenate([*blocks, np.zeros(0, np.int64)])
        taken = np.flatnonzero(held != NO_BIAS)
        self.of_parameters = np.full(program.size, -1, np.int64)
        self.of_parameters[held[taken]] = taken
        unused = self.of_parameters < 0  # the penalties still cover these
        self.size = self.in_matrices + int(unused.sum())
        self.of_parameters[unused] = range(self.in_matrices, self.size)
        originals = self.of_parameters[held[taken]]
        self.copies, self.originals = taken[taken != originals], originals[taken != originals]


def runs_over(slots: Iterable[int], longest_gap: int) -> list[list[int]]:
    """Cover the slots with runs [start, stop]. A short gap costs less than another run would."""
    runs: list[list[int]] = []
    for slot in sorted(slots):
        if runs and slot - runs[-1][1] <= longest_gap:
            runs[-1][1] = slot + 1
        else:
            runs.append([slot, slot + 1])
    return runs


def aligned(count: int) -> Any:
    """Return zeros that start on a cache line."""
    room = np.zeros(count + 8)
    start = -room.ctypes.data // 8 % 8
    return room[start : start + count]
