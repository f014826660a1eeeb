"""These lessons go beyond layers in a row, and beyond backprop."""
