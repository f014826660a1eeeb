"""A seeded sample of what benchmarks/checker.py runs in full."""

from random import Random

import pytest

from tests.viz.homework.engines import mutants


@pytest.mark.parametrize("style", mutants.STYLES)
def test_the_checker_agrees_with_finite_differences(style, few_graphs):
    assert not mutants.is_wrong(mutants.Mutant(mutants.source_of(style)), style, 100)
    assert mutants.original(style).ok and mutants.original(style).score == 12
    for place, new in Random(0).sample(mutants.mutations(style), 1):
        truth, verdict, report = mutants.outcome(style, place, new, 100)
        assert verdict in (["full marks"] if truth == "right" else ["fault", "lower score"]), report


def test_32_bit_floats_pass_in_every_graph():
    assert mutants.Mutant(mutants.source_of("dispatch")).report().score == 12


@pytest.mark.parametrize(
    ("method", "old", "new", "kind"),
    [
        ("tanh", "self.grad += (1 -", "self.grad = (1 -", "= for +="),
        ("relu", "> 0) * out.grad", "> 0) * max(0, out.grad)", "wrong gradient"),
        ("__pow__", "n * self.data ** (n - 1)", "n * out.data / self.data", "crash"),
    ],
)
def test_a_bug_that_few_graphs_show_is_found(method, old, new, kind):
    unused = {"tanh", "relu", "exp", "__pow__"} - {method}
    unused |= {f"__{name}__" for name in ("neg", "sub", "truediv", "rsub", "rtruediv")}
    source = mutants.without(mutants.source_of("closures").replace(old, new), unused)
    assert [finding.kind for finding in mutants.Mutant(source).report().findings] == [kind]


@pytest.mark.parametrize("slip", ["", "other.grad += out.grad"])
def test_more_right_code_never_lowers_a_score(slip, few_graphs):
    source = mutants.source_of("closures").replace(slip, slip.replace("+=", "="))
    methods = "mul pow neg sub truediv radd rmul rsub rtruediv".split()  # noqa: SIM905
    methods = Random(slip).sample([f"__{name}__" for name in methods] + ["tanh", "exp"], 11)
    counts = (0, 4, 7, 11)
    reports = [
        mutants.Mutant(mutants.without(source, methods[count:])).report() for count in counts
    ]
    scores = [report.score for report in reports]
    assert scores == sorted(scores) and scores[0] < scores[-1]
    assert all(report.ok == (not slip) for report in reports)
