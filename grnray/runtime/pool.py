"""Runs pieces in this process and on loky's executors: for jobs too short to wait for Ray.

This process works from the first moment, and a child joins in once it is ready. If a child fails
in any way, this process runs its piece, and so meets any error in the work itself.
"""

import pickle
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

from grnray.runtime.backend import InProcess, Outcome, Piece
from grnray.runtime.executors import Child, warm_child
from grnray.runtime.worker import Worker

_WORKER = Worker()


def run_piece(file: Path, *arguments: Any) -> None:
    """An executor waits for ever if its child dies halfway through a long reply, so use a file."""
    file.write_bytes(pickle.dumps(_WORKER.run(*arguments), pickle.HIGHEST_PROTOCOL))


class Pool(InProcess):
    """A `Backend`. A thread for each child takes pieces from the queue and waits for them."""

    def __init__(self, processes: int) -> None:
        super().__init__()
        self._queued = threading.Semaphore(0)
        self._ended: SimpleQueue[tuple[Piece, Outcome | None]] = SimpleQueue()
        self._children = [child for _ in range(processes - 1) if (child := warm_child())]
        self._feeders = [
            threading.Thread(target=self._feed, args=(child,), daemon=True)
            for child in self._children
        ]
        for feeder in self._feeders:
            feeder.start()

    def close(self) -> None:
        for child in self._children:
            child.close()
        self._queue.clear()
        self._queued.release(self.capacity())
        for feeder in self._feeders:
            feeder.join()

    def capacity(self) -> int:
        return 1 + len(self._children)

    def submit(self, piece: Piece) -> None:
        super().submit(piece)
        self._queued.release()

    def wait(self) -> None:
        if self._ended.empty() and self._queued.acquire(blocking=False):
            super().wait()
        else:
            piece, outcome = self._ended.get()
            piece.settle(outcome or self._run(piece))

    def _feed(self, child: Child) -> None:
        with suppress(Exception), TemporaryDirectory(prefix="grnray-") as folder:
            child.first_call.result()
            key, file = "", Path(folder) / "outcome"
            while self._queued.acquire():
                piece, outcome = self._queue.popleft(), None
                known = piece.recipe.shared if piece.recipe.key == key else 0
                inputs, key = [*[None] * known, *piece.inputs[known:]], piece.recipe.key
                try:
                    child.executor.submit(
                        run_piece, file, piece.recipe, piece.step, piece.where, *inputs
                    ).result()
                    outcome = pickle.loads(file.read_bytes())
                    file.unlink()
                finally:
                    self._ended.put((piece, outcome))
