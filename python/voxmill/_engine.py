"""The engine, and the stream of results in order."""

import os
import sys
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Self, Unpack

import numpy as np

from voxmill import _native
from voxmill._audio import Audio, Samples, is_one_recording, plain_form
from voxmill._errors import BadTypeError, BadValueError, Error
from voxmill._options import Options, c_string, native_options, recording_options
from voxmill._samples import USUAL_RATE, checked_rate, doubts_rate, frames_of
from voxmill._transcript import Transcript, TranscriptWarning, transcript_of

Progress = Callable[[float, float | None], object]

LONG_SECONDS = 120  # of audio, from which a terminal shows progress
SIGNAL_SECONDS = 0.05  # Python handles Ctrl-C between waits

# What transcribe_many reads ahead, for each core. It fills the largest useful batch twice over.
ITEMS_AHEAD = 256
BYTES_AHEAD = 64 << 20
MOST_ITEMS_AHEAD = 16384


def show_progress(step: str, done_bytes: int, total_bytes: int) -> None:
    """A first use downloads gigabytes, which must not look like a hang."""
    if sys.stderr is not None and sys.stderr.isatty():
        share = f": {done_bytes / total_bytes:.0%}" if total_bytes else ""
        end = "\n" if 0 < total_bytes == done_bytes else ""
        print(f"\r\x1b[Kvoxmill: {step}{share}", end=end, file=sys.stderr, flush=True)


def show_seconds(done: float, total: float | None) -> None:
    if (total or done) >= LONG_SECONDS:
        show_progress("transcribing", round(done), round(total or 0))


@dataclass(frozen=True)
class Submission:
    task: _native.Task
    size: int = 0  # the bytes that the task holds
    assumes_rate: bool = False

    def wait(self, progress: Progress | None = None) -> Transcript:
        told = (0.0, 0.0)
        has_ended = False
        try:
            while not has_ended:
                has_ended = self.task.has_ended(SIGNAL_SECONDS)
                if progress is not None and (now := self.task.progress()) != told:
                    told = now
                    progress(now[0], now[1] or None)
            transcript = transcript_of(self.task)
        finally:
            self.task.close()
        if self.assumes_rate and doubts_rate(transcript):
            message = f"the array was taken to be at {USUAL_RATE} Hz, and its words are doubtful; give its sample_rate="
            transcript.warnings.append(TranscriptWarning(code="assumed_rate", message=message))
            warnings.warn(message, stacklevel=3)
        return transcript


class Backlog:
    """The items of one stream that have been read and not yet given back."""

    def __init__(self) -> None:
        self._items: deque[Submission | Error] = deque()
        self._bytes = 0
        self._cores = len(os.sched_getaffinity(0))

    def __len__(self) -> int:
        return len(self._items)

    def add(self, item: Submission | Error) -> None:
        self._items.append(item)
        self._bytes += 0 if isinstance(item, Error) else item.size

    def is_full(self) -> bool:
        return len(self) >= min(ITEMS_AHEAD * self._cores, MOST_ITEMS_AHEAD) or self._bytes >= BYTES_AHEAD * self._cores

    def has_result(self) -> bool:
        return bool(self) and (isinstance(first := self._items[0], Error) or first.task.has_ended(0))

    def take(self) -> Transcript | Error:
        if isinstance(item := self._items.popleft(), Error):
            return item
        self._bytes -= item.size
        try:
            return item.wait()
        except Error as error:
            return error

    def cancel(self) -> None:
        self._items.clear()  # a task that nothing refers to is closed


class Engine:
    """A model and the threads that run it. Any thread may use it, and all their recordings share its batches.

    `model` is a Hub name or a short one such as "base", a checkpoint folder or a compiled file. A first use downloads
    and compiles it. The other arguments are the command's flags of those names, whose defaults suit the machine.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        device: str | None = None,
        precision: str | None = None,
        replicas: int | None = None,
        threads: int | None = None,
        batch_size: int | None = None,
        speaker_model: str | os.PathLike[str] | None = None,
        name_model: str | os.PathLike[str] | None = None,
    ) -> None:
        options = native_options(
            {
                "device": device,
                "precision": precision,
                "replicas": replicas,
                "threads": threads,
                "batch_size": batch_size,
                "speaker_model": speaker_model,
                "name_model": name_model,
            }
        )
        name = None if model is None else c_string("the model", model, os.fsencode)
        self._native = _native.open_engine(name, options, show_progress)
        self._close = weakref.finalize(self, self._native.close)

    def transcribe(
        self, audio: Audio, *, progress: Progress | None = show_seconds, **options: Unpack[Options]
    ) -> Transcript:
        """Takes a path, a file or its bytes, an array at `sample_rate` (16,000 unless given), or an array with a rate.

        `progress` is called with the seconds done, and the total or None. By default a terminal shows them.
        """
        return self._submit(audio, recording_options(options), options.get("sample_rate")).wait(progress)

    def transcribe_many(
        self, recordings: Iterable[Audio], **options: Unpack[Options]
    ) -> Generator[Transcript | Error, None, None]:
        """Gives one result for each recording, in order: its Transcript, or the Error that transcribe would raise."""
        if is_one_recording(recordings):
            raise BadTypeError("transcribe_many takes a list or an iterator of recordings; give one to transcribe")
        shared = recording_options(options)
        self._submit(b"", shared, None)  # options that the model refuses are raised now, and not for every item
        return self._stream(iter(recordings), shared, options.get("sample_rate"))

    def close(self) -> None:
        """Cancels what is unfinished, and frees the model."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _submit(self, audio: Audio, options: _native.Options, rate: int | None) -> Submission:
        plain = plain_form(audio)
        if isinstance(plain, bytes):
            return Submission(self._native.submit_bytes(np.frombuffer(plain, np.uint8), options), len(plain))
        if not isinstance(plain, Samples):
            return Submission(self._native.submit_file(c_string("the path", plain, os.fsencode), options))
        frames = frames_of(plain.array)
        rate = rate if plain.rate is None else plain.rate
        task = self._native.submit_samples(frames, checked_rate(USUAL_RATE if rate is None else rate), options)
        return Submission(task, frames.nbytes, rate is None and bool(frames.any()))

    def _stream(
        self, recordings: Iterator[Audio], options: _native.Options, rate: int | None
    ) -> Generator[Transcript | Error, None, None]:
        backlog = Backlog()
        try:
            while True:
                try:
                    audio = next(recordings)
                except Exception as ending:
                    # Even if the source has failed, what it gave before is not lost.
                    while backlog:
                        yield backlog.take()
                    if isinstance(ending, StopIteration):
                        return
                    raise
                if not self._close.alive:
                    raise BadValueError("the engine is closed")
                try:
                    backlog.add(self._submit(audio, options, rate))
                except Error as error:
                    backlog.add(error.with_traceback(None))  # whose frames would keep the audio
                while backlog.is_full() or backlog.has_result():
                    yield backlog.take()
        finally:
            backlog.cancel()
