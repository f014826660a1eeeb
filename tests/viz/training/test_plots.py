import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from nn import MLP, datasets, fit
from viz import plot_activations, plot_boundary, plot_fit, plot_loss


@pytest.fixture
def ax():
    return Figure().subplots()


def test_loss_curves_are_the_history_and_settings_are_untouched():
    settings = dict(matplotlib.rcParams)
    history = fit(MLP(2, [1], seed=0), *datasets.xor(), epochs=5, validation=datasets.xor())
    ax = plot_loss(history)
    assert [list(line.get_ydata()) for line in ax.lines] == [history.loss, history.val_loss]
    assert dict(matplotlib.rcParams) == settings
    pyplot.close(ax.figure)


@pytest.mark.parametrize(("labels", "level"), [([0, 1], 0.5), ([-1, 1], 0)])
def test_the_boundary_is_where_the_model_changes_its_mind(ax, labels, level):
    model = MLP(2, [1])
    model.layers[0].set_weights([[1, -2]], biases=0)
    assert plot_boundary(model, [[-2, -1], [2, 1.5]], labels, ax, resolution=20) is ax
    x, y = ax.collections[-1].get_paths()[0].vertices.T
    assert len(x) > 5 and x - 2 * y == pytest.approx(level, abs=0.03)


def test_each_of_many_classes_gets_its_own_colour(ax):
    X, y = datasets.blobs(10, classes=10, noise=0)
    model = MLP(2, [10])
    model.layers[0].set_weights(100 * np.array(X))
    pixels = plot_boundary(model, X, y, ax, resolution=30).images[0].get_array().reshape(-1, 3)
    assert (np.unique(pixels, axis=0, return_counts=True)[1] > 40).sum() == 10


def test_a_fitted_curve_and_an_activation(ax):
    model = MLP(1, [1])
    model.layers[0].set_weights([[3]], biases=1)
    x, y = plot_fit(model, *datasets.curve(), ax).lines[-1].get_data()
    assert y == pytest.approx(3 * x + 1)
    z, slope = plot_activations("tanh", Figure().subplots()).lines[1].get_data()
    assert slope == pytest.approx(1 / np.cosh(z) ** 2)
    with pytest.raises(ValueError, match="two inputs"):
        plot_boundary(model, *datasets.curve(), ax)
