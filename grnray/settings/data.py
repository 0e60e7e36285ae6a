"""Settings for reading and preparing the data."""

import codecs
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, field_validator

from grnray.settings.base import Section
from grnray.settings.scope import IF_DEFAULT, Needs


def _split(given: Any) -> Any:
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return [str(name) for name in given] if isinstance(given, list | tuple) else [str(given)]


Names = Annotated[tuple[str, ...], BeforeValidator(_split)]
"""A list of names, or one text with commas between them."""


class DataSettings(Section):
    """How the input is read, which values are used, and how they are normalised."""

    model_config = ConfigDict(coerce_numbers_to_str=True)  # a sheet may be called 2024

    scale: Literal["auto", "counts", "linear", "log", "ct"] = "auto"
    """What the values are. `ct` is qPCR's cycle number, which falls as the level rises."""
    conditions: Names = ()
    """Use only the series of these conditions. Empty for all."""
    controls: Annotated[Names, IF_DEFAULT] = ()
    """The conditions that had no treatment."""
    window: tuple[float, float] | None = None
    """Use only the points from this time to that one, both included, in the input's unit."""
    top_genes: int | None = Field(default=None, ge=2)
    """Keep only this many genes: those that change most over time. Listed regulators stay."""
    min_level: float | None = Field(default=None, ge=0)
    """Set aside genes that never reach this level. Unset, it follows the data."""
    repeated_genes: Literal["refuse", "sum", "mean"] = "refuse"
    """What to do with a gene that has several rows."""
    repeated_samples: Literal["refuse", "sum", "mean"] = "refuse"
    """What to do with technical repeats: samples of one condition, replicate and time."""
    layout: Literal["auto", "genes-in-rows", "genes-in-columns", "long"] = "auto"
    """How the expression table is arranged."""
    gene_column: str | None = None
    """The column that names the genes."""
    sample_column: str | None = None
    """The column that names the samples."""
    time_column: str | None = None
    """The column, or row, that holds the times."""
    condition_column: Names = ()
    """The column, or columns, that name the conditions."""
    replicate_column: str | None = None
    """The column that names the replicates."""
    value_column: str | None = None
    """The column of a long table that holds the expression values."""
    quantity: str | None = None
    """Which block of columns to read, such as `LFQ intensity`, if each sample has several."""
    sample_names: str | None = None
    """How sample names are built, like `{condition}_{time}_{replicate}`. `*` skips a part."""
    time_unit: Literal["s", "min", "h", "d", "wk"] | None = None
    """The unit of times that are written without one."""
    times: Names = ()
    """The times that words stand for, like `untreated=0,P0=19d`."""
    encoding: str | None = None
    """That of an expression table or a sample sheet that isn't Unicode, like `mac-roman`."""
    decimal: Literal["auto", "point", "comma"] = "auto"
    """The decimal mark, for a table in which `1,234` could be read both ways."""
    worksheet: str | None = None
    """The sheet of the expression workbook, or the table of an R file, if there are several."""
    layer: str | None = None
    """The layer of an AnnData object to read instead of `X`, or `raw`."""
    prior_numbers: Annotated[Literal["auto", "scores", "p-values"], Needs("prior")] = "auto"
    """What the numbers of a prior are, in a matrix or where no heading says so."""
    cells: bool | None = None
    """Whether each sample is a single cell. Unset, a pseudotime or a column `cell` says so."""
    lineage: Names = ()
    """With a pseudotime: a column of labels, columns of weights, or their key in `obsm`."""

    @field_validator("times")
    @classmethod
    def _check_times(cls, times: tuple[str, ...]) -> tuple[str, ...]:
        if not all(all(map(str.strip, one.rpartition("="))) for one in times):
            raise ValueError("write each as WORD=TIME")
        return times

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError("name an encoding such as cp1252, mac-roman or shift_jis") from None

    @field_validator("window")
    @classmethod
    def _check_window(cls, window: tuple[float, float] | None) -> tuple[float, float] | None:
        if window and window[0] >= window[1]:
            raise ValueError("its start must come before its end")
        return window
