"""`grnray datasets`."""

from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(help="List and download public data and organisms.", no_args_is_help=True)


@app.command("list")
def list_command() -> None:
    """Show the data sets that `fetch` and sweep specs can name."""
    from grnray.inputs.organisms.catalogue import ORGANISMS
    from grnray.sweeps.datasets import CATALOGUE, CREDITS

    for family, credit in CREDITS.items():
        typer.echo(f"{family}: {credit}")
        for one in CATALOGUE:
            if one.family == family:
                typer.echo(f"  {one.name:<19}{one.content}")
    for organism, files in ORGANISMS.items():
        typer.echo(f"{organism}: for --organism")
        for file in files:
            typer.echo(f"  {file.part:<19}{file.credit}. Licence: {file.licence}")


@app.command()
def fetch(
    name: Annotated[str, Argument(help="A data set, group or organism: sos, dream4-100, human.")],
    origin: Annotated[
        str | None,
        Option("--from", metavar="FOLDER|URL", help="Take the files from a folder or a mirror."),
    ] = None,
) -> None:
    """Download a data set into the cache, check it, and print where its files are."""
    from grnray.inputs.organisms.catalogue import ORGANISMS, Organism
    from grnray.sweeps.datasets import CREDITS, find

    if name.lower() in ORGANISMS:
        organism = Organism(name.lower(), origin)
        for file in organism.files:
            typer.echo(f"{organism.name}\t{file.part}\t{organism.fetch(file)}")
        for kind in dict.fromkeys(file.part for file in organism.files):
            organism.part(kind)  # converted now, so that no run has to wait for it
            typer.echo(f"For the {kind}, please credit {organism.credit(kind)}.", err=True)
        if name.lower() not in CREDITS:  # bsubtilis is a data set too
            return
    found = find(name)
    for one in found:
        for part, path in one.fetch(origin).items():
            typer.echo(f"{one.name}\t{part}\t{path}")
    typer.echo(f"If you use these data, please cite {found[0].credit}.", err=True)
