"""A planned run from start to end: claim the folder, infer, merge and save."""

import platform
import time
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from importlib import metadata
from typing import Any

from grnray import __version__
from grnray.combine.calibrate import calibrate
from grnray.combine.merge import merge
from grnray.data.activities import RegulatorActivities
from grnray.data.method_result import MethodResult
from grnray.data.result import Result
from grnray.dynamics.fit.estimate import estimate
from grnray.run import remarks
from grnray.run.columns import with_extras
from grnray.run.cost import affordable
from grnray.run.folder import Folder
from grnray.run.place import check_place, open_backend
from grnray.run.plan import Plan
from grnray.runtime.checkpoints import Checkpoints
from grnray.runtime.cluster.packages import NEEDED
from grnray.runtime.cluster.signals import sigterm_as_interrupt
from grnray.runtime.progress import Progress
from grnray.runtime.scheduler import Scheduler
from grnray.runtime.together import together
from grnray.runtime.worker import one_thread
from grnray.storage.location import Source


@sigterm_as_interrupt()
def run(
    plan: Plan,
    output: "Source | None" = None,
    *,
    workers: int | None = None,
    serial: bool = False,
    address: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Result:
    """Carry out a plan, or load its result if `output` holds it already."""
    check_place(workers, serial, address)
    affordable(plan.study, plan.settings, None)
    began, progress = time.monotonic(), Progress(quiet)
    folder = None if output is None else Folder(output, plan.identity(), overwrite)
    for note in plan.study.notes:
        progress.say(note)
    with ExitStack() as held:
        if folder and folder.needs_work():
            held.enter_context(folder.claim())
            if folder.finished():  # by a run that was killed just after it wrote run.json
                folder.tidy()
        if folder and folder.finished():
            progress.say(f"{folder.location} already holds this result. Reused all of it.")
            return folder.reuse(progress.say)
        with open_backend(plan, workers, serial, address, progress) as backend:
            if folder and folder.start():
                progress.say(f"Resuming the unfinished run in {folder.location}.")
            started = time.monotonic()
            with closing(Checkpoints(folder.checkpoints if folder else None)) as checkpoints:
                runner = Scheduler(plan.settings, backend, checkpoints, progress, plan.study.genes)
                with closing(progress), one_thread():
                    network = infer_with(plan, runner, progress)
                checkpoints.flush()
            _report_reuse(runner, checkpoints, progress)
            timings = {
                "workers": None if serial else backend.capacity(),
                "on_ray": not backend.in_process,
                "start_seconds": started - began,
                "inference_seconds": time.monotonic() - started,
                "stages": [asdict(timing) for timing in runner.timings],
            }
        network.run["timings"] = {"total_seconds": time.monotonic() - began} | timings
        if folder:
            folder.finish(network)
    return network


def infer_with(plan: Plan, runner: Scheduler, progress: Progress) -> Result:
    if not all(method.compiled() for method in plan.methods):
        progress.say("A first run compiles its kernels, which takes about half a minute.")
    settings, study = plan.settings, plan.study
    results, estimates, notes, activities = _run_methods(plan, runner, progress)
    edges = with_extras(merge(study, results, settings), study)
    if plan.needs_fit and not edges["selected"].any():
        notes.append(remarks.on_no_edges(study.observations, estimates["dynamics"]))
        progress.say(notes[-1])
    record = {
        "versions": _versions(),
        **plan.identity(),
        "seed": settings.seed,
        "data": study.summary,
        "notes": [*study.notes, *notes],
        "estimates": estimates,
    }
    return Result(edges, study, results, record, activities)


def _run_methods(
    plan: Plan, runner: Scheduler, progress: Progress
) -> tuple[dict[str, MethodResult], dict[str, Any], list[str], RegulatorActivities | None]:
    """Also return the estimates and notes. The fit is large, and is let go before the merge."""
    settings, study = plan.settings, plan.study
    fitted, estimates, notes = None, {}, []
    if plan.needs_fit:
        fitted = estimate(study.observations, settings, runner)
        fitted = calibrate(study.observations, fitted, settings, runner)
        alike = [[study.genes[gene] for gene in group] for group in fitted.alike]
        estimates["dynamics"] = fitted.estimates | {"alike": alike}
        notes = [*fitted.notes, *remarks.on_alike(alike)]
    for note in notes:
        progress.say(note)
    jobs = [partial(method.infer, study.observations, fitted, settings) for method in plan.methods]
    results = {}
    for method, result in zip(plan.methods, together(runner, jobs), strict=True):
        results[method.name] = result
        if fitted and fitted.decided_by not in (None, method.name):
            result.estimates["merge_weight"] = 0.0
        estimates[method.name] = result.estimates
    return results, estimates, notes, fitted.activities if fitted else None


def _report_reuse(runner: Scheduler, checkpoints: Checkpoints, progress: Progress) -> None:
    if checkpoints.damaged:
        progress.say(f"Damaged checkpoints, whose work was repeated: {checkpoints.damaged}.")
    if reused := sum(timing.reused for timing in runner.timings):
        pieces = sum(timing.pieces for timing in runner.timings)
        progress.say(f"Reused {reused:,} of {pieces:,} pieces of work from checkpoints.")


def _versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in (*NEEDED, "ray")}
    return {"grnray": __version__, "python": platform.python_version()} | packages
