"""`grnray evaluate`."""

import json
from typing import Annotated

import typer
from typer import Argument, Option

from grnray.cli import options


def command(
    result: Annotated[str, Argument(help="A result folder, or any ranked edge list.")],
    gold: Annotated[str, Argument(help="The true edges: a list, or a target × regulator matrix.")],
    as_json: options.Json = False,
    top: Annotated[
        int | None, Option(metavar="N", help="Cut after the N best pairs, not at `selected`.")
    ] = None,
    genes: Annotated[
        str | None, Option(metavar="FILE", help="Score only pairs of these genes, a name a line.")
    ] = None,
    targets: Annotated[
        str | None, Option(metavar="FILE", help="Score only the pairs with these targets.")
    ] = None,
    self_loops: Annotated[
        bool, Option("--self-loops", help="Also count each gene paired with itself.")
    ] = False,
    new_only: Annotated[
        bool, Option("--new-only", help="Score only the pairs that the run's prior does not list.")
    ] = False,
    known_only: Annotated[
        bool,
        Option(
            "--known-only", help="Score only the run's regulators and targets with a true edge."
        ),
    ] = False,
    known_regulators: Annotated[
        bool, Option("--known-regulators", help="Score only the regulators with a true edge.")
    ] = False,
) -> None:
    """Score a result against a gold standard."""
    from grnray.analysis.evaluate import evaluate
    from grnray.data.wording import aligned

    flags = {"self_loops": self_loops, "new_only": new_only, "known_only": known_only}
    flags["known_regulators"] = known_regulators
    measures = evaluate(result, gold, top=top, genes=genes, targets=targets, **flags)
    if as_json:
        typer.echo(json.dumps(measures, indent=2))
    else:
        typer.echo(aligned([(name, _shown(value)) for name, value in measures.items()]))


def _shown(value: object) -> str:
    if value is None:
        return "undefined"
    return f"{value:#.3g}" if isinstance(value, float) else str(value)
