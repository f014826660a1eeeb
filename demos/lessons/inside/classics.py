"""Six worked examples from the literature, recomputed."""

from autograd_core import Array, Value, parse, tangents
from demos.course import teach_script
from demos.prose import written
from demos.report import Report
from nn import MLP, SGD, half_squared_error
from viz import derive, draw, explain, explain_network

# The formula, its inputs, and the published figures: the value, then gradients.
EXAMPLES: dict[str, tuple[str, dict[str, float], dict[str, str]]] = {
    "olah": (
        "c = a + b; d = b + 1; e = c * d",
        {"a": 2, "b": 1},
        {"e": "6", "a": "2", "b": "5"},
    ),
    "cs231n-gates": (
        "q = x + y; f = q * z",
        {"x": -2, "y": 5, "z": -4},
        {"f": "-12", "x": "-4", "y": "-4", "z": "3"},
    ),
    "cs231n-neuron": (
        "f = sigmoid(w₀*x₀ + w₁*x₁ + w₂)",
        {"w₀": 2, "w₁": -3, "w₂": -3, "x₀": -1, "x₁": -2},
        {"f": "0.73", "w₀": "-0.20", "w₁": "-0.39", "w₂": "0.20", "x₀": "0.39", "x₁": "-0.59"},
    ),
    "baydin": (
        "y = ln(x₁) + x₁*x₂ - sin(x₂)",
        {"x₁": 2, "x₂": 5},
        {"y": "11.652", "x₁": "5.5", "x₂": "1.716"},
    ),
}
MAZUR_X, MAZUR_TARGET = [0.05, 0.10], [0.01, 0.99]
Row = tuple[str, str, float]  # what, published, ours


def mazur_net() -> MLP:
    model = MLP(2, [2, 2], activation="sigmoid", output="sigmoid")
    model.layers[0].set_weights([[0.15, 0.20], [0.25, 0.30]], biases=0.35)
    model.layers[1].set_weights([[0.40, 0.45], [0.50, 0.55]], biases=0.60)
    for neuron in model.layers[0].neurons + model.layers[1].neurons:
        neuron.b.frozen = True
    return model


def mazur_rows() -> list[Row]:
    model = mazur_net()
    w1, w5 = (layer.neurons[0].w[0] for layer in model.layers)
    outputs = model(MAZUR_X)
    error = half_squared_error(outputs, MAZUR_TARGET)
    error.backward()
    SGD(model.parameters(), lr=0.5).step()
    return [
        ("output 1", "0.75136507", outputs[0].data),
        ("output 2", "0.772928465", outputs[1].data),
        ("E", "0.298371109", error.data),
        ("∂E/∂w₅", "0.082167041", w5.grad),
        ("∂E/∂w₁", "0.000438568", w1.grad),
        ("new w₁", "0.149780716", w1.data),
        ("new w₅", "0.35891648", w5.data),
    ]


def agrees(published: str, ours: float) -> bool:
    """Say whether ours rounds to the published figure, at as many places as that has."""
    return abs(float(published) - ours) < 0.6 * 0.1 ** len(published.partition(".")[2])


def scalar_example(report: Report, name: str) -> None:
    formula, inputs, published = EXAMPLES[name]
    leaves = {label: Value(number) for label, number in inputs.items()}
    y = parse(formula, leaves)
    y.backward()
    ours = [(y.label, y.data), *((label, leaf.grad) for label, leaf in leaves.items())]
    if name == "baydin":
        ours += [(label, tangents(y, leaf)[y]) for label, leaf in leaves.items()]
        report.formulas(name, derive(y))
        report.save(explain(y), "baydin.html")
        report.save(explain(y, mode="forward", wrt=leaves["x₁"]), "baydin-forward.html")
    else:
        places = 2 if name == "cs231n-neuron" else None
        report.save(draw(y, style="circuit", decimals=places), f"{name}.png")
    if name == "cs231n-neuron":
        report.save(explain(y), f"{name}.html")
    given = ", ".join(f"{label} = {written(number)}" for label, number in inputs.items())
    found = [f"{published[label].replace('-', '−')} for {label}" for label in leaves]
    report.note(**{name: f"`{formula}` at {given}", f"{name}-found": found})
    report.notice(name, all(agrees(published[label], number) for label, number in ours))


def matrix_example(report: Report) -> None:
    W = Array([[0.1, 0.5], [-0.3, 0.8]], parameter=True)
    f = parse("q = W x; f = ‖q‖²", {"W": W, "x": [0.2, 0.4]})
    f.backward()
    pairs = zip(
        ["0.116", "0.088", "0.176", "0.104", "0.208"], [f.data, *W.grad[0], *W.grad[1]], strict=True
    )
    report.notice("cs231n-matrix", all(agrees(*pair) for pair in pairs), matrix=W.grad)
    report.save(draw(f), "cs231n-matrix.png")


def run(report: Report, seed: int = 0) -> None:
    for name in EXAMPLES:
        scalar_example(report, name)
    matrix_example(report)

    rows = mazur_rows()
    ours = {what: number for what, _, number in rows}
    report.note(x=MAZUR_X, target=MAZUR_TARGET, w5=ours["∂E/∂w₅"], w1=ours["∂E/∂w₁"])
    report.notice("mazur", all(agrees(published, number) for _, published, number in rows))
    table = [(what, text, f"{number:.{len(text) - 2}f}") for what, text, number in rows]
    report.table("mazur", ["quantity", "published", "ours"], table)
    walk = explain_network(mazur_net(), MAZUR_X, MAZUR_TARGET, half_squared_error, lr=0.5)
    report.save(walk, "mazur.html")


if __name__ == "__main__":
    teach_script("classics", run, __file__)
