"""Gives every node and array of a picture one name of its own."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, product
from typing import Any

from autograd_core import Array, Value, naming

from ..text.notation import Math, clean, copy_of, in_layer, indexed, name
from ..text.tree import TEXT
from .arrays import Arrays, Quantity, entries_of, is_view
from .clusters import Cluster

_LETTERS = {"result": "usr", "input": "x", "parameter": "w", "constant": "ckt"}


def kind_of(thing: Quantity) -> str:
    """Say whether it is a "result", an "input", a "parameter" or a "constant"."""
    for node in entries_of(thing):
        if isinstance(node, Value):
            return "result" if node.operation else "parameter" if node.parameter else "input"
    return "constant"


def places(array: Array) -> Iterator[tuple[Any, tuple[int, ...]]]:
    """Pair each entry with its indices, which count from 1."""
    every = product(*(range(1, size + 1) for size in array.shape))
    return zip(array.entries, every, strict=True)


class Names:
    """A label wins over a variable's name, and that over an automatic name.

    With `counts_from_the_first`, namesakes are x#1 and x#2. Worksheets have x and x#2, under which
    their answers are stored.
    """

    def __init__(
        self,
        tree: Cluster,
        arrays: Arrays,
        variables: Mapping[str, Any],
        counts_from_the_first: bool,
    ) -> None:
        self._tree, self._arrays, self._from_the_first = tree, arrays, counts_from_the_first
        self._variables: dict[Quantity, str] = {}
        self._constants: dict[int, str] = {}  # by the identity of a list or a NumPy array
        self._entries: dict[Value, tuple[Array, tuple[int, ...]]] = {}  # named after their arrays
        self._listed: dict[Value, tuple[str, int]] = {}  # a flat list's name, and a place from 1
        self._of_neurons: dict[Value, Math] = {}
        self.of: dict[Quantity, Math] = {}
        self.automatic: set[Quantity] = set()  # those that the user did not name
        for variable, held in variables.items():
            if not str(variable).startswith("_"):
                self._note_variable(str(variable), held)
        for array in arrays.every:
            self._note_entries(array)
        for cluster in tree.all_below():
            if cluster.is_a("neuron") and cluster.group and cluster.number != cluster.group.number:
                self._number_neuron(cluster)

    def _note_variable(self, variable: str, held: Any) -> None:
        if isinstance(held, Value | Array):
            known = self._variables.get(shown := self._arrays.shown(held), "[")
            self._variables[shown] = variable if "[" in known else known
            return
        self._constants[id(held)] = variable
        if getattr(held, "dtype", None) == "object" or _is_a_grid(held):
            entries = list(held.flat) if hasattr(held, "flat") else [e for r in held for e in r]
            shape = getattr(held, "shape", None) or (len(held), len(held[0]))
            if len(shape) < 3 and entries and all(isinstance(e, Value) for e in entries):
                self._note_variable(variable, Array.of(shape, entries))
        elif isinstance(held, list | tuple):
            for i, item in enumerate(held):
                if isinstance(item, Value | Array):
                    self._variables.setdefault(self._arrays.shown(item), f"{variable}[{i}]")
                if isinstance(item, Value):
                    self._listed.setdefault(self._arrays.shown(item), (variable, i + 1))

    def _note_entries(self, array: Array) -> None:
        """An array carries its entries, unless it only gathers nodes that have their own names."""
        if is_view(array):
            return
        layer, is_result = self._arrays.layer_of.get(array), array in self._arrays.made_by
        own = {
            entry: (array, place)
            for entry, place in places(array)
            if isinstance(entry, Value)
            and entry not in self._entries
            and (not entry.label or _is_usual(entry.label, array, place, layer))
            and (entry.label or "[" in self._variables.get(entry, "["))
        }
        is_of_leaves = not any(entry.operation for entry in own)
        if len(own) == array.size and (is_of_leaves or array in self._variables):
            self._arrays.hold(array)
        if is_result or layer or self._arrays.holder.get(array.entries[0]) is array:
            self._entries |= own

    def _number_neuron(self, neuron: Cluster) -> None:
        """Lone neurons all call their weights w₁, w₂, …, so each gets its number in front."""
        nodes = neuron.nodes()
        leaves = dict.fromkeys(i for node in nodes for i in node.inputs if i.parameter)
        usual: dict[str, tuple[Any, ...]] = {letter: (letter,) for letter in "bza"}
        usual |= {"w" + naming.subscript(i): ("w", i) for i in range(1, len(leaves) + 1)}
        for node in (*leaves, *nodes):
            if node.label in usual:
                letter, *rest = usual[node.label]
                self._of_neurons[node] = indexed(name(letter), neuron.number, *rest)

    def give(self, nodes: Sequence[Value], output: Value, outputs: Sequence[Value]) -> None:
        """Name these nodes, and every array."""
        arrays = self._arrays
        for number, node in enumerate(outputs if len(outputs) > 1 else (), 1):
            self._variables.setdefault(node, "y" + naming.subscript(number))
        present = set(nodes)
        wholes = [a for a in arrays.every if not a.values() or not present.isdisjoint(a.entries)]
        # What lies inside an array op is named last, since it is seldom seen.
        loose = [node for node in nodes if node not in self._entries]
        if arrays.nodes:
            loose.sort(key=self._is_inside)
        things: list[Quantity] = [*wholes, *loose]
        chosen = {thing: self._chosen(thing) for thing in things}
        names = {thing: found for thing, found in chosen.items() if found}
        targets = [array for array in wholes if array in names and self._is_a_target(array)]
        users_own = {names[thing].text for thing in names.keys() - targets}
        names |= {array: name("t") for array in targets if names[array].text in users_own}
        self.automatic = {t for t in chosen if t not in names or _is_automatic(t.label)}
        self.automatic |= {a for a in wholes if a.entries[0] in arrays.plain_inputs}
        taken = {found.text for found in names.values()}
        if output not in names and "L" not in taken and self._is_a_loss(output):
            names[output] = name("L")
        names |= _lettered([a for a in wholes if a not in names], arrays, taken)
        unnamed = [node for node in loose if node not in names]
        labels = [t.label if _is_automatic(t.label) else found.text for t, found in names.items()]
        if arrays.has_array_ops:  # beside a vector v, a node v₁ would pass for its first entry
            labels += [names[a].text + digit for a in wholes if a in names for digit in "12"]
        for node, label in naming.automatic_names(unnamed, output, labels).items():
            names[node] = name(label)
        self.of = self._told_apart({thing: names[thing] for thing in chosen if thing in names})
        stems = {array: self._stem(array) for array in wholes if array in self.of}
        for entry, (array, place) in self._entries.items():
            if array in stems:
                self.of[entry] = indexed(stems[array], *place)
                if array in self.automatic:
                    self.automatic.add(entry)

    def _is_a_target(self, array: Array) -> bool:
        """A loss gathers its targets in an array that it calls y, unless the user has a y."""
        losses = (node for node in self._arrays.users[array] if node.op.letter == "L")
        is_gathered = self._arrays.holder.get(array.entries[0]) is not array
        return is_gathered and any(loss.operands[1] is array for loss in losses)

    def _is_inside(self, node: Value) -> bool:
        return node in self._arrays.node_at and node not in self._arrays.made_by

    def _chosen(self, thing: Quantity) -> Math | None:
        if isinstance(thing, Value):
            label = thing.label or self._variables.get(thing)
            is_beside_arrays = self._entries and self._from_the_first and thing in self._listed
            if is_beside_arrays and not thing.label and "[" in self._variables[thing]:
                variable, place = self._listed[thing]  # x[1] beside W₁₂ would count in two ways
                return indexed(name(clean(variable)), place)
            return self._of_neurons.get(thing) or (name(clean(label)) if label else None)
        layer = self._arrays.layer_of.get(thing)
        if layer and thing.label in ("W", "b", "z", "a"):
            if thing in self._variables:
                return _array_name(clean(self._variables[thing]))
            return in_layer(name(thing.label), layer.number) if layer.number else name(thing.label)
        label = thing.label or self._variables.get(thing)
        if not label and thing.given_as is not None:
            label = self._constants.get(id(thing.given_as))
        return _array_name(clean(label)) if label else None

    def _stem(self, array: Array) -> Math:
        """A layer's matrix W holds the weights w₁₁, w₁₂, …"""
        layer = self._arrays.layer_of.get(array)
        if not layer or array.label != "W" or array in self._variables:
            return self.of[array]
        return in_layer(name("w"), layer.number) if layer.number else name("w")

    def _is_a_loss(self, output: Value) -> bool:
        """It is, if it comes of a loss function, or is worked out from what a model gave."""
        if any(node.op.letter == "L" for node in self._arrays.nodes):
            return True
        group = output.group
        while group is not None and group.owner is None:
            group = group.parent
        return group is None and any(c.owner is not None for c in self._tree.all_below())

    def _told_apart(self, names: dict[Quantity, Math]) -> dict[Quantity, Math]:
        """In a batch, a namesake first gets its sample's number."""
        samples = self._tree.samples()
        repeated = Counter(map(TEXT, names.values()))
        for thing, found in names.items() if samples else ():
            sample = samples.get(thing.entries[0] if isinstance(thing, Array) else thing)
            if sample and repeated[found.text] > 1:
                names[thing] = copy_of(found, sample)
        repeated, copies = Counter(map(TEXT, names.values())), Counter[str]()
        for thing, found in names.items():
            if repeated[found.text] > 1:
                copies[found.text] += 1
                while (unique := copy_of(found, copies[found.text])).text in repeated:
                    copies[found.text] += 1
                names[thing] = unique if self._from_the_first or copies[found.text] > 1 else found
        return names


