"""`lab`: the lab in a notebook."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from autograd_core import Array, Value, number_of, parse_values

from ..formats.web import asset
from .answers import answer
from .page import lab_page


def _plain(given: Any) -> Any:
    is_array = isinstance(given, Sequence) or getattr(given, "ndim", 0) > 0
    return Array(given).data if is_array else number_of(given)


def lab(f: str | Callable[..., Value] = "", values: Mapping[str, Any] | None = None) -> Any:
    """Make a widget for a formula, or for a function of a Value for each name in `values`."""
    try:
        from anywidget import AnyWidget
        from traitlets import Unicode
    except ImportError:
        raise ImportError(
            'lab needs the extra "notebook": pip install ".[notebook]" in the gradwalk folder'
        ) from None
    numbers = {name: _plain(n) for name, n in (values or {}).items()}
    at = " ".join(f"{name}={n!r}" for name, n in numbers.items())
    if callable(f):
        f(**parse_values(at))  # to fail here, if at all
    elif not isinstance(f, str):
        raise TypeError(f"lab takes a formula or a function, not a {type(f).__name__}")
    shown = f if isinstance(f, str) else f"f({', '.join(numbers)})"
    start = {"formula": shown, "at": at} if f else {}
    function = f if callable(f) else None

    class LabWidget(AnyWidget):  # type: ignore[misc]
        _esm = asset("laboratory/assets/widget.mjs")
        page = Unicode().tag(sync=True)

    widget = LabWidget(page=lab_page("widget", start=start, isFunction=callable(f)))
    widget.on_msg(lambda _, sent, __: widget.send(sent | {"text": answer(sent["text"], function)}))
    return widget
