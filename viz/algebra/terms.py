"""A `Term` is a formula with a shape and no numbers. The op tables' rules run on it unchanged.

What the rules build is tidied only as a person would: factors of 1 drop out, constants gather at
the front of a product, and like terms are added up.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from math import gcd, prod
from typing import Any

from autograd_core import Array, ArrayCall, ArrayOp, Op, array_ops, ops, shapes

from ..text.notation import Math

# These ops exist only in terms.
ONES = "ones"  # as many as its operand has entries
COPIES = "copies"  # a row or a column, which broadcasting copies to fill a matrix
COUNT = "count"  # the number of entries, rows or columns of an array
GATHER = "gather"  # an array of its operands, which are single numbers
PRIMED = "primed"  # a slope that is written as g′(z)


class Term(Array):
    """A Term is an input, which has no `op`, or an op on other terms. A single number has shape ().

    A product is `times` / `over` × its operands, so a constant is a product of nothing. A term that
    has a name is written by that name, and nothing looks inside it.
    """

    entries, label, source = [], "", None
    name: Math | None = None
    typed = ""  # the name as its user typed it
    meaning: Term | None = None  # what a term such as g(z) or g′(z) stands for
    default: Any = None  # the numbers of an input that is a constant
    is_a_layers_sum = False
    times = over = 1.0

    def __init__(
        self,
        op: Any,
        operands: Sequence[Term] = (),
        shape: tuple[int, ...] = (),
        settings: dict[str, Any] | None = None,
    ) -> None:
        self.op, self.operands, self.settings = op, tuple(operands), settings or {}
        self.shape = tuple(Size(size, self, axis) for axis, size in enumerate(shape))
        self.counts: dict[int | None, Term] = {}
        self.slopes: dict[int, Term] = {}  # by operand, for an op that works entry by entry
        self.measure()

    def measure(self) -> None:
        """Count the ops and names that it takes to write it."""
        self.length: int = 1 + sum(1 if part.name else part.length for part in self.parts)

    @property
    def parts(self) -> tuple[Term, ...]:
        """These are the operands that its formula shows."""
        return () if self.op == ONES else self.operands

    @property
    def size(self) -> int:
        return Size(prod(self.shape), self, None) if self.shape else 1

    @property
    def is_number(self) -> bool:
        return self.is_a(ops.mul) and not self.operands

    @property
    def number(self) -> float:
        return self.times / self.over

    def is_a(self, *kinds: Any) -> bool:
        """Say whether it is written out as one of these ops."""
        return not self.name and self.op in kinds

    def key(self) -> Hashable:
        """Give something that is equal for terms that read the same."""
        if self.name or self.op is None:
            return self
        keys = tuple(operand.key() for operand in self.operands)
        return self.op, self.times, self.over, repr(self.settings), self.shape, keys

    def __truediv__(self, other: Any) -> Array:
        if isinstance(other, Size):
            return product(Term(ops.div, [constant(1), other.term()]), self)
        return super().__truediv__(other)

    def __repr__(self) -> str:
        return f"<term {self.name.text if self.name else self.op}>"

    @staticmethod
    def apply(op: ArrayOp, operands: Sequence[Any], settings: Any, forward: Any = None) -> Term:
        """Every operator and every array op comes here, in place of computing anything."""
        if op.form == "slope":
            slope: Term = operands[0].slopes[settings.get("position", 0)]
            return slope
        return applied_to_arrays(op, list(map(as_term, operands)), settings)


def applied_to_arrays(op: ArrayOp, terms: Sequence[Term], settings: Any) -> Term:
    first = terms[0]
    if op is array_ops.entrywise:
        return applied(settings["op"], terms)
    if op is array_ops.copies:
        times, over, factors = split(first)
        arrays = [factor for factor in factors if factor.shape and not factor.is_a(ONES)]
        if arrays and terms[1].ndim == 2 and settings["axis"] is not None:
            line = (first.size, 1) if settings["axis"] else (1, first.size)
            arrays = [Term(COPIES, [scaled(1, 1, arrays)], line, settings)]
        factors = [factor for factor in factors if not factor.shape] + arrays
        return product(scaled(times, over, factors), ones(terms[1]))
    if op is array_ops.transpose and first.is_a(op):
        return first.operands[0]
    if op is array_ops.transpose and first.is_a(array_ops.matmul) and first.operands[0].is_a(op):
        return as_term(first.operands[1].T @ first.operands[0].T)  # (Aᵀ B)ᵀ is Bᵀ A
    shape = _shape_from(op, terms, settings)
    if op.form not in ("product", "transpose", "sum") and op is not array_ops.index:
        return Term(op, terms, shape, settings)
    splits = list(map(split, terms))  # these ops let constants pass
    means = [f for _, _, own in splits for f in own if _is_one_over_a_count(f) and own[1:]]
    bare = [scaled(1, 1, [f for f in own if f not in means]) for _, _, own in splits]
    whole = Term(op, bare, shape, settings)
    return scaled(prod(s[0] for s in splits), prod(s[1] for s in splits), [*means, whole])


def _is_one_over_a_count(term: Term) -> bool:
    """A mean's 1/n goes to the front, as a constant does."""
    return term.is_a(ops.div) and term.operands[0].is_number and term.operands[1].op == COUNT


