"""Gather a command's local files in one folder, and point its parameters at them."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from grnray.errors import InputError
from grnray.inputs.downloads import download
from grnray.inputs.organisms.catalogue import Organism, find_organism
from grnray.inputs.prepare.annotation import ALL
from grnray.inputs.readers.containers import CELLS, GENES, MATRIX, names_beside
from grnray.inputs.readers.folders import OTHER
from grnray.inputs.readers.single_cells import names_columns
from grnray.storage.location import Location
from grnray.sweeps.run import Sweep
from grnray.sweeps.spec import EVIDENCE, SHIPPED

INFER_FILES = ("data", "config", *EVIDENCE)

MAX_BYTES = 95 * 2**20
"""The Jobs API takes 100 MiB in one request."""


def all_local(sources: Iterable[str | None]) -> bool:
    return all(Location(source).local for source in sources if source)


def stage_infer(parameters: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Return the parameters of `infer` for a process that runs in `folder`."""
    given = {name: parameters[name] for name in INFER_FILES if parameters[name]}
    if names_columns(given.get("pseudotime")):
        del given["pseudotime"]
    if given.get("regulators") == ALL:
        del given["regulators"]
    files = {name: _stage(file, folder) for name, file in given.items()}
    if organism := find_organism(parameters.get("organism"), parameters.get("data_from")):
        _stage_organism(organism, folder)
        files["data_from"] = "public"
    return {**parameters, **files}


def stage_sweep(parameters: Mapping[str, Any], sweep: Sweep, folder: Path) -> dict[str, Any]:
    """The same for `sweep`. Public data go along too, so the cluster needs no internet."""
    used = {id(run.case.entry) for run in sweep.runs}
    entries = tuple(
        entry.model_copy(update={part: _stage(file, folder) for part, file in entry.files.items()})
        if id(entry) in used
        else entry
        for entry in sweep.spec.datasets
    )
    external = tuple(
        method.staged(folder, f"methods/{number}")
        if (method := sweep.external.get(one.name))
        else one
        for number, one in enumerate(sweep.spec.external)
    )
    if sum(file.stat().st_size for file in folder.rglob("*")) > MAX_BYTES:
        raise InputError(
            f"With the external methods' files, the inputs are over the {MAX_BYTES >> 20} MiB that "
            "a job can carry. Compress rankings with gzip, or give them as s3:// or gs:// URIs."
        )
    spec = sweep.spec.model_copy(update={"datasets": entries, "external": external})
    (folder / SHIPPED).write_text(spec.model_dump_json(exclude_defaults=True), "utf-8")
    for case in {run.case for run in sweep.runs}:
        for file in case.public.downloads.values() if case.public else ():
            _copy(download(file, parameters["data_from"]), folder / "public" / file)
        if case.entry.organism:
            _stage_organism(Organism(case.entry.organism, parameters["data_from"]), folder)
    return {**parameters, "spec": SHIPPED, "data_from": "public"}


def _stage_organism(organism: Organism, folder: Path) -> None:
    for file in organism.files:
        _copy(organism.fetch(file), folder / "public" / file.name)


def _stage(source: str, folder: Path) -> str:
    """A file keeps its name, which tells its format. A URI is left for the cluster to read.

    Of a folder, the files go along that may be read: two levels, without reads and logs. So do
    the genes and barcodes that stand beside a matrix.
    """
    if not (path := Location(source).local):
        return source
    if path.is_dir():
        inside = sorted(one.relative_to(path) for one in [*path.glob("*"), *path.glob("*/*")])
        top, parts = path, [one for one in inside if not any(map(OTHER.search, one.parts))]
    else:
        labels = names_beside(path.name, *GENES, *CELLS) if MATRIX.fullmatch(path.name) else []
        top, parts = path.parent, [*map(Path, [path.name, *labels])]
    files = {part: top / part for part in parts if (top / part).is_file()}
    if not files:
        raise InputError(f"{source} does not exist, or is no file and holds none.")
    if sum(file.stat().st_size for file in (*folder.rglob("*"), *files.values())) > MAX_BYTES:
        raise InputError(
            f"With {source}, the inputs are over the {MAX_BYTES >> 20} MiB that a job can carry. "
            "Compress them with gzip, or give them as s3:// or gs:// URIs."
        )
    content = [
        (str(part), hashlib.sha256(file.read_bytes()).digest()) for part, file in files.items()
    ]
    digest = hashlib.sha256(repr(content).encode()).hexdigest()
    home = Path("inputs", digest[:12], path.resolve().name if path.is_dir() else "")
    for part, file in files.items():
        _copy(file, folder / home / part)
    return (home / path.relative_to(top)).as_posix()


def _copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, destination)
