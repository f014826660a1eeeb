"""`derive` gives gradients as formulas and as code, composed from the rules in the op tables."""
