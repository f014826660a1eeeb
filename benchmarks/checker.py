"""Mutation test of `check_engine`. Run it with `python -m benchmarks.checker`.

It prints each mutant on which the checker and finite differences disagree, and then the counts.
It fails if a wrong mutant gets full marks.
"""

import argparse
import ast
import sys
from collections import Counter
from random import Random

from tests.viz.homework.engines.mutants import STYLES, mutations, outcome, source_of

MISSED = ("wrong", "full marks"), ("wrong", "op is refused")


def main(styles, sample):
    counts, disagreements = Counter(), 0
    for style in styles:
        nodes = list(ast.walk(ast.parse(source_of(style))))
        for place, new in (
            Random(0).sample(mutations(style), sample) if sample else mutations(style)
        ):
            truth, verdict, report = outcome(style, place, new)
            counts[style, truth, verdict] += 1
            if verdict not in (["full marks"] if truth == "right" else ["fault", "lower score"]):
                disagreements += 1
                old, changed = nodes[place], ast.unparse(ast.fix_missing_locations(new))
                print(f"{style}.py:{old.lineno}: {ast.unparse(old)!r:.60} -> {changed!r:.60}")
                print(f"    is {truth}, and got: {verdict}", *report.findings, flush=True)
    for (style, truth, verdict), count in sorted(counts.items()):
        print(f"{style:<15} {truth:<6} {verdict:<16} {count:>5}")
    print(f"{counts.total()} mutants, {disagreements} disagreements")
    return int(any(key[1:] in MISSED for key in counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("styles", nargs="*", default=STYLES, help=", ".join(STYLES))
    parser.add_argument("--sample", type=int, help="a seeded choice of so many in each style")
    sys.exit(main(**vars(parser.parse_args())))
