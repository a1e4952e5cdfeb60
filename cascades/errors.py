"""The one exception that reaches users."""


class LiveRecogError(Exception):
    """Something the user can put right. The message is one line: the cause, then the remedy."""
