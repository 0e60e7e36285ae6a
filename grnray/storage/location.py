"""A file or folder on this machine, in Amazon S3 or in Google Cloud Storage."""

import builtins
import io
import os
import re
import secrets
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from pyarrow import fs

from grnray.errors import InputError

Source: TypeAlias = "str | os.PathLike[str] | Location"
Content: TypeAlias = bytes | memoryview

PARTIAL = re.compile(r"\..+\.[0-9a-f]{8}\.partial")
"""The name of a local file that is being written, or whose writer was killed."""

HOME_LOCK = threading.RLock()
"""Held by a thread while it points `HOME` elsewhere, as starting Ray does."""

_URI = re.compile(r"(?P<scheme>\w[\w+]+)://(?P<bucket>[^/?]*)(?P<key>[^?]*)(?P<query>\?.*)?", re.S)

_RETRY_SECONDS = 15
"""For Google Cloud Storage. Arrow would try for 15 minutes, even without credentials."""


@cache
def _store(uri: str) -> fs.FileSystem:
    options = ""
    if uri.startswith("gs://") and "retry_limit_seconds=" not in uri:
        options = f"{'&' if '?' in uri else '?'}retry_limit_seconds={_RETRY_SECONDS}"
    try:
        with HOME_LOCK:  # it keeps the paths of the user's credentials
            return fs.FileSystem.from_uri(uri + options)[0]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot open {uri}: {error}") from error


def _interruptibly(call: Callable[[str], fs.FileInfo], path: str) -> fs.FileInfo:
    """Arrow is deaf to Ctrl-C while it retries, so it does that in a thread that can be left."""
    answer: Future[fs.FileInfo] = Future()

    def ask() -> None:
        try:
            answer.set_result(call(path))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer.result()


class Location:
    """A local path, or an `s3://` or `gs://` URI whose query holds options for pyarrow.

    Operations raise `OSError`, as those of `pathlib` do.
    """

    def __init__(self, source: Source, content: bytes | None = None) -> None:
        """A file that carries its `content` can be read on any machine, under its own name."""
        self._content: bytes | None = source._content if isinstance(source, Location) else content
        self._text = str(source) if isinstance(source, Location) else os.fspath(source)
        self._uri = uri = _URI.fullmatch(self._text)
        if uri and uri["scheme"] not in ("s3", "gs"):
            raise InputError(
                f"{uri['scheme']}:// is not supported. Give a local path, s3:// or gs://."
            )
        if uri and ":" in uri["bucket"]:
            raise InputError(
                "Keys in a URI would show in logs. Set AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY instead."
            )
        if uri and not uri["bucket"]:
            raise InputError(f"{self._text} names no bucket.")

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Location({self._text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Location) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __reduce__(self) -> tuple[type, tuple[str, bytes | None]]:
        return Location, (self._text, self._content)

    def __truediv__(self, name: str) -> "Location":
        if not self._uri:
            return Location(Path(self._text) / name)
        folder = self._text[: self._uri.end("key")].rstrip("/")
        return Location(f"{folder}/{name}{self._uri['query'] or ''}")

    def beside(self, name: str) -> "Location":
        """Another file in the same folder."""
        if not self._uri:
            return Location(Path(self._text).with_name(name))
        folder = self._text[: self._uri.end("key")].rpartition("/")[0]
        return Location(f"{folder}/{name}{self._uri['query'] or ''}")

    @property
    def local(self) -> Path | None:
        """The path on this machine; None in an object store."""
        if not self._text.startswith("~"):
            return None if self._uri else Path(self._text)
        with HOME_LOCK:
            return Path(os.path.expanduser(self._text))  # noqa: PTH111

    @property
    def name(self) -> str:
        return self._path.rpartition("/")[2]

    @property
    def _path(self) -> str:
        if self._uri:
            return self._uri["bucket"].rpartition("@")[2] + self._uri["key"].rstrip("/")
        return Path(str(self.local)).absolute().as_posix()

    @property
    def _system(self) -> fs.FileSystem:
        if not (uri := self._uri):
            return fs.LocalFileSystem()
        return _store(f"{uri['scheme']}://{uri['bucket']}{uri['query'] or ''}")

    def _info(self) -> fs.FileInfo:
        if self._content is not None:
            return fs.FileInfo(self._text, fs.FileType.File, size=len(self._content))
        if not self._text.startswith("gs://"):
            return self._system.get_file_info(self._path)
        try:
            return _interruptibly(self._system.get_file_info, self._path)
        except OSError as error:
            raise OSError(
                "Google Cloud Storage failed. Check the network and your credentials: set "
                "GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`. "
                f"For a public bucket, write gs://anonymous@BUCKET.\n{error}"
            ) from error

    def exists(self) -> bool:
        return self._info().type != fs.FileType.NotFound

    def is_dir(self) -> bool:
        return self._info().type == fs.FileType.Directory

    def check_folder(self) -> None:
        """Raise `InputError` if a file stands where an output folder should go."""
        if self.exists() and not self.is_dir():
            raise InputError(f"{self} is a file. Give -o a folder.")

    def size(self) -> int:
        """In bytes; 0 for anything but a file."""
        return self._info().size or 0

    def open(self) -> Any:
        """A binary file to read in parts."""
        if self._content is not None:
            return io.BytesIO(self._content)
        return self.local.open("rb") if self.local else self._system.open_input_file(self._path)

    def read_bytes(self) -> bytes:
        if self._content is not None:
            return self._content
        if self.local:
            return self.local.read_bytes()
        size = self.size()
        with self._system.open_input_stream(self._path, compression=None) as download:
            return download.read(size)

    def write_bytes(self, content: Content, durable: bool = True) -> None:
        """Replace the file in one step, so that nobody sees part of it. Folders are made.

        Unless it is `durable`, this does not wait for the disk, and a power cut may damage it.
        """
        if not (path := self.local):  # an object appears only when its upload is complete
            self._send(lambda upload: upload.write(content))
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
        try:
            with partial.open("xb") as file:
                with suppress(OSError):  # a private file stays private
                    shutil.copymode(path, partial)
                file.write(content)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        finally:
            partial.unlink(missing_ok=True)

    def upload(self, file: BinaryIO) -> None:
        """Copy the rest of an open file to a bucket, without holding it in memory."""
        self._send(lambda upload: shutil.copyfileobj(file, upload, 1 << 23))

    def _send(self, write: Callable[[Any], object]) -> None:
        """An Arrow stream can't be aborted: if it is left, it commits what it has so far.

        So the upload runs in a thread, which no signal interrupts, and Ctrl-C waits for it.
        """

        def send() -> None:
            with self._system.open_output_stream(self._path, compression=None) as upload:
                write(upload)

        with ThreadPoolExecutor(1, "upload") as thread:
            thread.submit(send).result()

    def move(self, destination: "Location") -> None:
        """Put this file in the place of another on the same disk or in the same bucket."""
        self._system.move(self._path, destination._path)

    def list(self) -> builtins.list["Location"]:
        """What a folder holds, by name. A folder that does not exist holds nothing."""
        found = self._system.get_file_info(fs.FileSelector(self._path, allow_not_found=True))
        return [self / name for name in sorted(info.base_name for info in found)]

    def delete(self) -> None:
        """Remove a file, or a folder with all that it holds. It need not exist."""
        kind = self._info().type
        with suppress(FileNotFoundError):  # a folder in a bucket is gone with its last file
            if self.local and self.local.is_symlink():
                self.local.unlink()
            elif kind == fs.FileType.Directory:
                self._system.delete_dir(self._path)
            elif kind != fs.FileType.NotFound:
                self._system.delete_file(self._path)
