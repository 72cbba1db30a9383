"""Recordings that once gave a wrong result with no warning. They lie in faults/, beside the corpus."""

import re

import pytest
from recordings import plain_words

from voxbench.conversations import digit_runs, words_astray
from voxbench.manifest import Clip, read_manifest, read_set
from voxbench.scoring import by_digit, word_errors

pytestmark = pytest.mark.real_model

A, B, C = "It was written in Latin", "No good, my dear Watson", "The problem was solved"
WHISPER = ("--model", "openai/whisper-base")


@pytest.fixture
def rows_for(voxmill, corpus):
    if not (corpus.parent / "faults").is_dir():
        pytest.skip("there is no folder faults/ beside the corpus")

    def transcribe(names, *flags):
        clips = [Clip(corpus.parent / "faults" / name, {}) for name in names]
        return dict(zip(names, voxmill.transcribe(clips, *flags).rows, strict=True))

    return transcribe


def codes_in(row):
    return [warning["code"] for warning in row["warnings"]]


def test_every_voice_in_the_file_is_heard(rows_for, corpus):
    said = dict.fromkeys(["overlap.flac", "two-tracks.m4a", "pid.ts", "joined.m4a"], f"{A} {B}")
    said |= {"silent-first-track.mp4": B, "crashed.wav": f"{A} {B} {C}"}
    rows = rows_for([*said, "surround.mkv"])
    assert {name: plain_words(rows[name]["text"]) for name in said} == {name: plain_words(said[name]) for name in said}
    assert [codes_in(row) for row in rows.values()] == [[]] * len(rows)
    names = ("1580-141084-0011", "1580-141084-0016")
    dialogue = " ".join(clip.text for clip in read_set(corpus, "librispeech-clean") if clip.path.stem in names)
    assert word_errors(dialogue, rows["surround.mkv"]["text"]) <= 2


@pytest.mark.parametrize("flags", [(), WHISPER, (*WHISPER, "--multichannel")], ids=["parakeet", "whisper", "channels"])
def test_each_language_of_a_recording_is_kept(rows_for, flags):
    for row in rows_for(["en-left-ru-right.flac", *["en-ru.flac"] * (flags == WHISPER)], *flags).values():
        for phrase in (A, B, C, "данный номер не существует"):
            assert phrase in row["text"]


def test_no_ending_is_invented_and_no_letter_dropped(rows_for):
    cut, greek, initials = rows_for(["broken-off.flac", "greek.flac", "initials.flac"]).values()
    assert (cut["text"], codes_in(cut)) == ("We want", ["cut_off"])
    assert greek["text"].lower().startswith("ο καιρός της αθήνας είναι καλός")
    assert [segment for segment in initials["segments"] if re.search(r"met (Mr|mister) J\. R\. \w", segment["text"])]


def test_a_key_term_replaces_no_right_word(rows_for):
    (row,) = rows_for(["hypo.flac"], "--keyterm", "hypertensive", "--keyterm", "hyperglycemic").values()
    assert row["text"] == "Patient is hypotensive and hypoglycemic."


def test_no_dose_changes_and_no_word_is_taken_for_a_command(rows_for):
    unsure = {
        "epi-1000.flac": "one thousand point three milligrams",
        "heparin.flac": "five thousand eight hourly",
        "amoxicillin-530.flac": "five hundred thirty capsules",
        "tramadol.flac": "fifty two tablets",
    }
    sure = {
        "dob.flac": " 4 7 81",
        "aspirin-325.flac": " 325 mg daily",
        "amoxicillin-875.flac": " 875 mg twice a day",
        "one-and-a-half.flac": "one and a half 10 mg tablets",
        "inflamed-colon.flac": "Impression: Inflamed colon without abscess.",
        "heavy-period.flac": "Heavy period last week.",
    }
    for name, row in rows_for([*unsure, *sure], "--numerals", "--dictation").items():
        assert (unsure | sure)[name] in row["text"]
        assert ("ambiguous_number" in codes_in(row)) == (name in unsure), row["text"]


def bank_calls(corpus, kind, *names):
    return [clip for clip in read_manifest(corpus / f"bank-calls/{kind}.jsonl") if clip.path.stem.startswith(names)]


def test_repeated_digits_neither_loop_nor_merge(voxmill, corpus):
    clips = bank_calls(corpus, "mono", "411127c6", "0851d591")
    assert [digit_runs(text) for text in voxmill.transcribe(clips).texts] == [digit_runs(clip.text) for clip in clips]


def test_words_stay_in_their_turns_and_an_echo_gives_none(voxmill, corpus):
    clips = bank_calls(corpus, "stereo", "010eaccb", "23b593b0")
    echoing, late = rows = voxmill.transcribe(clips, "--multichannel").rows
    assert [words_astray(clip, row) for clip, row in zip(clips, rows, strict=True)] == [[], []]
    agent = " ".join(word["word"] for word in echoing["words"] if word["channel"] == 1)
    assert len(by_digit(agent).split()) == pytest.approx(len(by_digit(clips[0].sides[1].text).split()), abs=2)
    assert next(word["end"] for word in late["words"] if word["word"] == "today?") == pytest.approx(11.5, abs=0.3)


def test_odd_recordings_and_a_list_with_headings_give_the_right_words(rows_for, corpus):
    rows = rows_for(["call.vox", "wrong.flac"], "--replace", str(corpus.parent / "faults/headings.tsv"))
    said = next(clip.text for clip in read_set(corpus, "librispeech-clean") if clip.path.stem == "1580-141084-0011")
    assert (word_errors(said, rows["call.vox"]["text"]), rows["wrong.flac"]["text"]) == (
        0,
        "I understand, Bartley. I was wrong.",
    )


def test_another_language_is_flagged(voxmill, corpus):
    turn = Clip(corpus / "calls/0002f70f7386445b-caller.wav", {"offset": 19.04, "duration": 1.11})
    (row,) = voxmill.transcribe([turn], "-l", "en").rows
    assert row["text"] == "Can you send me a new one?" or "other_language" in codes_in(row)
    arabic = [clip for clip in read_set(corpus, "multilingual") if clip.row["language"] == "ar"]
    assert [codes_in(row) for row in voxmill.transcribe(arabic[:2]).rows] == [["unknown_language"]] * 2


def test_identifiers_are_masked_and_doses_stay(rows_for):
    masked = ["expiry.flac", "cvv.flac", "pin.flac", "zip.flac"]
    doses = ["warfarin.flac", "one-to-two.flac"]
    digit = r"(?i)\d\b|\b(may|one|two|three|four|five|six|seven|eight|nine|twelve|twenty|thirty)\b"
    for flags in ((), ("--numerals",)):
        rows, clear = rows_for(masked + doses, "--redact", "pii", *flags), rows_for(doses, *flags)
        for name in masked:
            rest, tags = re.subn(r"\[[A-Z_]+\d]", "", rows[name]["text"])
            assert tags > 0 and not re.search(digit, rest), rows[name]["text"]
        assert [rows[name]["text"] for name in doses] == [clear[name]["text"] for name in doses]
    assert not re.search(digit, rows_for(["cvv.flac"], "--redact", "numbers")["cvv.flac"]["text"])
