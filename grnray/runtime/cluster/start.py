"""What starting a local Ray and joining a cluster have in common."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray._private import ray_constants, utils
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.job_config import JobConfig

from grnray.runtime.inheritance import environment

_NO_STATISTICS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_open_telemetry": "0",
}
"""After a second `ray.init`, the metrics' thread would outlive Ray and could crash our exit."""


@contextmanager
def guarded(loopback: bool) -> Iterator[None]:
    """Turn off Ray's statistics and its uploads under `uv run`, and keep it to loopback if asked.

    Afterwards Ray is shut down, and this process is as it was.
    """
    switches = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "RAY_ENABLE_UV_RUN_RUNTIME_ENV"}
    if loopback:
        switches["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "ENABLE_RAY_CLUSTER"
    constants = {name: getattr(ray_constants, name) for name in switches.values()}
    hook = sys.excepthook
    with environment(**_NO_STATISTICS, **dict.fromkeys(switches, "0")):
        vars(ray_constants).update(dict.fromkeys(constants, False))  # read when Ray was imported
        _forget_token()
        try:
            yield
        finally:
            ray.shutdown(wait_for_processes=True)
            _forget_token()
            vars(ray_constants).update(constants)
            sys.excepthook = hook


def _forget_token() -> None:
    """Ray keeps the first token that it reads, even for another cluster."""
    AuthenticationTokenLoader.instance().reset_cache()


class _Job(JobConfig):
    """Ray would put our current folder first on the workers' path, where it can shadow grnray."""

    def __init__(self, import_path: list[str]) -> None:
        super().__init__()
        self._import_path = import_path

    def _serialize(self) -> Any:
        self._py_driver_sys_path = self._import_path[::-1]  # a worker puts each in front
        return super()._serialize()


def start(address: str, import_path: list[str], **options: Any) -> None:
    """`ray.init`, without Ray's chatter. Workers look for modules in `import_path` first."""
    options |= {"logging_level": logging.ERROR, "log_to_driver": False}
    with _signals_left_alone():
        ray.init(address, job_config=_Job(import_path), **options)


@contextmanager
def _signals_left_alone() -> Iterator[None]:
    """Ray would take over SIGTERM, in Python and in C++, and answer it with a stack trace."""
    install, disabled = utils.set_sigterm_handler, ray_constants.RAY_DISABLE_FAILURE_SIGNAL_HANDLER
    utils.set_sigterm_handler = lambda sigterm_handler: None
    ray_constants.RAY_DISABLE_FAILURE_SIGNAL_HANDLER = True
    try:
        yield
    finally:
        utils.set_sigterm_handler = install
        ray_constants.RAY_DISABLE_FAILURE_SIGNAL_HANDLER = disabled
