"""A whole genome on this machine, and its calculated time on many cores."""

import tempfile
from pathlib import Path
from typing import Any

import grnray
from grnray.machine import granted_cpus
from grnray.run import cost
from grnray.run.plan import make_plan
from scripts.speed.scaling import Recording

RECIPE = {"genes": 20_000, "regulators": 1_500, "series": 10, "times": 12}
CORES = (8, 16, 64, 256, 1024)


def genome_with_prior(data: Path) -> list[dict[str, Any]]:
    """Half of the regulators have flat mRNA, and the prior has half of the edges."""
    return genome(data, hidden=0.5, known=0.5)


def genome(data: Path, **recipe: float) -> list[dict[str, Any]]:
    made = grnray.simulate(**RECIPE, **recipe)
    with tempfile.TemporaryDirectory() as name:
        made.write(folder := Path(name))
        series, out = folder / "timeseries.tsv", folder / "out"
        inputs = {"regulators": folder / "regulators.txt"}
        inputs |= {} if made.prior is None else {"prior": folder / "prior.tsv"}
        plan = make_plan(series, grnray.Settings(), **inputs)
        told = cost.estimate(plan.study, plan.settings, cost.Place(granted_cpus(), on_ray=True))
        options = (f"--{role}={file}" for role, file in inputs.items())
        run = Recording.of(out, series, *options, "--workers", granted_cpus())
        scores = grnray.evaluate(out, made.truth)
        [maps] = (stage for stage in run.timings["stages"] if stage["name"] == "fcm")
        measured = {
            "minutes": run.spent.wall / 60,
            "minutes, as --dry-run told": cost.pace() * told.seconds / 60,
            "GiB in the largest process": run.spent.peak / 2**30,
            "GiB, as --dry-run told": told.bytes_per_process / 2**30,
            "GiB in the driver": run.costs["peak"] / 2**30,
            "MB of report": (out / "report.html").stat().st_size / 1e6,
            **{one: scores[one] for one in ("aupr", "auroc", "selected", "fdr", "lag_accuracy")},
            "seconds of work in pieces": run.work,
            "the driver's CPU seconds": run.costs["driver"],
            "of those, to start Ray": run.costs["ray_start"],
            "of those, within stages": sum(stage["driver"] for stage in run.costs["stages"]),
            "calls": run.total("calls"),
            "calls for the maps": maps["calls"],
            "MB sent": run.total("sent_bytes") / 1e6,
            "MB received": run.total("received_bytes") / 1e6,
            **{f"calculated seconds on {cores} cores": run.calculated(cores) for cores in CORES},
            **{f"efficiency on {n} cores": run.work / n / run.calculated(n) for n in CORES},
        }
    return [{"measure": name, "value": value} for name, value in measured.items()]
