"""`FormulaView`: the lab's formula view, at one setting of the inputs."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from autograd_core import (
    Array,
    NumericError,
    Value,
    gradients,
    kind_of,
    parse,
    parse_values,
    rerun,
    spelling,
    topological_order,
    values_of,
)

from ..circuit.drawing import draw
from ..circuit.explaining import walk_through
from ..derivation.deriving import derive
from ..derivation.unknowns import functions_in
from ..formats.player import player_data
from ..formats.svg import svg
from ..formats.web import html
from ..graph.record import Record
from ..text.blocks import Paragraph
from ..text.notation import clean, number
from .landscape import contours, curve

MOST_INPUTS, MOST_NODES, MOST_LETTERS = 24, 300, 2000
_NAME, _ASSIGNED = re.compile(r"[^\W\d]\w*"), re.compile(r"(\w+)\s*=")


class FormulaView:
    """`values` has each input that the formula uses, in the order in which it names them."""

    TOPICS = "walkthrough", "picture", "derivation", "nudge", "descend", "landscape", "script"

    def __init__(self, state: Mapping[str, str], function: Callable[..., Value] | None) -> None:
        self.formula, self.function = str(state.get("formula", "")), function
        if len(self.formula) > MOST_LETTERS:
            raise ValueError(f"the lab takes a formula of up to {MOST_LETTERS:,} characters")
        given = {name: leaf.data for name, leaf in parse_values(str(state.get("at", ""))).items()}
        self._given = given if function else {spelling(name): n for name, n in given.items()}
        # The state also keeps values that the formula no longer uses, or now computes.
        self._names = [*given] if function else _NAME.findall(spelling(self.formula))
        assigned = [] if function else _ASSIGNED.findall(spelling(self.formula))
        self._values = {n: v for n, v in self._given.items() if n in {*self._names} - {*assigned}}

    @property
    def values(self) -> dict[str, Any]:
        return {
            name: self._values[name] for name in self._names if name in self._values
        } | self._values

    def _graph(self, **changes: float) -> tuple[Value, dict[str, Value]]:
        """Give the output, and the leaf of each slider. W[2] is the third entry of W."""
        try:
            return self._graph_from(1.0, changes)
        except NumericError:
            if changes or self._values.keys() <= self._given.keys():
                raise
        # A new name starts at 1, unless the formula has no value there, as ln(1 − p) has none.
        self._values = {name: self._given.get(name, 0.5) for name in self._values}
        return self._graph_from(0.5, changes)

    def _graph_from(
        self, start: float, changes: dict[str, float]
    ) -> tuple[Value, dict[str, Value]]:
        sliders: dict[str, Value] = {}

        def leaf(name: str) -> Value | Array:
            numbers = self._values.setdefault(name, self._given.get(name, start))
            made = Array(numbers, name) if isinstance(numbers, list) else Value(numbers, name)
            for i, entry in enumerate(values_of(made)):
                slider = name if entry is made else f"{name}[{i}]"
                sliders[slider], entry.data = entry, changes.get(slider, entry.data)
            if len(sliders) > MOST_INPUTS:
                self._values = {}
                raise ValueError(f"the lab has sliders for {MOST_INPUTS} inputs")
            return made

        leaves, functions = {name: leaf(name) for name in self.values}, functions_in(self.formula)
        if self.function:
            output = self.function(**leaves)
        else:
            output = parse(self.formula, leaves, functions, lambda name: leaf(spelling(name)))
        if isinstance(output, Array):
            raise ValueError("the result is an array: end with one number, as in f = sum(q)")
        if not isinstance(output, Value):
            raise ValueError(f"the function must return one Value, not a {kind_of(output)}")
        if (size := len(topological_order(output))) > MOST_NODES:
            raise ValueError(f"the lab redraws up to {MOST_NODES} nodes, not {size:,}: use explain")
        return output, sliders

    def _slopes(self, names: Sequence[str]) -> tuple[Value, list[Value], Sequence[float]]:
        output, leaves = self._graph()
        if not names or not leaves.keys() >= set(names):
            raise ValueError("the formula has no such input to move: give it one, such as x")
        chosen = [leaves[name] for name in names]
        return output, chosen, gradients(output, chosen)

    def walkthrough(self, room: Sequence[float]) -> dict[str, Any]:
        record = Record(self._graph()[0], expand=None, digits=3, name_inputs=True)
        record.is_steady = True
        width, height = (max(600.0, min(2000.0, float(side))) for side in room)
        return player_data(walk_through(record, None, "circuit", "light"), (width, height))

    def picture(self) -> str:
        return svg(draw(self._graph()[0]).scene)

    def derivation(self) -> str:
        return html(derive(self._graph()[0]).blocks()[1:])  # the formula above it is its title

    def nudge(self, name: str, size: float) -> str:
        output, [leaf], [slope] = self._slopes([name])
        measured = self._graph(**{name: leaf.data + size})[0].data - output.data
        step, change, rate, guess = (number(n).text for n in (size, measured, slope, slope * size))
        moved, result = clean(leaf.label), clean(output.label or "y")
        found = f"Add {step} to {moved}, and {result} changes by {change}."
        return html(map(Paragraph, [found, f"The gradient predicts {rate} × {step} = {guess}."]))

    def descend(self, along: Sequence[str], rate: float) -> dict[str, Any]:
        if not isinstance(rate, int | float):
            raise ValueError("choose a rate")
        output, leaves, slopes = self._slopes(along)
        moved = {
            n: x.data - rate * slope for n, x, slope in zip(along, leaves, slopes, strict=True)
        }
        if max(map(abs, moved.values())) > 1e6:
            raise ValueError("The steps overshoot, and grow without end: lower the rate.")
        before, after = (number(y.data).text for y in (output, self._graph(**moved)[0]))
        words = f"One step takes {clean(output.label or 'y')} from {before} to {after}."
        return {"moved": moved, "words": html([Paragraph(words)])}

    def landscape(self, along: Sequence[str], reach: Sequence[float], trail: Sequence[Any]) -> str:
        """Draw the curve along one input, or the contours over two, with the steps so far."""
        output, leaves = self._graph()
        names, spans = list(along[:2]), [(-float(r), float(r)) for r in reach[:2]]

        def height(*point: float) -> float | None:
            try:
                if self.function:  # it may branch, and so make another graph
                    return self._graph(**dict(zip(names, point, strict=True)))[0].data
                for name, place in zip(names, point, strict=True):
                    leaves[name].data = place
                return rerun(output).data
            except NumericError:
                return None

        path = [*map(tuple, trail[-200:]), tuple(leaves[name].data for name in names)]
        labels = [leaves[name].label for name in names]
        if len(names) == 2:
            return svg(contours(height, labels, spans, path))
        *_, [slope] = self._slopes(names)
        return svg(curve(height, [*labels, output.label or "y"], spans[0], path, slope))

    def script(self) -> str:
        self._graph()
        kinds = {
            name: "Array" if isinstance(n, list) else "Value" for name, n in self.values.items()
        }
        leaves = ", ".join(f"{name!r}: {kinds[name]}({n!r})" for name, n in self.values.items())
        names = ", ".join(function.__name__ for function in functions_in(self.formula))
        output = f"parse({self.formula!r}, inputs{f', [{names}]' if names else ''})"
        output = "f(**inputs)  # your function" if self.function else output
        imports = (
            f"from autograd_core import {', '.join(sorted({'Value', *kinds.values()}))}, parse\n"
        )
        imports += f"from nn import {names}\n" if names else ""
        return (
            f"{imports}from viz import explain\n\n"
            f"inputs = {{{leaves}}}\ny = {output}\ny.backward()\n"
            "print({name: leaf.grad for name, leaf in inputs.items()})\n"
            'explain(y).save("walk.html")\n'
        )
