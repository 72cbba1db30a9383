"""No output is kept for other audio, replaced unseen, left in the clear or opened to more readers."""

import os
import shutil

import pytest
from harness import PATIENCE, ffmpeg, lines_of, outputs_in, wait_for, write_manifest, write_wav

EDITED = "Corrected by hand.\n"
REDACT = ("--redact", "numbers")


def tag(folder, title):
    ffmpeg("-i", folder / "a.wav", "-metadata", f"title={title}", folder / "a.mp3")


def test_a_new_tag_keeps_the_corrections_in_place(program, wav, tmp_path):
    tag(tmp_path, "call")
    program.transcribe("a.mp3", "-o", "out")
    (tmp_path / "out/a.mp3.txt").write_text(EDITED)
    tag(tmp_path, "reviewed call")
    program.transcribe("a.mp3", "-o", "out")
    assert program.transcribe("a.mp3", "-o", "out").stderr.endswith("; 1 already done\n")
    assert (tmp_path / "out/a.mp3.txt").read_text() == EDITED


@pytest.mark.parametrize("flags", ["", "--redo-stale -l en"])
def test_corrections_that_must_give_way_are_copied_and_named(program, wav, tmp_path, flags):
    program.transcribe("a.wav", "-o", "out", "-f", "txt,srt")
    (tmp_path / "out/a.wav.txt").write_text(EDITED)
    write_wav(tmp_path / "a.wav", seed=3)
    result = program.transcribe("a.wav", "-o", "out", *flags.split())
    assert "out/voxmill-replaced has what was there" in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.glob("out/voxmill-replaced/*/*")} == {"a.wav.txt": EDITED}
    # The format that was not asked for is redone too.
    program.transcribe("a.wav", "-o", "fresh", "-f", "txt,srt", *flags.split())
    assert outputs_in(tmp_path / "out") == outputs_in(tmp_path / "fresh")
    assert (
        "voxmill-replaced may hold numbers"
        in program.transcribe("a.wav", "-o", "out", *REDACT, "--overwrite", status=1).stderr
    )


def test_an_emptied_output_is_made_again(program, wav, tmp_path):
    program.transcribe("a.wav", "-o", "out")
    before = outputs_in(tmp_path / "out")
    (tmp_path / "out/a.wav.txt").write_text("")
    program.transcribe("a.wav", "-o", "out")
    assert outputs_in(tmp_path / "out") == before


@pytest.mark.parametrize(("audio", "transcript"), [(0o600, 0o600), (0o440, 0o640), (0o755, 0o644)])
def test_a_transcript_is_no_more_readable_than_its_recording(program, wav, tmp_path, audio, transcript):
    (tmp_path / "a.wav").chmod(audio)
    program.transcribe("a.wav", "-o", "out", "-f", "txt,json", umask=0o022)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("out/a.wav.*")} == {transcript}


def test_a_transcript_of_a_redirected_file_is_as_private_as_that(program, wav, tmp_path):
    (tmp_path / "a.wav").chmod(0o600)
    with (tmp_path / "a.wav").open() as audio:
        program.transcribe("-", "-o", "out", stdin=audio, umask=0o022)
    assert (tmp_path / "out/stdin.txt").stat().st_mode & 0o777 == 0o600


def test_redaction_leaves_a_users_own_table_alone(program, wav, tmp_path):
    program.transcribe("a.wav", "-o", "out")
    (tmp_path / "out/a.wav.csv").write_text("my,notes")
    program.transcribe("a.wav", "-o", "out", *REDACT, "--redo-stale")
    assert (tmp_path / "out/a.wav.csv").read_text() == "my,notes"


def test_a_name_that_is_too_long_fails_before_the_work(program, bucket):
    result = program.transcribe(f"{bucket.url}/{'x' * 249}.wav", "-o", "out", status=1)
    assert "257 bytes, and the limit is 255; shorten" in result.stderr
    assert bucket.requests == []


def test_the_query_tells_recordings_apart_and_a_signature_does_not(program, bucket):
    program.transcribe(f"{bucket.url}/download?id=a.wav&part=1", "-o", "out")
    for signature in (
        "X-Amz-Date=1&X-Amz-Signature=2",
        "AWSAccessKeyId=1&Expires=2&Signature=3",
        "X-Goog-Expires=1&X-Goog-Signature=2",
        "sv=1&se=2&sp=r&sig=3",
    ):
        result = program.transcribe(f"{bucket.url}/download?part=1&{signature}&id=a.wav", "-o", "out")
        assert result.stderr.endswith("; 1 already done\n")
    for query in ("id=b.wav&part=1", "id=a.wav&part=1&st=2", "id=a.wav&part=1&response-id=2", ""):
        result = program.transcribe(f"{bucket.url}/download?{query}", "-o", "out", status=1)
        assert "is that of another address" in result.stderr


@pytest.mark.parametrize("plain_format", ["txt", "srt"])
def test_redaction_never_succeeds_beside_a_clear_transcript(program, bucket, tmp_path, plain_format):
    slow = f"{bucket.url}/slow.wav"
    first = program.transcribe("a.wav").stdout.split()[0]
    (tmp_path / "digits.txt").write_text(f"{first} => 4111")
    job = [slow, "-o", "out", "--replace", "digits.txt"]
    with program.start_transcribing(*job, *REDACT) as redacting:
        wait_for(bucket.holding.is_set)
        bucket.delays = False
        program.transcribe(*job, "-f", plain_format)
        assert "4111" in (tmp_path / f"out/slow.wav.{plain_format}").read_text()
        bucket.released.set()
        errors = redacting.communicate(timeout=PATIENCE)[1].decode()
    assert "[redacted]" in (tmp_path / "out/slow.wav.txt").read_text()
    assert redacting.returncode == (plain_format == "srt") == ("slow.wav.srt may hold numbers" in errors)


def test_a_clear_transcript_that_redaction_cannot_replace_is_named(program, wav, tmp_path):
    write_manifest(tmp_path / "m.jsonl", {"audio_filepath": "a.wav", "language": "de"})
    program.transcribe("m.jsonl", "-o", "out", "-f", "txt,srt")
    (error,) = lines_of(program.transcribe("m.jsonl", "-o", "out", *REDACT, "--redo-stale", status=1), "error")
    assert error.endswith("may hold numbers: out/a.wav.txt, out/a.wav.srt")


@pytest.mark.skipif(
    "sanitizers" in os.environ.get("VOXMILL_BUILD", ""), reason="the sanitizer needs terabytes of addresses"
)
def test_a_limit_on_memory_is_named(program, wav):
    limited = [shutil.which("prlimit"), "--as=1200000000", "--stack=200000000"]
    assert "ulimit -v" in program.transcribe("a.wav", "--replicas", "16", under=limited, status=2).stderr
