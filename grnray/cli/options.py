"""The arguments and options that several commands share."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from grnray.errors import InputError
from grnray.settings.data import DataSettings

_EVIDENCE, _DATA, _LAYOUT = "Other inputs", "Choosing data", "If the layout can't be told"
_PLACE, _CELLS = "Where it runs", "Single cells"


def in_panel(metavar: str, panel: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


Input = Annotated[
    str, typer.Argument(metavar="INPUT", help="The expression table: a path, s3:// or gs://.")
]
Result = Annotated[str, typer.Argument(metavar="RESULT", help="A result folder.")]
FOLDER = typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace an earlier result in the folder.")
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

Workers = Annotated[
    int | None, in_panel("N", _PLACE, "Ray workers here. Default: all cores, on Ray if it pays.")
]
Serial = Annotated[
    bool, typer.Option("--serial", help="Run in this process, without Ray.", rich_help_panel=_PLACE)
]
Address = Annotated[str | None, in_panel("HOST:PORT|auto", _PLACE, "Use a running Ray cluster.")]

Config = Annotated[str | None, typer.Option(metavar="FILE.toml", help="A file of settings.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="One setting; may be repeated."),
]
Samples = Annotated[
    str | None, in_panel("SHEET", _EVIDENCE, "A table of each sample's time and condition.")
]
Pseudotime = Annotated[
    str | None,
    in_panel("FILE|COLUMN", _CELLS, "A column for each branch: in a file, the sheet or obs."),
]
Lineage = Annotated[
    str | None, in_panel("COLUMN,...", _CELLS, "Each cell's lineage, or its weight in each.")
]
Cells = Annotated[
    bool | None,
    typer.Option(
        "--cells", help="Each sample is one cell, caught at a known time.", rich_help_panel=_CELLS
    ),
]
Regulators = Annotated[
    str | None, in_panel("FILE", _EVIDENCE, "The genes that may regulate, a name a line; or all.")
]
Targets = Annotated[
    str | None, in_panel("FILE", _EVIDENCE, "The genes to find regulators for, a name a line.")
]
Prior = Annotated[
    str | None, in_panel("FILE", _EVIDENCE, "Known edges: a list, or a target × regulator matrix.")
]
Knockouts = Annotated[
    str | None, in_panel("FILE", _EVIDENCE, "Steady states, a row per knocked-out gene.")
]
Symbols = Annotated[
    str | None, in_panel("FILE", _EVIDENCE, "Two columns: each gene's identifier and its symbol.")
]
Organism = Annotated[
    str | None,
    in_panel(
        "NAME",
        _EVIDENCE,
        "Download its prior, factors and gene names: human, mouse, yeast, ecoli, bsubtilis, "
        "arabidopsis or fly.",
    ),
]
DataFrom = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FOLDER|URL",
        help="Take the organism's files from a folder or a mirror.",
        rich_help_panel=_EVIDENCE,
    ),
]
Scale = Annotated[str | None, in_panel("auto|counts|linear|log|ct", _DATA, "What the values are.")]
Conditions = Annotated[str | None, in_panel("NAME,...", _DATA, "Use only these conditions.")]
Controls = Annotated[str | None, in_panel("NAME,...", _DATA, "Conditions without a treatment.")]
TopGenes = Annotated[int | None, in_panel("N", _DATA, "Keep the genes that change most over time.")]
Layout = Annotated[
    str | None, in_panel("KIND", _LAYOUT, "genes-in-rows, genes-in-columns or long.")
]
GeneColumn = Annotated[str | None, in_panel("NAME", _LAYOUT, "The column of gene names.")]
SampleColumn = Annotated[str | None, in_panel("NAME", _LAYOUT, "The column of sample names.")]
TimeColumn = Annotated[str | None, in_panel("NAME", _LAYOUT, "The column or row of times.")]
ConditionColumn = Annotated[str | None, in_panel("NAME,...", _LAYOUT, "The columns of conditions.")]
ReplicateColumn = Annotated[str | None, in_panel("NAME", _LAYOUT, "The column of replicates.")]
ValueColumn = Annotated[str | None, in_panel("NAME", _LAYOUT, "A long table's column of values.")]
SampleNames = Annotated[
    str | None,
    in_panel("PATTERN", _LAYOUT, "How sample names are built: '{condition}_{time}_{replicate}'."),
]


def required_folder(output: str | None) -> str:
    """The `-o` of a command that can do without one only in a dry run."""
    if not output:
        raise InputError("Name the folder for the results with -o DIR.")
    return output


def data_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the data settings that the user gave out of a command's `Context.params`."""
    return {
        name: value
        for name, value in parameters.items()
        if name in DataSettings.model_fields and value is not None
    }
