from pathlib import Path
from runpy import run_path

import micrograd.engine
import pytest

import autograd_core
from tests.viz.homework.engines import closures, mutants, other_designs
from viz import check_engine, palette
from viz.homework.engines import examination
from viz.homework.engines.graphs import Shape

pytestmark = pytest.mark.usefixtures("few_graphs")

SOURCE = Path(closures.__file__).read_text("utf-8")
SORT = SOURCE[SOURCE.index("        order, seen") :]
RECURSIVE = """
        def visit(node):
            node._backward()
            for child in node._prev:
                visit(child)

        self.grad = 1.0
        visit(self)
"""
BREADTH_FIRST = """
        order = [self]
        for node in order:
            order += [child for child in node._prev if child not in order]
        self.grad = 1.0
        for node in order:
            node._backward()
"""
IN_PLACE = "    def __iadd__(s, o):\n        s.data += o.data\n        return s\n\n"
LOG_10 = "    def log(s, base=10):\n        return Value(math.log(s.data, base), (s,))\n\n"
OWN_RSUB = """(out := Value(other - self.data, (self,))).__dict__.update(
            _backward=lambda: setattr(self, "grad", self.grad - 1)) or out"""
# What to replace, with what, the fault that must be named, and the op or expression it is shown in.
BUGS = [
    ("**2) * out.grad", "**2) * out.data", "wrong upstream factor", "tanh"),
    ("other.data * out.grad", "other * out.grad", "gradient is a node", "a * b"),
    ("    def tanh(", IN_PLACE + "    def tanh(", "changed operand", "+="),
    ("reversed(order)", "seen", "order of a set", ""),
    ("other.grad += out.grad", "other.grad = out.grad", "= for +=", "y = a + a"),
    ("**2) * out.grad", "**2)", "missing upstream factor", "tanh"),
    ("1 - out.data**2", "1 - self.data**2", "wrong local derivative", "tanh"),
    ("+= n * self", "+= abs(n) * self", "wrong sign", "a ** -1"),
    ("other.grad += out.grad", "other.grad -= out.grad", "wrong local derivative", "a + b"),
    (
        "other.data * out.grad\n            other.grad += self.data",
        "self.data * out.grad\n            other.grad += other.data",
        "swapped operands",
        "a * b",
    ),
    ("self + -other", "-self + other", "swapped operands", "a - b"),
    ("math.tanh(", "math.tan(", "wrong value", "tanh"),
    ("reversed(order)", "order", "wrong order", "c = "),
    ("seen.add(node)", "seen.add(node); order.insert(0, node)", "node visited twice", ""),
    (SORT, BREADTH_FIRST, "wrong order", "c = "),
    (SORT, RECURSIVE, "node visited twice", "c = "),
    ('(self,), "tanh"', '(), "tanh"', "unlinked operand", "tanh"),
    ('(self, other), "*"', '(other,), "*"', "unlinked operand", "a * b"),
    (SORT, SORT.replace("(node)\n", "(node.data)\n", 1).replace("node not", "node.data not"),
     "equal nodes confused", ""),
    ("self.grad = 1.0", "pass", "output gradient not 1", "y = a * b"),
    ("self.grad = 0.0", "self.grad = 1.0", "gradient does not start at 0", ""),
    ("(self.data > 0)", "(self.data > 1)", "wrong gradient", "a.relu()"),
    ("n * self.data **", "n * abs(self.data) **", "wrong gradient", "a = -"),
    ("node._backward()", "node.grad = min(1e3, node.grad); node._backward()", "wrong gradient",
     "but is 1000"),
    ("node not in seen", "node not in seen and node.data", "wrong gradient", "= 0"),
    ("= lambda: None", "= None", "crash", "not callable"),
    ("= data, label, op", "= round(data, 1), label, op", "changed leaf", ""),
    ("    def tanh(", LOG_10 + "    def tanh(", "logarithm not natural", "base e"),
    ("-self + other", OWN_RSUB, "missing upstream factor", "2 - a"),
    ("(self, n):\n", "(self, n):\n        n = getattr(n, 'data', n)\n", "no gradient", "a ** b"),
    ('(self,), "tanh"', '(self), "tanh"', "children not in a tuple", "tanh"),
    ("-self + other", "self - other", "reversed reflected operator", "2 - a"),
    ("Value(other)  # mul", "other", "plain number not wrapped", "a * 2"),
    ("= mul_rule", "= mul_rule()", "rule called, not stored", "a * b"),
    ("out._backward = exp_rule", "pass", "no gradient", "exp"),
    ("math.exp(", "maths.exp(", "crash", "NameError"),
]  # fmt: skip
EXTRAS = {"exp": "exp", "relu": "relu", "tanh": "tanh", "__sub__": " - ", "__rsub__": " - "}
EXTRAS |= {"__truediv__": "/", "__rtruediv__": "/"}


