"""This answers the page's questions. A question is data, and nothing in it is ever run."""

from __future__ import annotations

import json
from base64 import b64decode
from collections.abc import Callable

from autograd_core import FormulaError, NumericError, Value

from .formula import FormulaView
from .network import NetworkView
from .table import OwnTable, packed

MAX_QUESTION = 1_500_000  # characters: the largest CSV, in base 64, and the settings


def answer(question: str, function: Callable[..., Value] | None = None) -> str:
    """Answer JSON with JSON: {"answer": …}, or {"error": …} with its place in the formula.

    With a `function`, the formula view shows that in place of a typed formula.
    """
    view = None
    try:
        asked = json.loads(question)
        topic, state, details = asked["topic"], dict(asked["state"]), dict(asked["details"])
        if topic in FormulaView.TOPICS:
            result = getattr(view := FormulaView(state, function), topic)(**details)
        elif topic in NetworkView.TOPICS:
            result = getattr(NetworkView(state), topic)(**details)
        elif topic == "table":
            result = packed(b64decode(details["content"]))
        elif topic == "columns":
            result = OwnTable(state).choices()
        else:
            raise ValueError(f"the lab has no topic {topic!r:.40}")
        return json.dumps({"answer": result, "inputs": view and view.values}, allow_nan=False)
    except FormulaError as error:
        return json.dumps({"error": error.reason, "position": error.position})
    except (ValueError, NumericError) as error:
        words = str(error)
    except Exception as error:  # The user's own function can raise anything.
        words = f"{type(error).__name__}: {error}"
        words = words if function else f"the lab cannot answer this question ({words})"
    return json.dumps({"error": words, "inputs": view and view.values})
