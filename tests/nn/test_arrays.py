"""Nets on Arrays: NumPy's results, scalar backprop and the textbook's rules all agree."""

import copy
import pickle
from random import Random

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

import nn
from autograd_core import Array, ShapeError, Value, gradcheck, gradients
from nn import MLP, SGD, Dropout, Layer, Module, Neuron


def np_softmax(z):
    return np.exp(z) / np.exp(z).sum(-1, keepdims=True)


def np_windows(x, shape, stride):
    steps = tuple(slice(None, None, s) for s in np.broadcast_to(stride, x.ndim))
    windows = sliding_window_view(x, shape)[steps]
    return windows.reshape(*windows.shape[: x.ndim], -1)


def np_convolve(x, k, stride, padding):
    padded = np.pad(x, [(p, p) for p in np.broadcast_to(padding, x.ndim)])
    return np_windows(padded, k.shape, stride) @ k.ravel()


def random_case(name, seed):
    """Our function, NumPy's, and the operands to try them on."""
    random, numbers = Random(seed), np.random.default_rng(seed)
    shape = random.choice([(2,), (5,), (1, 3), (4, 2), (3, 5), (6, 6)])
    a, b = numbers.normal(size=(2, *shape))
    p, y = np_softmax(a), np_softmax(b)

    def sizes(*choices):
        return random.choice([random.choice(choices), tuple(random.choice(choices) for _ in shape)])

    stride, padding = sizes(1, 1, 2, 3), sizes(0, 0, 1, 3)
    window = tuple(random.randint(1, min(size, 3)) for size in shape)
    return {
        "softmax": (nn.softmax, np_softmax, [a]),
        "convolve": (
            lambda x, k: nn.convolve(x, k, stride, padding),
            lambda x, k: np_convolve(x, k, stride, padding),
            [a, numbers.normal(size=window)],
        ),
        "max_pool": (
            lambda x: nn.max_pool(x, window),
            lambda x: np_windows(x, window, window).max(-1),
            [a.round()],
        ),
        "mse": (nn.mse, lambda a, b: np.mean((a - b) ** 2), [a, b]),
        "half": (nn.half_squared_error, lambda a, b: np.sum((a - b) ** 2) / 2, [a, b]),
        "bce": (
            nn.binary_cross_entropy,
            lambda p, y: -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)),
            [p, y],
        ),
        "ce": (nn.cross_entropy, lambda p, y: -np.mean(np.sum(y * np.log(p), -1)), [p, y]),
        "l1": (lambda *w: nn.l1_penalty(w), lambda a, b: abs(a).sum() + abs(b).sum(), [a, b]),
        "l2": (nn.l2_penalty, lambda a: np.sum(a**2), [a]),
    }[name]


def call_of(result):
    return result.source if isinstance(result, Array) else result.group.array_calls()[0]


@pytest.mark.parametrize(
    "name", ["softmax", "convolve", "max_pool", "mse", "half", "bce", "ce", "l1", "l2"]
)
def test_each_is_one_op_whose_rules_give_what_scalar_backprop_gives(name):
    for seed in range(30):
        ours, theirs, numbers = random_case(name, seed)
        operands = list(map(Array, numbers))
        result, expected = ours(*operands), theirs(*numbers)
        assert_allclose(result.data, expected, 1e-12, 1e-12, strict=True)
        weights = np.random.default_rng(seed).normal(size=np.shape(expected))
        upstream = Array(weights) if weights.ndim else Value(weights)
        ((result * upstream).sum() if weights.ndim else result * upstream).backward()
        call = call_of(result)
        assert list(call.operands) == operands
        for position, operand in enumerate(operands):
            share = np.array(call.share(position, upstream).data)
            assert_allclose(share, operand.grad, 1e-9, 1e-9, strict=True)
            assert call.rule(position).reason


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize("as_lists", [False, True])
def test_the_logits_get_p_minus_y_even_at_saturation(size, as_lists):
    numbers, y = size * np.array([[0.5, -1, 2], [1, 0.25, -0.5]]), np.array([[0, 1, 0], [1, 0, 0]])
    for key, squash, loss, target, count, expected in [
        ("softmax", nn.softmax, nn.cross_entropy, [1, 0], 2,
         (np.logaddexp.reduce(numbers, 1) - (numbers * y).sum(1)).mean()),
        ("sigmoid", Array.sigmoid, nn.binary_cross_entropy, y, 6,
         (np.logaddexp(0, numbers) - numbers * y).mean()),
    ]:  # fmt: skip
        z = Array(numbers)
        p = squash(z)
        (result := loss(p.rows() if as_lists else p, target)).backward()
        assert result.data == pytest.approx(expected, rel=1e-14)
        assert_allclose(z.grad, (np.array(p.data) - y) / count, atol=1e-14)
        call = call_of(result)
        shortcut = call.op.shortcuts[key].formula(Value(1), result, *call.operands)
        assert_allclose(np.ravel(shortcut.data), np.ravel(z.grad), atol=1e-14)
        assert call.operands[1].label == "y" and not call.operands[1].values()


