"""The one error that intake raises."""


class IntakeError(ValueError):
    """A file cannot be read as a table. The message names the file and the cause."""
