"""The model file: flat arrays and a JSON header in safetensors, with a version and a checksum."""

import json
import os
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from lmseg.compiled import Array, record
from lmseg.errors import ModelError
from lmseg.files import PathLike, write_whole

FORMAT_VERSION = 1
_CACHE_LINE = 64


def _checksum(header: str, arrays: Mapping[str, Array]) -> int:
    checksum = zlib.crc32(header.encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.reshape(-1).data, checksum)
    return checksum


def write(path: PathLike, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """An array of records is stored as bytes, with its fields in the header."""
    records = {
        name: {field: array.dtype[field].str for field in array.dtype.names}
        for name, array in arrays.items()
        if array.dtype.names
    }
    plain = {**arrays, **{name: arrays[name].view(np.uint8) for name in records}}
    text = json.dumps({**header, "records": records})
    checksum = str(_checksum(text, plain))
    metadata = {"lmseg_format": str(FORMAT_VERSION), "header": text, "checksum": checksum}
    with write_whole(path) as stream:
        stream.write(safetensors.numpy.save(plain, metadata))


def _check_version(name: str, metadata: Mapping[str, str]) -> None:
    version = metadata.get("lmseg_format", "")
    if not version.isdecimal():
        raise ModelError(f"{name}: not an lmseg model")
    if int(version) != FORMAT_VERSION:
        raise ModelError(
            f"{name}: the model has format {version}, and this lmseg reads format"
            f" {FORMAT_VERSION}; a newer lmseg may open it"
        )


def _arrays_in_one_block(file: Any, size: int) -> dict[str, Array]:
    """One large block gets huge pages, and rows that start on cache lines. Both speed lookups."""
    arrays, names = {}, file.keys()
    block = np.empty(size + _CACHE_LINE * (len(names) + 1), np.uint8)
    start = 0
    for name in names:
        array = file.get_tensor(name)
        start += -(block.ctypes.data + start) % _CACHE_LINE
        arrays[name] = np.ndarray(array.shape, array.dtype, block, start)
        arrays[name][...] = array
        start += array.nbytes
    return arrays


def read(name: str) -> tuple[dict[str, Any], dict[str, Array], int]:
    """Return the header, arrays and checksum. Kernels trust a model, so it is checked whole."""
    if not os.path.isfile(name):
        raise ModelError(f"{name}: no such model file")
    try:
        with safetensors.safe_open(name, "numpy") as file:
            metadata = file.metadata() or {}
            _check_version(name, metadata)
            arrays = _arrays_in_one_block(file, os.path.getsize(name))
    except (safetensors.SafetensorError, OSError, TypeError) as error:
        raise ModelError(f"{name}: not an lmseg model, or a truncated one ({error})") from None
    checksum = _checksum(metadata.get("header", ""), arrays)
    if metadata.get("checksum") != str(checksum):
        raise ModelError(f"{name}: the model is damaged: its checksum does not match")
    header = json.loads(metadata["header"])
    for key, fields in header.pop("records").items():
        arrays[key] = arrays[key].view(record(**fields))
    return header, arrays, checksum
