"""`Math`: one tree of mathematics, from which every format is written.

Each function here makes one form of node, and writes its plain text from that of its parts.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

LABEL, SUM, SIGNED, PRODUCT, POWER, ATOM = range(6)  # how tightly a formula binds

# The forms of a node. The first five are written from their text, and the rest from their parts.
SIGNS = "signs"  # our own operators, and single letters
WORDS = "words"  # any text at all, which stays as it is
WORD = "word"  # a name of several letters, such as tanh
NUMBER = "number"
ACCENT = "accent"  # base, mark
ROW = "row"  # any number of parts, side by side
SENTENCE = "sentence"  # the same, where the parts are words and formulas
CALL = "call"  # function, arguments in brackets
BOLD = "bold"  # part
OVERLINE = "overline"  # part
BRACKETS = "brackets"  # opening, part, closing
SCRIPTS = "scripts"  # base, superscript, subscript, copy number
TOWER = "tower"  # base, an exponent that has scripts of its own
FRACTION = "fraction"  # top, bottom
ROOT = "root"  # part
BIG_SUM = "big sum"  # what stands under the Σ

RAISED = dict(zip("0123456789+−()inT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱⁿᵀ", strict=True))
RAISED |= dict(zip("abcdehjklmoprstuvxyL", "ᵃᵇᶜᵈᵉʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛˣʸᴸ", strict=True))
LOWERED = dict(zip("0123456789+−(),aehijklmnoprstx", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜₓ", strict=True))


class Math(NamedTuple):
    text: str  # as plain text
    form: str = SIGNS
    colour: str = ""  # with none, it has the colour of what it is part of
    parts: tuple[Math, ...] = ()
    binding: int = ATOM

    def coloured(self, colour: str) -> Math:
        if colour == self.colour:
            return self
        return Math(self.text, self.form, colour, self.parts, self.binding)

    @property
    def is_number(self) -> bool:
        return self.form == NUMBER or (self.form == BRACKETS and self.parts[1].form == NUMBER)


Line: TypeAlias = Math | str  # a str is plain words
EMPTY = Math("")
TEXT = attrgetter("text")


@lru_cache(maxsize=4096)
def words(text: str) -> Math:
    """Text that stays as it is, in a formula or out of one."""
    return Math(text, WORDS)


def as_math(line: Line) -> Math:
    return words(line) if isinstance(line, str) else line


def text_of(line: Line) -> str:
    return line if isinstance(line, str) else line.text


signs = lru_cache(maxsize=256)(Math)


def together(form: str, parts: Iterable[Math], binding: int) -> Math:
    nodes = tuple(parts)
    return Math("".join(map(TEXT, nodes)), form, "", nodes, binding)


def row(*parts: Line, binding: int = SUM) -> Math:
    """The parts side by side in one formula. Here a str is signs of our own, such as " + "."""
    nodes = [signs(part) if isinstance(part, str) else part for part in parts]
    return together(ROW, nodes, binding)


def sentence(*parts: Line) -> Math:
    """Words with maths among them, as in `sentence("From ", y, " back to ", x, ".")`."""
    nodes = [words(part) if isinstance(part, str) else part for part in parts if part]
    return together(SENTENCE, nodes, LABEL)


def bold(part: Line) -> Math:
    node = as_math(part)
    return Math(node.text, BOLD, node.colour, (node.coloured(""),), node.binding)


def bracketed(part: Math, ends: str = "()") -> Math:
    """`ends` can also be "[]", "||" or "‖‖"."""
    parts = signs(ends[0]), part.coloured(""), signs(ends[1])
    return Math(ends[0] + part.text + ends[1], BRACKETS, part.colour, parts)


def within(part: Math, binding: int) -> Math:
    """The part, in brackets if it binds less tightly than its place needs."""
    return part if part.binding >= binding else bracketed(part)


def call(function: Math, arguments: Math) -> Math:
    return Math(f"{function.text}({arguments.text})", CALL, "", (function, bracketed(arguments)))


def fraction(top: Math, bottom: Math) -> Math:
    text = f"{within(top, SIGNED).text}/{within(bottom, POWER).text}"
    return Math(text, FRACTION, "", (top, bottom), SIGNED if top.binding == SIGNED else PRODUCT)


def root(part: Math) -> Math:
    return Math("√" + within(part, ATOM).text, ROOT, "", (part,), POWER)


def big_sum(under: Line = EMPTY) -> Math:
    """A large Σ with an index or a word under it."""
    node = as_math(under)
    return Math("Σ" + _as_script(node, "_"), BIG_SUM, "", (node,))


def accented(base: Math, mark: str) -> Math:
    """`mark` is a combining character. A bar over more than one bare letter is a long line."""
    if mark == "\u0304" and len(normalize("NFD", base.text)) > 1:
        text = "".join(letter + "\u0305" for letter in base.text)
        return Math(text, OVERLINE, base.colour, (base.coloured(""),), base.binding)
    text = normalize("NFC", base.text + mark)
    return Math(text, ACCENT, base.colour, (base.coloured(""), Math(mark)), base.binding)


def scripted(base: Math, upper: Math = EMPTY, lower: Math = EMPTY, copy: Math = EMPTY) -> Math:
    """A name such as w¹₂₁. The number of a copy is written #2, and set as a superscript [2]."""
    if not (upper.text or lower.text or copy.text):
        return base
    stem = within(base, ATOM).coloured("")
    text = stem.text + _as_script(upper, "^") + _as_script(lower, "_")
    text += f"#{copy.text}" if copy.text else ""
    return Math(text, SCRIPTS, base.colour, (stem, upper, lower, copy))


