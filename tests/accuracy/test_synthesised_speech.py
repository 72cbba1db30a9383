"""The default model on synthesised speech. These tests need no corpus."""

import platform

import pytest
from recordings import (
    ANSWER,
    GREETING,
    QUESTION,
    RATE,
    STORY,
    assert_each_phrase_is_in_its_place,
    assert_times_are_ordered,
    plain_words,
)

from voxbench.manifest import Clip
from voxbench.scoring import ANY_LANGUAGE, word_error_rate

pytestmark = pytest.mark.real_model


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
    assert f"instruction set: {instruction_set} " in voxmill.version()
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


def test_a_sentence_starts_and_ends_with_its_sound(voxmill, recording):
    for text in (GREETING, QUESTION, ANSWER):
        recording.pause(1.5)
        recording.say(text)
    sounds = [at / RATE for at, sample in enumerate(recording.samples) if abs(sample) > 300]
    recording.pause(2)
    recording.add_noise(30)
    segments = recording.transcribe(voxmill)["segments"]
    for (_, start, end), segment in zip(recording.phrases, segments, strict=True):
        first, *_, last = (time for time in sounds if start <= time < end)
        assert first - 0.3 <= segment["start"] <= first
        assert last <= segment["end"] <= last + 0.3


def test_speech_longer_than_a_chunk_is_whole(voxmill, recording):
    for sentence in STORY:
        recording.say(sentence)
    assert recording.duration > 40
    row = recording.transcribe(voxmill)
    assert_times_are_ordered(row)
    # The model may mishear a synthetic word, but a cut must not lose or double one.
    assert len(plain_words(row["text"])) == len(plain_words(recording.text))
    assert word_error_rate([Clip(recording.path, {"text": recording.text})], [row["text"]], ANY_LANGUAGE) <= 3
