"""Five worked examples from the literature, recomputed."""

from autograd_core import Value, gradients, parse, tangents
from demos.course import teach_script
from demos.prose import written
from demos.report import Report
from nn import MLP, SGD, half_squared_error
from viz import explain, explain_network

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


def compare(report: Report, name: str, rows: list[Row]) -> None:
    places = [len(published.partition(".")[2]) for _, published, _ in rows]
    agree = all(
        abs(float(row[1]) - row[2]) < 0.6 * 10**-n for row, n in zip(rows, places, strict=True)
    )
    report.notice(name, agree)
    table = [
        (what, text.replace("-", "−"), written(ours, ".9f").rstrip("0").rstrip("."))
        for what, text, ours in rows
    ]
    report.table(name, ["quantity", "published", "ours"], table)


def run(report: Report, seed: int = 0) -> None:
    for name, (formula, inputs, published) in EXAMPLES.items():
        leaves = {label: Value(number) for label, number in inputs.items()}
        given = [f"{label} = {written(number)}" for label, number in inputs.items()]
        y = parse(formula, leaves)
        rows = [(y.label, published[y.label], y.data)]
        for label, grad in zip(leaves, gradients(y, leaves.values()), strict=True):
            rows.append((f"∂{y.label}/∂{label}", published[label], grad))
        if name == "baydin":
            rows += [
                (f"∂y/∂{k}, forward mode", published[k], tangents(y, v)[y])
                for k, v in leaves.items()
            ]
        report.note(**{name: f"`{formula}` at " + ", ".join(given)})
        compare(report, name, rows)
        report.save(explain(y), f"{name}.html")
        if name == "baydin":
            report.save(explain(y, mode="forward", wrt=leaves["x₁"]), "baydin-forward.html")

    report.note(x=MAZUR_X, target=MAZUR_TARGET)
    compare(report, "mazur", mazur_rows())
    walk = explain_network(mazur_net(), MAZUR_X, MAZUR_TARGET, half_squared_error, lr=0.5, digits=9)
    report.save(walk, "mazur.html")


if __name__ == "__main__":
    teach_script("classics", run, __file__)
