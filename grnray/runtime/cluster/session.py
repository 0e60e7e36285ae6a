"""Which Ray a run uses: the caller's, an existing cluster, or a private one on this machine."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import ray
from ray.exceptions import RayError

from grnray.errors import InputError, RunError
from grnray.machine import granted_cpus
from grnray.runtime.cluster.local import local_ray
from grnray.runtime.cluster.presence import OURS, is_local
from grnray.runtime.cluster.remote import connected


@contextmanager
def session(workers: int | None = None, address: str | None = None) -> Iterator[bool]:
    """Be connected to Ray. Yield whether it is the caller's, which alone goes on afterwards.

    Threads that each need a Ray of their own take turns.
    """
    with ExitStack() as held:
        held.enter_context(OURS)
        callers = False
        if is_local(address):
            held.enter_context(local_ray(min(workers or granted_cpus(), granted_cpus())))
        elif not ray.is_initialized():
            held.enter_context(connected(address or "auto"))
        elif address:
            raise InputError(
                "Ray is already running in this process. Leave out the address to use it, or call "
                "ray.shutdown() first."
            )
        else:
            held.close()  # threads may share the caller's Ray
            callers = True
        try:
            yield callers
        except RayError as error:
            raise RunError(f"Ray failed: {error}") from error
