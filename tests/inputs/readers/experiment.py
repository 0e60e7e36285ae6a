"""One small experiment in every layout, and ways to save it."""

import numpy as np
import pandas as pd

GENES = ["NA", "1e5", "007", "SEPT2", "Größe", "rep"]
TIMES = [0, 7.5, 30, 120]
SHEET = pd.DataFrame(
    [
        (f"{strain}_{time:g}_{replicate}", strain, time, replicate)
        for strain in ("mut", "wt")
        for replicate in ("r1", "r2")
        for time in TIMES
    ],
    columns=["sample", "strain", "time", "replicate"],
)
VALUES = np.random.default_rng(0).lognormal(5, 2, (len(GENES), len(SHEET)))
VALUES[1, 2] = np.nan


def genes_in_rows():
    return pd.DataFrame(VALUES, pd.Index(GENES, name="gene"), SHEET["sample"]).reset_index()


def genes_in_columns():
    return pd.DataFrame(VALUES.T, SHEET["sample"], GENES).reset_index()


def time_in_rows():
    return SHEET.merge(genes_in_columns()).drop(columns="sample")


def long():
    return genes_in_rows().melt("gene", var_name="sample").merge(SHEET).drop(columns="sample")


def long_by_name():
    return genes_in_rows().melt("gene", var_name="sample")


LAYOUTS = [genes_in_rows, genes_in_columns, time_in_rows, long, long_by_name]


def assert_is_the_experiment(expression):
    assert sorted(expression.genes) == sorted(GENES)
    series = sorted(expression.series, key=lambda one: one.name)
    assert [one.name for one in series] == ["mut r1", "mut r2", "wt r1", "wt r2"]
    assert all(list(one.times) == TIMES for one in series)
    rows = [expression.genes.index(gene) for gene in GENES]
    columns = [sample for one in series for sample in one.samples]
    np.testing.assert_array_equal(expression.values[np.ix_(rows, columns)], VALUES)


def _text(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def _with_empty_rows(frame):
    lines = _text(frame).splitlines()
    return "\n".join([lines[0], "", *lines[1:3], "  ", ",,,", *lines[3:], "", ",,"])


SAVED = {
    "csv": lambda frame: _text(frame).encode(),
    "tsv": lambda frame: _text(frame, sep="\t").encode(),
    "decimal commas": lambda frame: _text(frame, sep=";", decimal=",").encode(),
    "quoted decimal commas": lambda frame: _text(frame, decimal=",").encode(),
    "byte-order mark": lambda frame: _text(frame).encode("utf-8-sig"),
    "utf-16": lambda frame: _text(frame, sep="\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": lambda frame: _text(frame).replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda frame: _text(frame).replace("\n", "\r").encode(),
    "title": lambda frame: f"Our data; May 2024\n\n{_text(frame)}".encode(),
    "comments": lambda frame: f"sep=,\n# by hand, twice\n{_text(frame)}# end\n".encode(),
    "empty rows": lambda frame: _with_empty_rows(frame).encode(),
    "spaces": lambda frame: _text(frame).replace(",", " , ").encode(),
    "trailing separator": lambda frame: _text(frame).replace("\n", ",\n").encode(),
}


def write(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
