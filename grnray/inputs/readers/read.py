"""Read an experiment from a file or a table in memory, in whichever layout it has."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.expression import Expression
from grnray.data.wording import count, some
from grnray.errors import InputError
from grnray.inputs.readers import (
    annotated,
    columns,
    geo,
    headings,
    quantities,
    single_cells,
    source,
    undeclared,
)
from grnray.inputs.readers.annotated import Annotated
from grnray.inputs.readers.banners import join_header_rows
from grnray.inputs.readers.design import Design
from grnray.inputs.readers.long import is_long, read_long
from grnray.inputs.readers.settings import load_settings
from grnray.inputs.readers.table import Table, to_grid, trim
from grnray.inputs.readers.views import Matrix
from grnray.inputs.readers.wide import read_wide
from grnray.settings.data import DataSettings

MIN_TIMES = 3

_DATE = re.compile(r"\d\d?-(Mar|Sep|Oct|Dec)|(Mar|Sep|Oct|Dec)-\d\d|\d{4}-\d\d-\d\d( 00:00:00)?")


def read(
    data: Any,
    samples: Any = None,
    settings: DataSettings | None = None,
    *,
    pseudotime: Any = None,
    **options: Any,
) -> Expression:
    """Read expression time courses.

    `data` is the path or URI of a CSV, TSV, Excel, Parquet, Arrow, h5ad or GEO file, compressed or
    not, or a DataFrame, an Arrow table or AnnData. `samples` is a sample sheet, as a file or a
    table, which is joined by sample name. `options` are data settings, such as
    `time_column="hpi"`, and win over `settings`.

    Single cells are pooled into samples. Their `pseudotime` is a file or a table with a column for
    each branch, or names such columns of the sheet or of `obs`.

    Raises `InputError`, with the place and the fix, if the input is unclear or wrong.
    """
    if isinstance(data, Expression):
        if samples is not None or pseudotime is not None:
            raise InputError(
                "The data are already read. Give the sample sheet or the pseudotime to grnray.read."
            )
        return data
    settings = load_settings({"data": settings or {}}, data=options).data
    found = annotated.open_input(data, settings)
    described = None
    if samples is not None:
        described = source.load(samples, "sample sheet", settings.encoding)
        described = geo.sheet(described) if geo.is_geo(described) else described
    if isinstance(found, source.Source) and geo.is_geo(found):
        if described is None and not settings.sample_names:
            described = geo.sheet(found)
        found = geo.values(found)
    sheet = trim(to_grid(described, settings.decimal)).with_header() if described else None
    header = sheet[0].texts() if sheet else []
    if isinstance(found, source.Source):
        values: Table | Annotated = _table(
            found, sheet is not None or pseudotime is not None, settings
        )
    else:
        values = found
    if single_cells.are_declared(pseudotime, header or _own_header(values), settings):
        expression = single_cells.read_cells(values, sheet, pseudotime, settings)
    elif isinstance(values, Table):
        expression = _read_samples(values, sheet, settings)
    else:
        expression = _read_annotated(values, sheet, settings)
    return replace(expression, source=found.name if source.is_file(data) else "")


def _own_header(values: Table | Annotated) -> list[str]:
    """The heading over the samples' names."""
    return [values[0, 0].text() if isinstance(values, Table) else str(values.obs.index.name or "")]


def _table(loaded: source.Source, described: bool, settings: DataSettings) -> Table:
    table = to_grid(loaded, settings.decimal, worksheet=settings.worksheet)
    table = trim(table if described else join_header_rows(table)).with_header()
    if table.width < 3:
        raise InputError(
            f"{table.name} has only {count(table.width, 'column')}: {some(table[0].texts())}. A "
            "network needs at least 2 genes and 3 times, in cells separated by tabs, commas or "
            "semicolons."
        )
    return table


def _read_annotated(data: Annotated, sheet: Table | None, settings: DataSettings) -> Expression:
    header = [str(heading) for heading in data.obs]
    timed = settings.time_column or {"time", "maybe_time"} & set(map(headings.role, header))
    if sheet is None and timed:
        obs = source.Source("the sample sheet", data.obs.rename_axis(""))
        sheet = trim(to_grid(obs, settings.decimal)).with_header()
    elif sheet is None and (ordering := list(filter(headings.is_pseudotime, header))):
        raise columns.undeclared_pseudotime(data.name, ordering[0])
    if settings.cells is None:
        undeclared.refuse_sparse(data)
    if settings.layout == "auto":
        settings = settings.model_copy(update={"layout": "genes-in-columns"})
    loaded = source.Source(data.name, annotated.to_frame(data))
    return _read_samples(_table(loaded, sheet is not None, settings), sheet, settings)


