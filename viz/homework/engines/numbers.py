"""Ops with a plain number on the right, and on the left."""

from __future__ import annotations

from .sitting import OPERATIONS, Operation, Sitting, is_about_a_number
from .trials import is_close


def _binary(exam: Sitting, operations: list[Operation]) -> list[Operation]:
    return [o for o in operations if o.is_binary and o in exam.sound]


def check_numbers(exam: Sitting, operations: list[Operation]) -> None:
    for operation in _binary(exam, operations):
        trials = [exam.trial(f"y = {operation.form.format('a', n)}", a=3.0) for n in (2, 0.5)]
        failed = next((trial for trial in trials if not trial.ok), None)
        if failed and not exam.faulty & exam.methods_in(failed):
            exam.find("plain number not wrapped", operation.title, failed)
            exam.faulty.add(operation.method)
    if any(finding.kind == "plain number not wrapped" for finding in exam.report.findings):
        exam.report.right[:] = [topic for topic in exam.report.right if topic != "plain numbers"]
    elif _binary(exam, operations) and "plain numbers" not in exam.report.right:
        exam.report.right.append("plain numbers")


def check_reflections(exam: Sitting) -> None:
    sound = _binary(exam, OPERATIONS)
    reflected = {o: f"__r{o.method[2:]}" for o in sound if o.method not in exam.faulty}
    lacking = [o for o, method in reflected.items() if not hasattr(exam.kind, method)]
    before, has_begun = len(exam.report.findings), len(lacking) < len(reflected)
    for operation, method in reflected.items():
        trial = exam.trial(f"y = {operation.form.format(2, 'a')}", a=5.0)
        if trial.ok or exam.faulty & exam.methods_in(trial):
            continue
        # One that was overlooked is a fault. A student who has not got to them yet has none.
        is_overlooked = has_begun and (len(lacking) == 1 or method in ("__radd__", "__rmul__"))
        needs_another = lacking and isinstance(trial.error, TypeError)
        if operation in lacking and is_overlooked:
            exam.find("missing reflected operator", method, trial)
        elif operation in lacking or needs_another or exam.needs_more(trial.error):
            exam.report.missing.append(f"{trial.source[4:]} (the reflected operator {method})")
        elif trial.error:
            kind = "plain number not wrapped" if is_about_a_number(trial.error) else "crash"
            exam.find(kind, method, trial)
        else:
            other_way = exam.trial(f"y = {operation.form.format('a', 2)}", a=5.0).true_values["y"]
            is_reversed = trial.wrong_value and is_close(trial.values["y"], other_way)
            kind = "wrong value" if trial.wrong_value else "wrong local derivative"
            exam.find("reversed reflected operator" if is_reversed else kind, method, trial)
    if has_begun and len(exam.report.findings) == before:
        exam.report.right.append("numbers on the left")
