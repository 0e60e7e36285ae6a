"""Which of a driver's targets to test first."""

import numpy as np
import pandas as pd

from grnray.analysis.constants import NEW_TARGETS
from grnray.analysis.driver_grounds import with_all_genes
from grnray.analysis.driver_scores import weighted
from grnray.analysis.drivers import drivers
from grnray.analysis.enrichment import Regulons
from grnray.analysis.responses import responses_of
from grnray.data.result import Result
from grnray.data.symbols import with_symbols
from grnray.errors import InputError
from grnray.evidence.profiles import unit_rows


def targets_of(
    network: Result, regulator: str, *, condition: str | None = None, against: str | None = None
) -> pd.DataFrame:
    """The table of `grnray.drivers` with `targets_of`.

    A gene's score is r² times the size of its response, where r is the cosine between that and
    the rest of the regulon's. It is negative for a known target that goes against its sign.
    """
    network = with_all_genes(network)
    study, observations = network.study, network.study.observations
    gene = _regulator(network, regulator)
    name = study.genes[gene]
    if condition is None and len(responses_of(study, None, against)) > 1:
        ranked = drivers(network, against=against)
        condition = next(iter(ranked.loc[ranked["regulator"] == name, "condition"]), None)
    response = responses_of(study, condition, against)[0]
    x = weighted(response, observations.targets)

    signs, known = np.zeros(len(x)), np.zeros(len(x), bool)
    for regulons in Regulons.families(network):
        for regulon in np.flatnonzero(regulons.regulators == gene).tolist():
            members, own = regulons.members(regulon)
            signs[members], known[members] = own, regulons.from_prior
    course = signs @ x - signs[:, None] * x if np.count_nonzero(signs) > 1 else x[[gene]]
    cosine = np.sum(unit_rows(x) * unit_rows(course), axis=1)
    signs = np.where(known, signs, np.where(cosine < 0, -1, 1))
    largest = abs(response.change).argmax(axis=1)
    table = pd.DataFrame(
        {
            "target": study.genes,
            "regulator": name,
            "condition": response.condition,
            "known": known,
            "score": signs * cosine * abs(cosine) * np.linalg.norm(x, axis=1),
            "sign": signs.astype(int),
            "correlation": cosine,
            "change": response.change[np.arange(len(x)), largest],
            "peak": response.times[largest],
        }
    ).iloc[np.setdiff1d(observations.targets, gene)]
    order = ["score"]
    if len(network.edges):
        edges = network.edges[network.edges["regulator"] == name].set_index("target")
        table["confidence"] = table["target"].map(edges["confidence"]).astype(float)
        table["selected"] = table["target"].isin(edges.index[edges["selected"]])
        order = ["confidence", "score"]
    listed = table[table["known"]].sort_values("score", ascending=False, kind="stable")
    new = table[~table["known"]].sort_values(order, ascending=False, kind="stable")
    new = new.head(max(NEW_TARGETS, int(np.sum(new.get("selected", 0)))))
    table = with_symbols(pd.concat([listed, new], ignore_index=True), study.symbols, "target")
    table.attrs["notes"] = [
        f"{study.label(name)} in {response.condition!r}: {len(listed):,} known targets. "
        "The best new ones come after them.",
        "New ones are in the order of their inferred confidence, whether selected or not."
        if len(network.edges)
        else "New ones only resemble the known in their course. `grnray infer` weighs them against "
        "other regulators.",
    ]
    return table


def _regulator(network: Result, name: str) -> int:
    """Of several genes with this symbol, the regulator is meant."""
    study = network.study
    regulators = {study.genes[gene]: int(gene) for gene in study.observations.regulators}
    meant = [one for one in study.identifiers().of(name) if one in regulators]
    meant = meant or [one for one in regulators if one.casefold() == name.casefold()]
    if len(meant) == 1:
        return regulators[meant[0]]
    if (gene := study.find_gene(name)) not in study.observations.regulators:
        raise InputError(f"{name!r} is not among the regulators, so it has no targets.")
    return gene
