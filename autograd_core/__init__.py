"""Scalar automatic differentiation.

To see how it works, read `ops.py` (the formula sheet), `value.py` (a node) and `backward.py`
(the chain rule), in that order. The rest is built on those three.
"""

from .backward import Step, steps
from .custom import define_op
from .derivatives import gradients, tangents
from .errors import NumericError
from .gradcheck import gradcheck
from .ops import cos, exp, log, maximum, minimum, relu, sigmoid, sin, softplus, sqrt, tan, tanh
from .parser import parse
from .paths import paths
from .tokens import FormulaError
from .value import Value, affine, total

__all__ = [
    "FormulaError", "NumericError", "Step", "Value", "affine", "cos", "define_op", "exp",
    "gradcheck", "gradients", "log", "maximum", "minimum", "parse", "paths", "relu", "sigmoid",
    "sin", "softplus", "sqrt", "steps", "tan", "tangents", "tanh", "total",
]  # fmt: skip
