"""Channels, and audio with no header."""

import json

import pytest
from harness import ffmpeg, lines_of, rows_of, write_wav


def words_of(row, channel=0):
    return [(word["word"], word["start"], word["end"]) for word in row["words"] if word["channel"] == channel]


@pytest.fixture
def call(tmp_path):
    return write_wav(tmp_path / "call.wav", seconds=6, channels=2)


def test_each_channel_has_the_words_of_its_mono_file(program, call, tmp_path):
    (both,) = rows_of(program.transcribe("-", "--multichannel", "-f", "jsonl", input=call.read_bytes()))
    for channel in (0, 1):
        ffmpeg("-i", call, "-af", f"pan=mono|c0=c{channel}", tmp_path / "side.wav")
        (side,) = rows_of(program.transcribe("side.wav", "-f", "jsonl"))
        assert words_of(both, channel) == words_of(side) != []
    starts = [segment["start"] for segment in both["segments"]]
    assert starts == sorted(starts)
    assert both["duration"] == 6


def test_names_label_the_turns_in_every_format(program, call, tmp_path):
    program.transcribe(call, "--channel-names", "caller, agent", "-f", "txt,json,srt,vtt", "-o", "out")
    text, row, srt, vtt = ((tmp_path / f"out/call.wav.{kind}").read_text() for kind in ("txt", "json", "srt", "vtt"))
    assert {line.split(": ")[0] for line in text.splitlines()} == {"caller", "agent"}
    assert {(it["channel"], it["speaker"]) for it in json.loads(row)["segments"]} == {(0, "caller"), (1, "agent")}
    assert "\nagent: " in srt
    assert "\n<v agent>" in vtt


@pytest.mark.parametrize(("second", "is_twin"), [("c0", True), ("-1*c0", True), ("0*c0", False)])
def test_a_twin_or_silent_channel_adds_no_word(program, tmp_path, second, is_twin):
    ffmpeg("-i", write_wav(tmp_path / "a.wav"), "-af", f"pan=stereo|c0=c0|c1={second}", tmp_path / "two.wav")
    mono, two = rows_of(program.transcribe("a.wav", "two.wav", "--multichannel", "-f", "jsonl"))
    assert two["words"] == mono["words"] != []
    assert any(warning["code"] == "twin_channels" for warning in two["warnings"]) == is_twin


@pytest.mark.parametrize(
    ("muxer", "flags"),
    [
        ("mulaw", "--encoding mulaw --channels 2"),
        ("alaw", "--encoding ALAW --sample-rate 8000 --channels 2"),
        ("s16le", "--encoding linear16 --sample-rate 8000 --channels 2"),
    ],
)
def test_bare_samples_give_what_they_give_with_a_header(program, call, tmp_path, muxer, flags):
    ffmpeg("-i", call, "-af", "adelay=4000:all=1", "-ar", "8000", "-c", f"pcm_{muxer}", tmp_path / "headed.wav")
    ffmpeg("-i", tmp_path / "headed.wav", "-c", "copy", "-f", muxer, tmp_path / "bare.raw")
    bare, headed = rows_of(
        program.transcribe("bare.raw", "headed.wav", "--multichannel", "-f", "jsonl", *flags.split())
    )
    assert (bare["duration"], bare["words"]) == (headed["duration"], headed["words"])
    assert "--encoding" in program.transcribe("bare.raw", status=1).stderr


@pytest.mark.parametrize(("encoding", "rate"), [("gsm", "8000"), ("g722", "16000")])
def test_bare_frames_of_a_telephone_codec_keep_their_length(program, call, tmp_path, encoding, rate):
    ffmpeg("-i", call, "-ac", "1", "-ar", rate, "-f", encoding, tmp_path / "bare")
    (row,) = rows_of(program.transcribe("bare", "--encoding", encoding, "-f", "jsonl"))
    assert row["words"]
    assert row["duration"] == pytest.approx(6, abs=0.03)


def test_a_broadcast_is_read_by_its_packets_beside_bare_samples(program, call, tmp_path):
    ffmpeg("-i", call, "-t", "1", tmp_path / "a.ts")
    (row,) = rows_of(program.transcribe("a.ts", "--encoding", "alaw", "-f", "jsonl"))
    assert row["duration"] == pytest.approx(1, abs=0.1)


def test_sound_that_starts_just_after_the_picture_ends_within_the_duration(program, call, tmp_path):
    ffmpeg(
        "-f", "lavfi", "-i", "color=s=16x16:d=1", "-itsoffset", "0.4", "-i", call, "-c:a", "flac", tmp_path / "a.mkv"
    )
    (row,) = rows_of(program.transcribe("a.mkv", "-f", "jsonl"))
    assert 0.4 <= row["words"][0]["start"] < row["words"][-1]["end"] <= row["duration"] <= 6.4


def test_too_many_channels_are_refused(program, tmp_path):
    write_wav(tmp_path / "a.wav", seconds=0.1, channels=65)
    (error,) = lines_of(program.transcribe("a.wav", status=1), "error")
    assert "has 65 channels; the limit is 64" in error
