"""What gaps cost, and what a doubtful prior adds."""

from dataclasses import replace

import numpy as np
import pandas as pd

import grnray
from grnray.inputs.readers.edges import read_edges
from scripts.checks.runs import Bench, beside_screen, infer, means, scores

PAIR = ["regulator", "target"]


def missing(bench: Bench) -> pd.DataFrame:
    rows = []
    for number, case in enumerate(bench.cases("DREAM4 100")):
        data = grnray.read(case.series)
        gaps = np.random.default_rng(number).random(data.values.shape) < 0.1
        gappy = beside_screen(replace(data, values=np.where(gaps, np.nan, data.values)))
        rows.append(scores(bench.default(case), case.gold) | {"values": "complete"})
        rows.append(scores(gappy, case.gold) | {"values": "10% missing"})
    return means(rows, "values", ["aupr", "screen", "hscvfnt", "fcm"])


def prior(bench: Bench) -> pd.DataFrame:
    """A prior as long as the gold standard. `unlisted` is the AUPR on the other pairs."""
    rows = []
    for number, case in enumerate(bench.cases("DREAM4 100")):
        gold = read_edges(case.gold)
        true, false = gold[gold["present"]], gold[~gold["present"]]
        half = [part.sample(len(true) // 2, random_state=number) for part in (true, false)]
        priors = {
            "half true": pd.concat(half),
            "random": gold.sample(len(true), random_state=number),
        }
        for kind, listed in priors.items():
            runs = {
                "without": bench.default(case),
                "with": infer(case.series, prior=listed[PAIR], regulators="all"),
            }
            row = {"prior": kind, "odds": runs["with"].run["estimates"]["dynamics"]["prior_odds"]}
            for name, network in runs.items():
                edges = network.edges.merge(gold.drop(listed.index)[PAIR])
                row[f"all {name}"] = grnray.evaluate(network, case.gold)["aupr"]
                row[f"unlisted {name}"] = grnray.evaluate(
                    replace(network, edges=edges), gold.drop(listed.index)[[*PAIR, "present"]]
                )["aupr"]
            rows.append(row)
    return means(rows, "prior", [name for name in rows[0] if name != "prior"])
