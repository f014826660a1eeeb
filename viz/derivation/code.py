"""This file writes terms as Python. Of the user's text, only identifiers and quoted keys get in."""

from __future__ import annotations

import json
import keyword
import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple
from unicodedata import normalize

from autograd_core import Op, array_ops, ops

from ..algebra.slopes import spelt_out
from ..algebra.terms import COPIES, COUNT, GATHER, ONES, PRIMED, Term, in_order, signed, split
from ..algebra.writing import key_text
from .helpers import FOR_NUMBERS, HELPERS
from .lines import Lines
from .sizes import input_shapes

_TEST, _SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(6)  # how tightly Python binds
_MOST_DEFAULTS = 64  # a constant with more entries must be passed in
_INFIX = {
    "add": ("+", _SUM), "sub": ("-", _SUM), "div": ("/", _PRODUCT), "matmul": ("@", _PRODUCT),
    "matvec": ("@", _PRODUCT), "vecmat": ("@", _PRODUCT), "dot": ("@", _PRODUCT),
}  # fmt: skip
_TESTS = {ops.greater: (">", "<"), ops.at_least: (">=", "<="), ops.equals: ("==", "==")}
_IN_BOTH = "exp", "log", "sqrt", "sin", "cos", "tan", "tanh"
_IN_MATH = {name: f"math.{name}" for name in _IN_BOTH} | {"maximum": "max", "minimum": "min"}
_IN_NUMPY = *_IN_BOTH, "maximum", "minimum", "outer", "flip", "sum", "mean", "max", "sign"
_HELPER_NAMES = {"MSE": "mse", "½ squared error": "half_squared_error"}
_IMPORTS = {"math.": "import math", "np.": "import numpy as np"}
_RESERVED = {"np", "math", "gradients", "abs", "max", "min", "float", "map", "__debug__"}
_POSITIONAL = ["w", "x", "b", "y", "z"]  # other names have no order that a caller could foresee


class _Code(NamedTuple):
    text: str
    binding: int = _ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def _identifier(text: str) -> str:
    """Turn W⁽¹⁾ into W1, ŷ into y_hat, hₜ₋₁ into ht_1, and hₜ₊₁ into ht_plus_1."""
    text = normalize("NFKD", text.replace("⁽", "").replace("⁾", ""))
    words = {"\u0302": "_hat", "\u0304": "_bar", "\u0303": "_tilde", "+": "_plus_"}
    for mark, word in words.items():
        text = text.replace(mark, word)
    kept = "".join(c if f"a{c}".isidentifier() else "_" for c in normalize("NFKC", text))
    kept = re.sub("_+", "_", kept).strip("_")
    return kept if kept.isidentifier() else f"v{kept}"


