"""Every way to write an op that an engine may accept, and the true value and slopes of each."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from inspect import getattr_static, isfunction
from typing import Any, NamedTuple

from autograd_core import BUILT_IN


class Spelling(NamedTuple):
    title: str  # such as "2 - a", where a and b stand for nodes
    method: str  # the method that Python calls for it
    op: str
    form: str  # a statement, with {0} and {1} for the operands and {name} for the result
    operands: str = "a"  # "a" for each node, and "2" for a plain number
    numbers: tuple[float, ...] = ()  # what that number may be, the simplest first
    is_optional: bool = False  # whether an engine may refuse it, though it has the method
    module: str = ""  # where to find it, if it is a plain function such as tanh(a)

    @property
    def must_return(self) -> bool:
        """A function or an add() that returns nothing may be meant for something else."""
        return self.op == "pow" or not self.is_optional

    def function(self, kind: type) -> Any:
        """The engine's own, or None."""
        found = getattr(sys.modules[self.module] if self.module else kind, self.method, None)
        return found if callable(found) else None

    def apply(self, *operands: Any) -> Any:
        return (self.function(object) if self.module else _compiled(self.form))(*operands)


@cache
def _compiled(form: str) -> Callable[..., Any]:
    names: dict[str, Any] = {}
    code = f"def apply(a, b=None): {form.format('a', 'b', name='y')}; return y"
    exec(compile(code, __file__, "exec"), names)
    return names["apply"]  # type: ignore[no-any-return]


def _spelling(
    code: str, method: str, op: str, numbers: tuple[float, ...] = (), is_optional: bool = False
) -> Spelling:
    """In `code`, {a} and {b} stand for nodes, and {n} for one of `numbers`."""
    holes = list(dict.fromkeys(re.findall("{(.)}", code)))
    form = code.format(**{hole: f"{{{place}}}" for place, hole in enumerate(holes)})
    form = "{name} = {0}; {name}" + form[3:] if "=" in form else "{name} = " + form
    title = code.format(a="a", b="b", n=numbers[0] if numbers else "")
    operands = "".join("2" if hole == "n" else "a" for hole in holes)
    return Spelling(title, method, _SYNONYMS.get(op, op), form, operands, numbers, is_optional)


_NUMBERS = (2, 3, -1, 1, 0, -4, 0.5, 1.37, -0.63, -2.19)
_SIGNS = {"mul": "*", "add": "+", "sub": "-", "truediv": "/"}

# Methods of one node. Those after the first line are judged by `_ELSEWHERE`, or else by their own
# values, since engines differ in the leak of a leaky ReLU and in the formula for GELU.
_FUNCTIONS = """
    relu tanh exp log sqrt sigmoid softplus sin cos tan abs neg ln
    sinh cosh atan log2 log10 square reciprocal
    leaky_relu leakyrelu lrelu elu selu gelu silu swish mish
""".split()  # noqa: SIM905
_ELSEWHERE: dict[str, Callable[[float], float]] = {
    "sinh": math.sinh, "cosh": math.cosh, "atan": math.atan, "log2": math.log2,
    "log10": math.log10, "square": lambda a: a * a, "reciprocal": lambda a: 1 / a,
}  # fmt: skip
_OF_TWO = ("add", "sub", "mul", "div", "pow", "maximum", "minimum")
_SYNONYMS = {"ln": "log", "truediv": "div", "leaky_relu": "lrelu"}


def spellings_for(kind: type) -> list[Spelling]:
    """All that is worth trying on this class. Of two with one method, the plainer comes first."""
    found = [_spelling(f"{{a}} {sign} {{b}}", f"__{name}__", name) for name, sign in _SIGNS.items()]
    found += [
        _spelling("{a} ** {n}", "__pow__", "pow", (3, 2, 4, 1, 0)),
        _spelling("{a} ** {n}", "__pow__", "pow", (-1, -2, -3), is_optional=True),
        _spelling("{a} ** {n}", "__pow__", "pow", (0.5, 1.5, 2.37, -0.63), is_optional=True),
        _spelling("{n} ** {a}", "__rpow__", "pow", (2, 3, 0.5, 1.37)),
        _spelling("{a} ** {b}", "__pow__", "pow", is_optional=True),
        _spelling("-{a}", "__neg__", "neg"),
        _spelling("+{a}", "__pos__", "identity"),
        _spelling("abs({a})", "__abs__", "abs"),
    ]
    for name, sign in _SIGNS.items():
        found.append(_spelling(f"{{a}} {sign} {{n}}", f"__{name}__", name, _NUMBERS))
        found.append(_spelling(f"{{n}} {sign} {{a}}", f"__r{name}__", name, _NUMBERS))
        found.append(_spelling(f"{{a}} {sign}= {{b}}", f"__i{name}__", name))
        found.append(_spelling(f"{{a}} {sign}= {{n}}", f"__i{name}__", name, _NUMBERS))
    own_names = {name.lower(): name for name in dir(kind)}  # so that ReLU is found too
    for name in _FUNCTIONS:
        method = own_names.get(name, name)
        is_static = isinstance(getattr_static(kind, method, None), staticmethod)
        spelling = _spelling(f"{{a}}.{method}({'{a}' if is_static else ''})", method, name)
        found.append(spelling._replace(title=f"a.{method}()"))
    for name in _OF_TWO:
        found.append(_spelling(f"{{a}}.{name}({{b}})", name, name, is_optional=True))
        found.append(_spelling(f"{{a}}.{name}({{n}})", name, name, (2, 3, -1), is_optional=True))
    return found + _plain_functions(kind.__module__)


def _plain_functions(module: str) -> list[Spelling]:
    """Those that are written beside the class, and are named like an op."""
    found = []
    for name, function in getattr(sys.modules.get(module), "__dict__", {}).items():
        op = name.lower()
        if op in (*_FUNCTIONS, *_OF_TWO) and isfunction(function) and function.__module__ == module:
            code = name + ("({a}, {b})" if op in _OF_TWO else "({a})")
            found.append(_spelling(code, name, op, is_optional=True)._replace(module=module))
    return found


def is_fair(spelling: Spelling, numbers: Sequence[float]) -> bool:
    """Whether right engines agree here: far from a kink, a pole and the edge of the floats."""
    op, first = spelling.op, numbers[0]
    if max(map(abs, numbers)) > 1000:
        return False
    if op in ("add", "sub", "mul", "neg", "identity"):
        return True
    if op in ("tanh", "exp", "sigmoid", "sin", "cos", "relu"):
        return abs(first) < 9 and (op != "relu" or first != 0)
    if op in ("maximum", "minimum"):
        return first != numbers[1]
    if op == "div":
        return abs(numbers[1]) >= 0.05
    if op == "pow":
        is_whole_power = spelling.operands == "a2" and numbers[1] in (1, 2, 3, 4)
        return is_whole_power or abs(first) >= 0.05
    return 0.05 <= abs(first) < 9


def value_and_slopes(
    spelling: Spelling, numbers: Sequence[float], own_value: Callable[[float], float]
) -> tuple[float, list[float]]:
    """The true result, and its slope for each operand that is a node."""
    if op := BUILT_IN.get(spelling.op):
        out = op.forward(*numbers)
        rules = zip(op.partials, spelling.operands, strict=True)
        return out, [rule(out, *numbers) for rule, operand in rules if operand == "a"]
    f, a, h = _ELSEWHERE.get(spelling.op, own_value), numbers[0], numbers[0] / 100
    return f(a), [(8 * (f(a + h) - f(a - h)) - f(a + 2 * h) + f(a - 2 * h)) / (12 * h)]
