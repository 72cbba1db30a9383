"""Manifests: one JSON object a line, each naming a recording."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voxbench import BenchError

Row = dict[str, Any]


@dataclass(frozen=True)
class Clip:
    path: Path
    row: Row

    @property
    def text(self) -> str:
        return str(self.row.get("text") or "")

    @property
    def duration(self) -> float:
        if not isinstance(seconds := self.row.get("duration"), int | float):
            raise BenchError(f"{self.path}: its manifest row has no duration in seconds")
        return seconds

    @property
    def sides(self) -> list["Clip"]:
        """One for each channel, with the text of its segments."""
        segments = self.row.get("segments", [])
        if not segments or not all("channel" in segment for segment in segments):
            raise BenchError(f"{self.path}: its manifest row needs segments, each with a channel and a text")
        channels = range(max(segment["channel"] for segment in segments) + 1)
        texts = (" ".join(each["text"] for each in segments if each["channel"] == channel) for channel in channels)
        return [Clip(self.path, self.row | {"text": text}) for text in texts]


def read_manifest(manifest: Path) -> list[Clip]:
    try:
        lines = manifest.read_bytes().splitlines()
    except OSError as error:
        raise BenchError(f"{manifest}: {error.strerror}") from error
    clips = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            clips.append(Clip((manifest.parent / row["audio_filepath"]).absolute(), row))
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(f"{manifest}:{number}: not a JSON object with an audio_filepath") from error
    if not clips:
        raise BenchError(f"{manifest}: no rows")
    return clips


def read_set(corpus: Path, name: str) -> list[Clip]:
    return read_manifest(corpus / name / "manifest.jsonl")


def write_manifest(manifest: Path, clips: Iterable[Clip]) -> None:
    """Keeps only the keys that say what to decode."""
    with manifest.open("w") as file:
        for clip in clips:
            span = {key: clip.row[key] for key in ("offset", "duration") if key in clip.row}
            print(json.dumps({"audio_filepath": str(clip.path), **span}), file=file)