class CodeWriter:
    """Its `module` is the source of a function `gradients`, and of the helpers that it calls."""

    def __init__(self, lines: Lines) -> None:
        gradients, of = lines.gradients, lines.gradient_of
        self._forward, self._gradients = lines.forward, gradients
        self._shapes = input_shapes(lines.output, lines.inputs)
        self._has_arrays = any(term.shape for term in self._forward)
        self._helpers = HELPERS if self._has_arrays else HELPERS | FOR_NUMBERS
        self._called: dict[str, None] = {}
        self._order = in_order(gradients.values())
        self._names: dict[Term, str] = {}
        self._taken = {*_RESERVED, *keyword.kwlist}
        self._taken |= {_helper_name(t) for t in (*self._forward, *self._order)} & {*self._helpers}
        self._taken |= {"sigmoid", "relu", "softplus", "checked", "check_targets"}  # called too
        named = [term for term in self._forward if term.name]
        for term in sorted(
            named, key=lambda t: (not _as_typed(t).isidentifier(), t.op is not None)
        ):
            self._name(term, _as_typed(term) if _as_typed(term).isidentifier() else _text_of(term))
        for term in self._order:
            if term in of and of[term].name:
                self._name(term, "d" + self._names[of[term]])
            elif term.name and term not in self._names:
                self._name(term, term.name.text.replace("δ", "delta"))

    def _name(self, term: Term, wish: str) -> None:
        stem = _identifier(wish)
        spares = (f"{stem}_{number}" if number > 1 else f"{stem}_" for number in count(1))
        free = stem if stem not in self._taken else next(s for s in spares if s not in self._taken)
        self._names[term] = free
        self._taken.add(free)

    def module(self) -> str:
        body = self._body()
        parameters = list(map(self._parameter, self._shapes))
        if set(parameters).issubset(_POSITIONAL):
            parameters.sort(key=_POSITIONAL.index)
        elif len(parameters) > 1:
            parameters.insert(0, "*")
        head = "\n".join(_wrapped("def gradients(", parameters, "):"))
        function = "\n".join([head, *(f"    {line}" if line else "" for line in body)])
        parts = [self._helpers[name].strip() for name in self._called] + [function]
        imports = [line for name, line in _IMPORTS.items() if name in "".join(parts)]
        parts[:0] = ["\n".join(imports)] if imports else []
        return "\n\n\n".join(parts) + "\n"

    def _parameter(self, term: Term) -> str:
        return self._names[term] + (f"={_literal(term.default)}" if _has_a_default(term) else "")

    def _body(self) -> list[str]:
        def lines(terms: Sequence[Term]) -> list[str]:
            return [f"{self._names[t]} = {self._definition(t).text}" for t in terms]

        used = {term for term in self._order if term.name and term.op is not None}
        forward = lines([term for term in self._forward if term in used])
        backward = lines([t for t in self._order if t in used and t not in self._forward])
        forward += self._target_checks()
        body = self._checks()
        body += ["# Forward pass", *forward, ""] if forward else []
        body += ["# Backward pass", *backward, "return {"]
        keys = set()
        for term, gradient in self._gradients.items():
            is_free = _as_typed(term) and term.typed not in keys
            key = term.typed if is_free else self._names[term]
            keys.add(key)
            quoted = f'"{key}"' if repr(key) == f"'{key}'" and '"' not in key else repr(key)
            body.append(f"    {quoted}: {self._number_or_array(gradient).text},")
        return [*body, "}"]

    def _checks(self) -> list[str]:
        """With other shapes, NumPy would broadcast, and give wrong gradients with no error."""
        shapes = {self._names[term]: shape for term, shape in self._shapes.items()}
        if not shapes:
            return []
        names = ", ".join(shapes) if len(shapes) > 1 else f"[{next(iter(shapes))}]"
        if not self._has_arrays:
            listed = f"({names})" if len(shapes) > 1 else names
            return [f"{names} = map(float, {listed})  # each is one number", ""]
        self._called["checked"] = None
        sizes = {
            n: ", ".join([n, *map(json.dumps, s)]) if s else f"{n}," for n, s in shapes.items()
        }
        pairs = [f"{name}=({own})" for name, own in sizes.items()]
        lines = _wrapped(f"{names} = checked(", pairs, ")")
        return ["# Each input, and the shape that it must have", *lines, ""]

    def _target_checks(self) -> list[str]:
        """The shortcut p − y holds only if each row of y adds up to 1."""
        losses = (t for t in self._forward if getattr(t.op, "name", "") == "cross-entropy")
        targets = [loss.operands[1] for loss in losses if loss.operands[1] in self._order]
        if targets:
            self._called["check_targets"] = None
        return [f"check_targets({self._code(target).text})" for target in targets]

    def _code(self, term: Term) -> _Code:
        return _Code(self._names[term]) if term.name else self._definition(term)

    def _number_or_array(self, term: Term) -> _Code:
        return _Code(repr(term.number)) if term.is_number and term.over == 1 else self._code(term)

    def _definition(self, term: Term) -> _Code:
        op, operands = term.op, term.operands
        if term.meaning is not None:
            return self._code(term.meaning)
        if op is ops.mul:
            return self._product(term)
        if op is ops.total:
            return self._sum(operands)
        if op in _TESTS:
            test = self._test(term)
            return _Code(f"1.0 * ({test})", _PRODUCT) if term.shape else _Code(f"float({test})")
        parts = [self._code(operand) for operand in operands]
        if op is ops.identity:
            return parts[0]
        if op is ops.neg:
            return _Code(f"-{parts[0].within(_SIGNED)}", _SIGNED)
        if op is ops.power:
            return _Code(f"{parts[0].within(_ATOM)} ** {parts[1].within(_SIGNED)}", _POWER)
        own = _helper_name(term)
        if own in _INFIX:
            sign, binding = _INFIX[own]
            left, right = parts[0].within(binding), parts[1].within(binding + 1)
            return _Code(f"{left} {sign} {right}", binding)
        if (arranged := self._arranged(term, parts)) is not None:
            return arranged
        return self._call(term, own, parts)

    def _call(self, term: Term, own: str, parts: Sequence[_Code]) -> _Code:
        functions = {name: f"np.{name}" for name in _IN_NUMPY} | {"abs": "abs"}
        functions |= {} if self._has_arrays else _IN_MATH
        if own in self._helpers:
            self._called[own] = None
        elif own not in functions:
            simpler = spelt_out(term.op, term.operands) if isinstance(term.op, Op) else None
            if simpler is None:
                called = term.settings["name"] if term.op == PRIMED else term.op.name
                raise ValueError(
                    f"the op {called!r} cannot be written as code, since its rules take only "
                    "floats: write them with operators and autograd_core's exp, log, sin, ..."
                )
            return self._code(simpler)
        settings = [
            f"{key}={setting!r}"
            for key, setting in term.settings.items()
            if setting is not None and setting is not False
        ]
        function = functions.get(own, own)
        return _Code(f"{function}({', '.join([*(part.text for part in parts), *settings])})")

    def _arranged(self, term: Term, parts: Sequence[_Code]) -> _Code | None:
        """Write the ops that NumPy has a notation of its own for."""
        op, settings, first = term.op, term.settings, parts[0].within(_ATOM)
        listed = ", ".join(part.text for part in parts)
        if op in (array_ops.linear, array_ops.batch_linear):
            x, bias = parts[1], "" if parts[2].text == "0" else f" + {parts[2].within(_PRODUCT)}"
            if op is array_ops.linear:
                return _Code(f"{first} @ {x.within(_SIGNED)}{bias}", _SUM)
            return _Code(f"{x.within(_PRODUCT)} @ {first}.T{bias}", _SUM)
        is_a_column = settings.get("axis") == 1 and term.operands[0].ndim == 1
        texts = {
            ONES: lambda: f"np.ones_like({listed})",
            COPIES: lambda: f"{first}[:, None]" if is_a_column else first,
            COUNT: lambda: first + _size(settings["axis"]),
            GATHER: lambda: f"np.array([{listed}])" + _reshaped(term),
            array_ops.transpose: lambda: f"{first}.T",
            array_ops.reshape: lambda: f"np.reshape({listed}, {_shape(term)})",
            array_ops.index: lambda: f"{first}[{key_text(settings['key'])}]",
            array_ops.scatter: lambda: f"scatter({listed}, np.s_[{key_text(settings['key'])}])",
            array_ops.stack: lambda: f"np.stack([{listed}])",
            array_ops.join: lambda: f"np.concatenate([{listed}], axis={settings['axis']})",
        }
        if op is array_ops.scatter:
            self._called["scatter"] = None
        return _Code(texts[op]()) if op in texts else None

    def _test(self, term: Term) -> str:
        is_turned = term.operands[0].is_number
        a, b = (self._code(operand).within(_SUM) for operand in term.operands)
        return f"{b} {_TESTS[term.op][1]} {a}" if is_turned else f"{a} {_TESTS[term.op][0]} {b}"

    def _sum(self, terms: Sequence[Term]) -> _Code:
        text = self._code(terms[0]).within(_SUM) if terms else "0"
        for sign, term in signed(terms[1:]):
            text += f" {sign} {self._code(term).within(_PRODUCT)}"
        return _Code(text, _SUM)

    def _product(self, term: Term) -> _Code:
        meant = [o if o.name or o.meaning is None else o.meaning for o in term.operands]
        times, over, factors = split(Term(ops.mul, meant))
        times, over = times * term.times, over * term.over
        text = "" if abs(times) == 1 and factors else _literal(abs(times))
        for factor in factors:
            if text and factor.is_a(*_TESTS):  # a number times True is that number
                text += f" * ({self._test(factor)})"
            elif text and factor.is_a(ops.div) and self._code(factor.operands[0]).text == "1":
                text += f" / {self._code(factor.operands[1]).within(_SIGNED)}"
            else:
                code = self._code(factor)
                first = code.within(_SIGNED if " @ " in code.text and factors[1:] else _PRODUCT)
                text += f" * {code.within(_SIGNED)}" if text else first
        text += f" / {_literal(over)}" if over != 1 else ""
        if factors or over != 1:
            return _Code(f"-{text}" if times < 0 else text, _PRODUCT)
        return _Code(f"-{text}", _SIGNED) if times < 0 else _Code(text)


