"""Good inputs: what comes out, where, and in what order."""

import json
import os
import re
import subprocess

import pytest
from harness import PATIENCE, ffmpeg, files_in, lines_of, outputs_in, rows_of, wait_for, write_manifest, write_wav


def test_one_file_gives_its_text_and_one_line_of_summary(program, tmp_path):
    write_wav(tmp_path / "a.wav", seconds=7.2)
    (row,) = rows_of(program.transcribe("a.wav", "-f", "jsonl"))
    result = program.transcribe("a.wav")
    assert row["text"]
    assert result.stdout == row["text"] + "\n"
    assert re.fullmatch(r"voxmill: 1 file, 0\.002 audio hours, \d+\.\dx real time on the CPU\n", result.stderr)


def test_a_row_has_timed_words_inside_its_segments(program, tmp_path):
    write_wav(tmp_path / "a.wav", seconds=5)
    result = program.transcribe("./a.wav", "-f", "jsonl", "--precision", "float32")
    (row,) = rows_of(result)
    assert list(row) == ["audio_filepath", "duration", "model", "language", "text", "words", "segments", "warnings"]
    assert (row["audio_filepath"], row["duration"], row["language"], row["warnings"]) == ("./a.wav", 5, None, [])
    assert re.fullmatch(r".+@.+:float32", row["model"])
    assert row["words"]
    assert row["text"] == " ".join(word["word"] for word in row["words"])
    assert row["text"] == " ".join(segment["text"] for segment in row["segments"])
    for word in row["words"]:
        assert 0 <= word["start"] <= word["end"] <= 5
        assert 0 <= word["confidence"] <= 1
        assert any(segment["start"] <= word["start"] and word["end"] <= segment["end"] for segment in row["segments"])
    assert {len(decimals) for decimals in re.findall(r'":\d+\.(\d+)', result.stdout)} == {3}


def test_several_texts_are_headed_and_in_the_order_given(program, tmp_path):
    names = ["z.wav", "a.wav", "m.wav"]
    for seed, (name, seconds) in enumerate(zip(names, [40, 1, 2], strict=True)):
        write_wav(tmp_path / name, seconds, seed)
    expected = "\n".join(f"==> {name} <==\n{program.transcribe(name).stdout}" for name in names)
    assert program.transcribe(*names, "--replicas", "2").stdout == expected


def test_a_folder_is_mirrored_in_the_output_folder(program, tmp_path):
    names = ["a/x.MP3", "a/x.wav", "b/x.wav"]
    for seed, name in enumerate(names):
        write_wav(tmp_path / "in" / name, seed=seed)
    (tmp_path / "in/notes.txt").write_text("notes")
    write_wav(tmp_path / "in/out/old.wav")
    result = program.transcribe("in", "-o", "in/out")
    assert result.stdout == ""
    *hints, summary = result.stderr.splitlines()
    assert re.fullmatch(r"voxmill: 3 files, .* real time on the CPU; 2 other files skipped", summary)
    assert sorted(re.findall(r"in/[\w/]+\.\w+", " ".join(hints))) == ["in/notes.txt", "in/out/old.wav"]
    assert list(outputs_in(tmp_path / "in/out")) == [*(f"{name}.txt" for name in names), "old.wav"]
    for name in names:
        assert (tmp_path / f"in/out/{name}.txt").read_text() == program.transcribe(f"in/{name}").stdout


