"""Users' text as LaTeX that shows it literally."""

from __future__ import annotations

import re
from unicodedata import name as unicode_name
from unicodedata import normalize

from autograd_core.naming import LOWERED, RAISED

from . import scripts

_SIGNS = {
    "−": "-", "×": r"\times ", "·": r"\cdot ", "∂": r"\partial ", "⊙": r"\odot ", "→": r"\to ",
    "←": r"\leftarrow ", "…": r"\ldots ", "⋯": r"\cdots ", "⋮": r"\vdots ", "⋱": r"\ddots ",
    "√": r"\surd ", "′": "{}'", "ᵀ": r"{}^{\top}", "≤": r"\le ", "≥": r"\ge ", "∞": r"\infty ",
    "ŷ": r"\hat{y}", "⁽": "{}^{(}", "⁾": "{}^{)}",
    "½": r"\tfrac12 ", "≈": r"\approx ", "\u2003": r"\quad{}",
}  # fmt: skip
_SPECIAL = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "[]-,"},  # these would start an option or a ligature
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}", "`": r"\textasciigrave{}", "–": "--", "—": "---",
}  # fmt: skip
_ACCENTS = {"\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0307": "."}
_MATH_NAME = re.compile(rf"([A-Za-zα-ωΑ-Ωŷ]|[A-Za-z]\w*?)([{RAISED}⁽⁾]*)([{LOWERED},]*)(#\d+)?")

# Marks a name that maths renderers other than LaTeX itself cannot be trusted with.
AWKWARD = r"\textup"


def _math_sign(character: str) -> str | None:
    if character in _SIGNS:
        return _SIGNS[character]
    if character in RAISED + LOWERED:
        return f"{{}}{'^' if character in RAISED else '_'}{{{normalize('NFKC', character)}}}"
    if ("α" <= character <= "ω" and character not in "ςο") or character in "ΓΔΘΛΞΠΣΥΦΨΩ":
        letter = unicode_name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"\\{letter if character.islower() else letter.title()} "
    return None


def math(signs: str) -> str:
    """Our own signs and letters, for maths mode."""
    return "".join(_math_sign(character) or character for character in signs)


def text(words: str) -> str:
    """Any text at all, for text mode. The preamble defines \\glyph."""
    return "".join(map(_text_piece, scripts.pieces(words)))


def _text_piece(piece: scripts.Piece) -> str:
    marks = "".join(f"{mark}{{{math(s)}}}" for mark, s in zip("^_", piece[1:], strict=True) if s)
    letters = re.findall(f"(?s)[A-Za-z][{''.join(_ACCENTS)}]|.", piece.base)
    return "".join(map(_text_character, letters)) + f"\\ensuremath{{{{}}{marks}}}" * bool(marks)


def _text_character(character: str) -> str:
    """A letter may come with one accent, as in x̂."""
    if character[1:]:
        return f"\\{_ACCENTS[character[1]]}{{{_text_character(character[0])}}}"
    if character.isascii() or character in _SPECIAL:
        return _SPECIAL.get(character, character)
    if sign := _math_sign(character):
        return f"\\ensuremath{{{sign.strip()}}}"
    if "À" <= character <= "ÿ":
        return character
    return f"\\glyph{{{character}}}{{{ord(character):04X}}}"


def name(label: str) -> str:
    """A label for maths mode: w¹₂ is set as mathematics, and anything odd as plain text."""
    match = _MATH_NAME.fullmatch(label)
    if not match or not (match[1].isascii() or (len(match[1]) == 1 and _math_sign(match[1]))):
        return f"{AWKWARD}{{{text(label)}}}"
    [(stem, raised, lowered), *rest] = scripts.pieces(label)
    if rest:
        return f"{AWKWARD}{{{text(label)}}}"
    result = math(stem) if len(stem) == 1 else "\\mathrm{" + stem.replace("_", r"\_") + "}"
    return f"{{{result}{f'^{{{raised}}}' * bool(raised)}{f'_{{{lowered}}}' * bool(lowered)}}}"
