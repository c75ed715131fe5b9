"""The one way in which this package fails."""


class UndecidableError(Exception):
    """What the unit includes cannot be told for sure, or it is in error. Its compiler has the last word."""
