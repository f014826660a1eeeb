"""`check_engine`: single ops first, then their graphs, with a cause for each fault."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from itertools import pairwise

from autograd_core import kind_of

from ...graph.foreign import plain_number
from .graphs import check_each_in_a_graph, check_graphs, remark_on_limits
from .numbers import check_numbers, check_reflections
from .report import Report
from .sitting import OPERATIONS, Operation, Sitting, is_about_a_number
from .trials import Numbers, Trial, described, is_close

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
                remark_on_limits(exam)
        if not exam.sound and not exam.report.findings:
            exam.find("nothing to check", "No op works yet: start with a + b, and backward().")
    names = {operation.method for operation in exam.sound}
    exam.report.right[:0] = [operation.title for operation in exam.sound]
    exam.report.right += ["an activation"] * (not names.isdisjoint(_ACTIVATIONS))
    return exam.report


def _can_start(exam: Sitting) -> bool:
    try:
        leaf = exam.kind(2.0)
        lacking = [name for name in ("data", "grad", "backward") if not hasattr(leaf, name)]
    except Exception as error:
        exam.find("crash", f"{exam.kind.__name__}(2.0)")
        exam.report.findings[-1].error = described(error)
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
        # If each run differs from all before it, that is state left over, and not chance.
        changes = sum(one.grads != other.grads for one, other in pairwise(trials))
        if changes > 2 and len({str(trial.grads) for trial in trials}) < 30:
            exam.find("order of a set", "", next(trial for trial in trials if not trial.ok))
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
        failed = next((trial for trial in trials if not trial.ok), None)
        if not failed and _makes_nodes_of_gradients(exam, trials[0]):
            exam.find("gradient is a node", operation.title, trials[0])
            exam.faulty.add(operation.method)
            continue
        if failed is None:
            exam.sound.append(operation)
            continue
        kind = _cause_in_one_op(exam, operation, failed)
        exam.find(kind, operation.title, failed)
        exam.faulty.add(operation.method)
        if kind in ("output gradient not 1", "node visited twice"):  # every op would show it
            return False
    if not exam.sound:  # the same fault in every op is one fault
        kinds = {finding.kind for finding in exam.report.findings}
        del exam.report.findings[1 if len(kinds) == 1 else len(exam.report.findings) :]
    elif operations and exam.built_from(operations[0]):
        check_each_in_a_graph(exam, [o for o in operations if o in exam.sound])
    return bool(exam.sound)


def _makes_nodes_of_gradients(exam: Sitting, trial: Trial) -> bool:
    """An engine for higher derivatives does that in every op, and is right to."""
    first = exam.sound[:1]
    return trial.has_node_for_gradient and any(
        not exam.alone(o).has_node_for_gradient for o in first
    )


def _cause_in_one_op(exam: Sitting, operation: Operation, trial: Trial) -> str:
    true, is_binary = trial.true_grads, "b" in trial.point
    if is_about_a_number(trial.error):
        return "plain number not wrapped"
    if trial.wrong_value in trial.point:
        return "changed operand"
    if trial.wrong_value:
        other_way = (
            exam.trial(trial.source, a=trial.point["b"], b=trial.point["a"]) if is_binary else None
        )
        is_swapped = other_way and is_close(trial.values["y"], other_way.true_values["y"])
        return "swapped operands" if is_swapped else "wrong value"
    is_silent = bool(trial.grads) and not any(trial.grads[name] for name in trial.point)
    if (
        trial.got_to_backward
        and (trial.error or is_silent)
        and _calls_its_rule(exam, operation, trial)
    ):
        return "rule called, not stored"
    if trial.error:
        return "crash"
    seed = trial.grads["y"]
    if is_silent and not exam.sound and Trial(exam.kind, trial.source, trial.point, seeded=True).ok:
        return "output gradient not 1"
    # With a + b, these two would pass for a node visited twice, or for no fault at all.
    product = exam.trial("y = a * b", a=3.0, b=5.0)
    if product.gives(a=1, b=1):
        return "output gradient not 1"
    times_result = {name: true[name] * trial.true_values["y"] for name in trial.point}
    if product.gives(a=6, b=4) or (
        seed == 1 and all(times_result.values()) and trial.gives(**times_result)
    ):
        return "wrong upstream factor"
    if seed not in (0, 1) and trial.gives(**{name: seed * true[name] for name in trial.point}):
        return "output gradient not 1"
    if not exam.sound and trial.gives(**{name: 2 * true[name] for name in trial.point}):
        return "node visited twice"
    if not exam.sound and trial.gives(**{name: -true[name] for name in trial.point}):
        return "wrong sign"
    if is_binary and trial.gives(a=true["b"], b=true["a"]):
        return "swapped operands"
    never_passes = is_silent and not exam.alone(operation).ok
    return "no gradient" if never_passes else "wrong local derivative"


def _calls_its_rule(exam: Sitting, operation: Operation, trial: Trial) -> bool:
    """Whether the op ran a function that is defined inside it."""
    code = getattr(getattr(exam.kind, operation.method), "__code__", None)
    inner = [
        c for c in getattr(code, "co_consts", ()) if inspect.iscode(c) and "comp>" not in c.co_name
    ]
    return any(function in trial.called for function in inner)
