"""Recordings that are joined from clips, pauses and music, so that their words and times are known."""

import subprocess
import wave
from dataclasses import dataclass, field
from pathlib import Path

from voxbench.manifest import Clip

BYTES_PER_SECOND = 32000
HOLD_MUSIC = Path("/usr/share/asterisk/moh")


def ffmpeg(*arguments: str | Path) -> bytes:
    return subprocess.check_output(["ffmpeg", "-v", "error", "-nostdin", "-y", *arguments])


def samples_of(path: Path, effect: str = "anull") -> bytes:
    return ffmpeg("-i", path, "-af", effect, "-ac", "1", "-ar", "16000", "-f", "s16le", "-")


def music(piece: int, seconds: float) -> bytes:
    return samples_of(sorted(HOLD_MUSIC.glob("*.wav"))[piece], f"atrim=5:{5 + seconds}")


def silence(seconds: float) -> bytes:
    return bytes(2 * round(seconds * BYTES_PER_SECOND / 2))


@dataclass
class Montage:
    samples: bytearray = field(default_factory=bytearray)
    speech: list[tuple[Clip, float, float]] = field(default_factory=list)  # with its start and end

    @property
    def seconds(self) -> float:
        return len(self.samples) / BYTES_PER_SECOND

    def add(self, *parts: Clip | bytes, effect: str = "anull") -> "Montage":
        for part in parts:
            start = self.seconds
            self.samples += samples_of(part.path, effect) if isinstance(part, Clip) else part
            if isinstance(part, Clip):
                self.speech.append((part, start, self.seconds))
        return self

    def save(self, path: Path, repeats: int = 1) -> Clip:
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            for _ in range(repeats):
                file.writeframes(self.samples)
        return Clip(path, {"text": " ".join([clip.text for clip, _, _ in self.speech] * repeats)})
