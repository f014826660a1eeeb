"""The ops that an engine may have, and `Sitting`: the state of one examination."""

from __future__ import annotations

from collections.abc import Callable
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


_PAIRS, _ANY, _POSITIVE = ((3.0, 4.0), (-1.5, 0.7)), ((0.7,), (-1.3,), (2.5,)), ((3.0,), (0.4,))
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
    *(
        Operation(n, f"{{}}.{n}()", _ANY, False)
        for n in ("sigmoid", "softplus", "sin", "cos", "tan")
    ),
    Operation("__abs__", "abs({})", _ANY, False),
]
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

    def find(self, kind: str, op: str = "", trial: Trial | None = None) -> None:
        if kind in _ONE_HABIT and (same := [f for f in self.report.findings if f.kind == kind]):
            cause = same[0].cause
            same[0].cause = f"{cause[:-1]}, {op}." if _ALSO in cause else f"{cause}{_ALSO}{op}."
            return
        finding = Finding(kind, CAUSES[kind].format(op=op))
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
        """Note a fault in an op that seemed sound."""
        self.find("crash" if trial.error else kind, operation.title, trial)
        self.faulty.add(operation.method)
        self.sound.remove(operation)

    def alone(self, operation: Operation, point: int = 0) -> Trial:
        numbers = dict(zip("ab", operation.points[point], strict=False))
        return self.trial(f"y = {operation.title}", **numbers)

    def needs_more(self, error: BaseException | None) -> bool:
        """Whether the op is a stub, or rests on another op that is not written yet."""
        lacks_a_method = (
            isinstance(error, AttributeError)
            and isinstance(error.obj, self.kind)
            and any(error.name == operation.method for operation in OPERATIONS)
        )
        signs = {
            "+": "add",
            "*": "mul",
            "-": "sub",
            "/": "truediv",
            "** or pow()": "pow",
            "unary -": "neg",
        }
        lacks_an_operator = isinstance(error, TypeError) and any(
            f"for {sign}:" in str(error) and not hasattr(self.kind, f"__{name}__")
            for sign, name in signs.items()
        )
        lacks_an_operator |= isinstance(error, TypeError) and "NotImplementedType" in str(error)
        return isinstance(error, NotImplementedError) or lacks_a_method or lacks_an_operator

    def methods_in(self, trial: Trial) -> set[str]:
        codes = {
            getattr(getattr(self.kind, o.method, None), "__code__", None): o.method
            for o in OPERATIONS
        }
        return {codes[code] for code in trial.called if code in codes}

    def built_from(self, operation: Operation) -> set[str]:
        return self.methods_in(self.alone(operation)) - {operation.method}

    def first_sound(self, *methods: str) -> Operation | None:
        return next((o for method in methods for o in self.sound if o.method == method), None)


def is_about_a_number(error: BaseException | None) -> bool:
    return isinstance(error, AttributeError) and isinstance(error.obj, int | float)
