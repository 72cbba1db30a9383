"""Compiled files, and models that must be refused."""

import json
import os
import random
import shutil
import struct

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


def overwrite(path, place, content):
    with path.open("r+b") as file:
        file.seek(place)
        file.write(content)


def test_any_flipped_bit_in_a_compiled_file_is_refused(program, checkpoint, tmp_path):
    program.run("compile", checkpoint, "-o", "tiny.bin")
    whole = (tmp_path / "tiny.bin").read_bytes()
    chance = random.Random(1)
    for place in [whole.index(b"pieces") + 20, *chance.sample(range(len(whole)), 8), len(whole) - 1]:
        overwrite(tmp_path / "tiny.bin", place, bytes([whole[place] ^ 1 << chance.randrange(8)]))
        refusal(program, "tiny.bin")
        overwrite(tmp_path / "tiny.bin", 0, whole)


def test_a_model_whose_second_half_never_arrived_is_refused(program, checkpoint, tmp_path):
    program.run("compile", checkpoint, "-o", "tiny.bin")
    for file, model in [(tmp_path / "tiny.bin", "tiny.bin"), (checkpoint / "model.safetensors", checkpoint.name)]:
        size = file.stat().st_size
        overwrite(file, size // 2, bytes(size - size // 2))
        assert file.name in refusal(program, model)


def test_weights_that_overflow_fail_the_input_and_name_the_model(program, checkpoint):
    weights = checkpoint / "model.safetensors"
    whole = weights.read_bytes()
    data = 8 + int.from_bytes(whole[:8], "little")
    first, end = json.loads(whole[8:data])["joint.head.weight"]["data_offsets"]
    overwrite(weights, data + first, struct.pack("<f", 3e38) * ((end - first) // 4))
    result = program.run("transcribe", "a.wav", "-m", checkpoint, "--precision", "float32", status=1)
    (error,) = lines_of(result, "error")
    assert f"a.wav: cannot use the model {checkpoint.name}: it gave a score that is not a number" in error


@pytest.mark.parametrize("key", ["num_hidden_layers", "num_decoder_layers"])
def test_a_configuration_with_fewer_layers_than_the_weights_is_refused(program, checkpoint, key):
    config = json.loads((checkpoint / "config.json").read_text())
    (config if key in config else config["encoder_config"])[key] = 1
    (checkpoint / "config.json").write_text(json.dumps(config))
    assert "has no place" in refusal(program, checkpoint.name)


def test_compiling_replaces_neither_a_pipe_nor_a_link(program, checkpoint, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in program.run("compile", checkpoint, "-o", "pipe", status=2).stderr
    assert (tmp_path / "pipe").is_fifo()
    (tmp_path / "target").touch()
    (tmp_path / "link").symlink_to("target")
    program.run("compile", checkpoint, "-o", "link")
    assert (tmp_path / "link").is_symlink()
    program.run("transcribe", "a.wav", "-m", "target")


def test_a_missing_compiled_file_is_not_taken_for_a_hub_name(program, checkpoint):
    assert "no such file" in refusal(program, "models/tiny.safetensors")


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


@pytest.mark.parametrize("model", ["a.wav", "./no-such-folder", "owner/not-cached"])
def test_what_is_no_model_is_refused(program, checkpoint, model):
    refusal(program, model)
