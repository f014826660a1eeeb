"""Plots of a training run, its replay, and `diagnose`."""
