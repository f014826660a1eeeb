"""`parse` builds a graph from a formula as a student would type it. It is never run as Python."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, overload

from .. import ops
from ..array import Array, as_operand, values_of
from ..array_op import ArrayGroup
from ..backward import topological_order
from ..naming import AutomaticName, automatic_names
from ..op import Op
from ..support.shapes import flattened
from ..value import Operand, Value
from .arrays import ARRAY_FUNCTIONS, Factor, called, multiplied, norm
from .reader import CLOSERS, ENDS, MAX_NESTING, Reader
from .tokens import PRODUCT_SIGNS, FormulaError, Token, folded, spelling

MAX_LENGTH = 100_000

_NOT_CALLED: tuple[Op, ...] = (ops.add, ops.sub, ops.mul, ops.div, ops.power, ops.neg, ops.identity)
_NOT_CALLED += (ops.equals, ops.greater, ops.at_least)
_NAMED = [
    op for op in vars(ops).values() if isinstance(op, Op) and op.partials and op not in _NOT_CALLED
]
FUNCTIONS = {name.lower(): op for op in _NAMED for name in (op.name, op.symbol)}
_CONSTANTS = {"e": math.e, "pi": math.pi, "π": math.pi}
_SUBSCRIPTED = re.compile(r".+?[₀-₉](?=[^\W_₀-₉ₐ-ₜᵢ-ᵪⱼ])|.+")  # w₁x₁ has two
# These are the tokens of W⊤, W.T, W^T, W^⊤, W^{T} and Wᵀ.
_TRANSPOSES = [["⊤"], [".", "T"], ["^", "T"], ["^", "⊤"], ["^", "{", "T", "}"], ["ᵀ", "", "T", ""]]

Functions = Iterable[Callable[..., Any]]
Missing = Callable[[str], Any] | None


@overload
def parse(
    formula: str, values: Mapping[str, Operand] | None = None, functions: Functions = ()
) -> Value: ...
@overload
def parse(
    formula: str, values: Mapping[str, Any], functions: Functions = (), missing: Missing = None
) -> Any: ...
def parse(
    formula: str, values: Any = None, functions: Functions = (), missing: Missing = None
) -> Any:
    """Return the last result of `formula`, which is a Value or an Array.

    >>> parse("q = x + y; f = q * z", {"x": -2, "y": 5, "z": -4}).data
    -12.0
    >>> parse("q = W x; f = ‖q‖²", {"W": [[1, 0], [1, 1]], "x": [3, 1]}).data
    25.0

    Give Values and Arrays in place of numbers and lists, to reach the leaves. `functions` adds
    custom ops, and functions such as `nn.softmax`, each under its own name. `missing` is asked
    for the value of each name that has none.
    """
    if not isinstance(formula, str):
        raise TypeError(f"a formula is a string, not a {type(formula).__name__}")
    if len(formula) > MAX_LENGTH:
        raise FormulaError(f"a formula has at most {MAX_LENGTH:,} characters, not {len(formula):,}")
    parser = _Parser(formula, functions, missing)
    for name, given in (values or {}).items():
        parser.give(name, given)
    output = parser.statements()
    order = topological_order(*values_of(output))
    taken = [*parser.variables, *(node.label for node in order)]
    unnamed = [n for n in order if not n.label and (n is output or not _is_in_an_array_op(n))]
    for node, name in automatic_names(unnamed, output, taken).items():
        node.label = AutomaticName(name)
    return output


def _is_in_an_array_op(node: Value) -> bool:
    group = node.group
    while group and not isinstance(group, ArrayGroup):
        group = group.parent
    return group is not None


class _Parser(Reader):
    """This has one method for each level of precedence, and computes as it reads."""

    def __init__(self, formula: str, functions: Functions, missing: Missing) -> None:
        super().__init__(formula)
        self.variables: dict[str, Any] = {}
        self.missing = missing
        self.has_name = self.is_in_bars = self.is_in_norm = False
        self.is_row = False  # whether the last factor was a vector written as xᵀ
        self.heads: dict[str, list[str]] = {}  # the tokens of (x, y), for each name that is defined
        self.functions: dict[str, Any] = ARRAY_FUNCTIONS | FUNCTIONS
        for function in functions:
            name = function.name if isinstance(function, Op) else function.__name__
            self.functions[folded(name)] = function
        self.unread: set[str] = set()

    def give(self, name: str, given: Any) -> None:
        if spelling(name) in self.variables:
            raise FormulaError(f"{name} is given twice, in two spellings")
        try:
            if not isinstance(leaf := given, Value | Array):
                leaf = Array(given) if flattened(given)[0] else Value(given)
        except (TypeError, ValueError) as error:
            raise type(error)(f"the value of {name}: {error}") from None
        self.variables[spelling(name)] = leaf.named(leaf.label or name)
        self.unread.add(spelling(name))

    def arrays(self) -> list[Array]:
        return [array for array in self.variables.values() if isinstance(array, Array)]

    def statements(self) -> Any:
        lines: list[tuple[Token, Any]] = []
        while self.peek().kind != "end":
            if self.take(";", "\n"):
                continue
            if lines and not self.has_name:
                self.fail("this would be dropped: name it, or join it to the rest", lines[-1][0])
            first, self.has_name = self.peek(), bool(self.head_length())
            lines.append((first, self.statement()))
            if self.peek().kind == "," and self.peek(1).kind == "name":
                self.index += 1  # c = a + b, d = b + 1
                if not self.head_length():
                    self.fail("after a comma, expected a new definition such as d = b + 1")
            elif self.peek().kind not in ENDS:
                self.unexpected()
        if not lines:
            self.fail("the formula is empty")
        if lines[-1][0].kind in ("+", "-") or any(t.kind == "\n" for t in self.tokens[:-2]):
            self.require_all_used(lines)
        return lines[-1][1]

    def require_all_used(self, lines: list[tuple[Token, Any]]) -> None:
        used = set(topological_order(*values_of(lines[-1][1])))
        for first, result in reversed(lines):
            nodes = values_of(result)
            if used.isdisjoint(nodes) and (nodes[0].op or not self.has_name):
                self.fail(
                    f"{first.text} would be dropped, as the last line does not use it. If one "
                    "formula runs over two lines, end the first with the + or the -",
                    first,
                )

    def head_length(self) -> int:
        """Count how many tokens of `f =` or `f(x, y) =` come next."""
        length = 1
        if self.peek(1).kind == "(":
            while self.peek(length + 1).kind in ("name", ","):
                length += 1
            length += 2 if self.peek(length + 1).kind == ")" else 0
        return length + 1 if (self.peek().kind, self.peek(length).kind) == ("name", "=") else 0

    def statement(self) -> Any:
        name, length = self.peek(), self.head_length()
        head = [self.peek(ahead).text for ahead in range(1, length - 1)]
        self.index += length
        result = self.sum()
        if isinstance(result, float):
            result = Value(result)
        elif isinstance(result, Array) and not result.values():
            result = Array(result.data)
        if length:
            if spelling(name.text) in self.unread:
                self.fail(f"{name.text} is given a value and also defined here; drop one", name)
            result = ops.identity(result) if result.label else result
            self.variables[spelling(name.text)] = result.named(name.text)
            self.heads[spelling(name.text)] = head
        return result

    def sum(self) -> Any:
        result = self.product()
        while sign := self.take("+", "-"):
            result = self.at(sign, ops.add if sign.kind == "+" else ops.sub, result, self.product())
        return result

    def product(self) -> Any:
        result, last_sign, is_entrywise = self.factor(), "", False
        while True:
            token = self.peek()
            if self.take("/"):
                quotient = self.at(token, ops.div, result.operand, self.signed())
                result, last_sign = Factor(quotient, result.is_row), "/"
                continue
            if not self.take(*PRODUCT_SIGNS) and not self.factor_follows():
                return result.operand
            sign = token.kind if token.kind in PRODUCT_SIGNS else ""
            if not sign and last_sign == "/":
                self.fail("this is ambiguous, as 1/2x is: write (1/2)*x or 1/(2*x)")
            right = self.factor()
            if token.kind == "[" and type(right.operand) is float and self.arrays():
                self.fail("an index goes right after a vector or a matrix, as in x[0]", token)
            if isinstance(result.operand, Array) and isinstance(right.operand, Array):
                if is_entrywise and not sign:
                    self.fail("this is ambiguous, as a ⊙ W x is: put in brackets", token)
                is_entrywise = sign in ("*", "⊙")
            result, last_sign = self.at(token, multiplied, result, sign, right), sign

    def factor(self) -> Factor:
        return Factor(self.signed(), self.is_row)

    def factor_follows(self) -> bool:
        """Say whether a product is implied here, as in 2x or (a + b)(c + d)."""
        if self.peek().kind == "|":
            return not self.is_in_bars and self.peek(-1).kind == "number"
        if self.peek().kind == "‖":
            return not self.is_in_norm
        return self.peek().kind in ("name", "(", "[", "{", "√")

    def signed(self) -> Any:
        self.nest()
        if sign := self.take("+", "-", "√"):
            result = self.signed()
            if sign.kind != "+":
                result = (ops.neg if sign.kind == "-" else ops.sqrt)(result)
            if sign.kind == "√" and self.factor_follows() and self.peek(-1).kind != ")":
                self.fail("this is ambiguous, as √2x is: write √(2*x) or √2*x")
        else:
            result = self.power()
        self.nesting -= 1
        return result

    def power(self) -> Any:
        euler = self.peek().text == "e" and "e" not in self.variables
        base = self.norm() if self.peek().kind == "‖" else self.atom()
        base, sign = self.with_suffixes(base), self.peek()
        if self.take("raised"):
            exponent = self.atom()
            if self.peek().kind in ("^", "raised"):
                self.fail("this is ambiguous, as x²^3 is: write (x²)^3 or x^(2^3)")
        elif self.take("^"):
            first, exponent = self.peek(), self.signed()
            is_halved = (first.kind, self.peek().kind, self.peek(1).kind) == ("-", "/", "number")
            if (euler and is_halved) or (
                self.factor_follows() and not self.has_clear_end(first, euler)
            ):
                self.fail(
                    "it is ambiguous whether this is part of the power: put the power in brackets, "
                    "as in e^(2*x) or e^(2)*x"
                )
        else:
            return base
        if exponent == -1 and getattr(base, "ndim", 0) == 2:
            self.fail("there is no matrix inverse here: write 1/W for 1 over each entry", sign)
        if getattr(base, "ndim", 0) == 2 and self.factor_follows():
            self.fail(
                "this is ambiguous, as A²x is: write A A x, or (A²) x to square the entries", sign
            )
        self.is_row = False
        return ops.exp(exponent) if euler else self.at(sign, ops.power, base, exponent)

    def has_clear_end(self, first: Token, euler: bool) -> bool:
        """Say whether the exponent that began with `first` surely leaves out the next factor."""
        last, following = self.peek(-1), self.peek()
        if first.kind in CLOSERS:
            return last.kind == CLOSERS[first.kind] and last.text != ""
        if last.position + len(last.text) >= following.position:
            return False
        is_call = self.is_function(folded(following.text), 1)
        return is_call or (first is last and last.kind == "number" and not euler)

    def atom(self) -> Any:
        if token := self.take("number"):
            if re.match(r".*e\+|(?!1e)\d+e-", token.text) and "e" in self.variables:
                self.fail("this is ambiguous, as e has a value: write 2*e+1, or 20 for 2e+1", token)
            if math.isinf(float(token.text)):
                self.fail("this number is too large for a float", token)
            return float(token.text)
        if self.peek().kind == "[" and self.bracket_ahead()[1]:
            return self.at(self.peek(), as_operand, self.items())
        if opener := self.take(*"([{|"):
            before, self.is_in_bars = self.is_in_bars, opener.kind == "|" or self.is_in_bars
            inside, self.is_in_bars = self.sum(), before
            self.close(opener)
            return ops.absolute(inside) if opener.kind == "|" else inside
        if token := self.take("name"):
            return self.named(token)
        self.fail("expected a number, a name or a bracket here")

    def is_function(self, name: str, ahead: int = 0) -> bool:
        """Say whether the name is called. With no brackets, mean is a name like any other."""
        function = self.functions.get(name)
        return isinstance(function, Op) or bool(function and self.peek(ahead).kind == "(")

    def named(self, token: Token) -> Any:
        key, has_bracket = spelling(token.text), self.peek().kind == "("
        is_function = self.is_function(folded(key)) and not self.heads.get(key)
        if is_function and key not in self.variables:
            return self.call(token)
        if has_bracket and is_function:
            hint = f"write {key}*(...) for a product, or give the value another name"
            self.fail(f"{key} has a value and is also a function: {hint}", token)
        if has_bracket and key in self.heads:
            self.skip_arguments(token, self.heads[key])
        if key in self.variables:
            self.unread.discard(key)
            return self.variables[key]
        for array in self.arrays():
            for entry in array.values() if token.text.startswith(array.label) else ():
                if entry.label == token.text:  # x₂ is the second entry of x
                    return entry
        if len(factors := self.factors_in(token.text)) > 1:
            self.index -= 1
            self.split(0, factors)
            return self.atom()
        return _CONSTANTS[key] if key in _CONSTANTS else self.unknown(token)

    def factors_in(self, name: str) -> list[str]:
        """Take apart a name that has no value: Wx is W x, and w₁x₁ is w₁ x₁."""
        matrices = tuple(array.label for array in self.arrays() if array.ndim == 2)
        for matrix in filter(name.startswith, matrices):
            rest = name.removeprefix(matrix)
            if spelling(rest) in self.variables or rest.startswith(matrices):
                return [matrix, rest]
        return _SUBSCRIPTED.findall(name)

    def skip_arguments(self, name: Token, head: list[str]) -> None:
        """After f(x) = ..., a later f(x) is that f. But f(2) must not be read as f · 2."""
        if head and [self.peek(ahead).text for ahead in range(len(head))] == head:
            self.index += len(head)
        elif head or self.peek(2).kind in (")", ","):
            hint = f"write it with no brackets, or {name.text}*(...) for a product"
            self.fail(f"{name.text} is already worked out: {hint}", name)

    def call(self, name: Token, *first: Any) -> Any:
        """Read the call of a function. `first` is the array before the dot, as in x.sum()."""
        key, exponent = folded(name.text), self.take_power("[2-9]")  # as in sin²(x)
        op, (arguments, settings) = self.functions[key], self.arguments(name, list(first))
        is_reduction = first or (len(arguments) == 1 and isinstance(arguments[0], Array | list))
        if key in ("max", "min") and is_reduction:  # max(x, 0) works entry by entry
            op = ARRAY_FUNCTIONS[key]
        if key == "Σ" and not isinstance(arguments[0], Array | list):
            self.fail("Σ has nothing to run over here: write its terms out, or give a vector", name)
        if not isinstance(op, Op):
            return self.at(name, called, op, arguments, settings)
        if settings:
            self.fail(f"{name.text} takes no {next(iter(settings))}= here", name)
        if op is ops.leaky_relu and len(arguments) == 1:
            arguments.append(0.01)
        if op.partials and len(arguments) != len(op.partials):
            wanted = ("one argument", "two arguments")[len(op.partials) - 1]
            has_decimal_comma = re.search(r"\d,\d", self.formula)
            hint = " (1.5 has a point)" if has_decimal_comma else ""
            self.fail(f"{name.text} takes {wanted}, not {len(arguments)}{hint}", name)
        result = self.at(name, lambda: op(*map(as_operand, arguments)))
        return ops.power(result, exponent) if exponent else result

    def arguments(self, name: Token, arguments: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        """Arguments need no brackets in ln x + 1, but they do in ln 2x, ln x², ln x/2 and σ z."""
        settings: dict[str, Any] = {}
        if opener := self.take("("):
            is_more = not arguments or self.peek().kind != ")"
            while is_more:
                if arguments and (self.peek().kind, self.peek(1).kind) == ("name", "="):
                    keyword, self.index = self.peek().text, self.index + 2
                    settings[keyword] = self.setting()
                else:
                    arguments.append(self.item())
                is_more = bool(self.take(","))
            self.close(opener)
            return arguments, settings
        is_whole = self.peek(1).kind in (*ENDS, *"+-,)]}")
        if self.peek().kind in ("name", "number") and is_whole and name.text.isascii():
            argument = self.atom()
            if not self.factor_follows():  # as it does in ln w₁x₁
                return [argument], settings
        f = name.text
        self.fail(f"{f} needs brackets right after it, as in {f}(x) or {f}(x)^2", name)

    def setting(self) -> Any:
        if (word := self.peek().text.lower()) not in ("true", "false"):
            return self.item()
        self.index += 1
        return word == "true"

    @cached_property
    def bare_names(self) -> set[str]:
        """These stand somewhere with no bracket after them, and so are no functions."""
        return {spelling(t.text) for t, after in pairwise(self.tokens) if after.kind != "("}

    def unknown(self, token: Token) -> Any:
        """Ask for the value of a name that has none, unless it looks like a slip."""
        from difflib import get_close_matches  # slow to import, and only needed here

        name = spelling(token.text)
        if name in ("Σ", "Π"):
            self.fail(f"{name} has nothing to run over here: write its terms out", token)
        if self.peek().kind == "(" and name not in self.bare_names:
            close = get_close_matches(name.lower(), self.functions, n=1)
            guess = f" Did you mean {close[0]}?" if close else ""
            if re.search(r"\d|'|^a(rc)?(sin|cos|tan)|h$|^(cot|sec|csc|lg)$", name.lower()):
                guess = " Write it with the others, as ln(x)/ln(2) for log2(x)."  # it is no typo
            others = (key for key in self.functions if key not in FUNCTIONS and key.isascii())
            known = ", ".join([*(op.name for op in _NAMED), *others])
            self.fail(f"unknown function {name}.{guess} There are: {known}", token)
        hint = ""
        if len(name) == 2 and name.isalpha():  # x² + 3xy is no sum of x² and 3 of an xy
            is_term = self.index > 1 and self.peek(-2).kind == "number"
            if (any if is_term else all)(letter in self.bare_names for letter in name):
                hint = f"did you mean {name[0]}*{name[1]}?"
        for other in self.variables:
            if other.lower() == name.lower():
                hint = f"did you mean {other}?"
            elif name == f"{other}'" and isinstance(self.variables[other], Array):
                hint = f"for the transpose, write {other}.T"
            elif name.startswith(other) and name[len(other) :] in self.variables:
                sign = "@" if isinstance(self.variables[other], Array) else "*"
                hint = f"did you mean {other}{sign}{name[len(other) :]}?"
            elif name.endswith(other) and name[: -len(other)] in self.functions:
                hint = f"did you mean {name[: -len(other)]}({other})?"
        if self.missing and not hint:
            self.give(token.text, self.missing(token.text))
            return self.named(token)
        message = f"{name} has no value: {hint or f'give it one, as in {name}=1'}"
        error = FormulaError(message, self.formula, token.position)
        error.lacking = "" if hint else name
        raise error

    # The rest is the notation that only arrays have: Wᵀ, W[0, 1:], ‖x‖ and [1, 2].

    def with_suffixes(self, base: Any) -> Any:
        """Read what may follow an array: a transpose, an index, or a method such as .sum()."""
        is_row = False
        while isinstance(base, Array):
            token = self.peek()
            is_touching = not self.formula[token.position - 1].isspace()
            if self.take_transpose():
                base, is_row = base.T, base.ndim == 1 and not is_row
            elif is_touching and self.take("["):
                base, is_row = self.at(token, base.__getitem__, self.key(token)), False
            elif token.kind == "." and self.is_function(folded(self.peek(1).text), 2):
                self.index += 2
                base, is_row = self.call(self.peek(-1), base), False
            elif (token.kind, self.peek(1).kind) == ("(", "number") and self.peek(2).kind in ",)":
                self.fail("this is ambiguous: write x[0] for the first entry, or x*2 for a product")
            else:
                break
        if self.peek().kind == "[" and self.peek(-1).kind == "name" and not isinstance(base, Array):
            self.fail("indexing needs a vector or a matrix, given as in x=[1, 2]")
        self.is_row = is_row
        return base

    def take_transpose(self) -> bool:
        exponent = self.peek(1).text if self.peek().kind == "^" else ""
        if re.match(r"T[^\W\d_]", exponent) and spelling(exponent) not in self.variables:
            self.split(1, ["T", exponent[1:]])  # W^Tx is W^T x
        for texts in _TRANSPOSES:
            if texts == [self.peek(ahead).text for ahead in range(len(texts))]:
                if texts[0] == "^" and "T" in texts and "T" in self.variables:
                    self.fail(
                        "this is ambiguous, as T has a value: write W.T, or W^(T) for a power"
                    )
                self.index += len(texts)
                return True
        return False

    def key(self, opener: Token) -> tuple[Any, ...]:
        """Read an index, such as the 0, 1: of W[0, 1:]. It counts from 0, as in NumPy."""
        parts: list[Any] = []
        while not parts or self.take(","):
            ends = [self.whole_number()]
            while len(ends) < 3 and self.take(":"):
                ends.append(self.whole_number())
            if ends == [None]:
                self.fail("expected an index here, such as 0, -1, 1:3 or :")
            parts.append(slice(*ends) if len(ends) > 1 else ends[0])
        self.close(opener)
        return tuple(parts)

    def whole_number(self) -> Any:
        """Read an int or a list of ints, or return None where a slice leaves one out."""
        if (token := self.peek()).kind in (":", ",", "]", *ENDS):
            return None
        shape, numbers = self.at(token, flattened, self.item())
        if not all(type(number) is float and number.is_integer() for number in numbers):
            self.fail(
                "an index is a whole number, written out: for a product, write W*[...]", token
            )
        return list(map(int, numbers)) if shape else int(numbers[0])

    def norm(self) -> Any:
        """Read ‖x‖, with the ² and the ₁, ₂ or _F that may follow it."""
        opener, before = self.peek(), self.is_in_norm
        self.index, self.is_in_norm = self.index + 1, True
        inside, self.is_in_norm = self.sum(), before
        self.close(opener)
        kind = spelling(self.peek().text).lstrip("_") if self.peek().text[:1] in "_₁₂" else ""
        if kind not in ("", "1", "2", "F"):
            self.fail("the norms are ‖x‖, which is also ‖x‖₂ or ‖W‖_F, and ‖x‖₁")
        self.index += bool(kind)
        return norm(inside, kind == "1", bool(self.take_power("2")))

    def bracket_ahead(self) -> tuple[Token, bool]:
        """Return the token after the [...] that opens here, and whether a comma makes it a list."""
        opened, has_comma = "", False
        for ahead in range(len(self.tokens) - self.index):
            kind = self.peek(ahead).kind
            opened = opened + kind if kind in "([{" else opened[:-1] if kind in ")]}" else opened
            has_comma = has_comma or (kind == "," and not opened.strip("["))
            if not 0 < len(opened) <= MAX_NESTING:
                break
        return self.peek(ahead + 1), has_comma

    def item(self, is_in_list: bool = False) -> Any:
        """Read an argument, an index or an entry. If it is a list, it stays a Python list."""
        if self.peek().kind == "[":
            following, has_comma = self.bracket_ahead()
            if following.kind in ",)]" and (has_comma or is_in_list):  # [[1], [2]] has two rows
                return self.items()
        return self.sum()

    def items(self) -> list[Any]:
        opener, found = self.peek(), list[Any]()
        self.index += 1
        self.nest()
        while not found or (self.take(",") and self.peek().kind != "]"):
            found.append(self.item(is_in_list=True))
        self.nesting -= 1
        self.close(opener)
        return found
