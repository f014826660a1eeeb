"""Every colour in every picture. The hues are Okabe and Ito's, which suit colour-blind readers."""

INK = "#1b2430"
MUTED = "#5d6876"
LINE = "#98a2ae"
FAINT = "#d9dee4"
PANEL = "#f4f6f8"
PAPER = "#ffffff"

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
VERMILION = "#d55e00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY, "#8c7a00", INK)

# Text needs darker shades than lines do.
VALUE = "#005c91"
GRADIENT = "#b04400"
LOCAL = "#00704f"
ALARM = "#b3123c"

POSITIVE, NEGATIVE = BLUE, VERMILION
FOCUS_FILL, ALARM_FILL = "#ffe9c2", "#fde3e9"
FILLS = {"input": "#e3f1fb", "parameter": "#f7e8f1", "result": PAPER, "output": "#e8ebef"}
