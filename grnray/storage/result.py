"""The result folder: write a `Result`, and bring it back. docs/result-format.md is its reference.

Only JSON, tab-separated text and Arrow are read, so loading runs no code from the folder.
"""

import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from grnray.data.activities import RegulatorActivities
from grnray.data.arrays import Array, from_arrow, opened, to_arrow
from grnray.data.hidden import HiddenRegulators
from grnray.data.method_result import MethodResult
from grnray.data.records import R, from_table, restored, to_table
from grnray.data.result import EDGE_COLUMNS, Result
from grnray.data.study import Observations, Study
from grnray.errors import InputError
from grnray.machine import Apply, in_threads
from grnray.storage.arrow_files import as_part, joined_file
from grnray.storage.edits import describe_edits
from grnray.storage.encoding import as_text, heading, needs_quotes, plain_table
from grnray.storage.location import Content, Location, Source
from grnray.storage.migration import edges_of_format_1, models_of_format_1, observations_of_format_1
from grnray.storage.staging import current
from grnray.storage.validation import load_validation

FORMAT_VERSION = 3

_ROWS = 2**17
"""A long table is compressed in parts of so many rows, side by side."""
_TABLES = ("convergence", "fronts", "weights", "logic")
_STUDY_KEYS = ("genes", "runs", "time_unit", "source", "notes", "summary", "symbols")
_MODELS = re.compile(r"([a-z][a-z0-9_]*)-models\.arrow")


def result_files(methods: Iterable[str]) -> tuple[str, ...]:
    """Every name that a finished result of these methods may hold."""
    parts = ("models", "fitted", "edges", *_TABLES)
    by_method = (f"{method}-{part}.arrow" for method in methods for part in parts)
    shared = "edges.tsv", "edges.arrow", "study.json", "observations.arrow", "activities.arrow"
    uncut = "uncut-study.json", "uncut-observations.arrow"
    hidden = "hidden.arrow", "hidden-targets.tsv", "hidden-courses.tsv"
    return "run.json", "report.html", *shared, *uncut, *hidden, *by_method


def _methods(files: Iterable[str]) -> list[str]:
    return [found[1] for name in files if (found := _MODELS.fullmatch(name))]


def save(
    network: Result,
    folder: Source,
    files: Mapping[str, Content] | None = None,
    report: bytes | None = None,
) -> None:
    """`files` are its `contents`, if made already. `run.json` goes last: it marks the end."""
    folder = Location(folder)
    (folder / "run.json").delete()
    if report:
        (folder / "report.html").write_bytes(report)
    for name, content in encoded(network, files).items():
        (folder / name).write_bytes(content)


def encoded(network: Result, files: Mapping[str, Content] | None = None) -> dict[str, Content]:
    """The bytes of each file but the report."""
    files = files or contents(network)
    checksums = {name: _checksum(content) for name, content in files.items()}
    run = (
        {"format_version": None}
        | network.run
        | {"format_version": FORMAT_VERSION, "files": checksums}
    )
    return {**files, "run.json": _json_bytes(run)}


def contents(
    network: Result, text: Content | None = None, apply: Apply = in_threads
) -> dict[str, Content]:
    """The files that `run.json` lists. `text` is `edges.tsv`, if that has been made."""
    files = {"edges.tsv": text or edges_text(network), **dict(_parts(network))}
    tables = {name: one for name, one in files.items() if isinstance(one, pa.Table)}
    cuts = [
        (name, first) for name, one in tables.items() for first in range(0, len(one) or 1, _ROWS)
    ]
    parts: dict[str, list[Array]] = {name: [] for name in tables}
    calls = [(partial(_part, first), tables[name]) for name, first in cuts]
    for (name, _), part in zip(cuts, apply(calls), strict=True):
        parts[name].append(part)
    return files | {name: joined_file(its) for name, its in parts.items()}


def _part(first: int, table: pa.Table) -> Array:
    return as_part(table.slice(first, _ROWS))


