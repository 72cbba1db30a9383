"""Every format holds the same words, and FFmpeg reads the subtitles back."""

import json
import re

import pytest
from harness import ffmpeg, write_wav

TIMES = re.compile(r"^(\S+) --> (\S+)$", re.MULTILINE)


def text_of(srt):
    return " ".join(line for block in srt.strip().split("\n\n") for line in block.splitlines()[2:])


def letters_of(text):
    return "".join(text.split())


def test_all_formats_hold_the_same_words(program, tmp_path):
    write_wav(tmp_path / "a.wav", seconds=65)
    program.transcribe("a.wav", "-o", "out", "-f", "txt,JSON", "-f", "jsonl,srt,vtt")
    files = {path.suffix: path for path in (tmp_path / "out").glob("a.wav.*")}
    text = json.loads(files[".json"].read_text())["text"]
    assert len(text) > 200
    assert files[".jsonl"].read_text() == files[".json"].read_text()
    assert files[".txt"].read_text().split() == text.split()
    assert program.transcribe("a.wav").stdout == files[".txt"].read_text()
    for kind in (".srt", ".vtt"):
        read_back = ffmpeg("-i", files[kind], "-f", "srt", "-").decode().replace("\r", "")
        assert letters_of(text_of(read_back)) == letters_of(text)
        assert TIMES.findall(read_back) == TIMES.findall(files[".srt"].read_text())


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_a_silent_recording_has_subtitles_that_open(program, tmp_path, kind):
    write_wav(tmp_path / "a.wav", seconds=0)
    (tmp_path / "subtitles").write_text(program.transcribe("a.wav", "-f", kind).stdout)
    assert text_of(ffmpeg("-i", tmp_path / "subtitles", "-f", "srt", "-").decode()) == ""


def test_a_name_cannot_style_a_subtitle(program, tmp_path):
    write_wav(tmp_path / "a.wav", channels=2)
    program.transcribe("a.wav", "--channel-names", "<b>me</b>,{\\an8}-->", "-f", "srt", "-o", "out")
    shown = ffmpeg("-i", tmp_path / "out/a.wav.srt", "-f", "ass", "-").decode()
    assert "{\\b1}" not in shown and "{\\an8}" not in shown
    assert "<b>me</b>: " in shown.replace("\u2060", "")
