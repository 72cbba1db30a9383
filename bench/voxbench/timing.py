"""One engine's timed pass over a manifest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    texts: list[str]
    audio_seconds: float
    seconds: float
    peak_mb: float

    @property
    def speed(self) -> float:
        """RTFx: seconds of audio for each second of wall time."""
        return self.audio_seconds / self.seconds
