"""Why the built-in engine stops."""


class Unanswerable(Exception):
    """The built-in engine cannot do this. The message says why, and what can."""
