"""Names the cause of a failed trial. No sentence here gives the code away.

One failure fits many causes. So the same graph is run at other numbers, and a cause is named only
if it explains all those runs.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, islice
from math import log
from random import Random

from autograd_core import BUILT_IN, NumericError

from ...graph.foreign import children_of, has_part
from .graphs import Node, Shape, shape_of, shifted
from .spellings import Spelling
from .trials import Trial, chain_rule, described, is_close, located

CAUSES = {
    "= for +=": (
        "The backward rule of {op} sets a gradient with = where it should add to it with +=, so a "
        "node that is used twice keeps only one of its contributions."
    ),
    "missing upstream factor": (
        "The backward rule of {op} passes on its local derivative alone. The chain rule multiplies "
        "that by the upstream gradient, which arrives from the op's result."
    ),
    "wrong upstream factor": (
        "The backward rule of {op} does not multiply its local derivative by the upstream "
        "gradient, which is the gradient of the op's result."
    ),
    "wrong sign": "The backward rule of {op} subtracts its contribution, where it should add it.",
    "gradient is a node": (
        "The backward rule of {op} computes with a node where it means that node's number, so the "
        "gradient becomes a node too."
    ),
    "order of a set": (
        "The gradients change from run to run. A set has no order, so it can give neither the "
        "topological order nor which operand is which."
    ),
    "wrong local derivative": "The local derivative of {op} is wrong: differentiate it on paper.",
    "swapped operands": "The operands of {op} are swapped: each gets what belongs to the other.",
    "wrong value": "The forward computation of {op} is wrong, before any gradient is involved.",
    "logarithm not natural": "{op} has another base, but must be the natural logarithm, to base e.",
    "wrong gradient": "No usual cause fits, but an expression with {op} gets a wrong gradient.",
    "changed leaf": "A leaf must keep the number that it is given, before and after backward().",
    "changed operand": "{op} changes one of its operands, where it should make a new node.",
    "wrong order": (
        "The topological order is wrong or missing. backward() must reach every node, and a node "
        "may pass its gradient on only after every node that uses it has."
    ),
    "unlinked operand": (
        "The result of {op} does not remember an operand, so that operand is missing from the "
        "topological order and never passes its gradient on."
    ),
    "node visited twice": (
        "A node is visited twice, so it passes some of its gradient on twice. In "
        "a topological order each node comes once."
    ),
    "equal nodes confused": (
        "Two nodes that hold the same number are taken for one node, so one of them is skipped."
    ),
    "output gradient not 1": (
        "The output's gradient is not set to 1. backward() must start from the fact that the "
        "output changes exactly as fast as itself, and set no other gradient."
    ),
    "state between passes": (
        "After its leaves' gradients are zeroed, a second graph gets wrong ones, so no training "
        "loop can work. Something is kept from the first backward(), such as a list or a set that "
        "is a default argument or a global."
    ),
    "gradient does not start at 0": "A new node's gradient must be 0, since contributions add up.",
    "rule called, not stored": (
        "The backward rule of {op} is called during the forward pass, when there is no gradient "
        "yet. It should be stored, for backward() to call later."
    ),
    "no gradient": (
        "No gradient gets through {op} to one of its operands: its backward rule is missing or "
        "incomplete, or is not stored on the result, or backward() never runs it."
    ),
    "plain number not wrapped": (
        "{op} treats a plain number as if it were a node. The number must be wrapped in one first."
    ),
    "reversed reflected operator": (
        "The reflected operator for {op} has its operands reversed. Python calls it when the node "
        "is the right operand, so the plain number comes first."
    ),
    "children not in a tuple": (
        "{op} gives its result one bare node for its children. Brackets alone make no tuple: a "
        "tuple of one thing needs a comma after it."
    ),
    "crash": "The engine raised an error in {op}.",
    "endless loop": "{op} did not finish in time, so it probably loops for ever.",
    "nothing to check": "{op}",
}

# These lie in backward() itself, so they would show in every op.
IN_BACKWARD = {
    "order of a set", "wrong order", "node visited twice", "equal nodes confused",
    "output gradient not 1", "state between passes", "endless loop",
}  # fmt: skip


def cause_of(trial: Trial, suspect: Spelling, others_work: bool) -> str:
    """The kind of fault, given the smallest graph that shows it and the op that it came with.

    `others_work` says whether any other op is right in graphs of this shape.
    """
    if trial.error:
        return _cause_of_error(trial)
    if trial.again and not Trial(trial.engine, trial.graph).fails:
        return "state between passes"
    if trial.wrong_value is not None:
        return _cause_of_value(trial, trial.wrong_value, suspect)
    if trial.gives(trial.true_grads):
        return "gradient is a node"
    if not others_work and _confuses_equal_nodes(trial, suspect):
        return "equal nodes confused"
    runs = [trial, *(run for run in _at_other_numbers(trial) if run.grads)]
    shape = shape_of(trial.graph)
    if not any(run.fails for run in runs[1:]):  # each cause below would show at any numbers
        return "wrong gradient"
    if shape == Shape.ALONE:
        cause = _cause_in_one_op(runs, others_work)
    elif all(_lacks_upstream(run, suspect) for run in runs):
        cause = "missing upstream factor"
    elif shape == Shape.CHAINS:
        cause = _cause_in_a_chain(runs, suspect, others_work)
    elif shape == Shape.REUSE:
        cause = "= for +=" if all(map(_loses_a_contribution, runs)) else None
    else:
        cause = _cause_at_a_fork(runs[1:])
    return cause or "wrong gradient"


def _at_other_numbers(trial: Trial) -> Iterator[Trial]:
    """The same graph at ordinary numbers. Every other run has no negative leaf."""
    random, is_alone = Random(0), shape_of(trial.graph) == Shape.ALONE

    def moved(node: Node, signs: tuple[int, ...]) -> Node:
        if node.spelling is None:
            return Node(random.choice(signs) * random.uniform(0.3, 2.5))
        is_free = is_alone and node.spelling.numbers
        return node._replace(number=random.choice(node.spelling.numbers)) if is_free else node

    graphs = (tuple(moved(node, signs) for node in trial.graph) for signs in [(1,), (1, -1)] * 30)
    return islice((run for graph in graphs if (run := Trial(trial.engine, graph)).is_fair), 24)


def _cause_of_error(trial: Trial) -> str:
    error = trial.error
    if isinstance(error, TimeoutError):
        return "endless loop"
    if isinstance(error, AttributeError) and isinstance(error.obj, int | float):
        has_number = any(node.spelling and node.spelling.numbers for node in trial.graph)
        is_forward = len(trial.nodes) < len(trial.graph)
        return "plain number not wrapped" if has_number or is_forward else "crash"
    if str(error) == "'NoneType' object is not callable" and _has_lost_its_rule(trial):
        return "rule called, not stored"
    if str(error) == f"'{trial.engine.kind.__name__}' object is not iterable":
        return "children not in a tuple"
    return "crash"


def _has_lost_its_rule(trial: Trial) -> bool:
    """Whether a result holds None where a leaf holds a function."""
    return any(
        held is None and callable(getattr(trial.nodes[0], name, None))
        for node in trial.nodes
        for name, held in getattr(node, "__dict__", {}).items()
    )


def _cause_of_value(trial: Trial, place: int, suspect: Spelling) -> str:
    is_newest = place == len(trial.values) - 1
    if trial.has_run_backward or (is_newest and place in trial.leaves):
        return "changed leaf"
    if not is_newest:
        return "changed operand"
    runs = [trial, *(run for run in _at_other_numbers(trial) if len(run.values) > place)]
    results = [run.values[place] for run in runs]
    operands = [run.graph[place].operands(run.values, run.graph[place].number) for run in runs]
    op = BUILT_IN.get(suspect.op)
    if op and len(operands[0]) == 2:
        swapped = []
        for result, (first, second) in zip(results, operands, strict=True):
            with suppress(ArithmeticError, ValueError, NumericError):  # it has no value that way
                swapped.append(is_close(result, op.forward(second, first)))
        if len(swapped) > 1 and all(swapped):
            return "reversed reflected operator" if suspect.operands == "2a" else "swapped operands"
    for base in (2, 10) if suspect.op == "log" else ():
        if all(is_close(run.values[place], run.true_values[place] / log(base)) for run in runs):
            return "logarithm not natural"
    return "wrong value"


def _cause_in_one_op(runs: list[Trial], others_work: bool) -> str | None:
    def are_off_by(factor: Callable[[Trial], float]) -> bool:
        return all(run.gives([factor(run) * grad for grad in run.true_grads]) for run in runs)

    first = runs[0]
    if not others_work:
        if are_off_by(lambda run: run.grads[-1]) or all(run.gives([1.0] * 3) for run in runs):
            return "output gradient not 1"
        if are_off_by(lambda _: 2):
            return "node visited twice"
    if are_off_by(lambda _: -1):
        return "wrong sign"
    if len(first.leaves) == 2 and all(run.gives(run.slopes[-1][::-1]) for run in runs):
        return "swapped operands"
    if _are_silent(runs):
        return "no gradient"
    if are_off_by(lambda run: run.values[-1]):
        return "wrong upstream factor"
    alike = [run for run in runs if run.graph[-1] == first.graph[-1]]  # in their plain number
    is_in_the_op = others_work and len(alike) > 1 and _always_fail(alike)
    return "wrong local derivative" if is_in_the_op else None


def _cause_in_a_chain(runs: list[Trial], suspect: Spelling, others_work: bool) -> str | None:
    graph, nodes = runs[0].graph, runs[0].nodes
    inner = [place for place in graph[-1].inputs if graph[place].spelling]
    if _are_silent(runs) and has_part(nodes[-1], "_prev"):
        linked = {id(child) for child in children_of(nodes[-1])}
        if not all(id(nodes[place]) in linked for place in inner):
            return "unlinked operand" if graph[-1].spelling == suspect else None
        return None if others_work else "wrong order"
    # The op is right as the last one, and here it differs only in the gradient that it is given.
    is_inner = any(graph[place].spelling == suspect for place in inner)
    is_given = all(run.gives(run.true_grads, inner) for run in runs)
    return "wrong upstream factor" if is_inner and is_given and _always_fail(runs) else None


def _cause_at_a_fork(runs: list[Trial]) -> str | None:
    """With no negative slope, a path too many makes a gradient larger, and one too few smaller."""
    runs = [run for run in runs if all(slope >= 0 for own in run.slopes for slope in own)]
    are_larger = {run.grads[i] > run.true_grads[i] for run in runs for i in run.wrong_leaves}
    if len(are_larger) != 1:
        return None
    return "node visited twice" if True in are_larger else "wrong order"


def _are_silent(runs: list[Trial]) -> bool:
    return not any(run.grads[leaf] for run in runs for leaf in runs[0].wrong_leaves)


def _always_fail(runs: list[Trial]) -> bool:
    """A gradient that should be 0 shows nothing, as it may be right by any rule."""
    leaves = runs[0].wrong_leaves
    return all(run.fails for run in runs if any(run.true_grads[leaf] for leaf in leaves))


def _confuses_equal_nodes(trial: Trial, op: Spelling) -> bool:
    """Whether two equal results make it fail, where two that differ a little do not."""
    if op.operands != "aa" or len(set(trial.values)) == len(trial.values):
        return False
    a, b = Node(1.3), Node(0.7)
    graph = (a, b, Node(0, op, (0, 1)), a, b, Node(0, op, (3, 4)), Node(0, op, (2, 5)))
    return Trial(trial.engine, graph).fails and not Trial(trial.engine, shifted(graph)).fails


def _loses_a_contribution(trial: Trial) -> bool:
    """Whether each wrong leaf holds the sum of only some of its contributions."""
    for leaf in trial.wrong_leaves:
        parts = [
            trial.true_grads[place] * slope
            for place, node in enumerate(trial.graph)
            for used, slope in zip(node.inputs, trial.slopes[place], strict=True)
            if used == leaf
        ]
        sums = (sum(some) for size in range(1, len(parts)) for some in combinations(parts, size))
        if not any(is_close(trial.grads[leaf], total) for total in sums):
            return False
    return True


def _lacks_upstream(trial: Trial, suspect: Spelling) -> bool:
    """Whether we get the engine's gradients by leaving out that factor, here or in every op."""
    for sides, is_everywhere in (({0}, False), ({1}, False), ({0, 1}, False), ({0, 1}, True)):
        slopes = [list(own) for own in trial.slopes]
        for place, node in reversed(list(enumerate(trial.graph))):
            upstream = chain_rule(trial.graph, slopes)[place]
            for side in sides.intersection(range(len(node.inputs))):
                if upstream and (is_everywhere or node.spelling == suspect):
                    slopes[place][side] /= upstream
        if trial.gives(chain_rule(trial.graph, slopes)):
            return True
    return False


def error_in(trial: Trial, suspect: Spelling, kind: str) -> str:
    """Two kinds raise their error in a line that is right, so point at the op that is wrong."""
    if trial.error is None:
        return ""
    marks = {"children not in a tuple": "(self)", "rule called, not stored": "backward ="}
    with suppress(OSError, TypeError, AttributeError):  # the source is not to be had
        if kind in marks:
            method = inspect.unwrap(suspect.function(trial.engine.kind))
            lines, start = inspect.getsourcelines(method)
            marked = [
                i for i, line in enumerate(lines) if marks[kind] in line and "def " not in line
            ]
            offset = marked[0] if marked else 0
            place = located(inspect.getfile(method), start + offset, suspect.method, lines[offset])
            return f"{described(trial.error.with_traceback(None))}\n{place}"
    return described(trial.error)
