"""A practice question on arrays does not give its answer away."""

import re

import nn
from autograd_core import Array
from viz import explain

from ..matrix_graphs import numbers
from ..reading import questions


def words(html):
    return re.sub("<.*?>", "", html)


def test_the_hint_at_a_loss_says_what_to_differentiate():
    z = Array([0.37, 0.81, -0.4], "z")
    [question] = questions(explain(nn.mse(z, [1, 0, 0]).named("L")))
    hint = words(question["otherwise"])
    assert hint.startswith("Differentiate") and f"{abs(question['right'][0]):.2g}" not in hint


def test_a_kernels_shape_is_to_be_worked_out_from_the_others():
    X, K = Array(numbers(0, 7, 7), "X"), Array(numbers(1, 2, 3), "K", parameter=True)
    asked = questions(explain((nn.convolve(X, K).named("Z") ** 2).sum()))
    [given] = [words(q["given"]) for q in asked if tuple(q.get("shape", ())) == (2, 3)]
    assert "7 × 7" in given and "6 × 5" in given and "2 × 3" not in given
