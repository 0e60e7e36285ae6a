"""A whole genome on this machine, and a rehearsal of the same run on many CPUs."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import grnray
from grnray.machine import granted_cpus
from grnray.run import cost
from grnray.run.plan import make_plan
from scripts.speed.commands import ONE_THREAD, python

RECIPE = {"genes": 20_000, "regulators": 1_500, "series": 10, "times": 12}
REHEARSED_CPUS = 64


def genome_with_prior(data: Path) -> list[dict[str, Any]]:
    """Half of the regulators have flat mRNA, and the prior has half of the edges."""
    return genome(data, rehearse=False, hidden=0.5, known=0.5)


def genome(data: Path, rehearse: bool = True, **recipe: float) -> list[dict[str, Any]]:
    made = grnray.simulate(**RECIPE, **recipe)
    with tempfile.TemporaryDirectory() as name:
        made.write(folder := Path(name))
        series, out, recording = folder / "timeseries.tsv", folder / "out", folder / "recording"
        inputs = {"regulators": folder / "regulators.txt"}
        inputs |= {} if made.prior is None else {"prior": folder / "prior.tsv"}
        plan = make_plan(series, grnray.Settings(), **inputs)
        place = cost.quickest(plan.study, plan.settings, granted_cpus())
        told = cost.estimate(plan.study, plan.settings, place)
        words = ["infer", series, *(f"--{role}={file}" for role, file in inputs.items())]
        recording.mkdir()
        spent = python("scripts.speed.understudy", recording, *words, "-o", out)
        stages, scores = _stages(out), grnray.evaluate(out, made.truth)
        work = sum(sum(stage["work_seconds"].values()) for stage in stages)
        measured = {
            "minutes": spent.wall / 60,
            "minutes, as --dry-run told": cost.pace() * told.seconds / 60,
            "GiB in the largest process": spent.peak / 2**30,
            "GiB, as --dry-run told": told.bytes_per_process / 2**30,
            "MB of report": (out / "report.html").stat().st_size / 1e6,
            **{one: scores[one] for one in ("aupr", "auroc", "selected", "fdr", "lag_accuracy")},
            "seconds of work in pieces": work,
        }
        if rehearse:
            print(measured, flush=True)  # they are worth keeping, whatever comes of the rest
            measured |= _rehearsal(recording, words, out, work)
    return [{"measure": name, "value": value} for name, value in measured.items()]


def _rehearsal(recording: Path, words: list[Any], real: Path, work: float) -> dict[str, float]:
    out, arguments = real.with_name("rehearsed"), [recording, REHEARSED_CPUS, *words]
    command = [sys.executable, "-m", "scripts.speed.rehearsal", *map(str, arguments), "-o", out]
    printed = subprocess.check_output(command, env=os.environ | ONE_THREAD, text=True)
    if (out / "edges.tsv").read_bytes() != (real / "edges.tsv").read_bytes():
        sys.exit("The rehearsal gave other edges than the run.")
    seconds, stages = float(printed.split()[-1]), _stages(out)
    timings = json.loads((out / "run.json").read_text())["timings"]
    return {
        f"rehearsal on {REHEARSED_CPUS} CPUs: seconds": seconds,
        "rehearsal: efficiency": work / REHEARSED_CPUS / seconds,
        **{f"rehearsal: seconds in {stage['name']}": stage["wall_seconds"] for stage in stages},
        "rehearsal: seconds to import, read and write": seconds - timings["total_seconds"],
    }


def _stages(folder: Path) -> list[dict[str, Any]]:
    return json.loads((folder / "run.json").read_text())["timings"]["stages"]
