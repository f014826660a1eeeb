"""`Record`: one pass through a graph, with names and formulas. Every view is made from this."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from math import isclose
from typing import Any, NamedTuple

from autograd_core import (
    Step,
    Value,
    gc_paused,
    number_of,
    require_values,
    steps,
    tangent_steps,
    topological_order,
    total,
    values_of,
)

from ..text import notation
from ..text.digits import shown_value
from ..text.notation import Math, derivative
from ..text.style import Style
from .arrays import Arrays, Quantity, nodes_of
from .clusters import clustered
from .names import Names, kind_of
from .paper import on_paper, steps_on_paper
from .selection import rewritten, scalar_sizes, selected, size_in_gates


class Flow(NamedTuple):
    """A Step, told the same way in both modes: a known derivative at `giver` adds to `taker`'s."""

    step: Step
    giver: Value
    taker: Value
    position: int  # among the inputs of step.node
    turn: int  # 1 for the first contribution to its taker, 2 for the second, …
    edge: tuple[Value, int]  # step.node and position


class Record:
    """The nodes to show, and the chain-rule steps between them. It changes nothing in the graph.

    With `wrt` it follows forward mode, and with `depth` it keeps the nodes near `focus`. With
    `only`, it follows just the gradients that lead to those nodes.
    """

    is_steady = False  # whether a circuit's layout must not hang on its numbers

    @gc_paused()
    def __init__(
        self,
        output: Quantity | Sequence[Value],
        names: Mapping[str, Any] | None = None,
        expand: object = True,
        focus: Quantity | None = None,
        depth: int | None = None,
        wrt: Value | None = None,
        digits: int | Style = 4,
        name_inputs: bool = False,
        only: Sequence[Value] = (),
        highlight: Sequence[Value] = (),
    ) -> None:
        several = output if isinstance(output, list | tuple) and output else [output]
        outputs, lit = values_of(*several), values_of(focus)
        require_values(*outputs, *(node for node in (*lit, wrt) if node is not None))
        self.style = digits if isinstance(digits, Style) else Style(digits=digits)
        self.digits = self.style.digits
        root = outputs[0] if len(outputs) == 1 else total(outputs).named("Σ")
        kept = selected(outputs, lit[0], depth)
        self.size, written_out = scalar_sizes(kept)
        is_expanded = expand is True or (expand is not False and written_out.fits)
        if is_expanded:
            self.size = written_out
        if not self.size.fits:
            (self.size if is_expanded or depth else size_in_gates(kept)).require_to_fit()
        expanded, inputs = rewritten(root, kept, is_expanded, name_inputs)
        is_exact = notation.significant(self.digits) > 12  # such a reader wants to see the rounding
        tidied = self._tidied = {} if is_exact else on_paper(expanded.get(root, root))
        self.shown_as: Callable[[Any], Any] = lambda n: tidied.get(m := expanded.get(n, n), m)
        self.output: Value = self.shown_as(root)
        self.outputs: list[Value] = list(map(self.shown_as, outputs))
        self.wrt: Value | None = self.shown_as(wrt)

        self.derivatives = dict.fromkeys(topological_order(self.output), 0.0)
        self.own([node for node in lit if node is not None], "focus")
        self.own([] if wrt is None else [wrt], "wrt")
        self.highlighted = self.own(highlight, "a node to highlight")
        self.wanted = set(self.own(only, "a node in wrt") or self.derivatives)
        for node in self.derivatives if only else ():
            if not self.wanted.isdisjoint(node.inputs):
                self.wanted.add(node)
        every = () if depth is None else topological_order(root)
        hidden = {self.shown_as(node) for node in every if node not in kept}
        hidden |= {self.output} - {*self.outputs}
        self.nodes = [node for node in self.derivatives if node not in hidden]
        self.tree = clustered(self.nodes, depth is None)
        self.arrays = Arrays(self.tree, self.shown_as, inputs)
        self.focus: Quantity | None = self.arrays.shown(focus)
        if self.tree.parts():  # a group's steps must come together
            self.nodes = _with_leaves(self.tree.nodes(), self.nodes)
        self.index = index = {node: i for i, node in enumerate(self.nodes)}

        self.backward = self._in_order(steps(self.output), self.output, is_exact)
        touching = [s for s in self.backward if s.node in index or s.input in index]
        flows = _flows(touching, False)
        self.edges = [flow for flow in flows if flow.giver in index and flow.taker in index]
        self.edges_into: dict[Value, list[Flow]] = defaultdict(list)
        self.users: dict[Value, list[Value]] = defaultdict(list)
        for flow in self.edges:
            self.edges_into[flow.step.node].append(flow)
            self.users[flow.step.input].append(flow.step.node)
        if self.wrt is None:
            self.derivatives |= {self.output: 1.0} | {s.input: s.total for s in self.backward}
        else:
            taken = list(tangent_steps(self.output, self.wrt))
            flows = _flows(self._in_order(taken, self.wrt, is_exact, True), True)
            self.derivatives |= {self.wrt: 1.0} | {flow.taker: flow.step.total for flow in flows}
        self.flows = [flow for flow in flows if flow.taker in index and flow.taker in self.wanted]
        self._turns = {flow.edge: turn for turn, flow in enumerate(self.flows, 1)}
        self.arriving: dict[Value, list[Flow]] = defaultdict(list)
        self.flows_at: dict[Value, list[Flow]] = defaultdict(list)  # by the op that they cross
        for flow in self.flows:
            self.arriving[flow.taker].append(flow)
            self.flows_at[flow.step.node].append(flow)

        self._values: dict[Value, float] = {}
        stepped = dict.fromkeys([step.node for step in touching])
        for node in stepped:
            for operand, number in zip(node.operands, node.numbers, strict=True):
                if isinstance(operand, Value):
                    self._values.setdefault(operand, number)
        beyond = {self.output, self.wrt, *self._values, *stepped}
        named = Names(self.tree, self.arrays, names or {}, name_inputs)
        out_of_sight = [node for node in self.derivatives if node in hidden and node in beyond]
        named.give([*self.nodes, *out_of_sight], self.output, self.outputs)
        self.names: dict[Any, Math] = named.of  # of nodes, and of arrays other than unnamed views
        self.style.require_distinct(self.names.values())
        self.unnamed = named.automatic
        for gate in (cluster for cluster in self.tree.all_below() if cluster.is_array_op):
            gate.written = self.names[gate.array_nodes[-1].result]
            gate.title = gate.written.text
            gate.aliases.add(gate.title)
        self.clickable: set[Value] = set()  # the nodes that some picture or step has shown
        self._derivative_names: dict[Value, Math] = {}
        self._local_names: dict[tuple[Value, int], Math] = {}
        self.written: dict[tuple[object, object], Any] = {}  # what is told more than once

    def own(self, nodes: Iterable[Value], what: str) -> list[Value]:
        """Return these nodes of the graph as the pass has them. An array may have unused ones."""
        found = {node: self.shown_as(node) for node in nodes}
        used = [node for node in found.values() if node in self.derivatives]
        if found and not used:
            raise ValueError(
                f"{what} is {next(iter(found))!r}, which the output does not depend on"
            )
        return used

    @property
    def in_sight(self) -> list[Value]:
        """List the nodes that no view may hide."""
        return [*nodes_of(self.focus), *self.highlighted]

    def _in_order(
        self, taken: list[Step], seed: Value, is_exact: bool, forward: bool = False
    ) -> list[Step]:
        if self.tree.parts():
            last = len(self.nodes)  # the place of a sum of outputs, which is not shown
            taken.sort(key=lambda step: self.index.get(step.node, last) * (1 if forward else -1))
        return steps_on_paper(taken, seed, forward, tidy=not is_exact)

    def place_of(self, thing: Quantity) -> int:
        """Say how early it comes among the nodes. One that is not among them comes last."""
        if isinstance(thing, Value):
            return self.index.get(thing, len(self.index))
        return min(map(self.place_of, thing.values()), default=len(self.index))

    def when(self, flow: Flow) -> int:
        """Its place in the whole pass, after the nodes' own."""
        return len(self.nodes) + self._turns[flow.edge]

    def is_cut_off(self, node: Value) -> bool:
        """Whether it has inputs that lie beyond `depth`."""
        hides_some = len(self.index) < len(self.derivatives)
        return hides_some and not all(operand in self.index for operand in node.inputs)

    def tag(self, node: object) -> int | None:
        """Return the number by which the player knows the node, if it is part of the pass."""
        if not isinstance(node, Value) or node not in self.index:
            return None
        self.clickable.add(node)
        return self.index[node]

    def terms(self, node: Value) -> list[Flow]:
        """What adds up to the node's derivative, in the order of the forward pass."""
        return self.arriving[node][:: -1 if self.wrt is None else 1]

    def value(self, node: Value | float) -> float:
        """The node's number as the forward pass saw it."""
        if not isinstance(node, Value):
            return number_of(node)
        return node.result if node.operation else self._values.get(node, node.data)

    def number(self, value: float) -> Math:
        return notation.number(value, self.digits)

    def kind(self, thing: Quantity) -> str:
        kind = kind_of(thing)
        return "output" if kind == "result" and thing in self.outputs else kind

    def derivative_name(self, node: Value) -> Math:
        """∂output/∂node, or in forward mode ∂node/∂wrt."""
        if node not in self._derivative_names:
            self._derivative_names[node] = self.derivative_by(self.names[node])
        return self._derivative_names[node]

    def derivative_by(self, name: Math) -> Math:
        if self.wrt is None:
            return self.style.gradient(self.names[self.output], name)
        return derivative(name, self.names[self.wrt])

    def shown(self, node: Value) -> Math:
        """The node's number, as it is printed."""
        return shown_value(self.value(node), self.digits)

    def is_one_of_several(self, flow: Flow) -> bool:
        """Whether ∂node/∂input would stand for something else too: another edge, or the total."""
        if len(self.arriving.get(flow.taker, ())) < 2:
            return False
        node, operand = flow.step.node, flow.step.input
        from_the_seed = node is self.output if self.wrt is None else operand is self.wrt
        return from_the_seed or (node in self._with_repeats and node.inputs.count(operand) > 1)

    @cached_property
    def _with_repeats(self) -> set[Value]:
        """These nodes take one input twice, as x · x does."""
        return {node for node in self.derivatives if len(set(own := node.inputs)) < len(own)}

    def local_name(self, flow: Flow) -> Math:
        if flow.edge not in self._local_names:
            self._local_names[flow.edge] = self._name_of_slope(flow)
        return self._local_names[flow.edge]

    def _name_of_slope(self, flow: Flow) -> Math:
        node = flow.step.node
        slope = derivative(self.names[node], self.names[flow.step.input])
        if not self.is_one_of_several(flow):
            return slope
        places = [i for i, operand in enumerate(node.operands, 1) if isinstance(operand, Value)]
        return notation.along_edge(slope, places[flow.position])

    @cached_property
    def kinds_given(self) -> set[str]:
        return {self.kind(node) for node in self.nodes if node.operation is None}

    @cached_property
    def first_with_subscript(self) -> Flow | None:
        return next(filter(self.is_one_of_several, self.flows), None)

    @cached_property
    def tipped(self) -> list[Value]:
        """The nodes that sit on a kink on paper, and that a rounding error tips off it."""
        shown = (pair for pair in self._tidied.items() if pair[1] in self.index)
        return [tidy for node, tidy in shown if _slopes_differ(node, tidy)]


def _slopes_differ(node: Value, other: Value) -> bool:
    for (operand, slope), (_, other_slope) in zip(node.edges(), other.edges(), strict=True):
        if operand is not None and not isclose(slope, other_slope, rel_tol=1e-6, abs_tol=1e-6):
            return True
    return False


def _with_leaves(computed: list[Value], every: list[Value]) -> list[Value]:
    """Each leaf goes just before its first use."""
    order: list[Value] = []
    for node in computed:
        order += [operand for operand in node.inputs if not operand.operation]
        order.append(node)
    return list(dict.fromkeys(order + every))


def _flows(taken: Iterable[Step], forward: bool) -> list[Flow]:
    flows, node, position, turns = [], None, 0, defaultdict[Value, int](int)
    inputs: tuple[Value, ...] = ()
    for step in taken:
        if step.node is not node:
            node, inputs, position = step.node, step.node.inputs, 0
        position = inputs.index(step.input, position)
        giver, taker = (step.input, step.node) if forward else (step.node, step.input)
        turns[taker] += 1
        flows.append(Flow(step, giver, taker, position, turns[taker], (node, position)))
        position += 1
    return flows
