"""`TooLargeError`. Each limit stands beside the code that it protects."""


class TooLargeError(ValueError):
    """More than a picture can show. The message names a way out."""
