import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograd_core import Value
from nn import MLP, Layer, Module, Neuron, load, save

VERSION_1 = Path(__file__).parents[1] / "release_0_1_0" / "model.json"


def state(model):
    return [(p.label, p.data, p.frozen, p.parameter) for p in model.parameters()]


@pytest.mark.parametrize(
    "model",
    [
        Neuron(2, Value.relu),
        Layer(2, 3, "softmax"),
        MLP(2, [3, 3, 1], ["relu", "sin"], dropout=0.3, inverted_dropout=True),
    ],
)
def test_a_round_trip_is_exact(model, tmp_path):
    model.parameters()[0].frozen = True
    save(model, tmp_path / "new folder" / "m.json")
    twin = load(tmp_path / "new folder" / "m.json")
    assert (repr(twin), state(twin)) == (repr(model), state(model))
    assert [repr(twin([1, 2])) for _ in range(5)] == [repr(model([1, 2])) for _ in range(5)]


def test_shared_weights_stay_shared(tmp_path):
    layer = Layer(2, 2)
    layer.neurons[1].w = layer.neurons[0].w
    save(layer, tmp_path / "m.json")
    first, second = load(tmp_path / "m.json").neurons
    assert first.w == second.w


def test_your_own_module_loads_into_one_you_build(tmp_path):
    class Own(Module):
        def __init__(self, *shape):
            self.layer, self.scale = Layer(*shape), Value(1, "s", parameter=True)

    model, path = Own(2, 2), tmp_path / "m.json"
    save(model, path)
    assert state(load(path, into=Own(2, 2))) == state(model)
    with pytest.raises(ValueError, match=r"Own.*into="):
        load(path)
    with pytest.raises(ValueError, match="other layers"):
        load(path, into=Own(1, 3))


def test_a_failed_save_spares_the_good_file(tmp_path, monkeypatch):
    model, path = Neuron(1), tmp_path / "m.json"
    save(model, path)
    good = path.read_bytes()

    def fill_the_disk(file, content):
        file.write_text("{")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="space"):
        save(Neuron(2), path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (good, [path])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[1, 2]", "not a gradwalk model"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2.*newer"),
        (lambda text: text.replace("0.125", "NaN"), "finite"),
        (lambda text: text.replace('"tanh"', '"tanhh"'), "unknown activation"),
        (lambda text: "[" * 100_000, "damaged"),
    ],
)
def test_a_bad_file_gets_a_message(tmp_path, edit, message):
    (tmp_path / "m.json").write_text(edit(VERSION_1.read_text()))
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "m.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows_opens(tmp_path, encoding):
    (tmp_path / "m.json").write_text(VERSION_1.read_text(), encoding, newline="\r\n")
    assert state(load(tmp_path / "m.json")) == state(load(VERSION_1))


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(max_examples=400)
@given(
    st.integers(0, 200),
    st.sampled_from([..., None, True, -1, 3, 0.5, 10**400, "x", "MLP", [], {}, [0]]),
)
def test_any_damage_gives_a_working_model_or_a_message(tmp_path_factory, place, junk):
    document, path = json.loads(VERSION_1.read_text()), tmp_path_factory.getbasetemp() / "fuzz.json"
    spots = list(places(document))
    holder, key = spots[place % len(spots)]
    if junk is ...:
        del holder[key]
    else:
        holder[key] = junk
    path.write_text(json.dumps(document))
    try:
        model = load(path)
    except ValueError as error:
        assert "fuzz.json" in str(error)
    else:
        assert 0 <= model([1, 2]).data <= 1


@pytest.mark.parametrize(
    "other", [{"k": [[0, 0]], "q": [[0, 0]]}, {"q": [[0], [0]], "k": [[0, 0]]}]
)
def test_weights_never_load_into_other_places(tmp_path, other):
    class Own(Module):
        def __init__(self, matrices):
            self.matrices = {k: [list(map(Value, row)) for row in m] for k, m in matrices.items()}

    save(Own({"q": [[1, 2]], "k": [[3, 4]]}), tmp_path / "m.json")
    with pytest.raises(ValueError, match="another order"):
        load(tmp_path / "m.json", into=Own(other))
