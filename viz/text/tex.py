"""A `Math` as LaTeX. Users' text is shown literally."""

from __future__ import annotations

import re
from functools import lru_cache
from unicodedata import name as unicode_name

from . import tree
from .tree import Line, Math, as_math

ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot", "\u20d7": "vec"}
_GREEK = {c: unicode_name(c).split()[-1] for c in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"}
LETTERS = {
    c: f"\\{word.lower() if c.islower() else word.title()} ".replace("amda", "ambda")
    for c, word in _GREEK.items()
} | {
    "ε": r"\varepsilon ", "ϵ": r"\epsilon ", "φ": r"\varphi ", "ϕ": r"\phi ", "ϑ": r"\vartheta ",
    "ℓ": r"\ell ", "ℒ": r"\mathcal{L}", "∂": r"\partial ", "∇": r"\nabla ",
}  # fmt: skip
_SIGNS = LETTERS | {
    "−": "-", "×": r"\times ", "·": r"\cdot ", "⊙": r"\odot ", "∗": r"\ast ", "→": r"\to ",
    "←": r"\leftarrow ", "…": r"\ldots ", "⋯": r"\cdots ", "⋮": r"\vdots ", "⋱": r"\ddots ",
    "√": r"\surd ", "′": "{}'", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "∞": r"\infty ",
    "‖": r"\Vert ", "÷": r"\div ", "⊘": r"\oslash ", "⊗": r"\otimes ", "±": r"\pm ",
    "ŷ": r"\hat{y}", "½": r"\tfrac12 ", "≈": r"\approx ", "\u2003": r"\quad{}",
}  # fmt: skip
_SIGNS |= {small: f"{{}}^{{{_SIGNS.get(c, c)}}}" for c, small in tree.RAISED.items()}
_SIGNS |= {small: f"{{}}_{{{_SIGNS.get(c, c)}}}" for c, small in tree.LOWERED.items() if c != ","}
_IN_MATH = str.maketrans(_SIGNS | {c: "\\" + c for c in "#$%&_{}"} | {"|": r"\vert "})
_IN_TEXT = {
    **{c: f"\\ensuremath{{{sign.strip()}}}" for c, sign in _SIGNS.items()},
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "[]-,"},  # these would start an option or a ligature
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}", "`": r"\textasciigrave{}", "–": "--", "—": "---",
}  # fmt: skip
_TEXT_ACCENTS = {"\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0307": "."}
_NEEDS_CARE = re.compile(f"[A-Za-z][{''.join(_TEXT_ACCENTS)}]|[^A-Za-z0-9 .]")
_HARMLESS = re.compile("(?:[A-Za-z0-9 .,:;()+=/']|-(?!-))+")  # what every renderer takes in \text


@lru_cache(maxsize=8192)
def math(node: Math, inline: bool = False) -> str:
    """For maths mode. `inline` keeps it to one line, as in a sentence or a picture."""
    if node.form == tree.NUMBER and node.text[-1].isdigit() and "e" in node.text:
        mantissa, exponent = node.text.translate(_IN_MATH).split("e")
        return (
            rf"{mantissa}\mathrm{{e}}{{{exponent}}}"
            if inline
            else rf"{mantissa}{{\times}}10^{{{exponent}}}"
        )
    if node.form in (tree.SIGNS, tree.NUMBER):
        return node.text.replace("  ", "\u2003").translate(_IN_MATH)
    if node.form == tree.WORD:
        return rf"\mathrm{{{node.text.translate(_IN_MATH)}}}"
    if node.form == tree.WORDS:
        return _words(node)
    if node.form == tree.ACCENT:
        base, mark = node.parts
        return f"\\{ACCENTS[mark.text]}{{{math(base, inline)}}}"
    if node.form == tree.SCRIPTS:
        base, upper, lower = tree.levels(node)
        above = r"\top " if upper.text == "T" else math(upper, True)
        scripts = (f"^{{{above}}}" if above else "") + (
            f"_{{{math(lower, True)}}}" if lower.text else ""
        )
        stem = math(base, inline)
        return f"{{{stem}{scripts}}}" if tree.is_leaf(base) else f"{{{{{stem}}}{scripts}}}"
    if inline and node.form in (tree.FRACTION, tree.BIG_SUM, tree.BRACKETS):
        return "".join([math(part, inline) for part in tree.on_one_line(node)])
    parts = [math(part, inline or node.form == tree.SENTENCE) for part in node.parts]
    return _FORMS[node.form].format(*parts) if node.form in _FORMS else "".join(parts)


_FORMS = {
    tree.BOLD: r"\boldsymbol{{{}}}",
    tree.OVERLINE: r"\overline{{{}}}",
    tree.BRACKETS: r"\left{}{}\right{}",
    tree.TOWER: "{{{}}}^{{{}}}",
    tree.FRACTION: r"\frac{{{}}}{{{}}}",
    tree.ROOT: r"\sqrt{{{}}}",
    tree.BIG_SUM: r"\sum_{{{}}}",
}


def _words(node: Math) -> str:
    if not is_portable(node):
        return rf"\text{{{_literal(node.text)}}}"
    pieces = re.findall(f"({_HARMLESS.pattern})|(.)", node.text)
    return "".join(rf"\text{{{run}}}" if run else f"{{{_SIGNS[sign]}}}" for run, sign in pieces)


def is_portable(node: Math) -> bool:
    """Whether maths renderers other than LaTeX itself can be trusted with all of its words."""
    if node.form == tree.WORDS:
        return all(character in _SIGNS for character in _HARMLESS.sub("", node.text))
    return all(map(is_portable, node.parts))


def text(line: Line) -> str:
    """For text mode. The preamble defines \\glyph."""
    node = as_math(line)
    if node.form == tree.SENTENCE:
        return "".join(map(text, node.parts))
    if node.form == tree.BOLD:
        return f"\\textbf{{\\boldmath {text(node.parts[0])}}}"
    return _literal(node.text) if node.form == tree.WORDS else f"\\({math(node, True)}\\)"


@lru_cache(maxsize=1024)
def _literal(words: str) -> str:
    return _NEEDS_CARE.sub(lambda match: _letter(match[0]), words)


def _letter(letter: str) -> str:
    """A letter may come with one accent, as in x̂."""
    if letter[1:]:
        return f"\\{_TEXT_ACCENTS[letter[1]]}{{{letter[0]}}}"
    if letter in _IN_TEXT or letter.isascii() or "À" <= letter <= "ÿ":
        return _IN_TEXT.get(letter, letter)
    return f"\\glyph{{{letter}}}{{{ord(letter):04X}}}"
