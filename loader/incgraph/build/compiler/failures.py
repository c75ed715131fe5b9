"""Tells a failure of the machine from a compile error, by a compiler's exit status and messages.

The exit status alone does not show it. When the kernel kills `cc1plus` for its memory, the driver survives,
prints a line about it and exits with 1, just as it does for a syntax error.
"""

import re
import signal

from incgraph.errors import MachineError
from incgraph.files.scratch import FREE_SPACE_ADVICE

_MEMORY_ADVICE = "The machine may be out of memory. Free some, or run fewer jobs at once, and try again."
_CRASH_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGBUS, signal.SIGFPE, signal.SIGTRAP)
# A shell script around a compiler reports a signal as this plus the signal's number.
_SHELL_SIGNAL_BASE = 128

# Lines that may hold any of the user's text: a quoted source line, `#error`, a warning or a note.
_USERS_TEXT = re.compile(r"[\s#]|.*?:\d+(?::\d+)?: (?:error|warning|note): ")
_DISK_FULL = re.compile(
    r": '?(?:No space left on device|Dis[kc] quota exceeded|File too large)'?$"
    r"|(?:error|command): File ?size limit exceeded"
)
_OUT_OF_MEMORY = re.compile(
    r"^virtual memory exhausted|^(?:[\w+.-]+|LLVM ERROR): out of memory"
    r"|^terminate called .*std::bad_alloc|: (?:Cannot allocate memory|Resource temporarily unavailable)$"
    r"|: failed to map segment from shared object$"
)
# GCC gives these the line of the `#include`, as it does a missing header.
_CANNOT_READ = re.compile(
    r": '?(?:Input/output error|Too many open files(?: in system)?|Stale file handle)'?$"
)
# The forms of GCC 8 and later, of earlier GCC, and of Clang.
_CHILD_KILLED = re.compile(
    r"error: (?:unable to execute command: )?(?:Killed|Terminated|Hangup|Interrupt|CPU ?time limit exceeded)"
    r"(?: signal terminated program | \(program |(?:: \d+)?$)"
)
_CHILD_CRASHED = re.compile(r"error: .*(?: signal terminated program | command failed due to signal)")


class CompilerAbortedError(MachineError):
    """The compiler crashed or ran out of time. Other units may well compile on the same machine."""


def check_machine(program: str, status: int, messages: str) -> None:
    """Raises a `MachineError` unless the failed run of `program` is a verdict on its input."""
    lines = [line for line in messages.splitlines() if not _USERS_TEXT.match(line)]

    def reported(pattern: re.Pattern[str]) -> str | None:
        return next((line[:300] for line in lines if pattern.search(line)), None)

    if line := reported(_DISK_FULL):
        raise MachineError(f"{program} could not write its output: {line}\n{FREE_SPACE_ADVICE}")
    if line := reported(_OUT_OF_MEMORY):
        raise MachineError(f"{program} could not finish: {line}\n{_MEMORY_ADVICE}")
    if line := reported(_CANNOT_READ):
        raise MachineError(f"the machine could not give {program} a file: {line}")
    if line := reported(_CHILD_KILLED):
        raise MachineError(f"a part of {program} was killed: {line}\n{_MEMORY_ADVICE}")
    if line := reported(_CHILD_CRASHED):
        raise CompilerAbortedError(f"{program} crashed: {line}")

    ending = _signal_of(status)
    if ending and ending in _CRASH_SIGNALS:
        raise CompilerAbortedError(f"{program} crashed with {ending.name}")
    if ending == signal.SIGKILL:
        raise MachineError(f"{program} was killed by SIGKILL\n{_MEMORY_ADVICE}")
    if ending or status < 0:
        raise MachineError(f"{program} was killed by {ending.name if ending else f'signal {-status}'}")


def _signal_of(status: int) -> signal.Signals | None:
    """The signal that ended a program, or the child of a shell script. None for an ordinary exit."""
    number = -status if status < 0 else status - _SHELL_SIGNAL_BASE
    try:
        return signal.Signals(number)
    except ValueError:
        return None