def _array_name(label: str) -> Math:
    """W1 is set as W₁, since its entries get subscripts too."""
    is_numbered = re.fullmatch(r"[^\W\d_][0-9]", label)
    return indexed(name(label[0]), int(label[1:])) if is_numbered else name(label)


def _is_automatic(label: str) -> bool:
    return type(label) is naming.AutomaticName


def _is_a_grid(held: Any) -> bool:
    """Say whether it is a list of rows of one length, which starts with a Value."""
    if not (isinstance(held, list | tuple) and held and isinstance(held[0], list | tuple)):
        return False
    if not (held[0] and isinstance(held[0][0], Value)):
        return False
    return all(isinstance(row, list | tuple) and len(row) == len(held[0]) for row in held)


def _is_usual(label: str, array: Array, place: tuple[int, ...], layer: Cluster | None) -> bool:
    """Say whether the entry would have this label if its user had not chosen one."""
    if layer and layer.group and label[0] in "wbza":
        raised = naming.superscript(layer.group.number) if layer.group.number else ""
        if label[1:] == raised + naming.subscript(*place):
            return True
    return label == naming.entry_label(array.label or "x", *place)


def _lettered(unnamed: list[Array], arrays: Arrays, taken: set[str]) -> dict[Quantity, Math]:
    """Give each array a letter for its role, and a number if it shares that with others.

    A view gets none, since it is written as a formula.
    """
    by_letter = defaultdict(list)
    initials = {text[0].lower() for text in taken}  # beside c₁ and c₂, a c would seem one of them
    free = {
        kind: next((c for c in own if c not in initials), own[0]) for kind, own in _LETTERS.items()
    }
    for array in (array for array in unnamed if not is_view(array)):
        made, kind = arrays.made_by.get(array), kind_of(array)
        letter = (made.op.letter if made else "") or free[kind]
        if kind == "parameter" and all(n.op.form == "entrywise" for n in arrays.users[array]):
            letter = "b" if array.ndim == 1 else letter
        if kind == "result" and not made and any(n.op.letter == "L" for n in arrays.users[array]):
            letter = "ŷ"  # the predictions that a loss gathered
        by_letter[letter.lower()].append(array)
    used, names = {text.lower() for text in taken}, dict[Quantity, Math]()
    for letter, own in by_letter.items():
        numbers = (n for n in count(1) if letter + naming.subscript(n) not in used)
        for array in own:
            stem = name(letter.upper() if array.ndim == 2 else letter)
            is_alone = len(own) == 1 and letter not in used
            names[array] = stem if is_alone else indexed(stem, next(numbers))
    return names
