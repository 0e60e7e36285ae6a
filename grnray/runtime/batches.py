"""A stage of independent batches."""

from collections.abc import Iterator, Sequence
from typing import Any

from grnray.data.arrays import Array
from grnray.runtime.backend import Handle, LostError
from grnray.runtime.packing import Packed, annotated, unpack
from grnray.runtime.stage import WAITING, Stage

_AHEAD = 16
"""Batches per worker that may run or wait beyond the one that is due. It bounds the memory."""


def run_batches(
    stage: Stage, batches: Sequence[Array], inputs: Sequence[Sequence[Handle]] = ()
) -> Iterator[Any]:
    """Yield the results in order. Each task may get `inputs` of its own, after its batch."""
    stage.timing.pieces = len(batches)
    results: dict[int, Packed] = {}

    def start(number: int) -> None:
        batch = batches[number]

        def keep(result: Packed) -> None:
            results[number] = result
            stage.done += 1

        def repeat(error: LostError) -> None:
            stage.note_loss(number, batch, error)
            start(number)

        own = inputs[number] if inputs else ()
        stage.submit("map", batch, own, batch, keep, repeat, stage.checkpoint(number))

    started = 0
    for due in range(len(batches)):
        while started < min(len(batches), due + _AHEAD * stage.backend.capacity()):
            if saved := stage.checkpoints.load(stage.checkpoint(started)):
                results[started] = saved["result"]
                stage.done += 1
                stage.timing.reused += 1
            else:
                start(started)
            started += 1
        while due not in results:
            yield WAITING
        if due == len(batches) - 1:  # a caller that knows the count never asks again
            stage.finish()
        yield unpack(results.pop(due), annotated(stage.recipe.work, "return"))
