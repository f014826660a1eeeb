"""This file explains the signs in a derivation that school does not teach."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from autograd_core import Op

from ..algebra.terms import COPIES, ONES, Term, in_order
from ..algebra.writing import ALL_ONES, is_a_square, is_spread, sum_sign
from ..text.notation import Line, sentence

_INDICATOR = "1[…] is 1 where the test holds, and 0 elsewhere."
_MEANINGS: dict[object, Line] = {
    **dict.fromkeys(("greater", "at_least", "equals"), _INDICATOR),
    **dict.fromkeys((ONES, COPIES), sentence(ALL_ONES, " is an array of ones.")),
    "winners": "At a maximum, 1[…] marks the largest entry. Entries that tie share the 1.",
    "index": "An index in [ ] counts from 0.",
    "scatter": "scatter(G, [i]) is all zeros, but for G at the index i.",
    "convolve": "conv slides the kernel over its input with no flip, as neural nets do.",
    "flip": "flip turns a kernel end over end.",
    "dilate": "dilate puts zeros at the windows that the stride skipped.",
    "upsample": "upsample copies each entry over its pooling window, and gives 0 outside them.",
    "is_max": "mask is 1 at the first largest entry of each window, and 0 elsewhere.",
}
_SUMS = (
    "adds the rows together: one sum for each column.",
    "adds the columns together: one sum for each row.",
)


def legend(terms: Iterable[Term]) -> list[Line]:
    return list(dict.fromkeys(line for term in in_order(terms) for line in _meanings(term)))


def _meanings(term: Term) -> Iterator[Line]:
    own, axis = getattr(term.op, "name", term.op), term.settings.get("axis")
    has_a_matrix = any(operand.ndim == 2 for operand in term.operands)
    if own in _MEANINGS:
        yield _MEANINGS[own]
    if any(is_spread(operand, term) for operand in term.operands):
        yield _MEANINGS[ONES]
    if isinstance(term.op, Op) and has_a_matrix and any(o.ndim == 1 for o in term.operands):
        yield "Where a vector meets a matrix entry by entry, it is copied to every row."
    if own == "sum" and has_a_matrix and axis is None and is_a_square(term.operands[0]):
        yield "‖ ‖² of a matrix is the sum of its squared entries, the squared Frobenius norm."
    if own == "softmax" and has_a_matrix:
        yield "softmax works on each row."
    if own == "max_pool":
        yield f"maxpool takes the largest entry of each window of size {term.settings['size']}."
    if own == "sum" and has_a_matrix and axis is not None:
        yield sentence(sum_sign(term), " ", _SUMS[axis])
    if own in ("mean", "max", "min") and has_a_matrix and axis is not None:
        yield f"Along axis {axis}, there is one result for each {('column', 'row')[axis]}."
