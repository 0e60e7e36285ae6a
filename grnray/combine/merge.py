"""The paper preset's ranking: the mean of the methods' own scores, which are no probabilities."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.method_result import MethodResult
from grnray.data.study import Observations


def merge(
    observations: Observations, results: Mapping[str, MethodResult], most: int
) -> pd.DataFrame:
    """The `most` best edges, with genes as numbers. One that any method selects is selected.

    Sign and lag come from the method with the higher score.
    """
    genes, tables = len(observations.values), [one.edges for one in results.values()]
    found = [
        one["regulator"].to_numpy(np.int64) * genes + one["target"].to_numpy(np.int64)
        for one in tables
    ]
    pairs = np.unique(np.concatenate([*found, _padding(observations, most)]))

    def by_method(column: str, dtype: type) -> Array:
        table: Array = np.zeros((len(tables), len(pairs)), dtype)
        for row, keys, one in zip(table, found, tables, strict=True):
            row[pairs.searchsorted(keys)] = one[column].to_numpy(dtype)
        return table

    each = by_method("confidence", float)
    order = np.argsort(-each.mean(axis=0), kind="stable")[:most]
    (regulator, target), each = np.divmod(pairs[order], genes), each[:, order]
    surer = each.argmax(axis=0), order
    return pd.DataFrame(
        {
            "regulator": regulator,
            "target": target,
            "confidence": each.mean(axis=0),
            "sign": by_method("sign", np.int64)[surer],
            "lag": by_method("lag", float)[surer],
            "selected": by_method("selected", bool)[:, order].any(axis=0),
        }
        | {f"confidence_{name}": row for name, row in zip(results, each, strict=True)}
    )


def _padding(observations: Observations, most: int) -> Array:
    """Enough pairs, with or without evidence, to list `most` of them or all."""
    regulators, targets = observations.regulators, observations.targets
    needed = -(-most // max(len(targets) - 1, 1))
    regulator, target = np.meshgrid(regulators[:needed], targets, indexing="ij")
    return (regulator * len(observations.values) + target)[regulator != target]
