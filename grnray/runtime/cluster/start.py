"""What starting a local Ray and joining a cluster have in common."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray

from grnray.runtime.cluster import internals
from grnray.runtime.inheritance import environment

_NO_STATISTICS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_open_telemetry": "0",
}
"""After a second `ray.init`, the metrics' thread would outlive Ray and could crash our exit."""


def token() -> str | None:
    """The user's, unless they have turned tokens off. An older Ray would not use it unasked."""
    if os.environ.get("RAY_AUTH_MODE", "token").lower() != "token":
        return None
    if found := os.environ.get("RAY_AUTH_TOKEN", "").strip():
        return found
    with suppress(OSError, UnicodeError):
        file = os.environ.get("RAY_AUTH_TOKEN_PATH") or Path.home() / ".ray" / "auth_token"
        return Path(file).read_text().strip()
    return None


@contextmanager
def guarded(loopback: bool) -> Iterator[None]:
    """Turn off Ray's statistics and its uploads under `uv run`, and keep it to loopback if asked.

    Afterwards Ray is shut down, and this process is as it was.
    """
    variables = _NO_STATISTICS | {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
    switches = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": False, "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": True}
    if loopback:
        variables["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"], switches["ENABLE_RAY_CLUSTER"] = "0", False
    if token():
        variables["RAY_AUTH_MODE"] = "token"
    hook = sys.excepthook
    try:
        with environment(**variables), internals.switches(**switches):
            internals.forget_authentication()
            try:
                yield
            finally:
                ray.shutdown()
    finally:
        internals.forget_authentication()
        sys.excepthook = hook


def start(address: str, runtime_env: dict[str, Any] | None, **options: Any) -> None:
    """`ray.init`, without Ray's chatter. A job's driver gives no `runtime_env`: it has the job's.

    Without a working folder, Ray would put our current one first on the workers' path, where a
    user's file could shadow a module. So they get one that is as good as empty.
    """
    options |= {"logging_level": logging.ERROR, "log_to_driver": False}
    with _sigterm_kept(), TemporaryDirectory(prefix="grnray-") as folder:
        if runtime_env is not None:
            runtime_env = runtime_env | {"working_dir": with_a_file(Path(folder))}
        ray.init(address, runtime_env=runtime_env, **options)


def with_a_file(folder: Path) -> str:
    """Ray ships no empty folder."""
    (folder / "grnray-workers").touch()
    return str(folder)


@contextmanager
def _sigterm_kept() -> Iterator[None]:
    """Ray takes SIGTERM over, and answers it with `SystemExit`. That goes to our handler too."""
    ours, received = signal.getsignal(signal.SIGTERM), False
    try:
        yield
    except SystemExit:
        received = True
        raise
    finally:
        if ours is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, ours)
            if received:
                signal.raise_signal(signal.SIGTERM)
