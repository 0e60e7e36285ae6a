"""`grnray submit`."""

import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from grnray.cli.job import Bucket, Dashboard, collect, connect, open_bucket
from grnray.cli.options import required_folder
from grnray.errors import InputError, RunError


def command(
    context: typer.Context,
    words: Annotated[
        list[str], Argument(metavar="COMMAND", help="After `--`: infer or sweep, with its options.")
    ],
    address: Dashboard,
    detach: Annotated[
        bool, Option("--detach", help="Print the job's id and leave. See `grnray job`.")
    ] = False,
    bucket: Bucket = None,
) -> None:
    """Run infer or sweep on a cluster through the Ray Jobs API, and bring the results to -o."""
    from grnray.runtime.cluster.dashboard import UnreachableError
    from grnray.storage.location import Location

    name, *rest = words
    if name not in ("infer", "sweep"):
        raise InputError(f"After `--` comes infer or sweep, not {name}.")
    inner = context.find_root().command.commands[name]  # type: ignore[attr-defined]
    parameters = inner.make_context(name, rest, parent=context.find_root()).params
    _check_options(parameters)
    local = Location(parameters["output"]).local
    output = str(local.absolute()) if local else parameters["output"]
    if bucket and not local:
        raise InputError(f"The job writes to {output} itself. Leave out --bucket.")

    store, cluster = open_bucket(bucket), connect(address)
    with tempfile.TemporaryDirectory() as inputs:
        stage = _stage_infer if name == "infer" else _stage_sweep
        staged = stage(parameters, output if local else None, Path(inputs))
        staged["output"] = None if local else output
        job = cluster.submit([name, *_spell(inner, staged)], Path(inputs), output, bool(local))
    way_back = f"grnray job fetch {job} --address {cluster.address}"
    way_back += f" --bucket {shlex.quote(bucket)}" if bucket else ""
    try:
        typer.echo(f"Submitted {job}. To come back to it: {way_back}", err=True)
        if detach:
            typer.echo(job)
        else:
            ended = cluster.follow(job, sys.stderr.write)
            collect(cluster, ended, output, parameters["overwrite"], store)
    except KeyboardInterrupt:
        typer.echo(f"Stopping {job}. The same command resumes it.", err=True)
        cluster.stop(job)
        raise
    except UnreachableError as error:
        raise RunError(f"{error}\nThe job goes on. To come back to it: {way_back}") from None


def _check_options(parameters: Mapping[str, Any]) -> None:
    required_folder(parameters["output"])
    if parameters["address"]:
        raise InputError(
            "A job runs on the cluster that it is sent to. Give --address before `--`."
        )
    if parameters["dry_run"]:
        raise InputError("--dry-run needs no cluster. Run it without `submit`.")


def _stage_infer(parameters: Mapping[str, Any], output: str | None, folder: Path) -> dict[str, Any]:
    """Check here what can be checked here: an object store may be open to the cluster alone."""
    from grnray.cli.job_inputs import INFER_FILES, all_local, stage_infer
    from grnray.run.api import plan_of
    from grnray.run.folder import Folder

    staged = stage_infer(parameters, folder)
    if all_local(parameters[name] for name in INFER_FILES):
        plan = plan_of(parameters)
        if (
            output
            and (there := Folder(output, plan.identity(), parameters["overwrite"])).finished()
        ):
            there.reuse(lambda message: typer.echo(message, err=True))
            typer.echo(f"{output} already holds this result. Nothing was submitted.", err=True)
            raise typer.Exit
    return staged


def _stage_sweep(parameters: Mapping[str, Any], output: str | None, folder: Path) -> dict[str, Any]:
    from grnray.cli.job_inputs import all_local, stage_sweep
    from grnray.cli.sweep import sweep_of

    sweep = sweep_of(parameters)
    if all_local(file for entry in sweep.spec.datasets for file in entry.files.values()):
        sweep.check(output, parameters["overwrite"])
    return stage_sweep(parameters, sweep, folder)


def _spell(inner: Any, parameters: Mapping[str, Any]) -> Iterator[str]:
    """The words that give a command these parameters."""
    for parameter in inner.params:
        value = parameters.get(parameter.name)
        if parameter.param_type_name == "argument":
            yield str(value)
        elif value is True:
            yield parameter.opts[0]
        elif value is not None and value is not False:
            for one in value if isinstance(value, list | tuple) else [value]:
                yield f"{parameter.opts[0]}={one}"
