"""A design as a sample sheet, which is the way on from every refusal about one."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pandas as pd

from grnray.errors import InputError

if TYPE_CHECKING:
    from grnray.inputs.readers.design import Design

FOUND_AS = "found_as"
"""The column with what the input says of each sample. It marks a sheet as written here."""
EVERY = "all"
"""The replicate of a first sample that all replicates share."""


class UnclearDesign(InputError):
    """A refusal that knows the design as far as it was guessed."""

    design: "Design"
    cause: str


@contextmanager
def asking(known: "Design | Callable[[], Design]") -> Iterator[None]:
    """Attach this design to a refusal that has none, or whose own has no descriptions."""
    try:
        yield
    except InputError as error:
        design = known() if callable(known) else known
        if isinstance(error, UnclearDesign):
            if not error.design.about and error.design.samples == design.samples:
                error.design = error.design._replace(about=design.about)
            raise
        if len(design.samples) < 3:  # no sheet would make a time course of them
            raise
        unclear = UnclearDesign(
            f"{error}\nTo correct the design in a spreadsheet, write it out with `grnray inspect "
            "--write-sheet sheet.csv` and the same inputs. Then give it with --samples."
        )
        unclear.design, unclear.cause = design, str(error)
        raise unclear from None


def to_sheet(design: "Design") -> pd.DataFrame:
    """A row for each sample. Given back as it is, it yields the same series."""
    rows = [["", "", ""] for _ in design.samples]
    for row, (time, *rest) in zip(rows, design.labels, strict=False):
        row[:] = f"{time.value:.12g} {time.unit}".strip() if time else "", *rest
    uses = Counter(sample for one in design.series for sample in one.samples)
    for one in design.series:
        condition = one.condition or one.name * (not one.replicate and len(design.series) > 1)
        for moment, sample in zip(one.times, one.samples, strict=True):
            if uses[sample] == 1 or not design.labels:  # a shared start keeps its own label
                rows[sample] = [
                    f"{moment:.12g} {design.time_unit}".strip(),
                    condition,
                    one.replicate,
                ]
    sheet = pd.DataFrame(rows, columns=["time", "condition", "replicate"])
    shared = [sample for sample in uses if uses[sample] > 1 and any(sheet["replicate"])]
    sheet.loc[shared, "replicate"] = sheet.loc[shared, "replicate"].replace("", EVERY)
    for column, filler in (("condition", "none"), ("replicate", "1")):
        if any(sheet[column]):
            sheet.loc[(sheet[column] == "") & (sheet["time"] != ""), column] = filler
    sheet.insert(0, "sample", design.samples)
    if design.batches:
        sheet["batch"] = design.batches
    for column, genes in (("knockout", design.knockouts), ("overexpressed", design.overexpressed)):
        if genes:
            sheet[column] = [", ".join(one) for one in genes]
    sheet[FOUND_AS] = design.about or ""
    return sheet
