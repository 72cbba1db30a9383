"""Speech from espeak-ng, whose words and times are known."""

import math
import random
import subprocess
import wave
from array import array

import pytest

from voxbench.manifest import Clip
from voxbench.scoring import ANY_LANGUAGE

RATE = 16000
TIME_TOLERANCE = 0.3

GREETING = "Good morning and thank you for calling."
QUESTION = "I would like to open a new account."
ANSWER = "We can send the information to you tomorrow."
STORY = [
    "The children walked to the river early in the morning.",
    "Their mother was waiting for them under the old bridge.",
    "She had a basket of apples and a bottle of cold water.",
    "After breakfast they followed the road into the forest.",
    "Nobody remembered to close the window in the kitchen.",
    "The weather changed quickly during the afternoon.",
    "A farmer offered to take them back to the village.",
    "They arrived just before the beginning of the storm.",
    "Everyone was happy to sit beside the fire again.",
    "Their father told a story about a famous mountain.",
    "The youngest girl asked many difficult questions.",
    "It was almost midnight when the music finally stopped.",
]


class Recording:
    """Phrases and pauses laid end to end."""

    def __init__(self, path):
        self.path = path
        self.samples = array("h")
        self.phrases = []

    @property
    def duration(self):
        return len(self.samples) / RATE

    @property
    def text(self):
        return " ".join(text for text, _, _ in self.phrases)

    def say(self, text, voice="en-us", effect="anull"):
        speech = subprocess.check_output(["espeak-ng", "-v", voice, "-s", "150", "--stdout", text])
        convert = ["ffmpeg", "-v", "error", "-i", "-", "-af", effect, "-ar", str(RATE), "-f", "s16le", "-"]
        start = self.duration
        self.samples.frombytes(subprocess.check_output(convert, input=speech))
        self.phrases.append((text, start, self.duration))

    def pause(self, seconds):
        self.samples.frombytes(bytes(2 * round(seconds * RATE)))

    def play_tune(self, seconds):
        """Plucked notes, each with its overtones and a fifth."""
        notes = random.Random(0)
        partials = [(1, 4000), (1.5, 2000), (2, 2000), (3, 1500), (4, 1000)]
        for _ in range(4 * seconds):
            step = 2 * math.pi * 220 * 2 ** (notes.choice([0, 2, 4, 7, 9, 12]) / 12) / RATE
            waves = (sum(level * math.sin(ratio * step * at) for ratio, level in partials) for at in range(RATE // 4))
            self.samples.extend(round(wave * math.exp(-at / 1500)) for at, wave in enumerate(waves))

    def ring(self, seconds):
        step = 2 * math.pi / RATE
        for _ in range(seconds // 6):
            self.samples.extend(
                round(3000 * (math.sin(440 * step * at) + math.sin(480 * step * at))) for at in range(2 * RATE)
            )
            self.pause(4)

    def hiss(self, seconds):
        noise = random.Random(0)
        self.samples.extend(noise.randint(-30, 30) for _ in range(seconds * RATE))

    def add_noise(self, amplitude):
        noise = random.Random(0)
        self.samples = array("h", (sample + round(noise.uniform(-amplitude, amplitude)) for sample in self.samples))

    def save(self):
        with wave.open(str(self.path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(self.samples.tobytes())
        return self.path

    def transcribe(self, voxmill, *flags):
        return voxmill.transcribe([Clip(self.save(), {})], *flags).rows[0]


def plain_words(text):
    return ANY_LANGUAGE(text).split()


def assert_times_are_ordered(row):
    times = [time for word in row["words"] for time in (word["start"], word["end"])]
    assert [0, *times, row["duration"]] == sorted([0, *times, row["duration"]])


def assert_each_phrase_is_in_its_place(row, recording):
    assert plain_words(row["text"]) == plain_words(recording.text)
    assert row["duration"] == pytest.approx(recording.duration, abs=0.001)
    assert_times_are_ordered(row)
    for text, start, end in recording.phrases:
        inside = [
            word["word"]
            for word in row["words"]
            if start - TIME_TOLERANCE <= word["start"] and word["end"] <= end + TIME_TOLERANCE
        ]
        assert plain_words(" ".join(inside)) == plain_words(text)
