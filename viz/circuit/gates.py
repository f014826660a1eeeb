"""The parts of a circuit: gates, given values and closed groups, each with its own numbers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from autograd_core import Array, Value

from .. import palette
from ..algebra.writing import function_name, sum_sign
from ..canvas.routing import Shape
from ..canvas.scene import Scene, polyline, text_width
from ..canvas.wiring import Cell, Look, Part, Span, outline_with, widest, write
from ..graph.array_formulas import formula_through
from ..graph.arrays import ArrayNode, Quantity, entries_of, nodes_of, shape_of
from ..graph.clusters import Cluster
from ..graph.view import Bundle, Item, View
from ..narration.matrices import shape_note
from ..text.notation import (
    Line,
    bold,
    factor,
    joined,
    maths,
    number,
    row,
    sentence,
    significant,
    transposed,
)
from ..text.signs import sign_of
from ..text.tree import scripts_of
from .annotations import Annotations
from .details import Detail, Tables
from .tables import Block, Listing, OnALine, OnAWire, SideBySide

_GATE, _TAG, _ROW, _APART = 42, 36, 25, 12
_BRIEF = 120  # about as wide as "4 parameters"
_LOOKS = {kind: Look(fill=fill) for kind, fill in palette.FILLS.items()}
_LOOKS["constant"] = _CUT_OFF = Look(fill=palette.PAPER, dashed=True)
_OUTPUTS = Look(palette.FAINT, 1.2, palette.PAPER)  # the panel beside a closed box


class _Body:
    """A shape with rows of text in it."""

    def __init__(
        self, rows: Cell, height: float, radius: float, looks: list[Look], tags: dict[str, Any]
    ) -> None:
        self.rows, self.height, self.radius = rows, height, radius
        self.looks, self.tags = looks, tags
        text = widest(rows)
        self.width = max(_GATE, text + (18 if text > 60 else 14))

    def paint(self, scene: Scene, x: float, middle: float, height: float) -> None:
        place = x, middle - height / 2, self.width, height, self.radius
        outline_with(scene, place, self.looks, self.tags)
        level = middle - (len(self.rows) - 1) / 2 * _ROW
        for line in self.rows:
            write(scene, (line,), x + self.width / 2, level)
            level += _ROW


class Gates:
    """`tables` says how each item that carries several numbers shows them."""

    def __init__(self, view: View, shown: Annotations, detail: Detail, tables: Tables) -> None:
        self.view, self.shown, self.record = view, shown, view.record
        self.detail, self.tables = detail, tables
        self.has_shares = False

    @property
    def has_heat_maps(self) -> bool:
        return any(table.is_heat_map for own in self.tables.values() for table in own)

    def look_of(self, item: object) -> object:
        """Give all of the detail that bears on the item, so that its part is made only once."""
        tables = self.tables.get(item)  # type: ignore[call-overload]
        has_numbers = tables and any(table.rows for table in tables)
        return item, self.detail.digits, tables, self.detail.array_digits if has_numbers else None

    def part(self, item: Item) -> Part:
        if isinstance(item, Value):
            return self._gate(item) if item in self.view.inside else self._given(item, item)
        if self.view.is_a_short_row(item):
            return self._short_row(item)
        if isinstance(item, Bundle):
            first, *others = item.things
            return self._bundle(item) if others else self._given(item, first)
        if item in self.view.gates and self.view.scope.is_formula:
            return self._formula_gate(item)
        return self._array_gate(item) if item.array_nodes else self._closed(item)

    def _numbers(self, item: Item, place: int = 0, **options: Any) -> Block:
        """Set the numbers of one of the things that the item carries."""
        shown, detail, thing = self.shown, self.detail, self.view.things_on(item)[place]
        if isinstance(thing, Array):
            return OnAWire(shown, thing, self.tables[item][place], detail.array_digits, **options)
        cells = shown.value(thing, detail.digits), shown.derivative(thing, detail.digits)
        return OnALine(*cells, **options)

    def _with_wire(
        self, item: Item, body: _Body, thing: Quantity, above: Cell, below: Cell, pitch: float
    ) -> Part:
        """Make the body, and the start of its wire with the numbers that this carries."""
        shown, numbers = self.shown, self._numbers(item)
        if isinstance(thing, Array) and numbers.width:
            below = [Span(shape_note(thing.shape), palette.MUTED)]
        elif isinstance(thing, Array):  # the wire has room for the name and the shape
            numbers, above = OnALine(above, [Span(shape_note(thing.shape), palette.MUTED)]), []
        spare, notes = (_ROW, widest(above + below)) if above or below else (0, 0.0)
        # A tall array stands beside the notes, so it must start beyond them.
        left, margin = (max(body.width, notes + 6), 7) if numbers.height > 44 else (body.width, 4.5)
        width = max(left + numbers.width + 2 * margin, notes)
        height = max(max(body.height, 44) + 2 * spare, numbers.height)

        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            middle = y + room / 2
            tall = max(body.height, room - 2 * spare - 2 if room > height else 0)
            body.paint(scene, x, middle, tall)
            numbers.paint(scene, x + left + margin + 1, middle - numbers.height / 2)
            for cell, side in ((above, -1), (below, 1)) if spare else ():
                centre = x + max(body.width, widest(cell)) / 2
                write(scene, cell, centre, middle + side * (max(tall / 2, 24) + 13))
            if shown.is_animated:
                spots = shown.spots_of(*self._lit_with(item), *nodes_of(thing))
                scene.spotlight(x - 6, y, width + 8, room, spots)

        return Part(Shape(width, height, pitch, body.width), paint)

    def _lit_with(self, item: Item) -> list[object]:
        """List what the steps that light the item are about."""
        if not isinstance(item, Cluster) or item not in self.view.gates:
            return [item]
        inner = item.all_array_nodes()
        return [item, *inner, *(node.result for node in inner), *item.members]

    def _body(self, thing: Quantity, text: Line, height: float, radius: float, look: Look) -> _Body:
        nodes, shown = nodes_of(thing), self.shown
        tags = {**shown.tags_of(thing), "lit": shown.lit_in(*nodes)}
        return _Body([Span(text)], height, radius, [look, *shown.marks_on(*nodes)], tags)

    def _name_over(self, thing: Quantity, is_cited: bool = False) -> Cell:
        """A result has its name over its gate if the user gave it, or if a text refers to it."""
        is_cited |= self.shown.is_animated or self.shown.names_all or isinstance(thing, Array)
        is_cited |= self.record.arrays.has_array_ops
        if thing in self.view.results or (thing in self.record.unnamed and not is_cited):
            return []
        colour = palette.INK if isinstance(thing, Array) else palette.MUTED
        return [Span(self.record.names[thing], colour)]

    def _gate(self, node: Value) -> Part:
        record, shown, digits = self.record, self.shown, self.detail.digits
        given = tuple([None if isinstance(o, Value) else o for o in node.operands])
        look = _CUT_OFF if record.is_cut_off(node) else _LOOKS["result"]
        body = self._body(node, sign_of(node.operation, given, digits), _GATE, _GATE / 2, look)
        above, below = self._name_over(node, record.focus in (node, *node.inputs)), shown.note(node)
        for flow in record.edges_into[node] if shown.is_animated else ():
            below += shown.local(flow, row("×", factor(flow.step.local, digits)), briefly=True)
        return self._with_wire(node, body, node, above, below, min(14, max(5, 120 / len(given))))

    def _given(self, item: Item, thing: Quantity) -> Part:
        body = self._body(thing, self.record.names[thing], _TAG, 9, _LOOKS[self.record.kind(thing)])
        note = self.shown.note(thing) if isinstance(thing, Value) else []
        return self._with_wire(item, body, thing, [], note, 14)

    def _short_row(self, item: Item) -> Part:
        [array], record = self.view.things_on(item), self.record
        numbers = [number(record.value(entry), self.detail.digits) for entry in entries_of(array)]
        text = maths("@ = (@)", record.names[array], joined(", ", numbers))
        text = text if item in self.tables else record.names[array]
        return self._alone(self._body(array, text, _TAG, 9, _LOOKS[record.kind(array)]))

    def _alone(self, body: _Body) -> Part:
        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            body.paint(scene, x, y + room / 2, _TAG)

        return Part(Shape(body.width, _TAG, reach=body.width), paint)

    def _array_gate(self, box: Cluster) -> Part:
        nodes, shown = box.array_nodes, self.shown
        result, sign = nodes[-1].result, self._sign(nodes[0])
        for node in nodes[1:]:
            sign = maths("@(@)", self._sign(node), sign)
        tags = {
            "open": box.key,
            "name": box.title,
            "lit": shown.lit_in(*self._lit_with(box), *nodes_of(result)),
        }
        marked = [node for node in box.nodes() if node in shown.notes][:1]
        looks = [_LOOKS["result"], *shown.marks_on(*marked, *nodes_of(result))]
        body = _Body([Span(sign)], _GATE, _GATE / 2, looks, tags)
        return self._with_wire(box, body, result, self._name_over(result), [], 14)

    def _formula_gate(self, box: Cluster) -> Part:
        """A gate with its whole formula is wide, so its numbers stand above and below it."""
        shown, record, [result] = self.shown, self.record, self.view.carried[box]
        formula = formula_through(record, result, {*box.nodes()})
        name = record.names[result]
        text = formula if result in self.view.results else sentence(bold(name), " = ", formula)
        lit = shown.lit_in(*self._lit_with(box), *nodes_of(result))
        looks = [_LOOKS["result"], *shown.marks_on(*nodes_of(result))]
        tags = {"open": box.key, "name": box.title, "lit": lit}
        body = _Body([Span(text)], _GATE, 12, looks, tags)
        clearance, shape, beside = _GATE / 2 + 3, list[Span](), 0.0
        numbers = self._numbers(box, clearance=clearance)
        if isinstance(numbers, OnAWire):
            if not numbers.width:
                return self._with_wire(box, body, result, [], [], 9)
            shape = [Span(shape_note(shape_of(result)), palette.MUTED)]
            beside = (numbers.width + numbers.width_below) / 2 + 8  # where the shape starts
        inset = max(0, min((body.width - numbers.width) / 2, body.width - beside - widest(shape)))
        width = max(body.width, numbers.width, beside + widest(shape))

        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            middle, left = y + room / 2, x + inset
            body.paint(scene, x, middle, _GATE)
            numbers.paint(scene, left, middle - numbers.height / 2)
            write(scene, shape, left + beside, middle + numbers.height / 2 - 14, 0)  # at its corner
            spots = shown.spots_of(*self._lit_with(box), *nodes_of(result))
            scene.spotlight(x, y, width, room, spots)

        return Part(Shape(width, numbers.height, 9, body.width), paint)

    def _sign(self, node: ArrayNode) -> Any:
        if node.op.form == "entrywise":
            op, operands = node.settings["op"], node.operands
            given = tuple(None if isinstance(o, Array | Value) else o for o in operands)
            is_pairwise = op.form == "product" and all(isinstance(o, Array) for o in operands)
            digits = significant(self.detail.digits)
            return maths("⊙") if is_pairwise else sign_of(op, given, digits)
        if node.op.form == "weighted sum":
            product = "Wx" if node.operands[1].ndim == 1 else row("X", transposed(maths("W")))
            return row(product, "+b" if isinstance(node.operands[2], Array) else "")
        if node.op.form == "sum":
            return sum_sign(node.call)
        return function_name(node.call) if node.op.form == "function" else row(node.op.symbol)

    def result(self, nodes: Sequence[Value]) -> Part:
        names = [self.record.names[thing] for thing in self.view.arrays_among(nodes)]
        name = joined(", ", names) if len(names) < 3 else maths("@ … @", names[0], names[-1])
        return self._alone(_Body([Span(name)], _TAG, 9, [_LOOKS["output"]], {}))

    def share(self, item: Item, amounts: Mapping[Value, float]) -> Part:
        """Make a stretch of wire with one branch's share of the gradient beneath it."""
        numbers = self._numbers(item, share=amounts)

        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            numbers.paint(scene, x, y + (room - numbers.height) / 2)

        return Part(Shape(numbers.width, numbers.height, reach=0, has_tips=False), paint)

    def name_of(self, item: Item) -> Line:
        """This is for a connector, so that the reader can find where it comes from."""
        is_several = isinstance(item, Bundle) and len(item.things) > 1
        return self._in_brief(self.view.carried[item]) if is_several else self.view.name_of(item)

    def value_of(self, item: Item) -> Cell:
        """The item must carry just one number."""
        return self.shown.value(self.view.nodes_of(item)[0], self.detail.digits)

    def _amount(self, things: Sequence[Quantity]) -> str:
        kind = self.record.kind(things[0])
        count = sum(len(nodes_of(thing)) for thing in things)
        return f"{count} {'value' if kind in ('result', 'output') else kind}s"

    def _in_brief(self, things: Sequence[Quantity]) -> Line:
        """With no table, give their names if those are few and short, or else their number."""
        if len(things) < 5:
            names = joined(", ", [self.record.names[thing] for thing in things])
            if text_width(names) <= _BRIEF:
                return names
        return self._amount(things)

    def _table(self, item: Item) -> Block | None:
        things, tables = self.view.carried[item], self.tables.get(item, ())
        if len(tables) == len(things) and any(rows or is_map for rows, is_map in tables):
            blocks = {thing: self._numbers(item, place) for place, thing in enumerate(things)}
            return SideBySide(self.shown, blocks)
        if len(tables) != 1 or not (rows := tables[0].rows):
            return None
        by_letter = defaultdict(list)  # so that g₁, g₂ come before b₁, b₂
        for node in (node for thing in things for node in nodes_of(thing)):
            by_letter[scripts_of(self.record.names[node])[0]].append(node)
        nodes = [node for own in by_letter.values() for node in own]
        return Listing(self.shown, nodes, rows, self.detail.digits)

    def _panel(self, item: Item, look: Look, lit: Sequence[object]) -> Part:
        shown, table = self.shown, self._table(item)
        things, nodes = self.view.carried[item], self.view.nodes_of(item)
        count: Cell = []
        if not table:
            count = [Span(self._in_brief(things), palette.MUTED)]
        elif isinstance(table, Listing) and len(nodes) > self.detail.rows:
            count = [Span(self._amount(things), palette.MUTED)]
        top = _ROW if count else 0
        width = max(table.width if table else 0, widest(count)) + 18
        height = (table.height if table else 0) + top + 10

        def paint(scene: Scene, x: float, y: float, *_: float) -> None:
            looks = [look, *shown.marks_on(*nodes)]
            outline_with(scene, (x, y, width, height, 9), looks, {"lit": shown.lit_in(*lit)})
            write(scene, count, x + width / 2, y + 5 + _ROW / 2)
            if table:
                table.paint(scene, x + (width - table.width) / 2, y + 5 + top)
            scene.spotlight(x, y, width, height, shown.spots_of(*nodes))

        return Part(Shape(width, height, reach=width), paint)

    def on_the_shelf(self, item: Item) -> Part:
        """With no wire to stand on, an array's numbers are in a box under its name."""
        has_table = any(rows or is_map for rows, is_map in self.tables.get(item, ()))
        return self._bundle(item) if has_table else self.part(item)

    def _bundle(self, item: Item) -> Part:
        look = _LOOKS[self.record.kind(self.view.carried[item][0])]
        return self._panel(item, look, self.view.nodes_of(item))

    def _closed(self, box: Cluster) -> Part:
        shown, things, nodes = self.shown, self.view.carried[box], box.nodes()
        outputs = self.view.nodes_of(box)
        marked = [node for node in nodes if node in shown.notes][:1]
        looks = [Look(fill=palette.PANEL), *shown.marks_on(*marked, *outputs)]
        tags = {"open": box.key, "name": box.title, "lit": shown.lit_in(box, *outputs)}
        rows = [Span(box.heading, bold=True), Span(_contents(box), palette.MUTED)]
        body = _Body(rows, 2 * _ROW + 10, 9, looks, tags)
        if len(things) == 1:
            is_its_heading = self.record.names[things[0]] == box.written
            # A sample's output has three indices, so it is named only where a text cites it.
            is_uncited = box.sample and not (shown.is_animated or self.record.focus is not None)
            above = [] if is_its_heading or is_uncited else self._name_over(things[0])
            if above and isinstance(things[0], Value):  # it has room inside
                rows[1] = Span(sentence(rows[1].line, " → ", above.pop().line), palette.MUTED)
                body = _Body(rows, body.height, 9, looks, tags)
            return self._with_wire(box, body, things[0], above, [], 9)
        (across, down, *_), paint_panel = self._panel(box, _OUTPUTS, ())
        whole = body.width + 14 + across, max(body.height, down)

        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            middle, right = y + room / 2, x + body.width
            wire = polyline([(right, middle), (right + 16, middle)], palette.LINE, 1.5)
            scene.add(wire, tails=self.view.tails(outputs))
            body.paint(scene, x, middle, room if room > whole[1] else body.height)
            paint_panel(scene, right + 14, middle - down / 2, across, down)
            scene.spotlight(x, y, whole[0], room, shown.spots_of(box))

        return Part(Shape(*whole, 9, whole[0]), paint)