def read_result(folder: Source) -> Result:
    """Check every file against its checksum. An edited `edges.tsv` costs only a warning."""
    folder = Location(folder)
    run = _read_run(folder)
    digests = {name: digest for name, digest in run["files"].items() if not name.endswith(".tsv")}
    files = {name: _read_checked(folder, name, digest) for name, digest in digests.items()}
    text = file.read_bytes() if (file := current(folder, "edges.tsv")).exists() else None
    if intact := text is not None and _checksum(text) == run["files"].get("edges.tsv"):
        files["edges.tsv"] = text or b""
    try:
        network = _assemble(files, run)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OSError) as error:
        raise _damaged(folder, f"its files do not fit together ({error!r})") from error
    if not intact:
        change = (
            "is gone" if text is None else f"was changed: {describe_edits(network.edges, text)}"
        )
        warnings.warn(
            f"{file} {change}. grnray uses the edges as they were inferred. The same `grnray "
            "infer` command writes the file again if it is not there.",
            stacklevel=3,
        )
    return replace(network, validation=load_validation(folder, run))


def _checksum(content: Content) -> str:
    return hashlib.sha256(content).hexdigest()


def _parts(network: Result) -> Iterator[tuple[str, bytes | pa.Table]]:
    study = network.study
    yield "edges.arrow", plain_table(network.edges)
    for prefix, one in {"": study, "uncut-": study.uncut}.items():
        if one:
            yield f"{prefix}observations.arrow", to_table(one.observations)
            names = {name: getattr(one, name) for name in _STUDY_KEYS}
            yield f"{prefix}study.json", _json_bytes(names)
    if network.regulator_activities:
        yield "activities.arrow", to_table(network.regulator_activities)
    if network.hidden_regulators:
        yield "hidden.arrow", to_table(network.hidden_regulators)
        yield "hidden-targets.tsv", _small_text(network.hidden_targets)
        yield "hidden-courses.tsv", _small_text(network.hidden_courses.reset_index())
    for method, result in network.methods.items():
        models, fitted, own = result.ensemble, result.courses, result.ranking
        if not isinstance(models, bytes):
            models = to_arrow(models).replace_schema_metadata({"kind": result.kind})
        yield f"{method}-models.arrow", models
        yield (
            f"{method}-fitted.arrow",
            fitted if isinstance(fitted, bytes) else to_arrow({"fitted": fitted}),
        )
        yield f"{method}-edges.arrow", own if isinstance(own, bytes) else plain_table(own)
        for part in _TABLES:
            if (frame := getattr(result, part)) is not None:
                yield f"{method}-{part}.arrow", plain_table(frame)


def _small_text(frame: pd.DataFrame) -> bytes:
    return frame.to_csv(sep="\t", index=False, lineterminator="\n").encode()


def edges_text(network: Result) -> bytes:
    """Names get quotes only if one must."""
    quoted = needs_quotes(*network.study.genes, *network.study.symbols.values())
    return heading(network.edges) + as_text(plain_table(network.edges), quoted)


def _json_bytes(content: Any) -> bytes:
    """Strict JSON: NumPy's values become plain ones, and NaN and infinities become null."""
    loose = json.dumps(content, default=lambda value: value.tolist())
    return (json.dumps(json.loads(loose, parse_constant=lambda _: None), indent=2) + "\n").encode()


