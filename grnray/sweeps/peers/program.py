"""An external method's code: the words of its command, and the files that must go with it."""

import ast
import hashlib
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grnray.errors import InputError
from grnray.storage.location import Location
from grnray.sweeps.spec import External

MAX_BYTES = 95 * 2**20
_SHELL = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}


@dataclass(frozen=True, eq=False)
class Program:
    """It holds its files, so it runs on any node, and an edit during a sweep changes nothing."""

    words: tuple[str, ...]
    """A command, or a function's file and name."""
    is_function: bool
    files: dict[str, bytes]
    """By their paths from the folder in which it runs."""

    def checksum(self) -> str:
        files = {name: hashlib.sha256(one).hexdigest() for name, one in self.files.items()}
        return hashlib.sha256(repr([self.words, sorted(files.items())]).encode()).hexdigest()

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            file.chmod(0o700)


def read_program(external: External, hidden: set[Path]) -> Program:
    """Gather the files that it names, and the Python modules beside them that they import.

    None may be among the `hidden` gold standards.
    """
    if not (base := Location(external.folder).local):
        raise InputError("Its code must be on this machine. Give its `folder`.")
    base, outside = _plain(base), list[Path]()
    names: dict[Path, str] = {}

    def carry(path: Path, root: Path) -> str:
        """What lies outside the method's folder keeps its place beside `root`."""
        if path not in names:
            if path.is_relative_to(base):
                names[path] = path.relative_to(base).as_posix()
            else:
                outside.extend([] if root in outside else [root])
                names[path] = f"outside-{outside.index(root)}/{path.relative_to(root).as_posix()}"
            for module in _imported(path, root):
                carry(module, root)
        return names[path]

    words = _words(external)
    for place, word in enumerate(words[:1] if external.function else words):
        option, equals, name = word.rpartition("=") if word.startswith("-") else ("", "", word)
        path = _plain(base / os.path.expanduser(name))  # noqa: PTH111
        if not os.path.isfile(path):  # noqa: PTH113, since a word may be too long for a path
            if external.function:
                raise InputError(f"{path} does not exist.")
        elif path.parent.name == "bin" and (path.is_symlink() or not path.is_relative_to(base)):
            words[place] = f"{option}{equals}{path}"  # an installed program stays where it is
        elif place or external.function or os.access(path, os.X_OK) or "/" in word:
            words[place] = f"{option}{equals}./{carry(path, path.parent)}"
    for name in external.files:
        if not (path := _plain(base / os.path.expanduser(name))).exists():  # noqa: PTH111
            raise InputError(f"{path} does not exist.")
        for file in _inside(path, "*"):
            carry(file, path.parent)
    if seen := [path for path in names if path.resolve() in hidden]:
        raise InputError(f"{seen[0]} is a gold standard, which no method may be given.")
    if sum(path.stat().st_size for path in names) > MAX_BYTES:
        raise InputError(
            f"Its files are over the {MAX_BYTES >> 20} MiB that a run can carry. Install the large "
            "ones on every node, and open them from within the script."
        )
    files = {name: path.read_bytes() for path, name in names.items()}
    return Program(tuple(words), bool(external.function), files)


def _words(external: External) -> list[str]:
    if external.function:
        file, _, name = external.function.rpartition(":")
        if not (file.endswith(".py") and name.isidentifier()):
            raise InputError("Write the function as FILE.py:NAME.")
        return [file, name]
    command = external.command or ()
    try:
        words = shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError as error:
        raise InputError(f"The command cannot be split into words: {error}.") from None
    if isinstance(command, str) and (signs := [one for one in words if one in _SHELL]):
        raise InputError(f"No shell runs the command, so {signs[0]} belongs in a script.")
    if not any("{output}" in word for word in words):
        raise InputError("The command lacks {output}, the file to which it writes its ranking.")
    return words


def _imported(script: Path, root: Path) -> Iterator[Path]:
    """The modules and whole packages in `root` that a Python file imports."""
    nodes: list[ast.AST] = []
    if script.suffix == ".py":
        with suppress(SyntaxError, ValueError):  # its own run will say so
            nodes = list(ast.walk(ast.parse(script.read_bytes())))
    modules = [alias.name for one in nodes if isinstance(one, ast.Import) for alias in one.names]
    modules += [one.module for one in nodes if isinstance(one, ast.ImportFrom) and one.module]
    for name in sorted({module.partition(".")[0] for module in modules}):
        yield from _inside(root / f"{name}.py", "*.py")
        if (root / name).is_dir():
            yield from _inside(root / name, "*.py")


def _inside(path: Path, pattern: str) -> list[Path]:
    """A file, or those of a folder that are neither hidden nor Python's cache."""
    return [
        file
        for file in (sorted(path.rglob(pattern)) if path.is_dir() else [path])
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(path).parts)
    ]


def _plain(path: Path) -> Path:
    """Absolute and without `..`, but with its links."""
    return Path(os.path.abspath(path))  # noqa: PTH100
