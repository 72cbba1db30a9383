"""A bad input or a failed write costs only itself, and says why."""

import os
import resource
import select
import signal
import socket
import subprocess

import pytest
from harness import PATIENCE, lines_of, outputs_in, rows_of, wait_for, write_manifest, write_wav

PLAYLISTS = {
    "list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:2,\na.wav\n#EXT-X-ENDLIST\n",
    "concat.wav": "ffconcat version 1.0\nfile a.wav\n",
}


@pytest.fixture(autouse=True)
def good_files(tmp_path):
    write_wav(tmp_path / "a.wav", seed=1)
    write_wav(tmp_path / "z.wav", seed=2)


@pytest.mark.parametrize(
    ("name", "content", "code", "cause"),
    [
        ("empty.wav", "", "empty_file", "empty"),
        ("letter.wav", "Dear reader, this is no recording.\n" * 50, "not_audio", "not audio"),
        ("gone.wav", None, "not_found", "No such file"),
        ("gone.jsonl", None, "not_found", "No such file"),
        ("file:///a.wav", None, "unreadable", "only http and https"),
        ("s3://bucket/a.wav", None, "unreadable", "aws s3 presign"),
        ("note.DS2", "\x03ds2" + "\0" * 2000, "not_audio", "export it as WAV"),
        *((name, content, "playlist", "playlist") for name, content in PLAYLISTS.items()),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_input_is_named_and_the_others_finish(program, tmp_path, name, content, code, cause):
    if content is not None:
        (tmp_path / name).write_text(content)
    result = program.transcribe("a.wav", name, "z.wav", "-o", "out", status=1)
    (error,) = lines_of(result, "error")
    assert error.startswith(f"voxmill: error: {name}: ")
    assert cause in error.removeprefix(f"voxmill: error: {name}: ")
    assert result.stderr.endswith("; 1 failed\n")
    assert list(outputs_in(tmp_path / "out")) == ["a.wav.txt", "z.wav.txt"]

    before, failed, after = rows_of(program.transcribe("a.wav", name, "z.wav", "-f", "jsonl", status=1))
    assert before["text"] and after["text"]
    assert failed == {"audio_filepath": name, "error": {"code": code, "message": error.split(": ", 2)[2]}}


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_opens_nothing_that_it_names(program, tmp_path, name):
    # Opening this pipe would wait for a writer for ever.
    os.mkfifo(tmp_path / "pipe.wav")
    (tmp_path / name).write_text(PLAYLISTS[name].replace("a.wav", "pipe.wav"))
    assert program.transcribe(name, status=1).stdout == ""


@pytest.mark.parametrize("playlist", PLAYLISTS.values(), ids=PLAYLISTS)
def test_a_playlist_makes_no_connection_however_it_is_given(program, tmp_path, playlist):
    with socket.create_server(("127.0.0.1", 0)) as server:
        text = playlist.replace("a.wav", f"http://127.0.0.1:{server.getsockname()[1]}/a.wav")
        (tmp_path / "in").mkdir()
        (tmp_path / "in/list.mp3").write_text(text)
        write_manifest(tmp_path / "m.jsonl", {"audio_filepath": "in/list.mp3"})
        result = program.transcribe("in/list.mp3", "in", "m.jsonl", "-", "-f", "jsonl", input=text.encode(), status=1)
        assert select.select([server], [], [], 0)[0] == []
    assert [row["error"]["code"] for row in rows_of(result)] == ["playlist"] * 4


def test_an_empty_standard_input_is_named(program):
    result = program.transcribe("-", "a.wav", "-f", "jsonl", input=b"", status=1)
    assert [row.get("error", {}).get("code") for row in rows_of(result)] == ["empty_file", None]
    assert "error: standard input: is empty" in result.stderr


def test_bad_rows_name_the_manifest_and_the_line(program, tmp_path):
    write_manifest(
        tmp_path / "m.jsonl",
        {"audio_filepath": "a.wav"},
        "",
        '{"audio_filepath": "a.wav",',
        {"agent": "Ana"},
        {"audio_filepath": "gone.wav", "id": "g"},
        {"audio_filepath": "a.wav", "offset": 99},
        {"audio_filepath": "z.wav"},
    )
    result = program.transcribe("m.jsonl", "-f", "jsonl", status=1)
    rows = rows_of(result)
    codes = [None, "bad_manifest_row", "bad_manifest_row", "not_found", "bad_manifest_row", None]
    assert [row.get("error", {}).get("code") for row in rows] == codes
    assert rows[3]["id"] == "g"
    causes = {3: "not valid JSON", 4: "audio_filepath", 5: "gone.wav: No such file", 6: "past the end"}
    for error, (line, cause) in zip(lines_of(result, "error"), causes.items(), strict=True):
        assert f"m.jsonl:{line}: " in error
        assert cause in error


def test_a_file_that_ends_early_gives_its_text_and_a_warning(program, tmp_path):
    audio = write_wav(tmp_path / "cut.wav", seconds=6)
    os.truncate(audio, audio.stat().st_size // 2)
    result = program.transcribe("cut.wav", "-f", "jsonl")
    (row,) = rows_of(result)
    assert row["text"]
    assert row["duration"] == pytest.approx(3, abs=0.01)
    assert [warning["code"] for warning in row["warnings"]] == ["truncated"]
    (warning,) = lines_of(result, "warning")
    assert "cut.wav" in warning
    assert "ends early" in warning


def test_a_collision_fails_the_later_input(program, tmp_path):
    write_wav(tmp_path / "other/a.wav", seconds=5, seed=3)
    (error,) = lines_of(program.transcribe("a.wav", "other/a.wav", "-o", "out", status=1), "error")
    assert error.startswith("voxmill: error: other/a.wav: its output out/a.wav.txt collides with that of a.wav")
    assert (tmp_path / "out/a.wav.txt").read_text() == program.transcribe("a.wav").stdout


def test_an_output_never_replaces_its_manifest(program, tmp_path):
    manifest = write_manifest(tmp_path / "m.jsonl", {"audio_filepath": "a.wav", "id": "m"})
    before = manifest.read_text()
    program.transcribe("m.jsonl", "-o", ".", "-f", "jsonl", status=1)
    assert manifest.read_text() == before


@pytest.fixture
def one_large_output(tmp_path):
    """Arguments for a job whose second output alone is over 1 MB."""
    write_wav(tmp_path / "large.wav")
    large = {"audio_filepath": "large.wav", "notes": "x" * 1_000_000}
    write_manifest(tmp_path / "m.jsonl", {"audio_filepath": "a.wav"}, large, {"audio_filepath": "z.wav"})
    return ["m.jsonl", "-f", "jsonl", "-o", "out"]


def test_a_full_disk_fails_only_what_does_not_fit(program, small_disk, one_large_output):
    result = program.transcribe(*one_large_output, under=small_disk("out", kilobytes=256), status=1)
    error, of_the_list = lines_of(result, "error")
    assert "large.wav: cannot write out/large.wav.jsonl: No space left on device" in error
    assert "cannot write out/voxmill-failed.jsonl" in of_the_list
    assert result.stdout.split() == ["a.wav.jsonl", "z.wav.jsonl"]


def test_a_write_that_fails_midway_keeps_the_earlier_output(program, tmp_path, one_large_output):
    earlier = write_manifest(tmp_path / "out/large.wav.jsonl", "from an earlier run")
    result = program.transcribe(
        *one_large_output,
        "--overwrite",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        status=1,
    )
    assert "large.wav: cannot write out/large.wav.jsonl: File too large" in lines_of(result, "error")[0]
    assert list(outputs_in(tmp_path / "out")) == ["a.wav.jsonl", "large.wav.jsonl", "z.wav.jsonl"]
    assert earlier.read_text() == "from an earlier run\n"


def test_a_full_standard_output_ends_the_run(program):
    with open("/dev/full", "wb") as full:
        result = program.transcribe("a.wav", "z.wav", stdout=full, status=1)
    (error,) = lines_of(result, "error")
    assert "a.wav: cannot write standard output: No space left on device; the run stops here" in error


def test_a_standard_output_without_a_reader_ends_the_run(program):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        result = program.transcribe(*["a.wav"] * 200, stdout=pipe, status=1)
    (error,) = lines_of(result, "error")
    assert "a.wav: cannot write standard output: Broken pipe" in error


def test_a_closed_standard_output_is_an_error(program):
    result = program.transcribe("a.wav", preexec_fn=lambda: os.close(1), status=1)
    assert "cannot write standard output" in result.stderr


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_an_interrupt_leaves_only_whole_files(program, tmp_path, interrupt):
    rows = [{"audio_filepath": "a.wav", "id": n, "notes": "x" * 100_000} for n in range(100)]
    write_manifest(tmp_path / "m.jsonl", *rows)
    # Standard input never ends, so the run cannot finish first.
    with program.start_transcribing(
        *("m.jsonl", "-", "-f", "jsonl", "-o", "out"),
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(interrupt, signal.SIG_DFL),
    ) as process:
        wait_for((tmp_path / "out/0.jsonl").exists)
        process.send_signal(interrupt)
        assert process.wait(PATIENCE) == -interrupt
        assert "run the same command again" in process.stderr.read().decode()
    for name in outputs_in(tmp_path / "out"):
        assert name.removesuffix(".jsonl").isdigit()
        assert (tmp_path / "out" / name).read_text().endswith('x"}\n')


def test_a_read_only_output_folder_is_refused_before_any_work(program, tmp_path, small_disk):
    *launcher, script, name = small_disk("out", kilobytes=64)
    result = program.transcribe(
        "a.wav", "-o", "out", under=[*launcher, script.replace("size=", "ro,size="), name], status=2
    )
    assert "Read-only file system" in result.stderr