def test_a_tie_in_a_pool_goes_to_the_first():
    x = Array([[1, 3, 2, 2, 9], [3, 3, 2, 2, 9]])
    nn.max_pool(x, 2).sum().backward()
    assert x.grad == [[0, 1, 1, 0, 0], [0, 0, 0, 0, 0]]


def test_a_column_of_predictions_is_never_broadcast_against_its_targets():
    assert nn.mse(Array([[1], [2]]), np.array([1, 4])).data == 2
    assert nn.mse(predictions=Array([[1], [2]]), targets=Array([1, 4])).data == 2
    p = Array([[0.5, 0.5], [0.25, 0.75]])
    for classes in ([0, 1], [[0], [1]], Array([0, 1]), np.array([0, 1])):
        assert nn.cross_entropy(p, classes).data == pytest.approx(-np.log(0.375) / 2)
    assert nn.kl_divergence(Array(np.eye(2)), p).data == pytest.approx(-np.log(0.375) / 2)


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda X: nn.mse(X, np.ones((3, 2))), r"X, of shape \(2, 3\).*y, of shape \(3, 2\)"),
        (lambda X: nn.cross_entropy(nn.softmax(X), [0, 1, 2]), r"\(2, 3\).*\(3,\).*each row"),
        (lambda X: nn.convolve(X, Array([1, 2], "k")), r"X, of shape \(2, 3\).*k, of shape \(2,\)"),
        (lambda X: nn.convolve(X, np.ones((3, 3))), "must fit"),
        (lambda X: nn.convolve(X, np.ones((50, 50)), padding=400), "more than .* products"),
        (lambda X: nn.convolve(X, X, padding=100_000), "entries"),
        (lambda X: nn.convolve(X, X, padding=300), "only padding"),
        (lambda X: nn.max_pool(X, 3), r"size 3.*X, of shape \(2, 3\)"),
        (lambda X: Layer(2, 2)(X), "takes 2 inputs, and got 3"),
    ],
)
def test_a_shape_error_names_the_operands(use, words):
    with pytest.raises(ShapeError, match=words):
        use(Array(np.ones((2, 3)), "X"))


ROWS = [[0.5, -1.0], [0.25, 2.0], [-1.5, 0.75]]
ACTIVATIONS = ["linear", "tanh", "leaky_relu", "softmax", lambda z: z * z.sigmoid()]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("bias", [True, False])
def test_a_layer_records_the_same_ops_on_a_list_as_on_an_array(activation, bias):
    layer = Layer(2, 3, activation, seed=0, number=4, bias=bias)
    outputs, a = layer(ROWS[0]), layer(Array(ROWS[0]))
    assert type(outputs) is list and a.data == [output.data for output in outputs]
    group = outputs[0].group.parent
    assert (group.name, group.owner, group.number, group.parent) == ("layer", layer, 4, None)
    assert a[0].group.parent.owner is layer
    on_array = [a.source] if activation == "linear" else [a.source.operands[0].source, a.source]
    assert [call.result.label for call in on_array] == ["z", "a"][-len(on_array) :]
    for ours, theirs in zip(group.array_calls(), on_array, strict=True):
        assert (ours.op, ours.settings) == (theirs.op, theirs.settings)
        assert (ours.result.label, ours.result.data) == (theirs.result.label, theirs.result.data)
        upstream = Array([1, -2, 0.5])
        assert ours.share(0, upstream).data == theirs.share(0, upstream).data
    for call in (group.array_calls()[0], on_array[0]):
        W, _, b = call.operands
        assert (W.label, W.rows()) == ("W", [neuron.w for neuron in layer.neurons])
        assert b == 0 if not bias else (b.label, b[2]) == ("b", layer.neurons[2].b)


class Doubling(Neuron):
    def forward(self, x):
        return 2 * super().forward(x)


class Product(Module):
    def forward(self, x):
        return Value(1) * x[0] * x[1]


@pytest.mark.parametrize(
    "odd_one", [None, Neuron(2, "relu", seed=1), Doubling(2, seed=1), Product()]
)
def test_a_batch_is_its_rows_one_by_one(odd_one):
    model = MLP(2, [3, 2], output="softmax", seed=0)
    if odd_one:
        model.layers[0].neurons[0] = odd_one
        assert not model.layers[0](ROWS[0])[0].group.parent.array_calls()
    batch = nn.cross_entropy(model(Array(ROWS)), [0, 1, 1])
    rows = sum(nn.cross_entropy(model(x), k) for x, k in zip(ROWS, [0, 1, 1], strict=True)) / 3
    assert batch.data == pytest.approx(rows.data)
    assert_allclose(gradients(batch, model.parameters()), gradients(rows, model.parameters()))
    assert MLP(2, [1])(Array(ROWS)).shape == (3, 1)


@pytest.mark.parametrize("activation", ["sigmoid", lambda z: z * z])
def test_a_neuron_takes_a_batch(activation):
    neuron = Neuron(2, activation, seed=0)
    neuron.b.data = 0.3
    with nn.watching_layers() as calls:
        output = neuron(Array(ROWS))
    [call] = calls
    assert output.data == pytest.approx([neuron(row).data for row in ROWS])
    assert call.a == output.entries and len(call.z) == 3


