"""A rehearsal of a recorded run on more CPUs than this machine has.

    python -m scripts.speed.rehearsal FOLDER CPUS infer ...

Ray is real, with several nodes on loopback, and so is all that the driver does. Each piece sleeps
for the time that it took in the recording, and returns its real result and states of their real
size. A hundred processes cannot start at once on a few cores. So they start before the clock does,
and each sleeps at its first use for as long as one takes to start. The last line printed is the
seconds taken. 64 CPUs take about 10 GB of memory.
"""

import os
import re
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ray
from ray._private import services

from grnray.cli.app import app
from grnray.runtime.cluster.backend import OnRay
from grnray.runtime.cluster.start import start
from grnray.runtime.executors import warm_child
from grnray.runtime.inheritance import environment
from scripts.speed import understudy
from tests.runtime.cluster.loopback import loopback_cluster

NODES = 2
_ARCHIVES = 6
"""Workers for archives on each node. The first archive may start on the head."""
_HERE = Path(__file__).parent
_STORE = {"object_store_memory": 2 << 30}
_CONFIG = {
    "preload_python_modules": [understudy.__name__, "grnray.runtime.cluster.actors"],
    "enable_worker_prestart": True,
    "kill_idle_workers_interval_ms": 0,
    "worker_register_timeout_seconds": 900,
    "health_check_failure_threshold": 100,
    # On a few cores, the statistics of so many processes would take the time of the work.
    "task_events_report_interval_ms": 0,
    "event_stats": False,
    "worker_niceness": 19,  # a real driver has its cores to itself
}


def rehearse(recording: str, cpus: int, words: list[str]) -> float:
    variables = {
        understudy.RECORDING: recording,
        understudy.START_SECONDS: str(_start_seconds()),
        "PYTHONPATH": os.pathsep.join(map(str, [_HERE / "staggered", _HERE.parents[1]])),
    }
    each, put = 2 * cpus // NODES + _ARCHIVES, OnRay.put_recipe  # a task's worker can host no actor
    with ExitStack() as held:
        held.enter_context(environment(**variables))
        with _workers_at_start(1):
            cluster = held.enter_context(loopback_cluster(_system_config=dict(_CONFIG), **_STORE))
        for _ in range(NODES):
            with _workers_at_start(each):
                cluster.add_node(num_cpus=cpus // NODES, dashboard_agent_listen_port=0, **_STORE)
        _await_workers(Path(recording), NODES * each + 1)
        start(cluster.address, [])
        held.callback(ray.shutdown)
        # A worker that was told the work would import it.
        OnRay.put_recipe = lambda backend, recipe: put(backend, replace(recipe, work=None))
        began = time.monotonic()
        app(words, standalone_mode=False)
        return time.monotonic() - began


def _start_seconds() -> float:
    began = time.monotonic()
    with closing(warm_child()) as child:
        child.first_call.result()
    return time.monotonic() - began


def _workers_at_start(count: int) -> Any:
    """Ray would start one for each CPU, and more only when actors ask for them."""
    flags = re.compile(r"^(--num_prestart_python_workers|--maximum_startup_concurrency)=\d+")
    launch = services.start_ray_process

    def with_more(command: list[str], *rest: Any, **options: Any) -> Any:
        command = [flags.sub(rf"\1={count}", word) for word in command]
        return launch(command, *rest, **options)

    return patch.object(services, "start_ray_process", with_more)


def _await_workers(recording: Path, count: int) -> None:
    deadline = time.monotonic() + 900
    while len(signs := list(recording.glob("worker-*"))) < count:
        if time.monotonic() > deadline:
            sys.exit(f"Only {len(signs)} of {count} workers have started.")
        time.sleep(1)
    time.sleep(5)  # for the last of them to register
    for sign in signs:
        sign.unlink()
    print(f"{count} workers are up.", file=sys.stderr)


if __name__ == "__main__":
    print(rehearse(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
