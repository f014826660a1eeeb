"""This is the backward pass on terms: the chain rule, with a name for each part that is shared."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from math import inf
from typing import Any

from autograd_core import ArrayCall, Op, array_ops, ops

from ..algebra.slopes import primed, slope_of
from ..algebra.terms import (
    COUNT,
    GATHER,
    Term,
    added,
    constant,
    in_order,
    is_zero,
    ones,
    product,
)
from ..text.notation import DOTS, Math

_SHORT = 4  # a gradient such as 2(a − y) is easier to repeat than to look up
LONGEST = 50  # ops and names in a line
_PRODUCTS = array_ops.matvec, array_ops.vecmat, array_ops.matmul
_WEIGHTED_SUMS = array_ops.linear, array_ops.batch_linear


class Backward:
    """This has the gradient of each term between `output` and the `wanted` ones.

    `stages` has those that got a line of their own, and that later lines refer to by name. Their
    names are still to be chosen. With `longest`, all is written out until it is that long.
    """

    def __init__(self, output: Term, wanted: Collection[Term], longest: float = 0) -> None:
        self._wanted, self._longest = wanted, longest
        order = in_order([output])
        self.needed = set(wanted)
        self._users: dict[Term, list[Term]] = defaultdict(list)
        for term in order:
            for operand in term.operands:
                self._users[operand].append(term)
            if not self.needed.isdisjoint(term.operands):
                self.needed.add(term)
        self.stages: dict[Term, Term] = {}
        self.gradients = {term: product(constant(0), ones(term)) for term in wanted}
        shares = defaultdict(list, {output: [ones(output)]})
        nameless: dict[Term, Term] = {}  # the terms that have a stage but no name, by stage
        for term in reversed(order):
            if term not in shares or is_zero(gradient := _sum_of(shares[term][::-1], term)):
                continue
            if term.name and term.op and gradient in nameless:  # one line does for both
                self.stages[term] = self.stages.pop(nameless.pop(gradient))
            elif term is not output and self._is_a_stage(term, gradient):
                self.stages[term] = stage = Term(ops.identity, [gradient], term.shape)
                stage.name = DOTS
                nameless |= {} if term.name else {stage: term}
                gradient = gradient if gradient.is_number else stage
            self.gradients[term] = gradient
            for operand, share in self._shares(term, gradient):
                shares[operand].append(share)

    def _is_a_stage(self, term: Term, gradient: Term) -> bool:
        if term.op is None:
            return False
        length = 1 if gradient.name else gradient.length
        if self._longest:
            return length > self._longest
        if term in self._wanted or term.is_a_layers_sum:
            return True
        if term.name:  # an activation's gradient is part of its layer's δ
            is_an_activation = len(term.operands) == 1 and term.operands[0].is_a_layers_sum
            return not is_an_activation or length > LONGEST // 4
        is_shared = len(self.needed.intersection(term.operands)) > 1
        return length > (_SHORT if is_shared else LONGEST // 2)

    def _shares(self, term: Term, upstream: Term) -> Iterator[tuple[Term, Term]]:
        for position, operand in enumerate(term.operands):
            if operand not in self.needed:
                continue
            if position == 0 and (shortcut := self._shortcut(term)):
                yield operand.operands[0], shortcut(upstream, term, *term.operands)
            else:
                yield operand, self._share(term, position, upstream)

    def _shortcut(self, loss: Term) -> Callable[..., Term] | None:
        """Find the rule that goes straight to the logits, if nothing else needs ∂L/∂p."""
        p = loss.operands[0]
        rule = getattr(loss.op, "shortcuts", {}).get(getattr(p.op, "name", None))
        return rule.formula if rule and len(self._users[p]) == 1 and p not in self._wanted else None

    def _share(self, term: Term, position: int, upstream: Term) -> Any:
        if term.op == GATHER:
            key = divmod(position, term.shape[1]) if term.ndim == 2 else (position,)
            return upstream[key]
        if isinstance(term.op, Op) or term.op is array_ops.mapped:
            term.slopes[position] = self._slope(term, position)
        call = ArrayCall(term.op, term.operands, term.settings, term)
        if isinstance(term.op, Op):
            call = call._replace(op=array_ops.entrywise, settings={"op": term.op})
        return call.share(position, upstream)

    def _slope(self, term: Term, position: int) -> Term:
        first = term.operands[0]
        if term.meaning is not None:
            slope: Term | None = Backward(term.meaning, [first], inf).gradients[first]
        else:
            slope = slope_of(term.op, position, term, term.operands)
            is_an_activation = term.op.is_unary and first.is_a_layers_sum
            if slope is not None and not (is_an_activation and term.op.form == "function"):
                return slope
        letter = primed(term.settings.get("name") or term.op.symbol, position, term.operands)
        letter.meaning, letter.settings["is_open"] = slope, term.meaning is None
        return letter


def layer_sums(output: Term) -> list[Term]:
    """List each W x + b, from the inputs on. The textbooks call it z, and its gradient δ."""
    order = in_order([output])
    whole = {o for term in order if term.op not in (ops.add, ops.sub) for o in term.operands}
    with_products, found = set[Term](), []
    for term in order:
        is_a_sum = term.op is ops.add and not with_products.isdisjoint(term.operands)
        if term.op in _WEIGHTED_SUMS or (is_a_sum and (term.name or term in whole)):
            found.append(term)
        elif is_a_sum or term.is_a(*_PRODUCTS):
            with_products.add(term)
    return found


def _sum_of(shares: Sequence[Term], term: Term) -> Term:
    """Add up the shares. An array whose entries were all used one by one gets them as a list."""
    entries = defaultdict(list)
    for share in shares:
        if not share.is_a(array_ops.scatter) or share.operands[0].shape:
            return added(shares)
        entries[share.settings["key"]].append(share.operands[0])
    if len(entries) < term.size:
        return added(shares)
    return Term(GATHER, [added(entries[key]) for key in sorted(entries)], term.shape)


def name_shared(roots: Sequence[Term], short: int, name_for: Callable[[Term], Math]) -> None:
    """Name each term that is too long for a line, or is longer than `short` and is used twice."""
    order = in_order(roots)
    uses = Counter(part for term in order for part in term.parts)
    # A term that is all of a line has that line's name.
    whole_lines = {*roots, *(t.operands[0] for t in order if t.name and t.op is ops.identity)}
    for term in order:
        term.measure()
        is_long = term.length > (short if uses[term] > 1 else LONGEST)
        is_a_line = term in whole_lines and uses[term] <= 1
        if not term.name and ((is_long and not is_a_line) or term.op == COUNT):
            term.name = name_for(term)


def chains(output: Term, ends: Collection[Term]) -> dict[Term, list[tuple[Term, bool]]]:
    """For each of `ends`, list the next of them on each way to the output, and say whether it can
    also be reached by way of another."""
    above: dict[Term, dict[Term, None]] = defaultdict(dict)
    beyond: dict[Term, set[Term]] = {}
    found = {}
    for term in reversed(in_order([output])):
        if term in ends:
            further = set[Term]().union(*(beyond[user] for user in above[term]))
            found[term] = [(user, user in further) for user in reversed(above[term])]
            beyond[term] = further.union(above[term])
        for operand in term.operands:
            above[operand] |= {term: None} if term in ends else above[term]
    return found
