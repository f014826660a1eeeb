"""Takes a trial that fails, and finds the simplest graph that still does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .graphs import Graph, Node, uses_in
from .trials import Trial, first_failure

_EASY_NUMBERS = (3.0, 4.0, 5.0, 2.0, -2.0, -3.0, 0.5, -0.5)


def shrunk(trial: Trial) -> Trial:
    while failure := next(_failures(trial, _smaller(trial)), None):
        trial = failure
    return trial


def with_easy_numbers(trial: Trial) -> Trial:
    """They must fail in the same way. But a wrong number says more than a division by 0 does."""
    for place, node in enumerate(trial.graph):
        taken = {other.number for other in trial.graph}
        easy = [*(number for number in _EASY_NUMBERS if number not in taken), round(node.number, 1)]
        numbers = node.spelling.numbers if node.spelling else easy
        graphs = (_with(trial.graph, place, node._replace(number=number)) for number in numbers)
        for easier in _failures(trial, graphs):
            if trial.error or (not easier.error and easier.wrong_value == trial.wrong_value):
                trial = easier
                break
    return trial


def _failures(like: Trial, graphs: Iterable[Graph]) -> Iterator[Trial]:
    """Each graph is run several times, since a fault may hang on the order of a set."""
    if not isinstance(like.error, TimeoutError):  # or each try would take the whole time limit
        for graph in graphs:
            if failure := first_failure(Trial(like.engine, graph, like.again) for _ in range(6)):
                yield failure


def _smaller(trial: Trial) -> Iterator[Graph]:
    """Graphs with fewer ops, or with as many and fewer nodes that are used twice."""
    graph, uses = trial.graph, uses_in(trial.graph)
    ends = [place for place in range(len(graph)) if not uses[place]]  # the output is the last
    if len(ends) > 1:
        yield _leading_to(ends[-1:], graph)
    for place, node in enumerate(graph[:-1]):
        if node.spelling:
            yield _leading_to([place], graph)
        if node.spelling and place < len(trial.values):
            leaf = Node(float(f"{trial.values[place]:.3g}"))
            yield _leading_to(ends, _with(graph, place, leaf))
    for place, node in enumerate(graph):
        for side, used in enumerate(node.inputs):
            # An operand may skip the op that made it, or get a new leaf to itself.
            for other in (*graph[used].inputs, *([len(graph)] if uses[used] > 1 else [])):
                inputs = (*node.inputs[:side], other, *node.inputs[side + 1 :])
                changed = _with(graph, place, node._replace(inputs=inputs))
                yield _leading_to(ends, (*changed, Node(1.73)))


def _with(graph: Graph, place: int, node: Node) -> Graph:
    return (*graph[:place], node, *graph[place + 1 :])


def _leading_to(ends: list[int], graph: Graph) -> Graph:
    """Only the nodes that these depend on, in the order in which Python would work them out."""
    new_places: dict[int, int] = {}
    nodes: list[Node] = []

    def keep(place: int) -> int:
        if place not in new_places:
            inputs = tuple(map(keep, graph[place].inputs))
            nodes.append(graph[place]._replace(inputs=inputs))
            new_places[place] = len(nodes) - 1
        return new_places[place]

    for end in ends:
        keep(end)
    return tuple(nodes)
