"""What each kind of fault is called, and the sentence for it. None of them gives the code away."""

CAUSES = {
    "= for +=": (
        "The backward rule of {op} sets a gradient with = where it should add to it with +=, so a "
        "node that is used twice keeps only one of its contributions."
    ),
    "missing upstream factor": (
        "The backward rule of {op} passes on its local derivative alone. The chain rule multiplies "
        "that by the upstream gradient, which arrives from the op's result."
    ),
    "wrong upstream factor": (
        "The backward rule of {op} does not multiply its local derivative by the upstream "
        "gradient, which is the gradient of the op's result."
    ),
    "wrong sign": "The backward rule of {op} subtracts its contribution, where it should add it.",
    "gradient is a node": (
        "The backward rule of {op} computes with a node where it means that node's number, so the "
        "gradient becomes a node too."
    ),
    "order of a set": (
        "The gradients change from run to run. A set has no order, so it can give neither the "
        "topological order nor which operand is which."
    ),
    "wrong local derivative": "The local derivative of {op} is wrong: differentiate it on paper.",
    "swapped operands": "The operands of {op} are swapped: each gets what belongs to the other.",
    "wrong value": "The forward computation of {op} is wrong, before any gradient is involved.",
    "changed operand": "{op} changes one of its operands, where it should make a new node.",
    "wrong order": (
        "The topological order is wrong or missing. backward() must reach every node, and a node "
        "may pass its gradient on only after every node that uses it has."
    ),
    "unlinked operand": (
        "The result of {op} does not remember an operand, so that operand is missing from the "
        "topological order and never passes its gradient on. Or else its rule is stored on the "
        "operand, and not on the result."
    ),
    "node visited twice": (
        "A node is visited twice, so it passes some of its gradient on twice. In "
        "a topological order each node comes once."
    ),
    "equal nodes confused": (
        "Two nodes that hold the same number are taken for one node, so one of them is skipped."
    ),
    "output gradient not 1": (
        "The output's gradient is not set to 1. backward() must start from the fact that the "
        "output changes exactly as fast as itself, and set no other gradient."
    ),
    "state between passes": (
        "After its leaves' gradients are zeroed, a second graph gets wrong ones, so no training "
        "loop can work. Something is kept from the first backward(), such as a list or a set that "
        "is a default argument or a global."
    ),
    "gradient does not start at 0": "A new node's gradient must be 0, since contributions add up.",
    "rule called, not stored": (
        "The backward rule of {op} is called during the forward pass, when there is no gradient "
        "yet. It should be stored, for backward() to call later."
    ),
    "no gradient": (
        "No gradient gets through {op}: its backward rule is missing, or is not stored on the "
        "result, or backward() never runs it."
    ),
    "plain number not wrapped": (
        "{op} treats a plain number as if it were a node. The number must be wrapped in one first."
    ),
    "missing reflected operator": (
        "With a plain number on the left, Python asks the node for the reflected operator {op}, "
        "which is missing."
    ),
    "reversed reflected operator": (
        "The reflected operator {op} has its operands reversed. Python calls it when the node is "
        "the right operand, so the plain number comes first."
    ),
    "crash": "The engine raised an error in {op}.",
    "endless loop": "{op} did not finish in time, so it probably loops for ever.",
    "nothing to check": "{op}",
}
