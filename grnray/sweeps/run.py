"""A sweep from start to end: check every run, reuse those that are finished, and do the rest."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from grnray.errors import InputError
from grnray.inputs.readers.settings import gather
from grnray.run.place import check_place
from grnray.runtime.cluster.child import drive
from grnray.runtime.cluster.presence import has_ray
from grnray.runtime.cluster.signals import sigterm_as_interrupt
from grnray.runtime.progress import Progress
from grnray.storage.location import Location, Source
from grnray.sweeps import folder as sweep_folder
from grnray.sweeps.dispatch import Dispatch
from grnray.sweeps.inbox import open_inbox
from grnray.sweeps.outcomes import (
    is_finished,
    keep_held_out,
    reuse,
    save,
    scored,
)
from grnray.sweeps.peers.external import ExternalMethod
from grnray.sweeps.peers.task import require_packages
from grnray.sweeps.runs import Run, list_runs
from grnray.sweeps.setups import blaming
from grnray.sweeps.shelf import Shelf
from grnray.sweeps.spec import read_spec
from grnray.sweeps.survey import Survey, read_and_survey
from grnray.sweeps.table import Row, Table, labels_of
from grnray.sweeps.workers import Workers

_ALONE_SECONDS = 3.0
"""For so long the driver checks the data itself, and so refuses bad input before Ray is up."""


def sweep(
    spec: Source,
    output: Source,
    *,
    seeds: int | None = None,
    assignments: Sequence[str] = (),
    datasets: Sequence[str] = (),
    variants: Sequence[str] = (),
    methods: Sequence[str] = (),
    data_from: str | None = None,
    workers: int | None = None,
    serial: bool = False,
    address: str | None = None,
    dry_run: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
) -> pd.DataFrame:
    """Run a spec, and return the rows of `results.tsv`. The keywords are `grnray sweep`'s options.

    A run that fails has the `status` "failed" and an `error`, and the others carry on. With
    `dry_run`, the rows only name the runs.
    """
    planned = partial(Sweep, spec, seeds, assignments, datasets, variants, data_from, methods)
    if dry_run:
        (whole := planned()).check_without_downloads()
        return pd.DataFrame(map(labels_of, whole.runs))
    work = partial(_results, planned, output, workers, serial, address, overwrite, Progress(quiet))
    return work() if serial else drive(work)


def _results(planned: Callable[[], "Sweep"], *how: Any) -> pd.DataFrame:
    return planned().run(*how).results()


class Sweep:
    """The runs of a spec. Inputs are read when they are needed, so memory holds only a few."""

    def __init__(
        self,
        spec: Source,
        seeds: int | None = None,
        assignments: Sequence[str] = (),
        datasets: Sequence[str] = (),
        variants: Sequence[str] = (),
        data_from: str | None = None,
        methods: Sequence[str] = (),
    ) -> None:
        self.spec = read_spec(spec, seeds)
        self.runs = list_runs(self.spec, assignments, datasets, variants, methods)
        self.external = self._read_external()
        self.shelf = Shelf(self.spec, self.external, data_from)
        self._surveys: dict[object, Survey] = {}
        # Of a part of the spec only --set is judged: the runs that are left out may read the rest.
        self._judged = gather(None, assignments) if datasets or variants or methods else None

    def _read_external(self) -> dict[str, ExternalMethod]:
        files = (Location(entry.gold).local for entry in self.spec.datasets if entry.gold)
        gold: set[Path] = {file.resolve() for file in files if file}
        found = {}
        for one in self.spec.external:
            runs = [(run.case.name, run.settings.seed) for run in self.runs if run.peer == one.name]
            if runs:
                with blaming(f"Method '{one.name}'"):
                    found[one.name] = ExternalMethod(one, runs, gold)
        return found

    def check_without_downloads(self) -> None:
        """Read each data set that needs no download, under each variant."""
        require_packages({run.method for run in self.runs})
        for run in (runs := _one_per_setup(self.runs)):
            if not (run.case.public or run.case.entry.organism):
                with blaming(str(run)):
                    self._surveys[run.setup] = Survey.of(run, self.shelf.plan(run))
        self._require_effects(runs)

    def check(
        self, output: "Source | None", overwrite: bool = False, workers: Workers | None = None
    ) -> list[Run]:
        """Read every input and look at every folder. Return the runs that are still to do.

        If that takes long, the `workers` help. What a further seed draws is left to its run, unless
        that has a folder.
        """
        if output is not None:
            sweep_folder.check(output, overwrite)

        def begun(run: Run) -> Location | None:
            folder = None if output is None else Location(output) / run.folder
            return folder if folder and folder.exists() else None

        pending, alone_until = [], time.monotonic() + (0 if has_ray() else _ALONE_SECONDS)
        for run in self.runs:
            if workers and time.monotonic() >= alone_until:
                new = [one for one in _one_per_setup(self.runs) if one.setup not in self._surveys]
                self._survey_on(workers, [one for one in new if not begun(one)])
                workers = None
            with blaming(str(run)):
                if run.setup not in self._surveys:
                    self._surveys[run.setup] = Survey.of(run, self.shelf.plan(run))
                if not (
                    (folder := begun(run)) and is_finished(folder, self.shelf.work(run), overwrite)
                ):
                    pending.append(run)
        self._require_effects(self.runs)
        return pending

    def _survey_on(self, workers: Workers, runs: list[Run]) -> None:
        """What fails there is left to the driver, which reads it or says what is wrong."""
        carried = ((run, files) for run in runs if (files := self.shelf.carried(run)))
        if first := next(carried, None):
            workers.start(workers.cpus)  # a long run may need more than the surveys get
            work = ((one[0], partial(read_and_survey, *one)) for one in chain([first], carried))
            for run, survey in workers.as_completed(work, workers.at_once(self._surveys.values())):
                if isinstance(survey, Survey):
                    self._surveys[run.setup] = survey

    def _require_effects(self, runs: list[Run]) -> None:
        """Refuse a setting that the data leave without an effect in every run that is given it."""
        idle = self._idle()
        reasons = {key: why for its in idle.values() for key, why in its.items()}
        for key, why in reasons.items():
            given = [run for run in runs if gather(run.settings).get(key, "auto") != "auto"]
            used = any(key not in idle.get(run.setup, ()) for run in given)
            if not used and (self._judged is None or key in self._judged):
                raise InputError(f"{key} has no effect on any run. {why}")

    def _idle(self) -> dict[object, Mapping[str, str]]:
        return {setup: survey.idle for setup, survey in self._surveys.items()}

    @sigterm_as_interrupt()
    def run(
        self,
        output: Source,
        workers: int | None,
        serial: bool,
        address: str | None,
        overwrite: bool,
        progress: Progress,
    ) -> Table:
        check_place(workers, serial, address)
        require_packages({run.method for run in self.runs})
        with nullcontext() if serial else Workers(workers, address) as on_ray:
            pending = self.check(output, overwrite, on_ray)
            table = Table(self.spec, self.runs, self._idle())
            public = (run.case.public for run in self.runs)
            for credit in dict.fromkeys(one.credit for one in public if one):
                progress.say(f"Data: {credit}.")
            with sweep_folder.claim(output, overwrite) as folder, closing(progress):
                reused = self._reuse(folder, set(pending), table, progress)
                progress.say(f"{len(self.runs):,} runs: {reused:,} are finished and reused.")
                self._complete(folder, table, on_ray, progress)
                sweep_folder.write_summaries(folder, table.files(), overwrite)
        return table

    def _complete(
        self, folder: Location, table: Table, workers: Workers | None, progress: Progress
    ) -> None:
        """Do the runs that the table lacks. Ray ends before its tasks' inbox goes."""
        runs, ends = [run for run in self.runs if run not in table], []
        with (
            open_inbox(folder) as inbox,
            workers or nullcontext(),
            closing(Dispatch(self.shelf, self._surveys, folder, inbox, workers).of(runs)) as ended,
        ):
            for run, outcome in ended:
                row = save(folder / run.folder, outcome, bool(run.peer), inbox)
                _record(table, run, row, progress)
                ends.append(time.monotonic())
                progress.show("Sweep", len(ends), len(runs), _time_left(ends, len(runs)))

    def _reuse(self, folder: Location, pending: set[Run], table: Table, progress: Progress) -> int:
        """Score the finished runs afresh, for the gold standard is no part of a run."""
        reused = 0
        for run in self.runs:
            if run not in pending:
                try:
                    work, scoring, report = self.shelf.order(run)
                    result = reuse(folder / run.folder, work, progress.say, report)
                except InputError:
                    progress.say(f"{run}: its result is damaged, so it is run again.")
                else:
                    _record(table, run, scored(scoring, result), progress)
                    keep_held_out(folder / run.folder, scoring.held_out)
                    reused += 1
        return reused


def _time_left(ends: list[float], total: int) -> float | None:
    """From the pace since the first run ended, which leaves out starting and compiling."""
    if len(ends) < max(3, total / 20):
        return None
    return (ends[-1] - ends[0]) / (len(ends) - 1) * (total - len(ends))


def _one_per_setup(runs: list[Run]) -> list[Run]:
    """Those with its first seed."""
    firsts: dict[object, Run] = {}
    for run in runs:
        firsts.setdefault(run.setup, run)
    return list(firsts.values())


def _record(table: Table, run: Run, row: Row | Exception, progress: Progress) -> None:
    if isinstance(row, Exception):
        table.add_failure(run, row)
        progress.say(f"Failed: {run}: {row}")
    else:
        table.add(run, row)
