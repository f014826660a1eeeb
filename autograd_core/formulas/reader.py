"""A `Reader` goes through a formula's tokens, and points at the place where it cannot go on."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import accumulate, repeat
from typing import Any, NoReturn

from .tokens import FormulaError, Token, tokenize

MAX_NESTING = 100
ENDS = (";", "\n", "end")
CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}


class Reader:
    def __init__(self, formula: str) -> None:
        self.formula, self.tokens = formula, tokenize(formula)
        self.index = self.nesting = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1) if ahead else self.index]

    def take(self, *kinds: str) -> Token | None:
        if (token := self.tokens[self.index]).kind not in kinds:
            return None
        self.index += 1
        return token

    def split(self, ahead: int, names: list[str]) -> None:
        """Put these names in place of the one token that spells them all."""
        starts = accumulate(map(len, names), initial=self.peek(ahead).position)
        at = self.index + ahead
        self.tokens[at : at + 1] = map(Token, repeat("name"), names, starts)

    def fail(self, message: str, token: Token | None = None) -> NoReturn:
        raise FormulaError(message, self.formula, (token or self.peek()).position)

    def at(self, token: Token, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call the function. If its operands do not fit, the error points at `token`."""
        try:
            return function(*arguments)
        except (ValueError, TypeError, IndexError) as error:
            raise FormulaError(str(error), self.formula, token.position) from error

    def take_power(self, pattern: str) -> int:
        """Take a power such as ² or ^2 if it fits the pattern, and otherwise return 0."""
        length = {"raised": 4, "^": 2}.get(self.peek().kind, 0)  # a raised 2 is in brackets
        typed = "".join(self.peek(ahead).text for ahead in range(1, length))
        if not re.fullmatch(pattern, typed) or self.peek(length).kind in ("^", "raised"):
            return 0
        self.index += length
        return int(typed)

    def nest(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            self.fail(f"nested more than {MAX_NESTING} deep: name the parts, as in u = …; y = …")

    def close(self, opener: Token) -> None:
        closer = CLOSERS[opener.kind]
        if self.peek().kind in ENDS:
            self.fail(f"this {opener.kind} is never closed: add a {closer}", opener)
        if not self.take(closer):
            self.unexpected()

    def unexpected(self) -> NoReturn:
        token = self.peek()
        if token.kind == ",":
            self.fail("unexpected comma: write decimals with a point, as in 1.5")
        if token.kind == "=":
            self.fail("unexpected =: only a name goes on its left, and ; parts definitions")
        if token.kind in ".:⊤":
            self.fail(f"unexpected {token.text!r}: only an array has .T, .sum() and [1:3]")
        if token.kind in ")]}":
            self.fail(f"this {token.kind} has no matching opening bracket: remove it or add one")
        self.fail(f"an operator is missing before {token.text}: put in * or another")
