"""`voxmill verify`. Faults in kernels are planted in tests/lab."""

import array
import json
import math
import shutil
import struct
import wave

import pytest
from harness import RATE, lines_of, write_wav

DAMAGED = "encoder.layers.1.feed_forward2.linear2"


@pytest.fixture(autouse=True)
def recording(tmp_path):
    return write_wav(tmp_path / "a.wav")


def verify(program, *arguments, **options):
    return program.run("verify", "-m", program.model, *arguments, **options)


def samples_of(path):
    with wave.open(str(path)) as sound:
        return [sample / 32768 for sample in array.array("h", sound.readframes(sound.getnframes()))]


def write_dump(path, **tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        header[name] = {
            "dtype": "F32",
            "shape": [len(values)],
            "data_offsets": [len(data), len(data) + 4 * len(values)],
        }
        data += array.array("f", values).tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def damage(path, tensor, change):
    """Changes the first quarter of a tensor's bytes."""
    whole = bytearray(path.read_bytes())
    data = 8 + int.from_bytes(whole[:8], "little")
    first, end = json.loads(whole[8:data])[tensor]["data_offsets"]
    part = slice(data + first, data + first + (end - first) // 4)
    whole[part] = bytes(map(change, whole[part]))
    path.write_bytes(whole)


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_a_sound_model_passes_every_check(program, precision):
    report = json.loads(verify(program, "a.wav", "--precision", precision, "--json").stdout)
    assert (report["passed"], report["failures"], report["first_failed_layer"]) == (True, [], None)
    assert report["model"].endswith(precision)
    assert report["batches"] == [{"size": size, "excerpts": 128, "differing": 0} for size in (7, 32, 128)]
    transcript = program.transcribe("a.wav", "--precision", precision).stdout
    assert report["device"]["text"] == transcript.strip() != ""
    layers = {layer["name"]: layer for layer in report["layers"]}
    assert {"features.log_mel", DAMAGED, "decoder.lstm.cell_l1", "joint.token"} <= layers.keys()
    assert (layers[DAMAGED]["alone"]["db"] < 60) == (precision == "int8")
    norm = layers["encoder.layers.1.norm_out"]
    assert norm["accumulated"]["db"] < norm["alone"]["db"]


def test_the_table_has_each_layer_and_keeps_a_name_as_text(program, recording):
    recording.rename(recording.with_name("a\x1b[2J.wav"))
    lines = verify(program, "a\x1b[2J.wav").stdout.splitlines()
    assert [len(line.split()) for line in lines if line.startswith(DAMAGED)] == [3]
    assert any(line.startswith("Input: a\\x1b[2J.wav, from 0.0 to 2.0 s") for line in lines)
    assert lines[-1] == "PASSED"


def test_only_the_first_speech_of_a_long_stream_is_used(program, tmp_path):
    stream = write_wav(tmp_path / "long.wav", seconds=40).read_bytes()
    report = json.loads(verify(program, "-", "--json", input=stream).stdout)
    assert 10 < report["end"] <= 30


@pytest.mark.parametrize(
    ("precision", "tensor", "change"),
    [
        ("int8", "weight", lambda byte: byte ^ 0x10),
        ("float32", "weight", lambda byte: 0),
        ("int8", "weight.scales", lambda byte: 0xFF),  # not a number
    ],
)
def test_a_damaged_weight_is_named_by_its_layer(program, tmp_path, precision, tensor, change):
    program.run("compile", program.model, "-o", "tiny.bin", "--precision", precision)
    arguments = ["verify", "a.wav", "-m", "tiny.bin", "--checkpoint", program.model]
    program.run(*arguments)
    damage(tmp_path / "tiny.bin", f"{DAMAGED}.{tensor}", change)
    report = json.loads(program.run(*arguments, "--json", status=1).stdout)
    assert (report["passed"], report["first_failed_layer"]) == (False, DAMAGED)
    assert [layer["name"] for layer in report["layers"] if layer["alone"]["db"] < layer["alone"]["tolerance"]] == [
        DAMAGED
    ]
    table = program.run(*arguments, status=1).stdout
    assert "FAILED: the compiled file's checksum is wrong" in table
    assert f"FAILED: the first layer past its tolerance is {DAMAGED}:" in table


def test_a_compiled_file_needs_its_own_checkpoint(program, tmp_path):
    program.run("compile", program.model, "-o", "tiny.bin")
    arguments = ["verify", "a.wav", "-m", "tiny.bin"]
    assert "--checkpoint" in program.run(*arguments, status=2).stderr
    assert "tiny.bin is a file" in program.run(*arguments, "--checkpoint", "tiny.bin", status=2).stderr
    assert "no-such" in program.run(*arguments, "--checkpoint", "no-such", status=2).stderr

    processor = shutil.copytree(program.model, tmp_path / "other") / "processor_config.json"
    processor.write_text(processor.read_text().replace('"n_fft": 128', '"n_fft": 256'))
    assert "other: it has other layers" in program.run(*arguments, "--checkpoint", "other", status=2).stderr


def test_a_dump_with_too_few_layers_fails_and_the_missing_ones_are_named(program, recording, tmp_path):
    write_dump(tmp_path / "dump", samples=samples_of(recording))
    table = verify(program, "a.wav", "--against", "dump", status=1).stdout
    assert "not compared: features.frames, features.power" in table
    assert "FAILED: the dump has only 0 of the" in table


def test_a_dump_of_another_recording_is_refused(program, tmp_path):
    write_dump(tmp_path / "dump", samples=samples_of(write_wav(tmp_path / "b.wav", seed=1)))
    assert "another recording" in verify(program, "a.wav", "--against", "dump", status=1).stderr


@pytest.mark.parametrize("tensors", [None, {}, {"samples": [math.nan]}, {"samples": [0.1] * (30 * RATE + 1)}])
def test_what_is_no_dump_is_refused(program, tmp_path, tensors):
    (tmp_path / "dump").write_text("not a dump")
    if tensors is not None:
        write_dump(tmp_path / "dump", **tensors)
    (error,) = lines_of(verify(program, "a.wav", "--against", "dump", status=2), "error")
    assert "cannot use the activations dump" in error


@pytest.mark.parametrize(
    ("name", "cause"), [("missing.wav", "No such file"), (".", "is a folder"), ("empty.wav", "no speech")]
)
def test_a_bad_input_is_named(program, tmp_path, name, cause):
    write_wav(tmp_path / "empty.wav", seconds=0)
    result = verify(program, name, status=1)
    (error,) = lines_of(result, "error")
    assert f"{name}: " in error
    assert cause in error
    assert result.stdout == ""


def test_an_input_too_short_for_any_layer_does_not_pass(program, tmp_path):
    write_wav(tmp_path / "click.wav", seconds=0.01)
    assert "too short" in verify(program, "click.wav", status=1).stdout
