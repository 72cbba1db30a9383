"""whisper-tiny and whisper-base on synthesised speech, and on a corpus if there is one."""

import pytest
from recordings import ANSWER, GREETING, QUESTION, STORY, assert_each_phrase_is_in_its_place, plain_words

from voxbench.manifest import read_manifest, read_set

pytestmark = pytest.mark.real_model

TINY = ("--model", "openai/whisper-tiny")
BASE = ("--model", "openai/whisper-base")


@pytest.mark.parametrize("flags", [(), ("--precision", "float32"), ("--beam-size", "3")], ids=" ".join)
def test_gives_the_language_and_the_words_with_their_times(voxmill, recording, flags):
    for pause, text in [(1, GREETING), (1, QUESTION), (40, ANSWER)]:
        recording.pause(pause)
        recording.say(text)
    row = recording.transcribe(voxmill, *BASE, *flags)
    assert_each_phrase_is_in_its_place(row, recording)
    assert (row["language"], row["warnings"]) == ("en", [])


def test_speech_longer_than_a_window_is_whole(voxmill, recording):
    for sentence in STORY:
        recording.say(sentence)
    words = plain_words(recording.transcribe(voxmill, *BASE)["text"])
    assert len(words) == pytest.approx(len(plain_words(recording.text)), abs=2)
    assert words[-3:] == plain_words(STORY[-1])[-3:]


def test_a_phrase_said_again_and_again_is_kept(voxmill, recording):
    for _ in range(5):
        recording.say(QUESTION)
    assert plain_words(recording.transcribe(voxmill, *BASE)["text"]) == plain_words(recording.text)


def test_music_before_the_speech_does_not_set_the_language(voxmill, recording):
    recording.play_tune(36)
    for sentence in STORY:
        recording.say(sentence)
    row = recording.transcribe(voxmill, *BASE)
    assert row["language"] == "en"
    assert plain_words(row["text"])[-3:] == plain_words(STORY[-1])[-3:]
    assert recording.transcribe(voxmill, *BASE, "--replicas", "1", "--batch-size", "1") == row


def test_a_prompt_sets_the_spelling(voxmill, recording):
    recording.say("Please call Catherine tomorrow morning.")
    assert "Kathryn" not in recording.transcribe(voxmill, *BASE)["text"]
    assert "Kathryn" in recording.transcribe(voxmill, *BASE, "--prompt", "Kathryn is here. Ask Kathryn.")["text"]


def test_invents_no_words_in_a_moment_of_noise(voxmill, recording):
    recording.pause(1.5)
    recording.add_noise(300)
    row = recording.transcribe(voxmill, *BASE)
    assert (row["text"], row["language"]) == ("", None)


def test_float32_gives_the_text_of_transformers(voxmill, corpus):
    clips = read_manifest(corpus / "bench.jsonl")[:8]
    expected = {clip.row["audio_filepath"]: clip.text for clip in read_manifest(corpus / "expected/whisper-tiny.jsonl")}
    found = voxmill.transcribe(clips, *TINY, "--language", "en", "--precision", "float32").texts
    assert found == [expected[clip.row["audio_filepath"]].strip() for clip in clips]


def test_detects_languages_and_translates(voxmill, corpus):
    clips = {clip.row["language"]: clip for clip in reversed(read_set(corpus, "multilingual"))}
    rows = dict(zip(clips, voxmill.transcribe(list(clips.values()), *TINY).rows, strict=True))
    assert [row["language"] for row in rows.values()] == list(clips)
    assert len(rows["ja"]["words"]) > 5
    assert "".join(word["word"] for word in rows["ja"]["words"]) == rows["ja"]["text"].replace(" ", "")
    assert "island" in voxmill.transcribe([clips["de"]], *BASE, "--translate").texts[0]
