"""The targets' models and fitted courses, which their shard compresses for the result's files."""

from collections.abc import Mapping
from typing import NamedTuple

from grnray.data.arrays import Array
from grnray.data.records import flattened, restored
from grnray.data.study import Observations
from grnray.dynamics.shared import Dynamics
from grnray.methods.stored import Members, StoredNetwork
from grnray.storage.arrow_files import named_file
from grnray.storage.frames import Frames


class Modelled(NamedTuple):
    """[target]: what the result keeps of it."""

    members: Members
    output_range: Array
    """[target, 2]: the two levels of its sigmoid."""
    fitted: Array
    """[target, point]."""

    def encoded(self, observations: Observations, genes: Array) -> "Encoded":
        rows = observations.targets.searchsorted(genes)
        members = {name: Frames.of(one, rows) for name, one in flattened(self.members).items()}
        return Encoded(members, Frames.of(self.output_range, rows), Frames.of(self.fitted, rows))


class Encoded(NamedTuple):
    """`Modelled`, as it leaves its shard."""

    members: Mapping[str, Frames]
    output_range: Frames
    fitted: Frames

    def models_file(self, kind: str, observations: Observations, dynamics: Dynamics) -> bytes:
        """Every target must be here."""
        nobody = restored(Members, {name: one.empty for name, one in self.members.items()})
        models: dict[str, Array | Frames] = {
            **flattened({"network": StoredNetwork.of(nobody, observations, dynamics)}),
            **{f"network.members.{name}": one for name, one in self.members.items()},
            "output_range": self.output_range,
        }
        return named_file(models, {"kind": kind})
