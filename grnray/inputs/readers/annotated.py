"""AnnData objects and h5ad files, whose values are read only when and as far as needed."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnray.data.wording import quote, some
from grnray.errors import InputError
from grnray.inputs.readers import containers, folders, limits, source
from grnray.settings.data import DataSettings
from grnray.storage.location import Location

Opener = Callable[[], AbstractContextManager[Any]]


class Annotated(NamedTuple):
    """An AnnData whose values have not been read."""

    name: str
    obs: pd.DataFrame
    genes: list[str]
    open_values: Opener
    """Gives [cell, gene], which may be sliced."""
    extra: Callable[[str, str], Any]
    """An entry of `obsm` or `uns`, or None."""


def open_input(data: Any, settings: DataSettings) -> Annotated | source.Source:
    """An AnnData in any form, or else the loaded table."""
    if source.is_file(data):
        file = Location(data)
        inside = file.list() if _is_folder(file) else [file]
        if matrices := [one for one in inside if containers.MATRIX.fullmatch(one.name)]:
            if len(matrices) > 1:
                raise InputError(f"{file} holds several matrices. Name one, or join them as h5ad.")
            return _from_object(file.name, containers.from_folder(matrices[0]), settings)
        if inside != [file]:
            return folders.join_files(file)
        if _is_hdf5_file(file):
            return _from_file(file.name, file.open, settings)
    loaded = source.load(data, "expression table", settings.encoding)
    content = loaded.content
    if isinstance(content, bytes) and content.startswith(source.HDF5):
        return _from_file(loaded.name, lambda: io.BytesIO(content), settings)
    if hasattr(content, "obs_names") and hasattr(content, "var_names"):
        return _from_object(loaded.name, content, settings)
    return loaded


def to_frame(data: Annotated) -> pd.DataFrame:
    """All values, as [sample, gene]."""
    limits.check_shape(data.name, len(data.genes), len(data.obs))
    with data.open_values() as stored:
        values = stored.to_memory() if hasattr(stored, "to_memory") else stored
        values = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    return pd.DataFrame(values, data.obs.index.rename("sample"), data.genes, copy=False)


def _is_folder(file: Location) -> bool:
    with suppress(OSError):  # which `source.load` explains
        return file.is_dir()
    return False


def _is_hdf5_file(file: Location) -> bool:
    """A pipe has no size, and can be read only once."""
    with suppress(OSError):
        if file.size():
            with file.open() as opened:
                return bool(opened.read(len(source.HDF5)) == source.HDF5)
    return False


def _from_object(name: str, data: Any, settings: DataSettings) -> Annotated:
    places = {None: (data.X, data.var)} | {
        key: (data.layers[key], data.var) for key in data.layers if key
    }
    if data.raw is not None:
        places.setdefault("raw", (data.raw.X, data.raw.var))
    values, var = places.get(settings.layer, (None, None))
    if values is None:
        raise _no_layer(name, settings.layer, [key for key in places if key])
    genes = _genes(name, var, settings.gene_column)
    return Annotated(
        name,
        data.obs,
        genes,
        lambda: nullcontext(values),
        lambda part, key: getattr(data, part).get(key),
    )


def _genes(name: str, var: Any, column: str | None) -> list[str]:
    if column is not None and column not in var:
        raise InputError(
            f"{name} has no column {quote(column)} for --gene-column. Its genes have "
            f"{some(map(str, var), 12) or 'only their names'}."
        )
    given = var.index if column is None else var[column]
    return [
        own if pd.isna(one) or one == "" else str(one)
        for own, one in zip(var.index, given, strict=True)
    ]


def _from_file(name: str, open_file: Opener, settings: DataSettings) -> Annotated:
    """Only the parts in use, so that what another tool put beside them can't stand in the way."""
    import anndata
    import h5py

    layer = settings.layer

    @contextmanager
    def opened() -> Iterator[Any]:
        # anndata's error for an encoding that it doesn't know has no narrower public class.
        with source.decoding(name, "h5ad", Exception), open_file() as raw, h5py.File(raw) as file:
            yield file

    @contextmanager
    def open_values() -> Iterator[Any]:
        with opened() as file:
            values = file[places[layer]]
            yield anndata.io.sparse_dataset(values) if isinstance(values, h5py.Group) else values

    def extra(part: str, key: str) -> Any:
        with opened() as file:
            return _read(name, file[part][key]) if key in file.get(part, ()) else None

    with opened() as file:
        if "obs" not in file or "mod" in file:
            return _from_object(name, containers.from_hdf5(name, file), settings)
        if "encoding-type" not in file.attrs:  # from before anndata 0.8
            limits.check_bytes(name, containers.size(file))
            with warnings.catch_warnings(action="ignore"), open_file() as raw:
                return _from_object(name, anndata.read_h5ad(raw), settings)
        places: dict[str | None, str] = {None: "X", "raw": "raw/X"}
        places |= {key: f"layers/{key}" for key in file.get("layers", ())}
        places = {key: place for key, place in places.items() if place in file}
        if layer not in places:
            raise _no_layer(name, layer, [key for key in places if key])
        var = _read(name, file["raw/var" if places[layer] == "raw/X" else "var"])
        return Annotated(
            name,
            _read(name, file["obs"]),
            _genes(name, var, settings.gene_column),
            open_values,
            extra,
        )


def _read(name: str, element: Any) -> Any:
    from anndata.io import read_elem

    limits.check_bytes(name, containers.size(element))
    return read_elem(element)


def _no_layer(name: str, layer: str | None, layers: list[str]) -> InputError:
    return InputError(
        f"{name} has no {'X' if layer is None else f'layer {quote(layer)}'}. Choose among its "
        f"layers ({some(layers) or 'none'}) with --set data.layer=NAME."
    )
