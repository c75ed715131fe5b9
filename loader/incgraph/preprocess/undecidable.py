"""The error with which the macro engine, the `#if` evaluator and the interpreter give up."""


class UndecidableError(Exception):
    """The text is in error, or what it means depends on something that only the compiler knows.

    The interpreter then hands the translation unit to its compiler, and the message is the fallback reason.
    """
