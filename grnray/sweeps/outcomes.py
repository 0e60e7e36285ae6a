"""Carry out one run, keep what came of it, and find that again: for grnray's and for a peer's."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grnray import __version__
from grnray.analysis.ranked_list import RankedList
from grnray.data.arrays import Array
from grnray.data.result import Result
from grnray.errors import InputError, RunError
from grnray.report.page import report_page
from grnray.run import driver
from grnray.run.folder import Folder
from grnray.run.plan import RECIPE, Plan
from grnray.storage.location import Location
from grnray.storage.result import encoded
from grnray.sweeps.files import Files
from grnray.sweeps.inbox import Inbox
from grnray.sweeps.orders import Brief, Order, read_for
from grnray.sweeps.peers import folder as peer_folder
from grnray.sweeps.peers.process import MethodError
from grnray.sweeps.peers.task import Task
from grnray.sweeps.table import Row, Scoring

HELD_OUT = "held-out.txt"
"""In a run's folder: the targets that were scored, for `evaluate --targets`."""


class Done(NamedTuple):
    files: dict[str, Array] | Location
    """As uint8, which Ray does not copy, or the folder of the `Inbox` that holds them."""
    identity: dict[str, Any]
    row: Row | InputError
    held_out: list[str] | None
    log: bytes = b""


Outcome: TypeAlias = Done | Exception


def read_and_attempt(inbox: Inbox | None, brief: Brief, files: Files) -> Outcome | None:
    """None leaves it to the driver to read the data, or to say what is wrong with them."""
    try:
        order = brief.order(*read_for(brief.run, files))
    except Exception:  # such as that this node lacks the library for their format
        return None
    return attempt(inbox, order)


def attempt(inbox: Inbox | None, order: Order, **place: Any) -> Outcome:
    """Run, score and encode. `place` has options of `driver.run`, which is serial without them."""
    work, scoring, report = order
    try:
        result: Result | RankedList
        if isinstance(work, Task):
            result, log = work.run()
            files, staged = result.encoded(), None
        else:
            result, log = _infer(work, place), b""
            files = ({"report.html": report_page(result)} if report else {}) | encoded(result)
            staged = inbox and inbox.put(files)
        arrays = {name: np.frombuffer(content, np.uint8) for name, content in files.items()}
        row = scored(scoring, result)
        return Done(staged or arrays, work.identity(), row, scoring.held_out, log)
    except MethodError as error:
        return error
    except Exception as error:  # whatever befalls one run, the others go on
        known = isinstance(error, InputError | RunError)
        return RunError(str(error) if known else f"{type(error).__name__}: {error}")


def attempt_resumably(order: Order, folder: Location, cores: int | None, serial: bool) -> Outcome:
    """With checkpoints in the run's folder, and on so many of Ray's cores, or all of them."""
    assert isinstance(order.work, Plan)
    (own := Folder(folder, order.work.identity(), True)).start()
    return attempt(None, order, keep_in=own.checkpoints, workers=cores, serial=serial)


def scored(scoring: Scoring, result: Result | RankedList) -> Row | InputError:
    """A result that cannot be scored is still worth keeping."""
    try:
        return scoring.row(result)
    except InputError as error:
        return error


def _infer(plan: Plan, place: dict[str, Any]) -> Result:
    began = time.process_time()
    place.setdefault("serial", True)
    network = driver.run(plan, quiet=True, **place)
    timings = network.run["timings"]
    elsewhere = timings["stages"] if timings["on_ray"] else ()
    work = sum(sum(stage["work_seconds"].values()) for stage in elsewhere)
    timings["cpu_seconds"] = time.process_time() - began + work
    return network


def save(folder: Location, outcome: Outcome, peer: bool, inbox: Inbox | None) -> Row | Exception:
    """The sweep's own lock covers the folder."""
    if peer and isinstance(outcome, Done | MethodError):
        peer_folder.keep_log(folder, outcome.log)
    if isinstance(outcome, Exception):
        return outcome
    own = Folder(folder, outcome.identity, True)
    if isinstance(outcome.files, Location):
        own.adopt(outcome.files)
    elif peer:
        for name, content in outcome.files.items():
            (folder / name).write_bytes(content.data)
    else:
        files = {name: content.data for name, content in outcome.files.items()}
        own.adopt((inbox and inbox.put(files)) or files)
    keep_held_out(folder, outcome.held_out)
    return outcome.row


def keep_held_out(folder: Location, targets: list[str] | None) -> None:
    if targets:
        (folder / HELD_OUT).write_bytes("".join(f"{name}\n" for name in targets).encode())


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
        same = record["inputs"] | {RECIPE: ""} == plan.inputs | {RECIPE: ""}
        if (theirs := record["versions"]["grnray"]) != __version__ and not same:
            raise InputError(
                f"grnray {theirs} wrote {folder}, and this is {__version__}, which cannot tell "
                "whether that run had the same data. To repeat all runs with this version, add "
                "--overwrite. To keep the old ones, choose another -o."
            ) from None
