"""The compiled engine. Nothing here is needed to understand backprop.

`recording` notes the ops of one sample, `lowering` breaks the wide ones up, `tape` lays the result
out as instructions, and `kernels` runs those over blocks of rows. `nn.training` uses them.
`javascript` writes the same recording out for the training page, with rules from `tracing`.
"""