def test_fit_and_predict_take_arrays_of_data():
    models = [MLP(2, [2], output="softmax", seed=0) for _ in range(2)]
    nn.fit(models[0], Array(ROWS), Array([0, 1, 1]), "cross_entropy", epochs=2)
    nn.fit(models[1], ROWS, [0, 1, 1], "cross_entropy", epochs=2)
    assert models[0].predict(Array(ROWS)) == models[1].predict(ROWS)


@pytest.mark.parametrize("inverted", [False, True])
def test_dropout_draws_the_same_mask_on_an_array(inverted):
    first, second = (Dropout(0.5, inverted, seed=0) for _ in range(2))
    for _ in range(2):
        assert first(Array(ROWS)).data == [second(row) for row in ROWS]
        first.eval(), second.eval()


def test_every_call_of_a_module_is_one_group():
    model = MLP(2, [2, 1], dropout=0.5, seed=0)
    output, owners = model(ROWS[0]), []
    for node in (output, output.inputs[2]):
        group = node.group
        while group:
            owners.append((group.name, group.number, group.owner))
            group = group.parent
    last = model.layers[1]
    assert owners == [
        *[("neuron", 1, last.neurons[0]), ("layer", 2, last), ("MLP", 0, model)],
        *[("Dropout", 0, model.dropout), ("MLP", 0, model)],
    ]


@pytest.mark.parametrize("kind", [list, Array])
def test_the_layer_calls_are_those_of_the_real_pass(kind):
    class Net(Module):
        def __init__(self):
            self.head, self.unused, self.body = Neuron(2), Layer(2, 2), Layer(2, 2, "softmax")

        def forward(self, x):
            return self.head(self.body(self.body(kind([2 * v for v in x]))))

    model = Net()
    with nn.watching_layers() as calls:
        output = model([Value(1), Value(2)])
    assert [call.owner for call in calls] == [model.body, model.body, model.head]
    z = np.array(model.body.get_weights()) @ [2, 4]
    assert_allclose(
        Array([calls[0].inputs, calls[0].z, calls[0].a]).data, [[2, 4], z, np_softmax(z)]
    )
    assert calls[1].inputs == calls[0].a and calls[2].a == [output]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda y: pickle.loads(pickle.dumps(y))])
def test_a_deep_graph_of_layers_is_copied_without_the_models_code(duplicate):
    layer, h = Layer(2, 2, lambda z: z.tanh(), seed=0), [1.0, 0.5]
    for _ in range(600):
        h = layer(h)
    loss = nn.cross_entropy(nn.softmax(h), 0)
    new, weights = duplicate((loss, layer.parameters()))
    assert gradients(new, weights) == gradients(loss, layer.parameters())
    logit = new.inputs[0].inputs[0]
    assert logit.group.parent.array_calls()[0].operands[0][0, 0] is weights[0]


class Small(Module):
    pure = True

    def __init__(self, shape=(2, 3), seed=0):
        numbers = np.random.default_rng(seed)
        self.kernel = Array(numbers.uniform(size=2), "k", parameter=True)
        self.W = Array(numbers.normal(size=shape), "W", parameter=True)
        self.b = Array([0, 0], "b", parameter=True)

    def forward(self, x):
        h = nn.max_pool(nn.convolve(x, self.kernel, padding=1).leaky_relu(0.5), 2)
        return nn.softmax(self.W @ h + self.b)


SIGNALS = [[0, 0, 1, 0, 0], [1, 0, 0, 0, 0], [0, 0, 2, 1, 0], [2, 1, 0, 0, 0]], [0, 1, 0, 1]


def test_a_module_of_arrays_trains_on_both_engines_and_is_saved(tmp_path):
    models = Small(), Small()
    assert len(models[0].parameters()) == 10
    for model, engine in zip(models, ["eager", "numpy"], strict=True):
        optimizer = SGD([model.kernel, model.W, model.b], 0.3)
        nn.fit(model, *SIGNALS, "cross_entropy", optimizer, epochs=40, engine=engine)
        assert model.accuracy(*SIGNALS, engine=engine) == 1
    assert_allclose(models[0].W.data, models[1].W.data)
    nn.save(models[0], path := tmp_path / "small.json")
    assert nn.load(path, into=Small(seed=1)).predict(SIGNALS[0]) == models[0].predict(SIGNALS[0])
    with pytest.raises(ValueError, match="other layers"):
        nn.load(path, into=Small((3, 2)))


def test_a_computed_array_is_refused_as_a_weight():
    model = Small()
    model.W = model.W * 0.1
    for use in (model.parameters, lambda: SGD([model.W])):
        with pytest.raises(ValueError, match="not a leaf"):
            use()


def test_a_convolution_has_the_slopes_that_differences_give():
    def cost(*v):
        return (nn.convolve(Array([v[:3], v[3:6]]), Array([v[6:]]), 2, 1) ** 2).sum()

    assert gradcheck(cost, [0.3, -1, 2, 0.5, 1.5, -0.7, 0.2, -0.9]).ok
