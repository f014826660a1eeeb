"""Seeded random numbers that leave the global generators alone.

`uniform` and `shuffle` are plain integer arithmetic, so that both engines run this same code and
see the same batches and dropout masks.
"""

from __future__ import annotations

from collections.abc import MutableSequence
from operator import index
from random import Random
from typing import TypeAlias

Seed: TypeAlias = int | Random | None


def generator(seed: Seed, purpose: str) -> Random:
    """A generator of its own for each purpose, so that one seed can serve both data and weights."""
    if isinstance(seed, Random):
        return seed
    return Random(None if seed is None else f"{purpose} {index(seed)}")


def first_ticket(random: Random) -> int:
    """A place to start drawing from `uniform`, small enough for a float to count on exactly."""
    return random.getrandbits(50)


def uniform(ticket: int) -> float:
    """A number in [0, 1) that depends on `ticket` alone, and looks unrelated to its neighbours'."""
    bits = ticket & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 16)) * 0x21F0AAAD + (ticket >> 32)) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 15)) * 0x735A2D97) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 15)) * 0x21F0AAAD) & 0xFFFFFFFF
    return (bits ^ (bits >> 16)) / 0x100000000


def shuffle(order: MutableSequence[int], ticket: int) -> None:
    """Fill `order` with a permutation of 0, 1, 2, … (Fisher–Yates, inside out)."""
    for last in range(len(order)):
        other = int(uniform(ticket + last) * (last + 1))
        order[last] = order[other]
        order[other] = last
