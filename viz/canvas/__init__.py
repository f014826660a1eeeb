"""Shapes and text at fixed places: scenes, fonts, and the layout that puts them there."""
