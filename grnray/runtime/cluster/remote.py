"""Joining a cluster that is already running."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import ray
from ray.exceptions import AuthenticationError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from grnray.errors import InputError
from grnray.runtime.cluster import packages
from grnray.runtime.cluster.presence import in_job
from grnray.runtime.cluster.start import guarded, start

PACKAGE = Path(__file__).parents[2]
_NODES_CHECKED = 16


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Join the cluster at `address` and ship grnray to it, unless a Ray job has done so."""
    loopback = address != "auto" and _reach(address)
    code = {"py_modules": [str(PACKAGE)], "excludes": ["__pycache__"]}
    with guarded(loopback):
        try:
            start(address, None if in_job() else code)
        except AuthenticationError as error:
            raise InputError(
                f"The cluster at {address} wants another token. Set RAY_AUTH_TOKEN to the one "
                "that `ray get-auth-token` prints on its head."
            ) from error
        except (ConnectionError, RuntimeError, ValueError, RayError) as error:
            raise InputError(
                f"Cannot join the cluster at {address}: {error.__cause__ or error}\n--address "
                "works on a node of the cluster, with the same Ray and Python. From any other "
                "machine, use `grnray submit`. Set RAY_AUTH_TOKEN if the cluster wants a token: "
                "an older Ray does not say when that is wrong."
            ) from error
        _check_packages()
        yield


def _reach(address: str) -> bool:
    """Fail at once where Ray would try for minutes. True if the address is on loopback."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if "://" in address or not host or not port:
        raise InputError(
            f"--address takes the head's HOST:PORT (usually port 6379) or auto, not '{address}'. "
            "For a dashboard's URL, use `grnray submit --address URL -- infer ...`."
        )
    try:
        with socket.create_connection((host, port), timeout=10) as connection:
            return ipaddress.ip_address(connection.getpeername()[0]).is_loopback
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address} ({error.strerror or error}). Check the address "
            "and that the cluster is running, or leave out --address to run on this machine."
        ) from error


def _check_packages() -> None:
    def installed(names: list[str]) -> dict[str, str]:
        """Nested, so that it travels by value to a node that cannot import grnray."""
        found = {name: list(metadata.distributions(name=name)) for name in names}
        return {name: copies[0].version for name, copies in found.items() if copies}

    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    probe = ray.remote(num_cpus=0, max_retries=0)(installed)
    answers = {
        node["NodeManagerAddress"] + "/" + node["NodeID"][:8]: probe.options(
            scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
        ).remote(list(packages.versions()))
        for node in nodes[:_NODES_CHECKED]
    }
    for name, answer in answers.items():
        with suppress(RayError):  # a node may vanish at any time
            packages.compare(ray.get(answer, timeout=120), f"node {name}")
