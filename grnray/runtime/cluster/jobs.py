"""A client of the Ray Jobs API. It needs no port of the cluster but the dashboard's."""

import base64
import hashlib
import itertools
import json
import re
import secrets
import shlex
import shutil
import socket
import tempfile
import time
import warnings
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO

from ray.job_submission import JobStatus

from grnray.errors import InputError, RunError
from grnray.runtime.cluster.dashboard import Dashboard
from grnray.runtime.cluster.remote import PACKAGE
from grnray.runtime.cluster.start import with_a_file
from grnray.storage.location import Location

PARCEL_BYTES = 8 * 2**20
PARCEL_SECONDS = 300
"""The head discards its parcels when none has been taken for this long."""

_LONGEST_PAUSE = 5.0
_RAY_CHATTER = r"Runtime env is setting up|^Running entrypoint for job"


@dataclass(frozen=True)
class Job:
    id: str
    status: str
    """`pending`, `running`, `succeeded`, `failed` or `stopped`."""
    exit_status: int | None
    """None until it has ended."""
    message: str
    """Ray's reason, if the job failed before its command could start or end."""
    output: str
    """The `-o` that it was submitted with."""
    key: str
    """Names its folder on the head. Empty if it writes to an object store."""


class Cluster:
    """The token is in `RAY_AUTH_TOKEN`, at `RAY_AUTH_TOKEN_PATH` or in ~/.ray."""

    def __init__(self, address: str) -> None:
        self._dashboard = Dashboard(address)
        self.address = self._dashboard.address

    def submit(self, arguments: Sequence[str], inputs: Path, output: str, keep: bool) -> str:
        """Run a grnray command among the files of `inputs`, and return the job's id.

        With `keep`, the results stay in a folder on the head. The same code, inputs, arguments
        and `output` come to the same folder, so that they resume.
        """
        same = [socket.gethostname(), output, *(one for one in arguments if one != "--overwrite")]
        key = _digest(same, inputs) if keep else ""
        shipped = {"working_dir": with_a_file(inputs)}
        labels = {"grnray_output": output, "grnray_key": key}
        return self._start(_new_id(), {"key": key, "arguments": arguments}, shipped, labels)

    def _start(
        self, name: str, order: dict[str, Any], shipped: dict[str, Any], labels: dict[str, str]
    ) -> str:
        order = order | {"packages": metadata.requires("grnray")}
        return self._dashboard.submit(
            submission_id=name,
            entrypoint=shlex.join(["python", "-m", "grnray.cli.jobs_head", json.dumps(order)]),
            runtime_env={"py_modules": [str(PACKAGE)], "excludes": ["__pycache__"], **shipped},
            metadata=labels,
        )

    def job(self, name: str) -> Job:
        try:
            found = self._dashboard.ask("GET", name)
        except LookupError:
            raise InputError(
                f"{self.address} knows no job {name}. `grnray submit` printed the id; a cluster "
                "forgets its jobs when its head restarts."
            ) from None
        status = JobStatus(found["status"])
        code, labels = found.get("driver_exit_code"), found.get("metadata") or {}
        exit_status = {
            JobStatus.SUCCEEDED: 0,
            JobStatus.FAILED: code if code in (2, 130) else 1,
            JobStatus.STOPPED: 1,
        }.get(status)
        unexplained = status == JobStatus.FAILED and code not in (1, 2)
        reason = (found.get("message") or "").partition(", last available logs")[0]
        return Job(
            name,
            status.value.lower(),
            exit_status,
            reason if unexplained else "",
            labels.get("grnray_output", ""),
            labels.get("grnray_key", ""),
        )

    def log(self, job: Job) -> str:
        """What the job has printed, with the head's folder called by the user's name for it."""
        if job.status == "pending":
            return ""
        lines = self._dashboard.ask("GET", f"{job.id}/logs")["logs"].splitlines(keepends=True)
        text = "".join(line for line in lines if not re.search(_RAY_CHATTER, line))
        return re.sub(rf"\S*/jobs/{job.key}", lambda _: job.output, text) if job.key else text

    def follow(self, name: str, show: Callable[[str], object] | None = None) -> Job:
        """Pass the log on in whole lines until the job has ended."""
        shown, pause, ended = 0, 0.3, False
        while not ended:
            job = self.job(name)
            ended = job.exit_status is not None
            if show or not ended:
                time.sleep(0.5 if ended else pause)  # the last line may come after the end
            log = self.log(job) if show else ""
            end = len(log) if ended else log.rfind("\n") + 1
            if show and end > shown:
                show(log[shown:end])
                shown = end
            pause = min(1.1 * pause, _LONGEST_PAUSE)
        return job

    def stop(self, name: str) -> Job:
        if self.job(name).exit_status is None:
            self._dashboard.ask("POST", f"{name}/stop")
        return self.follow(name)

    def download(self, job: Job, destination: Path, bucket: Location | None = None) -> None:
        """Unpack the job's folder here. A second, short job posts it in parcels or the bucket."""
        name = _new_id()
        order = {"key": job.key, "parcels": name, "size": PARCEL_BYTES, "patience": PARCEL_SECONDS}
        self._start(name, order | {"bucket": bucket and str(bucket)}, {}, {})
        try:
            with tempfile.TemporaryFile() as file:
                for number in itertools.count():
                    parcel = self._take(name, number)
                    if bucket and "in_bucket" in parcel:
                        _move_here(bucket / f"{name}.zip", file)
                        break
                    file.write(base64.b64decode(parcel["content"]))
                    if number + 1 == int(parcel["count"]):
                        break
                with zipfile.ZipFile(file) as archive:
                    archive.extractall(destination)
        finally:
            with suppress(InputError, RunError, LookupError):
                self.stop(name)  # it deletes the parcels that are left
                self._dashboard.ask("DELETE", name)

    def _take(self, name: str, number: int) -> dict[str, str]:
        """Wait for a parcel, and delete it to make room for the next."""
        while (poster := self.job(name)).exit_status is None:
            with suppress(LookupError):
                parcel = self._dashboard.ask("GET", f"{name}-{number}")["metadata"]
                self._dashboard.ask("DELETE", f"{name}-{number}")
                return dict(parcel)
            time.sleep(0.3)
        raise RunError(f"Cannot fetch the results: {self.log(poster)}{poster.message}")


def _move_here(stored: Location, file: BinaryIO) -> None:
    try:
        with stored.open() as download:
            shutil.copyfileobj(download, file, PARCEL_BYTES)
    except OSError as error:
        raise RunError(
            f"Cannot read {stored}: {error}\nThe results are still on the head, and `grnray job "
            "fetch` brings them, with or without --bucket."
        ) from error
    finally:
        try:
            stored.delete()
        except OSError as error:
            warnings.warn(f"{stored} is left in the bucket: {error}", stacklevel=2)


def _new_id() -> str:
    return f"grnray-{secrets.token_hex(4)}"


def _digest(words: Sequence[str], inputs: Path) -> str:
    digest = hashlib.sha256(json.dumps(words).encode())
    for file in sorted(PACKAGE.rglob("*.py")) + sorted(inputs.rglob("*")):
        if file.is_file():
            digest.update(file.read_bytes())
    return digest.hexdigest()[:20]
