"""The data behind the table of a driver's targets."""

from typing import Any

import numpy as np
import pandas as pd

from grnray.analysis.driver_grounds import Grounds
from grnray.data.arrays import Array
from grnray.report.content import gene_numbers
from grnray.report.document import numbers
from grnray.report.summary import evidence_words

MAX_TARGETS = 12_000
"""Of all drivers together. The longest tables are cut first."""


def gather_targets(
    grounds: Grounds, regulators: dict[str, int], left_out: list[str]
) -> dict[str, Any]:
    """Each regulator's regulon and its selected edges, by its number on the page."""
    whole = grounds.network
    table, symbols = _pairs(grounds, list(regulators)), whole.study.symbols
    counts = table.groupby("regulator").agg(known=("known", "sum"), total=("known", "size"))
    sizes = counts.to_dict("index")
    if len(table) > MAX_TARGETS:
        turns = table.groupby("regulator").cumcount().to_numpy().argsort(kind="stable")
        left_out.append(
            f"The drivers' tables hold {MAX_TARGETS:,} of their {len(table):,} targets. "
            "The command grnray drivers --targets-of gives all of one."
        )
        table = table.iloc[np.sort(turns[:MAX_TARGETS])]
    target, genes = pd.factorize(table["target"])
    sources = [str(name) for name in table.filter(regex="^evidence_") if table[name].any()]
    flags = {"target": target, **{one: table[one].to_numpy(int) for one in ("known", "selected")}}
    sign, confidence = table["sign"].to_numpy(), table["confidence"].to_numpy()
    terms = [table[one].round(2).to_numpy() for one in sources]
    return {
        "genes": genes.tolist(),
        "symbols": [symbols.get(gene, "") for gene in genes] if symbols else [],
        "inferred": len(whole.edges) > 0,
        "evidence": [{"name": name, **evidence_words(name)._asdict()} for name in sources],
        "of": {
            str(regulators[str(name)]): {
                **{flag: one[rows].tolist() for flag, one in flags.items()},
                "sign": sign[rows].tolist(),
                "confidence": numbers(confidence[rows].tolist()),
                "evidence": [numbers(one[rows].tolist()) for one in terms],
                "counts": sizes[name],
            }
            for name, rows in sorted(table.groupby("regulator").indices.items())
        },
    }


def _pairs(grounds: Grounds, regulators: list[str]) -> pd.DataFrame:
    """The surest first. A known target without a ranked edge has no confidence."""
    whole = grounds.network
    observations, names = whole.study.observations, np.array(whole.study.genes, object)
    prior, ends = observations.prior, ["regulator", "target"]
    signs = 0 if observations.prior_sign is None else observations.prior_sign
    listed = pd.DataFrame(names[prior[:, :2]], columns=ends).assign(known=True, listed_sign=signs)
    parts = [listed[prior[:, 2] == 1]]
    for regulons in grounds.families:
        if not regulons.from_prior:
            regulon, target = regulons.signs.nonzero()
            pairs = names[np.column_stack([regulons.regulators[regulon], target])]
            parts.append(pd.DataFrame(pairs, columns=ends).assign(known=False, listed_sign=0))
    edges = pd.DataFrame(columns=[*ends, "confidence", "sign", "selected"])
    if len(whole.edges):
        edges = whole.edges
        parts.append(edges.loc[edges["selected"], ends].assign(known=False, listed_sign=0))
    table = pd.concat(parts)
    table = table[table["regulator"].isin(regulators)].drop_duplicates(ends)

    def keys(pairs: pd.DataFrame) -> Array:
        regulator, target = (gene_numbers(pairs[end], whole.study) for end in ends)
        return regulator * len(names) + target

    edges = edges[edges["regulator"].isin(regulators)]
    table = table.merge(edges[pd.Index(keys(edges)).isin(keys(table))], "left", ends)
    sign = table["sign"].astype(float).fillna(0)
    table = table.assign(
        sign=sign.where(sign != 0, table["listed_sign"]).astype(int),
        selected=table["selected"].eq(True),
        confidence=table["confidence"].astype(float),
    )
    return table.sort_values("confidence", ascending=False, kind="stable")
