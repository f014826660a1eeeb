"""Finds out which spellings an engine accepts, and supplies stand-ins for the ops that it lacks.

With a stand-in for exp, a wrong sigmoid shows at once. Otherwise it would show only when exp is
written, and right code would lower a score.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from inspect import getattr_static, isfunction
from typing import Any, NamedTuple
from unittest.mock import patch

from autograd_core import BUILT_IN

from ...graph.foreign import plain_number
from .graphs import Node, Shape
from .spellings import Spelling, spellings_for
from .trials import Engine, Trial, random_trials

_RAISED = object()  # in place of a method's result


class FirstTry(NamedTuple):
    trial: Trial
    methods: set[object]  # those that it ran
    state: str  # "accepted", "refused", "unfinished" for a stub, or "waiting" for another op


class Survey:
    """`tries` has each spelling that the engine has a method for."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.every = engine, spellings_for(engine.kind)
        self._calls: list[tuple[str, object, object]] = []  # each name, method and result
        self._stood_in = False
        written = [s for s in self.every if s.function(engine.kind) and not self._is_a_helper(s)]
        with self._noting_calls():
            self.tries = {spelling: self._try(spelling) for spelling in written}
            self.errors = {spelling: first.trial.error for spelling, first in self.tries.items()}
            # Python does without an operator such as +=, so that needs no stand-in.
            accepted = self.that_are("accepted")
            self._lacking = [s for s in self.every if s not in accepted and "=" not in s.title]
            for spelling in (s for s in written if self.tries[s].trial.fails_forward):
                with self.stand_ins(spelling, with_slopes=False):
                    self.tries[spelling] = self._try(spelling)

    def that_are(self, *states: str) -> list[Spelling]:
        return [spelling for spelling, first in self.tries.items() if first.state in states]

    def _is_a_helper(self, spelling: Spelling) -> bool:
        """A function for plain numbers may get through some nodes, but is not meant as an op."""
        if not spelling.module:
            return False
        with suppress(Exception, SystemExit):
            self.engine.announce((Node(0.5), Node(0, spelling, (0,) * len(spelling.operands))))
            if isinstance(spelling.apply(*[0.5] * len(spelling.operands)), int | float):
                return any(t.error for t in random_trials(self.engine, [spelling], Shape.ALONE, 10))
        return False

    def _try(self, spelling: Spelling) -> FirstTry:
        self._calls, self._stood_in = [], False
        trial = next(random_trials(self.engine, [spelling], Shape.ALONE, 10))
        results = [result for name, _, result in self._calls if name == spelling.method]
        result = results[-1] if results else _RAISED
        # A method that makes a node is no stub, but lacks its return.
        is_idle = [name for name, *_ in self._calls].count("__init__") <= len(trial.leaves)
        is_taken = spelling.must_return and isinstance(result, self.engine.kind)
        state = "waiting" if self._stood_in else "accepted"
        if trial.error and trial.fails_forward and (self._stood_in or not is_taken):
            if result is None and is_idle and spelling.must_return:
                state = "unfinished"
            elif result is NotImplemented or _is_a_refusal(trial.error, spelling):
                state = "refused"
            elif isinstance(trial.error, NotImplementedError):
                state = "unfinished"
        return FirstTry(trial, {own for name, own, _ in self._calls if name != "__init__"}, state)

    def _noting_calls(self) -> ExitStack:
        def noting(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
            def call(*operands: Any, **options: Any) -> Any:
                result = _RAISED
                try:
                    return (result := method(*operands, **options))
                finally:
                    self._calls.append((name, method, result))

            return call

        patches = ExitStack()
        for owner in (self.engine.kind, sys.modules.get(self.engine.kind.__module__)):
            for name in {"__init__", *(spelling.method for spelling in self.every)}:
                if isfunction(method := getattr_static(owner, name, None)):
                    patches.enter_context(patch.object(owner, name, noting(name, method)))
        return patches

    @contextmanager
    def stand_ins(self, spelling: Spelling, with_slopes: bool) -> Iterator[None]:
        """Supply all that is lacking but this spelling. Slopes need a right a + b and a * b."""
        lacking = {s.method: s for s in self._lacking if s.op in BUILT_IN and not s.module}
        with ExitStack() as patches:
            for name in lacking.keys() - {spelling.method}:
                method = self._stand_in(lacking[name], with_slopes)
                patches.enter_context(patch.object(self.engine.kind, name, method, create=True))
            yield

    def _stand_in(self, spelling: Spelling, with_slopes: bool) -> Callable[..., Any]:
        engine, op, own = self.engine, BUILT_IN[spelling.op], spelling.function(self.engine.kind)

        def method(*operands: Any) -> Any:
            with suppress(Exception):  # Their own method may take some operands and refuse others.
                if own and isinstance(result := own(*operands), engine.kind):
                    return result
            self._stood_in = True
            operands = operands[::-1] if spelling.operands == "2a" else operands
            numbers = list(map(plain_number, operands))
            # The tangent at this point has the op's value and the op's slopes.
            tangent = engine.leaf(value := op.forward(*numbers))
            for operand, number, slope in zip(operands, numbers, op.partials, strict=True):
                if with_slopes and isinstance(operand, engine.kind):
                    step = operand + engine.leaf(-number)
                    tangent = tangent + step * engine.leaf(slope(value, *numbers))
            return tangent

        return method


def _is_a_refusal(error: BaseException, spelling: Spelling) -> bool:
    if spelling.is_optional and not re.match("math domain error|expected a ", str(error)):
        return not isinstance(error, NameError | ArithmeticError | OSError | RecursionError)
    return f"{spelling.method}() missing" in str(error)  # such as leaky_relu(self, leak)
