"""Writes a recording out as JavaScript, with a line for each node.

Each derivative and each update is traced from the Python rule that the eager engine runs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from autograd_core import Value, ops

from ..dropout import Dropout
from ..optimizers import exploded
from .lowering import Dense, lower
from .recording import CompileError, Node, Recording
from .tracing import Code, traced, written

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


class Script:
    """One recording of `function(x, y)`, in which each dropout's rate is left open."""

    def __init__(
        self,
        function: Callable[[list[Value], list[Value]], list[Any]],
        parameters: Sequence[Value],
        dropouts: Sequence[Dropout],
        widths: tuple[int, int],
    ) -> None:
        self.recording = recording = Recording()
        self._names: dict[Node, str] = {}
        x = [self._source(f"X[x+{i}]") for i in range(widths[0])]
        y = [self._source(f"Y[y+{i}]") for i in range(widths[1])]
        self.inputs = list(map(recording.node_of, x))
        settings = [dict(vars(dropout)) for dropout in dropouts]
        try:
            for i, dropout in enumerate(dropouts):
                dropout.first_ticket, dropout.drawn = self._source(f"tickets[{i}]"), 0
                dropout.rate = rate = self._source(f"rates[{i}]")
                # At rate 0 a Dropout takes a short cut, which here would be for good.
                rate.__class__ = type(
                    "Rate", (type(rate),), {"__slots__": (), "__eq__": lambda *_: False}
                )
            with recording.disguising(parameters) as self._leaves:
                self.results = list(map(recording.node_of, function(x, y)))
                self._lowered = lower(recording, self._leaves, self._leaves, self.results)
            self._draws = [dropout.drawn for dropout in dropouts]
        finally:
            for dropout, kept in zip(dropouts, settings, strict=True):
                vars(dropout).update(kept)
        if (terms := sum(len(node.operands) for node in self._lowered.nodes)) > MAX_TERMS:
            raise CompileError(f"a page holds {MAX_TERMS:,} terms, and this model has {terms:,}")
        self._widths = widths
        self._names |= {leaf: f"w[{i}]" for i, leaf in enumerate(self._leaves)}
        self._names |= {node: f"v{i}" for i, node in enumerate(self._lowered.nodes)}
        self._layers = self._lowered.layers if len(parameters) > _MOST_WRITTEN_OUT else {}

    def _source(self, name: str) -> Any:
        probe = self.recording.source()
        self._names[self.recording.node_of(probe)] = name
        return probe

    def _code(self, operand: Node | float) -> Code:
        return Code(self._names[operand] if isinstance(operand, Node) else written(operand))

    def _name_of(self, layer: Dense) -> str:
        return f"L{self._names[layer.outputs[0]]}"

    def _with_layers(self, lines: list[str]) -> str:
        """The function in these lines, after what it needs for each layer that is a loop."""
        place, made = {leaf: i for i, leaf in enumerate(self._leaves)}, [_LAYER]
        for node, layer in self._layers.items():
            if node is layer.outputs[0]:
                rows = [[place[weight] for weight in row[:-1]] for row in layer.rows]
                made.append(f"const {self._name_of(layer)}=layer({rows});")
        function = "\n".join(lines)
        return f"(()=>{{{''.join(made)}return {function}}})()" if self._layers else function

    def _forward(self) -> list[str]:
        lines: list[str] = []
        for node in self._lowered.nodes:
            assert node.op
            if layer := self._layers.get(node):
                name, j = self._name_of(layer), layer.outputs.index(node)
                if j == 0:
                    given = map(self._code, layer.inputs)
                    lines += (f"{name}.x[{i}]={x.text};" for i, x in enumerate(given))
                    lines.append(f"{name}.forward(w);")
                result = f"{name}.z[{j}]+{self._code(layer.rows[j][-1]).text}"
            else:
                operands: list[Any] = list(map(self._code, node.operands))
                result = traced(node.op.forward, *([operands] if node.op.is_wide else operands))
            lines.append(f"const {self._names[node]}={result};")
        return lines

    def _backward(self) -> list[str]:
        """The chain rule: each node's gradient is the sum of upstream × local over its uses."""
        carrying, lines = self._lowered.carrying, []
        terms: dict[Node, list[str]] = defaultdict(list, {self.results[0]: ["share"]})
        for node in filter(carrying.__contains__, reversed(self._lowered.nodes)):
            assert node.op
            out, operands = self._code(node), list(map(self._code, node.operands))
            lines.append(f"const d{out.text}={'+'.join(terms[node])};")
            if layer := self._layers.get(node):
                lines += self._through_layer(layer, node, terms)
                continue
            if node.op.all_partials:
                slopes = traced(node.op.all_partials, out, operands)
            else:
                slopes = [traced(rule, out, *operands) for rule in node.op.partials]
            for operand, flows, slope in zip(node.operands, node.flows, slopes, strict=True):
                if flows and operand in carrying:
                    terms[operand].append(f"d{out.text}*{slope}".removesuffix("*1"))
        used = ((i, terms[leaf]) for i, leaf in enumerate(self._leaves) if terms[leaf])
        return lines + [f"g[{i}]+={'+'.join(own)};" for i, own in used]

    def _through_layer(self, layer: Dense, node: Node, terms: dict[Node, list[str]]) -> list[str]:
        """Each neuron hands in its δ, and the last to do so runs the loop."""
        name, j, delta = self._name_of(layer), layer.outputs.index(node), f"d{self._names[node]}"
        terms[layer.rows[j][-1]].append(delta)
        lines = [f"{name}.dz[{j}]={delta};"]
        if node is next(filter(self._lowered.carrying.__contains__, layer.outputs)):
            lines.append(f"{name}.backward(w,g);")
            for i, operand in enumerate(layer.inputs):
                terms[operand].append(f"{name}.dx[{i}]")
        return lines

    def as_loss(self) -> str:
        """The mean loss of the rows order[from…to], whose gradient it adds to `g`."""
        nodes = self._lowered.nodes
        used = {operand for node in nodes for operand in node.operands} | {*self.results}
        checks = "".join(f"+0*{self._names[node]}" for node in nodes if node not in used)
        return self._with_layers(
            [
                "(X,Y,order,from,to,w,g,rates,tickets)=>{",
                "const share=1/(to-from);let sum=0;",
                "for(let row=from;row<to;row++){",
                "const x=order[row]*{},y=order[row]*{};".format(*self._widths),
                *self._forward(),
                f"sum+={self._code(self.results[0]).text}{checks};",
                *self._backward(),
                *(f"tickets[{i}]+={count};" for i, count in enumerate(self._draws) if count),
                "}return sum*share}",
            ]
        )

    def as_outputs(self) -> str:
        """Writes the results for each row of `X` to `out`."""
        steps = f"x+={self._widths[0]},at+={len(self.results)}"
        stores = (f"out[at+{i}]={self._code(r).text};" for i, r in enumerate(self.results))
        head = f"(X,w,rates,out)=>{{for(let x=0,at=0;x<X.length;{steps}){{"
        return self._with_layers([head, *self._forward(), *stores, "}}"])