def planted(old, new, unused=()):
    assert SOURCE.count(old) == 1
    source = SOURCE.replace(old, new)
    exec(mutants.without(source, unused) if unused else source, scope := {})
    return scope["Value"]


@pytest.mark.parametrize(("old", "new", "kind", "place"), BUGS, ids=range(len(BUGS)))
def test_a_planted_bug_is_named_and_nothing_else(old, new, kind, place):
    # The ops that the bug has no part in are left out, to save time.
    unused = [method for method, sign in EXTRAS.items() if sign not in old + new + place]
    report = check_engine(planted(old, new, unused))
    assert [finding.kind for finding in report.findings] == [kind], report
    assert not report.ok and place in str(report.findings[0]) and "out.grad" not in str(report)
    if kind == "gradient does not start at 0":  # a new leaf shows it, so there is no graph
        assert report.picture is None
    else:
        assert palette.ALARM_FILL in report.picture.source


def test_a_finding_has_the_numbers_and_marks_the_first_wrong_node():
    [finding] = check_engine(planted("other.grad += out.grad", "other.grad = out.grad")).findings
    assert (finding.expression, finding.node, finding.expected, finding.actual) == (
        "y = a + a",
        "a",
        2,
        1,
    )
    [marked] = [line for line in finding.picture.source.splitlines() if palette.ALARM_FILL in line]
    assert "∂y/∂a = 1" in marked and "should be 2" in marked


@pytest.mark.parametrize(
    ("kind", "remarks"),
    [
        (micrograd.engine.Value, ["recursion"]),
        (other_designs.Slopes, []),
        (other_designs.Taped, []),
        (other_designs.EveryPath, ["recursion", "every path"]),
        (autograd_core.Value, []),
    ],
)
def test_right_engines_pass(kind, remarks):
    report = check_engine(kind)
    assert report.ok and {"a * b", "chains", "reuse", "forks"} <= set(report.right), report
    assert len(report.remarks) == len(remarks) and all(word in str(report) for word in remarks)


def test_a_node_that_the_output_does_not_need_must_not_hold_up_the_pass():
    class Counted(other_designs.Slopes):
        def __init__(self, *parts):
            super().__init__(*parts)
            self.uses = 0
            for child in self._children:
                child.uses += 1

        def backward(self, is_output=True):
            self.grad += is_output
            for child, slope in zip(self._children, self._local_grads, strict=True):
                child.grad += slope * self.grad
                child.uses -= 1
                if not child.uses:
                    child.backward(False)

    [finding] = check_engine(Counted).findings
    assert finding.kind == "wrong order" and finding.expression.count("=") == 3


def test_methods_that_are_called_in_other_ways_cost_nothing():
    static = "    @staticmethod\n    def tanh(self):"
    leaky = "    def leaky_relu(self, leak):\n        return self.relu() - leak * (-self).relu()\n"
    report = check_engine(planted("    def tanh(self):", leaky + static))
    assert report.ok and "a.tanh()" in report.right


def test_an_op_that_needs_a_refused_power_is_not_written_yet():
    more = """def sqrt(self): return self**0.5
    def __rpow__(self, base): return Value(base) ** self
    def __pow__(self, n):
        assert isinstance(n, int)"""
    report = check_engine(planted("def __pow__(self, n):", more))
    assert report.score == 12 and "a.sqrt() does not work yet" in str(report)


def test_leaves_ask_for_gradients_if_they_must():
    class Frugal(other_designs.Slopes):
        def __init__(self, data, children=(), slopes=(), requires_grad=False):
            self.requires_grad = requires_grad or any(child.requires_grad for child in children)
            super().__init__(data, *((children, slopes) if self.requires_grad else ()))

    assert check_engine(Frugal).right == check_engine(other_designs.Slopes).right


@pytest.mark.parametrize("slip", ["self", "1j", "exit()"])
def test_an_engine_that_computes_nonsense_gets_a_report(slip):
    report = check_engine(planted("math.exp(self.data)", slip))
    assert report.score == 11 and "a.exp()" in str(report.findings[0])


def test_a_function_whose_values_are_all_huge_is_still_checked():
    huge = "    def elu(self):\n        return Value(1e9 * self.data, (self,))\n\n    def tanh("
    assert "a.elu()" in str(check_engine(planted("    def tanh(", huge)).findings)


def test_what_is_not_written_yet_is_missing_and_not_wrong():
    assert check_engine(micrograd.engine.Value).score == 12
    report = check_engine(planted("__pow__", "later"))  # which division is built on
    assert (
        report.ok and {"a ** 3", "a / b", "a.log()"} <= set(report.missing) and report.score == 10
    )
    for stub in ("raise NotImplementedError", "return None"):
        report = check_engine(planted("def tanh(self):", f"def tanh(self):\n        {stub}"))
        assert report.ok and "a.tanh()" in report.missing
    assert "2 + a" in check_engine(other_designs.Slopes).missing
    assert "nothing named backward" in str(check_engine(planted("def backward", "def go")))
    assert not check_engine(type("Empty", (), {"__init__": lambda self, data: None})).ok


