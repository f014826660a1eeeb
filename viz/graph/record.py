"""`Record`: one pass through a graph, with names and formulas. Every view is made from this."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from math import isclose
from typing import Any, NamedTuple

from autograd_core import (
    Step,
    Value,
    make_node,
    naming,
    ops,
    require_values,
    steps,
    tangent_steps,
    topological_order,
)

from ..limits import TooLargeError
from ..text import digits as digits_of
from ..text import notation
from ..text.notation import Math, clean, derivative
from .paper import on_paper, steps_on_paper

MAX_BOXES, MAX_EDGES = 2000, 6000


class Flow(NamedTuple):
    """A Step, told the same way in both modes: a known derivative at `giver` adds to `taker`'s."""

    step: Step
    giver: Value
    taker: Value
    position: int  # among the inputs of step.node
    turn: int  # 1 for the first contribution to its taker, 2 for the second, …

    @property
    def edge(self) -> tuple[Value, int]:
        return self.step.node, self.position


class Record:
    """The nodes to show, and the chain-rule steps between them. It changes nothing in the graph.

    With `wrt` it follows forward mode, and with `depth` it keeps the nodes near `focus`.
    """

    def __init__(
        self,
        output: Value,
        names: Mapping[str, Any] | None = None,
        expand: bool = True,
        focus: Value | None = None,
        depth: int | None = None,
        wrt: Value | None = None,
        digits: int = 4,
    ) -> None:
        require_values(output, *(node for node in (focus, wrt) if node is not None))
        if digits not in range(1, 18):
            raise ValueError(f"digits must be a whole number from 1 to 17, not {digits!r}")
        self.digits = int(digits)
        kept = _select(output, focus, depth, expand)
        expanded = _expanded(output, kept) if expand else {}
        is_exact = self.digits > 12  # whoever asks for so many digits wants to see the rounding
        tidied = {} if is_exact else on_paper(expanded.get(output, output))
        self.twin: Callable[[Any], Any] = lambda n: tidied.get(m := expanded.get(n, n), m)
        self._tidied = tidied
        self.output: Value = self.twin(output)
        self.focus: Value | None = self.twin(focus)
        self.wrt: Value | None = self.twin(wrt)

        self.backward = steps(self.output)
        self.backward = self.backward if is_exact else steps_on_paper(self.backward, self.output)
        self.derivatives = topological_order(self.output) | {self.output: 1.0}
        self.derivatives |= {step.input: step.total for step in self.backward}
        for what, node in (("focus", self.focus), ("wrt", self.wrt)):
            if node is not None and node not in self.derivatives:
                raise ValueError(f"{what} is {node!r}, which the output does not depend on")
        whole = () if depth is None else topological_order(output)
        hidden = {self.twin(node) for node in whole if node not in kept}
        self.nodes = [node for node in self.derivatives if node not in hidden]
        self.index = {node: i for i, node in enumerate(self.nodes)}

        touching = [s for s in self.backward if s.node in self.index or s.input in self.index]
        flows = _flows(touching, False)
        self.edges = [flow for flow in flows if self._is_shown(flow)]
        if self.wrt is not None:
            taken = list(tangent_steps(self.output, self.wrt))
            flows = _flows(taken if is_exact else steps_on_paper(taken, self.wrt, True), True)
            self.derivatives = dict.fromkeys(self.derivatives, 0.0) | {self.wrt: 1.0}
            self.derivatives |= {flow.taker: flow.step.total for flow in flows}
        self.flows = [flow for flow in flows if flow.taker in self.index]
        self.arriving: dict[Value, list[Flow]] = defaultdict(list)
        for flow in self.flows:
            self.arriving[flow.taker].append(flow)

        self._values: dict[Value, float] = {}
        for node in dict.fromkeys(step.node for step in touching):
            self._values |= {
                operand: number
                for operand, number in zip(node.operands, node.numbers, strict=True)
                if isinstance(operand, Value) and operand not in self._values
            }
        mentioned = {self.output, self.wrt, *self.nodes, *self._values}
        mentioned |= {step.node for step in touching}
        self._name([node for node in self.derivatives if node in mentioned], names or {})
        self.written: dict[tuple[Value, int], list[Any]] = {}  # where `formulas` keeps its work

    def _is_shown(self, flow: Flow) -> bool:
        return flow.giver in self.index and flow.taker in self.index

    def _name(self, nodes: Sequence[Value], variables: Mapping[str, Any]) -> None:
        labels: dict[Value, str] = {}
        for variable, held in variables.items():
            if isinstance(held, list | tuple) and not str(variable).startswith("_"):
                found = [(i, v) for i, v in enumerate(held) if isinstance(v, Value)]
                labels = {self.twin(v): f"{variable}[{i}]" for i, v in found} | labels
        for variable, held in reversed(list(variables.items())):
            if isinstance(held, Value) and not str(variable).startswith("_"):
                labels[self.twin(held)] = variable
        given = {node: clean(node.label or labels.get(node, "")) for node in nodes}
        unnamed = [node for node in nodes if not given[node]]
        automatic = naming.automatic_names(unnamed, self.output, given.values())
        taken, copies = set(given.values()), Counter[str]()
        self.names: dict[Value, Math] = {}
        for node in nodes:
            label = unique = given[node] or automatic[node]
            copies[label] += 1
            while copies[label] > 1 and (unique := f"{label}#{copies[label]}") in taken:
                copies[label] += 1
            self.names[node] = notation.name(unique)

    def terms(self, node: Value) -> list[Flow]:
        """What adds up to the node's derivative, in the order of the forward pass."""
        return self.arriving[node][:: -1 if self.wrt is None else 1]

    def value(self, node: Value) -> float:
        """The node's number as the forward pass saw it."""
        return node.result if node.op else self._values.get(node, node.data)

    def number(self, value: float) -> Math:
        return notation.number(value, self.digits)

    def kind(self, node: Value) -> str:
        if node.op is None:
            return "parameter" if node.parameter else "input"
        return "output" if node is self.output else "result"

    def derivative_name(self, node: Value) -> Math:
        """∂output/∂node, or in forward mode ∂node/∂wrt."""
        top, bottom = (self.output, node) if self.wrt is None else (node, self.wrt)
        return derivative(self.names[top], self.names[bottom])

    def shown(self, node: Value) -> Math:
        """The node's number, as it is printed."""
        value = self.value(node)
        return notation.number(value, digits_of.for_value(value, self.digits))

    def is_one_of_several(self, flow: Flow) -> bool:
        """Whether ∂node/∂input would stand for something else too: another edge, or the total."""
        node, operand = flow.step.node, flow.step.input
        from_the_seed = node is self.output if self.wrt is None else operand is self.wrt
        arriving = self.arriving.get(flow.taker, ())
        return len(arriving) > 1 and (from_the_seed or node.inputs.count(operand) > 1)

    def local_name(self, flow: Flow) -> Math:
        node = flow.step.node
        slope = derivative(self.names[node], self.names[flow.step.input])
        if not self.is_one_of_several(flow):
            return slope
        places = [i for i, operand in enumerate(node.operands, 1) if isinstance(operand, Value)]
        return notation.along_edge(slope, places[flow.position])

    @cached_property
    def first_with_subscript(self) -> Flow | None:
        return next(filter(self.is_one_of_several, self.flows), None)

    @cached_property
    def tipped(self) -> list[Value]:
        """The nodes that sit on a kink on paper, and that a rounding error tips off it."""
        return [
            twin
            for node, twin in self._tidied.items()
            if twin in self.index
            and any(
                operand is not None and not isclose(local, tidy, rel_tol=1e-6, abs_tol=1e-6)
                for (operand, local), (_, tidy) in zip(node.edges(), twin.edges(), strict=True)
            )
        ]


