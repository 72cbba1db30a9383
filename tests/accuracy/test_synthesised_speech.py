"""The default model on speech from espeak-ng, whose words and times are known. These tests need no corpus."""

import platform
import random
import subprocess
import wave
from array import array

import pytest

from voxbench.manifest import Clip
from voxbench.scoring import ANY_LANGUAGE, word_error_rate

pytestmark = pytest.mark.real_model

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

    def add_noise(self, amplitude):
        noise = random.Random(0)
        self.samples = array("h", (sample + round(noise.uniform(-amplitude, amplitude)) for sample in self.samples))

    def transcribe(self, voxmill, *flags):
        with wave.open(str(self.path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(self.samples.tobytes())
        return voxmill.transcribe([Clip(self.path, {})], *flags).rows[0]


@pytest.fixture
def recording(tmp_path):
    return Recording(tmp_path / "speech.wav")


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


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_gives_the_words_with_their_times(voxmill, recording, precision):
    recording.say(GREETING)
    recording.pause(1)
    recording.say(QUESTION)
    row = recording.transcribe(voxmill, "--precision", precision)
    assert_each_phrase_is_in_its_place(row, recording)
    confidences = [word["confidence"] for word in row["words"]]
    assert 0 < min(confidences) < max(confidences) <= 1


@pytest.mark.parametrize("instruction_set", ["portable", "avx2"] if platform.machine() == "x86_64" else ["portable"])
def test_older_processors_give_the_words(voxmill, recording, monkeypatch, instruction_set):
    monkeypatch.setenv("VOXMILL_ISA", instruction_set)
    recording.say(QUESTION)
    assert_each_phrase_is_in_its_place(recording.transcribe(voxmill), recording)


@pytest.mark.parametrize("noise", [0, 30], ids=["digital silence", "faint noise"])
def test_long_pauses_lose_no_words_and_shift_no_times(voxmill, recording, noise):
    for pause, text in [(12, GREETING), (5, QUESTION), (45, ANSWER)]:
        recording.pause(pause)
        recording.say(text)
    recording.pause(20)
    recording.add_noise(noise)
    assert_each_phrase_is_in_its_place(recording.transcribe(voxmill), recording)


def test_keeps_a_quiet_second_speaker(voxmill, recording):
    recording.say(GREETING)
    recording.pause(4)
    recording.say(QUESTION, voice="en-us+m3", effect="highpass=300,lowpass=3400,volume=-30dB")
    recording.pause(4)
    recording.say(ANSWER)
    assert_each_phrase_is_in_its_place(recording.transcribe(voxmill), recording)


@pytest.mark.parametrize("noise", [0, 30], ids=["digital silence", "faint noise"])
def test_invents_no_words(voxmill, recording, noise):
    recording.pause(40)
    recording.add_noise(noise)
    row = recording.transcribe(voxmill)
    assert (row["text"], row["words"], row["duration"]) == ("", [], 40)


def test_speech_longer_than_a_chunk_is_whole(voxmill, recording):
    for sentence in STORY:
        recording.say(sentence)
    assert recording.duration > 40
    row = recording.transcribe(voxmill)
    assert_times_are_ordered(row)
    # The model may mishear a synthetic word, but a cut must not lose or double one.
    assert len(plain_words(row["text"])) == len(plain_words(recording.text))
    assert word_error_rate([Clip(recording.path, {"text": recording.text})], [row["text"]], ANY_LANGUAGE) <= 3
