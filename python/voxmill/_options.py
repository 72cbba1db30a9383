"""Keyword arguments as the C API's options."""

import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, TypedDict

from voxmill import _native
from voxmill._errors import BadTypeError, BadValueError


class Options(TypedDict, total=False):
    """For a recording. Each is the command's flag of that name, and None leaves its default."""

    language: str | None
    translate: bool | None
    prompt: str | None
    beam_size: int | None
    keyterms: Iterable[str] | None
    replace: Mapping[str, str] | None
    numerals: bool | None
    dictation: bool | None
    redact: str | Iterable[str] | None
    multichannel: bool | None
    channel_names: Iterable[str] | None
    track: int | None
    encoding: str | None
    sample_rate: int | None
    channels: int | None
    diarize: bool | None
    speakers: int | str | tuple[int, int] | None


LIST_ITEMS = {"keyterms": "keyterm", "channel_names": "channel_name", "redact": "redact"}


def c_string(name: str, value: Any, encode: Callable[[Any], bytes] = str.encode) -> bytes:
    try:
        encoded = encode(value)
    except TypeError:
        raise BadTypeError(f"{name} cannot be of type {type(value).__name__}") from None
    except UnicodeError:
        raise BadValueError(f"{name} is not valid Unicode") from None
    if b"\0" in encoded:
        raise BadValueError(f"{name} has a null character")
    return encoded


def native_options(values: Mapping[str, Any]) -> _native.Options:
    options = _native.open_options()
    for name, value in values.items():
        if value is None:
            continue
        if name == "replace":
            if not isinstance(value, Mapping):
                raise BadTypeError("replace takes a dictionary from phrases to their replacements")
            for phrase, replacement in value.items():
                options.add_replacement(c_string(name, phrase), c_string(name, replacement))
        elif name in LIST_ITEMS and not (name == "redact" and isinstance(value, str)):
            if isinstance(value, str) or not isinstance(value, Iterable):
                raise BadTypeError(f"{name} takes a list of texts, not one {type(value).__name__}")
            for item in value:
                options.set(LIST_ITEMS[name], c_string(name, item))
        elif name == "speakers" and isinstance(value, tuple | list):
            options.set(name, c_string(name, "-".join(map(str, value))))
        elif name.endswith("_model"):
            options.set(name, c_string(name, value, os.fsencode))
        else:
            options.set(name, c_string(name, str(value) if isinstance(value, Integral) else value))
    return options


def recording_options(values: Options) -> _native.Options:
    if unknown := values.keys() - Options.__optional_keys__:
        raise BadTypeError(f"there is no option {min(unknown)!r}; choose from {', '.join(Options.__annotations__)}")
    # Without an encoding, the rate is that of arrays, since a file states its own.
    return native_options(values if values.get("encoding") else {**values, "sample_rate": None})
