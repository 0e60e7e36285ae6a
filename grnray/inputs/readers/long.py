"""Long tables: a row for each gene and sample."""

import numpy as np
import pandas as pd

from grnray.data.wording import some
from grnray.errors import InputError
from grnray.inputs.readers import columns, headings, limits, sheet
from grnray.inputs.readers.design import Design, fold, from_names, no_times
from grnray.inputs.readers.drafts import asking
from grnray.inputs.readers.numbers import EMPTY, NUMBER, TEXT
from grnray.inputs.readers.sample_names import parse_names
from grnray.inputs.readers.table import Table
from grnray.inputs.readers.views import Matrix, few_nameless
from grnray.settings.data import DataSettings

_MOST_LABELS = 100


def is_long(table: Table, settings: DataSettings) -> bool:
    """Whether the header names a gene or a value beside a time or a sample."""
    if settings.layout != "auto" or settings.value_column:
        return settings.layout in ("long", "auto")
    if table.width > 100:
        return False
    roles = _roles(table, settings)
    worded = (table[1:200].kinds == TEXT).any(0)
    unknown_names = any(worded[n] and not role for n, role in enumerate(roles))
    if "gene" not in roles and not ("value" in roles and unknown_names):
        return False
    if "gene" in roles and len(table[1:, roles.index("gene")].factorize()[1]) > len(table) / 2:
        return False
    return "sample" in roles or columns.find_time(table, roles, settings) is not None


def read_long(table: Table, samples: Table | None, settings: DataSettings, drafted: bool) -> Matrix:
    roles = _roles(table, settings)
    if (stated := samples is not None and not drafted) and "sample" not in roles:
        raise InputError(f"Name the samples' column of {table.name} with --sample-column.")
    find = columns.find_time if "sample" in roles else columns.require_time
    time = None if stated else find(table, roles, settings)
    key = [roles.index("sample")] if "sample" in roles else []
    found = None if time is None else columns.find_columns(table, roles, time, settings)
    key += found.all if found else []
    gene, value = (_choose(table, roles, key, role) for role in ("gene", "value"))
    table = table[(np.arange(len(table)) == 0) | ((table.kinds >= NUMBER).sum(1) > 1)]
    nameless = (table[:, gene].kinds == EMPTY) & (np.arange(len(table)) > 0)
    notes = few_nameless(table[nameless, value], len(table) - 1)
    table, unclear = table[~nameless], None
    if found:
        others = [n for n in range(table.width) if n not in (gene, value, *key)]
        try:
            found = columns.tell_apart(table, found, others, settings, [gene, *key])
        except InputError as error:  # a sheet may yet say what the columns of labels mean
            unclear, points = error, columns.group(table, [gene, *key]).max()
            few = (n for n in others if len(table[:, n].factorize()[1]) <= _MOST_LABELS)
            key += [n for n in few if columns.group(table, [gene, *key, n]).max() > points]
        key += found.all
    body = table[1:]

    genes, sample_of = columns.group(body, [gene]), columns.group(body, key)
    loosely = columns.group(body, key, fold)
    if len(pd.unique(genes * len(body) + loosely)) == len(pd.unique(genes * len(body) + sample_of)):
        sample_of = loosely
    repeat = pd.Series(genes).groupby([genes, sample_of]).cumcount().to_numpy()
    if found and not found.replicates and len(np.unique(genes[repeat > 0])) > genes.max() / 2:
        sample_of = pd.factorize(sample_of * len(body) + repeat)[0]  # unlabelled replicates
    else:
        genes = pd.factorize(genes * len(body) + repeat)[0]
    gene_rows, sample_rows = (np.unique(one, return_index=True)[1] for one in (genes, sample_of))
    limits.check_shape(table.name, len(gene_rows), len(sample_rows))
    values = np.full((len(gene_rows), len(sample_rows)), np.nan)
    values[genes, sample_of] = body[:, value].levels(settings.decimal)

    cells, used = body[sample_rows, key[0]], list(range(len(sample_rows)))
    names = cells.texts()
    if found:
        parts = (body[sample_rows, column].texts() for column in dict.fromkeys(key))
        joined = pd.Series([" ".join(one) for one in zip(*parts, strict=True)])
        again = joined.groupby(joined).cumcount()
        names = [f"{one} ({n + 1})" if n else one for one, n in zip(joined, again, strict=True)]
    with asking(Design(names, [], [])):
        if samples is not None:
            used, design = sheet.join(samples, table.name, names, settings, drafted)
        elif unclear:
            raise unclear
        elif found:
            described = table[[0, *sample_rows + 1]]
            design = columns.describe(described, found, names, settings, ordered=False)
        else:
            labels = parse_names(names, settings.sample_names, settings.times)[0]
            if not any(label.time for label in labels):
                raise no_times(cells, settings)
            design = from_names(cells, labels, settings)
    note = f"The table is long, with genes and values in {some(table[0, [gene, value]].texts())}."
    return Matrix(
        body[gene_rows, gene], values[:, used], design.noted(note, *notes), table[0, value].text()
    )


def _roles(table: Table, settings: DataSettings) -> list[str]:
    roles = table.roles()
    if settings.sample_column and headings.find(table[0].texts(), settings.sample_column) is None:
        settings = settings.model_copy(update={"sample_column": None})  # it is the sheet's
    for role in ("gene", "value", "sample"):
        if name := getattr(settings, f"{role}_column"):
            roles = ["" if one == role else one for one in roles]
            roles[table.column(name, f"--{role}-column")] = role
    return roles


def _choose(table: Table, roles: list[str], taken: list[int], role: str) -> int:
    """The column that is headed as the genes or the values, or else the only one that fits."""
    worded = table.worded
    free = [n for n in range(table.width) if n not in taken and table[0, n].text()]
    found = [n for n in free if roles[n] == role]
    if role == "gene":
        found = found[:1] or [n for n in free if worded[n] and not roles[n]]
    else:
        found = found or [n for n in free if not worded[n] and not roles[n]]
    if len(found) != 1:
        raise InputError(
            f"{table.name} is a long table, but it is not clear which column holds the {role}s: "
            f"{some(table[0, found or free].texts(), 12)}. Name it with --{role}-column."
        )
    return found[0]