def scripts_of(math: Math) -> tuple[Math, ...]:
    """The base, superscript, subscript and copy number, which `scripted` puts together again."""
    if math.form != SCRIPTS or math.binding != ATOM:
        return math, EMPTY, EMPTY, EMPTY
    return math.parts[0].coloured(math.colour), *math.parts[1:]


def levels(math: Math) -> tuple[Math, Math, Math]:
    """What a node of the form SCRIPTS has on the line, above it and below it."""
    base, upper, lower, copy = math.parts
    return base, row(upper, bracketed(copy, "[]")) if copy.text else upper, lower


def power(base: Math, exponent: Math) -> Math:
    """x₁² needs no brackets, but (a¹)² does."""
    _, upper, _, copy = scripts_of(base)
    base = bracketed(base) if upper.text or copy.text else within(base, ATOM)
    text = base.text + (_SMALL_POWERS.get(exponent.text) or "^" + within(exponent, ATOM).text)
    if _has(exponent, SCRIPTS, TOWER):  # a script's script would be too small for a room
        return Math(text, TOWER, "", (base, exponent), POWER)
    stem, _, lower, _ = scripts_of(base)
    return Math(text, SCRIPTS, base.colour, (stem.coloured(""), exponent, lower, EMPTY), POWER)


_SMALL_POWERS = {"2": "²", "3": "³", "T": "ᵀ"}


def _as_script(script: Math, sign: str) -> str:
    """In small characters if Unicode has them all, and otherwise after `sign`."""
    small = RAISED if sign == "^" else LOWERED
    if all(character in small for character in script.text):
        return "".join([small[character] for character in script.text])
    is_whole = script.text.isalnum() or script.text[0] + script.text[-1] in ("[]", "()")
    return sign + (script.text if is_whole or len(script.text) == 1 else f"({script.text})")


def _has(math: Math, *forms: str) -> bool:
    return math.form in forms or any(_has(part, *forms) for part in math.parts)


def on_one_line(math: Math) -> tuple[Math, ...]:
    """The parts of a node, as they stand side by side where there is no room to stack them."""
    if math.form == FRACTION:
        return within(math.parts[0], SIGNED), Math("/"), within(math.parts[1], POWER)
    if math.form == ROOT:
        return Math("√"), within(math.parts[0], ATOM)
    if math.form == TOWER:
        return math.parts[0], Math("^"), within(math.parts[1], ATOM)
    if math.form == BIG_SUM:
        return (scripted(Math("Σ"), lower=math.parts[0]),)
    return math.parts


def is_stacked(math: Math) -> bool:
    """Whether it takes two storeys where there is room. A sentence and a script never do."""
    if math.form in (FRACTION, BIG_SUM):
        return True
    parts = math.parts[:1] if math.form in (SCRIPTS, TOWER) else math.parts
    return math.form != SENTENCE and any(map(is_stacked, parts))


def is_leaf(math: Math) -> bool:
    """Whether all but TeX write it just as its text."""
    return not math.parts or math.form == ACCENT


@lru_cache(maxsize=4096)
def is_tall(line: Line) -> bool:
    """Whether it has a superscript over a subscript."""
    math = as_math(line)
    if math.form == SCRIPTS and all(level.text for level in levels(math)[1:]):
        return True
    return any(map(is_tall, math.parts))
