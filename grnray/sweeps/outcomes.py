"""Carry out one run, keep what came of it, and find that again: for grnray's and for a peer's."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

from grnray import __version__
from grnray.analysis.ranked_list import RankedList
from grnray.data.result import Result
from grnray.errors import InputError, RunError
from grnray.run import driver
from grnray.run.folder import Folder
from grnray.run.plan import Plan
from grnray.storage.location import Location
from grnray.sweeps.peers import folder as peer_folder
from grnray.sweeps.peers.process import MethodError
from grnray.sweeps.peers.task import Finished, Task

HELD_OUT = "held-out.txt"
"""In a run's folder: the targets that were scored, for `evaluate --targets`."""

Outcome: TypeAlias = Result | Finished | Exception


def attempt(work: Plan | Task) -> Outcome:
    try:
        if isinstance(work, Task):
            return work.run()
        began = time.process_time()
        network = driver.run(work, serial=True, quiet=True)
        network.run["timings"]["cpu_seconds"] = time.process_time() - began
        return network
    except MethodError as error:
        return error
    except Exception as error:  # whatever befalls one run, the others go on
        known = isinstance(error, InputError | RunError)
        return RunError(str(error) if known else f"{type(error).__name__}: {error}")


def save(
    folder: Location, work: Plan | Task, outcome: Outcome, report: bool
) -> Result | RankedList | Exception:
    """The sweep's own lock covers the folder."""
    if isinstance(outcome, Finished | MethodError):
        peer_folder.keep_log(folder, outcome.log)
    if isinstance(outcome, Finished):
        outcome.ranking.save(folder)
        return outcome.ranking
    if isinstance(outcome, Result):
        (own := Folder(folder, work.identity(), True)).start()
        own.finish(outcome, report=report)
    return outcome


def is_finished(folder: Location, work: Plan | Task, overwrite: bool) -> bool:
    """Raises `InputError` if the folder holds another run."""
    if isinstance(work, Task):
        return peer_folder.finished(folder, work.identity(), overwrite)
    try:
        return Folder(folder, work.identity(), overwrite).finished()
    except InputError:
        if not overwrite:
            _refuse_other_version(folder, work)
        raise


def reuse(
    folder: Location, work: Plan | Task, say: Callable[[str], None], report: bool
) -> Result | RankedList:
    if isinstance(work, Task):
        return RankedList.read(folder)
    return Folder(folder, work.identity()).reuse(say, report)


def _refuse_other_version(folder: Location, plan: Plan) -> None:
    """A sweep knows a run's data by a checksum of the prepared values, which versions change."""
    with suppress(OSError, json.JSONDecodeError, UnicodeError, KeyError, TypeError):
        record = json.loads((folder / "run.json").read_bytes())
        if (theirs := record["versions"]["grnray"]) != __version__ and (
            record["inputs"] != plan.inputs
        ):
            raise InputError(
                f"grnray {theirs} wrote {folder}, and this is {__version__}, which cannot tell "
                "whether that run had the same data. To repeat all runs with this version, add "
                "--overwrite. To keep the old ones, choose another -o."
            ) from None
