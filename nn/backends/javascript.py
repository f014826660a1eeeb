"""This file writes a program out as JavaScript, with a line for each node.

Each derivative and each update is traced from the Python rule that the eager engine runs.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from autograd_core import ops

from ..support.updates import exploded
from . import descent
from .nodes import NO_BIAS, Product
from .program import Program
from .recording import CompileError
from .tracing import traced

MAX_TERMS = 200_000
# A browser does not optimise a very long function, so past this many weights the layers are loops.
_MOST_WRITTEN_OUT = 600
_LAYER = """const layer=(rows)=>{
const m=rows.length,n=rows[0].length,places=Int32Array.from(rows.flat());
const [x,dx,z,dz]=[n,n,m,m].map((size)=>new Float64Array(size));
return{x,dx,z,dz,
forward(w){for(let j=0;j<m;j++){let sum=0;
for(let i=0;i<n;i++)sum+=w[places[j*n+i]]*x[i];z[j]=sum}},
backward(w,g){dx.fill(0);for(let j=0;j<m;j++){const d=dz[j];
for(let i=0;i<n;i++){const at=places[j*n+i];g[at]+=d*x[i];dx[i]+=d*w[at]}}}}};"""


_FORMS = {
    "add": "({}+{})",
    "subtract": "({}-{})",
    "multiply": "({}*{})",
    "divide": "({}/{})",
    "power": "({}**{})",
    "negative": "(-{})",
    "absolute": "Math.abs({})",
    "less": "{}<{}",
    "less_equal": "{}<={}",
    "greater": "{}>{}",
    "greater_equal": "{}>={}",
    "equal": "{}==={}",
    "not_equal": "{}!=={}",
    "where": "({}?{}:{})",
    "uniform": "uniform({})",
    # Twice as quick as Math.tanh, which is kept for near 0, where this would lose digits.
    "tanh": "(Math.abs({0})<0.02?Math.tanh({0}):1-2/(Math.exp(2*{0})+1))",
}


def _written(expression: Any) -> str:
    """Write an expression whose leaves are JavaScript already."""
    if isinstance(expression, tuple):
        name, *operands = expression
        return _FORMS.get(name, f"Math.{name}({{}})").format(*map(_written, operands))
    text = expression if type(expression) is str else json.dumps(expression).removesuffix(".0")
    return f"({text})" if text[0] == "-" else text


def _code(rule: Any, *arguments: Any) -> str:
    return _written(traced(rule, *arguments))


def _weight(position: int) -> str:
    return "0" if position == NO_BIAS else f"w[{position}]"


class Script:
    """A Script writes a page's functions, from a program whose dropout rates are left open."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._products = [node for node in program.nodes if isinstance(node, Product)]
        weights = sum(len(row) for product in self._products for row in product.rows)
        if (terms := 2 * weights + sum(len(n.operands) for n in program.nodes)) > MAX_TERMS:
            raise CompileError(f"a page holds {MAX_TERMS:,} terms, and this model has {terms:,}")
        self._has_loops = weights > _MOST_WRITTEN_OUT
        families: dict[str, Any] = {
            "X[x+{}]": program.x,
            "Y[y+{}]": program.y,
            "counters[{}]": program.counters,
            "rates[{}]": program.rates,
            "L{}": self._products,
            "v{}": [output for node in program.nodes for output in node.outputs],
        }
        self._names = {n: form.format(i) for form in families for i, n in enumerate(families[form])}

    def _name(self, operand: Any) -> str:
        return self._names.get(operand) or _written(operand)

    def _with_layers(self, lines: list[str]) -> str:
        """Return the function in these lines, after what it needs for each layer that is a loop."""
        if not self._has_loops:
            return "\n".join(lines)
        made = [_LAYER]
        for product in self._products:
            rows = [list(row[:-1]) for row in product.rows]
            made.append(f"const {self._name(product)}=layer({rows});")
        return "(()=>{{{}return {}}})()".format("".join(made), "\n".join(lines))

    def _forward(self) -> list[str]:
        lines: list[str] = []
        for node in self._program.nodes:
            name, operands = self._name(node), list(map(self._name, node.operands))
            if not isinstance(node, Product):
                lines.append(f"const {name}={_code(node.op.forward, *operands)};")
                continue
            if self._has_loops:
                lines += [f"{name}.x[{i}]={x};" for i, x in enumerate(operands)]
                lines.append(f"{name}.forward(w);")
            for j, (row, entry) in enumerate(zip(node.rows, node.outputs, strict=True)):
                *weights, bias = map(_weight, row)
                if self._has_loops:
                    z = f"{name}.z[{j}]+{bias}"
                else:
                    z = _code(node.op.forward, [*weights, *operands, bias])
                lines.append(f"const {self._name(entry)}={z};")
        return lines

    def _backward(self) -> list[str]:
        """By the chain rule, a node's gradient is the sum of upstream × local over its uses."""
        program, lines = self._program, []
        terms: dict[str, list[str]] = defaultdict(list, {self._name(program.results[0]): ["share"]})
        for node in filter(program.carrying.__contains__, reversed(program.nodes)):
            lines += [
                f"const d{v}={'+'.join(terms[v]) or 0};" for v in map(self._name, node.outputs)
            ]
            if isinstance(node, Product):
                lines += self._through_product(node, terms)
                continue
            out, *operands = map(self._name, (node, *node.operands))
            sides = zip(operands, node.op.partials, program.passes_back(node), strict=True)
            for operand, rule, is_wanted in sides:
                if is_wanted:
                    terms[operand].append(
                        f"d{out}*{_code(rule, out, *operands)}".removesuffix("*1")
                    )
        used = ((i, own) for i in range(program.size) if (own := terms[_weight(i)]))
        return lines + [f"g[{i}]+={'+'.join(own)};" for i, own in used]

    def _through_product(self, product: Product, terms: dict[str, list[str]]) -> list[str]:
        name, deltas = self._name(product), [f"d{self._name(z)}" for z in product.outputs]
        inputs = list(map(self._name, product.operands))
        for row, delta in zip(product.rows, deltas, strict=True):
            *weights, bias = map(_weight, row)
            operands = [bias] if self._has_loops else [*weights, *inputs, bias]
            slopes = traced(ops.affine.all_partials, "", operands)
            for operand, slope in zip(operands, slopes, strict=True):
                terms[operand].append(f"{delta}*{_written(slope)}".removesuffix("*1"))
        if not self._has_loops:
            return []
        for i, operand in enumerate(inputs):
            terms[operand].append(f"{name}.dx[{i}]")
        return [*(f"{name}.dz[{j}]={d};" for j, d in enumerate(deltas)), f"{name}.backward(w,g);"]

    def as_loss(self) -> str:
        """Write the mean loss of the rows order[from…to]. The code adds its gradient to `g`."""
        program = self._program
        used = {program.results[0], *(each for node in program.nodes for each in node.operands)}
        unused = (output for node in program.nodes for output in node.outputs if output not in used)
        checks = "".join(f"+0*{self._name(output)}" for output in unused)
        return self._with_layers(
            [
                "(X,Y,order,from,to,w,g,rates,counters)=>{",
                "const share=1/(to-from);let sum=0;",
                "for(let row=from;row<to;row++){",
                f"const x=order[row]*{len(program.x)},y=order[row]*{len(program.y)};",
                *self._forward(),
                f"sum+={self._name(program.results[0])}{checks};",
                *self._backward(),
                *(f"counters[{i}]+={count};" for i, count in enumerate(program.draws) if count),
                "}return sum*share}",
            ]
        )

    def as_outputs(self) -> str:
        """Write a function that sends the results for each row of `X` to `out`."""
        results = self._program.results
        steps = f"x+={len(self._program.x)},at+={len(results)}"
        stores = (f"out[at+{i}]={self._name(result)};" for i, result in enumerate(results))
        head = f"(X,w,rates,out)=>{{for(let x=0,at=0;x<X.length;{steps}){{"
        return self._with_layers([head, *self._forward(), *stores, "}}"])


def update(rule: Callable[..., Any]) -> str:
    """Write `Optimizer.step`. It puts the weights in `next`, and says whether all are finite."""
    results = traced(rule, "grad", "one", "two", "step", ["s0", "s1", "s2"])
    direction, first, second = map(_written, results)
    return f"""(w,g,next,first,second,moving,step,rate,settings)=>{{
const s0=settings[0],s1=settings[1],s2=settings[2];let check=0;
for(let i=0;i<w.length;i++){{
const grad=g[i],one=first[i],two=second[i];g[i]=0;
if(!moving[i]){{next[i]=w[i];continue}}
check+=0*(next[i]=w[i]-rate*{direction})+0*(second[i]={second});first[i]={first}
}}return check===0}}"""


def penalty() -> str:
    """Write the penalties on the first `count` weights. The code adds their gradient to `g`."""
    cost, slope = map(_written, traced(descent.penalty, "w[i]", "l1", "l2"))
    return f"""(w,g,count,l1,l2)=>{{let cost=0;for(let i=0;i<count;i++){{
cost+={cost};g[i]+={slope}}}return cost}}"""


def has_exploded() -> str:
    return f"(cost,first)=>{_code(exploded, 'cost', 'first')}"
