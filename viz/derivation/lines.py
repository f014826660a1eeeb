"""`Lines` decides which parts of a derivation get names, and sets it out line by line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, count

from ..algebra.terms import COUNT, Term, in_order
from ..algebra.writing import in_pieces, written
from ..text.blocks import Block, Equation, Heading, Paragraph, equation
from ..text.notation import Math, bracketed, derivative, indexed, joined, name, row, sentence, words
from ..text.style import Style
from ..text.tree import scripted, scripts_of
from .backward import LONGEST, Backward, chains, layer_sums, name_shared
from .forward import Forward
from .legend import legend

# Up to these, each gradient is written out in full. Products of arrays are harder to read.
_FEW_RESULTS, _SHORT_LINE, _SHORT_WITH_ARRAYS = 3, 20, 12
_REPEATABLE = 8  # a part that the gradients share gets a name if it is longer than this
_DELTA = name("δ")
_KINDS = {"matrix": "matrices", "column": "columns", "vector": "vectors", "number": "numbers"}
_DIRECT = "“direct” leaves out the ways through other named results, which have terms of their own."


class Lines:
    """`gradients` has each wanted term's, in terms of stages, as the code computes it."""

    def __init__(self, forward: Forward, wanted: Sequence[Term], style: Style) -> None:
        self.output, self.inputs, self.style = forward.output, forward.inputs, style
        self.forward = dict.fromkeys(in_order([self.output]))
        self._taken = {term.name.text for term in self.forward if term.name}
        for term in (*self.inputs, *wanted):
            term.name = term.name or self._name_for(term, forward.spare.get(term))
        self._name_layer_sums()
        name_shared([self.output], 2, self._name_for)
        self._results = [t for t in self.forward if t.name and t.op and t is not self.output]

        style.require_distinct(term.name for term in self.forward if term.name)
        backward = Backward(self.output, set(wanted))
        self.gradients = {term: backward.gradients[term] for term in wanted}
        self.gradient_of = {stage: term for term, stage in backward.stages.items()}
        self._name_stages(backward)
        name_shared([self.output, *self.gradients.values()], _REPEATABLE, self._name_for)
        self._between = [t for t in self._results if t in backward.needed]
        self._in_full = self._written_out()

    def _name_for(self, term: Term, wish: Math | None = None) -> Math:
        letter = wish or name("n" if term.op == COUNT else "U" if term.ndim == 2 else "u")
        return self._free(chain([letter], (indexed(letter, number) for number in count(2))))

    def _free(self, candidates: Iterator[Math]) -> Math:
        found = next(each for each in candidates if each.text not in self._taken)
        self._taken.add(found.text)
        return found

    def _name_layer_sums(self) -> None:
        sums = layer_sums(self.output)
        for number, term in enumerate(sums, 1):
            letter = name("Z" if term.ndim == 2 else "z")
            numbered = (indexed(letter, own) for own in count(number))
            term.is_a_layers_sum = True
            term.name = term.name or self._free(numbered if sums[1:] else chain([letter], numbered))

    def _name_stages(self, backward: Backward) -> None:
        """A layer's δ has the same scripts as its z. Other shared parts are numbered in order."""
        deltas: list[tuple[Term, Term]] = []
        for term, stage in backward.stages.items():
            is_a_layer = self.style.notation == "partial" and term.is_a_layers_sum
            if term.name and not is_a_layer:
                stage.name = self._gradient_name(term)
            else:  # layers count from the inputs, and other parts as their lines come
                deltas.insert(0 if term.is_a_layers_sum else len(deltas), (term, stage))
        numbered = (indexed(_DELTA, number) for number in count(1))
        wishes = {stage: scripted(_DELTA, *scripts_of(t.name or _DELTA)[1:]) for t, stage in deltas}
        for stage, own in sorted(wishes.items(), key=lambda wish: wish[1] == _DELTA):
            is_clear = own != _DELTA or len(deltas) == 1
            stage.name = self._free(chain([own], numbered) if is_clear else numbered)

    def _gradient_name(self, term: Term) -> Math:
        return self.style.gradient(written(self.output), written(term))

    def _written_out(self) -> dict[Term, Term]:
        """A small derivation reads best with nothing to look up. A net's reads best in δs."""
        if len(self._between) > _FEW_RESULTS or any(t.is_a_layers_sum for t in self._between):
            return {}
        whole = Backward(self.output, set(self.gradients), LONGEST)
        found = {term: whole.gradients[term] for term in self.gradients}
        longest = _SHORT_WITH_ARRAYS if any(term.shape for term in self.forward) else _SHORT_LINE
        is_short = all(gradient.length <= longest for gradient in found.values())
        return found if is_short and not whole.stages else {}

    def blocks(self) -> list[Block]:
        return [b for title, own in self.sections().items() for b in (Heading(title), *own)]

    def sections(self) -> dict[str, list[Block]]:
        shown = self._in_full or self.gradients
        stages = [] if self._in_full else list(self.gradient_of)
        parts = [t for t in in_order([self.output, *stages, *shown.values()]) if t.name and t.op]
        forward = [t for t in (*self.forward, *parts) if t.name and t.op]
        forward = [t for t in dict.fromkeys(forward) if t in self.forward or t.op == COUNT]
        backward = [self._line(t) for t in parts if t not in self.forward and t.op != COUNT]
        results = [self._result(term, gradient) for term, gradient in shown.items()]
        signs = legend([*parts, *shown.values()])
        sections: dict[str, list[Block]] = {
            "Forward pass": [*self._shapes(), *map(self._line, forward)],
            "The chain rule": self._chains(),
            "Backward pass": [*backward],
            "Gradients": [*results],
            "Key": [*map(Paragraph, signs)],
        }
        return {title: blocks for title, blocks in sections.items() if blocks}

    def _line(self, term: Term) -> Equation:
        of = self.gradient_of.get(term)
        also = self._gradient_name(of) if of is not None and of.name else None
        return equation(term.name, also, in_pieces(term, primed=True), in_pieces(term))

    def _result(self, term: Term, gradient: Term) -> Equation:
        if self.gradient_of.get(gradient) is term:  # it has a line in the backward pass too
            gradient = gradient.operands[0]
        sides = (gradient.name or in_pieces(gradient, primed) for primed in (True, False))
        return equation(self._gradient_name(term), *sides)

    def _shapes(self) -> list[Block]:
        """Say which inputs are arrays, since the formulas for numbers would be others."""
        if not any(term.shape for term in self.inputs):
            return []
        clauses: list[Math] = []
        for kind, several in _KINDS.items():
            if own := [written(term) for term in self.inputs if _kind_of(term) == kind]:
                verb = f" is a {kind}" if len(own) == 1 else f" are {several}"
                clauses.append(sentence(*_with_commas(own), verb))
        return [Paragraph(sentence(*_with_commas(clauses, "; "), "."))]

    def _chains(self) -> list[Block]:
        ends = {self.output, *self._between, *self.gradients}
        links = chains(self.output, ends)

        def paths(term: Term) -> Iterator[list[Math]]:
            for user, has_a_detour in links[term][::-1]:
                local = derivative(written(user), written(term))
                if has_a_detour:
                    local = scripted(bracketed(local), lower=words("direct"))
                if user is self.output:
                    yield [local if has_a_detour else self._gradient_name(term)]
                elif self._in_full:
                    yield from ([*path, local] for path in paths(user))
                else:
                    yield [self._gradient_name(user), local]

        lines: list[Block] = []
        between = [] if self._in_full else self._between[::-1]
        for term in dict.fromkeys([*between, *self.gradients]):
            if any(user is not self.output for user, _ in links[term]):
                products = [joined(" · ", path, len(path)) for path in paths(term)]
                first, *later = products[::-1]
                terms = [first, *(row("+ ", product) for product in later)]
                lines.append(equation(self._gradient_name(term), terms))
        direct = [written(t) for t in self.gradients if links[t] == [(self.output, False)]]
        if lines and direct:
            uses = sentence(
                written(self.output), " uses ", *_with_commas(direct), " with no chain."
            )
            lines.append(Paragraph(uses))
        if any(has_a_detour for own in links.values() for _, has_a_detour in own):
            lines.append(Paragraph(_DIRECT))
        if lines and any(term.shape for term in ends):
            lines.append(Paragraph("For arrays, each · is the product that their shapes call for."))
        return lines


def _kind_of(term: Term) -> str:
    return "column" if term.shape[1:] == (1,) else ("number", "vector", "matrix")[term.ndim]


def _with_commas(parts: Sequence[Math], comma: str = ", ") -> list[Math | str]:
    return [piece for part in parts for piece in (comma, part)][1:]
