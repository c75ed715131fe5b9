"""Works out which files a translation unit includes, exactly as its compiler would, but far sooner.

A compiler preprocesses the same headers again for every unit. This package reads only the directives, and
remembers what each stretch of them did, so that most units need hardly any interpreting.

**Segments.** A file's directives are cut into segments. One begins at the start of the file or after an
include, and runs up to and including the next includes that are taken. Nothing outside a segment can change a
macro while it runs.

**Effects.** What a segment does depends only on the macros that it reads. Interpreting it gives its effect:
the macros that it writes, the includes that it takes, and the segment that comes next. For example,

    #ifdef _WIN32
    #define SEPARATOR ';'
    #else
    #define SEPARATOR ':'
    #include <unistd.h>
    #endif

reads only `_WIN32`. While that is undefined, its effect is to set `SEPARATOR` and include `<unistd.h>`.

**Replay.** The effect is stored under the values that were read. When any unit comes to that segment with the
same values, the effect is replayed: one lookup and one update, however many directives the segment has. This
is sound because of one invariant: *all that can decide a directive is read through the macro table*. So the
include path, the compiler's traits and `#pragma once` are kept there too, under names that no source can
spell. An effect holds its includes as they are spelled, so that units with different include paths share it.

**Questions to the compiler.** The compiler is run once for each distinct set of flags, on a small probe file,
to learn its predefined macros and its own include folders. Only it can answer `__has_builtin(x)` and the
like. The first time that a unit meets such a question, the answer is supposed to be 0. All the unit's
questions are then asked in one run, and the unit is read again, until a reading has supposed nothing.

**Fallback.** Nothing is guessed. The interpreter raises `UndecidableError` if the compiler is not GCC or
Clang or a flag is not understood, if the result depends on something like `__LINE__` or on a point where
compilers differ, or if the unit is in error. The message is the unit's *fallback reason*, and the caller then
has the real compiler preprocess that unit.

To read the code, start with `replay`, which takes a unit through the `machine`. That calls
`segment_interpreter` for each effect that it has not seen, and `header_search` for the effect's includes.
"""

from incgraph.preprocess.interpreter.session import BatchOfUnits, Session, interpret

__all__ = ["BatchOfUnits", "Session", "interpret"]
