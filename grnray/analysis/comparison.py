"""Line a result up against a gold standard: which pairs count, and which of them are edges."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnray.analysis.metrics import Ranking
from grnray.analysis.ranked_list import RECORD, RankedList, Scope
from grnray.data.arrays import Array
from grnray.data.result import Result
from grnray.data.symbols import Identifiers
from grnray.errors import InputError
from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.names import match, read_names
from grnray.storage.location import Location
from grnray.storage.result import read_result

PAIR = ["regulator", "target"]


class GoldStandard(NamedTuple):
    """One that has been read. Its edges alone would not tell which pairs it judges."""

    edges: pd.DataFrame
    matrix: bool
    """A matrix's empty rows and columns are unknown, and not false."""


def read_gold(given: Any) -> GoldStandard:
    if isinstance(given, GoldStandard):
        return given
    edges = read_edges(given)
    return GoldStandard(edges, bool(edges.attrs.get("matrix")))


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
    result: Any,
    gold: Any,
    *,
    genes: Any = None,
    targets: Any = None,
    self_loops: bool = False,
    new_only: bool = False,
    known_only: bool = False,
    known_regulators: bool = False,
) -> Comparison:
    """Take the arguments of `evaluate`. Memory follows the lists' lengths, not genes squared."""
    network, scope, listed = _ranking_of(result)
    identifiers = scope.identifiers() if scope else Identifiers(())
    ours, gold = pd.Index(scope.genes) if scope else genes_of(listed), read_gold(gold)
    known = spelled_like(identifiers.in_edges(gold.edges), ours)
    _require_overlap(ours, genes_of(known))
    truth = known[known["present"]].drop_duplicates(PAIR)
    sources, sinks = _roles(scope, listed)
    if known_only:
        truth = truth[truth["regulator"].isin(sources) & truth["target"].isin(sinks)]
    if known_only or gold.matrix:
        sources, sinks = _names(truth["regulator"]), _names(truth["target"])
    elif sources.symmetric_difference(sinks).empty:
        sources = sinks = sources.union(genes_of(known))
    else:
        sources = sources.union(_names(known["regulator"]))
        sinks = sinks.union(_names(known["target"]))
    if known_regulators:
        sources = sources.intersection(_names(truth["regulator"]))
    named = ours.union(genes_of(known))
    if genes is not None:
        wanted = _wanted(genes, identifiers, named)
        sources, sinks = (
            wanted[wanted.isin(one) | ~wanted.isin(named)] for one in (sources, sinks)
        )
    if targets is not None:
        sinks = sinks.intersection(_wanted(targets, identifiers, named))

    def counted(edges: pd.DataFrame) -> pd.DataFrame:
        keep = edges["regulator"].isin(sources) & edges["target"].isin(sinks)
        return edges[keep & (self_loops | (edges["regulator"] != edges["target"]))]

    listed, truth = counted(listed), counted(truth)
    left_out = counted(_prior_of(scope)) if new_only else truth[:0]
    listed, truth = (edges[~_among(edges, left_out)] for edges in (listed, truth))
    if truth.empty:
        raise InputError(
            "The gold standard has no edge among the pairs to score. Give the result first and "
            "the gold standard second, and check --genes and --self-loops."
        )
    loops = 0 if self_loops else len(sources.intersection(sinks))
    pairs = len(sources) * len(sinks) - loops - len(left_out)
    return Comparison(listed.assign(true=_among(listed, truth)), truth, pairs, known, network)


def _among(edges: pd.DataFrame, others: pd.DataFrame) -> Array:
    return pd.MultiIndex.from_frame(edges[PAIR]).isin(pd.MultiIndex.from_frame(others[PAIR]))


def _wanted(source: Any, identifiers: Identifiers, named: pd.Index) -> pd.Index:
    wanted = pd.Index(identifiers.of_all(read_names(source)))
    if not wanted.isin(named).any():
        raise InputError(
            f"None of the genes to score ({_some(wanted)}) is in the result or the gold "
            "standard. Check that they are spelt alike."
        )
    return wanted


def _prior_of(scope: Scope | None) -> pd.DataFrame:
    """The pairs that it believes or denies."""
    if not scope:
        raise InputError(
            "--new-only needs a result folder: a list of edges does not hold its prior."
        )
    return pd.DataFrame(dict(zip(PAIR, map(scope.named, scope.prior), strict=True)))


def _ranking_of(result: Any) -> tuple[Result | None, Scope | None, pd.DataFrame]:
    if not isinstance(result, Result | RankedList | pd.DataFrame) and Location(result).is_dir():
        folder = Location(result)
        result = RankedList.read(folder) if (folder / RECORD).exists() else read_result(result)
    if isinstance(result, Result):
        return result, Scope.of(result.study), result.edges.rename(columns={"confidence": "score"})
    if isinstance(result, RankedList):
        return None, result.scope, result.edges
    return None, None, as_ranking(read_edges(result))


def as_ranking(listed: pd.DataFrame) -> pd.DataFrame:
    """Edges as they were read, best first, with each pair once, at its best place."""
    if "selected" not in listed and ("score" not in listed or listed["score"].isin([0, 1]).all()):
        listed = listed.assign(
            selected=listed.get("present", True)
        )  # a network, not only a ranking
    if "score" not in listed:
        listed = listed.assign(score=-np.arange(len(listed), dtype=float))
    listed = listed.sort_values("score", ascending=False, kind="stable")
    return listed.drop_duplicates(PAIR)


def spelled_like(known: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """Give the edges' genes the letter case of `genes`, where that is unambiguous."""
    own = genes_of(known)
    theirs, ours = list(own.difference(genes)), list(genes.difference(own))
    places = match(theirs, ours)
    back = match(ours, theirs)
    spelling = {theirs[n]: ours[at] for n, at in enumerate(places) if at >= 0 and back[at] == n}
    for end in PAIR if spelling else ():
        known = known.assign(**{end: known[end].map(lambda name: spelling.get(name, name))})
    return known


def _roles(scope: Scope | None, listed: pd.DataFrame) -> tuple[pd.Index, pd.Index]:
    """Every gene is both regulator and target, unless the result shows that it had fewer."""
    if scope:
        return scope.named(scope.regulators), scope.named(scope.targets)
    regulators, targets = _names(listed["regulator"]), _names(listed["target"])
    complete = len(regulators) * len(targets) - len(regulators.intersection(targets))
    if len(regulators) < 2 or (listed["regulator"] != listed["target"]).sum() < complete:
        regulators = targets = regulators.union(targets)
    return regulators, targets


def _require_overlap(ours: pd.Index, theirs: pd.Index) -> None:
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