class Size(int):
    """A rule that divides by a Size gets the letter n, so that it holds for any batch."""

    of: Term
    axis: int | None

    def __new__(cls, size: int, of: Term, axis: int | None) -> Size:
        made = super().__new__(cls, size)
        made.of, made.axis = of, axis
        return made

    def __gt__(self, other: int) -> bool:
        """A rule asks this so as not to divide by 1, but a batch of one row may have more later."""
        return (other == 1 and self.of.ndim == 2) or super().__gt__(other)

    def __floordiv__(self, columns: int) -> int:
        return self.of.shape[0] if self.of.ndim == 2 else 1

    def term(self) -> Term:
        array = _shaped_like(self.of)
        count = Term(COUNT, [array], (), {"axis": self.axis})
        return array.counts.setdefault(self.axis, count)


def _shape_from(op: ArrayOp, operands: Sequence[Term], settings: Any) -> tuple[int, ...]:
    a, b = operands[0].shape, operands[-1].shape
    if op.form == "product":
        return a + b if op is array_ops.outer else a[:-1] + b[1:]
    blanks = [Array.of(term.shape, [1.0] * term.size) for term in operands]
    return shapes.flattened(op.forward(*blanks, **settings))[0]


def _shaped_like(term: Term) -> Term:
    """Find the simplest term that is sure to have the same shape."""
    while not term.name and isinstance(term.op, Op):
        if not (alike := [operand for operand in term.operands if operand.shape == term.shape]):
            break
        term = alike[0]
    return term


def common_shape(terms: Sequence[Term]) -> tuple[int, ...]:
    arrays = [term for term in terms if term.shape]
    return shapes.common_shape(arrays, "") if arrays else ()


def symbol(name: Math, shape: tuple[int, ...] = ()) -> Term:
    term = Term(None, (), shape)
    term.name = name
    return term


def as_built(call: ArrayCall, operands: Sequence[Term]) -> Term:
    """Give the term of a recorded op, with nothing tidied."""
    if call.op is array_ops.entrywise:
        return Term(call.settings["op"], operands, call.result.shape)
    return Term(call.op, operands, shapes.shape_of(call.result), dict(call.settings))


def constant(number: float) -> Term:
    return scaled(number, 1, [])


def as_term(operand: Any) -> Term:
    return operand if isinstance(operand, Term) else constant(operand)


def ones(like: Term) -> Term:
    return Term(ONES, [_shaped_like(like)], like.shape) if like.shape else constant(1)


def applied(op: Op, terms: Sequence[Term]) -> Term:
    """Apply a scalar op, entry by entry if there is an array among the terms."""
    first, last = terms[0], terms[-1]
    if op is ops.mul:
        return product(*terms)
    if op is ops.neg:
        return product(constant(-1), first)
    if op is ops.div:
        return _quotient(first, last)
    if op.form == "sum" and all(term.is_number for term in terms):
        return constant(op(*(term.number for term in terms)))
    if op is ops.power and last.is_number and last.number in (0, 1):
        return first if last.number else ones(first)
    if op is ops.power and last.is_number and last.number == 2 and first.is_a(ops.sqrt):
        return first.operands[0]
    return Term(op, terms, common_shape(terms))