class Shelf:
    """A Shelf has parts side by side with no wires, in as many rows as `width` needs."""

    def __init__(self, parts: Sequence[Part], width: float) -> None:
        self._rows: list[list[Part]] = [[]]
        for part in parts:
            if self._rows[-1] and _across([*self._rows[-1], part]) > width:
                self._rows.append([])
            self._rows[-1].append(part)
        self._heights = [max(part.shape.height for part in own) for own in self._rows]
        self.width: float = max(map(_across, self._rows))
        self.height: float = sum(self._heights) + _APART * (len(self._rows) - 1)

    def paint(self, scene: Scene, left: float, top: float) -> None:
        for parts, height in zip(self._rows, self._heights, strict=True):
            x, middle = left, top + height / 2
            for shape, paint in parts:
                wire = (x + (shape.reach or 0), middle), (x + shape.width, middle)
                scene.add(polyline(wire, palette.LINE, 1.2))
                paint(scene, x, middle - shape.height / 2, shape.width, shape.height)
                x += shape.width + _APART
            top += height + _APART


def _across(parts: Sequence[Part]) -> float:
    return sum(part.shape.width + _APART for part in parts) - _APART


def _contents(box: Cluster) -> str:
    """Say how much a closed box holds. An array op counts as one."""
    for kind in ("neuron", "layer"):
        if all(isinstance(member, Cluster) and member.is_a(kind) for member in box.members):
            count, noun = len(box.members), kind
            break
    else:
        array_nodes = [n for n in box.all_array_nodes() if n.is_array_op]
        hidden = sum(len(node.nodes()) - 1 for node in array_nodes)
        count, noun = len(box.nodes()) - hidden, "op"
    return f"{count} {noun}s" if count > 1 else f"1 {noun}"
