"""What a sheet states: its formulas, its given numbers, and what its functions mean."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from autograd_core import Array, Value

from ..graph.array_formulas import formula_of, name_of
from ..graph.arrays import ArrayNode, Quantity, behind, entries_of, is_view, nodes_of
from ..graph.names import places
from ..graph.record import Record
from ..narration.matrices import characters
from ..narration.scalar_steps import listed
from ..text import symbols
from ..text.blocks import Block, Equation, Matrix, Paragraph, Term, equation
from ..text.notation import Math, call, clean, indexed, maths, name, number, sentence

_LONGEST_PART = 40  # A longer part of a formula is given a name and a line of its own.
_LONGEST_LINE = 50  # in characters


def named_blanks(record: Record, trained: Sequence[Value]) -> list[str]:
    """The values going forward, the gradients going back, and then the new weights."""
    things = record.arrays.among(record.nodes)
    given = [thing for thing in things if not nodes_of(thing)[0].op]
    results = [t for t in things if t not in given and t not in record.unnamed]
    results = [thing for thing in results if thing is not record.output]
    updated = [thing for thing in given if not set(trained).isdisjoint(nodes_of(thing))]
    return [
        *(f"value {record.names[thing].text}" for thing in (*results, record.output)),
        *(record.derivative_by(record.names[thing]).text for thing in (*results[::-1], *given)),
        *(f"new {record.names[thing].text}" for thing in updated),
    ]


def stated(record: Record, mentioned: Collection[Any]) -> list[Block]:
    """`mentioned` has the nodes and arrays that the blanks speak of."""
    # A softmax or a loss on arrays is made of scalar ops that the model does not show.
    made_by = record.arrays.node_at
    shown = [n for n in record.nodes if n not in made_by or made_by[n].op.form == "entrywise"]
    model = [Paragraph("The model is"), *_lines(record, mentioned)]
    return [*model, Paragraph("with"), *_givens(record), *definitions(shown)]


def _lines(record: Record, mentioned: Collection[Any]) -> list[Block]:
    """Give each named result a line. A part with no name is written where it is used."""
    arrays = record.arrays
    steps = list(dict.fromkeys(arrays.node_at.get(n, n) for n in record.nodes if n.op))
    operands = [operand for step in steps for operand in step.operands]
    uses = Counter(base for operand in operands for base in behind(operand))
    # An entry that is used alone goes by its array's name, so that array needs a line.
    alone = [e for thing in uses if thing not in arrays.made_by for e in nodes_of(thing)]
    wanted = {record.output, *mentioned, *map(arrays.holder.get, (*alone, *mentioned))}
    # A wide sum is written with dots, which would hide a part that has no line.
    wanted |= {operand for step in steps if len(step.operands) > 4 for operand in step.operands}
    parts: set[Quantity] = set()
    found: list[Block] = []
    views = [a for a in arrays.every if a in record.names and a.values() and _gathers(record, a)]
    wanted |= {base for view in views for base in behind(view)}
    for step in steps:
        for view in [view for view in views if view in step.operands]:
            views.remove(view)
            found.append(_definition(record, view))
        result = step.result if isinstance(step, ArrayNode) else step
        formula = formula_of(record, result, parts)
        is_a_part = uses[result] == 1 and result in record.unnamed and result not in wanted
        if is_a_part and len(formula.text) <= _LONGEST_PART:
            parts.add(result)
        else:
            found.append(equation(record.names[result], formula))
    found += [_definition(record, view) for view in views]
    inner = [node for node in record.nodes if node in arrays.node_at and node in wanted]
    return found + [line for node in inner for line in _inside_an_array_op(record, node)]


def _inside_an_array_op(record: Record, node: Value) -> list[Block]:
    """Say what a node is, unless its name shows that it is an entry of a result."""
    if (array := record.arrays.holder.get(node)) is not None and array in record.names:
        meaning = indexed(record.names[array], *dict(places(array))[node])
    else:
        meaning = formula_of(record, node, record.unnamed)
    is_told = meaning.text == record.names[node].text or node in record.arrays.made_by
    return [] if is_told else [equation(record.names[node], meaning)]


def _gathers(record: Record, array: Array) -> bool:
    """Whether its entries have their names from elsewhere, as those of a view have."""
    return record.arrays.holder.get(array.values()[0]) is not array


def _definition(record: Record, array: Array) -> Block:
    if array.source and is_view(array):
        return equation(record.names[array], formula_of(record, array))
    entries = [name_of(record, entry) for entry in array.entries]
    return equation(record.names[array], in_shape(array, entries))


def _givens(record: Record) -> list[Block]:
    """The inputs, the weights and the constant arrays, with every entry."""
    constants = [a for a in record.arrays.every if a in record.names and not a.values()]
    rows, scalars = list[list[Term]](), []
    for thing in (*record.arrays.among(n for n in record.nodes if not n.op), *constants):
        numbers = [number(record.value(entry), 10) for entry in entries_of(thing)]
        if not isinstance(thing, Array):
            scalars.append(maths("@ = @", record.names[thing], *numbers))
            continue
        fact = [maths("@ =", record.names[thing]), in_shape(thing, numbers)]
        if rows and characters([*rows[-1], *fact]) <= _LONGEST_LINE:
            rows[-1] += maths(",  "), *fact
        else:
            rows.append([*fact])
    return [*map(Equation, rows), *listed(scalars, "")]


def in_shape(thing: Quantity, entries: Sequence[Math]) -> Math | Matrix:
    """A vector is a column."""
    if not isinstance(thing, Array):
        return entries[0]
    width = thing.shape[1] if thing.ndim == 2 else 1
    return Matrix([entries[i : i + width] for i in range(0, len(entries), width)])


def definitions(nodes: Iterable[Value]) -> Iterator[Block]:
    """Such as "σ(a): the logistic …. Its slope is σ(a) · (1 − σ(a))." """
    for op, node in {node.operation: node for node in nodes}.items():
        if op is None or op.form != "function" or not (op.__doc__ or "").startswith(f"{op.name}("):
            continue
        meaning = clean(op.symbol + str(op.__doc__).removeprefix(op.name), 200)
        a = symbols.Symbol(maths("a"), node.numbers[0], 4)
        out = symbols.Symbol(call(name(op.symbol), maths("a")), node.result, 4)
        slope = symbols.slopes(node, out, [a])[0] if op.is_unary else None
        # A rule that branches would show which branch this sheet is on.
        if slope is None or a.tested:
            yield Paragraph(meaning)
        else:
            yield Paragraph(sentence(meaning, " Its slope is ", slope.math, "."))
