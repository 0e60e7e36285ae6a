"""Edge lists, matrices and gene sets: priors, gold standards and ranked networks."""

import re
from typing import Any

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.wording import quote
from grnray.errors import InputError
from grnray.inputs.readers import gene_sets, headings, source
from grnray.inputs.readers.names import Known, best_column
from grnray.inputs.readers.numbers import EMPTY, NUMBER, TEXT
from grnray.inputs.readers.table import Table, to_grid, trim

SIGNIFICANT = 0.05
"""The largest p-value of an edge."""

_GENE = r"( ?(gene|node|short|name|id|symbol))*"
_COLUMNS = {
    "regulator": rf"(regulator[sy]?|source|tfs?|(transcription )?factor|from|parent){_GENE}"
    r"|(gene|node) ?[1a]|motif alt id",
    "target": rf"(targets?|tg|regulated|to|child){_GENE}|(gene|node) ?[2b]|gene{_GENE}"
    r"|sequence name",
    "score": r"(\w+ )?(score|confidence)( ?level)?|dorothea level|importance"
    r"|prob(ability)?|combined confidences|(neg |minus )?log\d* ?[pq].*",
    "p": r"((?!.*log)(\w+ )*[pq] ?val(ue)?|(adj )?[pq])( ?adj(ust(ed)?)?)?|fdr",
    "weight": r"weight",
    "references": r"pmids?|pubmed( ids?)?|references?|n references|curation effort",
    "rank": r"rank(ing)?",
    "lag": r"lag|delay",
    "selected": r"selected",
    "sign": r"sign|regulation|mode|mor|tfmode|effect|interaction|type|direction|function",
    "up": r"is stimulation",
    "down": r"is inhibition",
    "agreed up": r"consensus stimulation",
    "agreed down": r"consensus inhibition",
    "present": r"present|edge|true|label|value|gold( standard)?|exists|edge ?weight",
}
_PREFERRED = re.compile(
    r"(source|target) genesymbol|regulatorgenename|regulatedname|confidence|score|edge ?weight"
)
"""Headings that win over an earlier one of their role: OmniPath's `source` is a protein's ID."""
_GRADES = ("a b c d e", "high medium low", "confirmed strong weak", "c s w")
"""Levels of confidence, the best first. The nth scores 1 / n, and an unknown one comes last."""
_REGULON = re.compile(r"(?:_extended)?[ _]?\((?:[+-]|\d+g)\)$")
_WORDS = {
    r"\+|activat\w*|induc\w*|positive|up|stimulat\w*": (1.0, 1),
    r"[-−–]|repress\w*|inhibit\w*|negative|down": (1.0, -1),
    r"true|yes|\+/?-|-/?\+|\?|dual|unknown|regulat\w*|": (1.0, 0),
    r"false|no": (0.0, 0),
}
"""What a word says: whether there is an edge, and its sign."""


def read_edges(given: Any, numbers: str = "scores", known: Known | None = None) -> pd.DataFrame:
    """Read edges from a file, a table or a list of tuples, keeping their order.

    The columns are `regulator`, `target`, `present` (false where the source denies the edge) and
    `sign` (1, -1 or 0 for unknown), then `score`, `weight`, `lag` and `selected` where the source
    has them. A `score` is never negative, and larger for an edge that is more believed. Pairs
    whose p-value is too large are neither `selected` nor `present`. Of a matrix the cells that
    aren't zero are returned, and `attrs["matrix"]` is set. `attrs["notes"]` is for the user.

    `numbers` says what those without a telling heading are, as `data.prior_numbers` does.
    `known` counts the names that mean a gene, and so chooses among several columns of names.
    """
    if isinstance(given, pd.DataFrame) and isinstance(given.columns, pd.RangeIndex):
        given = given.to_numpy(object).tolist()
    loaded = gene_sets.as_list(source.load(given, "list of edges"))
    edges = _from_table(trim(to_grid(loaded)), numbers, known)
    if any(_REGULON.search(name) or ";" in name for name in edges["regulator"].unique()):
        edges = _by_gene(edges)
    edges.attrs["notes"] = loaded.notes
    return edges


def _by_gene(edges: pd.DataFrame) -> pd.DataFrame:
    """SCENIC's regulon `MYC(+)` is MYC, and RegulonDB's complex `ihfA;ihfB` is both of them."""
    names = edges["regulator"].str
    sign = edges["sign"] + (edges["sign"] == 0) * (
        1 * names.contains("(+)", regex=False) - names.contains("(-)", regex=False)
    )
    genes = names.replace(_REGULON, "", regex=True).str.split(r"\s*;\s*")
    return edges.assign(regulator=genes, sign=sign).explode("regulator", ignore_index=True)


