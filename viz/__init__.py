"""Pictures, walkthroughs, worksheets and plots. Each loads on first use, to keep start-up short."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .diagnosis import diagnose
    from .explanation import explain
    from .graph_picture import draw
    from .network_explanation import explain_network
    from .network_picture import draw_network
    from .picture import side_by_side
    from .plots import plot_activations, plot_boundary, plot_fit, plot_loss, plot_points
    from .problems import exercises
    from .record import TooLargeError
    from .training_replay import replay
    from .worksheets import worksheet

__all__ = [
    "TooLargeError", "diagnose", "draw", "draw_network", "exercises", "explain", "explain_network",
    "plot_activations", "plot_boundary", "plot_fit", "plot_loss", "plot_points", "replay",
    "side_by_side", "worksheet",
]  # fmt: skip

_HOMES = {
    "TooLargeError": "record",
    "diagnose": "diagnosis",
    "draw": "graph_picture",
    "draw_network": "network_picture",
    "exercises": "problems",
    "explain": "explanation",
    "explain_network": "network_explanation",
    "replay": "training_replay",
    "side_by_side": "picture",
    "worksheet": "worksheets",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'viz' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES.get(name, 'plots')}", __name__), name)


def __dir__() -> list[str]:
    return __all__
