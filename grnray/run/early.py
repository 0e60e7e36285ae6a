"""Start Ray and its workers while a large input is read. A small one is checked first."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from grnray.errors import InputError, RunError
from grnray.inputs.readers.source import is_file
from grnray.machine import granted_cpus, granted_memory
from grnray.run.place import Started, start_ray
from grnray.run.plan import Plan
from grnray.runtime.cluster.presence import is_local
from grnray.runtime.progress import Progress
from grnray.settings import Settings
from grnray.storage.location import Location

LARGE_BYTES = 10_000_000
"""A table of this size takes a second to read, and its run is nearly always worth Ray."""
_BYTES_PER_WORKER = 1 << 30
"""With less memory, the input has to show how many workers fit."""


def is_large(data: Any) -> bool:
    with suppress(OSError, ValueError, InputError):  # the reader explains these
        return is_file(data) and Location(data).size() >= LARGE_BYTES
    return False


@contextmanager
def reading_beside_ray(
    read: Callable[[], Plan],
    settings: Settings,
    workers: int | None,
    address: str | None,
    progress: Progress,
) -> Iterator[tuple[Plan, Started | None]]:
    """A thread reads, since Ray's processes would end with any thread that started them."""
    if local := is_local(address):
        asked, workers = workers, min(workers or granted_cpus(), granted_cpus())
        if not (asked or workers > 1) or granted_memory() < (workers + 2) * _BYTES_PER_WORKER:
            yield read(), None
            return
    planned: Future[Plan] = Future()

    def plan() -> None:
        try:
            planned.set_result(read())
        except BaseException as error:
            planned.set_exception(error)

    threading.Thread(target=plan, daemon=True).start()
    with ExitStack() as held:
        started = None
        try:
            started = start_ray(settings, None, workers, address, progress)
            held.enter_context(started.held)
        except RunError:
            if not local:  # the run may not need it. If it does, it meets this error again
                raise
        yield planned.result(), started
