"""Messages and progress on standard error: bars in a terminal, occasional lines in a log."""

import sys
import time
from contextlib import suppress
from typing import Any

_LOG_EVERY = 20.0


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


class Progress:
    """Shows one stage at a time."""

    def __init__(self, quiet: bool = False, messages: bool = True) -> None:
        self._quiet, self._messages = quiet, messages
        self._bar: Any = None
        self._logged = time.monotonic()

    def bars_only(self) -> "Progress":
        """For a run within a larger job, whose notes and finished stages would flood the screen."""
        return Progress(self._quiet, messages=False)

    def say(self, message: str) -> None:
        if self._messages and not self._quiet:
            _tell(message)

    def show(self, stage: str, done: int, total: int, seconds_left: float | None) -> None:
        if self._quiet or sys.stderr is None or sys.stderr.closed:
            return
        left = "" if seconds_left is None else f", about {duration(seconds_left)} left"
        if sys.stderr.isatty():
            self._bar = self._bar or _start_bar()
            self._bar.update(0, description=stage + left, completed=done, total=total)
        elif time.monotonic() - self._logged >= _LOG_EVERY:
            self._logged = time.monotonic()
            line = f"{stage}: {done / total:.0%} ({done:,} of {total:,} pieces){left}"
            _tell(line)

    def close(self) -> None:
        """Take the bar away."""
        self._logged = time.monotonic()
        if self._bar:
            self._bar.stop()
            self._bar = None


def _tell(line: str) -> None:
    """A closed standard error does not end the run."""
    if sys.stderr is not None:
        with suppress(OSError, ValueError):
            print(line, file=sys.stderr, flush=True)


def _start_bar() -> Any:
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), "{task.description}"
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True)
    bar.add_task("")
    bar.start()
    return bar
