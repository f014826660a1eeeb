"""One weight used at every step of a sequence: its gradient is a sum over the steps."""

from collections.abc import Sequence
from math import isclose, prod

from autograd_core import Value, gradients, group
from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from viz import explain

W, START, INPUTS = 0.5, 0.3, (1.0, -0.5, 0.2)
WEIGHTS, LONGEST = (0.5, 1.0, 1.5), 20
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def unrolled(weights: Sequence[Value], h: Value, inputs: Sequence[float]) -> Value:
    """The last state of h ← tanh(w·h + x), with one weight and one input for each step."""
    for time, (w, x) in enumerate(zip(weights, inputs, strict=True), 1):
        with group("step"):
            h = (w * h + x).tanh().named(f"h{time}".translate(LOWERED))
    return h


def memory(w: float, steps: int) -> float:
    """∂(last state)/∂(first state), for a net at rest: there, tanh has slope 1."""
    first = Value(0.0)
    return gradients(unrolled([Value(w)] * steps, first, [0.0] * steps), [first])[0]


def run(report: Report, seed: int = 0) -> None:
    w, copies = Value(W, "w", parameter=True), [Value(W) for _ in INPUTS]
    last = unrolled([w] * len(INPUTS), Value(START, "h₀"), INPUTS)
    [shared] = gradients(last, [w])
    parts = gradients(unrolled(copies, Value(START), INPUTS), copies)
    report.note(w=W, start=START, inputs=INPUTS, steps=len(INPUTS), last=last, shared=shared)
    report.save(explain(last), "steps.html")
    rows = [[f"step {time}'s copy", part] for time, part in enumerate(parts, 1)]
    rows += [["their sum", sum(parts)], ["the shared w", shared]]
    report.table("copies", ["weight", "gradient"], rows)
    report.notice("sum", isclose(sum(parts), shared))

    sent = (0.2, -0.5, 0.1)
    report.note(sent=sent, product=prod(sent), total=sum(sent))

    lengths = range(1, LONGEST + 1)
    curves = [[memory(weight, steps) for steps in lengths] for weight in WEIGHTS]
    small, large = curves[0][-1], curves[-1][-1]
    report.note(weights=WEIGHTS, longest=LONGEST, small=round(1 / small), large=large)
    report.notice("powers", small < 1e-3 and large > 1e3)
    figure, [ax] = panels()
    for weight, curve in zip(WEIGHTS, curves, strict=True):
        ax.semilogy(lengths, curve, linewidth=2.5, label=f"w = {weight:g}")
    ax.set(xlabel="steps back in time", ylabel="gradient that arrives", xticks=lengths[4::5])
    ax.legend(frameon=False)
    report.save(figure, "memory.png")


if __name__ == "__main__":
    teach_script("through-time", run, __file__)