@pytest.mark.parametrize("stub", ["pass", "raise NotImplementedError"])
@pytest.mark.parametrize("method", ["exp(self)", "__rsub__(self, other)", "__iadd__(self, other)"])
def test_an_optional_op_may_be_left_out_but_a_stub_loses_full_marks(method, stub):
    source = mutants.without(SOURCE, ["exp", "__rsub__", "tanh"])
    without = mutants.Mutant(source).report()
    begun = mutants.Mutant(f"{source}\n\n    def {method}:\n        {stub}").report()
    assert (without.score, begun.score) == (12, 11) and begun.ok
    assert begun.unfinished and "finish or delete" in str(begun)


def test_a_power_that_gives_nonsense_with_no_error_is_a_fault():
    rpow = "    def __rpow__(self, base):\n        return (self * math.log(base)).exp()\n\n"
    [finding] = check_engine(planted("    def tanh(", rpow + "    def tanh(")).findings
    assert finding.expression == "y = a ** b" and "data is a node" in finding.error


def test_a_power_that_is_not_offered_must_raise_an_error():
    start = "def __pow__(self, n):\n        if isinstance(n, Value):\n            "
    ways = "raise NotImplementedError", "return NotImplemented", "return"
    reports = [check_engine(planted("def __pow__(self, n):", start + way)) for way in ways]
    assert [report.score for report in reports] == [12, 12, 11]


@pytest.mark.parametrize(
    ("old", "new", "children"),
    [
        ("math.tanh(self.data)", "np.linalg.inv(self.data)", "set(children)"),
        ('(self,), "tanh"', '(self), "tanh"', "set(children)"),
        ('(self,), "tanh"', '(self), "tanh"', "children"),
        ("= tanh_rule", "= tanh_rule()", "set(children)"),
    ],
)
def test_an_error_is_shown_at_the_line_that_is_wrong(old, new, children, tmp_path):
    text = "import numpy as np\n" + SOURCE.replace(old, new).replace("set(children)", children)
    [(number, line)] = [(n, line) for n, line in enumerate(text.split("\n"), 1) if new in line]
    (file := tmp_path / "mine.py").write_text(text, "utf-8")
    [finding] = check_engine(run_path(str(file))["Value"]).findings
    assert f"mine.py, line {number}, in tanh: {line.strip()}" in finding.error


def test_a_fault_of_reuse_costs_the_same_if_it_first_shows_at_a_fork(monkeypatch):
    """That happens by chance where the children are a set."""
    source = SOURCE.replace("self.grad += (self.data > 0)", "self.grad = (self.data > 0)")
    engine = mutants.Mutant(source.replace("set(children)", "children"))
    monkeypatch.setitem(examination._COUNTS, Shape.FORKS, 30)
    monkeypatch.setitem(examination._COUNTS, Shape.REUSE, 30)
    early = engine.report()
    monkeypatch.setitem(examination._COUNTS, Shape.REUSE, 0)
    assert "reuse" not in early.right and engine.report().right == early.right


def test_one_habit_is_one_finding():
    namespace = {}
    exec(SOURCE.replace(".grad +=", ".grad ="), namespace)
    [finding] = check_engine(namespace["Value"]).findings
    assert "The same goes for a + b" in finding.cause


def test_an_order_that_is_kept_between_passes_is_a_fault():
    kept = "(self, order=[], seen=set()):\n"
    source = SOURCE[: SOURCE.index("    def __mul__")] + SOURCE[SOURCE.index("    def backward") :]
    exec(source.replace("(self):\n        order, seen = [], set()\n", kept), names := {})
    assert [f.kind for f in check_engine(names["Value"]).findings] == ["state between passes"]


def test_one_overwritten_gradient_does_not_cost_every_op_its_point():
    class Overwriting(micrograd.engine.Value):
        def __add__(self, other):
            out = super().__add__(other)
            out._backward = lambda: [setattr(child, "grad", out.grad) for child in out._prev]
            return out

    report = check_engine(Overwriting)
    assert report.findings[0].kind == "= for +=" and 7 <= report.score < 12


@pytest.mark.parametrize(
    ("exp", "top", "score"),
    [
        ("def later(self):", 2, 11),
        ("def later(self):", 1, 12),
        ("def exp(self):\n        return", 1, 11),
    ],
)
def test_a_method_is_judged_before_the_op_that_it_needs_is_written(exp, top, score):
    sigmoid = f"def sigmoid(self):\n        return {top} / (1 + (-self).exp())\n\n    "
    methods = dict(vars(kind := planted("def exp(self):", sigmoid + exp)))
    before = check_engine(kind)
    after = check_engine(planted("def exp(self):", sigmoid + "def exp(self):"))
    assert before.score == score and after.score == 13 - top and "a.exp()" in before.missing
    assert "a.sigmoid()" not in before.right and vars(kind) == methods
