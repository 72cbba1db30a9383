"""The forms in which callers hold audio, brought down to three."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from voxmill._errors import BadTypeError, error_of

Array = NDArray[Any]
Audio = (
    str
    | os.PathLike[str]
    | bytes
    | bytearray
    | memoryview
    | IO[bytes]
    | Array
    | tuple[Array, int]
    | tuple[int, Array]
    | Mapping[str, Any]
)


@dataclass(frozen=True)
class Samples:
    array: Array
    rate: Any  # None if the audio did not bring one


def is_one_recording(value: Any) -> bool:
    """Of those that can also be iterated."""
    kinds = (str, bytes, bytearray, memoryview, os.PathLike, np.ndarray, Mapping)
    return isinstance(value, kinds) or (hasattr(value, "read") and not isinstance(value, io.TextIOBase))


def content_of(file: IO[bytes]) -> bytes:
    if isinstance(file, io.TextIOBase):
        raise BadTypeError("a file must be opened for bytes, as by open(path, 'rb')")
    try:
        content = file.read()
        # One that has just been written stands at its end.
        if not content and getattr(file, "seekable", bool)():
            file.seek(0)
            content = file.read()
    except (OSError, ValueError) as error:
        raise error_of("unreadable", f"the file cannot be read: {error}") from error
    return content


def from_hugging_face(audio: Any) -> Any:
    """A value of an Audio column, decoded or not. Its channels come first."""
    for key in ("array", "raw"):
        if not isinstance(audio, Mapping) or audio.get(key) is not None:
            array = np.asarray(audio[key])
            rate = audio.get("sampling_rate") if isinstance(audio, Mapping) else audio["sampling_rate"]
            return Samples(array.T if array.ndim == 2 and array.shape[0] < array.shape[1] else array, rate)
    for key in ("bytes", "path"):
        if audio.get(key) is not None:
            return audio[key]
    raise BadTypeError("a dictionary of audio needs array and sampling_rate, bytes or path")


def plain_form(audio: Any) -> str | os.PathLike[str] | bytes | Samples:
    if isinstance(audio, Mapping) or hasattr(audio, "get_all_samples"):
        audio = from_hugging_face(audio)
    if isinstance(audio, str | os.PathLike | Samples):
        return audio
    if isinstance(audio, bytes | bytearray | memoryview):
        return bytes(audio)
    if isinstance(audio, np.ndarray):
        return Samples(audio, None)
    if isinstance(audio, tuple) and len(audio) == 2:
        for array, rate in (audio, audio[::-1]):
            if isinstance(array, np.ndarray):
                return Samples(array, rate)
    if hasattr(audio, "read"):
        return content_of(audio)
    raise BadTypeError(
        "audio must be a path, bytes, an array, (array, rate), an open file or a dictionary of Hugging Face's, "
        f"not {type(audio).__name__}"
    )
