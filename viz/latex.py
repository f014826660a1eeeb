"""Blocks as a LaTeX document, with pictures in TikZ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from . import tex
from .blocks import Block, Equation, Figure, Heading, Matrix, Paragraph, Table
from .scene import Curve, Inset, Rect, Scene, Text

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=2cm]{geometry}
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
\setlength{\parskip}{7pt}
\renewcommand{\arraystretch}{1.2}
\raggedright
\begin{document}
"""
_MOST_ITEMS = 3000  # TeX runs out of memory on a much larger picture


def latex(blocks: Iterable[Block]) -> str:
    return _PREAMBLE + "\n\n".join(map(_block, blocks)) + "\n\\end{document}\n"


def equation_tex(equation: Equation) -> str:
    return " ".join(_matrix(p) if isinstance(p, Matrix) else p.tex for p in equation.parts)


def _matrix(matrix: Matrix) -> str:
    rows = r" \\ ".join(" & ".join(cell.tex for cell in row) for row in matrix.rows)
    return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"\\{'sub' * (level > 1)}section*{{{tex.text(text)}}}"
        case Paragraph(text):
            return tex.text(text)
        case Equation(_, note):
            aside = f"\\quad{{\\small({tex.text(note)})}}" if note else ""
            return f"\\hangindent=4em\\qquad$\\displaystyle {equation_tex(block)}${aside}"
        case Table(header, rows):
            lines = [" & ".join(f"\\textbf{{{tex.text(title)}}}" for title in header)]
            lines += [
                "\\rule[-14pt]{0pt}{34pt}"
                + " & ".join(f"$\\displaystyle {c.tex}$" if c else "\\hspace{3cm}" for c in row)
                for row in rows
            ]
            body = "".join(f"{line} \\\\ \\hline\n" for line in lines)
            return f"\\begin{{longtable}}[l]{{|{'l|' * len(header)}}}\n\\hline\n{body}\\end{{longtable}}"
        case Figure(scene):
            scale = min(0.7, 480 / scene.width, 520 / scene.height)
            commands = list(_tikz(scene, 0, 0, scale))
            if len(commands) > _MOST_ITEMS:
                return "The picture is too large for \\LaTeX: save it as a PDF and include that."
            opening = "\\begin{center}\n\\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0pt]"
            return "\n".join([opening, *commands, "\\end{tikzpicture}\n\\end{center}"])


def _colour(code: str) -> str:
    red, green, blue = bytes.fromhex(code[1:])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _tikz(scene: Scene, left: float, top: float, scale: float) -> Iterator[str]:
    def at(x: float, y: float) -> str:
        return f"({left + scale * x:.2f},{top + scale * y:.2f})"

    def paint(item: Rect | Curve) -> str:
        options = [f"line width={item.thickness * scale:.2f}pt"]
        options += [
            f"{k}={_colour(c)}" for k, c in (("draw", item.stroke), ("fill", item.fill)) if c
        ]
        return ", ".join(options)

    for item in scene.items():
        match item:
            case Inset(inner, x, y, zoom):
                yield from _tikz(inner, left + scale * x, top + scale * y, scale * zoom)
            case Text(x, _, text, size, colour, anchor, bold):
                side = {0: "base west", 0.5: "base", 1: "base east"}[anchor]
                lead, rest = (
                    tex.text(part.replace("\u2003", "\0")) for part in (text[:bold], text[bold:])
                )
                body = f"\\textbf{{{lead}}}{rest}".replace("\0", "\\hspace*{1em}")
                options = f"anchor={side}, scale={size * scale / 11:.3f}, text={_colour(colour)}"
                yield f"\\node[{options}] at {at(x, item.baseline)} {{{body}}};"
            case Rect(x, y, width, height, radius):
                options = f"{paint(item)}, rounded corners={radius * scale:.2f}pt"
                corners = f"{at(x, y)} rectangle {at(x + width, y + height)}"
                yield f"\\path[{options}{', dashed' * item.dashed}] {corners};"
            case Curve(start, segments):
                path = "".join(
                    " .. controls {} and {} .. {}".format(*(at(*point) for point in segment))
                    if segment[1:]
                    else f" -- {at(*segment[0])}"
                    for segment in segments
                )
                yield f"\\path[{paint(item)}] {at(*start)}{path};"
