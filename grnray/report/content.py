"""The data behind a report's charts, cut to a size that does not grow with the genome.

The limits keep a report under 15 MB, of which plotly.js takes 5. Whatever they cut is put in words.
"""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from grnray.data.arrays import Array
from grnray.data.logic import named_logic
from grnray.data.result import Result
from grnray.data.study import Study
from grnray.data.wording import count
from grnray.report.document import numbers
from grnray.report.layout import ends, place, within
from grnray.report.searches import search_words
from grnray.report.summary import METHOD_LABELS, time_name

MOST_REGULATORS = 40
FEW_GENES = 30
"""So few are all drawn, and no regulon is folded."""
MAX_EDGES = 60_000
MAX_COURSE_VALUES = 4_000_000
MAX_FRONT_POINTS = 30_000
MAX_STEPS = 400
_MISSING = 255
"""A course takes a byte per value: 0 to 254 span the gene's range, and this marks a gap."""


def gather(network: Result) -> tuple[dict[str, Any], list[str]]:
    """Return the data for the page's scripts, and sentences on what was left out."""
    names = pd.Index(network.study.genes)
    columns = {name: one.to_numpy() for name, one in network.edges.items() if one.dtype.kind != "O"}
    for end in ("regulator", "target"):
        columns[end] = gene_numbers(network.edges[end], network.study)
    edges = pd.DataFrame(columns, copy=False)
    left_out: list[str] = []
    shaping = _shaping(edges)
    overview = _overview_genes(shaping, len(names), left_out)
    by_interest = pd.unique(np.concatenate([overview, ends(edges).ravel(), np.arange(len(names))]))
    observations = network.study.observations
    data = {
        **about_study(network.study),
        "setAside": _set_aside(network, left_out),
        "regulators": observations.regulators.tolist(),
        "targets": observations.targets.tolist(),
        "methods": [METHOD_LABELS.get(name, name) for name in network.methods],
        "calibrated": network.calibrated,
        "edges": _edges(edges, list(network.methods), overview, left_out),
        "logic": _logic(network, names),
        "cuts": _cuts(edges),
        "newCuts": _cuts(edges[~edges["in_prior"]]) if "in_prior" in edges else None,
        "overview": _overview(edges, shaping, overview),
        "courses": _courses(network, by_interest, left_out),
        "searches": _searches(network, by_interest, left_out),
    }
    return data, left_out


def gene_numbers(names: pd.Series, study: Study) -> Array:
    """Arrow looks them up without making a Python string of each."""
    texts, genes = (pa.array(one).cast(pa.large_string()) for one in (names, study.genes))
    return np.asarray(compute.index_in(texts, genes).fill_null(-1), np.int64)


def about_study(study: Study) -> dict[str, Any]:
    """What every script needs to name genes and to title axes."""
    return {
        "genes": study.genes,
        "symbols": _symbols(study, study.genes),
        "source": study.source,
        "timeName": time_name(study),
        "timeUnit": study.time_unit,
        "logScale": bool(study.observations.log_scale),
    }


def _symbols(study: Study, genes: Sequence[str]) -> list[str]:
    """Empty where a gene has none of its own, and an empty list if no gene has."""
    symbols = study.symbols
    return ["" if symbols.get(gene, gene) == gene else symbols[gene] for gene in genes if symbols]


def _ten_thousandths(confidence: pd.Series) -> Array:
    """Rounded down, so that an edge passes the slider exactly when its true value does."""
    return np.floor(confidence.to_numpy() * 10_000).astype(np.int64)


