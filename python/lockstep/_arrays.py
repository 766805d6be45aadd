"""Tables in Zarr and HDF5: a group with one array a column. See docs/python.md."""

import importlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lockstep._calls import InputError

_FORMAT = 1
_EPOCH_MILLIS = "milliseconds since 1970-01-01T00:00:00Z"
_HDF5_SUFFIXES = (".h5", ".hdf5", ".hdf")


def missing(package: str, extra: str) -> ImportError:
    return ImportError(
        f"this needs {package}; pip install {package}, or Lockstep with its extra [{extra}]"
    )


def need(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise missing(module.partition(".")[0], extra) from error


def is_array_file(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".zarr", *_HDF5_SUFFIXES)


def _is_zarr(path: Path) -> bool:
    return path.suffix.lower() == ".zarr"


@contextmanager
def _group(path: Path, mode: str) -> Iterator[Any]:
    if _is_zarr(path):
        yield need("zarr", "zarr").open_group(path, mode=mode)
    else:
        with need("h5py", "hdf5").File(path, mode) as file:
            yield file


@contextmanager
def replacing(path: Path, kind: str) -> Iterator[Path]:
    """Gives a place to write to, which takes the place of `path` once all is written."""
    if path.is_dir() and not _is_zarr(path):
        raise InputError(f"{path} is a folder; choose another name")
    if is_array_file(path) and path.exists() and not _holds_only(path, kind):
        raise InputError(f"{path} holds what Lockstep did not write as {kind}; choose another name")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}")
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        yield scratch / path.name
        if path.is_dir():
            path.rename(scratch / "replaced")
        (scratch / path.name).replace(path)
    finally:
        if (scratch / "replaced").exists() and not path.exists():
            (scratch / "replaced").rename(path)
        shutil.rmtree(scratch)


def _holds_only(path: Path, kind: str) -> bool:
    try:
        with _group(path, "r") as group:
            own = {_array_name(name) for name in group.attrs.get("columns", [])}
            return bool(group.attrs.get("lockstep_kind") == kind and set(group) <= own)
    except (OSError, ValueError):
        return False


def _array_name(column: str) -> str:
    """A slash, as in an objective's formula, would open a subgroup."""
    return column.replace("%", "%25").replace("/", "%2F")


def _write_column(group: Any, is_zarr: bool, name: str, column: "pd.Series[Any]") -> None:
    is_time = column.dtype.kind == "M"
    values: Any
    if is_time:
        values = pd.DatetimeIndex(column).to_numpy("datetime64[ms]").astype(np.int64)
    elif column.dtype.kind in "iufb":
        values = column.to_numpy()
    else:
        values = column.fillna("").astype(str).to_numpy(object)
    if is_zarr:
        kind = str if values.dtype == object else values.dtype
        array = group.create_array(name, shape=values.shape, dtype=kind, dimension_names=["row"])
        array[:] = values
    else:
        kind = need("h5py", "hdf5").string_dtype() if values.dtype == object else values.dtype
        array = group.create_dataset(name, data=values, dtype=kind, compression="gzip")
    if is_time:
        array.attrs["units"] = _EPOCH_MILLIS


def write(frame: pd.DataFrame, path: Path, kind: str) -> None:
    with _group(path, "w") as group:
        group.attrs["lockstep_format"] = _FORMAT
        group.attrs["lockstep_kind"] = kind
        group.attrs["columns"] = [str(name) for name in frame.columns]
        group.attrs.update({key: frame.attrs[key] for key in ("pair",) if key in frame.attrs})
        for name, column in frame.items():
            _write_column(group, _is_zarr(path), _array_name(str(name)), column)


def _text(attribute: object) -> str:
    return attribute.decode() if isinstance(attribute, bytes) else str(attribute)


def _read_column(array: Any) -> Any:
    values = array.asstr()[:] if array.dtype == object and hasattr(array, "asstr") else array[:]
    unit, since, origin = _text(array.attrs.get("units", "")).partition(" since ")
    if since:
        return pd.Timestamp(origin) + pd.to_timedelta(values, unit=unit)  # type: ignore[call-overload]
    return values.astype(object) if values.dtype.kind == "T" else values


def read(path: str | Path) -> pd.DataFrame:
    try:
        with _group(Path(path), "r") as group:
            if group.attrs.get("lockstep_format", _FORMAT) > _FORMAT:
                raise InputError(f"{path} is of a later format; use a newer Lockstep")
            flat = [name for name in group if getattr(group[name], "ndim", 0) == 1]
            stored = {str(name): _array_name(name) for name in group.attrs.get("columns", [])}
            names = stored or {name: name for name in flat}
            if not names:
                raise InputError(
                    f"{path} has no columns at its top; read it with what wrote it, "
                    "such as pandas.read_hdf, and pass the frame"
                )
            frame = pd.DataFrame({name: _read_column(group[key]) for name, key in names.items()})
            if "pair" in group.attrs:
                frame.attrs["pair"] = _text(group.attrs["pair"])
            return frame
    except InputError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{path}: cannot be read ({error})") from None
