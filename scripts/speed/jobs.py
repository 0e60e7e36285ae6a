"""Whole runs of the default preset."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

import grnray
from grnray.dynamics import timeline
from grnray.inputs.readers.settings import load_settings
from grnray.run import cost
from grnray.run.plan import Plan, make_plan
from scripts.speed.commands import command, infer

Rows = list[dict[str, Any]]
DREAM4 = "dream4/insilico_size100_1_timeseries.tsv"
FORESTS = 20
"""The baseline fits this many genes. Its time is scaled up, as genes cost alike."""


@contextmanager
def simulated(**recipe: float) -> Iterator[list[object]]:
    """The arguments that infer a simulated network."""
    with tempfile.TemporaryDirectory() as folder:
        grnray.simulate(**recipe).write(folder)
        inputs = {"--regulators": "regulators.txt", "--prior": "prior.tsv"}
        files = {flag: Path(folder, name) for flag, name in inputs.items()}
        given = [one for pair in files.items() if pair[1].exists() for one in pair]
        yield [Path(folder, "timeseries.tsv"), *given]


def compile_kernels() -> None:
    """Fill the kernel cache, or the first run of a comparison would pay for that alone."""
    with simulated(genes=100, regulators=20, hidden=0.5, known=0.5) as arguments:
        infer(*arguments, "--quiet")
    with simulated(genes=20) as arguments:
        infer(*arguments, "--quiet")


def whole(data: Path) -> Rows:
    ours = np.median([infer(data / DREAM4, "--serial")[0].cpu for _ in range(3)])
    return _against_forests("DREAM4 100", ours, make_plan(data / DREAM4, grnray.Settings()))


def t_cells(data: Path) -> Rows:
    """All genes of a real experiment, with CollecTRI as the prior."""
    folder, prior = data / "responses/tcell", data / "organisms/human/collectri_human_net.csv"
    table, sheet = folder / "expression.tsv.gz", folder / "samples.tsv"
    ours = infer(table, "--samples", sheet, "--controls", "ctr", "--prior", prior, "--serial")[0]
    settings = load_settings({"data.controls": ["ctr"]})
    plan = make_plan(table, settings, samples=sheet, prior=prior)
    return _against_forests("T cells", ours.cpu, plan)


def _against_forests(work: str, ours: float, plan: Plan) -> Rows:
    """dynGENIE3's recipe: a forest for each gene's change over a step plus its decay."""
    seen = plan.study.observations
    values = timeline.fill_gaps(seen.values, seen)
    after = np.flatnonzero(timeline.steps(seen))
    inputs, began = values[seen.regulators][:, after - 1].T, time.process_time()
    for gene in timeline.evenly(seen.targets, FORESTS):
        forest = RandomForestRegressor(1000, max_features="sqrt", random_state=gene)
        forest.fit(
            inputs, values[gene, after] - values[gene, after - 1] / 2
        ).feature_importances_.sum()
    theirs = (time.process_time() - began) * len(seen.targets) / FORESTS
    return [{"work": work, "ours": ours, "forests": theirs, "ratio": theirs / ours}]


def laptop(data: Path) -> Rows:
    """Seconds by the clock with no options, against `--serial`: the medians of runs in turn."""

    def row(job: str, turns: int, *arguments: object) -> dict[str, Any]:
        runs = [
            [infer(*arguments, "--quiet", *flags)[0].wall for flags in ([], ["--serial"])]
            for _ in range(turns)
        ]
        default, serial = np.median(runs, axis=0)
        return {"job": job, "default": default, "serial": serial, "ratio": default / serial}

    with simulated(genes=1000, regulators=100, series=10, times=21) as arguments:
        return [
            row("DREAM4 10", 3, data / DREAM4.replace("100", "10")),
            row("DREAM4 100", 3, data / DREAM4),
            row("1,000 genes", 1, *arguments),
        ]


def growth(data: Path) -> Rows:
    """CPU seconds of inference, without the start of the process."""

    def seconds(**recipe: int) -> float:
        made = grnray.simulate(**{"genes": 50, "regulators": 50, "series": 5, "times": 21} | recipe)
        began = time.process_time()
        grnray.infer(made.expression, regulators=made.regulators, serial=True, quiet=True)
        return time.process_time() - began

    seconds()  # loads the kernels
    small = seconds()
    pairs = {
        "targets": (small, seconds(genes=500)),
        "points in a series": (small, seconds(times=210)),
        "series, from 5": (small, seconds(series=50)),
        "series, from 20": (seconds(series=20), seconds(series=200)),
    }
    return [
        {"ten times the": name, "small": small, "large": large, "ratio": large / small}
        for name, (small, large) in pairs.items()
    ]


def start(data: Path) -> Rows:
    """Seconds by the clock, with an empty kernel cache and then with a full one."""
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "--help": ["--help"],
            "inspect": ["inspect", data / DREAM4],
            "demo, first time": ["demo", "-o", f"{folder}/cold"],
            "demo, again": ["demo", "-o", f"{folder}/warm"],
        }
        return [
            {"command": name, "seconds": command(*arguments, NUMBA_CACHE_DIR=folder).wall}
            for name, arguments in commands.items()
        ]


def estimates(data: Path) -> Rows:
    """What `--dry-run` says of serial runs, over what they take. Times are in CPU seconds."""

    def row(job: str, table: Any, *options: Any) -> dict[str, Any]:
        inputs = {flag[2:]: file for flag, file in zip(options[::2], options[1::2], strict=True)}
        plan = make_plan(table, grnray.Settings(), **inputs)
        told = cost.estimate(plan.study, plan.settings)
        spent = infer(table, *options, "--serial", "--quiet")[0]
        return {
            "job": job,
            "seconds": spent.cpu,
            "told / taken": cost.pace() * told.cpu_seconds / spent.cpu,
            "MiB": spent.peak / 2**20,
            "told / used": told.bytes_per_process / spent.peak,
        }

    with simulated(genes=300, regulators=40, series=5, times=12, hidden=0.5, known=0.5) as prior:
        return [
            row("DREAM4 10", data / DREAM4.replace("100", "10")),
            row("DREAM4 100", data / DREAM4),
            row("200 series", data / "cases/plenty-of-data/s200.csv"),
            row("300 genes and a prior", *prior),
        ]
