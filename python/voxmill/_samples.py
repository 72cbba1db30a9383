"""Checks an array of samples, which has no header to say what it holds."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxmill._errors import BadTypeError, BadValueError
from voxmill._transcript import Transcript

USUAL_RATE = 16000
MOST_CHANNELS = 64
LOUDEST = 100  # far above any overload, and far below integers that were cast without scaling


def frames_of(samples: NDArray[Any]) -> NDArray[np.float32]:
    is_int16 = samples.dtype.kind == "i" and samples.dtype.itemsize == 2
    if not is_int16 and samples.dtype.kind != "f":
        raise BadTypeError(f"samples must be floats from -1 to 1, or int16, not {samples.dtype}")
    frames = samples.reshape(-1, 1) if samples.ndim == 1 else samples
    if frames.ndim != 2 or not 1 <= frames.shape[1] <= MOST_CHANNELS:
        hint = "; transpose it if its channels come first" if frames.ndim == 2 else ""
        raise BadValueError(f"samples must have the shape (frames,) or (frames, channels), not {samples.shape}{hint}")
    if is_int16:
        scaled: NDArray[np.float32] = np.multiply(frames, 1 / 32768, dtype=np.float32, order="C")
        return scaled
    peak = np.maximum(frames.max(initial=0), -frames.min(initial=0))
    if not peak <= LOUDEST:
        raise BadValueError(f"float samples must be from -1 to 1, but these reach {peak:g}")
    return np.ascontiguousarray(frames, dtype=np.float32)


def checked_rate(rate: Any) -> int:
    if isinstance(rate, Real) and 0 < float(rate) < 2**31 and float(rate).is_integer():
        return int(float(rate))
    raise BadValueError(f"the sample rate must be a whole number of hertz, such as 16000, not {rate!r:.40}")


def doubts_rate(transcript: Transcript) -> bool:
    """Speech at another rate than the one assumed gives few words, unsure ones, or ones at no human pace."""
    words = transcript.words
    if len(words) < 2 or sum(word.confidence for word in words) < 0.75 * len(words):
        return True
    pace = sum(len(word.text.encode()) for word in words) / max(sum(word.end - word.start for word in words), 0.01)
    return not 10 <= pace <= 30 or any(each.code == "unknown_language" for each in transcript.warnings)
