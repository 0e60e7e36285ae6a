"""`grnray predict`."""

import sys
from typing import Annotated

import typer

from grnray.cli import options


def command(
    result: options.Result,
    knockout: Annotated[
        list[str] | None, typer.Option(metavar="GENE,GENE", help="The genes to switch off.")
    ] = None,
    overexpress: Annotated[
        list[str] | None,
        typer.Option(metavar="GENE,GENE", help="The genes to hold above all their values."),
    ] = None,
    level: Annotated[
        float | None,
        typer.Option(metavar="VALUE", help="Hold them at this expression level instead."),
    ] = None,
    condition: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Give time courses under this condition's treatment."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List the genes that don't change too.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the genes expected to change when others are knocked out or overexpressed."""
    from grnray.cli.tables import show
    from grnray.run.network import load

    network = load(result)
    table = network.predict(
        knockout=knockout, overexpress=overexpress, level=level, condition=condition
    )
    genes, changing = table["gene"].nunique(), table["gene"][table["direction"] != "none"].unique()
    held = ", ".join(
        f"{network.study.label(gene)} held at {one:.4g}"
        for gene, one in table.attrs["levels"].items()
    )
    print(
        f"With {held}, the models expect {len(changing):,} of {genes:,} genes to change.",
        f"These are time courses under {condition!r}."
        if condition is not None
        else "This is the steady state of untreated cells. For a treatment, add --condition.",
        sep="\n",
        file=sys.stderr,
    )
    if not table["support"].any():
        print(
            "No selected edge leaves what is held, so nothing supports a change.", file=sys.stderr
        )
    if restless := table["gene"][table["settled"] < 1].nunique():
        print(
            f"In some models, {restless:,} of the {genes:,} genes kept oscillating or "
            "drifting: see the column `settled`.",
            file=sys.stderr,
        )
    show(table if everything else table[table["gene"].isin(changing)], as_json, network.study)
