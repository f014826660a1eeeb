"""A line of matrix arithmetic, from which come its symbols, its numbers and each entry's sum."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise, product
from math import isclose, prod
from typing import NamedTuple, TypeAlias

from ..narration.matrices import LINE, characters
from ..text.blocks import EQUALS, Block, Equation, Matrix, Paragraph, Term, in_brackets
from ..text.digits import for_products
from ..text.notation import Digits, Line, Math, joined, maths, number, significant

DOTS = -1  # stands for the rows, columns or neurons that are left out
Products: TypeAlias = list[tuple[float, ...]]


def shown_of(count: int, most: int, kept: Collection[int] = ()) -> list[int]:
    """Choose `most` positions, counting the dots: those that are `kept`, and then the ends."""
    if count <= most:
        return list(range(count))
    wanted = list(dict.fromkeys([*kept, 0, count - 1, *range(1, most)]))[: most - 1]
    while True:
        shown = []
        for before, position in pairwise([-1, *sorted(wanted), count]):
            shown += [DOTS, position] if position > before + 1 else [position]
        if len(shown) - 1 <= most or len(wanted) == 1:
            return shown[:-1]
        wanted.pop()


class Operand(NamedTuple):
    """This is a named matrix. `shown` has the rows and the columns that there is room for."""

    symbol: Math
    rows: Sequence[Sequence[float]]
    shown: tuple[list[int], list[int]]

    def matrix(self, digits: Digits) -> Matrix:
        def entry(i: int, j: int) -> Math:
            if DOTS in (i, j):
                return maths("⋱" if i == j else "⋮" if i == DOTS else "⋯")
            return number(self.rows[i][j], digits)

        rows, columns = self.shown
        return Matrix([[entry(i, j) for j in columns] for i in rows], self.symbol.colour)

    def places(self) -> list[tuple[int, int]]:
        return [(i, j) for i, j in product(*self.shown) if DOTS not in (i, j)]


# An expression is a list such as [0.8, W, a, "+", b]. Neighbours are multiplied.
Part: TypeAlias = Operand | float | str


def products(parts: Sequence[Part], i: int, j: int) -> Products:
    """List the products that add up to one entry of an expression."""
    for sign in "+−⊙":
        if sign in parts:
            at = parts.index(sign)
            left, right = products(parts[:at], i, j), products(parts[at + 1 :], i, j)
            if sign == "⊙":
                return [these + those for these, those in product(left, right)]
            return left + [(-first if sign == "−" else first, *rest) for first, *rest in right]
    head, *tail = parts
    if not isinstance(head, Operand):
        return [(float(head), *term) for term in products(tail, i, j)]
    if not tail:
        return [(head.rows[i][j],)]
    return [(own, *term) for k, own in enumerate(head.rows[i]) for term in products(tail, k, j)]


class Step(NamedTuple):
    """A step says `told`, and shows that its `parts`, over `divisor`, come to `result`."""

    told: Line
    result: Operand
    parts: Sequence[Part]
    divisor: int = 1
    sign: str = "="

    def entry(self, i: int, j: int) -> Products:
        share = (1 / self.divisor,) if self.divisor > 1 else ()
        return [term + share for term in products(self.parts, i, j)]

    def _sums(self) -> list[tuple[Products, float]]:
        return [(self.entry(i, j), self.result.rows[i][j]) for i, j in self.result.places()]

    def holds(self) -> bool:
        """It does not where an output's slope has rounded to 0, and the loss has worked from z."""
        worked = ((sum(map(prod, terms)), total) for terms, total in self._sums())
        return all(isclose(*pair, rel_tol=1e-6, abs_tol=1e-9) for pair in worked)

    def symbols(self) -> list[Math]:
        terms = [p.symbol if isinstance(p, Operand) else _sign(p, 6) for p in self.parts]
        if self.divisor > 1:
            terms = [maths(f"(@)/{self.divisor}", joined(" ", [t.coloured("") for t in terms]))]
        return [self.result.symbol, maths(self.sign), *terms]

    def numbers(self, digits: Digits) -> list[Term]:
        """Write the operands with enough digits for a reader to get the result from them."""
        # Where dots hide some of the terms, more digits would help no one.
        most = 1 + max(len(p.shown[1]) for p in self.parts if isinstance(p, Operand))
        needed = (for_products(own, n, digits) for own, n in self._sums() if len(own) <= most)
        shown = max(needed, default=digits)
        terms: list[Term] = [
            p.matrix(shown) if isinstance(p, Operand) else _sign(p, significant(shown))
            for p in self.parts
        ]
        return [*in_brackets(terms), maths(f"/{self.divisor}")] if self.divisor > 1 else terms

    def blocks(self, digits: Digits) -> list[Block]:
        working = [EQUALS, *self.numbers(digits)] if self.holds() else []
        rule, numbers = self.symbols(), [*working, EQUALS, self.result.matrix(digits)]
        # A break after the rule takes the least height, where the numbers then fit on one line.
        if characters(numbers) <= LINE < characters([*rule, *numbers]):
            return [Paragraph(self.told), Equation(rule), Equation(numbers)]
        return [Paragraph(self.told), Equation([*rule, *numbers])]


def _sign(part: float | str, digits: int) -> Math:
    return maths(part) if isinstance(part, str) else maths("@ ·", number(part, digits))
