"""Refuse single cells that were not declared so, and would be chained into false series."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.expression import Series
from grnray.data.wording import quote
from grnray.errors import InputError
from grnray.inputs.readers import headings, limits, traits
from grnray.inputs.readers.annotated import Annotated
from grnray.inputs.readers.cell_design import is_guide
from grnray.inputs.readers.views import Matrix

_MANY_SERIES, _MANY_SAMPLES, _MANY_ZEROS = 25, 200, 0.2
_FEW_CELLS = 8
"""Rows with one guide or cluster at one time. Bulk replicates are seldom as many."""
_OF_CELLS = re.compile(r"\b(guides?|s?grnas?|leiden|louvain|seurat)\b")


def refuse_chained(name: str, matrix: Matrix) -> None:
    """Series without any label were marked off by the user, with the order of the rows."""
    design = matrix.design
    series = [one for one in design.series if one.condition or one.replicate]
    replicates = max(Counter(one.condition for one in series).values(), default=0)
    many = len(series) if len(design.samples) >= _MANY_SAMPLES else replicates
    if (design.paired and replicates >= _MANY_SERIES) or (
        many >= _MANY_SERIES and _are_unrelated(matrix.values, series)
    ):
        sign = f"it would form {len(series):,} series, and nothing links a sample to the next"
        raise _error(name, sign)
    conditions = len({one.condition for one in series})
    times = [time for one in series for time in one.times]
    if conditions >= 2 * _MANY_SERIES and 2 * len(set(times)) > len(times):
        raise _error(name, f"it would form {conditions:,} conditions that share hardly a time")
    longest = max(len(one.times) for one in design.series)
    if longest >= _MANY_SAMPLES and (matrix.values == 0).mean() > _MANY_ZEROS:
        raise _error(name, f"one series has {longest:,} times, and many values are 0")


def refuse_annotated(data: Annotated) -> None:
    """An AnnData with the marks of cells, before it is made dense."""
    roles = {str(heading): headings.role(str(heading)) for heading in data.obs}
    marks = [one for one in roles if _OF_CELLS.search(headings.plain(one)) or is_guide(one)]
    marks += [one for one in roles if roles[one] in traits.ROLES[1:]]
    design = [
        one for one in roles if roles[one] in ("time", "maybe_time", "condition", "replicate")
    ]
    rows = data.obs.rename(columns=str)[[*{*marks, *design}]].astype(str)
    if marks and (alike := rows.value_counts().max()) >= _FEW_CELLS:
        raise _error(data.name, f"{alike:,} rows have the same {quote(marks[0])} and time")
    with data.open_values() as values:
        if hasattr(values, "format") and len(data.obs) >= _MANY_SAMPLES:
            raise _error(data.name, f"it has {len(data.obs):,} rows, and is sparse")


def _are_unrelated(values: Array, series: list[Series]) -> bool:
    """Whether a sample's departure from the others of its time says nothing of the next one's."""
    before = [sample for one in series for sample in one.samples[:-1]]
    after = [sample for one in series for sample in one.samples[1:]]
    times = [time for one in series for time in one.times[1:]]
    usual = Counter(times)
    time = np.array([one if usual[one] >= 5 else np.inf for one in times])  # rare ones are pooled
    genes = values[:: 1 + len(values) // 500]
    first, second = (pd.DataFrame(genes[:, samples].T) for samples in (before, after))
    # Only ranks count, so that a few large departures neither hide a link nor make one.
    first, second = (one.groupby(time).rank(pct=True) for one in (first, second))
    first, second = (one - one.groupby(time).transform("mean") for one in (first, second))
    products = (first * second).mean(axis=1).dropna().to_numpy(float)
    return bool(np.mean(products) < 4 * np.std(products) / np.sqrt(len(products)))


def _error(name: str, sign: str) -> InputError:
    return InputError(
        f"{name} looks like single cells: {sign}. {limits.IF_CELLS} If each series does follow "
        "one culture or individual, add --set data.cells=false."
    )
