"""Runs pieces in this process and a few children: for jobs that are too short to wait for Ray.

This process works from the first moment, and a child joins in once it is ready. If a child fails
in any way, this process runs its piece, and so meets any error in the work itself.
"""

import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from grnray.runtime.backend import InProcess, Outcome, Piece
from grnray.runtime.children import Child, warm_child
from grnray.runtime.worker import Worker

_WORKER = Worker()


def run_piece(*arguments: Any) -> Outcome:
    """What a child does."""
    return _WORKER.run(*arguments)


class Pool(InProcess):
    """A `Backend`. A thread for each child takes pieces from the queue and waits for them."""

    def __init__(self, processes: int) -> None:
        super().__init__()
        self._queued = threading.Semaphore(0)
        self._ended: SimpleQueue[tuple[Piece, Outcome | None]] = SimpleQueue()
        self._children: list[Child] = []
        with suppress(OSError):  # a machine may allow no more processes
            while len(self._children) < processes - 1:
                self._children.append(child := warm_child())
                threading.Thread(target=self._feed, args=(child,), daemon=True).start()

    def close(self) -> None:
        for child in self._children:
            child.close()
        self._queue.clear()
        self._queued.release(self.capacity())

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
        with suppress(Exception):
            child.answer()
            key = ""
            while self._queued.acquire():
                piece, outcome = self._queue.popleft(), None
                known = piece.recipe.shared if piece.recipe.key == key else 0
                inputs, key = [*[None] * known, *piece.inputs[known:]], piece.recipe.key
                try:
                    child.call(
                        f"{__name__}:run_piece", piece.recipe, piece.step, piece.where, *inputs
                    )
                    outcome = child.answer()
                finally:
                    self._ended.put((piece, outcome))
