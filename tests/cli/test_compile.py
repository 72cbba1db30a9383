"""Compiled files, and models that must be refused."""

import json
import os
import shutil

import pytest
from harness import files_in, lines_of, rows_of, write_wav


@pytest.fixture
def checkpoint(program, tiny_checkpoint, tmp_path):
    """A copy to spoil, with a cache of its own."""
    write_wav(tmp_path / "a.wav")
    program.environment["VOXMILL_CACHE"] = str(tmp_path / "cache")
    return shutil.copytree(tiny_checkpoint, tmp_path / "my modèle")


def refusal(program, model):
    result = program.run("transcribe", "a.wav", "-m", model, status=2)
    assert result.stdout == ""
    (error,) = lines_of(result, "error")
    assert model in error
    return error


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_a_compiled_file_stands_alone_and_gives_the_same_rows(program, checkpoint, tmp_path, precision):
    expected = program.run("transcribe", "a.wav", "-f", "jsonl", "-m", checkpoint, "--precision", precision)
    compiled = program.run("compile", checkpoint, "-o", "new/tiny.bin", "--precision", precision)
    assert rows_of(expected)[0]["model"] in compiled.stderr
    shutil.rmtree(checkpoint)
    shutil.rmtree(tmp_path / "cache")
    assert program.run("transcribe", "a.wav", "-f", "jsonl", "-m", "new/tiny.bin").stdout == expected.stdout
    assert files_in(tmp_path) == ["a.wav", "new/tiny.bin"]


@pytest.mark.parametrize("kept", [0, 0.01, 0.9])
def test_a_compiled_file_that_is_cut_short_is_refused(program, checkpoint, tmp_path, kept):
    program.run("compile", checkpoint, "-o", "tiny.bin")
    os.truncate(tmp_path / "tiny.bin", int((tmp_path / "tiny.bin").stat().st_size * kept))
    refusal(program, "tiny.bin")


def test_a_checkpoint_that_is_cut_short_is_refused_and_leaves_no_file(program, checkpoint, tmp_path):
    weights = checkpoint / "model.safetensors"
    os.truncate(weights, weights.stat().st_size // 2)
    assert "model.safetensors" in refusal(program, checkpoint.name)
    program.run("compile", checkpoint, "-o", "new/tiny.bin", status=2)
    assert files_in(tmp_path / "new") == []


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("content", [None, "", "{}", "<html>Not found</html>"])
def test_a_missing_or_wrong_file_of_a_checkpoint_is_named(program, checkpoint, name, content):
    (checkpoint / name).unlink()
    if content is not None:
        (checkpoint / name).write_text(content)
    assert name in refusal(program, checkpoint.name)


def test_compiling_onto_a_full_disk_leaves_no_file(program, checkpoint, small_disk):
    result = program.run("compile", checkpoint, "-o", "out/tiny.bin", under=small_disk("out", kilobytes=4), status=2)
    assert "cannot write out/tiny.bin: No space left on device" in result.stderr
    assert result.stdout == ""


def test_another_kind_of_model_is_refused_by_its_type(program, checkpoint):
    config = checkpoint / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"model_type": "bert"}))
    assert "bert" in refusal(program, checkpoint.name)


@pytest.mark.parametrize("model", ["a.wav", "./no-such-folder", "owner/not-cached"])
def test_what_is_no_model_is_refused(program, checkpoint, model):
    refusal(program, model)
