"""Progress on stderr: a bar on a terminal, and in a log a line for each step of a long run."""

import sys
import time
from typing import TYPE_CHECKING, Self

from incgraph.views.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 2.0


class ProgressMeter:
    """Pass its `update` as a `Progress`. In a log, it says nothing during the first two seconds."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._started = time.monotonic()
        self._step: str | None = None
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def update(self, step: str, done: int, total: int | None) -> None:
        if self._on_terminal:
            self._draw(step, done, total)
        elif step != self._step and time.monotonic() - self._started > _QUIET_SECONDS:
            self._step = step
            print(f"{printable(step)}…", file=sys.stderr)

    def _draw(self, step: str, done: int, total: int | None) -> None:
        bar = self._bar = self._bar or _start_bar()
        if step != self._step:
            self._step = step
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(printable(step), total=total)
        bar.update(bar.task_ids[0], completed=done, total=total)


def _start_bar() -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.start()
    return bar
