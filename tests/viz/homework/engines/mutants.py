"""Changes right engines mechanically, and judges each mutant with no help from the checker."""

import ast
import copy
import math
import warnings
from functools import cache
from pathlib import Path
from random import Random

from viz import check_engine

STYLES = ("closures", "stored_slopes", "tape", "dispatch")
OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
COMPARISONS = (ast.Gt, ast.GtE, ast.Lt, ast.Eq, ast.NotEq)
SWAPS = [
    {"self", "other", "out"}, {"a", "b", "g"}, {"data", "grad"}, {"value", "_grad"},
    {"child", "parent", "node"}, {"sin", "cos", "tanh", "exp", "log"}, {"any", "all"},
    {"reversed", "list"},
]  # fmt: skip
DISTORTIONS = ("abs({})", "max(0, {})", "min(5, {})", "round({}, 2)", "({}) * 1.001", "-({})", "1")


def source_of(style):
    return Path(__file__).with_name(f"{style}.py").read_text("utf-8")


def without(source, methods):
    tree = ast.parse(source)
    [kind] = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    kind.body = [node for node in kind.body if getattr(node, "name", "") not in methods]
    return ast.unparse(tree)


def changes(node):
    """What may stand in the place of one node of the syntax tree."""

    def but(**fields):
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from (but(op=op()) for op in OPERATORS if not isinstance(node.op, op))
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right, but(left=node.right, right=node.left))
    if isinstance(node, ast.AugAssign):
        yield ast.Assign([node.target], node.value)
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], COMPARISONS):
        yield from (but(ops=[op()]) for op in COMPARISONS if not isinstance(node.ops[0], op))
    if isinstance(node, ast.If | ast.IfExp):
        yield from (but(test=ast.Constant(truth)) for truth in (True, False))
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (ast.Constant(node.value + step) for step in (1, -1, 0.5))
    if isinstance(node, ast.Tuple | ast.List) and node.elts and isinstance(node.ctx, ast.Load):
        yield from (but(elts=node.elts[::-1]), but(elts=node.elts[1:]), node.elts[0])
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return):
        yield ast.Pass()
    if isinstance(node, ast.Name | ast.Attribute):
        field = "id" if isinstance(node, ast.Name) else "attr"
        for names in (names for names in SWAPS if getattr(node, field) in names):
            yield from (but(**{field: name}) for name in sorted(names - {getattr(node, field)}))
    is_read = isinstance(getattr(node, "ctx", None), ast.Load)
    if is_read and ast.unparse(node).split(".")[-1] in ("grad", "_grad", "g", "data", "value"):
        for distortion in DISTORTIONS:
            yield ast.parse(distortion.format(ast.unparse(node)), mode="eval").body


@cache
def mutations(style):
    """Each is a place in the tree, and what to put there."""
    nodes = ast.walk(ast.parse(source_of(style)))
    return [(place, new) for place, node in enumerate(nodes) for new in changes(node)]


def mutated(style, place, new):
    tree = ast.parse(source_of(style))
    old = list(ast.walk(tree))[place]

    class Replace(ast.NodeTransformer):
        def visit(self, node):
            return copy.deepcopy(new) if node is old else self.generic_visit(node)

    return ast.unparse(ast.fix_missing_locations(Replace().visit(tree)))


class Mutant:
    """Its loops count their turns, so that an endless one ends without a clock."""

    def __init__(self, source):
        self.turns, tree = 0, ast.parse(source)
        for loop in ast.walk(tree):
            if isinstance(loop, ast.For | ast.While):
                loop.body.insert(0, ast.parse("count_turn()").body[0])
        names = {"count_turn": self.count_turn}
        with warnings.catch_warnings(action="ignore"):
            exec(compile(tree, "mutant.py", "exec"), names)
        self.kind = names["Value"]

    def count_turn(self):
        self.turns += 1
        if self.turns > 30_000:
            raise TimeoutError

    def restart(self, *_):
        self.turns = 0

    def report(self):
        return check_engine(self.kind, self.restart)


def apart(x, gap=0.05):
    if abs(x) < gap:
        raise ValueError("too near a kink or a pole")
    return x


