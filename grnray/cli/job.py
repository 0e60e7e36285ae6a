"""`grnray job`."""

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from grnray.cli.options import Overwrite
from grnray.errors import InputError, RunError

if TYPE_CHECKING:
    from grnray.runtime.cluster.jobs import Cluster, Job
    from grnray.storage.location import Location

app = typer.Typer(help="Come back to a submitted job.", no_args_is_help=True)

Id = Annotated[str, Argument(metavar="ID", help="As `grnray submit` printed it.")]
Dashboard = Annotated[
    str, Option(metavar="URL", help="The Ray dashboard, such as http://127.0.0.1:8265.")
]
Bucket = Annotated[
    str | None,
    Option(metavar="URI", help="An s3:// or gs:// folder through which large results come back."),
]


def open_bucket(uri: str | None) -> "Location | None":
    """Check, before any work, that this machine can reach it."""
    from grnray.storage.location import Location

    if uri is None:
        return None
    if (bucket := Location(uri)).local:
        raise InputError(f"--bucket takes an s3:// or gs:// URI, not {uri}.")
    try:
        (bucket / "any.zip").exists()
    except OSError as error:
        raise InputError(f"Cannot read {uri}: {error}") from error
    return bucket


def connect(address: str) -> "Cluster":
    from grnray.runtime.cluster.jobs import Cluster

    return Cluster(address)


@app.command()
def status(name: Id, address: Dashboard) -> None:
    """Print pending, running, succeeded, failed or stopped."""
    job = connect(address).job(name)
    typer.echo(job.status)
    if job.message:
        typer.echo(job.message, err=True)


@app.command()
def logs(
    name: Id,
    address: Dashboard,
    follow: Annotated[bool, Option("--follow", "-f", help="Go on until the job ends.")] = False,
) -> None:
    """Print what the job has printed."""
    cluster = connect(address)
    if follow:
        cluster.follow(name, lambda text: typer.echo(text, nl=False))
    else:
        typer.echo(cluster.log(cluster.job(name)), nl=False)


@app.command()
def stop(name: Id, address: Dashboard) -> None:
    """Stop the job. Submitting it again resumes it."""
    typer.echo(connect(address).stop(name).status)


@app.command()
def fetch(
    name: Id,
    address: Dashboard,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="DIR", help="Default: the -o that it was submitted with."),
    ] = None,
    bucket: Bucket = None,
    overwrite: Overwrite = False,
) -> None:
    """Wait for the job, bring its results here, and exit with its status."""
    store, cluster = open_bucket(bucket), connect(address)
    job = cluster.job(name)
    if not job.output:
        raise InputError(f"The job {name} was not submitted by `grnray submit`.")
    if (output or bucket) and not job.key:
        raise InputError(f"The job writes to {job.output} itself. Leave out -o and --bucket.")
    if job.exit_status != 0:
        job = cluster.follow(name, sys.stderr.write)
    collect(cluster, job, output or job.output, overwrite, store)


def collect(
    cluster: "Cluster", job: "Job", output: str, overwrite: bool, bucket: "Location | None"
) -> None:
    """Deliver what an ended job has finished, and end as it did."""
    from grnray.cli.job_results import deliver
    from grnray.storage.location import Location

    if job.exit_status == 2:  # it refused its input, and its log has said why
        raise typer.Exit(2)
    delivered = not job.key
    if job.key and not job.message:
        with tempfile.TemporaryDirectory() as download:
            cluster.download(job, Path(download), bucket)
            try:
                delivered = deliver(Path(download), Location(output), overwrite)
            except InputError as error:
                raise InputError(
                    f"{error}\nThe results are still on the cluster: grnray job fetch {job.id} "
                    f"--address {cluster.address} -o DIR"
                ) from None
    if job.exit_status:
        kept = f" The runs that it finished are in {output}." if job.key and delivered else ""
        raise RunError(f"The job {job.id} has {job.status}.{kept} {job.message}".strip())
    if not delivered:
        raise RunError(f"The results of {job.id} are no longer on the head. Submit it again.")
    typer.echo(f"The results are in {output}")
