"""A recording's words, as plain data. Times are seconds from its start."""

import json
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Segment:
    """A sentence, or the part of one between long pauses."""

    text: str
    start: float
    end: float
    channel: int
    speaker: str | None = None  # from channel_names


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


def transcript_of(task: _native.Task) -> Transcript:
    row = json.loads(task.render("json"))
    return Transcript(
        text=row["text"],
        duration=row["duration"],
        language=row["language"],
        model=row["model"],
        warnings=[TranscriptWarning(**warning) for warning in row["warnings"]],
        words=[Word(text=word.pop("word"), **word) for word in row["words"]],
        segments=[Segment(**segment) for segment in row["segments"]],
        srt=task.render("srt").decode(errors="replace"),
        vtt=task.render("vtt").decode(errors="replace"),
    )
