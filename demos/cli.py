"""This is the `gradwalk` command. Each subcommand imports what it needs only when it runs."""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograd_core import FormulaError, NumericError, parse_values

from . import check, homework
from .formulas import Formula, read_formula


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe could not otherwise take ∂
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    words = sys.argv[1:] if arguments is None else arguments
    options, more_values = _parser().parse_known_args(list(map(_shield, words)))
    try:
        has_options = any(re.match(r"-\D", word) for word in more_values)  # -2 may be an entry
        if more_values and ("values" not in options or has_options):
            raise ValueError(f"unknown arguments: {' '.join(more_values).strip()} (see --help)")
        if more_values:  # argparse stops collecting them at the first option
            options.values += more_values
        return int(options.run(options) or 0)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, NumericError, OSError, ImportError) as error:
        print(f"gradwalk: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _shield(word: str) -> str:
    """A formula such as -x^2 is not an option. With a space in front, argparse agrees."""
    is_option = re.fullmatch(r"-[ho]|-o\w*\.\w+|--[a-z-]{3,}(=.*)?|--|-\d+", word)
    return word if is_option or not word.startswith("-") else f" {word}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gradwalk", description="Backprop, one step at a time.")
    parser.set_defaults(run=lambda options: parser.print_help())
    commands = parser.add_subparsers(title="commands")

    explain = commands.add_parser(
        "explain", help="walk through backprop on a formula; with no values, derive it"
    )
    draw = commands.add_parser("draw", help="draw a formula's graph, with its gradients")
    for command, run in ((explain, _explain), (draw, _draw)):
        command.set_defaults(run=run)
        command.add_argument("formula", help='such as "c = a + b; d = b + 1; e = c * d"')
        command.add_argument(
            "values", nargs="*", metavar="NAME=VALUE", help='such as a=2 "W=[1 2; 3 4]"'
        )
        command.add_argument(
            "--parameters", default="", metavar="w,b", help="show these as weights"
        )
        rounding = command.add_mutually_exclusive_group()
        rounding.add_argument("--digits", type=int, help="significant digits (default 4)")
        rounding.add_argument(
            "--decimals", type=int, help="places after the point, for all numbers"
        )
        command.add_argument(
            "--notation", choices=("partial", "d", "bar", "grad"), default="partial"
        )
        command.add_argument("--title", default="")
        command.add_argument("--caption", default="")
        command.add_argument("--wrt", default="", metavar="w,b", help="gradients for these only")
        command.add_argument("--highlight", default="", metavar="a,b", help="outline these nodes")
        command.add_argument("--style", choices=("boxes", "circuit"), help="default: what fits")
        command.add_argument("--theme", choices=("light", "dark", "print"), default="light")
        command.add_argument(
            "--colour", action="append", default=[], metavar="ROLE=COLOUR", help="as gradient=#c00"
        )
        command.add_argument(
            "--expand", action="store_const", const=True, help="show every op, however many"
        )
    explain.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help=".html .pdf .pptx .gif .md .tex .txt, or for a derivation .py",
    )
    explain.add_argument(
        "--derive",
        action="store_true",
        help="give formulas; any values only say what shape a name has",
    )
    explain.add_argument("--forward", metavar="NAME", help="use forward mode, from this input")
    explain.add_argument(
        "--note", action="append", default=[], metavar="NAME=WORDS", help="words at a node's step"
    )
    explain.add_argument("--backward", action="store_true", help="start at the backward pass")
    draw.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        default="graph.svg",
        help=".svg .png .pdf .tex or .dot (default graph.svg)",
    )
    draw.add_argument("--focus", metavar="NAME", help="highlight this node")
    draw.add_argument(
        "--direction", default="LR", type=str.upper, help="LR (default), RL, TB or BT"
    )
    draw.add_argument(
        "--layout", default="gradwalk", choices=("gradwalk", "dot"), help="dot needs Graphviz"
    )
    for command in (explain, draw):
        command.add_argument(
            "--depth", type=int, help="show only the nodes this near the output or focus"
        )

    demo = commands.add_parser("demo", help="run a lesson, or list the lessons")
    demo.set_defaults(run=_demo)
    demo.add_argument("lesson", nargs="?", help='a lesson\'s name, or "all"')
    demo.add_argument("--seed", type=int, default=0)
    demo.add_argument("-o", "--output", metavar="FOLDER", default="out", help="default: out")

    lab = commands.add_parser("lab", help="open the lab in a browser, or write it as a web site")
    lab.set_defaults(run=_lab)
    lab.add_argument("--port", type=int, default=0, help="default: any that is free")
    lab.add_argument("--no-browser", action="store_true", help="only print the address")
    lab.add_argument("-o", "--output", metavar="FOLDER", help="write a static site there")
    lab.add_argument("--runtime", metavar="FOLDER", help="a Pyodide to copy into the site")

    homework.add_commands(commands)
    check.add_command(commands)
    return parser


