"""Which of a table's genes a name means, in whatever kind of identifier either is written."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from grnray.data.arrays import Array
from grnray.data.wording import count, some
from grnray.errors import InputError
from grnray.inputs.organisms.aliases import MOUSE_SYMBOLS, NICKNAMES, RENAMED

_VERSIONED = re.compile(r"(ENS[A-Z]*G\d+|AT[1-5CM]G\d+|FBGN\d+)[._|:].*")
_HALLMARKS = {
    "human": r"(?i:ENSG\d+.*|C[\dXY]+orf\d+|ZNF\d+|LINC\d+|HLA-\w+|TP53\w*)",
    "mouse": r"(?i:ENSMUSG\d+.*|\w+Rik\d?|Gm\d{3,}|Zfp\d{3}|H2-[DKMQT]\w+|Trp53\w*)",
    "yeast": r"Y[A-P][LR]\d{3}[WCwc](-?[A-Z])?|(?i:(PAU|HXT|CLB)\d+)",
    "ecoli": r"b\d{4}|y[eg][a-j][A-Z]|(omp|fim|waa)[A-Z]",
    "bsubtilis": r"BSU_?\d{5}|y[u-y][a-z][A-Z]|spo[0IV]+[A-Z]+|cot[A-Z]",
    "arabidopsis": r"(?i:AT[1-5CM]G\d{5}.*)",
    "fly": r"FBgn\d+|CG\d{4,5}",
}
"""Names that are common in one organism, and rare in the others."""
_FEWEST_HALLMARKS, _LEAST_SHARE = 3, 0.1


class GeneNames:
    """An organism's identifiers, symbols and aliases, joined to the genes of one table."""

    def __init__(
        self,
        organism: str,
        table: pd.DataFrame,
        genes: Sequence[str],
        levels: Array,
        symbols: Mapping[str, str],
    ) -> None:
        """`table` is the organism's part `names`, and `symbols` are the user's own, by gene.

        Where several genes answer to a name, it means the one with the highest of `levels`.
        """
        self._symbol: dict[str, str] = {}
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._loose: dict[str, list[str]] = defaultdict(list)
        others: dict[str, list[str]] = defaultdict(list)
        mammal = organism in ("human", "mouse")
        for identifier, symbol, other in zip(*(table[one].tolist() for one in table), strict=True):
            if (identifier := identifier.upper()) not in self._symbol:
                self._exact[symbol].append(identifier)
                if mammal and (new := RENAMED.get(symbol.upper())):
                    symbol = new if organism == "human" else new.capitalize()
                self._symbol[identifier] = symbol
                self._loose[symbol.upper()].append(identifier)
            others[other.upper()].append(identifier)
        for alias, owners in others.items():
            if len(owners) == 1 or len({self._symbol[one] for one in owners}) == 1:
                self._loose.setdefault(alias, owners)
        if mammal:
            human_style = MOUSE_SYMBOLS if organism == "mouse" else {}
            for alias, symbol in (human_style | RENAMED | NICKNAMES).items():
                if symbol in self._loose:
                    self._loose.setdefault(alias, self._loose[symbol])
        self._exact.pop("", None)
        self._loose.pop("", None)

        self._level = dict(zip(genes, levels.tolist(), strict=True))
        self._measured: dict[str, list[str]] = defaultdict(list)
        self.recognised = 0
        for gene in genes:
            owners = self._identifiers(symbols.get(gene, gene))
            if gene in symbols and owners[0] not in self._symbol:
                owners = [*self._identifiers(gene), *owners]
            self.recognised += owners[0] in self._symbol
            for identifier in owners:
                self._measured[identifier].append(gene)

    def gene(self, name: str) -> str | None:
        """The table's gene of this name."""
        found = [gene for one in self._identifiers(name) for gene in self._measured.get(one, ())]
        return max(found, key=lambda gene: (self._level[gene], gene), default=None)

    def symbols(self, names: Iterable[str]) -> dict[str, str]:
        """Today's symbol, for each name that has one and is not written so already."""
        found = ((name, self._symbol.get(self._identifiers(name)[0])) for name in names)
        return {name: symbol for name, symbol in found if symbol and symbol != name}

    def _identifiers(self, name: str) -> list[str]:
        """An identifier wins over a symbol, exact case over any, and a symbol over an alias."""
        plain = name.upper().replace("BSU_", "BSU")
        if versioned := _VERSIONED.fullmatch(plain):
            plain = versioned[1]
        if plain in self._symbol:
            return [plain]
        return self._exact.get(name) or self._loose.get(plain) or [plain]


def check_organism(organism: str, genes: Sequence[str]) -> None:
    """Refuse genes whose names are plainly another organism's. Nothing is downloaded for that."""
    pattern = re.compile("|".join(f"(?P<{name}>{marks})" for name, marks in _HALLMARKS.items()))
    found = {gene: match.lastgroup for gene in genes if (match := pattern.fullmatch(gene))}
    votes = Counter(found.values())
    for likely, number in votes.most_common(1):
        if number >= min(_FEWEST_HALLMARKS, len(genes)) and number > 4 * votes[organism]:
            examples = some([gene for gene in found if found[gene] == likely], 3)
            raise InputError(
                f"The genes look like those of {likely}, not {organism}: {examples}. "
                f"Use --organism {likely}."
            )


def describe_match(organism: str, recognised: int, genes: Sequence[str]) -> str:
    """A note on how many genes were recognised, or an error if too few were."""
    said = f"--organism {organism}: {recognised:,} of {count(len(genes), 'gene')} were recognised"
    if recognised >= _LEAST_SHARE * len(genes):
        return f"{said}."
    advice = "Check the organism, or pair the names with symbols in --symbols."
    if all(gene.isdigit() for gene in genes):
        other = {"human": "mouse", "mouse": "human"}.get(organism, "human or mouse")
        advice = f"If these are Entrez numbers, the organism may be {other}."
    elif sum(gene.istitle() or gene == gene.capitalize() for gene in genes) > len(genes) / 2:
        advice = f"They are written like symbols of mouse. {advice}"
    elif sum(gene.isupper() for gene in genes) > len(genes) / 2:
        advice = f"They are written like symbols of human or yeast. {advice}"
    raise InputError(f"{said}. The table has {some(genes, 3)}. {advice}")
