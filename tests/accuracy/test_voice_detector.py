"""The voice detector: beside its maker's own model, and on voices that it must keep and sounds that it must not."""

import json
import subprocess
import zipfile

import numpy as np
import onnxruntime
import pytest
from recordings import GREETING, QUESTION, STORY, Recording, plain_words

from voxbench.manifest import Clip, read_manifest
from voxbench.montage import Montage, silence
from voxbench.program import Voxmill
from voxbench.scoring import by_digit

STEP, CONTEXT, PERIOD, WARM_UP = 512, 64, 256, 32


def makers_probabilities(model, samples):
    session = onnxruntime.InferenceSession(model)
    padded = np.pad(samples, (CONTEXT, -len(samples) % STEP))
    steps = len(padded) // STEP
    probabilities = []
    for first in range(0, steps, PERIOD):
        state = np.zeros((2, 1, 128), np.float32)
        for step in range(max(0, first - WARM_UP), min(steps, first + PERIOD)):
            heard = padded[None, step * STEP : (step + 1) * STEP + CONTEXT]
            probability, state = session.run(None, {"input": heard, "state": state, "sr": np.array(16000)})
            probabilities += [probability.item()] * (step >= first)
    return probabilities


@pytest.fixture
def assert_agrees_with_its_maker(core_binary, tmp_path):
    wheels = list(core_binary.parent.glob("silero/*.whl"))
    if not wheels:
        pytest.skip("this build took the detector from a folder, without its maker's model")

    def check(recorded):
        samples = np.frombuffer(recorded, np.int16) / np.float32(32768)
        samples.tofile(tmp_path / "a.f32")
        ours = list(map(float, subprocess.check_output([core_binary, "voices", tmp_path / "a.f32"]).split()))
        with zipfile.ZipFile(wheels[0]) as wheel:
            theirs = makers_probabilities(wheel.read("silero_vad/data/silero_vad_16k_op15.onnx"), samples)
        assert min(theirs) < 0.1 < 0.9 < max(theirs)
        assert ours == pytest.approx(theirs, abs=1e-4)

    return check


@pytest.mark.parametrize("sentences", [1, 12])
def test_probabilities_are_the_makers(assert_agrees_with_its_maker, recording, sentences):
    for sentence in STORY[:sentences]:
        recording.hiss(1)
        recording.say(sentence)
    assert_agrees_with_its_maker(recording.samples)


@pytest.mark.real_model
def test_probabilities_are_the_makers_on_calls(assert_agrees_with_its_maker, corpus):
    assert_agrees_with_its_maker(Montage().add(*read_manifest(corpus / "bank-calls/mono.jsonl")[:5]).samples)


@pytest.fixture
def speech_seconds(voxmill_binary, tiny_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("VOXMILL_CACHE", str(tmp_path / "cache"))

    def measure(recording):
        report = Voxmill(voxmill_binary).run("profile", "-m", tiny_checkpoint, recording.save(), "--json")
        return json.loads(report.output)["speech_seconds"]

    return measure


@pytest.mark.parametrize("sound", [Recording.hiss, Recording.ring, Recording.play_tune], ids=lambda it: it.__name__)
def test_sound_without_a_voice_is_not_encoded(speech_seconds, recording, sound):
    recording.say(GREETING)
    sound(recording, 12)
    recording.say(QUESTION)
    assert speech_seconds(recording) == pytest.approx(recording.duration - 12, abs=1.5)


@pytest.mark.real_model
@pytest.mark.parametrize(
    "voice",
    [("en-us+whisper", "volume=-10dB"), ("en-us", "highpass=300,lowpass=3400,volume=-30dB")],
    ids=["whisper", "far"],
)
def test_a_faint_voice_between_loud_turns_keeps_its_words(voxmill, recording, voice):
    for number, sentence in enumerate(STORY[:6]):
        recording.say(sentence, *(voice if number % 2 else ()))
        recording.pause(3)
    recording.add_noise(8)
    heard = set(plain_words(recording.transcribe(voxmill)["text"]))
    for sentence in STORY[:6]:
        assert len(set(plain_words(sentence)) - heard) <= 2, sentence


@pytest.mark.real_model
@pytest.mark.parametrize(
    "phrases",
    [
        ["I was twenty", "five people came"],
        ["four", "one", "seven", "seven", "two", "nine"],
        ["The total is ninety two", "Goodbye"],
    ],
    ids=lambda phrases: phrases[0],
)
def test_a_shortened_pause_joins_no_numbers_and_moves_none(voxmill, recording, phrases):
    for phrase, pause in zip(phrases, [2.5, *[1.5] * 5], strict=False):
        recording.pause(pause)
        recording.say(phrase)
    recording.pause(30)  # a short recording would keep more of its pauses
    words = recording.transcribe(voxmill)["words"]
    for text, start, end in recording.phrases:
        inside = " ".join(word["word"] for word in words if start - 0.3 <= word["start"] and word["end"] <= end + 0.3)
        assert by_digit(inside) == by_digit(text)


@pytest.mark.real_model
def test_real_speech_that_loses_its_words_gets_a_warning(voxmill, corpus, tmp_path):
    # The model can write nothing for speech that is played backwards.
    first, second, third = read_manifest(corpus / "bench.jsonl")[:3]
    montage = Montage().add(first, silence(1)).add(second, effect="areverse").add(silence(1), third)
    (row,) = voxmill.transcribe([Clip(montage.save(tmp_path / "a.wav").path, {})]).rows
    _, start, end = montage.speech[1]
    missed = [each for each in row["warnings"] if each["code"] == "missed_speech"]
    assert missed
    assert all(start - 0.3 <= each["start"] and each["end"] <= end + 0.3 for each in missed)
