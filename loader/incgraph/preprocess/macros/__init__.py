"""The macro engine: parses definitions, and expands the macros in one line as GCC and Clang do.

It keeps no macros of its own, and asks a `MacroContext` for each name. The interpreter answers with the one
definition in force. The scan answers with each possible definition in turn.
"""

from incgraph.preprocess.macros.definition import SPACED, Macro, Token, lex, parse_macro, spelled
from incgraph.preprocess.macros.expander import Expander, MacroContext

__all__ = ["SPACED", "Expander", "Macro", "MacroContext", "Token", "lex", "parse_macro", "spelled"]
