"""How a command prints a table whose first column names genes."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from grnray.data.study import Study


def show(
    table: "pd.DataFrame", as_json: bool, study: "Study", brief: list[str] | None = None
) -> None:
    """As JSON, as TSV into a pipe or a file, or aligned on a terminal with the `brief` columns."""
    from grnray.report.tables import as_texts, as_tsv

    if as_json:
        print(table.to_json(orient="records", indent=2, double_precision=15))
    elif not sys.stdout.isatty():
        sys.stdout.write(as_tsv(table))
    elif len(table):
        genes = table.columns[0]
        texts = as_texts(table, study.symbols) | {genes: table[genes].map(study.label)}
        shown = table.assign(**texts)
        shown = shown[brief or [name for name in shown.columns if name != f"{genes}_symbol"]]
        print(shown.to_string(index=False, float_format=_rounded))


def _rounded(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 1000 else f"{number:.3g}"
