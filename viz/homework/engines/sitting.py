"""The ops that an engine may have, and `Sitting`: the state of one examination."""

from __future__ import annotations

from collections.abc import Callable
from types import CodeType
from typing import NamedTuple

from .causes import CAUSES
from .report import Finding, Report
from .trials import Numbers, Trial, described


class Operation(NamedTuple):
    method: str
    form: str  # with {} for each operand
    points: tuple[tuple[float, ...], ...]
    is_expected: bool = True  # whether to say so if it is missing
    variants: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.form.format("a", "b")

    @property
    def is_binary(self) -> bool:
        return self.form.count("{") == 2


_PAIRS, _ANY, _POSITIVE = ((3.0, 4.0), (-1.5, 0.7)), ((0.7,), (-1.3,), (2.5,)), ((3.0,), (0.4,))
_RARER = ("sigmoid", "softplus", "sin", "cos", "tan")
OPERATIONS = [
    Operation("__add__", "{} + {}", _PAIRS),
    Operation("__mul__", "{} * {}", _PAIRS),
    Operation("__pow__", "{} ** 3", ((2.0,), (-1.5,)), variants=("a ** 2", "a ** -1", "a ** 0.5")),
    Operation("__neg__", "-{}", _ANY),
    Operation("__sub__", "{} - {}", _PAIRS),
    Operation("__truediv__", "{} / {}", _PAIRS),
    *(Operation(name, f"{{}}.{name}()", _ANY) for name in ("relu", "tanh", "exp")),
    Operation("log", "{}.log()", _POSITIVE),
    Operation("sqrt", "{}.sqrt()", _POSITIVE, False),
    *(Operation(n, f"{{}}.{n}()", _ANY, False) for n in _RARER),
    Operation("__abs__", "abs({})", _ANY, False),
]
_METHODS = [operation.method for operation in OPERATIONS]
# As Python's own messages spell the first six.
_SIGNS = dict(zip(_METHODS[:6], ("+", "*", "** or pow()", "unary -", "-", "/"), strict=True))
_ALSO = " The same goes for "
_ONE_HABIT = (
    "= for +=", "missing upstream factor", "wrong upstream factor", "wrong sign", "no gradient",
    "plain number not wrapped", "rule called, not stored",
)  # fmt: skip


class Sitting:
    def __init__(self, kind: type, announce: Callable[[str, Numbers], None] | None) -> None:
        self.kind, self.announce, self.report = kind, announce, Report()
        self.sound: list[Operation] = []  # right so far
        self.faulty: set[str] = set()  # the methods that have a finding

    def trial(self, source: str, **point: float) -> Trial:
        if self.announce:
            self.announce(source, point)
        return Trial(self.kind, source, point)

    def find(self, kind: str, op: str = "", trial: Trial | None = None, error: str = "") -> None:
        if kind in _ONE_HABIT and (same := [f for f in self.report.findings if f.kind == kind]):
            cause = same[0].cause
            same[0].cause = f"{cause[:-1]}, {op}." if _ALSO in cause else f"{cause}{_ALSO}{op}."
            return
        finding = Finding(kind, CAUSES[kind].format(op=op), error=error)
        if trial:
            finding.expression, finding.point = trial.source, trial.point
            if trial.error:
                finding.error = described(trial.error)
            elif trial.ok:
                pass  # the numbers are right, and the fault is in their type
            elif name := trial.wrong_value:
                finding.node, finding.what = name, "data"
                finding.expected, finding.actual = trial.true_values[name], trial.values[name]
            else:
                finding.node, finding.theirs = (name := trial.first_wrong), trial.grads
                finding.expected, finding.actual = trial.true_grads[name], trial.grads[name]
        self.report.findings.append(finding)

    def reject(self, operation: Operation, kind: str, trial: Trial) -> None:
        self.find(kind, operation.title, trial)
        self.faulty.add(operation.method)
        self.sound = [other for other in self.sound if other != operation]

    def alone(self, operation: Operation, point: int = 0) -> Trial:
        numbers = dict(zip("ab", operation.points[point], strict=False))
        return self.trial(f"y = {operation.title}", **numbers)

    def needs_more(self, error: BaseException | None) -> bool:
        """Whether the op is a stub, or rests on another op that is not written yet."""
        if isinstance(error, AttributeError):
            return isinstance(error.obj, self.kind) and error.name in _METHODS
        if isinstance(error, TypeError):
            lacking = [f"for {s}:" for name, s in _SIGNS.items() if not hasattr(self.kind, name)]
            return any(words in str(error) for words in ("NotImplementedType", *lacking))
        return isinstance(error, NotImplementedError)

    def methods_in(self, trial: Trial) -> set[str]:
        return {method for method in _METHODS if self.code_of(method) in trial.called}

    def code_of(self, method: str) -> CodeType | None:
        return getattr(getattr(self.kind, method, None), "__code__", None)

    def built_from(self, operation: Operation) -> set[str]:
        return self.methods_in(self.alone(operation)) - {operation.method}

    def first_sound(self, *methods: str) -> Operation | None:
        return next((o for method in methods for o in self.sound if o.method == method), None)


def is_about_a_number(error: BaseException | None) -> bool:
    return isinstance(error, AttributeError) and isinstance(error.obj, int | float)
