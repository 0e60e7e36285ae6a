"""`grnray suggest`."""

import sys
from typing import Annotated

import typer

from grnray.cli import options


def command(
    result: options.Result,
    top: Annotated[int, typer.Option(metavar="N", help="How many knockouts to list.")] = 10,
    as_json: options.Json = False,
) -> None:
    """Rank the knockouts that would teach most about the network."""
    from grnray.cli.tables import show
    from grnray.run.network import load

    network = load(result)
    table = network.suggest(top=top)
    print("Add what you measure with `grnray infer --knockouts FILE`.", file=sys.stderr)
    show(table, as_json, network.study)
