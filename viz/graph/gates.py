"""The parts of a circuit: gates, given values and closed groups, each with its own numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from autograd_core import Op, Value, ops

from .. import palette
from ..canvas.routing import Shape
from ..canvas.scene import Rect, Scene, text_width
from ..canvas.wiring import Cell, Look, Part, Span, outline_with, widest, write
from ..text import symbols
from ..text.notation import Math, clean, number
from .clusters import Cluster
from .cues import Cues
from .vectors import Grid, Table
from .view import Item, View

_GATE, _TAG, _ROW = 42, 36, 25
_SIGNS = {
    "product": "×",
    "fraction": "÷",
    "power": "pow",
    "bars": "|·|",
    "bare": "=",
    "sign": "×−1",
}
_AUTOMATIC = re.compile("v[₀-₉]+")


def gate_text(node: Value, digits: int) -> str:
    """Its op, with any constant: ×, +1, tanh or 1/(·)."""
    return _gate_text(
        node.operation, tuple([None if isinstance(o, Value) else o for o in node.operands]), digits
    )


@lru_cache(maxsize=256)
def _gate_text(op: Op, given: tuple[float | None, ...], digits: int) -> str:
    constants = [constant for constant in given if constant is not None]
    if op is ops.affine:
        return "w·x+b"
    if op.form == "sum" and op.is_wide:
        extra = number(abs(sum(constants)), digits).text
        return f"Σ{'+' if sum(constants) > 0 else '−'}{extra}" if sum(constants) else "+"
    if not constants and op.form != "function":
        return _SIGNS.get(op.form, op.symbol)
    hole = symbols.Symbol(Math("□", ""), 1.0)
    operands = [hole if constant is None else constant for constant in given]
    if op in (ops.add, ops.mul):
        operands.sort(key=lambda operand: operand is not hole)
    text = symbols.formula(op, operands, digits).text
    text = re.sub(r"\((?:□|…)(?:, (?:□|…))*\)$", "", text).replace(" · ", "×")
    text = re.sub(r" ([+−]) ", r"\1", text).replace("+(−", "−(").replace("−(−", "+(")
    text = re.sub(r"^□([+−×/])\(?([^()]*)\)?$", r"\1\2", text)
    text = re.sub(r"(?<![(,] )(?<!\()□", "(·)", text).replace("□", "·")
    return clean("÷" + text[1:] if text[0] == "/" else text, 18)


class Detail(NamedTuple):
    rows: int  # the most that a table may have. With none, it just says how many it holds
    digits: int
    shares: bool = False  # whether each branch of a fork says what it adds to the gradient


class Gates:
    def __init__(self, view: View, cues: Cues, detail: Detail) -> None:
        self.view, self.cues, self.record = view, cues, view.record
        self.detail, self.rows, self.digits = detail, detail.rows, detail.digits

    def part(self, item: Item) -> Part:
        if isinstance(item, Value):
            return self._gate(item) if item in self.view.inside else self._given(item)
        return self._closed(item) if isinstance(item, Cluster) else self._bundle(item)

    def _with_wire(
        self,
        node: Value,
        body: tuple[float, float, float],
        rows: Sequence[Cell],
        looks: list[Look],
        tags: dict[str, Any],
        above: Cell,
        below: Cell,
        pitch: float = 14,
    ) -> Part:
        """A shape of (width, height, radius), and the start of its wire with the node's numbers."""
        width, height, radius = body
        value = self.cues.value(node, self.digits)
        derivative = self.cues.derivative(node, self.digits)
        stub = max(widest(value), widest(derivative)) + 9
        spare = _ROW * bool(above or below)
        whole = max(width + stub, widest(above), widest(below)), max(height, 44) + 2 * spare

        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            middle = y + room / 2
            tall = max(height, room - 2 * spare - 2 if room > whole[1] else 0)
            outline_with(scene, Rect(x, middle - tall / 2, width, tall, radius), looks, **tags)
            for i, row in enumerate(rows):
                write(scene, row, x + width / 2, middle + (i - (len(rows) - 1) / 2) * _ROW)
            write(scene, value, x + width + stub / 2 + 1, middle - 13)
            write(scene, derivative, x + width + stub / 2 + 1, middle + 13)
            for cell, side in ((above, -1), (below, 1)):
                centre = x + max(width, widest(cell)) / 2
                write(scene, cell, centre, middle + side * (max(tall / 2, 24) + 13))
            if spots := self.cues.spots_of(node, self.view.item_of[node]):
                scene.spotlight(Rect(x - 6, y, whole[0] + 8, room), spots)

        return Part(Shape(*whole, pitch, width), paint)

    def _tags(self, node: Value) -> dict[str, Any]:
        return {"node": self.record.index[node], "name": self.record.names[node].text}

    def _gate(self, node: Value) -> Part:
        record, cues = self.record, self.cues
        text, name = gate_text(node, self.digits), record.names[node].text
        width = max(_GATE, text_width(text) + 14)
        is_cited = cues.is_film or any(n is record.focus for n in (node, *node.inputs))
        is_named = node not in self.view.results and (is_cited or not _AUTOMATIC.fullmatch(name))
        below = cues.note(node)
        for flow in record.edges_into[node] if cues.is_film else ():
            below += cues.local(flow, "×" + number(flow.step.local, self.digits).text, briefly=True)
        looks = [Look(fill=palette.PAPER, dashed=record.is_cut_off(node)), *cues.looks[node]]
        above = [Span(name, palette.MUTED)] * is_named
        pitch = min(14, max(5, 120 / len(node.numbers)))
        return self._with_wire(
            node,
            (width, _GATE, _GATE / 2),
            [[Span(text)]],
            looks,
            self._tags(node),
            above,
            below,
            pitch,
        )

    def _given(self, node: Value) -> Part:
        name = self.record.names[node].text
        looks = [Look(fill=palette.FILLS[self.record.kind(node)]), *self.cues.looks[node]]
        body = max(_GATE, text_width(name) + 14), _TAG, 9
        return self._with_wire(
            node, body, [[Span(name)]], looks, self._tags(node), [], self.cues.note(node)
        )

    def result(self, nodes: Sequence[Value]) -> Part:
        names = [self.record.names[node].text for node in nodes]
        name = ", ".join(names) if len(names) < 3 else f"{names[0]} … {names[-1]}"
        width = max(_GATE, text_width(name) + 16)

        def paint(scene: Scene, x: float, y: float, _: float, height: float) -> None:
            look = Look(fill=palette.FILLS["output"])
            outline_with(scene, Rect(x, y + (height - _TAG) / 2, width, _TAG, 9), [look])
            write(scene, [Span(name)], x + width / 2, y + height / 2)

        return Part(Shape(width, _TAG, reach=width), paint)

    def _bundle(self, nodes: Sequence[Value]) -> Part:
        kind = self.record.kind(nodes[0])
        table = Table(self.cues, nodes, self.rows, self.digits) if self.rows else None
        amount = f"{len(nodes)} {'value' if kind == 'result' else kind}s"
        if table and table.held < len(nodes):
            amount = f"{table.held} of {amount}"
        count = [Span(amount, palette.MUTED)]
        has_count = not table or table.is_elided
        width = max(table.width if table else 0, widest(count) * has_count) + 14
        height = (table.height if table else 0) + _ROW * has_count + 10
        marks = [look for node in nodes for look in self.cues.looks[node]]

        def paint(scene: Scene, x: float, y: float, *_: float) -> None:
            looks = [Look(fill=palette.FILLS[kind]), *marks]
            outline_with(scene, rect := Rect(x, y, width, height, 9), looks)
            write(scene, count * has_count, x + width / 2, y + 5 + _ROW / 2)
            if table:
                table.paint(scene, x + 7, y + 5 + _ROW * has_count)
            scene.spotlight(rect, self.cues.spots_of(*nodes))

        return Part(Shape(width, height, reach=width), paint)

    def _closed(self, box: Cluster) -> Part:
        cues, outputs, nodes = self.cues, self.view.outputs[box], box.nodes()
        size = f"{len(nodes)} op{'s' * (len(nodes) > 1)}"
        kinds = {member.name if isinstance(member, Cluster) else "" for member in box.members}
        if kinds in ({"neuron"}, {"layer"}):
            size = f"{len(box.members)} {kinds.pop()}s"
        rows = [[Span(box.title, bold=len(box.title))], [Span(size, palette.MUTED)]]
        body = max(map(widest, rows)) + 18, 2 * _ROW + 10, 9
        marks = [look for node in nodes if node in cues.notes for look in cues.looks[node]][:1]
        looks = [
            Look(fill=palette.PANEL),
            *marks,
            *cues.looks[box],
            *(k for n in outputs for k in cues.looks[n]),
        ]
        tags = {"open": box.key, "name": box.title}
        if len(outputs) == 1:
            is_named = cues.is_film and outputs[0] not in self.view.results
            name = self.record.names[outputs[0]].text
            rows[1] = [Span(f"{size} → {name}" if is_named else size, palette.MUTED)]
            return self._with_wire(
                outputs[0], (max(map(widest, rows)) + 18, *body[1:]), rows, looks, tags, [], [], 9
            )
        table = Table(cues, outputs, max(3, self.rows), self.digits, self._rows_of(box))
        whole = body[0] + 26 + table.width, max(body[1], table.height + 8)

        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            middle, tall = y + room / 2, room if room > whole[1] else body[1]
            scene.add(Rect(x + body[0], middle - 0.75, 16, 1.5, 0, palette.LINE))
            outline_with(scene, Rect(x, middle - tall / 2, body[0], tall, 9), looks, **tags)
            for i, row in enumerate(rows):
                write(scene, row, x + body[0] / 2, middle + (i - 0.5) * _ROW)
            frame = Rect(
                x + body[0] + 14,
                middle - table.height / 2 - 4,
                table.width + 12,
                table.height + 8,
                7,
            )
            outline_with(scene, frame, [Look(palette.FAINT, 1.2, palette.PAPER)])
            table.paint(scene, frame.x + 6, frame.y + 4)
            scene.spotlight(Rect(x, y, whole[0], room), cues.spots_of(box, *outputs))

        return Part(Shape(*whole, 9, whole[0]), paint)

    def _rows_of(self, box: Cluster) -> Grid | None:
        """A matrix, if each row of the outputs comes from one group, or goes to one."""
        outputs = self.view.outputs[box]
        takers = {flow.step.input: flow.step.node.group for flow in self.view.edges}
        for group_of in (lambda node: node.group, takers.get):
            rows: dict[object, list[Value | None]] = {}
            for node in outputs:
                rows.setdefault(group_of(node), []).append(node)
            if 1 < len(rows) < len(outputs) and len(set(map(len, rows.values()))) == 1:
                return list(rows.values())
        return None
