"""`grnray inspect`."""

import json
import sys
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from grnray.cli import options
from grnray.errors import InputError

if TYPE_CHECKING:
    from grnray.data.study import Study

_SERIES_SHOWN, _TIMES_SHOWN = 40, 12


def command(
    context: typer.Context,
    data: options.Input,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every list whole.")
    ] = False,
    sheet: Annotated[
        str | None,
        typer.Option(
            "--write-sheet",
            metavar="FILE",
            help="Write the design as it would be guessed, to correct and give as --samples.",
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that FILE.")] = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    samples: options.Samples = None,
    organism: options.Organism = None,
    data_from: options.DataFrom = None,
    regulators: options.Regulators = None,
    targets: options.Targets = None,
    prior: options.Prior = None,
    knockouts: options.Knockouts = None,
    symbols: options.Symbols = None,
    pseudotime: options.Pseudotime = None,
    lineage: options.Lineage = None,
    cells: options.Cells = None,
    scale: options.Scale = None,
    conditions: options.Conditions = None,
    controls: options.Controls = None,
    top_genes: options.TopGenes = None,
    layout: options.Layout = None,
    gene_column: options.GeneColumn = None,
    sample_column: options.SampleColumn = None,
    time_column: options.TimeColumn = None,
    condition_column: options.ConditionColumn = None,
    replicate_column: options.ReplicateColumn = None,
    value_column: options.ValueColumn = None,
    sample_names: options.SampleNames = None,
) -> None:
    """Show how an input is understood: genes, series, times, gaps, scale, what is set aside."""
    from grnray.inputs.organisms.catalogue import find_organism
    from grnray.inputs.prepare import prepare
    from grnray.inputs.readers.read import read, write_sheet
    from grnray.inputs.readers.settings import build, gather

    given = options.data_settings(context.params)
    settings = build(gather(config, assignments or (), data=given)).data
    if sheet is not None:
        if pseudotime:
            raise InputError("--write-sheet is for samples. Leave it out, or --pseudotime.")
        doubt = write_sheet(data, sheet, samples, settings, overwrite=overwrite)
        print(
            f"{doubt}\nWrote {sheet}. Correct it, delete the rows of samples to leave out, and "
            "give it with --samples. A sample without a time is a steady state.".lstrip(),
            file=sys.stderr,
        )
        if doubt or sheet == "-":
            return
    study = prepare(
        read(data, samples, settings, pseudotime=pseudotime),
        settings,
        regulators=regulators,
        targets=targets,
        prior=prior,
        knockouts=knockouts,
        symbols=symbols,
        organism=find_organism(organism, data_from),
    )
    if as_json:
        print(json.dumps({**study.summary, "notes": study.notes}, indent=2))
    else:
        print(_describe(study))


def _describe(study: "Study") -> str:
    from grnray.data.wording import aligned, some

    notes = [*study.notes, f"The genes in use are {some(map(study.label, study.genes))}."]
    lines = [
        textwrap.fill(note, 100, subsequent_indent="  ", break_on_hyphens=False) for note in notes
    ]
    series = study.summary["series"]
    unit = f" ({study.time_unit})" if study.time_unit else ""
    rows: list[tuple[str, ...]] = [
        ("series", "condition", "replicate", "points", "gaps", f"times{unit}")
    ]
    rows += map(_row, series[:_SERIES_SHOWN])
    lines += ["", aligned(rows)]
    if len(series) > _SERIES_SHOWN:
        lines.append(f"and {len(series) - _SERIES_SHOWN:,} more, which --json lists")
    return "\n".join(lines)


def _row(series: dict[str, Any]) -> tuple[str, ...]:
    times = [f"{time:g}" for time in series["times"]]
    shown = times if len(times) <= _TIMES_SHOWN else [*times[:5], "...", *times[-2:]]
    names = (repr(series[key] or "-")[1:-1] for key in ("name", "condition", "replicate"))
    return (*names, str(len(times)), f"{series['missing']:,}", " ".join(shown))
