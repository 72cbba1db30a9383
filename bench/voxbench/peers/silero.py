"""Silero VAD in front of a peer, through faster-whisper's port of its maker's code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

PIECE_SECONDS = 30


@dataclass(frozen=True)
class Silero:
    threshold: float
    least_silence: float  # in seconds, as is the padding
    padding: float

    @classmethod
    def parse(cls, text: str) -> "Silero":
        return cls(*map(float, text.split("/")))

    def __str__(self) -> str:
        return f"Silero {self.threshold}/{self.least_silence}/{self.padding}"

    def pieces(self, samples: Any) -> Sequence[Any]:
        """The speech, joined into pieces that fit a window. A model does worse on single turns."""
        from faster_whisper.vad import VadOptions, collect_chunks, get_speech_timestamps

        options = VadOptions(
            threshold=self.threshold,
            min_silence_duration_ms=round(1000 * self.least_silence),
            speech_pad_ms=round(1000 * self.padding),
            max_speech_duration_s=PIECE_SECONDS,
        )
        pieces, _ = collect_chunks(samples, get_speech_timestamps(samples, options), max_duration=PIECE_SECONDS)
        return [piece for piece in pieces if len(piece) >= 1600]


# The first is its maker's.
SILERO_SETTINGS = (Silero(0.5, 0.1, 0.03), Silero(0.5, 0.2, 0.1), Silero(0.3, 0.2, 0.1), Silero(0.5, 0.4, 0.2))