def test_a_manifest_cuts_ranges_and_passes_its_keys_through(program, tmp_path):
    write_wav(tmp_path / "set/audio/a.wav", seconds=6)
    whole = {"audio_filepath": "audio/a.wav", "duration": 1, "text": "héllo", "language": "fr", "tags": {"n": [1.25]}}
    part = {"audio_filepath": "audio/a.wav", "offset": 3, "duration": 2, "id": "part", "segments": ["theirs"]}
    write_manifest(tmp_path / "set/m.jsonl", whole, part)
    first, second = rows_of(program.transcribe("set/m.jsonl", "-f", "jsonl"))
    assert (first["audio_filepath"], first["duration"], first["language"]) == ("audio/a.wav", 6, "fr")
    assert (first["reference_text"], first["tags"]) == ("héllo", {"n": [1.25]})
    assert (second["duration"], second["offset"], second["id"]) == (2, 3, "part")
    assert second["reference_segments"] == ["theirs"]
    assert second["words"]
    assert all(3 <= word["start"] <= word["end"] <= 5 for word in second["words"])


def test_a_manifest_saved_on_windows_gives_the_same_rows(program, tmp_path):
    write_wav(tmp_path / "a.wav")
    clean = write_manifest(tmp_path / "m.jsonl", {"audio_filepath": "a.wav"}, {"audio_filepath": "a.wav", "id": 2})
    (tmp_path / "M.JSONL").write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert program.transcribe("M.JSONL", "-f", "jsonl").stdout == program.transcribe(clean, "-f", "jsonl").stdout


def test_a_manifest_names_outputs_and_none_leaves_the_folder(program, tmp_path):
    audio = write_wav(tmp_path / "a.wav")
    write_manifest(
        tmp_path / "lists/m.jsonl",
        {"audio_filepath": str(audio)},
        {"audio_filepath": "../a.wav"},
        {"audio_filepath": "../a.wav", "offset": 0.5, "duration": 1},
        {"audio_filepath": "../a.wav", "id": "../../escape"},
    )
    program.transcribe("lists/m.jsonl", "-o", "deep/out", "-f", "jsonl")
    names = [str(audio).lstrip("/"), "a.wav", "a.wav.0.500-1.500", "escape"]
    assert list(outputs_in(tmp_path / "deep/out")) == sorted(f"{name}.jsonl" for name in names)
    assert [name for name in files_in(tmp_path) if not name.startswith("deep/out/")] == ["a.wav", "lists/m.jsonl"]
    assert json.loads((tmp_path / "deep/out/escape.jsonl").read_text())["id"] == "../../escape"


def test_standard_input_gives_the_same_text_as_the_file(program, tmp_path):
    audio = write_wav(tmp_path / "a.wav")
    text = program.transcribe("a.wav").stdout
    (row,) = rows_of(program.transcribe("-", "-f", "jsonl", input=audio.read_bytes()))
    assert (row["audio_filepath"], row["text"] + "\n") == ("-", text)
    with audio.open("rb") as redirected:
        program.transcribe("-", "-o", "out", stdin=redirected)
    assert (tmp_path / "out/stdin.txt").read_text() == text


def test_files_are_written_while_an_earlier_input_is_still_arriving(program, tmp_path):
    audio = write_wav(tmp_path / "a.wav")
    with program.start_transcribing("-", "a.wav", "-o", "out", "--replicas", "2", stdin=subprocess.PIPE) as process:
        wait_for((tmp_path / "out/a.wav.txt").exists)
        process.communicate(audio.read_bytes(), timeout=PATIENCE)
    assert process.returncode == 0
    assert list(outputs_in(tmp_path / "out")) == ["a.wav.txt", "stdin.txt"]


@pytest.mark.parametrize("name", ["Zoë 日本語.wav", "-x.wav", "[a,b]", "models", "pipe:0", "100% {} 'x\".wav"])
def test_odd_names_open_and_are_kept(program, tmp_path, name):
    write_wav(tmp_path / "a.wav")
    write_wav(tmp_path / name)
    program.transcribe("a.wav", "-o", "sortie é", "-f", "jsonl", "--", name)
    assert json.loads((tmp_path / f"sortie é/{name}.jsonl").read_text())["audio_filepath"] == name