COMMON = {
    "{} + {}": None, "{} * {}": None, "{} - {}": None, "{} / {}": lambda a, b: a / apart(b),
    "-{}": None, "{} + 1.7": None, "0 + {}": None, "-2 + {}": None, "{} * -3": None,
    "0.6 * {}": None, "{} - 2": None, "{} / 4": None, "{} ** 2": None, "{} ** 3": None,
    "{} ** -1": lambda a: 1 / apart(a), "{} ** 0.5": lambda a: math.sqrt(apart(a)),
}  # fmt: skip
RELU = {"{}.relu()": lambda a: max(apart(a), 0)}
LOG = {"{}.log()": lambda a: math.log(apart(a))}
SMOOTH = {"{}.tanh()": math.tanh, "{}.exp()": math.exp}
FORMS = {
    "closures": COMMON | RELU | SMOOTH | {"1.3 - {}": None, "3 / {}": lambda a: 3 / apart(a)},
    "stored_slopes": COMMON | LOG | {
        "1.3 - {}": None, "3 / {}": lambda a: 3 / apart(a), "1.7 ** {}": None, "{}.sin()": math.sin,
        "{} ** {}": lambda a, b: math.exp(b * math.log(apart(a))),
        "abs({})": lambda a: abs(apart(a)), "{}.sigmoid()": lambda a: 1 / (1 + math.exp(-a)),
    },
    "tape": COMMON | RELU | SMOOTH | {
        "1.3 - {}": None, "{}.sqrt()": lambda a: math.sqrt(apart(a)),
        "{}.__iadd__({})": lambda a, b: a + b,
    },
    "dispatch": COMMON | LOG | {
        "1 + {}": None, "-1 + {}": None, "0.5 + {}": None,
        "{}.ReLU()": RELU["{}.relu()"], "{}.tanh()": math.tanh,
        "{}.leaky_relu()": lambda a: max(apart(a), 0.1 * a),
    },
}  # fmt: skip


@cache
def function(form):
    return eval("lambda a, b=None: " + form.format("a", "b"))


def run(program, leaves, forms=None):
    """With `forms`, it runs on floats."""
    nodes = list(leaves)
    for form, places in program:
        nodes.append(((forms and forms[form]) or function(form))(*(nodes[i] for i in places)))
        if forms and abs(nodes[-1]) > 500:
            raise ValueError("too large for differences")
    return nodes[-1]


@cache
def problems(style, count):
    """Programs, each with a point, and its value and central differences on plain floats."""
    random, forms, found = Random(style), FORMS[style], []
    while len(found) < count:
        program = []
        for size in range(3, 3 + random.randint(1, 9)):
            form = random.choice([*forms, *["{} + {}", "{} * {}"] * 4])
            last = size - random.choice([1, 1, 1, 2])  # so some results are never used
            places = [last, random.randrange(size)][: form.count("{}")]
            program.append((form, random.sample(places, len(places))))
        point = [random.choice([0.0, *(random.gauss(0, 3) for _ in range(12))]) for _ in range(3)]
        try:
            slopes = []
            for i in range(3):
                ends = ([x + h * (i == j) for j, x in enumerate(point)] for h in (1e-6, -1e-6))
                above, below = (run(program, end, forms) for end in ends)
                slopes.append((above - below) / 2e-6)
            found.append((program, point, [run(program, point, forms), *slopes]))
        except (ValueError, ArithmeticError):
            continue
    return found


def is_wrong(mutant, style, count):
    """Whether it ever disagrees with finite differences. It keeps its leaves, as in training."""
    data, grad, backward = "data", "grad", "backward"
    if style == "dispatch":
        data, grad, backward = "value", "_grad", "backprop"
    options = {"require_grad": True} if style == "tape" else {}
    try:
        with warnings.catch_warnings(action="ignore"):
            leaves = [mutant.kind(1.0, **options) for _ in range(3)]
            for program, point, true in problems(style, count):
                mutant.restart()
                for leaf, number in zip(leaves, point, strict=True):
                    fresh = mutant.kind(number, **options)
                    setattr(leaf, data, getattr(fresh, data))
                    setattr(leaf, grad, getattr(fresh, grad))
                getattr(y := run(program, leaves), backward)()
                got = [getattr(y, data), *(getattr(leaf, grad) or 0 for leaf in leaves)]
                slack = 2e-4 * max(1, *map(abs, true))
                if not all(abs(x - t) < slack for x, t in zip(got, true, strict=True)):
                    return True
    except Exception:
        return True
    return False


def outcome(style, place, new, count=2000):
    """What finite differences say of a mutant, what the checker says, and the checker's report."""
    source = mutated(style, place, new)
    try:
        truth = "wrong" if is_wrong(Mutant(source), style, count) else "right"
    except Exception:  # its class cannot even be made
        return "wrong", "does not load", None
    report = Mutant(source).report()
    if not report.ok:
        return truth, "fault" if report.score < 12 else "fault at no cost", report
    is_whole = set(report.right) >= set(original(style).right) - {"one visit to each node"}
    if report.score < 12:
        return truth, "lower score", report
    return truth, "full marks" if is_whole else "op is refused", report


@cache
def original(style):
    return Mutant(source_of(style)).report()
