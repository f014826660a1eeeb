"""`draw_network` and `explain_network`, for layers in a row."""
