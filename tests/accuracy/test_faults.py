"""Faults that speech engines are known for, with the default model and whisper-base, on synthesised speech."""

import json
import subprocess

import pytest
from recordings import ANSWER, GREETING, QUESTION, STORY, Recording, assert_each_phrase_is_in_its_place, plain_words

from voxbench.manifest import Clip
from voxbench.program import DEFAULT_MODEL, Voxmill

pytestmark = pytest.mark.real_model

WHISPER = "openai/whisper-base"
NO_SPEECH = [Recording.pause, Recording.hiss, Recording.ring, Recording.play_tune]


@pytest.fixture(params=[DEFAULT_MODEL, WHISPER], ids=["parakeet", "whisper"])
def model(voxmill_binary, request):
    return Voxmill(voxmill_binary, request.param)


def stereo(left, right, mix):
    path = left.with_name("stereo.wav")
    graph = f"[0]apad=whole_dur=20[a];[1]apad=whole_dur=20[b];[a][b]amerge,pan=stereo|{mix}"
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", left, "-i", right, "-filter_complex", graph, path], check=True)
    return Clip(path, {})


@pytest.mark.parametrize("sound", NO_SPEECH, ids=lambda sound: sound.__name__)
def test_a_minute_without_speech_gets_no_words_alone_or_between_phrases(model, recording, sound):
    prompts = [[], ["--prompt", "Harper Valley Bank."]] if model.model == WHISPER else [[]]
    sound(recording, 60)
    for prompt in prompts:
        row = recording.transcribe(model, *prompt)
        assert (row["text"], row["language"]) == ("", None)

    between = Recording(recording.path)
    between.say(QUESTION)
    between.samples += recording.samples
    between.say("Thank you.")
    for prompt in prompts:
        assert_each_phrase_is_in_its_place(between.transcribe(model, *prompt), between)


def test_a_digit_said_six_times_loses_none(model, recording):
    recording.say("The code is four, four, four, four, four, four.")
    text = recording.transcribe(model)["text"].lower()
    # Whisper loses count, and may add one.
    assert text.count("4") + text.count("four") in ((6, 7) if model.model == WHISPER else (6,)), text


def test_a_pause_within_one_chunk_loses_neither_side(model, recording):
    for number, sentence in enumerate(STORY[:7]):
        recording.say(sentence)
        recording.pause(3 if number == 3 else 0)
    assert 26 < recording.duration <= 30
    words = plain_words(recording.transcribe(model)["text"])
    assert [sentence for sentence in STORY[:7] if plain_words(sentence)[-1] not in words] == []


def test_a_quiet_speaker_and_a_lone_word_are_kept(model, recording):
    recording.say(GREETING)
    recording.pause(4)
    recording.say(QUESTION, voice="en-us+m3", effect="highpass=300,lowpass=3400,volume=-30dB")
    recording.pause(4)
    recording.say("Yes.")
    recording.pause(4)
    assert_each_phrase_is_in_its_place(recording.transcribe(model), recording)


def test_a_file_of_one_short_word_gives_it(model, recording):
    recording.say("No.", effect="atrim=0:0.4")
    assert plain_words(recording.transcribe(model)["text"]) == ["no"]


def test_noisy_speech_gives_one_transcript_in_any_place_and_with_any_threads(model, recording):
    recording.say(QUESTION, effect="volume=0.4")
    recording.add_noise(9000)
    clips = [Clip(recording.save(), {})] * 5
    outputs = (model.transcribe(clips, "--replicas", "1", "--threads", count).output for count in "128")
    assert len({row for output in outputs for row in output.splitlines()}) == 1


def test_an_input_leaves_nothing_to_the_next(model, recording, tmp_path):
    recording.say("Guten Morgen, ich möchte ein Konto eröffnen.", voice="de")
    silent, last = Recording(tmp_path / "silent.wav"), Recording(tmp_path / "last.wav")
    silent.pause(3)
    last.say(ANSWER)
    rows = [{"audio_filepath": str(each.save())} for each in (recording, silent, last)]
    rows[0]["language"] = "de"
    (tmp_path / "m.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    together = model.run("transcribe", tmp_path / "m.jsonl", "-m", model.model, "-f", "jsonl", "--replicas", "1").rows
    assert together[1:] == [silent.transcribe(model), last.transcribe(model)]


def test_two_sides_that_overlap_are_both_whole_and_a_mix_that_cancels_is_caught(model, recording, tmp_path):
    recording.say(GREETING)
    other = Recording(tmp_path / "other.wav")
    other.pause(1.5)
    other.say(QUESTION)
    left, right = recording.save(), other.save()

    def turns(mix):
        (row,) = model.transcribe([stereo(left, right, mix)], "--multichannel").rows
        return [(segment["channel"], plain_words(segment["text"])) for segment in row["segments"]]

    assert turns("c0=c0|c1=c1") == [(0, plain_words(GREETING)), (1, plain_words(QUESTION))]
    assert turns("c0=c1|c1=c1") == [(0, plain_words(QUESTION))]
    assert turns("c0=0*c0|c1=c1") == [(1, plain_words(QUESTION))]
    (row,) = model.transcribe([stereo(left, right, "c0=c0|c1=-1*c0")]).rows
    assert plain_words(row["text"]) == plain_words(GREETING)
    assert row["warnings"] == []
    (row,) = model.transcribe([stereo(left, right, "c0=c0|c1=c1")]).rows
    assert plain_words(row["text"]) == plain_words(f"{GREETING} {QUESTION}")
    assert {word["channel"] for word in row["words"]} == {0}


def test_an_echo_that_is_clear_enough_for_words_is_left_out_and_named(voxmill, recording, tmp_path):
    recording.say(GREETING)
    other = Recording(tmp_path / "other.wav")
    other.pause(0.6)
    other.say(GREETING, effect="volume=-22dB")
    other.pause(1)
    other.say(f"{QUESTION} {ANSWER}")
    (row,) = voxmill.transcribe([stereo(recording.save(), other.save(), "c0=c0|c1=c1")], "--multichannel").rows
    assert plain_words(row["text"]) == plain_words(f"{GREETING} {QUESTION} {ANSWER}")
    assert [(warning["code"], warning["channel"]) for warning in row["warnings"]] == [("echo", 1)]


def test_a_language_holds_parakeet_to_its_alphabet(voxmill, recording):
    recording.say("Доброе утро, я хочу открыть новый счёт.", voice="ru")
    free, held = recording.transcribe(voxmill), recording.transcribe(voxmill, "-l", "pl")
    assert any("а" <= letter <= "я" for letter in free["text"])
    assert len(held["words"]) > 3
    assert not any("а" <= letter <= "я" for letter in held["text"].lower())
