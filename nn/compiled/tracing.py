"""Turns a rule of plain arithmetic into a JavaScript expression, by running it on symbols.

A rule that branches is run once for each outcome of its comparisons.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cache
from types import FunctionType, SimpleNamespace
from typing import Any

from autograd_core import Op

from ..randomness import uniform
from .recording import CompileError

_answers: ContextVar[list[bool]] = ContextVar("answers")  # to the comparisons still to come
_MOST_BRANCHES = 12


class _Unanswered(BaseException):
    """Carries a comparison that this run has no answer for."""


def written(thing: Any) -> str:
    if isinstance(thing, Code):
        return thing.text
    text = json.dumps(thing if isinstance(thing, bool) else float(thing)).removesuffix(".0")
    return f"({text})" if text[0] == "-" else text


def _form(template: str) -> Callable[..., Code]:
    return lambda *operands: Code(template.format(*map(written, operands)))


def _test(template: str) -> Any:
    def answer(*operands: Any) -> bool:
        if not _answers.get():
            raise _Unanswered(_form(template)(*operands).text)
        return _answers.get().pop(0)

    return answer


class Code:
    """A number that only the browser will know."""

    def __init__(self, text: str) -> None:
        self.text = text

    __add__, __radd__ = _form("({0}+{1})"), _form("({1}+{0})")
    __sub__, __rsub__ = _form("({0}-{1})"), _form("({1}-{0})")
    __mul__, __rmul__ = _form("({0}*{1})"), _form("({1}*{0})")
    __truediv__, __rtruediv__ = _form("({0}/{1})"), _form("({1}/{0})")
    __pow__, __rpow__ = _form("({0}**{1})"), _form("({1}**{0})")
    __neg__, __pos__, __abs__ = _form("(-{0})"), _form("{0}"), _form("Math.abs({0})")
    __lt__, __le__ = _test("{0}<{1}"), _test("{0}<={1}")
    __gt__, __ge__ = _test("{0}>{1}"), _test("{0}>={1}")
    __eq__, __bool__ = _test("{0}==={1}"), _test("{0}!==0")


_SAME_NAME = "exp expm1 log log1p sqrt sin cos tan".split()  # noqa: SIM905
_FUNCTIONS = {name: _form(f"Math.{name}({{}})") for name in _SAME_NAME}
# Twice as quick as Math.tanh, which is kept for near 0, where this would lose digits.
_FUNCTIONS["tanh"] = _form("(Math.abs({0})<0.02?Math.tanh({0}):1-2/(Math.exp(2*{0})+1))")
_FUNCTIONS |= {"fabs": _form("Math.abs({})"), "pow": _form("({}**{})")}
_TWINS: dict[Any, Any] = {getattr(math, name): twin for name, twin in _FUNCTIONS.items()}
_TWINS |= {math: SimpleNamespace(**vars(math) | _FUNCTIONS), uniform: _form("uniform({})")}


@cache
def _twin(thing: Any) -> Any:
    """The same bytecode, calling the twins of what it calls."""
    if isinstance(thing, Op):
        return _twin(thing.forward)
    if thing in _TWINS or not isinstance(thing, FunctionType):
        return _TWINS.get(thing, thing)
    used = {name: thing.__globals__.get(name) for name in thing.__code__.co_names}
    scope = {name: _twin(held) for name, held in used.items() if callable(held) or held is math}
    scope = thing.__globals__ | scope | {"int": _form("Math.trunc({})")}
    return FunctionType(thing.__code__, scope, None, thing.__defaults__, thing.__closure__)


def traced(rule: Any, *arguments: Any, answers: Sequence[bool] = ()) -> Any:
    """The expression for what `rule` returns, or a list of them if that is a sequence."""
    _answers.set(list(answers))
    try:
        result = _twin(rule)(*arguments)
        return list(map(written, result)) if isinstance(result, Sequence) else written(result)
    except _Unanswered as question:
        test = question.args[0]
    except TypeError as error:
        raise CompileError(f"the rule {rule.__qualname__} is not plain arithmetic") from error
    if len(answers) > _MOST_BRANCHES:
        raise CompileError(f"the rule {rule.__qualname__} loops on a number")
    yes, no = (traced(rule, *arguments, answers=[*answers, answer]) for answer in (True, False))
    if isinstance(yes, str):
        return f"({test}?{yes}:{no})"
    return [f"({test}?{one}:{other})" for one, other in zip(yes, no, strict=True)]