def _wrapped(start: str, items: Sequence[str], end: str) -> list[str]:
    line = start + ", ".join(items) + end
    return [line] if len(line) <= 96 else [start, *(f"    {item}," for item in items), end]


def _as_typed(term: Term) -> str:
    """Namesakes such as x#1 and x#2 cannot both go by their label."""
    return "" if "#" in _text_of(term) and "#" not in term.typed else term.typed


def _text_of(term: Term) -> str:
    return term.name.text if term.name else ""


def _helper_name(term: Term) -> str:
    """Name the function that computes it. An op of the user's own has none, whatever its name."""
    if isinstance(term.op, str | None) or (isinstance(term.op, Op) and not term.op.is_built_in):
        return ""
    own: str = term.op.name
    if isinstance(term.op, Op) and term.op.is_wide:  # these share names with ops on arrays
        return ""
    return _HELPER_NAMES.get(own) or re.sub(r"\W", "_", own).lower()


def _has_a_default(term: Term) -> bool:
    return term.default is not None and term.size <= _MOST_DEFAULTS


def _literal(numbers: float | list[float]) -> str:
    if isinstance(numbers, list):
        return f"({', '.join(map(_literal, numbers))}{',' if len(numbers) == 1 else ''})"
    text = repr(float(numbers))
    return f'float("{text}")' if text[-1] in "fn" else text.removesuffix(".0")


def _size(axis: int | None) -> str:
    return ".size" if axis is None else f".shape[{axis}]"


def _shape(term: Term) -> tuple[int, ...]:
    """A vector, a row or a column can have any length."""
    return tuple(-1 if size == term.size != 1 else size for size in term.shape)


def _reshaped(term: Term) -> str:
    return f".reshape{term.shape}" if term.ndim == 2 else ""
