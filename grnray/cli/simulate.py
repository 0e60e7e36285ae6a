"""`grnray simulate`."""

from typing import Annotated

import typer
from typer import Option

from grnray.cli import options


def command(
    output: Annotated[str, options.FOLDER],
    model: Annotated[
        str, Option(metavar="kinetic|fcm", help="Hill kinetics, or a random fuzzy cognitive map.")
    ] = "kinetic",
    genes: Annotated[int, Option(metavar="N", help="How many genes.")] = 100,
    regulators: Annotated[
        int | None, Option(metavar="N", help="How many of the genes may regulate. Default: all.")
    ] = None,
    series: Annotated[
        int | None, Option(metavar="N", help="How many series. Default: 10; fcm 5.")
    ] = None,
    times: Annotated[
        int | None, Option(metavar="N", help="Samples in a series. Default: 21; fcm 10.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same files.")] = 0,
    step: Annotated[
        float | None,
        Option(
            metavar="TIME",
            help="Time between samples. Default: 10, against half-lives of 4 to 16; fcm 1.",
        ),
    ] = None,
    measurement_noise: Annotated[
        float | None,
        Option(metavar="SHARE", help="Relative error of a measurement. Default: 0.05; fcm 0."),
    ] = None,
    process_noise: Annotated[
        float | None,
        Option(metavar="SHARE", help="Kinetic: relative spread of a gene at rest. Default: 0.1."),
    ] = None,
    lags: Annotated[
        str | None,
        Option(
            metavar="STEPS,...", help="Kinetic: the lags that edges take in turn. Default: 1,1,2,3."
        ),
    ] = None,
    treatment: Annotated[
        bool | None,
        Option(
            "--treatment/--no-treatment",
            help="Kinetic: push some genes for half of each series (the default), "
            "or only start away from rest.",
        ),
    ] = None,
    logic: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="Kinetic: the share of genes with several regulators in which two act only "
            "together, as AND, OR or AND NOT. Default: 0.",
        ),
    ] = None,
    hidden: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="Kinetic: the share of regulators that act while their mRNA stays flat.",
        ),
    ] = None,
    known: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="Also write prior.tsv: this share of the true edges, and some false ones.",
        ),
    ] = None,
    prior_precision: Annotated[
        float | None,
        Option(
            metavar="SHARE", help="The share of that prior's edges that are true. Default: 2/3."
        ),
    ] = None,
    common_motifs: Annotated[
        int | None,
        Option(metavar="N", help="So many regulators list nine genes in ten there. Default: 0."),
    ] = None,
    prior_signs: Annotated[
        bool | None,
        Option("--prior-signs/--no-prior-signs", help="Whether it has signs. By default it has."),
    ] = None,
    density: Annotated[
        float | None,
        Option(metavar="SHARE", help="Fcm: the share of weights that are not zero. Default: 0.2."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace earlier files.")] = False,
) -> None:
    """Simulate time courses from a random network, and write them with the true edges."""
    from grnray.sweeps.simulate import simulate

    simulation = simulate(
        model,
        genes,
        regulators=regulators,
        series=series,
        times=times,
        seed=seed,
        step=step,
        measurement_noise=measurement_noise,
        process_noise=process_noise,
        lags=None if lags is None else lags.split(","),
        treatment=treatment,
        logic=logic,
        hidden=hidden,
        known=known,
        prior_precision=prior_precision,
        common_motifs=common_motifs,
        prior_signs=prior_signs,
        density=density,
    )
    simulation.write(output, overwrite=overwrite)
    recipe = simulation.recipe
    typer.echo(
        f"Wrote {recipe.series} series of {recipe.times} times for {recipe.genes:,} genes, "
        f"with {len(simulation.truth):,} true edges, to {output}",
        err=True,
    )
