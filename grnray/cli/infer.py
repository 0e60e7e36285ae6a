"""`grnray infer`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from grnray.cli import options

if TYPE_CHECKING:
    from grnray.data.result import Result

_BEST_SHOWN = 10
_SMALL_BYTES = 50_000


def _model(metavar: str, text: str) -> Any:
    return options.in_panel(metavar, "The model", text)


class Command(TyperCommand):
    """Names the methods only when help is asked for, since importing them takes numba."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        from grnray.methods.registry import METHODS

        (option,) = (one for one in self.params if one.name == "method")
        option.metavar = "|".join(dict.fromkeys(["ensemble", *(one.name for one in METHODS)]))
        super().format_help(ctx, formatter)


def command(
    context: typer.Context,
    data: options.Input,
    output: Annotated[str | None, options.FOLDER] = None,
    method: Annotated[str | None, _model("NAME", "Default: ensemble, all methods merged.")] = None,
    preset: Annotated[
        str | None, _model("default|paper", "paper runs the methods as published.")
    ] = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    seed: Annotated[
        int | None, _model("N", "The same seed gives the same edges. Default: 0.")
    ] = None,
    treatment_start: Annotated[
        str | None, _model("TIME", "When the treatment starts, such as 30min. Default: 0.")
    ] = None,
    treatment_end: Annotated[
        str | None, _model("auto|none|TIME", "When it ends. Default: auto, found from the data.")
    ] = None,
    max_lag: Annotated[
        int | None, _model("STEPS", "The longest lag, in median steps. Default: 6.")
    ] = None,
    max_edges: Annotated[
        int | None, _model("N", "How many edges to write. Default: 1,000,000.")
    ] = None,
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
    workers: options.Workers = None,
    serial: options.Serial = False,
    address: options.Address = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the input and estimate time and memory.")
    ] = False,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Infer a network from time courses. The same command resumes a run that was cut short."""
    from grnray.machine import granted_cpus
    from grnray.runtime.executors import head_start

    if not dry_run:
        options.required_folder(output)
    unplaced = not (workers or serial or address or dry_run) and granted_cpus() > 1
    try:
        with head_start() if unplaced and _is_sizeable(data) else nullcontext():
            from grnray.run.api import infer

            network = infer(**context.params)
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished work is kept, and the same command resumes.", err=True)
        raise typer.Exit(130) from None
    if not dry_run:
        show_result(network, str(output))


def _is_sizeable(data: str) -> bool:
    """A guess before anything is read: on a smaller table, a second process would only disturb."""
    try:
        return Path(data).stat().st_size > _SMALL_BYTES
    except (OSError, ValueError):
        return False


def show_result(network: "Result", output: str) -> None:
    from grnray.data.expected import expected_false
    from grnray.storage.location import Location

    edges, folder = network.edges, Location(output)
    selected = edges[edges["selected"]]
    print(f"Selected {len(selected):,} of {len(edges):,} ranked edges.")
    if network.calibrated and not selected.empty:
        print(expected_false(selected))
    if selected.empty:
        print("None is sure enough. These rank highest:")
    best = (edges if selected.empty else selected).head(_BEST_SHOWN)
    best = best[["regulator", "target", "confidence", "sign", "lag"]]
    best = best.assign(**{end: best[end].map(network.study.label) for end in best.columns[:2]})
    print(best.to_string(index=False, formatters={"confidence": "{:.3f}".format}))
    print(f"Edges:  {folder / 'edges.tsv'}\nReport: {folder / 'report.html'}")
