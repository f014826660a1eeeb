"""`draw` and `explain`, for any graph. `record` takes the one pass that the rest is made from."""
