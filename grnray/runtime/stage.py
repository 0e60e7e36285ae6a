"""One call of `Runner.map` or `Runner.islands`: its pieces, their failures and their cost."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from grnray.data.arrays import Array
from grnray.errors import InputError, RunError
from grnray.runtime.backend import Backend, Handle, LostError, Outcome, Piece, Traffic
from grnray.runtime.checkpoint_files import Slot, encoded
from grnray.runtime.checkpoints import Checkpoints
from grnray.runtime.progress import Progress
from grnray.runtime.worker import Recipe, Reply, Step

ATTEMPTS = 5
"""How often in a row one piece may be lost before the run fails."""

WAITING: Any = object()
"""What the steps of a stage yield while the result that is due has yet to come."""


@dataclass
class Timing:
    """A stage's entry in `run.json`."""

    name: str
    shared_bytes: int
    pieces: int = 0
    """How many make up the stage, those read from checkpoints included."""
    reused: int = 0
    losses: int = 0
    """How often work had to be repeated because a process or node died."""
    barriers: int = 1
    """How often all workers must wait for the slowest."""
    wall_seconds: float = 0.0
    start_seconds: float = 0.0
    """The part of that before the first piece ran. Island actors start in it."""
    work_seconds: dict[str, float] = field(default_factory=dict)
    """CPU time inside the pieces, by step."""
    longest_seconds: float = 0.0
    driver_seconds: float = 0.0
    """CPU time of the driver's main thread outside the pieces."""
    moved_bytes: int = 0
    """All outputs of all pieces."""
    calls: int = 0
    sent_bytes: int = 0
    received_bytes: int = 0
    """These three are the stage's part of the back end's `Traffic`."""


@dataclass(eq=False)
class Stage:
    recipe: Recipe
    shared: Sequence[Handle]
    timing: Timing
    backend: Backend
    checkpoints: Checkpoints
    progress: Progress
    genes: Sequence[str]
    traffic_before: Traffic
    done: int = 0
    """Pieces that need not run any more."""
    _lost: Counter[object] = field(default_factory=Counter)
    _first_end: tuple[float, int] | None = None
    _last_end: float = 0.0
    _began: float = field(default_factory=time.monotonic)
    _cpu_began: float = field(default_factory=time.thread_time)

    def checkpoint(self, part: object) -> str:
        """The name under which part of this stage is kept."""
        label = re.sub(r"\W+", "-", self.timing.name, flags=re.ASCII)
        return f"{label}-{self.recipe.key}-{part}"

    def submit(
        self,
        step: Step,
        where: Any,
        inputs: Sequence[Handle],
        genes: Array,
        then: Callable[..., None],
        lost: Callable[[LostError], None],
        saved_as: str = "",
        needs: str = "",
    ) -> None:
        """Queue a piece. `then` gets the content of its reply and a handle for each state.

        That content may be `saved_as` a checkpoint, which `needs` another. See `Checkpoints.save`.
        """

        def settle(outcome: Outcome) -> None:
            if isinstance(outcome, LostError):
                lost(outcome)
            elif isinstance(outcome, Exception):
                raise self._failure(genes, outcome) from outcome
            else:
                reply, *states = outcome
                self.count(step, where, reply)
                if reply.saved:
                    self.checkpoints.note(saved_as)
                elif saved_as:
                    self.checkpoints.save(saved_as, partial(encoded, reply.content), needs=needs)
                then(reply.content, *states)

        slot = self.slot(saved_as, needs) if saved_as else None
        self.backend.submit(Piece(self.recipe, step, where, [*self.shared, *inputs], settle, slot))

    def slot(self, name: str, needs: str) -> Slot | None:
        """Without Ray, the driver has the bytes anyway, and its threads write them."""
        return None if self.backend.in_process else self.checkpoints.slot(name, needs)

    def note_loss(self, what: object, genes: Array, error: LostError) -> None:
        """Record that work will be repeated, or give up on work that keeps killing its worker."""
        self.timing.losses += 1
        self._lost[what] += 1
        if self._lost[what] >= ATTEMPTS:
            raise RunError(
                f"{self.timing.name} lost its worker {ATTEMPTS} times on {self._name(genes)}: "
                f"{error} If memory ran out, use fewer --workers."
            )
        if self.timing.losses.bit_count() == 1:  # a node can take hundreds of pieces with it
            self.progress.say(f"{self.timing.name}: a worker was lost; repeating its work.")

    def wait(self) -> None:
        self.backend.wait()
        self.progress.show(self.timing.name, self.done, self.timing.pieces, self._seconds_left())

    def _seconds_left(self) -> float | None:
        """The pace is taken from the first piece's end, for that piece may have had to compile.

        An actor's pieces end together, so for them it is taken from the start of the first call.
        """
        now = self._last_end
        if self._first_end is None:
            if self.timing.work_seconds:
                self._first_end = now, self.done
            return None
        since, done = self._first_end
        if (fresh := self.done - done) < self.backend.capacity():
            return None
        return (now - since) * (self.timing.pieces - self.done) / fresh

    def finish(self) -> None:
        self.shared = ()  # its callbacks keep a stage alive, and Ray would keep these with it
        timing = self.timing
        timing.wall_seconds = time.monotonic() - self._began
        timing.driver_seconds += time.thread_time() - self._cpu_began
        for name, total in vars(self.backend.traffic).items():
            setattr(timing, name, total - getattr(self.traffic_before, name))
        self.progress.close()

    def count(self, step: Step, where: Any, reply: Reply) -> None:
        """Enter a finished piece in the stage's timing."""
        timing, self._last_end = self.timing, time.monotonic()
        if not timing.work_seconds:
            if reply.call_seconds:
                self._first_end = self._last_end - reply.call_seconds, self.done
            busy = max(reply.seconds, reply.call_seconds)
            timing.start_seconds = max(0.0, self._last_end - self._began - busy)
        timing.work_seconds[step] = timing.work_seconds.get(step, 0.0) + reply.seconds
        if self.backend.in_process and reply.process == os.getpid():
            timing.driver_seconds -= reply.seconds
        timing.longest_seconds = max(timing.longest_seconds, reply.seconds)
        timing.moved_bytes += sum(reply.sizes)

    def _failure(self, genes: Array, error: Exception) -> BaseException:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):  # numba wraps a Ctrl-C that came during a kernel
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            return KeyboardInterrupt()
        if isinstance(error, InputError):
            return InputError(*error.args)
        return RunError(
            f"{self.timing.name} failed on {self._name(genes)}: {type(error).__name__}: {error}"
        )

    def _name(self, genes: Array) -> str:
        if not len(genes):
            return "the result"
        names = [self.genes[gene] if self.genes else str(gene) for gene in genes[:100]]
        more = f" and {len(genes) - len(names):,} more" if len(genes) > len(names) else ""
        return f"{'gene' if len(genes) == 1 else 'the genes'} {', '.join(names)}{more}"


@dataclass(eq=False)
class Results(Iterator[Any]):
    """A stage's results, in order."""

    stage: Stage
    steps: Iterator[Any]

    def __next__(self) -> Any:
        while (step := next(self.steps)) is WAITING:
            self.stage.wait()
        return step
