"""`save` and `load`. `model_file` has the format, and `inventory` lists what a model holds."""

from .model_file import load, save

__all__ = ["load", "save"]
