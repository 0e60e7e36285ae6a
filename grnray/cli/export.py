"""`grnray export`."""

import sys
from typing import Annotated

import typer

from grnray.cli import options


def command(
    result: options.Result,
    format: Annotated[
        str,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="dream, beeline, scenic, cytoscape, graphml, gmt or decoupler.",
        ),
    ],
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="FILE", help="The file, or - for standard output."),
    ],
    selected: Annotated[bool, typer.Option("--selected", help="Only the selected edges.")] = False,
    fdr: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="The edges selected at this false discovery rate."),
    ] = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="The N best edges.")] = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="P", help="The edges that reach this confidence.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE.")] = False,
) -> None:
    """Write the network for another tool.

    Unless you choose, dream, beeline and scenic get the whole ranking, and the other formats the
    selected edges.
    """
    from grnray.run.network import load

    account = load(result).export(
        output,
        format,
        top=top,
        min_confidence=min_confidence,
        fdr=fdr,
        selected=selected,
        overwrite=overwrite,
    )
    print(account, file=sys.stderr)
