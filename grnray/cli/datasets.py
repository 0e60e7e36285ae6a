"""`grnray datasets`."""

from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(help="List and download public benchmark data.", no_args_is_help=True)


@app.command("list")
def list_command() -> None:
    """Show the data sets that `fetch` and sweep specs can name."""
    from grnray.sweeps.datasets import CATALOGUE, CREDITS

    for family, credit in CREDITS.items():
        typer.echo(f"{family}: {credit}")
        for one in CATALOGUE:
            if one.family == family:
                typer.echo(f"  {one.name:<19}{one.content}")


@app.command()
def fetch(
    name: Annotated[str, Argument(help="A data set or a group, such as sos or dream4-100.")],
    origin: Annotated[
        str | None,
        Option("--from", metavar="FOLDER|URL", help="Take the files from a folder or a mirror."),
    ] = None,
) -> None:
    """Download a data set into the cache, check it, and print where its files are."""
    from grnray.sweeps.datasets import find

    found = find(name)
    for one in found:
        for part, path in one.fetch(origin).items():
            typer.echo(f"{one.name}\t{part}\t{path}")
    typer.echo(f"If you use these data, please cite {found[0].credit}.", err=True)
