"""The chain rule along one chain, at a fork, and in the right order."""

from math import isclose

from autograd_core import Value, gradients, parse, paths, steps, topological_order
from demos.course import teach_script
from demos.prose import written
from demos.report import Report
from viz import draw, explain

CHAIN, NUDGE, RUNGS = "u = 3x; v = u - 1; y = v^2", 0.001, 12


def ladder(rungs: int) -> tuple[Value, Value]:
    """y = x + x, over and over. Each rung doubles the number of paths."""
    x = y = Value(1.0, "x")
    for _ in range(rungs):
        y = y + y
    return y, x


def push_eagerly(output: Value, leaf: Value, once: bool) -> tuple[float, int]:
    """Backprop with no topological order: pass each gradient on as soon as it arrives.

    With `once`, a node passes on only the first that it gets. Returns ∂output/∂leaf and the work.
    """
    edges = steps(output)
    arriving, seen, gradient, work = [(output, 1.0)], set(), 0.0, 0
    while arriving:
        node, upstream = arriving.pop()
        gradient += upstream if node is leaf else 0.0
        if not (once and node in seen):
            onward = [(edge.input, upstream * edge.local) for edge in edges if edge.node is node]
            arriving += onward
            work += len(onward)
        seen.add(node)
    return gradient, work


def run(report: Report, seed: int = 0) -> None:
    x = Value(2.0)
    y, nudged = parse(CHAIN, {"x": x}), parse(CHAIN, {"x": x.data + NUDGE})
    [chain] = paths(y, x)
    rows = [
        [old.label, old, written(new, ".8g"), written(new.data - old.data, ".6g")]
        for old, new in zip(chain.nodes, topological_order(nudged), strict=True)
    ]
    report.note(chain=chain.nodes, factors=chain.factors, product=chain.product, nudge=NUDGE)
    report.table("nudge", ["number", "before", "after", "change"], rows)
    measured = (nudged.data - y.data) / NUDGE
    report.notice("chain", isclose(measured, chain.product, rel_tol=1e-3), measured=measured)
    report.save(draw(y), "chain.png", narrow=draw(y, direction="TB"))

    a, b = Value(2.0), Value(1.0)
    e = parse("c = a + b; d = b + 1; e = c * d", {"a": a, "b": b})
    fork = paths(e, b)
    report.note(a=a, b=b, e=e, count=fork.count, total=fork.total)
    report.notice("fork", fork.total == gradients(e, [b])[0])
    report.table(
        "paths",
        ["path", "product"],
        [[" → ".join(n.label for n in p.nodes), p.product] for p in fork],
    )
    report.save(draw(e, focus=b), "fork.png", narrow=draw(e, direction="TB"))
    report.save(explain(e), "fork.html")

    top, bottom = ladder(RUNGS)
    right = paths(top, bottom).total
    hasty, tireless = push_eagerly(top, bottom, once=True), push_eagerly(top, bottom, once=False)
    report.note(rungs=RUNGS, right=right, edges=len(steps(top)), hasty=hasty[0], work=tireless[1])
    report.notice("order", hasty[0] != right and tireless[1] > 100 * len(steps(top)))
    rows = [["first arrival only", *hasty], ["every arrival", *tireless]]
    report.table(
        "orders",
        ["method", "∂y/∂x", "edges visited"],
        [*rows, ["topological order", right, len(steps(top))]],
    )
    report.save(draw(ladder(3)[0], style="circuit"), "ladder.png")

    side = Value(3.0)
    report.note(side=side, square=side * side, both=gradients(side * side, [side])[0])


if __name__ == "__main__":
    teach_script("chain-rule", run, __file__)
