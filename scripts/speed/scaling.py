"""The driver's costs on real Ray, and from them the calculated time on more cores than there are.

The calculation deals out the recorded pieces as the back end does. A stage lasts until its last
piece ends, or as long as the driver was busy in it if that is longer. The rest of the driver's CPU
time is added. It knows of no network, and of no time for starting workers.
"""

import heapq
import json
import math
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

import grnray
from grnray.runtime.cluster.presence import dedicated
from grnray.runtime.cluster.session import session
from grnray.runtime.islands import ISLANDS_PER_ARCHIVE
from grnray.sweeps.inbox import Inbox
from scripts.speed.commands import Spent, python
from scripts.speed.jobs import DREAM4, Rows, simulated

_IDLE_SECONDS = 10


class Recording(NamedTuple):
    spent: Spent
    costs: dict[str, Any]
    """As `recorded` writes them."""
    timings: dict[str, Any]
    """From `run.json`."""

    @classmethod
    def of(cls, out: Path, *arguments: object) -> "Recording":
        file = out.with_suffix(".json")
        spent = python("scripts.speed.recorded", file, "infer", *arguments, "-o", out)
        timings = json.loads((out / "run.json").read_text())["timings"]
        return cls(spent, json.loads(file.read_text()), timings)

    @property
    def work(self) -> float:
        return sum(piece[-1] for stage in self.costs["stages"] for piece in stage["pieces"])

    def total(self, key: str) -> float:
        return sum(stage[key] for stage in self.timings["stages"])

    def calculated(self, cores: int) -> float:
        """The whole command's seconds, on a Ray that is up and has a core for the driver too."""
        seconds = self.costs["driver"] - self.costs["ray_start"]
        for stage in self.costs["stages"]:
            seconds += max(0.0, _stage_seconds(stage["pieces"], cores) - stage["driver"])
        return seconds


def _stage_seconds(pieces: Sequence[Any], cores: int) -> float:
    phases = defaultdict(list)
    for step, where, seconds in sorted(pieces):
        phases[step, where[-1] if step in ("evolve", "absorb", "agree") else 0].append(seconds)
    ends, total = [0.0] * cores, 0.0
    for seconds in phases.pop(("map", 0), ()):
        heapq.heapreplace(ends, ends[0] + seconds)
    for (step, _), each in phases.items():
        actors = math.ceil(cores / ISLANDS_PER_ARCHIVE) if step == "absorb" else cores
        share = math.ceil(len(each) / actors)
        total += max(sum(each[first : first + share]) for first in range(0, len(each), share))
    return total + max(ends)


def workers(data: Path) -> Rows:
    """The calculation from a run on one worker, beside the clock. Neither has Ray's start."""
    with simulated(genes=600, regulators=100, series=10, times=21) as arguments:
        folder = Path(str(arguments[0])).parent
        runs = {n: Recording.of(folder / f"on-{n}", *arguments, "--workers", n) for n in (1, 2)}
    return [
        {
            "workers": count,
            "measured": run.spent.wall - run.timings["start_seconds"],
            "calculated": runs[1].calculated(count),
        }
        for count, run in runs.items()
    ]


def sweeps(data: Path) -> Rows:
    """The driver's CPU time for each further run of DREAM4 100, on a Ray that is up.

    Ray's threads in the driver also use some while nothing happens. That does not grow with the
    runs that end in a second, so it is measured apart and taken off.
    """
    few, many = 2, 42

    def sweep(table: str, runs: int, reports: bool, files: bool) -> tuple[float, float, float]:
        """The runs differ in the seed, or else each has a data set of its own to read."""
        series = data / table
        gold = series.with_name(series.name.replace("timeseries", "goldstandard"))
        with tempfile.TemporaryDirectory() as folder:
            names = range(runs if files else 1)
            entries = ", ".join(
                f"{{ name = '{n}', data = '{series}', gold = '{gold}' }}" for n in names
            )
            text = f"reports = {str(reports).lower()}\ndatasets = [{entries}]"
            (spec := Path(folder, "spec.toml")).write_text(text)
            cpu, wall = time.process_time(), time.monotonic()
            rows = grnray.sweep(spec, Path(folder, "out"), seeds=1 if files else runs, quiet=True)
            return time.process_time() - cpu, time.monotonic() - wall, rows["cpu_seconds"].median()

    def unshared(work: Any, *how: Any, **more: Any) -> Any:
        """The tasks get no inbox."""
        calls = ((run, call.func, call.args) for run, call in work)
        blind = (
            (run, partial(task, *(None if isinstance(one, Inbox) else one for one in given)))
            for run, task, given in calls
        )
        return as_completed(blind, *how, **more)

    def row(shared: bool, **kind: bool) -> dict[str, Any]:
        with patch(f"{as_completed.__module__}.as_completed", as_completed if shared else unshared):
            # The least of three, since a cost that is paid once would flatter the further runs.
            first = min(sweep(DREAM4, few, **kind) for _ in range(3))
            second = sweep(DREAM4, many, **kind)
        cpu, wall, _ = np.subtract(second, first) / (many - few)
        each, run = cpu - idle * wall, second[2]
        measured = {"ms": 1000 * each, "ms of idling": 1000 * idle * wall, "run": run}
        return {**kind, "shared disk": shared, **measured, "cores": run / each}

    with dedicated(), session(few):
        from grnray.runtime.cluster.sweep import as_completed  # only now may Ray be imported

        sweep(DREAM4.replace("100", "10"), 2 * few, True, False)  # for the imports
        began = time.process_time()
        time.sleep(_IDLE_SECONDS)
        idle = (time.process_time() - began) / _IDLE_SECONDS
        kinds = product((True, False), (False, True))
        rows = [row(shared, reports=reports, files=False) for shared, reports in kinds]
        return [*rows, row(True, reports=False, files=True)]
