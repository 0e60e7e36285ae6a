"""Edges in the formats of other tools."""

import io
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grnray.data.result import Result
from grnray.errors import InputError
from grnray.storage.location import Location, Source
from grnray.storage.output import STDOUT, write_output
from grnray.storage.regulons import as_decoupler_net, as_gmt

if TYPE_CHECKING:
    import networkx

RANKINGS = ("dream", "beeline", "scenic")
"""Formats whose tools make their own cut, and so get every edge unless told otherwise."""
FORMATS = (*RANKINGS, "cytoscape", "graphml", "gmt", "decoupler")
_OPENED_BY_SPREADSHEETS = ("beeline", "scenic", "cytoscape", "decoupler")

_RESERVED_BY_CYTOSCAPE = {"selected": "is_selected"}
"""Its own `selected` holds what the mouse has selected. An import fills it; a click resets it."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_INTERACTIONS = {1: "activates", -1: "represses", 0: "regulates"}


def export(
    network: Result,
    path: Source,
    format: str,
    *,
    top: int | None = None,
    min_confidence: float | None = None,
    fdr: float | None = None,
    selected: bool = False,
    overwrite: bool = False,
) -> str:
    """Write `dream`, `beeline`, `scenic`, `cytoscape`, `graphml`, `gmt` or `decoupler`.

    Returns a sentence on what was written.

    `top` and `min_confidence` cut the ranking, and `selected` takes the selected edges. `fdr`
    selects anew at that rate, as in `Network.cut`. With none of them, the first three formats get
    every edge and the others the selected ones. A `path` of "-" is standard output.
    """
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    own_cut = top is not None or min_confidence is not None
    if selected and own_cut:
        raise InputError("Ask for the selected edges or for a cut of your own, not for both.")
    if format in RANKINGS and not (selected or own_cut) and fdr is None:
        edges = network.edges
    else:
        edges = network.cut(top=top, min_confidence=min_confidence, fdr=fdr)
    unmeasured = np.array(network.study.genes)[np.isnan(network.study.observations.values).all(1)]
    blind = edges["regulator"].isin(unmeasured) & (format == "scenic")
    edges = edges[~blind]
    place = "standard output" if path == STDOUT else path
    account = f"Wrote {len(edges):,} of {len(network.edges):,} edges to {place}."
    if blind.any():
        account += f" Left out {blind.sum():,} whose regulator has no values, which pySCENIC needs."
    elif edges.empty:
        account += " For the best of the ranking, ask for the top N."
    edges = edges.rename(columns=_RESERVED_BY_CYTOSCAPE)
    if format in _OPENED_BY_SPREADSHEETS:
        exact = edges.filter(regex="^(regulator|target)(_symbol)?$")
        edges = edges.assign(**{role: as_spreadsheet_text(exact[role]) for role in exact.columns})
        if not edges[exact.columns].equals(exact):
            account += " Names that a spreadsheet would run as a formula now start with '."
    if format == "gmt":
        content = as_gmt(edges, network.study.symbols)
    elif format == "graphml":
        content = _graphml(network, edges)
    else:  # pySCENIC goes by the file's name
        tabbed = format == "scenic" and ".tsv" in Location(path).name.lower()
        content = _table(edges, format, "\t" if tabbed or format in ("dream", "beeline") else ",")
    write_output(path, content, overwrite)
    return account


def as_spreadsheet_text(names: pd.Series) -> pd.Series:
    """Put an apostrophe before each name that a spreadsheet would take for a formula."""
    return names.mask(names.str.lstrip(" ").str.startswith(_FORMULA_STARTS), "'" + names)


def to_networkx(network: Result, edges: pd.DataFrame) -> "networkx.DiGraph":
    """Every gene, and `edges` with their columns, an `interaction` and a `weight`."""
    import networkx

    graph = networkx.DiGraph()
    graph.add_nodes_from(network.study.genes)
    networkx.set_node_attributes(graph, network.study.symbols, "symbol")
    attributes = edges.assign(
        interaction=edges["sign"].map(_INTERACTIONS), weight=edges["confidence"]
    ).to_dict("records")
    graph.add_edges_from((edge.pop("regulator"), edge.pop("target"), edge) for edge in attributes)
    return graph


def _graphml(network: Result, edges: pd.DataFrame) -> bytes:
    import networkx

    graph = to_networkx(network, edges)
    for gene in graph:
        symbol = network.study.symbols.get(gene, gene)
        if any(letter < " " and letter not in "\t\n\r" for letter in gene + symbol):
            raise InputError(
                f"GraphML cannot hold the control character in the gene name {gene!r}. "
                "Use --format cytoscape."
            )
        graph.nodes[gene].update(name=gene, label=symbol)  # for igraph and Cytoscape; for Gephi
    sink = io.BytesIO()
    networkx.write_graphml_xml(graph, sink, named_key_ids=True)
    return sink.getvalue()


def _table(edges: pd.DataFrame, format: str, separator: str) -> bytes:
    ranking = edges[["regulator", "target", "confidence"]]
    if format == "cytoscape":
        table = edges.rename(columns={"regulator": "source"})
        table.insert(2, "interaction", edges["sign"].map(_INTERACTIONS))
        table["is_selected"] = edges["is_selected"].map({True: "true", False: "false"})
    elif format == "decoupler":
        table = as_decoupler_net(edges)
    elif format == "scenic":
        table = ranking.set_axis(["TF", "target", "importance"], axis="columns")
    else:
        table = ranking.set_axis(["Gene1", "Gene2", "EdgeWeight"], axis="columns")
    return table.to_csv(
        sep=separator,
        header=format != "dream",
        index=False,
        lineterminator="\n",
    ).encode()
