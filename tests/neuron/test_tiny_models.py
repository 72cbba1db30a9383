"""`--device neuron` with tiny random models, on the stand-ins for neuronx-cc and libnrt."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import lines_of, rows_of, write_wav

pytestmark = pytest.mark.neuron

NEURON = ("--device", "neuron")
FLOAT32 = ("--precision", "float32")


def compile_for_batches_of(size, neuron, *flags):
    result = neuron.run("compile", neuron.model, "-o", "bundle", *NEURON, *FLOAT32, "--batch-size", str(size), *flags)
    neuron.model = "bundle"
    return result


def words_in(result):
    words = [[(word["word"], word["start"], word["end"]) for word in row["words"]] for row in rows_of(result)]
    assert all(words)
    return words


@pytest.fixture
def inputs(tmp_path):
    """Lengths for several buckets."""
    lengths = [0.6, 1, 2.4, 3, 7, 0.8] * 6
    return [*(write_wav(tmp_path / f"{seed}.wav", length, seed) for seed, length in enumerate(lengths)), "-f", "jsonl"]


@pytest.mark.usefixtures("with_patience")
@pytest.mark.parametrize("precision", ["float32", pytest.param("bfloat16", marks=pytest.mark.slow)])
def test_every_op_matches_the_reference(core, precision):
    def names_in(result):
        return [line.split()[1] for line in result.stdout.splitlines() if line.endswith("pass")]

    speaker_ops = {"conv2d,", "batch_norm_relu", "center", "pool"}  # which stay on the host
    expected = [name for name in names_in(core.run("--check-ops", *FLOAT32)) if name not in speaker_ops]
    assert names_in(core.run("--check-ops", *NEURON, "--precision", precision)) == expected


def test_eight_replicas_give_the_words_of_the_cpu_at_any_batch_size(neuron, inputs):
    expected = words_in(neuron.transcribe(*inputs, *FLOAT32))
    compile_for_batches_of(8, neuron)
    neuron.environment["STAND_IN_CORES"] = "8"
    for size in ("1", "3", "8"):
        result = neuron.transcribe(*inputs, *NEURON, "--batch-size", size)
        assert words_in(result) == expected
        (warning,) = lines_of(result, "warning")
        assert "8 x " in warning
        assert "untested on real chips" in warning
    assert {execution["core"] for execution in neuron.take_executions()} == set(range(8))


@pytest.mark.parametrize(("kind", "flags"), [("ctc", ()), ("whisper", ("--beam-size", "5", "-l", "en"))])
def test_other_searches_give_the_words_of_the_cpu(neuron, checkpoint_maker, tmp_path, kind, flags):
    neuron.model = tmp_path / kind
    subprocess.run([checkpoint_maker, neuron.model, kind], check=True)
    flags = (write_wav(tmp_path / "a.wav", 1), write_wav(tmp_path / "b.wav", 2, 1), "-f", "jsonl", *flags)
    expected = words_in(neuron.transcribe(*flags, *FLOAT32))
    compile_for_batches_of(2, neuron)
    assert words_in(neuron.transcribe(*flags, *NEURON)) == expected


def test_failing_cores_hand_their_batches_to_the_others(neuron, inputs):
    expected = words_in(neuron.transcribe(*inputs, *FLOAT32))
    compile_for_batches_of(8, neuron)
    neuron.environment |= {"STAND_IN_CORES": "8", "STAND_IN_FAILING_CORES": "0,1,2,3", "STAND_IN_FAILING_RUN": "5"}
    result = neuron.transcribe(*inputs, *NEURON, "--batch-size", "2")
    assert words_in(result) == expected

    failed = sorted(execution["core"] for execution in neuron.take_executions() if execution["status"])
    warnings = sorted(lines_of(result, "warning"))[:-1]
    assert 0 < len(failed) == len(set(failed))
    for number, warning in zip(failed, warnings, strict=True):
        assert f"NeuronCore {number} could not run a module: its device memory has an uncorrectable error" in warning


def test_when_the_last_core_fails_the_next_run_finishes_the_job(neuron, inputs, tmp_path):
    compile_for_batches_of(8, neuron)
    flags = (*inputs[:6], "-o", "out", *NEURON)
    failing = {"STAND_IN_CORES": "2", "STAND_IN_FAILING_CORES": "0,1", "STAND_IN_STATUS": "5"}
    (error,) = lines_of(neuron.transcribe(*flags, env=neuron.environment | failing, status=2), "error")
    assert "NEURON_RT_EXEC_TIMEOUT" in error
    assert "resumes" in error
    neuron.transcribe(*flags)
    assert len(list(tmp_path.glob("out/**/*.txt"))) == 6


@pytest.mark.parametrize(
    ("machine", "cure"),
    [
        ({"LD_LIBRARY_PATH": ""}, "install AWS's aws-neuronx-runtime-lib"),
        ({"STAND_IN_CORES": "0"}, "NEURON_RT_VISIBLE_CORES"),
        ({"STAND_IN_CHIP": "trn1"}, "--target CHIP"),
        ({"NEURON_LOGICAL_NC_CONFIG": "1"}, "--logical-nc-config 1"),
    ],
)
def test_a_machine_that_cannot_run_a_bundle_is_told_the_cure(neuron, tmp_path, machine, cure):
    if "LD_LIBRARY_PATH" in machine and Path("/opt/aws/neuron").exists():
        pytest.skip("this machine has the real runtime")
    compile_for_batches_of(1, neuron)
    neuron.environment |= machine
    result = neuron.transcribe(write_wav(tmp_path / "a.wav"), *NEURON, status=2)
    (error,) = lines_of(result, "error")
    assert cure in error
    assert result.stdout == ""


def test_a_bundle_needs_no_compiler_and_is_never_picked_by_auto(neuron, tmp_path):
    sound = write_wav(tmp_path / "a.wav")
    assert neuron.transcribe(sound, "-o", "out").stderr.endswith(" real time on the CPU\n")
    compile_for_batches_of(1, neuron)
    assert "use --device neuron" in neuron.transcribe(sound, status=2).stderr
    neuron.environment["PATH"] = neuron.environment["PATH"].split(":", 1)[1]
    assert "compiled for batches of at most 1" in neuron.transcribe(sound, *NEURON, "--batch-size", "4").stderr


def test_only_what_changed_is_compiled_again(neuron, tmp_path):
    flags = ("compile", neuron.model, "-o", "bundle", *NEURON, *FLOAT32, "--batch-size", "1")
    neuron.run(*flags)
    first = (tmp_path / "bundle").read_bytes()
    neuron.environment |= {"STAND_IN_COMPILER_FAILS": "no room in SBUF", "TMPDIR": str(tmp_path)}
    neuron.run(*flags)
    assert "no room in SBUF; its input and logs are in" in neuron.run(*flags, "--target", "inf2", status=2).stderr
    neuron.run(*flags, env=neuron.environment | {"STAND_IN_COMPILER_VERSION": "2"}, status=2)
    assert (tmp_path / "bundle").read_bytes() == first


def test_without_a_compiler_the_modules_can_still_be_emitted_as_their_listing_says(neuron, tmp_path):
    from jaxlib import xla_client

    neuron.environment["PATH"] = str(tmp_path)
    assert "install it from AWS's" in neuron.run("compile", neuron.model, "-o", "bundle", *NEURON, status=2).stderr
    neuron.run("compile", neuron.model, "--emit", "hlo", *NEURON)
    listing = json.loads((tmp_path / "hlo/modules.json").read_text())
    stored = (tmp_path / "hlo/weights.safetensors").read_bytes()
    weights = json.loads(stored[8 : 8 + int.from_bytes(stored[:8], "little")])
    assert {module["sequences"] for module in listing["modules"]} == {1, 8, 32, 128}
    for module in listing["modules"]:
        signature = xla_client.XlaComputation((tmp_path / f"hlo/{module['name']}.hlo.pb").read_bytes()).program_shape()
        shapes = [(str(shape.numpy_dtype()), list(shape.dimensions())) for shape in signature.parameter_shapes()]
        assert shapes == [(port["type"], port["shape"]) for port in module["inputs"]]
        assert {port["tensor"] for port in module["inputs"] if port["role"] == "weight"} <= weights.keys()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o bundle --target trn1", "--target requires --device neuron"),
        ("-o bundle --device neuron --target trn9", "use inf2, trn1, trn1n, trn2 or trn3"),
        ("-o bundle --device neuron --target inf2 --logical-nc-config 2", "leave out --logical-nc-config"),
        ("-o bundle --device neuron --precision int8", "use auto, bfloat16 or float32"),
        ("--device neuron", "--output is required"),
    ],
)
def test_wrong_options_are_refused(neuron, flags, cause):
    assert cause in neuron.run("compile", neuron.model, *flags.split(), status=2).stderr


@pytest.mark.slow
@pytest.mark.usefixtures("with_patience")
def test_the_script_for_an_instance_runs_to_its_end(neuron, voxmill_binary, tmp_path):
    neuron.binary = Path(__file__).parents[2] / "bench/neuron"
    flags = ["--binary", voxmill_binary, "--model", neuron.model, *FLOAT32, "--price", "2", "--seconds", "0"]
    result = neuron.run(write_wav(tmp_path / "a.wav", 1), *flags, "--batch-sizes", "1", "8", "--skip", "ops")
    assert result.stdout.endswith("PASSED\n")
    results = json.loads((tmp_path / "build-neuron/results.json").read_text())
    assert len(results["verify"]["layers"]) > 20
    assert [(row["size"], row["differing"]) for row in results["tokens"]["batches"]] == [(1, 0), (8, 0)]
    assert [row["speed"] / row["audio_hours_per_dollar"] for row in results["sweep"]["batches"]] == [2, 2]


def test_a_fit_gives_the_cpus_words(neuron, calls_to_fit, tmp_path):
    inputs = [write_wav(tmp_path / f"{seed}.wav", 1 + seed / 2, seed) for seed in range(3)]
    fit = ("compile", neuron.model, "--fit", calls_to_fit, "--max-change", "100", "--precision", "float32")
    neuron.run(*fit, "-o", "cpu.voxmill")
    neuron.run(*fit, "-o", "neuron.voxmill", "--device", "neuron", "--batch-size", "1")
    expected = neuron.run("transcribe", *inputs, "-m", "cpu.voxmill")
    assert "3 of 3 chunks" not in expected.stderr
    assert neuron.run("transcribe", *inputs, "-m", "neuron.voxmill", "--device", "neuron").stdout == expected.stdout
