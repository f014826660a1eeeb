"""The commands that set homework."""

from __future__ import annotations

import argparse
from typing import Any


def add_commands(commands: Any) -> None:
    exercise = commands.add_parser("exercise", help="make problems, and their keys")
    exercise.set_defaults(run=_exercise)
    exercise.add_argument("--seed", type=int, help="the same seed gives the same problems")
    exercise.add_argument("--count", type=int, default=1)
    exercise.add_argument(
        "--level", type=int, default=1, help="1 a chain, 2 forks and gates, 3 a net"
    )
    exercise.add_argument("--format", default="pdf", choices=("pdf", "md", "tex", "html", "txt"))
    exercise.add_argument("-o", "--output", metavar="FOLDER", help="without it, print the problems")


def _exercise(options: argparse.Namespace) -> None:
    from random import SystemRandom

    from viz import exercises, save_exercises

    seed = SystemRandom().randrange(10**6) if options.seed is None else options.seed
    if options.output is None:
        print(*exercises(options.count, options.level, seed), sep="\n\n")
        print(f"\nFor these and their keys as files, run this again with --seed {seed} -o FOLDER")
        return
    sheets = save_exercises(options.output, options.count, options.level, seed, options.format)
    print(
        f"Wrote {len(sheets)} problem-* and {len(sheets)} key-* files to {options.output} "
        f"(set {sheets[0].set_name}, seed {seed})"
    )
