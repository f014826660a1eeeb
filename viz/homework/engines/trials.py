"""`Engine` gets at a student's class, and `Trial` runs one graph on it."""

from __future__ import annotations

import inspect
import os
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from traceback import extract_tb
from typing import Any

from autograd_core import BUILT_IN, NumericError

from ...graph.foreign import ASKS_FOR_GRADIENT, NAMES, TOLERANCE, has_part, part, plain_number
from .graphs import Graph, Shape, random_graph, shifted
from .spellings import Spelling, is_fair, value_and_slopes

LIBRARIES = ("<frozen", *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))
_SMALL = 0.05  # a value or slope below this is allowed as much rounding error as this is


class Engine:
    """A student's class. `announce` hears of each graph before it runs."""

    def __init__(self, kind: type, announce: Callable[[Graph], None] | None = None) -> None:
        self.kind, self.announce = kind, announce or (lambda graph: None)
        parameters = inspect.signature(kind.__init__).parameters  # type: ignore[misc]
        # An engine in PyTorch's style gives a gradient only to the leaves that ask for one.
        self._options = {name: True for name in parameters if ASKS_FOR_GRADIENT.fullmatch(name)}
        self.has_nodes_for_gradients = False  # as an engine for higher derivatives has

    def leaf(self, number: float) -> Any:
        return self.kind(number, **self._options)

    def reset(self, leaf: Any, number: float) -> None:
        """Do as a training loop does: change its number, and zero its gradient."""
        fresh = self.leaf(number)
        for usual_name in ("data", "grad"):
            name = next(name for name in NAMES[usual_name] if hasattr(fresh, name))
            if callable(getattr(fresh, name)):
                raise AttributeError(f"{name} is a method, so it cannot be set")
            setattr(leaf, name, getattr(fresh, name))


class Trial:
    """Each list has an entry for each node, as far as the run got.

    Each op is judged on the numbers that the engine itself gave it, so rounding does not build up.
    With `again`, the leaves have been through another pass already.
    """

    def __init__(self, engine: Engine, graph: Graph, again: bool = False) -> None:
        self.engine, self.graph, self.again = engine, graph, again
        self.leaves = [place for place, node in enumerate(graph) if not node.spelling]
        self.nodes: list[Any] = []
        self.values: list[float] = []
        self.true_values: list[float] = []
        self.slopes: list[list[float]] = []  # the true ones
        self.grads: list[float] = []
        self.true_grads: list[float] = []
        self.is_fair, self.has_run_backward = True, False
        self.error: BaseException | None = None
        self.wrong_value: int | None = None
        self.wrong_leaves: list[int] = []
        try:
            engine.announce(graph)
            if self._forward(self._used_leaves() if again else {}):
                self._backward()
        except (Exception, SystemExit) as error:
            self.error = error

    @property
    def fails(self) -> bool:
        """Only leaves' gradients decide, since a right engine need not keep the others."""
        is_wrong = bool(self.wrong_leaves) or self.wrong_value is not None or self.error is not None
        is_odd = self.has_node_for_gradient and not self.engine.has_nodes_for_gradients
        return self.is_fair and (is_wrong or is_odd)

    @property
    def fails_forward(self) -> bool:
        return self.wrong_value is not None or len(self.nodes) < len(self.graph)

    @property
    def has_node_for_gradient(self) -> bool:
        grads = (part(self.nodes[place], "grad") for place in self.leaves if self.grads)
        return any(isinstance(grad, self.engine.kind) for grad in grads)

    @property
    def first_wrong(self) -> int | None:
        """The wrong value, or else the wrong gradient that is nearest to the output."""
        inner = [place for place in range(len(self.grads) - 1) if place not in self.leaves]
        is_kept = any(self.grads[place] for place in inner)
        wrong = [place for place in inner if is_kept and not self.gives(self.true_grads, [place])]
        return max(wrong + self.wrong_leaves, default=self.wrong_value)

    def _used_leaves(self) -> dict[int, Any]:
        earlier = Trial(self.engine, shifted(self.graph))
        self.is_fair = False  # unless the leaves can be set
        if earlier.grads:
            for place in self.leaves:
                self.engine.reset(earlier.nodes[place], self.graph[place].number)
            self.is_fair = True
        return dict(enumerate(earlier.nodes))

    def _forward(self, used_leaves: dict[int, Any]) -> bool:
        for place, node in enumerate(self.graph):
            if node.spelling is None:
                true, slopes = node.number, list[float]()
                made = used_leaves[place] if used_leaves else self.engine.leaf(true)
            elif truth := self._truth(node.spelling, node.operands(self.values, node.number)):
                true, slopes = truth
                made = node.spelling.apply(*node.operands(self.nodes, node.number))
            else:
                self.is_fair = False
                return False
            self.true_values.append(true)
            self.values.append(_number_in(made))
            self.slopes.append(slopes)
            self.nodes.append(made)
            for touched in (place, *node.inputs):  # an op must leave its operands as they were
                if not self._holds_its_value(touched):
                    return False
        return True

    def _holds_its_value(self, place: int) -> bool:
        value = self.values[place] = plain_number(part(self.nodes[place], "data"))
        if value != self.true_values[place] and not is_close(value, self.true_values[place]):
            self.wrong_value = place
        return self.wrong_value is None

    def _truth(self, spelling: Spelling, numbers: list[Any]) -> tuple[float, list[float]] | None:
        """The op's value and slopes, if it is fair to ask for them here."""

        def own_value(number: float) -> float:
            try:
                return _number_in(spelling.apply(self.engine.leaf(number)))
            except (ArithmeticError, ValueError) as error:  # which would pass for ours
                raise RuntimeError(error) from error

        with suppress(ArithmeticError, ValueError, NumericError):  # it is outside the op's domain
            if is_fair(spelling, numbers):
                true, slopes = value_and_slopes(spelling, numbers, own_value)
                is_huge = spelling.op in BUILT_IN and max(map(abs, [true, *slopes])) > 1e4
                return None if is_huge else (true, slopes)
        return None

    def _backward(self) -> None:
        part(self.nodes[-1], "backward")()
        self.has_run_backward = True
        if not all(map(self._holds_its_value, self.leaves)):
            return
        self.grads = [plain_number(part(node, "grad")) for node in self.nodes]
        self.true_grads = chain_rule(self.graph, self.slopes)
        # Where paths cancel, the rounding error goes by their sizes, and not by what is left.
        sizes = [[abs(slope) + _SMALL for slope in slopes] for slopes in self.slopes]
        self._sizes = chain_rule(self.graph, sizes)
        self.wrong_leaves = [
            leaf for leaf in self.leaves if not self.gives(self.true_grads, [leaf])
        ]

    def gives(self, grads: list[float], places: list[int] | None = None) -> bool:
        """Whether these are the engine's gradients at `places`, or else at every leaf."""
        return all(
            abs(self.grads[place] - grads[place]) <= TOLERANCE * self._sizes[place]
            for place in places or self.leaves
        )


