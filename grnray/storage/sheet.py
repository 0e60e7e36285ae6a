"""A sample sheet, written for a spreadsheet."""

import pandas as pd

from grnray.errors import InputError
from grnray.storage.export import as_spreadsheet_text
from grnray.storage.location import Location, Source
from grnray.storage.output import write_output


def save_sheet(sheet: pd.DataFrame, path: Source, overwrite: bool) -> None:
    """CSV, or TSV by the name. Excel takes text for UTF-8 only if a byte order mark says so."""
    name = Location(path).name.lower()
    if name.endswith((".xlsx", ".xls", ".ods")):
        raise InputError(f"Name {path} .csv or .tsv. Any spreadsheet opens those.")
    texts = {one: as_spreadsheet_text(sheet[one]) for one in sheet.columns if one != "time"}
    separator = "\t" if name.endswith((".tsv", ".txt")) else ","
    text = sheet.assign(**texts).to_csv(sep=separator, index=False, lineterminator="\n")
    write_output(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"), overwrite)
