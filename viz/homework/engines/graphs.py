"""Ops that are right alone, tried in chains, with reuse, at forks and in depth."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from ...graph.foreign import plain_number
from .sitting import Operation, Sitting
from .trials import Trial, described, evaluated


def check_graphs(exam: Sitting) -> bool:
    """Whether sums and products work in graphs, so that what is built on them can be tried."""
    basic = [o for o in exam.sound if o.method in ("__add__", "__mul__")]
    if not _check_equal_nodes(exam) or not _check_links(exam, exam.sound):
        return False
    check_each_in_a_graph(exam, exam.sound)
    if any(operation not in exam.sound for operation in basic):
        kinds = {finding.kind for finding in exam.report.findings}
        exam.report.right += ["chains"] * (kinds <= {"= for +="})
        return False
    exam.report.right += ["chains"] * bool(exam.sound) + ["reuse"] * bool(basic)
    if basic:
        _check_forks(exam)
    return not basic or "forks" in exam.report.right


def _check_links(exam: Sitting, operations: list[Operation]) -> bool:
    """Whether backward() goes on from an op's result to the ops that made its operands."""
    inner, cut_off = operations[0], dict[Operation, Trial]()
    extra = {"k": 0.5} if inner.is_binary else {}
    for operation in operations:
        point = exam.alone(operation).point
        for name in point:
            operands = ["c" if other == name else other for other in point]
            source = f"c = {inner.form.format(name, 'k')}; y = {operation.form.format(*operands)}"
            trial = exam.trial(source, **point, **extra)
            if not trial.ok and not trial.grads.get(name):
                cut_off.setdefault(operation, trial)
    if len(cut_off) == len(operations):
        exam.find("crash" if cut_off[inner].error else "wrong order", "a chain", cut_off[inner])
        return False
    for operation, trial in cut_off.items():
        exam.reject(operation, "crash" if trial.error else "unlinked operand", trial)
    return True


def _check_equal_nodes(exam: Sitting) -> bool:
    if not (operation := exam.first_sound("__add__", "__mul__")):
        return True
    write = operation.form.format
    source = f"c = {write('a', 'b')}; d = {write('j', 'k')}; y = {write('c', 'd')}"
    equal = exam.trial(source, a=2.0, b=7.0, j=2.0, k=7.0)
    distinct = exam.trial(source, a=2.0, b=7.0, j=3.0, k=5.5)
    if distinct.ok and not equal.ok:
        exam.find("equal nodes confused", "", equal)
    return equal.ok or not distinct.ok


def check_each_in_a_graph(exam: Sitting, operations: list[Operation]) -> None:
    """Each op with another after it, and beside a second use of its operand."""
    scaling = exam.first_sound("__mul__", "tanh", "exp", "__pow__")
    joining = exam.first_sound("__add__", "__mul__")
    for operation in operations:
        for kind, trial in _in_a_graph(exam, operation, scaling, joining):
            if not trial.ok:
                exam.reject(operation, "crash" if trial.error else kind, trial)
                break


def _in_a_graph(
    exam: Sitting, operation: Operation, scaling: Operation | None, joining: Operation | None
) -> Iterator[tuple[str, Trial]]:
    """Each trial, with the fault that it shows if it fails."""
    alone = exam.alone(operation)
    point, made = alone.point, f"c = {operation.title}"
    if scaling:
        extra = {"k": 5.0} if scaling.is_binary else {}
        trial = exam.trial(f"{made}; y = {scaling.form.format('c', 'k')}", **point, **extra)
        is_bare = any(trial.gives(**{name: alone.true_grads[name]}) for name in point)
        yield "missing upstream factor" if is_bare else "wrong upstream factor", trial
    if operation.is_binary:
        yield "= for +=", exam.trial(f"y = {operation.form.format('a', 'a')}", a=3.0)
    if joining:
        for name in point:
            yield "= for +=", exam.trial(f"{made}; y = {joining.form.format('c', name)}", **point)


def _check_forks(exam: Sitting) -> None:
    """Every slope here is positive, so a gradient that is too large was counted twice."""
    signs = [sign for sign, name in (("+", "__add__"), ("*", "__mul__")) if exam.first_sound(name)]
    plus, times = signs[0], signs[-1]
    sources = [
        f"c = a {times} b; y = c {plus} c",
        f"c = a {times} b; d = c {times} k; y = d {plus} c",
        f"c = a {times} b; d = c {times} k; y = c {plus} d",
        f"c = a {times} b; d = c {times} k; e = c {plus} k; y = d {times} e",
        f"c = a {times} b; d = c {times} k; e = d {plus} k; y = e {times} c",
        f"c = a {times} b; d = c {times} k; e = d {plus} k; y = c {times} e",
        *(_tangle(Random(seed), signs, 4 + seed // 4) for seed in range(24)),
    ]
    for source in sources:
        point = {name: n for name, n in {"a": 1.5, "b": 0.5, "k": 1.25}.items() if name in source}
        if not (trial := exam.trial(source, **point)).ok:
            is_more = any(trial.grads.get(n, 0) > trial.true_grads[n] for n in trial.wrong_leaves)
            kind = "crash" if trial.error else "node visited twice" if is_more else "wrong order"
            return exam.find(kind, "a graph with a fork", trial)
    exam.report.right.append("forks")


def check_limits(exam: Sitting) -> None:
    if not exam.first_sound("__add__"):
        return
    for depth in (100, 3000):
        trial = exam.trial("; ".join(["y = a + b", *["y = y + b"] * (depth - 1)]), a=1.0, b=1.0)
        if depth > 100 and isinstance(trial.error, RecursionError):
            exam.report.remarks.append(
                "A chain of 3,000 ops is too deep for Python's recursion. micrograd has this "
                "limit too."
            )
        elif not trial.ok:
            where = f"a chain of {depth:,} sums"
            error = described(trial.error) if trial.error else f"It shows in {where}."
            return exam.find("crash" if trial.error else "wrong order", where, error=error)
    ladder = "; ".join(["y = a + a", *["c = y + a; d = y + a; y = c + d"] * 10])
    if exam.trial(ladder, a=1.0).backward_calls > 2000:
        exam.report.remarks.append(
            "The gradients are right, but backward() follows every path by itself, so each "
            "fork doubles its work. A topological order would visit each node once."
        )
    if not _starts_afresh(exam.kind):
        exam.find("state between passes")


def _tangle(random: Random, signs: list[str], size: int) -> str:
    """A graph in which each node uses the last and any earlier one."""
    names, lines = ["a", "b"], []
    for name in [*"cdefghijl"[: size - 1], "y"]:
        operands = random.sample([names[-1], random.choice(names[:-1])], 2)
        lines.append(f"{name} = {f' {random.choice(signs)} '.join(operands)}")
        names.append(name)
    return "; ".join(lines)


def _starts_afresh(kind: type) -> bool:
    try:
        nodes = evaluated("c = a + b; y = c + a", kind, {"a": 1.0, "b": 2.0})
        nodes["y"].backward()
        a, b = nodes["a"], nodes["b"]
        a.grad = b.grad = 0.0
        (a + b + a).backward()
    except Exception:  # such as a `grad` that cannot be set, which says nothing of this
        return True
    return (plain_number(a.grad), plain_number(b.grad)) == (2, 1)