def random_trials(
    engine: Engine, spellings: Sequence[Spelling], shape: Shape, count: int, most_ops: int = 4
) -> Iterator[Trial]:
    """`count` fair trials. The seeds are fixed, so every student gets the same graphs."""
    graphs = (random_graph(tuple(spellings), shape, most_ops, seed) for seed in range(10 * count))
    trials = (Trial(engine, graph, again=shape == Shape.AGAIN) for graph in graphs)
    return islice((trial for trial in trials if trial.is_fair), count)


def first_failure(trials: Iterable[Trial]) -> Trial | None:
    kept = []  # a set's order hangs on its nodes' addresses, so these must not be used again
    for trial in trials:
        if trial.fails:
            return trial
        kept.append(trial)
    return None


def chain_rule(graph: Graph, slopes: list[list[float]]) -> list[float]:
    grads = [0.0] * (len(graph) - 1) + [1.0]
    for place in reversed(range(len(graph))):
        for used, slope in zip(graph[place].inputs, slopes[place], strict=True):
            grads[used] += grads[place] * slope
    return grads


def is_close(theirs: float, true: float) -> bool:
    return abs(theirs - true) <= TOLERANCE * (abs(true) + _SMALL)


def _number_in(node: Any) -> float:
    if part(node, "backward") is None:
        thing = "nothing" if node is None else f"a bare {type(node).__name__}"
        raise TypeError(f"the op returns {thing}, where it should return a node")
    if type(data := part(node, "data")) is not float and has_part(data, "backward"):
        raise TypeError("the result's data is a node, where it should be a number")
    return plain_number(data)


def described(error: BaseException) -> str:
    """The error, and the last line of the student's own that it passed through."""
    text = f"{type(error).__name__}: {error}"[:200].removesuffix(": ")
    others = (os.path.dirname(__file__), inspect.getfile(part), *LIBRARIES)
    theirs = [f for f in extract_tb(error.__traceback__) if not f.filename.startswith(others)]
    # A constructor fails on what an op has passed to it, so then that op's line is shown too.
    for frame in theirs[-2:] if theirs and theirs[-1].name == "__init__" else theirs[-1:]:
        text += "\n" + located(frame.filename, frame.lineno or 0, frame.name, frame.line or "")
    return text


def located(file: str, number: int, function: str, line: str) -> str:
    place = f"{os.path.basename(file)}, line {number}, in {function}"
    return f"{place}: {line.strip()[:200]}" if line else place
