"""A sweep that takes a moment."""

import pandas as pd

from grnray.sweeps.simulate import simulate

QUICK = """
seeds = 2
methods = ["hscvfnt", "fcm"]
metrics = ["aupr", "f_score", "hit", "model_error"]

[settings]
preset = "paper"
hscvfnt = { population = 6, generations = 2, iterations = 2 }
fcm = { population = 10, evaluations = 200, epochs = 2 }

[[datasets]]
name = "my data"
data = "in put/timeseries.tsv"
gold = "in put/goldstandard.tsv"

[[datasets]]
name = "map"
simulate = { model = "fcm", genes = 4, density = 0.5 }
"""


def write_spec(folder, text=QUICK):
    simulate(genes=5, series=2).write(folder / "in put", overwrite=True)
    (folder / "spec.toml").write_text(text)
    return folder / "spec.toml"


def edges(output):
    """The bytes of each run's `edges.tsv`."""
    folders = pd.read_table(output / "results.tsv")["folder"]
    return {folder: (output / folder / "edges.tsv").read_bytes() for folder in folders}