def _shaping(edges: pd.DataFrame) -> pd.DataFrame:
    """The edges of the first view: the selected ones, or else the best."""
    selected = edges[edges["selected"]]
    return selected if len(selected) else edges[edges["confidence"] > 0].head(FEW_GENES // 2)


def _overview_genes(shaping: pd.DataFrame, genes: int, left_out: list[str]) -> Array:
    """Those that need a layout, the most important first. The page lines up other regulators."""
    sizes = (
        shaping["regulator"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    )
    few = np.arange(genes) if genes <= FEW_GENES else np.unique(ends(shaping))
    if len(few) <= FEW_GENES:
        return np.asarray(pd.unique(np.r_[sizes.index, few]))
    if len(sizes) > MOST_REGULATORS:
        left_out.append(
            f"The overview draws the {MOST_REGULATORS} of {len(sizes):,} regulators that have most "
            f"targets. Search for any other of {genes:,} genes to see its edges."
        )
    top = sizes.index[:MOST_REGULATORS].to_numpy()
    return np.asarray(top[np.isin(top, ends(shaping[within(shaping, top)]))])


def _overview(edges: pd.DataFrame, shaping: pd.DataFrame, genes: Array) -> dict[str, Any]:
    others = edges[within(edges, genes) & (edges["confidence"] > 0)]
    nodes = place(genes, ends(shaping[within(shaping, genes)]), ends(others))
    places = {way: numbers(nodes[way], 3) for way in ("x", "y")}
    return {"genes": genes.tolist(), "most": MOST_REGULATORS, **places}


def _edges(
    edges: pd.DataFrame, methods: list[str], overview: Array, left_out: list[str]
) -> dict[str, Any]:
    if len(edges) > MAX_EDGES:
        first = within(edges, overview) & (edges["selected"] | (edges["confidence"] >= 0.01))
        first |= ~edges["target"].duplicated() & (edges["confidence"] > 0)
        order = np.lexsort((~edges["selected"], ~first))
        kept = edges.iloc[np.sort(order[:MAX_EDGES])]
        left_out.append(
            f"This page holds {len(kept):,} of {len(edges):,} edges, among them "
            f"{kept['selected'].sum():,} of the {edges['selected'].sum():,} selected: those of "
            "the overview, each gene's best regulator, then the best of the rest. The counts on "
            "the slider and the top regulators cover all edges, and edges.tsv lists them."
        )
        edges = kept
    lag, lags = pd.factorize(edges["lag"], use_na_sentinel=False)
    return {name: edges[name].tolist() for name in ("regulator", "target", "sign")} | {
        "selected": edges["selected"].astype(int).tolist(),
        "known": edges["in_prior"].astype(int).tolist() if "in_prior" in edges else None,
        "lag": lag.tolist(),
        "lags": numbers(lags),
        "confidence": _ten_thousandths(edges["confidence"]).tolist(),
        "byMethod": [_ten_thousandths(edges[f"confidence_{name}"]).tolist() for name in methods],
    }


def _logic(network: Result, names: pd.Index) -> dict[str, Any]:
    study = network.study
    logic = named_logic(network.methods.values(), study.genes, network.cut(), study.symbols).head(
        MAX_EDGES
    )
    return {
        "target": names.get_indexer(pd.Index(logic["target"])).tolist(),
        "text": logic["logic"].tolist(),
        "support": _ten_thousandths(logic["support"]).tolist(),
    }


def _cuts(edges: pd.DataFrame) -> dict[str, Any]:
    """The number of edges and of those expected to be false, at each stop of the slider."""
    stop, doubt = _ten_thousandths(edges["confidence"]) // 100, 1 - edges["confidence"]
    selected = edges["selected"].to_numpy()

    def at_least(weights: pd.Series | None) -> Array:
        return np.bincount(stop, weights, minlength=101)[::-1].cumsum()[::-1]

    return {
        "edges": at_least(None).tolist(),
        "false": numbers(at_least(doubt), 7),
        "selected": {
            "edges": int(selected.sum()),
            "false": float(doubt[selected].sum()),
            "stop": int(stop[selected].min(initial=100)),
        },
    }


def _set_aside(network: Result, left_out: list[str]) -> list[dict[str, Any]]:
    causes = network.study.summary.get("set_aside", {})
    if total := sum(map(len, causes.values())):
        left_out.append(
            f"Set aside before inference, and so without edges: {count(total, 'gene')}."
        )
    return [
        {"cause": cause, "genes": genes, "symbols": _symbols(network.study, genes)}
        for cause, genes in causes.items()
    ]


def _courses(network: Result, by_interest: Array, left_out: list[str]) -> dict[str, Any]:
    """Measured and fitted values as bytes: [gene, measured and each method, point].

    A regulator without a measured value has its activity in their place.
    """
    study, observations = network.study, network.study.observations
    series = observations.series()
    points, layers = series[-1].stop, 1 + len(network.methods)
    genes = by_interest[: max(1, MAX_COURSE_VALUES // (points * layers))]
    if len(genes) < len(by_interest):
        left_out.append(
            f"Time courses are included for the {len(genes):,} of {len(by_interest):,} genes "
            "with the best edges. grnray.load gives all of them in Python."
        )
    if points < len(observations.times):
        left_out.append("Steady states count as evidence, but are not drawn with the time courses.")
    values = np.full((len(genes), layers, points), np.nan, np.float32)
    values[:, 0] = observations.values[genes, :points]
    unmeasured = np.isnan(observations.values[genes]).all(axis=1)
    if activities := network.regulator_activities:
        at = pd.Index(activities.regulators).get_indexer(pd.Index(genes))
        values[unmeasured & (at >= 0), 0] = activities.courses[at[unmeasured & (at >= 0)], :points]
    row = pd.Index(observations.targets).get_indexer(pd.Index(genes))
    for layer, result in enumerate(network.methods.values(), 1):
        values[row >= 0, layer] = result.fitted[row[row >= 0], :points]
    values[np.isinf(values)] = np.nan
    low, high = (
        np.nan_to_num(bound.reduce(values, axis=(1, 2), keepdims=True))
        for bound in (np.fmin, np.fmax)
    )
    levels = np.round((values - low) / np.where(high > low, high - low, 1) * (_MISSING - 1))
    return {
        "series": [
            {"name": name, "start": one.start, "times": numbers(observations.times[one], 6)}
            for name, one in zip(study.runs, series, strict=False)
        ],
        "points": points,
        "genes": genes.tolist(),
        "unmeasured": genes[unmeasured].tolist(),
        "low": numbers(low.ravel().tolist(), 6),
        "high": numbers(high.ravel().tolist(), 6),
        "levels": base64.b64encode(np.nan_to_num(levels, nan=_MISSING).astype(np.uint8)).decode(),
    }


def _searches(network: Result, by_interest: Array, left_out: list[str]) -> list[dict[str, Any]]:
    searches = []
    for method, result in network.methods.items():
        steps = result.convergence
        steps = steps.iloc[np.linspace(0, len(steps) - 1, min(len(steps), MAX_STEPS)).astype(int)]
        search: dict[str, Any] = {
            "words": search_words(network, method),
            "step": steps["step"].tolist(),
            "error": numbers(steps["error"], 6),
        }
        if result.fronts is not None and len(result.fronts):
            search["fronts"] = _fronts(result.fronts, by_interest, left_out)
        searches.append(search)
    return searches


def _fronts(fronts: pd.DataFrame, by_interest: Array, left_out: list[str]) -> dict[str, Any]:
    (objective,) = fronts.columns.difference(["target", "error"])
    interest = pd.Index(by_interest).get_indexer(pd.Index(fronts["target"]))
    order = np.lexsort((fronts[objective], interest))
    if len(order) > MAX_FRONT_POINTS:
        order = order[interest[order] < max(interest[order[MAX_FRONT_POINTS]], 0)]
        left_out.append(
            f"Pareto fronts are included for {fronts['target'].iloc[order].nunique():,} of "
            f"{fronts['target'].nunique():,} genes."
        )
    kept = fronts.iloc[order]
    return {
        "objective": objective.replace("_", " ").capitalize(),
        "target": kept["target"].tolist(),
        "x": numbers(kept[objective].tolist()),
        "error": numbers(kept["error"].tolist()),
    }
