"""`Forward` reads a recorded pass as terms, with each array op as one term."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from autograd_core import Array, ArrayCall, ArrayOp, Group, Value, array_ops, ops

from ..algebra.terms import GATHER, Term, as_built, common_shape, constant, in_order
from ..graph.arrays import entries_of, is_view, nodes_of, shape_of
from ..graph.names import places
from ..graph.record import Record
from ..text.notation import Math, clean, name


class Forward:
    """The user's own results have their names. `spare` has those that pictures give the others."""

    def __init__(self, record: Record, variables: Mapping[str, Any]) -> None:
        self._record, self._arrays = record, record.arrays
        self._terms: dict[Any, Term] = {}
        self._variables = {
            self._arrays.shown(held): str(variable)
            for variable, held in variables.items()
            if isinstance(held, Value | Array)
        }
        self.spare: dict[Term, Math] = {}
        self._calls = {result: made.call for result, made in self._arrays.made_by.items()}
        self._holders = dict(self._arrays.holder)
        for node in record.nodes:  # in this order, no call has to go deep
            if made := self._arrays.node_at.get(node):
                self.term(made.result)
            elif node.operation and node.group and (calls := node.group.array_calls()):
                self._add(calls[-1])
            elif node.operation:
                self.term(node)
        self.output = self.term(record.output)
        self.output.name = record.names[record.output]
        order = in_order([self.output])
        as_used = dict.fromkeys([*(o for term in order for o in term.operands), self.output])
        self.inputs = [term for term in as_used if term.op is None]

    def _add(self, call: ArrayCall) -> None:
        """Pictures drop the box round a loss on lists that made one node. Its rule is needed."""
        operands = list(map(self._arrays.shown, call.operands))
        result = self._arrays.shown(call.result)
        self._calls[result] = call._replace(operands=operands, result=result)
        if isinstance(result, Array):
            self._holders |= dict.fromkeys(result.values(), result)
        self.term(result)

    def find(self, thing: Value | Array) -> list[Term | None]:
        """Find the terms for a part of the graph. An entry stands for the array that it is in."""
        shown = self._arrays.shown(thing)
        own = shown in self._terms and isinstance(shown, Array)
        wholes = [shown] if own else self._arrays.among(nodes_of(shown))
        return [self._terms.get(whole) for whole in wholes]

    def term(self, thing: Any) -> Term:
        if not isinstance(thing, Value | Array):
            return constant(thing)
        if thing not in self._terms:
            self._terms[thing] = term = self._read(thing)
            if not term.name and (own := self._record.names.get(thing)):
                self._name(term, thing, own)
            elif not term.name and thing.label and term.op is None:
                self.spare[term] = name(clean(thing.label))
        return self._terms[thing]

    def _name(self, term: Term, thing: Any, own: Math) -> None:
        is_an_entry = term.op is array_ops.index and isinstance(thing, Value)
        is_chosen = thing not in self._record.unnamed and not is_an_entry
        has_a_letter = isinstance(term.op, ArrayOp) and term.op.letter and term.shape  # as p has
        if term.op is None or is_chosen or has_a_letter:
            term.name = own
            typed = thing.label or self._variables.get(thing, "")
            is_as_typed = name(clean(typed)).text in (own.text, own.text.rpartition("#")[0])
            term.typed = str(typed) if is_as_typed and term.default is None else ""
        else:
            self.spare[term] = own

    def _read(self, thing: Any) -> Term:
        if thing in self._calls:
            return self._call(self._calls[thing])
        if is_view(thing):
            return self._call(thing.source)
        if isinstance(thing, Array):
            return self._array(thing)
        if (array := self._holders.get(thing)) is not None:
            return self._entry(array, thing)
        if thing.operation is None:
            return self._input(thing)
        operands = map(self._arrays.shown, thing.operands)
        return _scalar_op(thing.operation, list(map(self.term, operands)))

    def _input(self, thing: Value | Array) -> Term:
        term = Term(None, (), shape_of(thing))
        nodes = [entry for entry in entries_of(thing) if isinstance(entry, Value)]
        if self._arrays.plain_inputs.issuperset(nodes):
            term.default = thing.data
        return term

    def _entry(self, array: Array, entry: Value) -> Term:
        place = next(place for own, place in places(array) if own is entry)
        key = tuple(index - 1 for index in place)
        return Term(array_ops.index, [self.term(array)], (), {"key": key})

    def _array(self, array: Array) -> Term:
        """Read an array that no op made: an input, or some numbers that were put together."""
        holder = self._holders.get(array.entries[0])
        if holder is array or not array.values():
            return self._input(array)
        if holder is not None and holder.entries == array.entries:
            return Term(array_ops.reshape, [self.term(holder)], array.shape, {"shape": array.shape})
        return Term(GATHER, [self.term(entry) for entry in array.entries], array.shape)

    def _call(self, call: ArrayCall) -> Term:
        op, given = call.op, call.operands
        if op.letter == "L" and given[0].size == 1 and given[0] not in self._calls:
            return Term(op, [self._only_entry(array) for array in given])
        if op.for_each and op.form == "function" and not op.is_view:  # a penalty
            given = [whole for array in given for whole in self._wholes(array)]
        term = as_built(call, [self.term(operand) for operand in given])
        return self._mapped(term, call) if op is array_ops.mapped else term

    def _only_entry(self, array: Array) -> Term:
        """A loss on single numbers records them as vectors of one entry."""
        if array.values():
            return self.term(array.entries[0])
        term = self.term(array)
        term.shape, term.default = (), array.entries[0]
        return term

    def _wholes(self, array: Array) -> list[Any]:
        """A penalty on a model's parameters is one on each of its matrices and biases."""
        wholes = self._arrays.among(array.values())
        is_all = sum(len(entries_of(whole)) for whole in wholes) == array.size
        is_once = len(set(array.values())) == array.size
        return wholes if is_all and is_once and array not in self._calls else [array]

    def _mapped(self, term: Term, call: ArrayCall) -> Term:
        """A function of the user's own is known by the nodes that it made for each entry."""
        others = []
        own = next((g for g in _groups_of(call.result.entries[0]) if g.array_calls()), None)

        def body(result: Any, start: Any) -> Term:
            found: dict[Any, Term] = {start: term.operands[0]}

            def read(node: Any) -> Term:
                if not isinstance(node, Value):
                    return constant(node)
                if node not in found and node.operation and own in [*_groups_of(node)]:
                    operands = map(self._arrays.shown, node.operands)
                    found[node] = _scalar_op(node.operation, list(map(read, operands)))
                elif node not in found:
                    others.append(node)
                    found[node] = self.term(node)
                return found[node]

            return read(result)

        bodies = list(map(body, call.result.entries, call.operands[0].entries))
        if len({each.key() for each in bodies}) > 1 or bodies[0].shape != term.shape:
            raise ValueError(
                f"{clean(call.settings['name'])} does not do the same to every entry, so no one "
                "formula fits it: write it with maximum, minimum or relu in place of an `if`"
            )
        term.meaning = bodies[0]
        return bodies[0] if others else term  # g′(z) would leave out what else it depends on


def _groups_of(node: Any) -> Iterator[Group]:
    group = getattr(node, "group", None)
    while group is not None:
        yield group
        group = group.parent


def _scalar_op(op: Any, operands: Sequence[Term]) -> Term:
    if op is ops.affine:
        count, bias = len(operands) // 2, operands[-1]
        products = [_scalar_op(ops.mul, operands[i:-1:count]) for i in range(count)]
        has_bias = not products or not bias.is_number or bias.number
        op, operands = ops.total, [*products, bias] if has_bias else products
    return Term(op, operands, common_shape(operands))
