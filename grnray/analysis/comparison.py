"""Line a result up against a gold standard: which pairs count, and which of them are edges."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grnray.analysis.metrics import Ranking
from grnray.data.arrays import Array
from grnray.data.result import Result
from grnray.data.symbols import Identifiers
from grnray.errors import InputError
from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.names import match, read_names
from grnray.storage.location import Location
from grnray.storage.result import read_result

PAIR = ["regulator", "target"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """A result and the truth, both cut down to the pairs that count."""

    listed: pd.DataFrame
    """The result's pairs, best first: `score`, `true`, and what else the list holds."""
    truth: pd.DataFrame
    """The true edges."""
    pairs: int
    gold: pd.DataFrame
    """The whole gold standard."""
    network: Result | None
    """The whole result, if it was more than a list."""

    @property
    def ranking(self) -> Ranking:
        scores, true = self.listed["score"].to_numpy(float), self.listed["true"].to_numpy()
        return Ranking(scores, true, self.pairs, len(self.truth))


def compare(
    result: Any, gold: Any, *, genes: Any = None, self_loops: bool = False, new_only: bool = False
) -> Comparison:
    """Take the arguments of `evaluate`. Memory follows the lists' lengths, not genes squared."""
    network, listed = _ranking_of(result)
    identifiers = network.study.identifiers() if network else Identifiers(())
    known = _spelled_like(identifiers.in_edges(read_edges(gold)), genes_of(listed))
    truth = known[known["present"]].drop_duplicates(PAIR)
    regulators, targets = _roles(network, listed, known)
    if known.attrs.get("matrix"):  # its empty rows and columns are unknown, not false
        regulators, targets = _names(truth["regulator"]), _names(truth["target"])
    _require_overlap(listed, known)
    if genes is not None:
        wanted = pd.Index(identifiers.of_all(read_names(genes)))
        if len(unknown := wanted.difference(genes_of(listed).union(genes_of(known)))) == len(
            wanted
        ):
            raise InputError(
                f"None of the genes to score ({_some(unknown)}) is in the result or the gold "
                "standard. Check that they are spelt alike."
            )
        regulators = wanted[wanted.isin(regulators) | wanted.isin(unknown)]
        targets = wanted[wanted.isin(targets) | wanted.isin(unknown)]

    def counted(edges: pd.DataFrame) -> pd.DataFrame:
        keep = edges["regulator"].isin(regulators) & edges["target"].isin(targets)
        return edges[keep & (self_loops | (edges["regulator"] != edges["target"]))]

    listed, truth = counted(listed), counted(truth)
    left_out = counted(_prior_of(network)) if new_only else truth[:0]
    listed, truth = (edges[~_among(edges, left_out)] for edges in (listed, truth))
    if truth.empty:
        raise InputError(
            "The gold standard has no edge among the pairs to score. Give the result first and "
            "the gold standard second, and check --genes and --self-loops."
        )
    loops = 0 if self_loops else len(regulators.intersection(targets))
    pairs = len(regulators) * len(targets) - loops - len(left_out)
    return Comparison(listed.assign(true=_among(listed, truth)), truth, pairs, known, network)


def _among(edges: pd.DataFrame, others: pd.DataFrame) -> Array:
    return pd.MultiIndex.from_frame(edges[PAIR]).isin(pd.MultiIndex.from_frame(others[PAIR]))


def _prior_of(network: Result | None) -> pd.DataFrame:
    """The pairs that it believes or denies."""
    if not network:
        raise InputError(
            "--new-only needs a result folder: a list of edges does not hold its prior."
        )
    names = np.array(network.study.genes, object)
    return pd.DataFrame(names[network.study.observations.prior[:, :2]], columns=PAIR)


def _ranking_of(result: Any) -> tuple[Result | None, pd.DataFrame]:
    """The list comes back best first, with each pair once, at its best place."""
    if not isinstance(result, Result | pd.DataFrame) and Location(result).is_dir():
        result = read_result(result)
    if isinstance(result, Result):
        return result, result.edges.rename(columns={"confidence": "score"})
    listed = read_edges(result)
    if "selected" not in listed and ("score" not in listed or listed["score"].isin([0, 1]).all()):
        listed = listed.assign(selected=listed["present"])  # it is a network, not only a ranking
    if "score" not in listed:
        listed = listed.assign(score=-np.arange(len(listed), dtype=float))
    listed = listed.sort_values("score", ascending=False, kind="stable")
    return None, listed.drop_duplicates(PAIR)


def _spelled_like(known: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """Give the gold standard's genes the result's letter case, where that is unambiguous."""
    own = genes_of(known)
    theirs, ours = list(own.difference(genes)), list(genes.difference(own))
    places = match(theirs, ours)
    back = match(ours, theirs)
    spelling = {theirs[n]: ours[at] for n, at in enumerate(places) if at >= 0 and back[at] == n}
    if spelling:
        for end in PAIR:
            known[end] = known[end].map(lambda name: spelling.get(name, name))
    return known


def _roles(
    network: Result | None, listed: pd.DataFrame, known: pd.DataFrame
) -> tuple[pd.Index, pd.Index]:
    """Every gene is both regulator and target, unless the result shows that it had fewer."""
    if network:
        names, roles = pd.Index(network.study.genes), network.study.observations
        regulators, targets = names[roles.regulators], names[roles.targets]
    else:
        regulators, targets = _names(listed["regulator"]), _names(listed["target"])
        complete = len(regulators) * len(targets) - len(regulators.intersection(targets))
        if len(regulators) < 2 or (listed["regulator"] != listed["target"]).sum() < complete:
            regulators = targets = regulators.union(targets)
    if regulators.symmetric_difference(targets).empty:
        regulators = targets = regulators.union(genes_of(known))
    return regulators.union(_names(known["regulator"])), targets.union(_names(known["target"]))


def _require_overlap(listed: pd.DataFrame, known: pd.DataFrame) -> None:
    ours, theirs = genes_of(listed), genes_of(known)
    if len(ours) and ours.intersection(theirs).empty:
        raise InputError(
            f"The result ({_some(ours)}) and the gold standard ({_some(theirs)}) have no gene in "
            "common. Check that both use one kind of name."
        )


def _names(column: pd.Series) -> pd.Index:
    return pd.Index(np.asarray(column.unique(), dtype=object))


def genes_of(edges: pd.DataFrame) -> pd.Index:
    return _names(edges["regulator"]).union(_names(edges["target"]))


def _some(names: pd.Index) -> str:
    return ", ".join(map(str, names[:3])) + (", ..." if len(names) > 3 else "")
