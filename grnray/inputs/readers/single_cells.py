"""Single cells: join their values, their sheet and their pseudotime by name, and pool them."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnray.data.expression import Expression
from grnray.data.wording import count, some
from grnray.errors import InputError
from grnray.inputs.cells.pool import CellData
from grnray.inputs.readers import cell_design, cell_matrix, headings, limits, source, views
from grnray.inputs.readers.annotated import Annotated
from grnray.inputs.readers.numbers import NUMBER
from grnray.inputs.readers.sheet import count_listed, find_samples
from grnray.inputs.readers.table import Table, to_grid, trim
from grnray.settings.data import DataSettings
from grnray.storage.location import Location


def are_declared(pseudotime: Any, header: Sequence[str], settings: DataSettings) -> bool:
    """Whether the user has said that the samples are cells, if only by a heading."""
    if pseudotime is not None or settings.lineage:
        return True
    if settings.cells is not None:
        return settings.cells
    roles = [role for role in map(headings.role, header) if role in ("cell", "sample")]
    return roles[:1] == ["cell"]


def read_cells(
    values: Annotated | Table, sheet: Table | None, pseudotime: Any, settings: DataSettings
) -> Expression:
    """`pseudotime` is a file or table, or names columns of the sheet."""
    wanted, given = _pseudotime(pseudotime, settings)
    obsm = None
    if isinstance(values, Table):
        cells, genes, dense, own = _from_table(values, given or sheet, wanted, settings)
        values = Annotated(
            values.name, pd.DataFrame(), genes, lambda: nullcontext(dense), lambda *_: None
        )
    else:
        cells = [str(cell) for cell in values.obs.index]
        own = _obs(values, [*wanted, *settings.lineage], settings)
        if len(settings.lineage) == 1 and settings.lineage[0] not in values.obs:
            obsm = _weights(values, settings.lineage[0])
    limits.check_single_cells(values.name, len(values.genes), len(cells))
    sheet = own if sheet is None else _aligned(sheet, values.name, cells, settings)
    matrix, distinct = cell_matrix.in_pieces(
        values.name, values.open_values, values.genes, settings.repeated_genes
    )
    data = CellData(matrix, cells, distinct, settings.scale)
    if pseudotime is None:
        if settings.lineage:
            raise InputError("--lineage goes with --pseudotime. Name that too.")
        return cell_design.at_times(data, sheet, settings)
    if given is None:
        places = [sheet.column(one, "--pseudotime", "file or column") for one in wanted]
        times, lineage = sheet[:, places], None
    else:
        given = _aligned(given, values.name, cells, settings)
        times, lineage = cell_design.split_file(given, settings)
    if obsm is not None:
        lineage = obsm
    elif settings.lineage and not (
        given and headings.find(given[0].texts(), settings.lineage[0]) is not None
    ):
        lineage = sheet[:, [sheet.column(one, "--lineage") for one in settings.lineage]]
    elif lineage is None and times.width == 1:
        found = [n for n, heading in enumerate(sheet[0].texts()) if cell_design.is_lineage(heading)]
        lineage = sheet[:, found[:1]] if found else None
    return cell_design.along_pseudotime(data, times, lineage, sheet, settings, obsm is not None)


def names_columns(pseudotime: Any) -> bool:
    """Whether `--pseudotime` names columns, not a file or a table."""
    if isinstance(pseudotime, list | tuple):
        return True
    if not isinstance(pseudotime, str):
        return False
    return not Location(pseudotime).exists() or Location(pseudotime).is_dir()


def _pseudotime(given: Any, settings: DataSettings) -> tuple[list[str], Table | None]:
    """The columns that it names, or else its table."""
    if given is None:
        return [], None
    if names_columns(given):
        names = given.split(",") if isinstance(given, str) else given
        return [str(name).strip() for name in names], None
    if isinstance(given, pd.Series):
        given = given.to_frame(given.name or "pseudotime")
    loaded = source.load(given, "pseudotime", settings.encoding)
    return [], trim(to_grid(loaded, settings.decimal)).with_header()


def _from_table(
    table: Table, listing: Table | None, wanted: list[str], settings: DataSettings
) -> tuple[list[str], list[str], Any, Table]:
    """The cells, the genes, their values, and what else the table says of each cell."""
    ways = views.find_views(table, settings)

    def fit(way: str) -> int:
        if listing is not None:
            return count_listed(listing, ways[way][1:, 0].texts(), settings)
        header = ways[way][0].texts()
        named = [*wanted, *filter(None, [settings.time_column])]
        return sum(one in named or headings.role(one) in ("time", "cell") for one in header)

    way = max(ways, key=fit)
    view = ways[way][[0, *views.sample_rows(ways[way])]]
    header = view[0].texts()
    roles = views.find_roles(view, way)
    if listing is not None:  # numbers under `Stimulus` or `dose` are then an input
        roles = ["" if role == "condition" else role for role in roles]
    labels = views.find_labels(view, roles, way)
    labels |= {n for n, one in enumerate(header) if _describes(one, wanted, settings, genes=True)}
    if listing is not None:
        labels.add(0)
        view[1:, 0].check_unique("cell", "Rename one.")
    genes = [n for n in range(view.width) if n not in labels]
    if nameless := [n for n in genes if not header[n]]:
        raise view[1:, nameless[0]].error("this value has no gene name. Add the name.")
    values = view[1:, genes].levels(settings.decimal).astype(np.float32)
    cells = view[1:, 0].texts() if 0 in labels else [f"row {n}" for n in range(1, len(view))]
    return cells, [header[n] for n in genes], values, view[:, sorted(labels)]


def _describes(heading: str, wanted: list[str], settings: DataSettings, *, genes: bool) -> bool:
    """Whether a column may be needed to place the cells. Among `genes`, few headings count."""
    named = [*wanted, *settings.lineage, *settings.condition_column]
    named += filter(None, [settings.time_column, settings.replicate_column])
    if heading.casefold() in map(str.casefold, named):
        return True
    if cell_design.is_lineage(heading) or headings.is_pseudotime(heading):
        return True
    return not genes and bool(headings.role(heading) or cell_design.is_guide(heading))


def _obs(data: Annotated, wanted: list[str], settings: DataSettings) -> Table:
    """Only the columns that may be needed, since `obs` is often wide."""
    header = [str(heading) for heading in data.obs]
    used = [n for n, one in enumerate(header) if _describes(one, wanted, settings, genes=False)]
    known = all(headings.find(header, name) is not None for name in wanted)
    obs = data.obs.iloc[:, used] if used and known else data.obs  # a message will list them all
    frame = obs.set_axis(pd.Index(np.arange(len(obs)) + 1, name="cell"))
    return to_grid(source.Source(f"obs of {data.name}", frame), "point")


def _weights(data: Annotated, key: str) -> Table | None:
    """CellRank keeps its fates' names in `uns`, or as the terminal states in `obs`."""
    if (obsm := data.extra("obsm", key)) is None:
        return None
    frame = pd.DataFrame(np.asarray(obsm, float)).fillna(0)
    ends = [f"term_states_{key[-3:]}", *["terminal_states"] * (key == "to_terminal_states")]
    states = [data.obs[one].astype("category").cat.categories for one in ends if one in data.obs]
    options = [getattr(obsm, one, None) for one in ("columns", "names")]
    options += [
        data.extra("uns", f"{key}_names"),
        *states,
        [f"lineage {n + 1}" for n in range(frame.shape[1])],
    ]
    frame.columns = next(
        [*one] for one in options if one is not None and len(one) == frame.shape[1]
    )
    return to_grid(source.Source(f"obsm of {data.name}", frame), "point")


def _aligned(table: Table, name: str, cells: list[str], settings: DataSettings) -> Table:
    """A row for each cell, which is empty if the table does not list it, and no column of names."""
    if len(set(cells)) < len(cells):
        raise InputError(f"Cells of {name} share a name. Use obs_names_make_unique() first.")
    column, found = find_samples(table, cells, settings)
    places = np.array(found)
    if 2 * (places >= 0).sum() < min(len(cells), len(places)) or not (places >= 0).any():
        raise InputError(
            f"The cells' names in {table.name} and {name} differ: only "
            f"{count(int((places >= 0).sum()), 'name')} match. The one has "
            f"{some(table[1:4, column].texts())}, and the other {some(cells[:3])}. Spell them "
            "alike."
        )
    listed = table[1:][places >= 0]
    listed[:, column].check_unique("cell", "Give each cell one row.")
    index = np.full((len(cells) + 1, table.width), len(table.store.text) - 1)
    index[0], index[places[places >= 0] + 1] = table.index[0], listed.index
    counts_rows = (table[1:, 0].kinds == NUMBER).all() and not table[0, 0].text()
    kept = [n for n in range(table.width) if n != column and not (n == 0 and counts_rows)]
    return replace(table, index=index[:, kept])
