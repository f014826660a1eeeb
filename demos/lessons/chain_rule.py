"""The chain rule along one chain, at a fork, and in the right order."""

from autograd_core import Value, parse, paths, steps
from demos.report import Report
from viz import draw, explain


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
    x = Value(0.5)
    y = parse("u = 3x; v = u^2; y = sin(v)", {"x": x})
    [chain] = paths(y, x)
    factors = " × ".join(f"{factor:.4g}" for factor in chain.factors)
    report.say(
        f"Along a chain, the local derivatives multiply: ∂y/∂x = {factors} = {chain.product:.4g}."
    )
    report.save(draw(y), "chain.png", "One chain")

    b = Value(1.0)
    e = parse("c = a + b; d = b + 1; e = c * d", {"a": 2, "b": b})
    fork = paths(e, b)
    report.say(
        f"b reaches e along {fork.count} paths. Their products add up to ∂e/∂b = {fork.total:g}."
    )
    report.table(
        ["path", "product"], [[" → ".join(n.label for n in p.nodes), p.product] for p in fork]
    )
    report.save(draw(e, focus=b), "fork.png", "A fork is a sum over paths")
    report.save(explain(e), "fork.html", "The fork, step by step")

    top, bottom = ladder(12)
    right = paths(top, bottom).total
    hasty, tireless = push_eagerly(top, bottom, once=True), push_eagerly(top, bottom, once=False)
    report.notice(
        hasty[0] != right and tireless[1] > 100 * len(steps(top)),
        "Order matters. Double x twelve times, and push the gradient back without waiting for "
        "all of a node's contributions. That gives a wrong answer, or exponential work.",
    )
    rows = [["first arrival only", *hasty], ["every arrival", *tireless]]
    report.table(
        ["method", "∂y/∂x", "edges visited"], [*rows, ["topological order", right, len(steps(top))]]
    )
    report.save(draw(ladder(3)[0]), "ladder.png", "Three rungs: 6 edges, but 8 paths")


if __name__ == "__main__":
    run(Report("chain-rule"))
