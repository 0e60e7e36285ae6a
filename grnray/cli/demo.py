"""`grnray demo`."""

from pathlib import Path
from typing import Annotated

import typer

from grnray.cli import options
from grnray.cli.infer import show_result

_GENES = 20


def command(
    output: Annotated[Path, options.FOLDER] = Path("grnray-demo"),
    workers: options.Workers = None,
    serial: options.Serial = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Simulate a small network, infer it, score the result and write the report."""
    from grnray.analysis.evaluate import evaluate
    from grnray.machine import granted_cpus
    from grnray.report.page import write_report
    from grnray.run.api import infer
    from grnray.sweeps.simulate import simulate

    simulation = simulate(genes=_GENES)
    typer.echo(f"Simulated {_GENES} genes with {len(simulation.truth)} true edges.", err=True)
    workers = granted_cpus() if workers is None and not serial else workers  # to show Ray
    network = infer(
        simulation.expression, output, workers=workers, serial=serial, overwrite=overwrite
    )
    if not (files := output / "simulation").exists():
        simulation.write(files)
    write_report(network, output / "report.html", simulation.truth)
    scores = evaluate(network, simulation.truth)
    show_result(network, str(output))
    print(f"Data:   {files}")
    print(
        f"Against the true network: AUPR {scores['aupr']:.2f} (chance {scores['chance']:.2f}), "
        f"AUROC {scores['auroc']:.2f}."
    )
