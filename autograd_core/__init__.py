"""This package is the engine: automatic differentiation, one number at a time.

To see how it works, read `ops.py` (the formula sheet), `value.py` (a node) and `backward.py`
(the chain rule), in that order. The rest is built on those three, and `array.py` comes next.
"""

import sys
import warnings

from . import array_ops, naming, ops
from .analysis.derivatives import gradients, require_values, tangent_steps, tangents
from .analysis.gradcheck import gradcheck
from .analysis.paths import paths
from .analysis.rerun import rerun
from .array import Array, as_entry, as_operand, concatenate, linear, values_of
from .array_op import ArrayCall, ArrayGroup, ArrayOp, ArrayRule
from .backward import Step, backpropagate, steps, topological_order
from .errors import NumericError
from .extending import numpy_functions  # noqa: F401 (it adds two methods to Array)
from .extending.custom import FloatOnlyError, define_op
from .extending.rebuilding import edges_over, make_node, operands_as_seen
from .extending.stand_in import StandIn
from .formulas.parser import parse
from .formulas.tokens import FormulaError, spelling
from .formulas.values import parse_number, parse_values
from .groups import Group, close_group, current_group, group, open_group
from .op import BUILT_IN, Op
from .ops import cos, exp, log, maximum, minimum, relu, sigmoid, sin, softplus, sqrt, tan, tanh
from .support import shapes
from .support.checks import kind_of, to_float
from .support.collector import gc_paused
from .support.conveniences import number_of
from .support.loading import hidden_by_own_file, on_first_use
from .support.shapes import ShapeError
from .value import Operand, Value, affine, total

# A package that is hidden never runs, and so cannot say so itself.
for _message in filter(None, map(hidden_by_own_file, ("nn", "viz", "demos"))):
    warnings.warn(_message, stacklevel=2)

# A pickle names the module of each class in it, and these two once lay at the top.
for _name in ("gradcheck", "paths"):
    sys.modules[f"{__name__}.{_name}"] = sys.modules[f"{__name__}.analysis.{_name}"]

__all__ = [
    "Array", "FormulaError", "NumericError", "ShapeError", "Step", "Value", "affine",
    "concatenate", "cos", "define_op", "exp",
    "gradcheck", "gradients", "group", "log", "maximum", "minimum", "parse", "paths", "relu",
    "rerun", "sigmoid", "sin", "softplus", "sqrt", "steps", "tan", "tangents", "tanh",
    "topological_order", "total",
]  # fmt: skip

# For code that is built on the engine, as `nn` and `viz` are.
__all__ += [
    "BUILT_IN",
    "ArrayCall",
    "ArrayGroup",
    "ArrayOp",
    "ArrayRule",
    "FloatOnlyError",
    "Group",
    "Op",
    "Operand",
    "StandIn",
    "array_ops",
    "as_entry",
    "as_operand",
    "backpropagate",
    "close_group",
    "current_group",
    "edges_over",
    "files",
    "gc_paused",
    "kind_of",
    "linear",
    "make_node",
    "naming",
    "number_of",
    "on_first_use",
    "open_group",
    "operands_as_seen",
    "ops",
    "parse_number",
    "parse_values",
    "require_values",
    "shapes",
    "spelling",
    "tangent_steps",
    "to_float",
    "values_of",
]  # fmt: skip
