"""Every regulator's knockout, ranked by what it does to each condition's response."""

import numpy as np
import pandas as pd

from grnray.analysis.conditions import conditions_of, find_condition
from grnray.analysis.edge_model import EdgeModel
from grnray.analysis.prediction_constants import SCREENED
from grnray.data.result import Result
from grnray.data.symbols import with_symbols
from grnray.evidence.profiles import log_levels

_COLUMNS = ["regulator", "condition", "along", "off", "targets", "support"]


def screen(network: Result, condition: str | None = None) -> pd.DataFrame:
    """With a response d(t) from the first time and a knockout's change Δ(t), both as logarithms:

    along = Σ Δ · d / Σ d · d,        off² = Σ Δ · Δ / Σ d · d − along²
    """
    study, observations = network.study, network.study.observations
    chosen = (
        conditions_of(study)
        if condition is None
        else [find_condition(study, condition, "--condition")]
    )
    edges = network.cut(min_confidence=SCREENED) if network.calibrated else network.cut()
    if edges.empty:
        return pd.DataFrame(columns=_COLUMNS)
    model, levels = EdgeModel.of(study, edges), log_levels(observations)
    slopes, relayed = model.slopes * model.spread, model.relayed()
    squares = np.sum(relayed @ (slopes @ slopes.T).toarray() * relayed, axis=1)
    names = np.array(study.genes, object)[model.regulators]
    own = edges.groupby("regulator")["confidence"].agg(["sum", "max"]).loc[names]
    tables = []
    for one in [one for one in chosen if one.treated] or chosen:
        times = one.times(observations)
        course, activity = (one.mean(observations, x, times) for x in (levels, model.activity))
        response = course - course[:, :1]
        # Without signs, a loss can only be said to keep the regulon where it started.
        lost = np.where(
            model.oriented[:, None], model.room(activity, -1), activity[:, :1] - activity
        )
        size = np.sum(response**2) + 1e-12
        along = np.sum(lost * (relayed @ (slopes @ response)), axis=1) / size
        off = np.sqrt(np.maximum(np.sum(lost**2, axis=1) * squares / size - along**2, 0))
        columns = names, one.name, along, off, own["sum"].to_numpy(), own["max"].to_numpy()
        table = pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))
        tables.append(table.sort_values("along", kind="stable"))
    return with_symbols(pd.concat(tables, ignore_index=True), study.symbols, "regulator")
