"""Inputs at addresses on a local server."""

import json
import subprocess

import pytest
from harness import PATIENCE, files_in, lines_of, outputs_in, rows_of, wait_for, write_manifest

SECRET = "X-Signature=s3cr3t%2F+"


def test_a_signed_address_gives_the_text_of_the_file_and_its_query_stays_secret(program, bucket, tmp_path):
    write_manifest(tmp_path / "m.jsonl", {"audio_filepath": f"{bucket.url}/calls/Zoë 1.wav?{SECRET}"})
    result = program.transcribe("m.jsonl", f"{bucket.url}/x/b.wav?{SECRET}", "-f", "txt,json", "-o", "out")
    outputs = outputs_in(tmp_path / "out")
    assert list(outputs) == ["b.wav.json", "b.wav.txt", "calls/Zoë 1.wav.json", "calls/Zoë 1.wav.txt"]
    assert outputs["b.wav.txt"].decode() == program.transcribe("a.wav").stdout
    assert json.loads(outputs["b.wav.json"])["audio_filepath"] == f"{bucket.url}/x/b.wav"
    assert {request.path for request in bucket.requests} == {f"/calls/Zo%C3%AB%201.wav?{SECRET}", f"/x/b.wav?{SECRET}"}
    assert "s3cr3t" not in result.stderr + str(outputs)


def test_a_new_signature_is_the_same_input(program, bucket):
    program.transcribe(f"{bucket.url}/a.wav?expires=1", "-o", "out")
    assert program.transcribe(f"{bucket.url}/a.wav?expires=2", "-o", "out").stderr.endswith("; 1 already done\n")
    assert len(bucket.requests) == 1


def test_the_same_name_from_another_address_or_a_file_fails(program, bucket, tmp_path):
    program.transcribe(f"{bucket.url}/a.wav", "-o", "out")
    (tmp_path / "out/a.wav.txt").write_text("corrected")
    for source in (f"{bucket.url}/moved/a.wav", "a.wav"):
        assert "another address" in program.transcribe(source, "-o", "out", status=1).stderr
    assert (tmp_path / "out/a.wav.txt").read_text() == "corrected"


def test_a_slow_run_keeps_the_edits_and_failures_of_a_quick_one(program, bucket, tmp_path):
    slow = f"{bucket.url}/slow.wav"
    with program.start_transcribing(slow, "-o", "out") as process:
        wait_for(bucket.holding.is_set)
        bucket.delays = False
        program.transcribe(slow, "gone.wav", "-o", "out", status=1)
        (tmp_path / "out/slow.wav.txt").write_text("corrected")
        bucket.released.set()
        assert process.wait(PATIENCE) == 0
    assert (tmp_path / "out/slow.wav.txt").read_text() == "corrected"
    assert "gone.wav" in (tmp_path / "out/voxmill-failed.jsonl").read_text()


def test_a_misplaced_address_shows_no_secret(program, bucket, tmp_path):
    address = f"{bucket.url}/x/../b.wav?{SECRET}"
    write_manifest(tmp_path / "m.jsonl", {"audio_filepath": f" {address}", "id": f" {address}"})
    results = [
        program.run(address, status=2),
        program.transcribe("a.wav", f"--shard={address}", status=2),
        program.transcribe("a.wav", "-o", address, status=2),
        program.transcribe("m.jsonl", "-f", "json", "-o", "out"),
    ]
    assert "not to an address" in results[2].stderr
    assert [request.path for request in bucket.requests] == [f"/x/../b.wav?{SECRET}"]
    assert "s3cr3t" not in "".join(result.stderr for result in results) + str(outputs_in(tmp_path / "out"))


def test_a_busy_server_is_asked_again_and_a_broken_transfer_resumes(program, bucket):
    bucket.faults = [503, "drop", "drop"]
    assert program.transcribe(f"{bucket.url}/a.wav").stdout == program.transcribe("a.wav").stdout
    assert [bool(request.headers["Range"]) for request in bucket.requests] == [False, False, True, True]


@pytest.mark.parametrize(("status", "cause"), [(403, "signature"), (404, "check the address")])
def test_a_refusal_fails_that_input_alone_and_quotes_no_secret(program, bucket, tmp_path, status, cause):
    bucket.faults = [status]
    address = f"{bucket.url}/b.wav?{SECRET}".replace("//", "//me:s3cr3t@")
    write_manifest(tmp_path / "m.jsonl", {"audio_filepath": address}, {"audio_filepath": address, "offset": "x"})
    result = program.transcribe("m.jsonl", "a.wav", "-o", "out", status=1)
    assert any(cause in error for error in lines_of(result, "error"))
    assert list(outputs_in(tmp_path / "out")) == ["a.wav.txt"]
    written = "".join((tmp_path / "out" / name).read_text() for name in files_in(tmp_path / "out"))
    assert "s3cr3t" not in result.stderr + written


def test_later_inputs_are_fetched_while_every_reader_waits(program, bucket):
    slow = [f"{bucket.url}/slow.wav?{number}" for number in range(4)]
    with program.start_transcribing(*slow, f"{bucket.url}/last.wav", stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: any(request.path == "/last.wav" for request in bucket.requests))
        bucket.released.set()
        assert process.wait(PATIENCE) == 0


def test_many_addresses_and_ranges_all_arrive(program, bucket, tmp_path):
    rows = [{"audio_filepath": f"{bucket.url}/{n // 2}.wav", "offset": n % 2, "duration": 1} for n in range(60)]
    result = program.transcribe(write_manifest(tmp_path / "m.jsonl", *rows), "-f", "jsonl")
    texts = [row["text"] for row in rows_of(result)]
    assert texts == texts[:2] * 30
    assert texts[0] != texts[1]