def _from_table(table: Table, numbers: str, known: Known | None) -> pd.DataFrame:
    if table.width < 2:
        raise InputError(
            f"{table.name} has one column, but an edge needs a regulator and a target. "
            "Separate them with a tab or a comma."
        )
    if any("weight" in heading.casefold() for heading in table[0, :100].texts()):
        numbers = numbers.replace("auto", "scores")
    if "regulator" in (named := _named_columns(table)) and "target" in named:
        table = table.with_header() if table.has_short_header() else table
        named, header = _named_columns(table), [*map(headings.plain, table[0, :100].texts())]
        body = table[1:]
        for end in {"regulator", "target"} & set(named):
            rivals = [
                n
                for n, one in enumerate(header)
                if re.fullmatch(_COLUMNS[end], one) and n not in named.values()
            ]
            named[end] = best_column(body, [named[end], *rivals], known)
            for n in reversed(rivals):  # a regulator that is no protein has a name, but no gene
                blank = body[:, named[end]].kinds == EMPTY
                body.index[blank, named[end]] = body.index[blank, n]
        return _from_list(body, named, numbers)
    first = table[1:, :2].values
    if table.width > 3 and (np.isin(first, (-1, 0, 1)) | (first % 1 > 0)).all():
        table = table[:, ::-1]  # a matrix whose names come last
    elif table.width > 5 and named == {"target": 1} and (table[1:, 2:].kinds == NUMBER).all():
        table = table[:, 1:]  # a matrix with a row for each peak, and its gene beside it
    if _is_matrix(table):
        return _from_matrix(table.with_header(), numbers)
    if table.width == 2:
        return _from_list(table, {"regulator": 0, "target": 1})
    if all(_meaning(word) for word in table[:, 1].factorize()[1]):  # Cytoscape's SIF
        return _from_list(table, {"regulator": 0, "sign": 1, "target": 2})
    if (
        table[0, 2].kinds == TEXT
        and not _meaning(table[0, 2].text())
        and not _starts_with_genes(table)
    ):
        further = {role: column for role, column in named.items() if column > 1}
        columns = {"regulator": 0, "target": 1} | (further or {"present": 2})
        return _from_list(table[1:], columns, numbers)
    return _from_list(table, {"regulator": 0, "target": 1, "present": 2}, numbers)


def _named_columns(table: Table) -> dict[str, int]:
    header = [headings.plain(heading) for heading in table[0, :100].texts()]
    found: dict[str, int] = {}
    for column, heading in sorted(enumerate(header), key=lambda h: not _PREFERRED.fullmatch(h[1])):
        for role, words in _COLUMNS.items():
            if re.fullmatch(words, heading):
                found.setdefault(role, column)
    ends = [header[found[role]] for role in ("regulator", "target") if role in found]
    numbered = all(re.fullmatch(r"(gene|node) ?\w", end) for end in ends)  # also names for genes
    if numbered and (_starts_with_genes(table) or (table[0, 2:3].kinds == NUMBER).any()):
        return {}
    if len(ends) == 2 and table.width == 3 and len(found) == 2 and all(header):
        rest = 3 - sum(found.values())
        cells = table[1:, rest]
        if all(map(_meaning, cells[cells.kinds == TEXT].factorize()[1])):
            found["present"] = rest
    return found


def _references(cells: Table) -> Array:
    """1 more than each edge's number of references, from a list of them or from their count."""
    if (cells.kinds != TEXT).all() and (counts := np.nan_to_num(cells.numbers())).max() < 10_000:
        return 1 + counts
    return 1.0 + pd.Series(cells.texts()).str.count(r"[^;,|]+").to_numpy()


def _starts_with_genes(table: Table) -> bool:
    """Whether the first row holds a name that other edges have, too."""
    return bool(set(table[1:, :2].factorize()[1]) & set(table[0, :2].texts()))


def _is_matrix(table: Table) -> bool:
    cornered = table[0, 0].kinds == EMPTY or table.has_short_header()
    if len(table) < 2 or table[:, 1].worded:
        return False
    worded = (table[0, 1:].kinds == TEXT).any() and (table[1:, 0].kinds == TEXT).any()
    flags = np.isin(table[1:, 1].values, (-1, 0, 1)).all()  # not targets with numbers for names
    return bool(cornered or (worded and (flags or table.width > 3)))


