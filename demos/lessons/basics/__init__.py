"""These lessons go from a slope to a net that learns XOR."""
