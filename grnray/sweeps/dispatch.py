"""Where each of a sweep's runs is done: in the driver, on all the workers, or as one task."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from grnray.errors import InputError
from grnray.run.cost import affordable
from grnray.storage.location import Location
from grnray.sweeps.inbox import Inbox
from grnray.sweeps.orders import Order
from grnray.sweeps.outcomes import Outcome, attempt, attempt_resumably, read_and_attempt
from grnray.sweeps.runs import Run
from grnray.sweeps.shelf import Shelf
from grnray.sweeps.spreading import LONG_SECONDS, Length, spreads_first
from grnray.sweeps.survey import Survey
from grnray.sweeps.workers import Workers


@dataclass(frozen=True, eq=False)
class Dispatch:
    shelf: Shelf
    surveys: Mapping[object, Survey]
    """By `Run.setup`."""
    folder: Location
    inbox: Inbox | None
    workers: Workers | None
    """None for a serial sweep."""

    def of(self, runs: list[Run]) -> Generator[tuple[Run, Outcome], None, None]:
        """Yield each run with what came of it, as the runs end."""
        if not ((workers := self.workers) and runs):
            yield from ((run, self._serially(run)) for run in runs)
            return
        waiting = sorted(runs, key=self._length, reverse=True)
        cores = at_once = workers.at_once(self.surveys[run.setup] for run in runs)

        def spreads(cores: int) -> bool:
            return spreads_first([self._length(run) for run in waiting], cores)

        if workers.local and workers.cpus and spreads(workers.cpus):
            with suppress(InputError):  # the run itself will say that it does not fit
                longest = self.shelf.plan(waiting[0])
                cores = affordable(longest.study, longest.settings, workers.cpus)
        while spreads(workers.start(cores)):
            yield (run := waiting.pop(0)), self._resumably(run, cores)
        left = set(waiting)
        yield from self._as_tasks([run for run in runs if run in left], workers, at_once)

    def _serially(self, run: Run) -> Outcome:
        if self._length(run).alone > LONG_SECONDS:
            return self._resumably(run, None)
        order = self._drawn(run)
        return order if isinstance(order, InputError) else attempt(self.inbox, order)

    def _resumably(self, run: Run, cores: int | None) -> Outcome:
        if isinstance(order := self._drawn(run), InputError):
            return order
        return attempt_resumably(order, self.folder / run.folder, cores, serial=not self.workers)

    def _as_tasks(
        self, runs: list[Run], workers: Workers, at_once: int | None
    ) -> Iterator[tuple[Run, Outcome]]:
        """A task reads its own data if they can travel. Where it fails to, the driver tries."""
        unusable: list[tuple[Run, Outcome]] = []

        def work(runs: list[Run], tasks_read: bool) -> Iterator[tuple[Run, Callable[[], Any]]]:
            for run in runs:
                if tasks_read and (files := self.shelf.carried(run)):
                    yield run, partial(read_and_attempt, self.inbox, self.shelf.brief(run), files)
                elif isinstance(order := self._drawn(run), InputError):
                    unusable.append((run, order))
                else:
                    yield run, partial(attempt, self.inbox, order)

        unread = []
        for run, outcome in workers.as_completed(work(runs, True), at_once):
            if outcome is None:
                unread.append(run)
            else:
                yield run, outcome
        yield from workers.as_completed(work(unread, False), at_once)
        yield from unusable

    def _drawn(self, run: Run) -> Order | InputError:
        """What one seed draws may be unusable, and that costs only its run."""
        try:
            return self.shelf.order(run)
        except InputError as error:
            return error

    def _length(self, run: Run) -> Length:
        return self.surveys[run.setup].length
