"""This file writes blocks as a LaTeX document, with pictures in TikZ."""

from __future__ import annotations

from collections.abc import Iterable

from .. import palette
from ..canvas.scene import Placed, Rect, Scene, Text
from ..limits import TooLargeError
from ..text import tex
from ..text.blocks import Block, Bracket, Equation, Figure, Heading, Matrix, Paragraph, Table, Term
from ..text.tree import WORDS, Math, as_math, bold

_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[margin=1.6cm,footskip=7mm]{geometry}
\usepackage{amsmath,iftex,longtable,tikz}
% pdfLaTeX has no letters for most scripts, so there a code point stands in.
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
  \newcommand{\glyph}[2]{[U+#2]}
\else
  \usepackage{fontspec}
  \newcommand{\glyph}[2]{\iffontchar\font"#2 #1\else[U+#2]\fi}
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\setlength{\lineskip}{3pt}
\setlength{\fboxsep}{1.5pt}
\setcounter{MaxMatrixCols}{40}
\makeatletter
\renewcommand{\section}{\@startsection{section}{1}{0pt}{-8pt}{1pt}{\Large\bfseries}}
\renewcommand{\subsection}{\@startsection{subsection}{2}{0pt}{-4pt}{1pt}{\large\bfseries}}
\makeatother
\raggedright
\begin{document}"""
_MOST_ITEMS = 3000  # TeX runs out of memory on a much larger picture


def latex(blocks: Iterable[Block]) -> str:
    parts, before = [_PREAMBLE], None
    for block in blocks:
        parts += _between(before, block), _block(block)
        before = block
    return "".join(parts) + "\n\\end{document}\n"


def _between(before: Block | None, block: Block) -> str:
    """An equation stays with its sentence, and shares the line of one with matrices if it fits."""
    if not isinstance(block, Equation):
        return "\n\n"
    if isinstance(before, Equation) and any(isinstance(term, Matrix) for term in before.parts):
        return "\\penalty0\\hskip3em\n"
    together = "\\nopagebreak" if isinstance(before, Paragraph) else ""
    return f"\n\n{together}\\hangindent=2em\\qquad\n"


def equation_tex(equation: Equation) -> str:
    return " ".join(map(_term, equation.parts))


def _term(term: Term) -> str:
    if isinstance(term, Matrix):
        return _matrix(term)
    if isinstance(term, Bracket):
        strut = r"\vphantom{\begin{matrix}" + r"\\".join("0" * term.rows) + r"\end{matrix}}"
        power = f"^{{{tex.math(Math(term.power))}}}" if term.power else ""
        return rf"\left{tex.math(Math(term.text))}{strut}\right.{power}\!"
    return tex.math(term) + (r"\ " if term.form == WORDS else "")  # TeX would run words into maths


def _matrix(matrix: Matrix) -> str:
    def entry(cell: Math, place: tuple[int, int]) -> str:
        written = tex.math(bold(cell) if matrix.colour == palette.GRADIENT else cell)
        return rf"\boxed{{{written}}}" if place in matrix.marked else written

    between_rows = r" \\[2.5ex] " if matrix.has_blanks else r" \\ "
    rows = between_rows.join(
        " & ".join(entry(cell, (i, j)) for j, cell in enumerate(row))
        for i, row in enumerate(matrix.rows)
    )
    whole = rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"
    if matrix.note:
        return rf"\underset{{{tex.math(as_math(matrix.note), True)}}}{{{whole}}}"
    return whole


def _side(terms: Iterable[Term]) -> str:
    """A line breaks best between two sides, and otherwise between two terms."""
    return r"$\displaystyle{}" + r"\penalty900 ".join(map(_term, terms)) + "$"


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"\\{'subsection' if level > 1 else 'section'}*{{{tex.text(text)}}}"
        case Paragraph(text):
            return tex.text(text)
        case Equation(_, note):
            aside = f"\\quad{{\\small({tex.text(note)})}}" if note else ""
            sides = "\\penalty100\n".join(map(_side, block.sides()))
            return sides + aside
        case Table(header, rows):
            lines = [" & ".join(tex.text(bold(title)) for title in header)]
            lines += [
                "\\rule[-14pt]{0pt}{34pt}"
                + " & ".join(
                    f"$\\displaystyle {tex.math(c)}$" if c else "\\hspace{3cm}" for c in row
                )
                for row in rows
            ]
            body = "".join(f"{line} \\\\ \\hline\n" for line in lines)
            body = body.replace("\\hline\n", "\\hline\n\\endhead\n", 1)  # the header on each page
            columns = "|" + "l|" * len(header)
            return f"\\begin{{longtable}}[l]{{{columns}}}\n\\hline\n{body}\\end{{longtable}}"
        case Figure(scene):
            scale = min(0.55, 500 / scene.width, 520 / scene.height)
            if sum(1 for _ in scene.flattened()) > _MOST_ITEMS:
                return "The picture is too large for \\LaTeX: save it as a PDF and include that."
            return f"\\centerline{{%\n{_picture(scene, scale).rstrip()}}}"


def tikz(scene: Scene) -> str:
    """Write one picture to \\input. It shrinks to the width of the line."""
    if sum(1 for _ in scene.flattened()) > _MOST_ITEMS:
        raise TooLargeError("this picture is too large for TeX's memory: save it as .pdf")
    head = "% It needs \\usepackage{amsmath,tikz}.\n\\providecommand{\\glyph}[2]{[U+#2]}%\n"
    width = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
    picture = _picture(scene, min(0.6, 5000 / scene.width)).rstrip()
    return f"{head}\\noindent\\resizebox{{{width}}}{{!}}{{{picture}}}\n"


def _picture(scene: Scene, scale: float) -> str:
    paper = Placed(Rect(0, 0, scene.width, scene.height, 0, scene.paper), 0, 0, scale)
    commands = map(_tikz, [paper, *scene.flattened(0, 0, scale)])
    opening = (
        "\\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0pt, font=\\fontsize{11}{13}\\selectfont]"
    )
    return "\n".join([opening, *commands, "\\end{tikzpicture}\n"])


def _colour(code: str) -> str:
    red, green, blue = bytes.fromhex(code[1:])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _tikz(placed: Placed) -> str:
    item, scale = placed.item, placed.scale

    def at(x: float, y: float) -> str:
        return "({:.2f},{:.2f})".format(*placed.at(x, y))

    if isinstance(item, Text):
        side = {0: "base west", 0.5: "base", 1: "base east"}[item.anchor]
        body = tex.text(bold(item.line) if item.bold else item.line)
        style = f"anchor={side}, scale={item.size * scale / 11:.3f}, text={_colour(item.colour)}"
        return f"\\node[{style}] at {at(item.x, item.baseline)} {{{body}}};"
    options = [f"line width={item.thickness * scale:.2f}pt"]
    options += [
        f"{key}={_colour(c)}" for key, c in (("draw", item.stroke), ("fill", item.fill)) if c
    ]
    options += ["dashed"] if item.dashed else []
    if isinstance(item, Rect):
        options += [f"rounded corners={item.radius * scale:.2f}pt"]
        path = f"{at(item.x, item.y)} rectangle {at(item.x + item.width, item.y + item.height)}"
    else:
        path = at(*item.start)
        for segment in item.segments:
            form = " .. controls {} and {} .. {}" if segment[1:] else " -- {}"
            path += form.format(*(at(*point) for point in segment))
    return f"\\path[{', '.join(options)}] {path};"
