"""A recording's words, as plain data. Times are seconds from its start."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from voxmill import _native


@dataclass(frozen=True, slots=True, kw_only=True)
class Word:
    text: str  # with its punctuation
    start: float
    end: float
    confidence: float
    channel: int
    replaced: str | None = None  # what the model had written where this key term now stands
    speaker: str | None = None  # from diarize


@dataclass(frozen=True, slots=True, kw_only=True)
class Segment:
    """A sentence, or the part of one between long pauses or changes of speaker."""

    text: str
    start: float
    end: float
    channel: int
    speaker: str | None = None  # from diarize or channel_names
    words: list[Word] = field(default_factory=list, repr=False, hash=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class TranscriptWarning:
    """Something that may make the words incomplete, such as a file that ends early."""

    code: str
    message: str
    start: float | None = None
    end: float | None = None
    channel: int | None = None  # None if it concerns each of several


@dataclass(frozen=True, slots=True, kw_only=True)
class Transcript:
    text: str
    duration: float
    language: str | None
    model: str
    warnings: list[TranscriptWarning]
    words: list[Word] = field(repr=False)
    segments: list[Segment] = field(repr=False)
    srt: str = field(repr=False)
    vtt: str = field(repr=False)


def take_words(words: Iterator[Word], text: str) -> list[Word]:
    """The next words, as far as they spell the text."""
    taken: list[Word] = []
    left = len(text.replace(" ", ""))
    while left > 0:
        taken.append(next(words))
        left -= len(taken[-1].text.replace(" ", ""))
    return taken


def transcript_of(task: _native.Task) -> Transcript:
    row = json.loads(task.render("json"))
    words = [Word(text=word.pop("word"), **word) for word in row["words"]]
    untaken = iter(words)
    return Transcript(
        text=row["text"],
        duration=row["duration"],
        language=row["language"],
        model=row["model"],
        warnings=[TranscriptWarning(**warning) for warning in row["warnings"]],
        words=words,
        segments=[Segment(**segment, words=take_words(untaken, segment["text"])) for segment in row["segments"]],
        srt=task.render("srt").decode(errors="replace"),
        vtt=task.render("vtt").decode(errors="replace"),
    )
