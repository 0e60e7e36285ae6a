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
from grnray.inputs.readers import limits, source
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
    obsm: Callable[[str], Any]
    """None for an unknown key."""


def open_input(data: Any, settings: DataSettings) -> Annotated | source.Source:
    """An AnnData in any form, or else the loaded table."""
    if _is_hdf5_file(data):
        file = Location(data)
        return _from_file(file.name, file.open, settings.layer)
    loaded = source.load(data, "expression table", settings.encoding)
    content = loaded.content
    if isinstance(content, bytes) and content.startswith(source.HDF5):
        return _from_file(loaded.name, lambda: io.BytesIO(content), settings.layer)
    if hasattr(content, "obs_names") and hasattr(content, "var_names"):
        return _from_object(loaded.name, content, settings.layer)
    return loaded


def to_frame(data: Annotated) -> pd.DataFrame:
    """All values, as [sample, gene]."""
    limits.check_shape(data.name, len(data.genes), len(data.obs))
    with data.open_values() as stored:
        values = stored.to_memory() if hasattr(stored, "to_memory") else stored
        values = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    return pd.DataFrame(values, data.obs.index.rename("sample"), data.genes, copy=False)


def _is_hdf5_file(data: Any) -> bool:
    """A pipe has no size, and can be read only once. `source.load` explains any error."""
    with suppress(OSError):
        if source.is_file(data) and Location(data).size():
            with Location(data).open() as file:
                return bool(file.read(len(source.HDF5)) == source.HDF5)
    return False


def _from_object(name: str, data: Any, layer: str | None) -> Annotated:
    layers = [*filter(None, data.layers), *["raw"] * (data.raw is not None)]
    if layer is None:
        values, genes = data.X, data.var_names
    elif layer in data.layers:
        values, genes = data.layers[layer], data.var_names
    else:
        values, genes = (data.raw.X, data.raw.var_names) if layer in layers else (None, None)
    if values is None:
        raise _no_layer(name, layer, layers)
    return Annotated(name, data.obs, list(genes), lambda: nullcontext(values), data.obsm.get)


def _from_file(name: str, open_file: Opener, layer: str | None) -> Annotated:
    """Only the parts in use, so that what another tool put beside them can't stand in the way."""
    import anndata
    import h5py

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

    def obsm(key: str) -> Any:
        with opened() as file:
            return _read(name, file["obsm"][key]) if key in file.get("obsm", ()) else None

    with opened() as file:
        if "encoding-type" not in file.attrs:  # from before anndata 0.8
            limits.check_bytes(name, _size(file))
            with warnings.catch_warnings(action="ignore"), open_file() as raw:
                return _from_object(name, anndata.read_h5ad(raw), layer)
        places: dict[str | None, str] = {None: "X", "raw": "raw/X"}
        places |= {key: f"layers/{key}" for key in file.get("layers", ())}
        places = {key: place for key, place in places.items() if place in file}
        if layer not in places:
            raise _no_layer(name, layer, [key for key in places if key])
        var = _read(name, file["raw/var" if places[layer] == "raw/X" else "var"])
        return Annotated(name, _read(name, file["obs"]), list(var.index), open_values, obsm)


def _read(name: str, element: Any) -> Any:
    from anndata.io import read_elem

    limits.check_bytes(name, _size(element))
    return read_elem(element)


def _size(element: Any) -> int:
    """The bytes of an HDF5 data set or group, once it is decompressed."""
    return element.nbytes if hasattr(element, "nbytes") else sum(map(_size, element.values()))


def _no_layer(name: str, layer: str | None, layers: list[str]) -> InputError:
    return InputError(
        f"{name} has no {'X' if layer is None else f'layer {quote(layer)}'}. Choose among its "
        f"layers ({some(layers) or 'none'}) with --set data.layer=NAME."
    )
