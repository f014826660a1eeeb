"""Searches for the best way to fill in a sheet with no arithmetic, and prices single slips.

Run it from the repository's root: python -m benchmarks.marking
"""

from collections import Counter
from typing import Any

from tests.viz.marking.students import (
    KINDS,
    WAYS,
    average,
    best_lazy,
    forward_only,
    lazy,
    with_one_slip,
)
from viz import OwnFormula, exercises

SETS = {f"level {level}": {"level": level} for level in (1, 2, 3, 4)} | {
    text: {"formula": OwnFormula(text, lr=0.1)}
    for text in ("L = (w*x + b - y)^2", "L = (sigmoid(w*x + b) - y)^2", "y = relu(w*x + b)")
}
SETS["hinge"] = {"formula": OwnFormula("L = max(0, 1 - y*(w*x + b))", lr=0.1)}
SETS |= {text: {"formula": text} for text in ("relu(w*x + b)", "abs(w*x - y)", "a*b*c")}
# 6 is the slope of a square at 3. The search changes one way at a time, and so misses the pair.
A_PAIR = tuple((guess, True) for guess in ("3", "6", "any given", "-7"))


def slips_that_cost_more(sheets: list[Any]) -> str:
    """How many single slips cost more than their own blank, and what those sheets were like."""
    counts = Counter[str]()
    for sheet in sheets:
        for blank, answers, has_arithmetic in with_one_slip(sheet):
            feedback = sheet.check(answers)
            counts["slips"] += 1
            if feedback.points < feedback.out_of - sheet.points[blank]:
                kind = "other" if has_arithmetic else "no work"
                counts[kind if answers[blank] else "zeros"] += 1
    return " | ".join(str(counts[kind]) for kind in ("slips", "no work", "zeros", "other"))


def main() -> None:
    print("| Sheets | Forward pass alone | Best with no arithmetic | Its ways |", end="")
    print(" Slips | No arithmetic left | A wrong 0 | Others that cost more |")
    for name, options in SETS.items():
        # The ways are scored on other sheets than those that they were chosen on.
        # A sheet with no arithmetic is left out, since to do none is then to be right.
        known, unseen = (
            [
                sheet
                for sheet in exercises(count, seed=seed, **options)
                if max(sheet.points.values()) > 1
            ]
            for count, seed in ((30, 1), (200, 2))
        )
        alike = sorted(((way,) * len(KINDS) for way in WAYS), key=lambda w: average(known, lazy(w)))
        found = [best_lazy(known, start)[1] for start in alike[-2:]]
        score, ways = max((average(unseen, lazy(ways)), ways) for ways in [*found, A_PAIR])
        forward, slips = average(unseen, forward_only), slips_that_cost_more(unseen[:10])
        print(f"| {name} | {forward:.0%} | {score:.0%} | {ways} | {slips} |", flush=True)


if __name__ == "__main__":
    main()
