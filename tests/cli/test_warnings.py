"""Warnings are counted, and listed for review."""

import json
import os

from harness import ffmpeg, lines_of, rows_of, write_manifest, write_wav


def write_cut_wav(path, **options):
    os.truncate(write_wav(path, seconds=4, **options), path.stat().st_size // 2)
    return path


def listed_in(folder):
    rows = map(json.loads, (folder / "voxmill-warnings.jsonl").read_text().splitlines())
    return {row["id"]: [warning["code"] for warning in row["warnings"]] for row in rows}


def test_the_list_outlasts_a_resume_and_loses_what_is_mended(program, tmp_path):
    write_cut_wav(tmp_path / "in/a.wav")
    write_wav(tmp_path / "in/b.wav")
    result = program.transcribe("in", "-o", "out")
    assert result.stderr.endswith("; 1 warning in 1 file\n")
    assert "out/voxmill-warnings.jsonl" in lines_of(result, "hint")[0]
    assert listed_in(tmp_path / "out") == {"a.wav": ["truncated"]}

    (tmp_path / "out/voxmill-warnings.jsonl").unlink()  # as after a kill
    write_cut_wav(tmp_path / "in/c.wav")
    program.transcribe("in", "-o", "out")
    assert listed_in(tmp_path / "out") == {"a.wav": ["truncated"], "c.wav": ["truncated"]}
    assert "2 already done" in program.transcribe("out/voxmill-warnings.jsonl", "-o", "out").stderr

    write_wav(tmp_path / "in/a.wav")
    program.transcribe("in", "-o", "out")
    assert listed_in(tmp_path / "out") == {"c.wav": ["truncated"]}
    write_wav(tmp_path / "in/c.wav")
    program.transcribe("in", "-o", "out")
    assert not (tmp_path / "out/voxmill-warnings.jsonl").exists()


def test_the_list_holds_no_transcript_of_a_manifest(program, tmp_path):
    write_cut_wav(tmp_path / "a.wav")
    write_manifest(tmp_path / "m.jsonl", {"audio_filepath": "a.wav", "text": "four one one one"})
    program.transcribe("m.jsonl", "-o", "out")
    assert "four one" not in (tmp_path / "out/voxmill-warnings.jsonl").read_text()


def test_a_warning_about_the_whole_file_names_a_channel_only_if_there_is_one(program, tmp_path):
    write_cut_wav(tmp_path / "a.wav", channels=2)
    for flags, channel in [((), 0), (("--multichannel",), None)]:
        (row,) = rows_of(program.transcribe("a.wav", "-f", "jsonl", *flags))
        assert [(warning["code"], warning["channel"]) for warning in row["warnings"]] == [("truncated", channel)]


def test_another_track_is_named_and_choosing_it_makes_an_output_stale(program, tmp_path):
    tracks = [
        "-i",
        write_wav(tmp_path / "a.wav"),
        "-i",
        write_wav(tmp_path / "b.wav", seed=1),
        "-map",
        "0",
        "-map",
        "1",
    ]
    ffmpeg(*tracks, "-c", "flac", "-metadata:s:0", "language=eng", "-metadata:s:1", "language=fra", tmp_path / "a.mka")
    (warning,) = lines_of(program.transcribe("a.mka", "-o", "out"), "warning")
    assert "--track 2" in warning
    assert "1 stale" in program.transcribe("a.mka", "-o", "out", "--track", "2").stderr
    assert program.transcribe("a.mka", "--track", "2").stdout == program.transcribe("b.wav").stdout


def test_names_for_channels_that_a_file_lacks_are_not_dropped_in_silence(program, tmp_path):
    files = [write_wav(tmp_path / f"{count}.wav", channels=count) for count in (1, 2)]
    rows = rows_of(program.transcribe(*files, "--channel-names", "caller,agent", "-f", "jsonl"))
    assert ["one_channel" in [each["code"] for each in row["warnings"]] for row in rows] == [True, False]