def _from_matrix(table: Table, numbers: str) -> pd.DataFrame:
    table = table[:, (np.arange(table.width) == 0) | (table[1:].kinds != TEXT).any(0)]
    if _are_p_values(table[1:, 1:], numbers):
        p = _p_values(table[1:, 1:])
        values = _strength(p) * (p <= SIGNIFICANT)
    else:
        values = np.nan_to_num(table[1:, 1:].numbers())
    rows, columns = table[1:, 0], table[0, 1:]
    if _rows_regulate(table):
        values, rows, columns = values.T, columns, rows
    targets, regulators = np.nonzero(values)
    found = values[targets, regulators]
    edges = pd.DataFrame(
        {
            "regulator": _names(columns[regulators]),
            "target": _names(rows[targets]),
            "present": True,
            "sign": np.sign(found).astype(int) * (found < 0).any(),
        }
    )
    if (abs(found) != 1).any():
        edges["score"] = abs(found)
    edges.attrs["matrix"] = True
    return edges


def _rows_regulate(matrix: Table) -> bool:
    """The corner says what the rows are. If it doesn't, they are targets, as in the Inferelator."""
    corner = headings.plain(re.split(r"[/\\|]", matrix[0, 0].text())[0])
    if re.fullmatch(rf"{_COLUMNS['regulator']}|motifs?( id)?", corner):
        return True
    if matrix.width > max(2 * len(matrix), 10) and not corner.startswith("target"):
        raise InputError(
            f"{matrix.name} has {len(matrix) - 1:,} rows and {matrix.width - 1:,} columns, so its "
            "rows may be the regulators. Say what they are by writing 'regulator' or 'target' in "
            "its first cell (in Python, as the name of the index)."
        )
    return False


def _from_list(rows: Table, columns: dict[str, int], numbers: str = "scores") -> pd.DataFrame:
    ends = [columns["regulator"], columns["target"]]
    rows = rows[(rows[:, ends].kinds != EMPTY).any(1) & (rows.kinds >= NUMBER).any(1)]
    unexplained = "present" in columns and not {"p", "score"} & set(columns)
    if unexplained and _are_p_values(rows[:, columns["present"]], numbers):
        columns["p"] = columns.pop("present")
    count = len(rows)
    edges: dict[str, Any] = {
        role: _names(rows[:, columns[role]]) for role in ("regulator", "target")
    }
    edges |= {"present": np.ones(count, bool), "sign": np.zeros(count, int)}
    if "weight" in columns:
        edges["weight"] = weight = _complete(rows[:, columns["weight"]])
        edges |= {"present": weight != 0, "score": abs(weight)}
        if "lag" in columns or (weight < 0).any():
            edges["sign"] = np.sign(weight).astype(int)
    if "present" in columns:
        edges |= _from_values(rows[:, columns["present"]], signed=True)
    if "score" in columns:
        edges |= _from_values(rows[:, columns["score"]], signed=False)
    if "sign" in columns:
        sizes, edges["sign"] = _decode(rows[:, columns["sign"]], strict=False)
        if "score" not in edges and not np.isin(sizes, (-1, 0, 1)).all():
            edges["score"] = abs(sizes)
    if "references" in columns and len(np.unique(edges.get("score", 1))) == 1:
        edges["score"] = _references(rows[:, columns["references"]])
    if "rank" in columns and "score" not in edges:
        edges["score"] = 1 / pd.Series(_complete(rows[:, columns["rank"]])).rank().to_numpy()
    for roles in (("agreed up", "agreed down"), ("up", "down")):
        if set(roles) <= set(columns):
            up, down = (_is_set(rows[:, columns[role]]) for role in roles)
            edges["sign"] = np.where(edges["sign"], edges["sign"], up.astype(int) - down)
    if "p" in columns and (rows[:, columns["p"]].kinds >= NUMBER).any():
        p = _p_values(rows[:, columns["p"]])
        edges.setdefault("score", _strength(p))
        edges["present"] = edges["selected"] = edges["present"] & (p <= SIGNIFICANT)
    if "lag" in columns:
        edges["lag"] = rows[:, columns["lag"]].numbers()
    if "selected" in columns:
        edges["selected"] = _decode(rows[:, columns["selected"]])[0] != 0
    return pd.DataFrame(edges)


