"""Tells an array op: each step has the textbook's rule, its numbers, and one entry's sum."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from autograd_core import Array, ArrayRule, NumericError, Value, number_of, ops, shapes

from .. import palette
from ..algebra import terms as algebra
from ..algebra.writing import function_name, notable_settings, sum_sign, written
from ..graph import formulas
from ..graph.array_formulas import call_of, formula_of, meanings, name_of, read_back, term_of
from ..graph.arrays import ArrayNode, Quantity, entries_of, is_view, nodes_of, shape_of
from ..graph.record import Flow, Record
from ..text.blocks import (
    EQUALS,
    Block,
    Equation,
    Frame,
    Matrix,
    Paragraph,
    Term,
    equation,
    in_brackets,
)
from ..text.digits import without_residue
from ..text.notation import Line, Math, joined, maths, number, sentence, words
from .entry_sums import products_in, written_sum
from .matrices import Extent, Room, as_term, characters, grid_of, value_term
from .scalar_steps import BACKWARD, FORWARD, kink_note

_LONGEST_CHAIN = 28  # a formula with the earlier steps written out is shown only if it is short
_REASONS = {
    ops.add: "A sum passes its gradient on unchanged.",
    ops.sub: "A difference passes its gradient on, with the sign flipped for what is taken away.",
    ops.mul: "Each factor gets upstream times the other factor.",
    ops.relu: "The gradient passes only where the input was above 0.",
}
_SIGNS = {ops.add: "+", ops.sub: "−", ops.mul: "⊙", ops.div: "/"}


class Share(NamedTuple):
    """A Share is what one step adds to the gradients of some nodes."""

    source: Line
    amounts: dict[Value, float]
    view: Math | None = None  # with one, no step has yet shown it in the shape of the array behind


def amounts_of(flows: Iterable[Flow]) -> dict[Value, float]:
    terms = defaultdict(list)
    for flow in flows:
        terms[flow.taker].append(flow.step.contribution)
    return {node: without_residue(own) for node, own in terms.items()}


class ArrayNarrator:
    def __init__(self, record: Record, room: Room) -> None:
        self.record, self.room = record, room
        self._chains: dict[Quantity, algebra.Term] = {}  # gradients in terms of the forward pass

    def computing(self, node: ArrayNode) -> Frame:
        record, name = self.record, self.record.names[node.result]

        def in_numbers(extent: Extent) -> list[Term]:
            result = value_term(record, node.result, extent)
            operands = _Numbers(record, self._to_add_up(node, extent)).of(node.call)
            return [*operands, EQUALS, result] if operands else [result]

        # A handout defines an operand once, where it is first used.
        new = [o for o in node.operands if self.room.is_slide or record.arrays.users[o][0] is node]
        blocks: list[Block] = [*filter(None, map(self._definition, new))]
        blocks += self._lines(equation(name, formula_of(record, node.result)), in_numbers)
        when = record.index[node.nodes()[0]] if node.nodes() else 0
        goal = self._goal(node)
        aside: list[Line] = [] if goal == name else [", on the way to ", goal]
        return Frame(FORWARD, blocks, sentence("Compute ", name, *aside, "."), node, when=when)

    def _to_add_up(self, node: ArrayNode, extent: Extent) -> Extent:
        """Where a sum cancels, its terms need more digits than it does, if there is room."""
        if extent is not self.room.extents[0] or node.settings.get("op") not in (ops.add, ops.sub):
            return extent
        places = (at for row in grid_of(node.result.shape, extent.most) for at in row)
        entries = [node.result.entries[at] for at in places if isinstance(at, int)]
        in_sight = [entry for entry in entries if entry in self.record.index]
        needed = filter(None, (formulas.digits_of_operands(self.record, e) for e in in_sight))
        return extent._replace(digits=max(needed, default=extent.digits))

    def _goal(self, node: ArrayNode) -> Math:
        """A picture may show an unnamed result only as a part of the named one that it serves."""
        record, result = self.record, node.result
        while result in record.unnamed and len(users := record.arrays.users[result]) == 1:
            result = users[0].result
        return record.names[node.result if result in record.unnamed else result]

    def _lines(self, rule: Equation, in_numbers: Callable[[Extent], list[Term]]) -> list[Equation]:
        """On a slide, numbers that do not fit beside their rule all go on the next line."""
        numbers = [EQUALS, *self.room.fitted(in_numbers)]
        if self.room.is_slide and characters([*rule.parts, *numbers]) > self.room.width:
            return [rule, Equation(numbers)]
        return [Equation([*rule.parts, *numbers])]

    def _definition(self, operand: Any) -> Equation | None:
        """Say what a named view is, or a vector that gathers values with names of their own."""
        record = self.record
        if not isinstance(operand, Array) or operand not in record.names or not operand.values():
            return None
        if operand.source and is_view(operand):
            return equation(record.names[operand], formula_of(record, operand))
        if record.arrays.holder.get(operand.entries[0]) is operand:
            return None
        entries = joined(", ", [name_of(record, entry) for entry in operand.entries], 6)
        return equation(record.names[operand], maths("(@)", entries))

    def passing(self, node: ArrayNode) -> Iterator[tuple[Frame, Share]]:
        """Give a step for each operand that has a gradient."""
        record = self.record
        flows = self._leaving(node)
        when = min(map(record.when, flows), default=len(record.nodes))
        wanted = [set(nodes_of(operand)) for operand in node.operands]
        for position, operand in enumerate(node.operands):
            own = [flow for flow in flows if flow.taker in wanted[position]]
            if not own:
                continue
            others = set[Value]().union(*wanted[:position], *wanted[position + 1 :])
            is_twice = len(wanted[position]) < len(nodes_of(operand))
            is_tangled = is_twice or not others.isdisjoint(wanted[position])
            blocks, share = self._step(node, position, own, is_tangled)
            later = set[Value]().union(*wanted[position + 1 :])
            told = [flow for flow in own if flow.taker not in later]
            yield Frame(BACKWARD, blocks, "", node, told, when), share

    def stray_flows(self, node: ArrayNode) -> list[Flow]:
        """List the steps that reach no operand, as to a weight inside your own activation."""
        operands = {own for operand in node.operands for own in nodes_of(operand)}
        first = self.record.arrays.made_by.get(node.operands[0])
        if first and self._shortcut(first):
            operands.update(nodes_of(first.operands[0]))
        return [flow for flow in self._leaving(node) if flow.taker not in operands]

    def _leaving(self, node: ArrayNode) -> list[Flow]:
        record, node_at = self.record, self.record.arrays.node_at
        flows = (flow for own in reversed(node.nodes()) for flow in record.flows_at[own])
        leaving = [flow for flow in flows if node_at.get(flow.taker) is not node]
        if found := self._shortcut(node):  # at saturation, a loss reaches the logits directly
            logits = set(nodes_of(node.operands[0]))
            leaving[:0] = [flow for flow in self._leaving(found[0]) if flow.taker in logits]
        return leaving

    def _shortcut(self, node: ArrayNode) -> tuple[ArrayNode, ArrayRule] | None:
        """Find a loss that alone uses this op's result, and has one rule for them both."""
        record, name = self.record, node.settings.get("op", node.op).name
        if name not in record.arrays.shortcut_names:
            return None
        users = (user for own in nodes_of(node.result) for user in record.users.get(own, ()))
        found = {record.arrays.node_at.get(user) for user in users}
        loss = found.pop() if len(found) == 1 else None
        if loss and loss.operands[0] is node.result and name in loss.op.shortcuts:
            return loss, loss.op.shortcuts[name]
        return None

    def _step(
        self, node: ArrayNode, position: int, flows: list[Flow], is_tangled: bool
    ) -> tuple[list[Block], Share]:
        record, target = self.record, node.operands[position]
        giver, rule = self._shortcut(node) or (node, node.call.rule(position))
        run = _RuleRun(record, giver, position, rule)
        reason: list[Line] = [_reason(node, position, rule)]
        if _is_transposed(target) and target not in record.names:
            reason += " That is for ", name_of(record, target), ", so it is transposed in turn."
            target, run.share = target.T, _transposed(run.share)
        elif node.op.form == "product" and _is_transposed(other := node.operands[1 - position]):
            transposed, plain_one = name_of(record, other), name_of(record, other.T)
            reason += " The transpose of ", transposed, " is ", plain_one, "."
        for tipped in (own for own in record.tipped if record.arrays.node_at.get(own) is node):
            reason[1:] = " ", kink_note(record, tipped)
        amounts = amounts_of(flows)
        numbers = [amounts.get(entry, 0.0) for entry in entries_of(target)]
        if is_tangled and run.share is not None:
            # An edge does not say which use of a node it belongs to, so here the rule parts them.
            numbers, amounts = list(map(number_of, entries_of(run.share))), defaultdict(float)
            for entry, amount in zip(entries_of(target), numbers, strict=True):
                amounts[entry] += amount
        edges = sum(len(record.arriving[own]) for own in set(nodes_of(target)))
        is_all = edges == len(flows) and not is_tangled  # of the gradient of its entries
        is_whole = len(record.arrays.users[target]) == 1 if is_view(target) else is_all
        name = name_of(record, target)
        left = record.derivative_by(name).coloured(palette.GRADIENT)
        incoming = record.derivative_by(record.names[giver.result])
        upstream = algebra.symbol(incoming.coloured(palette.GRADIENT), run.shape)
        is_first = giver.result is record.output  # its upstream is 1, which would only be clutter
        plain = run.formula(algebra.constant(1) if is_first else upstream)
        chained = self._chained(run, giver.result, target if is_whole else None)
        if chained is not None and chained.times < 0 and run.is_a_sum:
            chained = None  # its sign stands before the Σ, and that of the numbers does not
        shows_one = self.room.is_slide and isinstance(target, Array) and not is_tangled
        example = example_in(target, numbers, amounts) if shows_one else None

        # A share that is just the upstream gradient, or just an operand, takes no working.
        as_they_are = written(upstream), *(name_of(record, operand) for operand in node.operands)
        has_working = plain is not None and plain.times and written(plain) not in as_they_are

        def in_numbers(extent: Extent) -> list[Term]:
            marked = () if example is None else (example,)
            result = as_term(record, target, numbers, palette.GRADIENT, extent, False, marked)
            # A click would tell of all of an entry's uses in this op, and this is just one.
            if is_tangled and isinstance(result, Matrix):
                result = result._replace(nodes=())
            operands = run.in_numbers(extent, example) if has_working else []
            return [*operands, EQUALS, result] if operands else [result]

        source = sentence(record.names[node.result], " = ", formula_of(record, node.result))
        where = meanings(record, node.operands)
        if node.operands.count(node.operands[position]) > 1:
            where.insert(0, " on the right" if position else " on the left")
        said = sentence("From ", source, " back to ", name, *where, ". ", *reason)
        in_symbols = equation(
            left if is_whole else [words("a share of"), left],
            None if plain is None else written(plain),
            None if chained is None or algebra.is_constant(chained) else written(chained),
        )
        blocks: list[Block] = [Paragraph(said), *self._lines(in_symbols, in_numbers)]
        if example is not None and node.result is not record.output:
            entry = target.entries[example]
            products = products_in(record, node, entry)
            lead = words("One entry:" if is_all else "One entry's share:")
            own = record.derivative_name(entry).coloured(palette.GRADIENT)
            sides = written_sum(record, entry, products, numbers[example], 3)
            summed = equation(own if is_all else None, *sides)
            blocks.append(Equation([lead, *summed.parts]))
        return blocks, self._share(node, target, amounts)

    def _share(self, node: ArrayNode, target: Any, amounts: dict[Value, float]) -> Share:
        record, goal, own = self.record, self._goal(node), self.record.names[node.result]
        source = own if goal == own else sentence(own, " in ", goal)
        if not is_view(target):
            return Share(source, amounts)
        view = formula_of(record, target)
        if target in record.names:
            view = maths("@ = @", record.names[target], view)
            source = sentence(own, " via ", record.names[target]) if goal == own else source
        return Share(source, amounts, view)

    def _chained(
        self, run: _RuleRun, result: Quantity, target: Quantity | None
    ) -> algebra.Term | None:
        """Write the rule again with the upstream gradient's own formula in it, as in 2q xᵀ."""
        upstream = self._chains.get(result)
        if isinstance(result, Value) and self._is_constant(result):
            upstream = algebra.constant(self.record.derivatives[result])
        chained = None if upstream is None else run.formula(upstream)
        if chained is None or len(written(chained).text) > _LONGEST_CHAIN:
            return None
        if target is not None:
            self._chains[target] = chained
        return chained

    def _is_constant(self, node: Value) -> bool:
        """Say whether only constant slopes lie between the node and the output."""
        record = self.record
        while node is not record.output:
            if len(arriving := record.arriving[node]) != 1:
                return False
            node = arriving[0].giver
            is_linear = node.operation in (ops.add, ops.sub, ops.neg, ops.total, ops.mul, ops.div)
            if node in record.arrays.node_at or not is_linear:
                return False
            if formulas.slope(record, arriving[0]).formula:
                return False
        return True


