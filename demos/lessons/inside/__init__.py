"""These lessons look inside a net, and end with writing an engine."""
