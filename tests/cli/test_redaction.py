"""What redaction needs, and how it fails, with tiny models."""

import json
import subprocess

from harness import files_in, rows_of, write_manifest, write_wav


def test_without_its_classifier_nothing_is_written(program, serve, wav, tmp_path):
    result = program.transcribe("a.wav", "--redact", "pii", "-o", "out", status=2)
    assert "dslim/bert-base-NER" in result.stderr and not (tmp_path / "out/a.wav.txt").exists()
    assert serve().listen(wav, "redact=name").status >= 400
    assert program.transcribe("a.wav", "--redact", "pci", "-l", "en").stdout


def test_the_classifier_may_be_the_users_own_but_no_other_kind_of_model(program, checkpoint_maker, wav, tmp_path):
    subprocess.run([checkpoint_maker, tmp_path / "bert", "bert"], check=True)
    assert program.transcribe("a.wav", "--redact", "pii", "--name-model", "bert").stdout
    result = program.transcribe("a.wav", "--redact", "pii", "--name-model", program.model, status=2)
    assert "token classifier" in result.stderr and not result.stdout


def test_a_manifests_keys_are_repeated_only_by_name(program, tmp_path):
    write_wav(tmp_path / "a.wav")
    rows = ({"audio_filepath": name, "caller": "Ana Lee", "queue": "loans"} for name in ("a.wav", "gone.wav"))
    write_manifest(tmp_path / "m.jsonl", *rows)
    result = program.transcribe("m.jsonl", "--redact", "pci", "-f", "jsonl", status=1)
    assert "Ana" not in result.stdout and "queue" not in rows_of(result)[0]
    program.transcribe("m.jsonl", "--redact", "pci", "--keep-keys", "queue", "-o", "out", "-f", "json", status=1)
    assert json.loads((tmp_path / "out/a.wav.json").read_text())["queue"] == "loans"
    assert [name for name in files_in(tmp_path / "out") if b"Ana Lee" in (tmp_path / "out" / name).read_bytes()] == []


def test_a_silenced_copy_is_resumed_and_goes_stale_like_any_output(program, wav, tmp_path):
    assert "--output-dir" in program.transcribe("a.wav", "--redact", "pci", "--redact-audio", status=2).stderr
    flags = ("a.wav", "-o", "out", "--redact", "pin")
    program.transcribe(*flags)
    program.transcribe(*flags, "--redact-audio")
    copy = tmp_path / "out/a.wav.redacted.wav"
    made = copy.stat().st_ino
    program.transcribe(*flags, "--redact-audio")
    assert copy.stat().st_ino == made
    (tmp_path / "out/a.wav.txt").unlink()
    assert "redacted.wav was made with other options" in program.transcribe(*flags, "--redact", "ssn", status=1).stderr
