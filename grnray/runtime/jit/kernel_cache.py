"""Where compiled kernels are kept, and how processes share the work of compiling them.

numba's own cache lives beside the source, is keyed by its path, and overlooks a change to a kernel
that is called from another file. This one lives in the user's cache folder and is keyed by the
text of a kernel's module and of all that the module imports from grnray. So it serves a read-only
or shipped package, and is never stale.
"""

import gc
import hashlib
import os
import re
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import platformdirs
from filelock import FileLock

_TURN = threading.RLock()
_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(r"^(?:from|import) grnray([\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


@cache
def root() -> Path | None:
    """The first of `NUMBA_CACHE_DIR`, the user's cache and a temporary folder that is writable."""
    chosen = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()
    with suppress(OSError):
        return _writable(Path(chosen).absolute() / "grnray" / "kernels")
    with suppress(OSError, AttributeError):
        folder = _writable(Path(tempfile.gettempdir()) / f"grnray-kernels-{os.getuid()}")
        if folder.lstat().st_uid == os.getuid():  # loading a kernel runs what the file says
            return folder
    return None


def _writable(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder


@cache
def _read(file: Path) -> tuple[str, list[Path]]:
    """A module's text, and the files of grnray that it imports. Settings hold no kernel."""
    text = file.read_text(encoding="utf-8")
    imported = []
    for module, names in _IMPORT.findall(text):
        base = _PACKAGE.joinpath(*module.split("."))
        if not base.is_relative_to(_PACKAGE / "settings"):
            imported += [base.with_suffix(".py"), base / "__init__.py"]
            imported += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
    return text, [one for one in imported if one.is_file()]


@cache
def fingerprint(file: Path) -> str:
    """A hash of all the source that the kernels in a module can depend on."""
    files = [file]
    for one in files:
        files += [other for other in dict.fromkeys(_read(one)[1]) if other not in files]
    texts = [numba.__version__, *(_read(one)[0] for one in files)]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]


class Locator:
    """Tells numba the folder of a function's cache, as `NUMBA_CACHE_LOCATOR_CLASSES` provides."""

    def __init__(self, function: FunctionType, file: str) -> None:
        self._line = function.__code__.co_firstlineno
        self._folder = f"{root()}/{function.__module__}-{fingerprint(Path(file))}"

    @classmethod
    def from_function(cls, function: FunctionType, file: str) -> "Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return self._folder

    def ensure_cache_path(self) -> None:
        Path(self._folder).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> None:
        """There is nothing to compare: other source has another folder."""

    def get_disambiguator(self) -> str:
        return str(self._line)


def cached(function: Any, **options: Any) -> Any:
    """`numba.njit` with this cache. Functions that are not ours keep the cache that they had."""
    config: Any = numba.config
    if config.DISABLE_JIT or not root() or not Path(function.__code__.co_filename).is_file():
        return numba.njit(**options)(function)
    with _TURN:
        theirs, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.Locator"
        try:
            dispatcher: Any = numba.njit(cache=True, **options)(function)
        finally:
            config.CACHE_LOCATOR_CLASSES = theirs
    dispatcher.compile = partial(_guarded, dispatcher, dispatcher.compile)
    return dispatcher


def _guarded(dispatcher: Any, load_or_compile: Callable[[Any], Any], signature: Any) -> Any:
    """While one process compiles a kernel, the others wait and then load it. Damage is a miss."""
    lock = Path(dispatcher.stats.cache_path) / f"{dispatcher.__name__}.lock"
    with _TURN, ExitStack() as held:
        if gc.isenabled():  # collecting would take an eighth of the time
            gc.disable()
            held.callback(gc.enable)
        with suppress(OSError, NotImplementedError):  # a file system without locks
            held.enter_context(FileLock(lock, timeout=300, is_singleton=True))
        try:
            return load_or_compile(signature)
        except numba.NumbaError:
            raise
        except Exception:  # a damaged file may raise anything; a full disk leaves it compiled
            for file in _files(dispatcher):
                file.unlink(missing_ok=True)
            return load_or_compile(signature)


def _files(dispatcher: Any) -> list[Path]:
    return list(Path(dispatcher.stats.cache_path).glob(f"*.{dispatcher.__name__}-*.nb[ci]"))


def is_cached(dispatcher: Any) -> bool:
    """False if a kernel has yet to be compiled into the cache."""
    return not dispatcher.stats.cache_path or bool(_files(dispatcher))
