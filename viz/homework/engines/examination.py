"""`check_engine`: single ops first, then their graphs, with a cause for each fault."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from itertools import pairwise

from autograd_core import kind_of

from ...graph.foreign import plain_number
from .graphs import check_each_in_a_graph, check_graphs, check_limits
from .numbers import check_numbers, check_reflections
from .report import Report
from .sitting import OPERATIONS, Operation, Sitting, is_about_a_number
from .trials import Numbers, Trial, described, evaluated, is_close

_ACTIVATIONS = ("relu", "tanh", "sigmoid")


def check_engine(kind: type, announce: Callable[[str, Numbers], None] | None = None) -> Report:
    """Check a class with `data`, `grad`, `backward()` and operators, whose `kind(2.0)` is a leaf.

    It runs the class here, with no time limit. `announce` hears of each expression before it runs.
    """
    if not inspect.isclass(kind):
        raise TypeError(f"check_engine takes the class itself, not a {kind_of(kind)}")
    with redirect_stdout(StringIO()):  # students leave prints in
        return _examine(Sitting(kind, announce))


def _examine(exam: Sitting) -> Report:
    if _can_start(exam) and _is_repeatable(exam):
        written = [operation for operation in OPERATIONS if _is_written(exam, operation)]
        # An op that is built from others makes a graph, so it waits until graphs work.
        simple = [operation for operation in written if not exam.built_from(operation)]
        if _check_ops(exam, simple):
            graphs_work = check_graphs(exam)
            check_numbers(exam, simple)
            if graphs_work:
                built = [operation for operation in written if operation not in simple]
                _check_ops(exam, built)
                check_numbers(exam, built)
                check_reflections(exam)
                _check_in_place(exam)
            if not exam.report.findings:
                check_limits(exam)
        if exam.report.findings:  # a fault in graphs should not cost each op its own mark too
            exam.report.right_alone = _titles([o for o in written if _is_right_alone(exam, o)])
        if not exam.sound and not exam.report.findings:
            exam.find("nothing to check", "No op works yet: start with a + b, and backward().")
    exam.report.right[:0] = _titles(exam.sound)
    return exam.report


def _titles(operations: list[Operation]) -> list[str]:
    has_activation = any(operation.method in _ACTIVATIONS for operation in operations)
    return [operation.title for operation in operations] + ["an activation"] * has_activation


def _is_right_alone(exam: Sitting, operation: Operation) -> bool:
    return all(exam.alone(operation, point).ok for point in range(len(operation.points)))


def _can_start(exam: Sitting) -> bool:
    try:
        leaf = evaluated("", exam.kind, {"a": 2.0})["a"]
        lacking = [name for name in ("data", "grad", "backward") if not hasattr(leaf, name)]
    except (Exception, SystemExit) as error:
        exam.find("crash", f"{exam.kind.__name__}(2.0)", error=described(error))
        return False
    if lacking:
        exam.find("nothing to check", f"A node has no {' and no '.join(lacking)} yet.")
    elif plain_number(leaf.grad):
        exam.find("gradient does not start at 0")
    return not exam.report.findings


def _is_repeatable(exam: Sitting) -> bool:
    """A set's order hangs on its nodes' addresses, so the trials are all kept alive."""
    for source in ("y = a * b", "c = a + b; d = c + b; y = d + b"):
        trials = [exam.trial(source, a=3.0, b=4.0) for _ in range(40)]
        results = [str(trial.grads) for trial in trials]
        # If each run differs from all before it, that is state left over, and not chance.
        changes = sum(one != other for one, other in pairwise(results))
        if changes > 2 and len(set(results)) < 30 and (wrong := [t for t in trials if not t.ok]):
            exam.find("order of a set", "", wrong[0])
            return False
    return True


def _check_in_place(exam: Sitting) -> None:
    for sign, name in (("+", "add"), ("-", "sub"), ("*", "mul"), ("/", "truediv")):
        if hasattr(exam.kind, f"__i{name}__") and exam.first_sound(f"__{name}__"):
            trial = exam.trial(f"y = a; y {sign}= b", a=3.0, b=4.0)
            if not trial.ok:
                exam.find("crash" if trial.error else "changed operand", f"a {sign}= b", trial)


def _is_written(exam: Sitting, operation: Operation) -> bool:
    error = exam.alone(operation).error if hasattr(exam.kind, operation.method) else None
    if hasattr(exam.kind, operation.method) and not exam.needs_more(error):
        return True
    if operation.is_expected or error:
        is_misnamed = operation.method == "__truediv__" and hasattr(exam.kind, "__div__")
        exam.report.missing.append(operation.title + " (Python calls __truediv__)" * is_misnamed)
    return False


def _check_ops(exam: Sitting, operations: list[Operation]) -> bool:
    """Whether there is any point in going on."""
    for operation in sorted(operations, key=lambda o: len(exam.built_from(o))):
        if exam.faulty & exam.built_from(operation):
            continue  # mending the other op may well mend this one
        trials = [exam.alone(operation, point) for point in range(len(operation.points))]
        trials += [exam.trial(f"y = {variant}", a=4.0) for variant in operation.variants]
        if "0.5" in trials[-1].source and isinstance(trials[-1].error, AssertionError):
            exam.report.missing.append(trials.pop().source[4:])  # it takes whole powers alone
        if failed := next((trial for trial in trials if not trial.ok), None):
            exam.reject(operation, kind := _cause_in_one_op(exam, operation, failed), failed)
            if kind in ("output gradient not 1", "node visited twice"):  # every op would show it
                return False
        elif _makes_nodes_of_gradients(exam, trials[0]):
            exam.reject(operation, "gradient is a node", trials[0])
        else:
            exam.sound.append(operation)
    if not exam.sound and len({finding.kind for finding in exam.report.findings}) == 1:
        del exam.report.findings[1:]  # the same fault in every op is one fault
    elif exam.sound and operations and exam.built_from(operations[0]):
        check_each_in_a_graph(exam, [o for o in operations if o in exam.sound])
    return bool(exam.sound)


def _makes_nodes_of_gradients(exam: Sitting, trial: Trial) -> bool:
    """An engine for higher derivatives does that in every op, and is right to."""
    is_usual = all(exam.alone(first).has_node_for_gradient for first in exam.sound[:1])
    return not is_usual and trial.has_node_for_gradient


def _cause_in_one_op(exam: Sitting, operation: Operation, trial: Trial) -> str:
    true, point = trial.true_grads, trial.point
    if is_about_a_number(trial.error):
        return "plain number not wrapped"
    if trial.wrong_value in point:
        return "changed operand"
    if trial.wrong_value:
        other_way = "b" in point and exam.trial(trial.source, a=point["b"], b=point["a"])
        is_swapped = other_way and is_close(trial.values["y"], other_way.true_values["y"])
        return "swapped operands" if is_swapped else "wrong value"
    is_silent = bool(trial.grads) and not any(trial.grads[name] for name in point)
    if (trial.error or is_silent) and _calls_its_rule(exam, operation, trial):
        return "rule called, not stored"
    if trial.error:
        return "crash"

    def is_off_by(factor: float) -> bool:
        return trial.gives(**{name: factor * true[name] for name in point})

    seed, result = trial.grads["y"], trial.true_values["y"]
    if is_silent and not exam.sound and Trial(exam.kind, trial.source, point, seeded=True).ok:
        return "output gradient not 1"
    # With a + b, these two would pass for a node visited twice, or for no fault at all.
    product = exam.trial("y = a * b", a=3.0, b=5.0)
    if product.gives(a=1, b=1):
        return "output gradient not 1"
    if product.gives(a=6, b=4) or (seed == 1 and not is_silent and is_off_by(result)):
        return "wrong upstream factor"
    if seed not in (0, 1) and is_off_by(seed):
        return "output gradient not 1"
    if not exam.sound and is_off_by(2):
        return "node visited twice"
    if not exam.sound and is_off_by(-1):
        return "wrong sign"
    if "b" in point and trial.gives(a=true["b"], b=true["a"]):
        return "swapped operands"
    never_passes = is_silent and not exam.alone(operation).ok
    return "no gradient" if never_passes else "wrong local derivative"


def _calls_its_rule(exam: Sitting, operation: Operation, trial: Trial) -> bool:
    """Whether the forward pass ran a function that is defined inside the op, and then went on."""
    inner = filter(inspect.iscode, getattr(exam.code_of(operation.method), "co_consts", ()))
    return bool(trial.values) and any(c in trial.called and "comp>" not in c.co_name for c in inner)
