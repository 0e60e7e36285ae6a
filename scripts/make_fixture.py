"""Write the small result folders that every later release must open.

    python scripts/make_fixture.py

They go to tests/fixtures/result-vN and result-vN-prior, for the current format version, and what
they predict to NAME.predictions.tsv. Run this when the version rises, and keep the files of
released versions as they are.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import grnray
from grnray.storage.result import FORMAT_VERSION, save

FOLDER = Path(__file__).parent.parent / "tests" / "fixtures" / f"result-v{FORMAT_VERSION}"


def predictions(network: grnray.Network) -> pd.DataFrame:
    """Each gene's knockout and overexpression."""
    numbers = ["baseline", "change", *(f"change_{method}" for method in network.methods)]
    tables = [
        network.predict(**{how: gene}).sort_values("gene").assign(how=how, held=gene)
        for how in ("knockout", "overexpress")
        for gene in network.study.genes
    ]
    return pd.concat(tables)[["how", "held", "gene", *numbers]]


def keep(network: grnray.Network, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    save(network, folder)  # without report.html, whose 5 MB can be written again
    predictions(grnray.load(folder)).to_csv(
        f"{folder}.predictions.tsv", sep="\t", index=False, float_format="%.8g", lineterminator="\n"
    )
    print(f"{folder}: {sum(file.stat().st_size for file in folder.iterdir()):,} bytes")


def main() -> None:
    with TemporaryDirectory() as scratch:
        grnray.simulate(genes=6, series=4, seed=1).write(scratch)
        keep(grnray.infer(Path(scratch) / "timeseries.tsv", serial=True), FOLDER)
    made = grnray.simulate(genes=24, regulators=2, series=3, times=8, known=0.8, seed=1)
    options = {"prior": made.prior, "regulators": "all", "top_genes": 16}
    keep(grnray.infer(made.expression, **options, serial=True), Path(f"{FOLDER}-prior"))


if __name__ == "__main__":
    main()