def test_a_name_that_is_not_utf8_is_kept_on_disk_and_replaced_in_json(program, tmp_path):
    name = os.fsdecode(b"caf\xe9.wav")
    write_wav(tmp_path / "in" / name)
    program.transcribe("in", "-o", "out", "-f", "jsonl")
    assert json.loads((tmp_path / f"out/{name}.jsonl").read_text())["audio_filepath"] == "in/caf\ufffd.wav"


@pytest.mark.parametrize("output_format", ["txt", "jsonl"])
def test_control_characters_in_names_are_never_printed_raw(program, tmp_path, output_format):
    name = "\x1b[2J\x9b\r\x07.wav"
    write_wav(tmp_path / name)
    result = program.transcribe(name, "gone" + name, "-f", output_format, status=1)
    assert r"gone\x1b[2J" in result.stderr
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", result.stdout + result.stderr)


def test_a_recording_without_samples_has_an_empty_transcript(program, tmp_path):
    write_wav(tmp_path / "a.wav", seconds=0)
    (row,) = rows_of(program.transcribe("a.wav", "-f", "jsonl"))
    assert (row["duration"], row["text"], row["words"], row["segments"]) == (0, "", [], [])


def test_many_rows_come_out_in_order(program, tmp_path):
    write_wav(tmp_path / "a.wav")
    rows = [{"audio_filepath": "a.wav", "offset": 0, "duration": 0.1 + n % 7 / 10, "id": n} for n in range(300)]
    result = program.transcribe(write_manifest(tmp_path / "m.jsonl", *rows), "-f", "jsonl", "--replicas", "3")
    assert [row["id"] for row in rows_of(result)] == list(range(300))


def test_speed_flags_change_no_byte(program, tmp_path):
    for seed, seconds in enumerate([35, 0.3, 4, 1, 9, 2, 2, 6]):
        write_wav(tmp_path / f"in/{seed}.wav", seconds, seed)
    expected = program.transcribe("in", "-f", "jsonl").stdout
    for flags in ["--batch-size 1", "--batch-size 7", "--replicas 1", "--replicas 8", "--replicas 1 --threads 2"]:
        assert program.transcribe("in", "-f", "jsonl", *flags.split()).stdout == expected, flags


def test_parakeet_says_once_that_it_cannot_be_told_a_language(program, tmp_path):
    write_wav(tmp_path / "a.wav")
    (hint,) = lines_of(program.transcribe("a.wav", "a.wav", "-l", "en"), "hint")
    assert "cannot be told a language" in hint


def test_verify_and_profile_take_a_text_for_a_token_classifier_which_cannot_transcribe(
    program, checkpoint_maker, wav, tmp_path
):
    subprocess.run([checkpoint_maker, tmp_path / "bert", "bert"], check=True)
    (tmp_path / "lines.txt").write_text("Annie's dog ran.\nso did i, a bit\n")
    report = program.run("verify", "lines.txt", "-m", "bert").stdout
    assert "Batch size 2: 2 of 2" in report
    assert "needs a speech model" in program.run("transcribe", "a.wav", "-m", "bert", status=2).stderr
    costs = json.loads(program.run("profile", "--text", "lines.txt", "-m", "bert", "--json").stdout)["costs"]
    assert any(cost["name"].startswith("encoder/") and cost["calls"] > 0 for cost in costs)


def test_a_long_file_gives_the_same_bytes_however_many_readers_share_it(program, tmp_path):
    short = write_wav(tmp_path / "short.wav", 20, channels=2)
    ffmpeg("-stream_loop", "15", "-i", short, "-af", "apad=pad_dur=150", "-ar", "8000", tmp_path / "long.flac")
    outputs = set()
    for readers in ("1", "3"):
        program.environment["VOXMILL_READERS"] = readers
        outputs.add(program.transcribe("long.flac", "-f", "jsonl").stdout)
    assert len(outputs) == 1
    program.environment["VOXMILL_READERS"] = "many"
    assert "VOXMILL_READERS" in program.transcribe("long.flac", status=2).stderr
