"""`grnray report`."""

from typing import Annotated

import typer

from grnray.cli import options


def command(
    result: options.Result,
    gold: Annotated[
        str | None, typer.Option("--gold", metavar="GOLD", help="Known edges to score against.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Instead of RESULT/report.html."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace FILE even if it is no report of grnray's.")
    ] = False,
) -> None:
    """Write the report again, with scores if a gold standard is given."""
    from grnray.errors import InputError
    from grnray.run.network import load
    from grnray.storage.location import Location
    from grnray.storage.output import is_stream

    destination = output or Location(result) / "report.html"
    is_file = not is_stream(destination)
    if is_file and not Location(destination).name.lower().endswith((".html", ".htm")):
        raise InputError(f"A report is a web page: end {destination} with .html.")
    load(result).report(destination, gold, overwrite=overwrite)
    if is_file:
        print(destination)
