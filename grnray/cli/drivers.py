"""`grnray drivers`."""

import sys
from typing import Annotated

import typer

from grnray.cli import options

BRIEF = ["regulator", "condition", "score", "q", "direction", "onset", "peak", "targets", "alike"]
"""The columns that a terminal shows."""


def command(
    result: options.Result,
    condition: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this condition, not each regulator's strongest."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Compare with this condition, such as the wild type."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Rank the regulators by their part in a condition's response, with onset and peak."""
    from grnray.cli.tables import show
    from grnray.run.network import load

    network = load(result)
    table = network.drivers(condition=condition, against=against)
    called, unit = int((table["q"] < 0.05).sum()), network.study.time_unit
    print(f"Regulators with q under 0.05: {called:,} of {len(table):,}.", file=sys.stderr)
    notes = [f"Times are in {unit}."] if unit else []
    if bases := table["against"].dropna().unique().tolist():
        notes.append(f"Changes are measured against {', '.join(map(repr, bases))}.")
    print(*notes, *table.attrs["notes"], sep="\n", file=sys.stderr)
    show(table, as_json, network.study, BRIEF)
