"""These are the compiled engine's back ends. Nothing here is needed to understand backprop.

`recording` runs a model on tracers, which builds the `nodes` of one sample: ops of one or two
operands, and matrix products. `program` holds the result. Three back ends run a program: `numpy`,
`numba`, and `javascript` for the training page. Each takes its derivatives from the op table. The
first two share the training loop in `descent`, and the weights' arrangement in `memory`.
"""