def _looks(options: argparse.Namespace, formula: Formula) -> dict[str, Any]:
    plain = "depth", "digits", "decimals", "notation", "style", "expand", "title", "caption"
    looks = {key: getattr(options, key) for key in plain if getattr(options, key) is not None}
    return looks | {
        "theme": _theme(options),
        "wrt": formula.nodes_named(options.wrt),
        "highlight": formula.nodes_named(options.highlight),
    }


def _theme(options: argparse.Namespace) -> Any:
    colours = _pairs(options.colour, "--colour gradient=#c00")
    return {"base": options.theme, **colours} if colours else options.theme


def _pairs(given: Sequence[str], example: str) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise ValueError(f"{pair.strip()!r} needs a name and an =, as in {example}")
    return {name.strip(): rest for name, _, rest in (pair.partition("=") for pair in given)}


def _explain(options: argparse.Namespace) -> None:
    from viz import explain

    if options.derive or (options.output or "").endswith(".py"):
        _derive(options)
        return
    try:
        formula = read_formula(options.formula, options.values, options.parameters)
    except FormulaError as error:
        if not error.lacking:
            raise
        if options.values:
            raise ValueError(f"{error}\nFor formulas with no numbers, add --derive") from None
        _derive(options)
        return
    looks, notes = _looks(options, formula), _pairs(options.note, '--note "m=max is a router"')
    if options.forward:
        if options.wrt:
            raise ValueError("--forward already names its one input: leave out --wrt")
        looks |= {"mode": "forward", "wrt": formula.node(options.forward)}
    at_nodes = {formula.node(name): words for name, words in notes.items()}
    walk = explain(formula.output, notes=at_nodes, forward=not options.backward, **looks)
    print(f"Wrote {walk.save(options.output)}" if options.output else walk)


def _derive(options: argparse.Namespace) -> None:
    """With no values there are no numbers to walk through, so give the gradients as formulas."""
    from viz import derive

    steps = "forward", "backward", "note", "highlight", "caption", "depth", "parameters"
    for option in (*steps, "digits", "decimals", "style", "expand"):
        given = getattr(options, option)
        if given or type(given) is int:
            raise ValueError(
                f"--{option} is for a walkthrough with values, and not for a derivation"
            )
    suffix = Path(options.output or "").suffix.lower()
    if _theme(options) != "light" and suffix not in (".pdf", ".pptx"):
        raise ValueError("a derivation has colours only as .pdf or .pptx: give -o d.pdf")
    derivation = derive(
        options.formula,
        {name: leaf.data for name, leaf in parse_values(" ".join(options.values)).items()},
        wrt=options.wrt.replace(",", " ").split(),
        notation=options.notation,
        title=options.title,
        theme=_theme(options),
    )
    print(f"Wrote {derivation.save(options.output)}" if options.output else derivation)


def _draw(options: argparse.Namespace) -> None:
    from viz import draw

    formula = read_formula(options.formula, options.values, options.parameters)
    focus = formula.node(options.focus)
    picture = draw(
        formula.output,
        direction=options.direction,
        focus=focus,
        layout=options.layout,
        **_looks(options, formula),
    )
    print(f"Wrote {picture.save(options.output)}")


def _lab(options: argparse.Namespace) -> None:
    import webbrowser
    from threading import Thread

    from viz import LabServer, save_lab

    if options.output:
        print(f"Wrote {save_lab(options.output, options.runtime)}: put its folder on a web host")
        return
    if options.runtime:
        raise ValueError("--runtime is for a static site: give -o FOLDER too")
    with LabServer(options.port) as server:
        print(f"The lab is at {server.address}\nPress Ctrl-C to stop it.", flush=True)
        if not options.no_browser:
            Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve_forever()


def _demo(options: argparse.Namespace) -> int:
    from .course import listing, teach

    if options.lesson is None:
        print(listing())
        return 0
    return 0 if teach(options.lesson, Path(options.output), options.seed) else 1
