"""These are the functions that written code may call, and that `math` or NumPy lacks.

None of them is a derivative: those all come from the op tables.
"""

# Code with no arrays has these in place of those below.
FOR_NUMBERS = {
    "sigmoid": """
def sigmoid(z):
    return math.exp(min(z, 0)) / (1 + math.exp(-abs(z)))  # 1 / (1 + exp(-z)), with no overflow
""",
    "softplus": """
def softplus(z):
    return max(z, 0) + math.log1p(math.exp(-abs(z)))
""",
    "relu": """
def relu(z):
    return max(z, 0.0)
""",
    "ratio": """
def ratio(a, b):
    return a / b if a else 0.0
""",
}

HELPERS = {
    "checked": """
def checked(**inputs):
    sizes = {}  # a letter is any size, but the same one throughout
    for name, (given, *shape) in inputs.items():
        given = np.asarray(given, float)
        if given.ndim == len(shape):
            pairs = zip(shape, given.shape)
            shape = [sizes.setdefault(s, n) if isinstance(s, str) else s for s, n in pairs]
        if given.shape != tuple(shape):
            raise ValueError(
                f"these gradients need {name} of shape {tuple(shape)}, not {given.shape}: "
                "derive them again, with values of your shapes"
            )
        yield given
""",
    "check_targets": """
def check_targets(y):
    if np.any(y < 0) or not np.allclose(np.sum(y, axis=-1), 1):
        raise ValueError("a target is not one of the classes, nor a distribution over them")
""",
    "sigmoid": """
def sigmoid(z):
    return np.exp(-np.logaddexp(0, -z))  # 1 / (1 + exp(-z)), with no overflow
""",
    "softplus": """
def softplus(z):
    return np.logaddexp(0, z)
""",
    "relu": """
def relu(z):
    return np.maximum(z, 0.0)
""",
    "softmax": """
def softmax(z):
    e = np.exp(z - z.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)
""",
    "ratio": """
def ratio(a, b):
    return a / np.where(a == 0, 1, b)  # a / b, where 0 / 0 is 0
""",
    "mse": """
def mse(p, y):
    return np.mean((p - y) ** 2)
""",
    "half_squared_error": """
def half_squared_error(p, y):
    return np.sum((p - y) ** 2) / 2
""",
    "binary_cross_entropy": """
def binary_cross_entropy(p, y):
    p, q = np.where(y > 0, p, 1), np.where(y < 1, 1 - p, 1)  # 0 ln 0 is 0
    return -np.mean(y * np.log(p) + (1 - y) * np.log(q))
""",
    "cross_entropy": """
def cross_entropy(p, y):
    return -np.mean(np.sum(y * np.log(np.where(y > 0, p, 1)), axis=-1))  # 0 ln 0 is 0
""",
    "l1_penalty": """
def l1_penalty(*arrays):
    return np.sum([np.sum(abs(a)) for a in arrays])
""",
    "l2_penalty": """
def l2_penalty(*arrays):
    return np.sum([np.sum(a**2) for a in arrays])
""",
    "winners": """
def winners(a, largest, axis=None):
    wins = a == (largest[:, None] if axis == 1 and largest.ndim == 1 else largest)
    return wins / wins.sum(axis=axis, keepdims=True)  # entries that tie share the 1
""",
    "scatter": """
def scatter(part, like, index):
    whole = np.zeros_like(like)
    np.add.at(whole, index, part)
    return whole
""",
    "convolve": """
def convolve(x, kernel, stride, padding):
    pads = np.broadcast_to(padding, x.ndim)
    x = np.pad(x, [(max(p, 0), max(p, 0)) for p in pads])
    x = x[tuple(np.s_[-p:p] if p < 0 else np.s_[:] for p in pads)]
    windows = np.lib.stride_tricks.sliding_window_view(x, kernel.shape)
    windows = windows[tuple(np.s_[::s] for s in np.broadcast_to(stride, x.ndim))]
    return np.tensordot(windows, kernel, x.ndim)
""",
    "dilate": """
def dilate(g, stride, shape):
    spread = np.zeros(shape)
    spread[tuple(np.s_[::s] for s in np.broadcast_to(stride, g.ndim))] = g
    return spread
""",
    "max_pool": """
def max_pool(x, size):
    size = np.broadcast_to(size, x.ndim)
    windows = np.lib.stride_tricks.sliding_window_view(x, size)
    windows = windows[tuple(np.s_[::s] for s in size)]
    return windows.max(axis=(-2, -1) if x.ndim == 2 else -1)
""",
    "upsample": """
def upsample(g, size, shape):
    copies = np.kron(g, np.ones(np.broadcast_to(size, g.ndim)))
    return np.pad(copies, [(0, rest) for rest in np.subtract(shape, copies.shape)])
""",
    "is_max": """
def is_max(x, size):
    size, mask = np.broadcast_to(size, x.ndim), np.zeros_like(x)
    for place in np.ndindex(*(x.shape // size)):
        window = tuple(np.s_[i * s : (i + 1) * s] for i, s in zip(place, size))
        mask[window].flat[x[window].argmax()] = 1
    return mask
""",
}
