"""The benchmark networks, and runs on them that several tables share."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

import grnray
from scripts.checks.screen import screen_rankings

FIVE = range(1, 6)
FAMILIES = {
    "DREAM4 100": [
        (f"dream4/insilico_size100_{n}_timeseries", f"dream4/insilico_size100_{n}_goldstandard")
        for n in FIVE
    ],
    "DREAM4 10": [
        (f"dream4/insilico_size10_{n}_timeseries", f"dream4/insilico_size10_{n}_goldstandard")
        for n in FIVE
    ],
    "gnw32": [
        (f"gnw32/Ecoli-{n}_dream4_timeseries", f"gnw32/Ecoli-{n}_goldstandard") for n in FIVE
    ],
    "DREAM3 10": [
        (f"dream3/size10_{name}_timeseries", f"dream3/size10_{name}_goldstandard")
        for name in ("Ecoli1", "Ecoli2", "Yeast1", "Yeast2", "Yeast3")
    ],
    "DREAM3 50": [("dream3/size50_Ecoli1_timeseries", "dream3/size50_Ecoli1_goldstandard")],
    "IRMA on": [("irma/irma_switchon_mean", "irma/irma_goldstandard")],
    "IRMA off": [("irma/irma_switchoff_mean", "irma/irma_goldstandard")],
    "SOS": [("sos/sos_timeseries", "sos/sos_goldstandard")],
}


def infer(data: Any, **options: Any) -> grnray.Network:
    return grnray.infer(data, serial=True, quiet=True, **options)


def beside_screen(data: Any, **options: Any) -> grnray.Network:
    """A run that also holds the screen's own posterior, as the column `confidence_screen`."""
    with screen_rankings() as found:
        network = infer(data, **options)
    return replace(network, edges=with_column(network, "screen", found[0])) if found else network


def with_column(network: grnray.Network, name: str, own: pd.DataFrame) -> pd.DataFrame:
    """The network's edges, with the confidences of a `MethodResult.edges` as one more method's."""
    genes = pd.Index(network.study.genes)
    pairs = pd.MultiIndex.from_arrays([genes[own["regulator"]], genes[own["target"]]])
    column = pd.Series(own["confidence"].to_numpy(), pairs, name=f"confidence_{name}")
    return network.edges.join(column, on=["regulator", "target"]).fillna({column.name: 0})


def scores(network: grnray.Network, gold: Any) -> dict[str, Any]:
    """The measures of the merged network, and the AUPR of each method and of the screen."""
    measures = grnray.evaluate(network, gold)
    for column in network.edges.filter(like="confidence_"):
        method = str(column).removeprefix("confidence_")
        alone = network.edges.assign(confidence=network.edges[column])
        measures[method] = grnray.evaluate(replace(network, edges=alone), gold)["aupr"]
    return measures | {"selected": network.edges["selected"].sum()}


@dataclass(frozen=True)
class Case:
    """One network's files."""

    series: Path
    gold: Path

    def beside(self, kind: str) -> Path:
        return self.series.with_name(self.series.name.replace("timeseries", kind))


@dataclass
class Bench:
    data: Path
    seeds: int
    _runs: dict[tuple[Case, int], grnray.Network] = field(default_factory=dict)

    def cases(self, family: str) -> list[Case]:
        return [Case(*(self.data / f"{name}.tsv" for name in one)) for one in FAMILIES[family]]

    def default(self, case: Case, seed: int = 0) -> grnray.Network:
        """The run without any option."""
        if (case, seed) not in self._runs:
            self._runs[case, seed] = beside_screen(case.series, seed=seed)
        return self._runs[case, seed]


def means(rows: list[dict[str, Any]], by: str, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows).groupby(by, sort=False)[columns].mean()
