"""The folder that `grnray drivers -o` writes: its tables, and a report."""

from collections.abc import Mapping

import pandas as pd

from grnray.data.result import Result
from grnray.errors import InputError
from grnray.report.drivers import drivers_page
from grnray.report.tables import as_tsv
from grnray.storage.location import Location, Source


def write_drivers(
    network: Result,
    tables: Mapping[str, pd.DataFrame],
    output: Source,
    overwrite: bool,
    condition: str | None,
    against: str | None,
) -> None:
    """Nothing is written if a file of other content would be lost, unless with `overwrite`."""
    folder = Location(output)
    folder.check_folder()
    if (folder / "run.json").exists():
        raise InputError(f"{folder} holds a result, with its own report. Name another folder.")
    files = {f"{name}.tsv": as_tsv(table).encode() for name, table in tables.items()}
    files["report.html"] = drivers_page(network, condition, against)
    for name, content in files.items():
        old = b"" if overwrite or not (folder / name).size() else (folder / name).read_bytes()
        if old not in (b"", content):
            raise InputError(
                f"{folder / name} exists, and differs. Name another folder, or replace it with "
                "--overwrite (overwrite=True in Python)."
            )
    for name, content in files.items():
        (folder / name).write_bytes(content)