def _flows(taken: Iterable[Step], forward: bool) -> list[Flow]:
    flows, node, position, turns = [], None, 0, Counter[Value]()
    inputs: tuple[Value, ...] = ()
    for step in taken:
        if step.node is not node:
            node, inputs, position = step.node, step.node.inputs, 0
        position = inputs.index(step.input, position)
        ends = (step.input, step.node) if forward else (step.node, step.input)
        turns[ends[1]] += 1
        flows.append(Flow(step, *ends, position, turns[ends[1]]))
        position += 1
    return flows


def _select(output: Value, focus: Value | None, depth: int | None, expand: bool) -> set[Value]:
    """The nodes to show: all, or those within `depth` edges before or after the focus."""
    if depth is not None and depth not in range(10**6):
        raise ValueError(f"depth must be a whole number, 0 or more, not {depth!r}")
    centre = output if focus is None or depth is None else focus
    kept = _within_reach(centre, lambda node: node.inputs, depth)
    if centre is not output:
        users = defaultdict(list)
        for node in topological_order(output):
            for operand in node.inputs:
                users[operand].append(node)
        kept |= _within_reach(centre, users.__getitem__, depth)
    products = sum(len(n.numbers) // 2 for n in kept if expand and _opens(n, kept))
    edges = products + sum(operand in kept for node in kept for operand in node.inputs)
    if len(kept) + products > MAX_BOXES or edges > MAX_EDGES:
        over = "over " * (len(kept) > 10 * MAX_BOXES)
        raise TooLargeError(
            f"this graph is too large to show: {over}{len(kept) + products:,} nodes and {edges:,} "
            f"edges, where the limits are {MAX_BOXES:,} and {MAX_EDGES:,}. Show a part with "
            "depth=2 (around focus=node), one sample, one box per neuron with expand=False, or a "
            "coarser level with draw_network(model) or explain_network(...)"
        )
    return kept


def _within_reach(
    start: Value, neighbours: Callable[[Value], Iterable[Value]], depth: int | None
) -> set[Value]:
    found, frontier, distance = {start}, {start}, 0
    while frontier and distance != depth and len(found) <= 10 * MAX_BOXES:
        frontier = {near for node in frontier for near in neighbours(node)} - found
        found |= frontier
        distance += 1
    return found


def _opens(node: Value, kept: set[Value]) -> bool:
    return node.operation is ops.affine and kept.issuperset(node.inputs)


def _expanded(output: Value, kept: set[Value]) -> dict[Value, Value]:
    """A twin for each node, in a graph where each shown `affine` is its products and their sum."""
    twins: dict[Value, Value] = {}
    if not any(_opens(node, kept) for node in kept):
        return twins
    for node in topological_order(output):
        if node.operation is None:
            continue
        op, numbers = node.operation, list(node.numbers)
        inputs: list[Any] = [
            twins.get(o, o) if isinstance(o, Value) else None for o in node.operands
        ]
        if node in kept and _opens(node, kept):
            count = len(numbers) // 2
            terms = []
            for i in range(count):
                pair, (w, x) = inputs[i:-1:count], numbers[i:-1:count]
                constant = pair[0] is None and pair[1] is None
                terms.append((None if constant else make_node(ops.mul, w * x, pair, (w, x)), w * x))
            if inputs[-1] is not None or numbers[-1]:
                terms.append((inputs[-1], numbers[-1]))
            op, inputs, numbers = ops.total, [t[0] for t in terms], [t[1] for t in terms]
        twins[node] = make_node(op, node.result, inputs, numbers).named(node.label)
    return twins