def _read_samples(table: Table, sheet: Table | None, settings: DataSettings) -> Expression:
    name = table.name
    if is_long(table, settings):
        matrix = read_long(table, sheet, settings)
        heading = matrix.heading
    else:
        heading = ""
        if settings.quantity or not (sheet or settings.sample_names):
            table, heading = quantities.choose_block(table, settings.quantity)
        matrix = read_wide(table, sheet, settings)
    _check_size(name, matrix)
    if settings.cells is None:
        undeclared.refuse_chained(name, matrix)
    genes, values, notes = _merge_repeats(matrix.genes, matrix.values, settings.repeated_genes)
    values, design = _merge_samples(values, matrix.design, settings.repeated_samples)
    quantity = quantities.named_by([heading]) or quantities.named_by(design.samples)
    if quantities.named_by(genes[:100]) == "ct":
        genes, quantity = [quantities.without_ct(gene) for gene in genes], "ct"
    if quantity == "level" and (values == 0).any() and not ((values > 0) & (values < 1000)).any():
        values = np.where(values == 0, np.nan, values)
        notes.append("Took 0 for a missing value, as mass spectrometry's programs write it.")
    if dates := [gene for gene in genes if _DATE.fullmatch(gene)]:
        notes.append(f"A spreadsheet seems to have turned gene names into dates: {some(dates)}.")
    return Expression(
        genes=tuple(genes),
        samples=tuple(design.samples),
        values=np.ascontiguousarray(values),
        series=tuple(design.series),
        steady_states=tuple(design.steady_states),
        time_unit=design.time_unit,
        notes=(*table.notes, *design.notes, *notes),
        batches=design.batches,
        knockouts=design.knockouts,
        overexpressed=design.overexpressed,
        quantity=quantity,
    )


def _check_size(name: str, matrix: Matrix) -> None:
    if len(matrix.genes) < 2:
        raise InputError(
            f"{name} holds values for {count(len(matrix.genes), 'gene')}, and a network needs at "
            "least 2. If it is a long table, name its columns with --gene-column and "
            "--value-column."
        )
    longest = max((len(one.times) for one in matrix.design.series), default=0)
    if longest < MIN_TIMES:
        raise InputError(
            f"{name} has too few time points: its longest series has {longest}, and at least "
            f"{MIN_TIMES} are needed. Add times or, if the samples were grouped wrongly, use "
            f"--samples, --sample-names or --condition-column. {' '.join(matrix.design.notes)}"
        )


def _merge_samples(values: Array, design: Design, rule: str) -> tuple[Array, Design]:
    """Merge technical repeats into the first of them. The others stay, but are in no series."""
    if not design.repeats:
        return values, design
    values = values.copy()
    for samples in design.repeats:
        repeats = pd.DataFrame(values[:, samples])
        total = repeats.sum(axis=1) * (len(samples) if rule == "sum" else 1)  # a gap is no zero
        values[:, samples[0]] = total / repeats.count(axis=1)
    names = some(" + ".join(design.samples[n] for n in samples) for samples in design.repeats)
    return values, design.noted(f"Took the {rule} of technical repeats: {names}.")


def _merge_repeats(names: Table, values: Array, rule: str) -> tuple[list[str], Array, list[str]]:
    if rule == "refuse":
        names.check_unique(
            "gene",
            "Rename or remove one, or combine them with --set data.repeated_genes=sum (for "
            "counts) or =mean.",
        )
    codes, genes = names.factorize()
    if len(genes) == len(codes):
        return genes, values, []
    grouped = pd.DataFrame(values).groupby(codes)
    merged = grouped.sum(min_count=1) if rule == "sum" else grouped.mean()
    repeated = [genes[code] for code in np.flatnonzero(np.bincount(codes) > 1)]
    note = f"Took the {rule} for {count(len(repeated), 'repeated gene')}: {some(repeated)}."
    return genes, merged.to_numpy(), [note]
