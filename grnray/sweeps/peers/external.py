"""The external methods of a spec: their code or their ready rankings, here and on a cluster."""

import re
from collections.abc import Iterable
from pathlib import Path

from grnray.errors import InputError
from grnray.storage.location import Location
from grnray.sweeps.peers.program import Program, read_program
from grnray.sweeps.peers.task import Ready
from grnray.sweeps.spec import External, beside

_FIELD = re.compile(r"\{(dataset|seed)\}")


class ExternalMethod:
    """`runs` has the name of the data set and the seed of each of its runs."""

    def __init__(self, entry: External, runs: Iterable[tuple[str, int]], gold: set[Path]) -> None:
        self.entry, self._runs = entry, list(dict.fromkeys(runs))
        self._program = None if entry.edges else read_program(entry, gold)
        if entry.edges:
            files = [self._file(*run) for run in self._runs]
            if not any(file.exists() for file in files if file.local) and files[0].local:
                raise InputError(f"It has no ranking at all: {files[0]} does not exist.")

    def method(self, dataset: str, seed: int) -> Program | Ready:
        if self._program:
            return self._program
        file = self._file(dataset, seed)
        return Ready(str(file), file.read_bytes() if file.exists() else None)

    def staged(self, root: Path, name: str) -> External:
        """Copy it to the folder `name` of `root`, and return the entry of a spec in `root`."""
        if program := self._program:
            program.write(root / name)
            key = "function" if program.is_function else "command"
            words = ":".join(program.words) if program.is_function else program.words
            update = {"folder": name, key: words, "files": tuple(program.files)}
            return self.entry.model_copy(update=update)
        if not self._file(*self._runs[0]).local:
            return self.entry
        fields = dict.fromkeys(_FIELD.findall(self.entry.edges or ""))
        pattern = "ranking" + "".join(f"-{{{field}}}" for field in fields)
        for run in self._runs:
            if (file := self._file(*run)).exists():
                Location(root / name / _filled_in(pattern, *run)).write_bytes(file.read_bytes())
        return self.entry.model_copy(update={"folder": name, "edges": pattern})

    def _file(self, dataset: str, seed: int) -> Location:
        name = _filled_in(self.entry.edges or "", dataset, seed)
        return Location(beside(Location(self.entry.folder) / "spec", name))


def _filled_in(pattern: str, dataset: str, seed: int) -> str:
    values = {"dataset": re.sub(r"[/\\]", "_", dataset), "seed": str(seed)}
    return _FIELD.sub(lambda found: values[found[1]], pattern)
