"""Which knockouts would teach most about the network."""

import numpy as np
import pandas as pd
from scipy.special import entr

from grnray.data.result import Result
from grnray.data.symbols import with_symbols
from grnray.errors import InputError

DOUBTFUL = 3
"""How many of a regulator's most doubtful targets are named."""


def suggest(network: Result, *, top: int | None = 10) -> pd.DataFrame:
    """Rank the regulators by what their knockout would teach, the best first. `None` lists all.

    A knockout tests all edges out of one regulator. If it settled them, it would gain their
    entropy, Σ −p log₂ p − (1 − p) log₂ (1 − p), which bounds the expected information (Lindley
    1956). A regulator that the data already have a knockout of is left out.

    - `bits`: that sum.
    - `expected`: the sum of its edges' confidences, which is the number of targets to expect.
    - `selected`: how many of its edges are selected already.
    - `doubtful`: the targets whose edges are nearest to even odds.
    """
    if not network.calibrated:
        raise InputError(
            "In the paper preset confidence only ranks, so it can't tell what is in doubt. "
            "Infer again with the default preset."
        )
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    study, chance = network.study, network.edges["confidence"].to_numpy()
    segment, gene, direction = study.observations.altered.T
    done = gene[(direction < 0) & (np.bincount(segment)[segment] == 1)]
    names = [study.genes[one] for one in np.setdiff1d(study.observations.regulators, done)]
    edges = network.edges.assign(bits=(entr(chance) + entr(1 - chance)) / np.log(2))
    groups = edges.sort_values("bits", ascending=False, kind="stable").groupby("regulator")
    table = groups[["bits", "confidence", "selected"]].sum().reindex(names, fill_value=0)
    table = table.sort_values("bits", ascending=False, kind="stable").iloc[:top]
    doubtful = groups.head(DOUBTFUL).query("bits > 0").groupby("regulator")["target"].agg(list)
    table["doubtful"] = [doubtful.get(name, []) for name in table.index]
    table = table.rename(columns={"confidence": "expected"}).rename_axis("regulator").reset_index()
    return with_symbols(table, study.symbols, "regulator")
