"""Whether a run has a Ray to use already. Asking does not import Ray, which takes a while."""

import os
import sys
import threading

OURS = threading.RLock()
"""A process has one Ray. A thread that starts it or joins a cluster holds this until it is done."""


def in_job() -> bool:
    """Whether this process was started through the Ray Jobs API."""
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


def is_local(address: str | None) -> bool:
    """Whether `session` would start Ray on this machine."""
    if address or in_job():
        return False
    if "ray" not in sys.modules:
        return True
    import ray

    with OURS:
        return not ray.is_initialized()
