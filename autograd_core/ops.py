"""The formula sheet: every op with its forward function and its local partial derivatives.

Each derivative is stated here and nowhere else. `out` is the op's own result. At a kink the
slope is PyTorch's.
"""

import math
import operator
from typing import Any

from .op import Op


def _sigmoid(a: float) -> float:
    small = math.exp(-abs(a))  # never overflows, as exp(-a) would
    return (1.0 if a >= 0 else small) / (1 + small)


def _softplus(a: float) -> float:
    return (0.0 if a <= 0 else a) + math.log1p(math.exp(-abs(a)))


def _affine(terms: list[Any]) -> Any:
    count = len(terms) // 2  # the terms are: weights, as many inputs, the bias
    return sum(map(operator.mul, terms, terms[count:-1]), terms[-1])


def _affine_partials(out: Any, terms: list[Any]) -> list[Any]:
    count = len(terms) // 2  # a weight's slope is its input, and an input's is its weight
    return [*terms[count:-1], *terms[:count], 1.0]


# fmt: off
add = Op("add", operator.add, lambda out, a, b: 1.0, lambda out, a, b: 1.0, symbol="+")
sub = Op("sub", operator.sub, lambda out, a, b: 1.0, lambda out, a, b: -1.0, symbol="−")
mul = Op("mul", operator.mul, lambda out, a, b: b, lambda out, a, b: a, symbol="·")
div = Op("div", operator.truediv, lambda out, a, b: 1 / b, lambda out, a, b: -a / b / b,
         symbol="/", domain="a divisor other than 0")
power: Op = Op("pow", math.pow,
               lambda out, a, b: b * a ** (b - 1) if a or b else 0.0,   # 0⁰ is the constant 1
               lambda out, a, b: out * log(a) if a or b <= 0 else 0.0,  # 0ᵇ stays 0 for b > 0
               symbol="^",
               domain="a whole exponent for a negative base, and none below 0 for base 0")
neg = Op("neg", operator.neg, lambda out, a: -1.0, symbol="−")
identity = Op("identity", operator.pos, lambda out, a: 1.0)

exp = Op("exp", math.exp, lambda out, a: out)
log: Op = Op("log", math.log, lambda out, a: 1 / a, symbol="ln", domain="a number above 0")
sqrt = Op("sqrt", math.sqrt, lambda out, a: 1 / (2 * out), symbol="√", domain="0 or more")
sin: Op = Op("sin", math.sin, lambda out, a: cos(a))
cos: Op = Op("cos", math.cos, lambda out, a: -sin(a))
tan = Op("tan", math.tan, lambda out, a: 1 + out * out)

tanh = Op("tanh", math.tanh, lambda out, a: 1 - out * out)
sigmoid = Op("sigmoid", _sigmoid, lambda out, a: out * (1 - out), symbol="σ")
softplus = Op("softplus", _softplus, lambda out, a: sigmoid(a))

# At 0, ReLU and abs have slope 0, and leaky ReLU has its leak. A tie splits the gradient.
relu = Op("relu", lambda a: 0.0 if a <= 0 else a, lambda out, a: 1.0 if a > 0 else 0.0,
          symbol="ReLU")
leaky_relu = Op("leaky_relu", lambda a, leak: a if a > 0 else leak * a,
                lambda out, a, leak: 1.0 if a > 0 else leak,
                lambda out, a, leak: 0.0 if a > 0 else a, symbol="LeakyReLU")
absolute = Op("abs", math.fabs, lambda out, a: 1.0 if a > 0 else -1.0 if a < 0 else 0.0)
maximum = Op("maximum", lambda a, b: a if a > b else b,
             lambda out, a, b: 1.0 if a > b else 0.0 if a < b else 0.5,
             lambda out, a, b: 1.0 if b > a else 0.0 if b < a else 0.5, symbol="max")
minimum = Op("minimum", lambda a, b: a if a < b else b,
             lambda out, a, b: 1.0 if a < b else 0.0 if a > b else 0.5,
             lambda out, a, b: 1.0 if b < a else 0.0 if b > a else 0.5, symbol="min")

total = Op("total", lambda terms: sum(terms, 0.0),
           all_partials=lambda out, terms: (1.0,) * len(terms), symbol="Σ")
affine = Op("affine", _affine, all_partials=_affine_partials)
# fmt: on
