"""Decides whether a program can do without a unit's initialiser for the streams of <iostream>.

Up to GCC 12, libstdc++'s <iostream> gives each unit a static object. The first of these to be constructed
starts `std::cout` and its kin for the whole program, and the last to be destroyed flushes them. So an include
that its own unit has no use for may be what lets another unit print before `main`, or after it.

The order of linking is not known, so the rule holds for any order: no initialiser that could run first may
reach a stream, and nor may the destructors that it registers. Whatever cannot be followed may reach one.
Later versions of libstdc++, and libc++, start the streams in the library, and none of this applies.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from incgraph.optimise.prover.assembly.references import UNGUARDED

# The functions and objects of the runtime that are known to use no stream.
_RUNTIME = frozenset({
    "memchr", "memcmp", "memcpy", "memmove", "memset", "strchr", "strcmp", "strlen", "strncmp",
    "malloc", "calloc", "realloc", "free", "getenv", "abort", "atexit", "printf", "puts",
    "_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm",  # Operators new and delete.
    "__cxa_atexit", "__cxa_guard_acquire", "__cxa_guard_release", "__cxa_guard_abort", "__cxa_pure_virtual",
    "__cxa_begin_catch", "__cxa_end_catch", "__cxa_rethrow", "__cxa_throw_bad_array_new_length",
    "__gxx_personality_v0", "_Unwind_Resume", "_ZSt9terminatev", "__assert_fail", "__stack_chk_fail",
    "__dso_handle", "_GLOBAL_OFFSET_TABLE_", "__libc_single_threaded",
    "_ZNSt8ios_base4InitC1Ev", "_ZNSt8ios_base4InitD1Ev",
})  # fmt: skip
# The same for the compiled parts of std::string and the containers. A mangled name gives the length of each
# part, so these match no other class or function.
_CONTAINERS = re.compile(
    r"_ZNK?St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE.+|_ZNSaIcE[CD][12]E.+"
    r"|_ZNK?St8__detail(?:15_List_node_base|20_Prime_rehash_policy).+|_ZSt11_Hash_bytesPKvmm"
    r"|_ZSt(?:18_Rb_tree_(?:in|de)crement|29_Rb_tree_insert_and_rebalance|28_Rb_tree_rebalance_for_erase).+"
    r"|_ZSt(?:17__throw_bad_allocv|28__throw_bad_array_new_lengthv)"
    r"|_ZSt(?:19__throw_logic_error|20__throw_length_error|20__throw_out_of_range)PKc"
    r"|_ZSt24__throw_out_of_range_fmtPKcz|_ZTVN10__cxxabiv1(?:17__class|20__si_class|21__vmi_class)_type_infoE"
)


class CallGraph:
    """What each global symbol of a build names. All its units count as one program."""

    def __init__(self) -> None:
        self.unguarded: defaultdict[str, set[str]] = defaultdict(set)  # By the name of the unit.
        self._named_by: defaultdict[str, set[str]] = defaultdict(set)
        self._harmless: set[str] = set()

    def add(self, unit: str, references: Mapping[str, list[str]]) -> None:
        """A symbol that several units define, as a weak one may be, names all that any of them does."""
        for symbol, names in references.items():
            if symbol == UNGUARDED:
                self.unguarded[unit].update(names)
            else:
                self._named_by[symbol].update(names)
        self._harmless.clear()

    def add_unknown(self, unit: str) -> None:
        """Adds a unit whose code cannot be read, and so may do anything."""
        self.unguarded[unit].add("code that cannot be compiled for the proof")

    def may_use_a_stream(self, symbols: Iterable[str]) -> str | None:
        """Returns what `symbols` reach that is a stream or might use one, or None."""
        queue = sorted(symbols)
        if queue:  # The runtime calls a program's own `operator new` or `malloc` unseen.
            queue += sorted(_RUNTIME & self._named_by.keys())
        seen = set(queue)
        for symbol in queue:
            if symbol in self._named_by:
                further = self._named_by[symbol] - seen - self._harmless
                seen |= further
                queue += sorted(further)
            elif symbol not in _RUNTIME and not _CONTAINERS.fullmatch(symbol):
                return symbol
        self._harmless |= seen
        return None
