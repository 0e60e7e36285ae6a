"""Time reading and preparing a usual file and files ten times as large, in CPU seconds."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from grnray.inputs.prepare import prepare
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings

CASES = {
    "genes in rows": [(20_000, 36), (200_000, 36), (20_000, 360)],
    "time in rows": [(2_000, 120), (20_000, 120)],
    "long": [(2_000, 36), (20_000, 36)],
}
"""Genes and samples by layout. The first of each is the usual file."""


def make(layout: str, genes: int, samples: int) -> pd.DataFrame:
    """Series of 12 times. They are noise, and so would be taken for cells unless told."""
    values = np.random.default_rng(0).lognormal(3, 2, (genes, samples)).round(3)
    names = pd.Index([f"gene{n}" for n in range(genes)], name="gene")
    replicates, steps = np.divmod(np.arange(samples), 12)
    if layout == "genes in rows":
        labels = [
            f"wt_{10 * step}min_rep{n + 1}" for n, step in zip(replicates, steps, strict=True)
        ]
        return pd.DataFrame(values, names, labels)
    index = pd.MultiIndex.from_arrays([replicates, 10 * steps], names=["replicate", "time"])
    wide = pd.DataFrame(values.T, index, names)
    return wide.melt(ignore_index=False) if layout == "long" else wide


def seconds(action: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    action(path)
    return time.process_time() - start


def main() -> None:
    print("| Layout | Genes × samples | MB | Seconds | × the usual file | × pandas.read_csv |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        make("long", 10, 12).to_csv(path)
        read(path)  # so that imports are not timed
        for layout, sizes in CASES.items():
            usual = None
            for genes, samples in sizes:
                make(layout, genes, samples).to_csv(path)
                ours = seconds(lambda file: prepare(read(file, cells=False), DataSettings()), path)
                usual = usual or ours
                print(
                    f"| {layout} | {genes:,} × {samples} | {path.stat().st_size / 1e6:.0f} "
                    f"| {ours:.1f} | {ours / usual:.1f} | {ours / seconds(pd.read_csv, path):.0f} |"
                )


if __name__ == "__main__":
    main()
