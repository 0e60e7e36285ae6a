"""Merge the methods' edges into one ranked table."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.method_result import MethodResult, merge_weights
from grnray.data.selection import select
from grnray.data.study import Observations, Study
from grnray.dynamics.constants import MERGE_POWER
from grnray.dynamics.hubs import normalised
from grnray.settings import Settings


def merge(study: Study, results: Mapping[str, MethodResult], settings: Settings) -> pd.DataFrame:
    """Average the methods' confidences, weighted for each target, and return `Network.edges`.

    Sign and lag come from the method that adds most to the edge's confidence.
    """
    genes, methods = len(study.genes), [*results.values()]
    pairs, places = _union(study.observations, methods, settings.max_edges)
    weights, confidence = target_weights(study.observations, methods), np.zeros(len(pairs))
    for weight, at, one in zip(weights, places, methods, strict=True):
        confidence[at] += one.edges["confidence"].to_numpy() * weight[one.edges["target"]]
    confidence /= weights.sum(axis=0)[pairs % genes]
    order = np.argsort(-confidence, kind="stable")[: settings.max_edges]
    rank = np.full(len(pairs), len(order), np.int32)
    rank[order] = np.arange(len(order))
    confidence, (regulator, target) = confidence[order], np.divmod(pairs[order], genes)

    def by_method(column: str, dtype: type) -> Array:
        """[method, rank]. Pairs that are not listed land in one more column, which is cut off."""
        table: Array = np.zeros((len(methods), len(order) + 1), dtype)
        for row, at, one in zip(table, places, methods, strict=True):
            row[rank[at]] = one.edges[column].to_numpy(dtype)
        return table[:, :-1]

    each = by_method("confidence", float)
    surer = (each * weights[:, target]).argmax(axis=0), np.arange(len(order))
    if all("selected" in one.edges for one in methods):
        selected = by_method("selected", bool).any(axis=0)
    else:
        selected = select(confidence, settings.fdr)
    names = pd.Index(study.genes)
    return pd.DataFrame(
        {
            "regulator": names.take(regulator),
            "target": names.take(target),
            "confidence": confidence,
            "sign": by_method("sign", np.int8)[surer].astype(np.int64),
            "lag": by_method("lag", float)[surer],
            "selected": selected,
        }
        | {f"confidence_{name}": row for name, row in zip(results, each, strict=True)},
        copy=False,
    )


def _union(
    observations: Observations, results: Sequence[MethodResult], limit: int
) -> tuple[Array, list[Array]]:
    """The pairs to rank, as regulator × genes + target, and where each method's are among them."""
    genes = len(observations.values)
    found = [
        one.edges["regulator"].to_numpy(np.int64) * genes + one.edges["target"].to_numpy(np.int64)
        for one in results
    ]
    ends = np.cumsum([len(one) for one in found])
    keys = np.concatenate([*found, _padding(observations, found, limit)])
    del found
    pairs, places = np.unique(keys, return_inverse=True)
    return pairs, np.split(places.astype(np.int32), ends)[:-1]


def target_weights(observations: Observations, results: Sequence[MethodResult]) -> Array:
    """[method, gene]: the probability that a target follows each method's form of model.

    The methods' shares of the targets are estimated by EM, with one target each to start from.
    Methods that state no evidence count equally, and one that has been ruled out not at all.
    """
    allowed = merge_weights(results)
    weights = np.repeat(allowed[:, None] / allowed.sum(), len(observations.values), axis=1)
    stated = [one.evidence for one in results if one.evidence is not None]
    if len(stated) == len(results) and allowed.all():
        log_evidence, share = MERGE_POWER * np.transpose(stated), allowed
        for _ in range(30):
            posterior = normalised(log_evidence + np.log(share))
            share = posterior.sum(axis=0) + 1
        weights[:, observations.targets] = posterior.T
    return weights


def _padding(observations: Observations, found: list[Array], limit: int) -> Array:
    """Enough pairs, with or without evidence, to list `limit` of them or all."""
    regulators, targets = observations.regulators, observations.targets
    if max(map(len, found)) >= limit:
        return np.empty(0, np.int64)
    needed = -(-limit // max(len(targets) - 1, 1))
    regulator, target = np.meshgrid(regulators[:needed], targets, indexing="ij")
    keys = regulator * len(observations.values) + target
    return keys[regulator != target]