def update(rule: Callable[..., Any]) -> str:
    """As `Optimizer.step`. It writes the new weights to `next`, and says whether all are finite."""
    numbers = map(Code, ("grad", "one", "two", "step"))
    direction, first, second = traced(rule, *numbers, tuple(Code(f"s{i}") for i in range(3)))
    return f"""(w,g,next,first,second,moving,step,rate,settings)=>{{
const s0=settings[0],s1=settings[1],s2=settings[2];let check=0;
for(let i=0;i<w.length;i++){{
const grad=g[i],one=first[i],two=second[i];g[i]=0;
if(!moving[i]){{next[i]=w[i];continue}}
check+=0*(next[i]=w[i]-rate*{direction})+0*(second[i]={second});first[i]={first}
}}return check===0}}"""


def penalty() -> str:
    """The cost of both penalties on the first `count` weights, whose gradient it adds to `g`."""
    weight, out = Code("w[i]"), Code("")
    size, sign = traced(ops.absolute.forward, weight), traced(*ops.absolute.partials, out, weight)
    square = traced(ops.mul.forward, weight, weight)
    slope = "+".join(traced(rule, out, weight, weight) for rule in ops.mul.partials)
    return f"""(w,g,count,l1,l2)=>{{let cost=0;for(let i=0;i<count;i++){{
cost+=l1*{size}+l2*{square};g[i]+=l1*{sign}+l2*({slope})}}return cost}}"""


def has_exploded() -> str:
    return f"(cost,first)=>{traced(exploded, Code('cost'), Code('first'))}"
