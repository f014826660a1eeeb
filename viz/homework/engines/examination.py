"""`check_engine`: finds faults with random graphs, shrinks each one, and names its cause."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from io import StringIO
from warnings import catch_warnings

from autograd_core import kind_of

from ...graph.foreign import NAMES, has_part, part, plain_number
from .causes import CAUSES, IN_BACKWARD, cause_of, error_in
from .graphs import Graph, Node, Shape, shape_of
from .report import EXPECTED, Finding, Report
from .shrinking import shrunk, with_easy_numbers
from .spellings import Spelling
from .survey import Survey
from .trials import Engine, Trial, described, first_failure, random_trials

# How many graphs each spelling is tried in. It is mixed with the two basic ones, which get more
# and larger graphs, since they test backward() too.
_BASIC = ("a * b", "a + b")
_COUNTS = dict(zip(Shape, (30, 24, 12, 4, 2), strict=True))
_BASIC_COUNTS = dict(zip(Shape, (30, 80, 40, 80, 6), strict=True))
_MIXED_COUNT = 100  # graphs of all the spellings together

# Any other kind of fault is a habit, which counts once however many ops have it.
_SEPARATE = ("wrong value", "wrong local derivative", "crash")


def check_engine(kind: type, announce: Callable[[Graph], None] | None = None) -> Report:
    """Check a class with `data`, `grad`, `backward()` and operators, whose `kind(2.0)` is a leaf.

    It runs the class here, with no time limit. `announce` hears of each graph before it runs.
    """
    if not inspect.isclass(kind):
        raise TypeError(f"check_engine takes the class itself, not a {kind_of(kind)}")
    with redirect_stdout(StringIO()), catch_warnings(action="ignore"):  # students leave prints in
        engine = Engine(kind, announce)
        finding = _fault_in_a_leaf(engine)
        return Report([finding]) if finding else Examination(engine).run()


def _fault_in_a_leaf(engine: Engine) -> Finding | None:
    try:
        engine.announce((Node(2.0),))
        leaf = engine.leaf(2.0)
        for name in ("data", "grad", "backward"):
            if not has_part(leaf, name):
                cause = f"A node has nothing named {name}. Write it, or give yours that name."
                return Finding("nothing to check", cause)
        if plain_number(part(leaf, "grad")):
            return Finding.of("gradient does not start at 0")
    except (Exception, SystemExit) as error:
        kind = "endless loop" if isinstance(error, TimeoutError) else "crash"
        return Finding.of(kind, f"{engine.kind.__name__}(2.0)", described(error))
    return None


class Examination:
    """Tries one spelling after another, in graphs of one shape after another."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.report = engine, Report()
        self.shapes = list(Shape)  # those that backward() has not yet failed in
        self.passed: dict[Shape, list[Spelling]] = {shape: [] for shape in Shape}
        self.failed_shapes: set[Shape] = set()
        self.blamed: dict[object, bool] = {}  # for a method, whether it fails in the forward pass
        self.survey = Survey(engine)
        self.accepted = self.survey.that_are("accepted")
        tries = {spelling.title: self.survey.tries[spelling].trial for spelling in self.accepted}
        basic = [tries[title] for title in _BASIC if title in tries]
        engine.has_nodes_for_gradients = all(trial.has_node_for_gradient for trial in basic)
        self.any_works = any(not trial.fails and any(trial.grads[:-1]) for trial in tries.values())

    def run(self) -> Report:
        report, tries = self.report, self.survey.tries
        self._list_what_is_missing()
        # An op that is built from others comes after them, so that a fault is found where it is.
        in_order = sorted(self.accepted, key=lambda spelling: len(tries[spelling].methods))
        sound = [spelling for spelling in in_order if self._is_sound(spelling)]
        if sound and self.shapes == list(Shape):
            self._check_together(sound)
        shapes = [
            shape.value
            for shape in (Shape.CHAINS, Shape.REUSE, Shape.FORKS)
            if shape not in self.failed_shapes
            and any(shape == Shape.CHAINS or s.operands == "aa" for s in self.passed[shape])
        ]
        report.right[:0] = [s.title for s in self.accepted if s in sound] + shapes
        report.right_alone = [spelling.title for spelling in self.passed[Shape.ALONE]]
        # A method that needs an op which is not written earns nothing yet, but must be right.
        has_basics = set(_BASIC) <= set(report.right)
        for spelling in self.survey.that_are("waiting"):
            if has_basics or tries[spelling].trial.fails_forward:
                with self.survey.stand_ins(spelling, with_slopes=has_basics):
                    self._is_sound(spelling)
        if not (self.accepted or report.findings):
            cause = "No op works yet: start with a + b, and backward()."
            report.findings.append(Finding("nothing to check", cause))
        return report

    def _list_what_is_missing(self) -> None:
        report, survey = self.report, self.survey
        written = {f"a.{s.op}()" if s.module else s.title for s in self.accepted}
        report.missing = [title for title in EXPECTED if title not in written]
        report.unfinished = list(dict.fromkeys(s.title for s in survey.that_are("unfinished")))
        for spelling in survey.that_are("waiting", "refused"):
            if spelling.module or not spelling.is_optional:
                error = survey.errors[spelling]
                report.remarks.append(f"{spelling.title} does not work yet: {error!r}.")
        if "a / b" in report.missing and hasattr(self.engine.kind, "__div__"):
            report.remarks.append("For a / b, Python calls __truediv__, and not __div__.")

    def _is_sound(self, spelling: Spelling) -> bool:
        for shape in self.shapes:
            basic = [other for other in self.passed[shape] if other.title in _BASIC]
            pool = [spelling] if shape == Shape.ALONE else [spelling, *basic]
            if spelling.title in _BASIC:
                trials = random_trials(self.engine, pool, shape, _BASIC_COUNTS[shape], most_ops=7)
            elif basic or shape == Shape.ALONE or shape not in self.failed_shapes:
                trials = random_trials(self.engine, pool, shape, _COUNTS[shape])
            else:
                return False  # there is nothing sound to try it with
            if failure := first_failure(trials):
                if not self._is_explained(failure, spelling):
                    self._report(failure, spelling, shape)
                return False
            self.passed[shape].append(spelling)
        return True

    def _is_explained(self, failure: Trial, spelling: Spelling) -> bool:
        """Whether it is built on a method with a fault, so that mending that may mend this."""
        blamed = self.survey.tries[spelling].methods & self.blamed.keys()
        return any(self.blamed[method] or not failure.fails_forward for method in blamed)

    def _check_together(self, sound: list[Spelling]) -> None:
        """Graphs of all that the engine accepts, and then the limits of its backward()."""
        basic = [spelling for spelling in sound if spelling.title in _BASIC]
        pool = sound + basic * 4
        trials = random_trials(self.engine, pool, Shape.FORKS, _MIXED_COUNT, most_ops=10)
        if failure := first_failure(trials):
            return self._report(failure, None, Shape.FORKS)
        for add in (spelling for spelling in basic if spelling.op == "add"):
            sums = (Node(0.13), Node(0.31), *(Node(0, add, (i, 0)) for i in range(1, 2001)))
            if (deep := Trial(self.engine, sums[:102])).fails:
                kind, error = (
                    ("crash", described(deep.error)) if deep.error else ("wrong gradient", "")
                )
                return self.report.findings.append(Finding.of(kind, "100 sums", error, deep))
            if Trial(self.engine, sums).fails:
                self.report.remarks.append(
                    "A chain of 2,000 ops is too deep for it. With recursion, that is Python's "
                    "limit, and micrograd has it too."
                )
            if not _follows_every_path(self.engine):
                self.report.right.append("one visit to each node")
            else:
                self.report.remarks.append(
                    "The gradients are right, but backward() follows every path by itself, so each "
                    "fork doubles its work. A topological order would visit each node once."
                )

    def _report(self, failure: Trial, suspect: Spelling | None, shape: Shape) -> None:
        trial = shrunk(failure)
        in_it = [node.spelling for node in trial.graph if node.spelling]
        suspect = suspect if suspect and suspect in in_it else _likeliest_op(trial)
        others_work = self.any_works if shape == Shape.ALONE else bool(self.passed[shape])
        reruns = [] if trial.error else [Trial(self.engine, trial.graph) for _ in range(40)]
        if len({run.fails for run in reruns}) > 1 and shape_of(trial.graph) != Shape.FORKS:
            kind = "order of a set"
        else:
            trial = with_easy_numbers(trial)
            kind = cause_of(trial, suspect, others_work)
        # With a set's order, a fault of reuse may first show at a fork. It must cost the same.
        is_of_reuse = shape == Shape.FORKS and shape_of(trial.graph) == Shape.REUSE
        self.failed_shapes.add(Shape.REUSE if is_of_reuse else shape)
        self.blamed |= dict.fromkeys(self.survey.tries[suspect].methods, trial.fails_forward)
        if kind in IN_BACKWARD and shape != Shape.ALONE:
            self.shapes = self.shapes[: self.shapes.index(shape)]
        finding = Finding.of(kind, suspect.title, error_in(trial, suspect, kind), trial)
        for earlier in self.report.findings:
            is_same_error = bool(trial.error) and earlier.error.startswith(
                finding.error.split("\n")[0]
            )
            if earlier.kind == kind and (kind not in _SEPARATE or is_same_error):
                if "{op}" in CAUSES[kind]:
                    earlier.extend_to(suspect.title)
                return
        self.report.findings.append(finding)


def _likeliest_op(trial: Trial) -> Spelling:
    """The op that raised the error or gave the wrong value, or that the wrong gradient is from."""
    if not trial.grads:
        nodes = [trial.graph[min(len(trial.nodes) - (not trial.error), len(trial.graph) - 1)]]
    else:
        nodes = [node for node in trial.graph if trial.first_wrong in node.inputs]
    return next(node.spelling for node in (*nodes, *trial.graph) if node.spelling)


def _follows_every_path(engine: Engine) -> bool:
    """Count the additions to a leaf's gradient, at the end of 64 paths."""
    additions = []

    class Counting(float):
        def __add__(self, other: float) -> Counting:
            additions.append(other)
            return self

    with suppress(Exception):  # such as a gradient that cannot be set
        y = leaf = engine.leaf(1.0)
        for _ in range(6):
            y = (y + engine.leaf(1.0)) + (y + engine.leaf(1.0))
        setattr(leaf, next(name for name in NAMES["grad"] if hasattr(leaf, name)), Counting())
        part(y, "backward")()
    return len(additions) > 32
