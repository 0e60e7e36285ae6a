"""A runner for calling a method by itself: in this process, silent and without checkpoints."""

from grnray.runtime.backend import InProcess
from grnray.runtime.checkpoints import Checkpoints
from grnray.runtime.progress import Progress
from grnray.runtime.scheduler import Scheduler
from grnray.settings import Settings


class SerialRunner(Scheduler):
    """Passes everything through Arrow, so work sees exactly what it would see on Ray."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, InProcess(), Checkpoints(None), Progress(quiet=True))