class _RuleRun:
    """A _RuleRun is one op's rule, run on the numbers of the pass so that it can be written out."""

    def __init__(self, record: Record, node: ArrayNode, position: int, rule: ArrayRule) -> None:
        self.record, self.shape = record, shape_of(node.result)
        self._originals: dict[Any, Any] = {}
        self.share: Any = None
        self.upstream: Any = None
        try:
            gradients = [Value(record.derivatives.get(e, 0.0)) for e in entries_of(node.result)]
            self.upstream = self._standing_for(node.result, gradients)
            operands = list(map(self._as_seen, node.operands))
            if rule is node.call.rule(position):
                self.share = node.call._replace(operands=operands).share(position, self.upstream)
            else:
                self.share = rule.formula(self.upstream, node.result, *operands, **node.settings)
        except (NumericError, ValueError):  # a slope does not exist, as the scalar pass shows
            pass

    def _standing_for(self, thing: Any, entries: list[Any]) -> Any:
        copy = Array.of(thing.shape, entries) if isinstance(thing, Array) else entries[0]
        self._originals[copy] = thing
        self._originals |= dict(zip(entries, entries_of(thing), strict=True))
        return copy

    def _as_seen(self, operand: Any) -> Any:
        """A weight's `.data` may have changed since the forward pass."""
        value = self.record.value
        if all(own.data == value(own) for own in nodes_of(operand)):
            return operand
        return self._standing_for(operand, [Value(value(e)) for e in entries_of(operand)])

    @property
    def is_a_sum(self) -> bool:
        return bool((made := call_of(self.share)) and made.op.form == "sum")

    def formula(self, upstream: algebra.Term, part: Any = None) -> algebra.Term | None:
        """In upstream ⊙ local, the local slope keeps its own constants, as its numbers do."""
        part = self.share if part is None else part
        made: Any = call_of(part)
        if made and made.op.form == "sum" and upstream.name:
            terms: Any = [self.formula(upstream, made.operands[0])]
            return algebra.as_built(made, terms)
        if made and made.settings.get("op") is ops.mul and made.operands[0] is self.upstream:
            local = self.read(made.operands[1], upstream)
            if upstream.name and not local.is_number:
                return algebra.Term(ops.mul, [upstream, local], part.shape)
        return None if part is None else self.read(part, upstream)

    def read(self, part: Any, upstream: algebra.Term | None = None) -> algebra.Term:
        def known(thing: Any) -> algebra.Term | None:
            if thing is self.upstream:
                return upstream
            if thing in self._originals or thing in self.record.names:
                return term_of(self.record, self._originals.get(thing, thing))
            return None

        return read_back(part, known)

    def in_numbers(self, extent: Extent, example: int | None) -> list[Term]:
        made = call_of(self.share)
        return _Numbers(self.record, extent, self, example).of(made) if made else []

    def carries_gradient(self, thing: Any) -> bool:
        if thing is self.upstream or thing in self._originals or thing in self.record.names:
            return thing is self.upstream
        if made := call_of(thing):
            return any(map(self.carries_gradient, made.operands))
        return isinstance(thing, Value) and any(map(self.carries_gradient, thing.inputs))

    def original(self, thing: Array) -> Array:
        return Array.of(thing.shape, [self._originals.get(e, e) for e in thing.entries])


