"""Record what a run's pieces returned, and have Ray's workers play them back without computing.

python -m scripts.speed.understudy FOLDER infer ...    is `grnray infer ...`, recorded in FOLDER
"""

import hashlib
import os
import pickle
import sys
import time
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from grnray.runtime import worker
from grnray.runtime.stage import Stage

RECORDING = "GRNRAY_RECORDING"
"""A process that imports this module plays back the folder that this variable names."""
START_SECONDS = "GRNRAY_START_SECONDS"
"""How long a real worker takes to start and import."""


def _file(folder: str, recipe: worker.Recipe, step: str, where: Any) -> Path:
    return Path(folder, f"{recipe.key}-{step}-{hashlib.sha256(np.array(where)).hexdigest()[:16]}")


def record(folder: str) -> None:
    """From now on, this process keeps each reply that it receives."""
    count = Stage.count

    def keep(stage: Stage, step: worker.Step, where: Any, reply: worker.Reply) -> None:
        _file(folder, stage.recipe, step, where).write_bytes(pickle.dumps(reply))
        count(stage, step, where, reply)

    Stage.count = keep


def play() -> None:
    """From now on, pieces sleep, and so does the start of this worker."""

    def run(_: Any, recipe: worker.Recipe, step: str, where: Any, *inputs: Any) -> tuple[Any, ...]:
        began = time.monotonic()
        reply = pickle.loads(_file(os.environ[RECORDING], recipe, step, where).read_bytes())
        states = [np.zeros(size, np.uint8) for size in reply.sizes[1:]]
        time.sleep(max(0, began + reply.seconds - time.monotonic()))
        return reply, *states

    worker.Worker.run = run
    start = cache(partial(time.sleep, float(os.environ[START_SECONDS])))
    worker.warm = lambda *modules: start()
    Path(os.environ[RECORDING], f"worker-{os.getpid()}").touch()
    if turn := getattr(sys.modules.get("sitecustomize"), "turn", None):
        turn.close()


if __name__ == "__main__":
    from grnray.cli.app import main

    record(sys.argv.pop(1))
    main()
elif RECORDING in os.environ:
    play()