def _read_run(folder: Location) -> dict[str, Any]:
    file = current(folder, "run.json")
    if not file.exists():
        if not folder.exists():
            raise InputError(f"{folder} does not exist. Name a folder that `grnray infer` wrote.")
        raise InputError(
            f"{folder} is not a finished result: it holds no run.json. Name the folder that "
            "`grnray infer -o` wrote. If that run was cut short, the same command resumes it."
        )
    try:
        run = json.loads(file.read_bytes())
    except ValueError as error:
        raise _damaged(folder, f"run.json is not valid JSON ({error})") from error
    version = run.get("format_version") if isinstance(run, dict) else None
    if not isinstance(version, int) or version < 1:
        raise _damaged(folder, "run.json states no format version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} was written by a newer grnray: its format version is {version}, and this "
            f"release reads versions up to {FORMAT_VERSION}. Upgrade grnray to open it."
        )
    for key in ("files", "settings", "estimates"):
        if not isinstance(run.get(key), dict):
            raise _damaged(folder, f"run.json lacks its {key}")
    if unknown := sorted(run["files"].keys() - set(result_files(_methods(run["files"])))):
        raise _damaged(folder, f"run.json lists {unknown[0]!r}, which is no file of a result")
    return dict(run)


def _read_checked(folder: Location, name: str, digest: str) -> bytes:
    if not (file := current(folder, name)).exists():
        raise _damaged(folder, f"{name} is missing")
    content = file.read_bytes()
    if _checksum(content) != digest:
        raise _damaged(folder, f"{name} was changed or cut short after it was written")
    return content


def _damaged(folder: Location, cause: str) -> InputError:
    return InputError(
        f"The result in {folder} is damaged: {cause}. Copy the whole folder again, or repeat "
        "`grnray infer` with --overwrite."
    )


def _assemble(files: dict[str, bytes], run: dict[str, Any]) -> Result:
    def table(name: str) -> pa.Table:
        return opened(files[f"{name}.arrow"])

    def study_of(prefix: str) -> Study:
        names = json.loads(files[f"{prefix}study.json"])
        names |= {key: tuple(names[key]) for key in ("genes", "runs", "notes")}
        arrays = from_arrow(table(f"{prefix}observations"))
        if run["format_version"] == 1:
            arrays = observations_of_format_1(arrays)
        return Study(restored(Observations, arrays), **names)

    study = replace(study_of(""), uncut=study_of("uncut-") if "uncut-study.json" in files else None)

    def models(method: str) -> dict[str, Any]:
        stored = table(f"{method}-models")
        if run["format_version"] == 1:
            kind, arrays = models_of_format_1(method, from_arrow(stored))
            return {"kind": kind, "ensemble": arrays}
        return {"kind": stored.schema.metadata[b"kind"].decode(), "ensemble": from_arrow(stored)}

    methods = {
        method: MethodResult(
            files[f"{method}-edges.arrow"],
            **models(method),
            courses=from_arrow(table(f"{method}-fitted"))["fitted"],
            estimates=run["estimates"].get(method, {}),
            **{
                part: table(f"{method}-{part}").to_pandas(ignore_metadata=True)
                for part in _TABLES
                if f"{method}-{part}.arrow" in files
            },
        )
        for method in _methods(files)
    }
    if "edges.arrow" in files:
        edges = table("edges").to_pandas(ignore_metadata=True)
    elif "edges.tsv" in files:
        edges = _parse_edges(files["edges.tsv"], list(methods))
    else:
        edges = edges_of_format_1(study, methods, run["settings"])

    def optional(kind: type[R], name: str) -> R | None:
        return from_table(kind, table(name)) if f"{name}.arrow" in files else None

    activities, hidden = (
        optional(RegulatorActivities, "activities"),
        optional(HiddenRegulators, "hidden"),
    )
    return Result(edges, study, methods, run, activities, hidden_regulators=hidden)


def _parse_edges(content: bytes, methods: list[str]) -> pd.DataFrame:
    kinds = (pa.string(), pa.string(), pa.float64(), pa.int64(), pa.float64(), pa.bool_())
    types = dict(zip(EDGE_COLUMNS, kinds, strict=True))
    types |= {f"confidence_{method}": pa.float64() for method in methods}
    table = csv.read_csv(
        pa.BufferReader(content),
        parse_options=csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        convert_options=csv.ConvertOptions(column_types=types, include_columns=list(types)),
    )
    edges: pd.DataFrame = table.to_pandas()
    return edges
