"""The network as a matplotlib figure, for notebooks and papers."""

import io
from pathlib import PurePath
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grnray.data.arrays import Array
from grnray.data.result import Result
from grnray.data.wording import count
from grnray.errors import InputError
from grnray.report import layout
from grnray.storage.location import Location, Source
from grnray.storage.output import write_output

MOST_EDGES = 800
_FORMATS = (".svg", ".pdf", ".png")
_INK = "#3d4b5c"
_CREATOR = "grnray Result.plot"
_SIGNS: dict[int, dict[str, Any]] = {
    1: {"label": "activates", "color": "#1f6fb2", "linestyle": "-", "marker": ">"},
    -1: {"label": "represses", "color": "#cf4a1c", "linestyle": (0, (4, 2.2)), "marker": "|"},
    0: {"label": "sign unknown", "color": "#7b8794", "linestyle": ":", "marker": ""},
}
_HEADS = {1: "-|>", -1: "|-|,widthA=0,widthB=0.36"}


class _ShownFigure(Figure):
    """Shows itself in a notebook, without pyplot and the windows that it would keep."""

    def _repr_png_(self) -> bytes:
        return _render(self, "png", 110)


def plot(
    network: Result,
    edges: pd.DataFrame,
    gene: str | None,
    path: "Source | None",
    ax: Axes | None,
    overwrite: bool = False,
) -> Figure:
    """Draw as many of `edges` as stay legible, and say so in the figure if that is not all."""
    suffix = PurePath(Location(path).name).suffix.lower() if path is not None else None
    if suffix not in (None, *_FORMATS):
        raise InputError(f"End {path} with one of {', '.join(_FORMATS)} to choose its format.")
    if gene is not None:
        gene = network.study.genes[network.study.find_gene(gene)]
        edges = edges[(edges["regulator"] == gene) | (edges["target"] == gene)]
    genes = layout.choose_genes(edges, edges[:0])
    drawn = edges[layout.within(edges, genes)].head(MOST_EDGES)
    if ax is None:
        width = float(np.clip(1.05 * np.sqrt(len(genes)), 5, 11))
        ax = _ShownFigure(figsize=(width, 0.7 * width)).add_axes((0, 0.06, 1, 0.94))
    ax.set(xlim=(-0.08, 1.08), ylim=(-0.08, 1.08))
    ax.set_axis_off()
    if edges.empty:
        ax.text(0.5, 0.5, "No edge passes the cut. Try plot(top=20).", ha="center", color=_INK)
    else:
        _draw(ax, genes, drawn, gene, network.study.symbols)
    if len(drawn) < len(edges):
        note = f"{len(drawn):,} of {count(len(edges), 'edge')}"
        ax.text(0.98, -0.03, note, ha="right", size=8, color=_INK, transform=ax.transAxes)
    figure = ax.figure.figure
    if path is not None and suffix:
        write_output(path, _render(figure, suffix[1:], 300), overwrite, _is_ours)
    return figure


def _draw(
    ax: Axes, genes: Array, edges: pd.DataFrame, chosen: str | None, symbols: dict[str, str]
) -> None:
    labels = [_label(symbols.get(gene, gene)) for gene in genes]
    nodes = layout.arrange(genes, labels, layout.ends(edges), layout.ends(edges[:0]))
    targets = edges["regulator"].value_counts().reindex(genes, fill_value=0)
    radius = (3.5 + 1.5 * targets**0.5).clip(upper=11)
    fill = np.where(genes == chosen, "#ffc83d", np.where(targets > 0, _INK, "white"))
    ax.scatter(nodes["x"], nodes["y"], (2 * radius) ** 2, fill, edgecolors=_INK, lw=0.9, zorder=4)
    for node, label in zip(
        nodes.assign(r=radius, n=targets).to_dict("records"), labels, strict=True
    ):
        reach = (node["r"] + 1.5) / np.hypot(node["right"], node["up"])
        ax.annotate(
            label,
            (node["x"], node["y"]),
            (reach * node["right"], reach * node["up"]),
            textcoords="offset points",
            ha=("right", "center", "left")[int(node["right"]) + 1],
            va=("top", "center", "bottom")[int(node["up"]) + 1],
            size=7.5 if len(genes) > 30 else 9,
            weight="bold" if node["n"] > 2 else "normal",
            parse_math=False,
            zorder=5,
            bbox={"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0.3},
        )
    place = dict(zip(genes, nodes[["x", "y"]].to_numpy(), strict=True))
    pairs = set(zip(edges["regulator"], edges["target"], strict=True))
    for edge in edges.to_dict("records"):
        source, target = edge["regulator"], edge["target"]
        bend = 0.15 * ((target, source) in pairs)
        _draw_edge(ax, place[source], place[target], radius[target] + 3.5, bend, edge)
    ax.legend(
        handles=[Line2D([], [], **_SIGNS[sign]) for sign in _SIGNS if sign in set(edges["sign"])],
        loc="upper left",
        bbox_to_anchor=(0.01, 0.01),
        ncols=3,
        frameon=False,
        fontsize=8,
        handlelength=3,
    )


def _draw_edge(
    ax: Axes, start: Array, end: Array, gap: float, bend: float, edge: dict[Any, Any]
) -> None:
    """A line that stops `gap` points short of `end`. Its head is drawn apart, to stay solid."""
    style, width = _SIGNS[edge["sign"]], 0.4 + 0.8 * edge["confidence"]
    pen = {"color": style["color"], "shrinkA": 0, "shrinkB": gap, "mutation_scale": 9}
    line = {"arrowstyle": "-", "connectionstyle": f"arc3,rad={bend}", "ls": style["linestyle"]}
    ax.annotate("", tuple(end), tuple(start), arrowprops=pen | line | {"lw": width})
    if edge["sign"]:
        across, up = ax.transData.transform(start) - ax.transData.transform(end)
        back = np.angle((across + 1j * up) * (0.5 + 1j * bend))  # the curve's last direction
        offset = (gap + 2) * np.cos(back), (gap + 2) * np.sin(back)
        head = {"arrowstyle": _HEADS[edge["sign"]], "lw": width + 0.3}
        head["shrinkB"] = gap - 3 * (edge["sign"] > 0)  # an arrow's tip lies past the line's end
        ax.annotate("", tuple(end), offset, textcoords="offset points", arrowprops=pen | head)


def _label(gene: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in gene)
    return text if len(text) <= layout.LONGEST_LABEL else f"{text[: layout.LONGEST_LABEL - 1]}…"


def _is_ours(figure: bytes) -> bool:
    """A drawing program keeps an SVG's metadata, but not the way that Matplotlib begins it."""
    edited = b"<svg" in figure[:1000] and b"<svg xmlns:xlink=" not in figure[:1000]
    return _CREATOR.encode() in figure and not edited


def _render(figure: Figure, format: str, dpi: int) -> bytes:
    sink = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):  # text stays editable
        figure.savefig(
            sink, format=format, dpi=dpi, bbox_inches="tight", metadata={"Creator": _CREATOR}
        )
    return sink.getvalue()