def _from_values(cells: Table, signed: bool) -> dict[str, Array]:
    """What a column of flags, signs, grades or numbers says.

    Negative numbers are `signed` weights, or else the low end of a score such as log-odds.
    """
    if not signed and (cells.kinds == TEXT).any() and not (cells.kinds == NUMBER).any():
        codes, words = cells.factorize()
        given = [set(re.findall(r"\w+", word.casefold())) - {"na", "nan"} for word in words]
        for grades in map(str.split, _GRADES):
            if set().union(*given) <= set(grades):
                best = [min(map(grades.index, own), default=len(grades)) for own in given]
                return {"score": 1 / (1 + np.array(best))[codes]}
    values, signs = _decode(cells)
    numeric, flags = (cells.kinds == NUMBER).any(), np.isin(values, (-1, 0, 1)).all()
    if not (signed or flags):
        return {"score": values - values.min(initial=0)}
    found = {"present": values != 0} if flags else {}
    if numeric:
        found["score"] = abs(values)
    if (signs < 0).any() or (signs.any() and not numeric):
        found["sign"] = signs
    return found


def _is_set(cells: Table) -> Array:
    return (_decode(cells, strict=False)[0] != 0) & (cells.kinds >= NUMBER)


def _are_p_values(cells: Table, numbers: str) -> bool:
    """Ask where p-values would give edges, unless the numbers bear a mark of scores.

    Those are a number outside 0 to 1, a majority of zeros, and a list from the largest down.
    """
    if numbers != "auto":
        return numbers == "p-values"
    values = cells[cells.kinds == NUMBER].numbers()
    ranked = cells.kinds.ndim == 1 and (np.diff(values) <= 0).all()
    if (
        not ((values > 0) & (values <= SIGNIFICANT)).any()
        or ((values < 0) | (values > 1)).any()
        or 2 * (values == 0).sum() > len(values)
        or (ranked and values[0] > values[-1])
    ):
        return False
    raise InputError(
        f"The numbers in {cells.name} lie between 0 and 1, so they may be scores, of which the "
        "largest is best, or p-values. Say which, with --set data.prior_numbers=scores or "
        "--set data.prior_numbers=p-values."
    )


def _strength(p: Array) -> Array:
    """−log10 p, where a p-value of 0 is just beyond the others."""
    return abs(np.log10(np.maximum(p, p[p > 0].min(initial=1e-3) / 10)))


def _p_values(cells: Table) -> Array:
    """With 1 for a pair that wasn't tested."""
    p = np.nan_to_num(cells.numbers(), nan=1)
    if (wrong := (p < 0) | (p > 1)).any():
        raise cells[wrong].error(
            "a p-value lies between 0 and 1. If larger is better, head the column 'score'."
        )
    return p


def _names(cells: Table) -> Array:
    if (blank := cells.kinds == EMPTY).any():
        raise cells[blank].error("an edge lacks a gene name. Give a regulator and a target.")
    codes, texts = cells.factorize()
    return np.array(texts, object)[codes]


def _complete(cells: Table) -> Array:
    values = cells.numbers()
    if (missing := np.isnan(values)).any():
        raise cells[missing].error("this edge has no number, while others do. Fill it in.")
    return values


def _decode(cells: Table, strict: bool = True) -> tuple[Array, Array]:
    """The value and the sign of cells that hold numbers, or words such as `+` and `true`."""
    numeric = cells.kinds == NUMBER
    values, signs = np.ones(len(cells)), np.zeros(len(cells), int)
    values[numeric] = cells[numeric].numbers()
    signs[numeric] = np.sign(values[numeric])
    if strict and numeric.any() and (cells.kinds == EMPTY).any():
        _complete(cells[numeric | (cells.kinds == EMPTY)])
    rest = np.flatnonzero(~numeric)
    codes, words = cells[rest].factorize()
    for code, word in enumerate(words):
        if meaning := _meaning(word):
            values[rest[codes == code]], signs[rest[codes == code]] = meaning
        elif strict or (numeric.any() and cells[rest[codes == code][0]].kinds == TEXT):
            raise cells[rest[codes == code]].error(
                f"{quote(word)} says nothing about the edge. Write 1 or 0, + or -, or a score."
            )
    return values, signs


def _meaning(word: str) -> tuple[float, int] | None:
    word = word.casefold().rstrip(".")
    return next((said for words, said in _WORDS.items() if re.fullmatch(words, word)), None)
