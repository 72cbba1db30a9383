"""Lists of recordings and folders as people have them, and the table that comes out."""

import csv
import io
import json
import shutil
import zipfile

import pytest
from harness import ffmpeg, lines_of, outputs_in, rows_of, write_manifest, write_wav

TABLE = "Calls in März;;\r\n\r\nAudio File;Offset;Text\r\nZoë.wav;0,5;hello there\r\n;;\r\nb.wav;0;good day\r\n"


@pytest.fixture
def recordings(tmp_path):
    write_wav(tmp_path / "Zoë.wav")
    write_wav(tmp_path / "b.wav", seed=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be"])
def test_a_spreadsheets_export_gives_what_json_lines_give(program, recordings, tmp_path, encoding):
    (tmp_path / "m.csv").write_bytes(("\ufeff" * ("16" in encoding) + TABLE).encode(encoding))
    rows = [("Zoë.wav", 0.5, "hello there"), ("b.wav", 0.0, "good day")]
    write_manifest(tmp_path / "m.jsonl", *({"audio_filepath": a, "offset": b, "text": c} for a, b, c in rows))
    for command in (["transcribe", "-f", "jsonl"], ["eval", "--json"]):
        table, lines = (program.run(*command, "-m", program.model, name).stdout for name in ("m.csv", "m.jsonl"))
        assert table == lines


@pytest.mark.parametrize("flags", ["", "--encoding mulaw"])
def test_what_is_no_audio_is_named_and_never_heard_as_bare_samples(program, tmp_path, flags):
    for name, member in {"calls.zip": "a.wav", "calls.xlsx": "[Content_Types].xml"}.items():
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr(member, bytes(999))
    (tmp_path / "notes.md").write_text("a few words\n" * 99)
    result = program.transcribe("calls.zip", "calls.xlsx", "notes.md", *flags.split(), status=1)
    for error, cause in zip(lines_of(result, "error"), ["unpack it", "CSV UTF-8", "but text"], strict=True):
        assert cause in error


def test_a_folder_finds_recordings_by_their_content_and_names_the_rest(program, tmp_path):
    wav = write_wav(tmp_path / "in/0001")
    shutil.copy(wav, tmp_path / "in/a.wav.bak")
    ffmpeg("-i", wav, "-f", "3gp", "-c:a", "aac", tmp_path / "in/memo.3gpp")
    ffmpeg("-i", wav, "-f", "mulaw", "-ar", "8000", tmp_path / "in/bare.dat")
    ffmpeg("-f", "lavfi", "-i", "color", "-frames", "1", tmp_path / "in/cover.png")
    (tmp_path / "in/README").write_text("Calls of March\n")
    (tmp_path / "in/.DS_Store").write_bytes(bytes(6000))
    (tmp_path / "in/april").symlink_to("gone")
    result = program.transcribe("in", "-o", "out", status=1)
    assert list(outputs_in(tmp_path / "out")) == ["0001.txt", "a.wav.bak.txt", "memo.3gpp.txt"]
    assert [error.split()[2] for error in lines_of(result, "error")] == ["in/april:"]
    for name in ("bare.dat", "cover.png", "README"):
        assert f"in/{name}" in " ".join(lines_of(result, "hint"))
    program.transcribe("in", "-o", "bare", "--encoding", "mulaw", status=1)
    assert outputs_in(tmp_path / "bare").keys() - outputs_in(tmp_path / "out").keys() == {"bare.dat.txt"}


def test_dialogic_adpcm_is_known_by_its_name_and_keeps_its_times(program, tmp_path):
    (tmp_path / "call.VOX").write_bytes(b"\x77\xff\x08\x80" * 10000)
    for flags, seconds in [("", 10), ("--encoding vox --sample-rate 6000", 13.333)]:
        (row,) = rows_of(program.transcribe("call.VOX", "-f", "jsonl", *flags.split()))
        assert row["duration"] == seconds
        assert {"damaged", "truncated"}.isdisjoint(warning["code"] for warning in row["warnings"])


def test_csv_has_a_row_for_each_segment_and_no_formula(program, tmp_path):
    names = ['=1+1,"x".wav', "007"]
    for name in names:
        write_wav(tmp_path / name, channels=2)
    flags = ["--channel-names", "@caller,Zoë", "--", *names]
    table = program.transcribe("-f", "csv", *flags).stdout
    assert table.count("\ufeff") == 1 and table.startswith("\ufeff")
    found = list(csv.DictReader(io.StringIO(table[1:], newline="")))
    speakers = ["'@caller", "Zoë"]
    assert [(*row.values(),) for row in found] == [
        (f"'{name}", f"{s['start']:.3f}", f"{s['end']:.3f}", str(s["channel"]), speakers[s["channel"]], s["text"])
        for name, row in zip(names, rows_of(program.transcribe("-f", "jsonl", *flags)), strict=True)
        for s in row["segments"]
    ]
    assert len(found) >= 4


def test_a_run_refuses_its_own_output_as_an_input(program, recordings, tmp_path):
    write_manifest(tmp_path / "m.jsonl", {"audio_filepath": "b.wav"})
    with (tmp_path / "results.jsonl").open("wb") as results:
        result = program.transcribe("m.jsonl", "./results.jsonl", "-f", "jsonl", stdout=results, status=2)
    assert "both an input and this run's own output" in result.stderr


@pytest.mark.parametrize("key", ["prediction", "their words"])
def test_eval_never_takes_the_reference_for_the_other_engines_text(program, recordings, tmp_path, key):
    write_manifest(tmp_path / "m.jsonl", {"audio_filepath": "b.wav", "text": "good day", key: "good hay"})
    command = ["eval", "-m", program.model, "m.jsonl", "--json", "--hypotheses", "m.jsonl"]
    assert (
        f'"text" was read, but may be the reference, with the engine\'s output in "{key}"'
        in program.run(*command, status=2).stderr
    )
    result = program.run(*command, "--hypothesis-key", key)
    assert json.loads(result.stdout)["comparison"]["other"]["wer"] == 50
    assert f'read from "{key}"' in result.stderr
