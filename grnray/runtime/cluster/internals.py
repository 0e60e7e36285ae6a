"""Every use of a name that Ray does not make public, each for a need that no public one meets.

If a release drops one of them, this fails with an error, and never with a Ray that is less private.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ray import _raylet
from ray._private import ray_constants

_native: Any = _raylet


@contextmanager
def switches(**values: bool) -> Iterator[None]:
    """Set what Ray read from the environment at its import, which may have been the caller's."""
    before = {name: getattr(ray_constants, name) for name in values}
    vars(ray_constants).update(values)
    try:
        yield
    finally:
        vars(ray_constants).update(before)


def forget_authentication() -> None:
    """Ray keeps the first token and mode that it reads, even for another cluster."""
    _native.AuthenticationTokenLoader.instance().reset_cache()
    _native.Config.initialize("")


class JobRecords:
    """Records of jobs that never ran. The Jobs API hands them out, and has no other download."""

    def __init__(self, address: str) -> None:
        from ray.dashboard.modules.job import common

        self._common = common
        self._store = common.JobInfoStorageClient(_native.GcsClient(address=address))

    def __contains__(self, name: str) -> bool:
        return asyncio.run(self._store.get_info(name)) is not None

    def put(self, name: str, labels: dict[str, str]) -> None:
        status = self._common.JobStatus.SUCCEEDED
        record = self._common.JobInfo(status, entrypoint="(results)", metadata=labels)
        asyncio.run(self._store.put_info(name, record))

    def delete(self, name: str) -> None:
        asyncio.run(self._store.delete_info(name))