class _Numbers:
    """This writes the last op of a formula with a matrix of numbers for each operand."""

    def __init__(
        self,
        record: Record,
        extent: Extent,
        run: _RuleRun | None = None,
        example: int | None = None,
    ) -> None:
        self.record, self.extent, self.run, self.example = record, extent, run, example

    def of(self, made: Any) -> list[Term]:
        form, operands = made.op.form, made.operands
        is_batch = len(shape_of(made.result)) == 2

        def term(operand: Any, as_row: bool = False) -> Term:
            return self._term(made, operand, as_row)

        def stretched(operand: Any) -> Term:
            """Broadcasting copies a vector or a row to each row, and a column to each column."""
            found, shape = term(operand, is_batch), shape_of(operand)
            if not (is_batch and isinstance(found, Matrix)) or shape == made.result.shape:
                return found
            return found._replace(note="on each column" if shape[1:] == (1,) else "on each row")

        if made.op.name == "vecmat":  # vectors are columns, so it is written Wᵀ x
            return [term(operands[1].T), term(operands[0])]
        if form == "product":
            return list(map(term, operands, (made.op.name == "dot", made.op.name == "outer")))
        if form == "weighted sum":
            W, x, b = operands
            bias = [maths("+"), stretched(b)] if isinstance(b, Array) else []
            return [term(x), term(W.T), *bias] if is_batch else [term(W), term(x), *bias]
        if made.op.name == "reshape" and self.run and (source := call_of(operands[0])):
            return _Numbers(self.record, self.extent, self.run).of(source)
        if form == "sum":
            return [sum_sign(made), term(operands[0])]
        if inner := self._scaled(made):
            return inner
        if form == "entrywise":
            return self._entrywise(made.settings["op"], list(map(stretched, operands)), is_batch)
        if form == "function":
            arguments = [*map(term, operands), *notable_settings(made)]
            return _called(function_name(made), arguments)
        return []

    def _scaled(self, made: Any) -> list[Term]:
        """Look through an upstream gradient of 1 and through constants, as in (P − Y)/3."""
        times, over, outer = 1.0, 1.0, made
        while self.run and made.settings.get("op") in (ops.mul, ops.div):
            a, b = (1.0 if o is self.run.upstream and _is_one(o) else o for o in made.operands)
            is_a_quotient = made.settings["op"] is ops.div
            part, factor = (b, a) if isinstance(a, float | int) and not is_a_quotient else (a, b)
            if (
                not isinstance(factor, float | int)
                or part in self.record.names
                or not call_of(part)
            ):
                break
            times, over = (times, over * factor) if is_a_quotient else (times * factor, over)
            made = call_of(part)
        if made is outer or times == over:
            return [] if made is outer else self.of(made)
        if made.settings.get("op") is not ops.sub:
            return []
        ratio = algebra.scaled(times, over, [])
        times, over = ratio.times, ratio.over
        before, after = [number(times)], [maths("/"), number(over)]
        return [
            *(before if times != 1 else []),
            *in_brackets(self.of(made)),
            *(after if over != 1 else []),
        ]

    def _entrywise(self, op: Any, terms: list[Term], is_a_matrix: bool) -> list[Term]:
        if op in _SIGNS:
            is_scaled = op is ops.mul and any(isinstance(term, Math) for term in terms)
            a, b = terms
            if isinstance(b, Math) and b.text[0] == "−":
                b = maths("(@)", b).coloured(b.colour)
            return [a, maths("×" if is_scaled else _SIGNS[op]), b]
        if op is ops.power and isinstance(terms[1], Math):
            return in_brackets(terms[:1], power=("⊙" if is_a_matrix else "") + terms[1].text)
        return [maths("−"), *terms] if op is ops.neg else _called(words(op.symbol), terms)

    def _term(self, made: Any, operand: Any, as_row: bool) -> Term:
        record, run = self.record, self.run
        if run is None:
            return value_term(record, operand, self.extent, as_row)
        colour = palette.GRADIENT if run.carries_gradient(operand) else palette.LOCAL
        numbers = list(map(number_of, entries_of(operand)))
        source = call_of(operand)
        is_a_slope = source is not None and source.op.form == "slope"
        if is_a_slope and run.read(operand).is_number:
            operand = numbers[0]  # a constant slope is one number for all the entries
        shown = run.original(operand) if isinstance(operand, Array) else operand
        if source and is_a_slope and shape_of(source.operands[1]) == shape_of(operand) != ():
            shown = run.original(source.operands[1])  # so that a click lights a mask's entry too
        marked = self._makers(made, operand)
        return as_term(record, shown, numbers, colour, self.extent, as_row, marked)

    def _makers(self, made: Any, operand: Any) -> set[int]:
        """Find the positions in the operand that go into the step's one entry."""
        if self.example is None or not isinstance(operand, Array):
            return set()
        if made.op.form == "entrywise":
            positions = Array.of(operand.shape, list(range(operand.size)))
            return {shapes.broadcast(positions, made.result.shape)[self.example]}
        if made.op.form == "product" and operand.ndim == 2 and made.op.name != "vecmat":
            row, column = divmod(self.example, made.result.size // len(made.result))
            if operand is made.operands[0]:
                return {row * operand.shape[1] + j for j in range(operand.shape[1])}
            return set(range(column, operand.size, operand.shape[1]))
        inputs = getattr(entries_of(made.result)[self.example], "inputs", ())
        return {i for i, entry in enumerate(operand.entries) if entry in inputs}


def _reason(node: ArrayNode, position: int, rule: ArrayRule) -> str:
    """One rule serves every op that works entry by entry, but some have more to say."""
    if node.settings.get("stride", 1) != 1:
        return rule.reason + " Dilating puts a 0 for each window that the stride skipped."
    if node.op.form != "entrywise" or rule is not node.call.rule(position):
        return rule.reason
    if shape_of(node.operands[position]) != node.result.shape:
        return "Broadcasting made copies of it, so their gradients add up."
    return _REASONS.get(node.settings["op"], rule.reason)


def _called(function: Math, terms: Sequence[Term]) -> list[Term]:
    inside = [part for term in terms for part in (maths(","), term)][1:]
    return [function, *in_brackets(inside)]


def _is_one(upstream: Any) -> bool:
    return isinstance(upstream, Value) and upstream.data == 1


def _is_transposed(operand: Any) -> bool:
    return is_view(operand) and operand.source.op.form == "transpose"


def _transposed(share: Any) -> Any:
    """(A B)ᵀ is written Bᵀ Aᵀ."""
    made = call_of(share)
    if made and made.op.name == "matmul":
        return made.operands[1].T @ made.operands[0].T
    if made and made.op.name == "outer":
        return made.operands[1].outer(made.operands[0])
    return None if share is None else share.T


def example_in(target: Array, numbers: Sequence[float], reached: Container[Value]) -> int | None:
    """Choose an entry that is in sight and not 0. Off the diagonal, its indices tell rows apart."""
    for most in (3, 5):
        grid = grid_of(target.shape, most)
        in_sight = [at for row in grid for at in row if isinstance(at, int)]
        in_sight = [at for at in in_sight if target.entries[at] in reached]
        for at in [*in_sight[1:], *in_sight[:1]] if target.ndim == 2 else in_sight:
            if numbers[at]:
                return at
    return in_sight[0] if in_sight else None