def split(term: Term) -> tuple[float, float, list[Term]]:
    """Take a term apart into `times`, `over` and its other factors."""
    if term.is_a(ops.neg):
        times, over, factors = split(term.operands[0])
        return -times, over, factors
    if term.is_a(ops.div) and term.operands[1].is_number and term.operands[1].times:
        times, over, factors = split(term.operands[0])
        return times * term.operands[1].over, over * term.operands[1].times, factors
    if not term.is_a(ops.mul):
        return 1.0, 1.0, [term]
    times, over, factors = term.times, term.over, []
    for own_times, own_over, own in map(split, term.operands):
        times, over = times * own_times, over * own_over
        factors += own
    return times, over, factors


def scaled(times: float, over: float, factors: Sequence[Term]) -> Term:
    if (times / over).is_integer():
        times, over = times / over, 1.0
    divisor = gcd(int(times), int(over)) if times % 1 == over % 1 == 0 else 1
    times, over = (-times if over < 0 else times) / divisor, abs(over) / divisor
    if times == over and len(factors) == 1:
        return factors[0]
    whole = Term(ops.mul, factors, common_shape(factors))
    whole.times, whole.over = times, over
    return whole


def product(*terms: Term) -> Term:
    """Multiply entry by entry. Factors keep their order, but single numbers go before arrays."""
    times, over, factors = split(Term(ops.mul, terms))
    kept: list[Term] = []
    for factor in sorted(factors, key=lambda factor: bool(factor.shape)):
        if kept and kept[-1] is factor:
            kept[-1] = applied(ops.power, [factor, constant(2)])
        elif not factor.is_a(ONES):
            kept.append(factor)
    for factor in factors:  # ones stay only where nothing else gives the product its shape
        whole = [other for other in kept if not other.is_a(COPIES)]
        if factor.is_a(ONES) and common_shape([*whole, factor]) != common_shape(whole):
            kept.append(factor)
    return scaled(times, over, kept)


def _quotient(top: Term, bottom: Term) -> Term:
    times, over, above = split(top)
    divisor, multiplier, below = split(bottom)
    if not divisor:
        return Term(ops.div, [top, bottom], common_shape([top, bottom]))
    if below:
        top, bottom = scaled(1, 1, above), scaled(1, 1, below)
        if top.is_a(ops.div) and top.operands[1].key() == bottom.key():  # a / b / b
            top, bottom = top.operands[0], applied(ops.power, [bottom, constant(2)])
        above = [Term(ops.div, [top, bottom], common_shape([top, bottom]))]
    return scaled(times * multiplier, over * divisor, above)


def added(terms: Iterable[Term]) -> Term:
    """Add up terms of one shape. Like terms become one, and zeros drop out."""
    alike: dict[Hashable, tuple[float, float, list[Term]]] = {}
    each = (own for term in terms for own in (term.operands if term.is_a(ops.total) else [term]))
    for times, over, factors in map(split, each):
        key = over, *(factor.key() for factor in factors)
        alike[key] = (times + alike[key][0] if key in alike else times), over, factors
    kept = [scaled(*parts) for parts in alike.values() if parts[0]] or [constant(0)]
    return kept[0] if len(kept) == 1 else Term(ops.total, kept, common_shape(kept))


def signed(terms: Iterable[Term]) -> Iterator[tuple[str, Term]]:
    """Give each term of a sum with the sign that goes before it, so that none reads + −x."""
    for term in terms:
        times, over, factors = split(term)
        yield ("-", scaled(-times, over, factors)) if times < 0 else ("+", term)


def is_constant(term: Term) -> bool:
    """Say whether it is a number, or an array that is filled with one."""
    return all(factor.is_a(ONES) for factor in split(term)[2])


def is_zero(term: Term) -> bool:
    return not split(term)[0]


def in_order(roots: Iterable[Term]) -> list[Term]:
    """List every term in the roots, each after its operands, from left to right."""
    done: dict[Term, None] = {}
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        term, is_ready = waiting.pop()
        if is_ready:
            done[term] = None
        elif term not in done:
            inner = [*term.operands, term.meaning] if term.meaning is not None else term.operands
            waiting += [(term, True), *((each, False) for each in reversed(inner))]
    return list(done)
