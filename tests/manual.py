"""Reads the manual's pages, and replays the terminal sessions that they show."""

import doctest
import os
import re
import shlex
import subprocess
from typing import NamedTuple

from scenario import CHECKOUT, INCGRAPH

# Bytes depend on the machine's standard library, seconds on the run, and a column's width on both.
_MEASURED = re.compile(r"\d+\.\d+|\d{1,3}(,\d{3})+|-{2,}")
_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}


class Step(NamedTuple):
    """A command, and the output that the manual shows for it. `...` there stands for any text."""

    command: str
    output: str = ""


def blocks(page, language):
    """The text of each of a page's code blocks in one language."""
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / page).read_text("utf-8"), re.DOTALL)


def steps(*console_blocks):
    """The `$` lines of console blocks, each with the lines below it."""
    found = re.findall(r"^\$ (.*)\n((?:(?!\$).*\n)*)", "".join(console_blocks), re.MULTILINE)
    return [Step(*step) for step in found]


def replay(session, folder):
    """Runs the steps in one shell, and asserts that each prints what is shown.

    A command must succeed unless the next one shows its status. Sizes and times may differ.
    """
    script = [f'incgraph() {{ {shlex.join(INCGRAPH)} "$@"; }}']
    for step in session:
        # Ends the output with the status between NULs, and leaves the status in `$?` for the next command.
        script += [step.command, r'status=$?; printf "\0%s\0" $status; (exit $status)']
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)], cwd=folder, env=os.environ | _GIT, capture_output=True, text=True
    )
    results = re.findall(r"([^\0]*)\0(\d+)\0", done.stdout)
    following = [step.command for step in session[1:]] + [None]
    for step, (printed, status), next_command in zip(session, results, following, strict=True):
        assert status == "0" or next_command == "echo $?", f"$ {step.command}\n{printed}{done.stderr}"
        assert _matches(step.output, printed), f"$ {step.command}\n{printed}"


def _matches(shown, printed):
    shown, printed = _MEASURED.sub("N", shown), _MEASURED.sub("N", printed)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, flags)
