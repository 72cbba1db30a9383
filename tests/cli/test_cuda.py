"""`--device cuda`: without a GPU, and on the stand-in for CUDA."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import Program, lines_of, rows_of, write_manifest, write_wav

CUDA = ("--device", "cuda")


@pytest.fixture
def gpu(stand_in_binary, tiny_checkpoint, tmp_path):
    write_wav(tmp_path / "a.wav", 1)
    program = Program(stand_in_binary, tiny_checkpoint, tmp_path / "cache", tmp_path)
    program.environment.pop("CUDA_VISIBLE_DEVICES", None)
    return program


def study(gpu, command, *arguments, **options):
    """Checks that the user is warned once, and of nothing else."""
    result = gpu.run(command, "-m", gpu.model, *CUDA, *arguments, **options)
    (warning,) = lines_of(result, "warning")
    assert "untested on real GPUs" in warning
    return result


def name_in(result):
    return re.search(r"running on (.*), but", result.stderr)[1]


@pytest.mark.parametrize(
    "arguments",
    [
        "transcribe gone.wav a.wav -f jsonl",
        "transcribe a.wav -o out",
        "eval set.jsonl",
        "verify gone.wav",
        "profile a.wav --html page.html",
        "tune a.wav",
        "models pull",
    ],
)
def test_without_a_gpu_nothing_is_fetched_or_written(program, tmp_path, arguments):
    write_wav(tmp_path / "a.wav", 1)
    write_manifest(tmp_path / "set.jsonl", {"audio_filepath": "a.wav", "text": "a"})
    program.environment |= {"CUDA_VISIBLE_DEVICES": "", "VOXMILL_CACHE": str(tmp_path / "cache")}
    result = program.run(*arguments.split(), *CUDA, status=2)
    (error,) = result.stderr.splitlines()
    assert "cuda" in error
    assert "--device cpu" in error
    assert result.stdout == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.wav", "set.jsonl"]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no CUDA toolkit")
def test_the_program_has_code_for_three_gpus_and_needs_no_library_of_theirs(voxmill_binary):
    needed = subprocess.check_output(["readelf", "--dynamic", voxmill_binary], text=True)
    if "libasan" in needed:
        pytest.skip("a build with sanitizers leaves CUDA out")
    assert set(re.findall(rb"-arch (sm_\d+)", voxmill_binary.read_bytes())) == {b"sm_80", b"sm_89", b"sm_90"}
    assert [name for name in re.findall(r"NEEDED.*\[(.*)\]", needed) if re.match("libcu(da|blas)", name)] == []


def test_a_file_for_a_gpu_is_compiled_without_one_and_runs_only_there(program, gpu):
    program.environment["CUDA_VISIBLE_DEVICES"] = ""
    program.run("compile", program.model, "-o", "gpu.model", *CUDA, "--precision", "float16")
    assert "use --device cuda" in gpu.run("transcribe", "a.wav", "-m", "gpu.model", status=2).stderr
    gpu.model = "gpu.model"
    assert rows_of(study(gpu, "transcribe", "a.wav", "-f", "jsonl"))[0]["model"].endswith(":float16")


def test_auto_is_the_cpu_and_a_job_resumes_on_gpus(gpu, tmp_path):
    gpu.environment["STAND_IN_GPUS"] = "2"
    assert "untested on real GPUs" in gpu.run("--version").stdout
    on_cpu = gpu.transcribe("a.wav", "-o", "out", "--precision", "float32")
    assert lines_of(on_cpu, "warning") == []
    assert on_cpu.stderr.endswith(" real time on the CPU\n")

    (tmp_path / "b.wav").write_bytes((tmp_path / "a.wav").read_bytes())
    result = study(gpu, "transcribe", "a.wav", "b.wav", "-o", "out", "--precision", "float32")
    assert name_in(result).startswith("2 x ")
    assert result.stderr.endswith(f" real time on {name_in(result)}; 1 already done\n")
    assert (tmp_path / "out/b.wav.txt").read_text() == (tmp_path / "out/a.wav.txt").read_text()


def test_short_memory_shrinks_the_batch_and_then_fails_clearly(gpu):
    gpu.environment["STAND_IN_MEMORY_MIB"] = "850"
    _, short = lines_of(gpu.transcribe("a.wav", *CUDA), "warning")
    most = re.search(r"memory is short, so the batch size is at most (\d+)", short)[1]
    study(gpu, "transcribe", "a.wav", "--batch-size", most)
    study(gpu, "transcribe", "a.wav", "--replicas", "1")
    gpu.environment["STAND_IN_MEMORY_MIB"] = "300"
    assert gpu.transcribe("a.wav", *CUDA, "--replicas", "1").stdout
    result = gpu.transcribe("a.wav", *CUDA, status=2)
    assert "out of GPU memory" in result.stderr
    assert result.stdout == ""


def test_a_gpu_that_fails_stops_the_job_and_the_next_run_finishes_it(gpu, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(30):
        write_wav(tmp_path / f"in/{number}.wav", 1)
    flags = ("in", "-o", "out", *CUDA, "--replicas", "1", "--batch-size", "1")
    gpu.environment["STAND_IN_KERNELS"] = "5000"
    (error,) = lines_of(gpu.transcribe(*flags, status=2), "error")
    assert "CUDA failed" in error
    assert "resumes" in error
    done = len(list(tmp_path.glob("out/**/*.txt")))
    assert 0 < done < 30
    del gpu.environment["STAND_IN_KERNELS"]
    assert f"{done} already done" in gpu.transcribe(*flags).stderr
    assert len(list(tmp_path.glob("out/**/*.txt"))) == 30


@pytest.mark.parametrize(("kind", "flags"), [("unsure-tdt", ()), ("whisper", ("--beam-size", "5", "-l", "en"))])
def test_searches_of_many_rows_give_the_words_of_the_cpu_in_little_room(gpu, checkpoint_maker, tmp_path, kind, flags):
    gpu.model = tmp_path / kind
    subprocess.run([checkpoint_maker, gpu.model, kind], check=True)
    flags = ("a.wav", "a.wav", "-f", "jsonl", "--precision", "float32", *flags)
    flags += ("--keyterm", rows_of(gpu.transcribe(*flags))[0]["words"][0]["word"][:3] + "ana")

    def words_in(result):
        return [(word["word"], word["start"], word["end"]) for row in rows_of(result) for word in row["words"]]

    gpu.environment["STAND_IN_MEMORY_MIB"] = "840"
    assert words_in(gpu.transcribe(*flags, *CUDA)) == words_in(gpu.transcribe(*flags))


def test_a_tuning_in_short_memory_does_not_hold_later_runs_to_its_batch(gpu):
    flags = ("a.wav", "-m", gpu.model, *CUDA, "--json")
    gpu.environment["STAND_IN_MEMORY_MIB"] = "789"
    assert json.loads(gpu.run("tune", *flags, "--budget", "1").stdout)["default_settings"]["batch_size"] <= 2
    del gpu.environment["STAND_IN_MEMORY_MIB"]
    result = gpu.run("profile", *flags)
    assert "using the tuning" in result.stderr
    assert json.loads(result.stdout)["settings"]["batch_size"] == 128


def test_verify_names_the_gpu(gpu):
    gpu.environment["STAND_IN_MEMORY_MIB"] = "850"
    result = gpu.run("verify", "a.wav", "-m", gpu.model, *CUDA)
    assert f":bfloat16 on {name_in(result)} (cuda)\n" in result.stdout
    assert result.stdout.endswith("PASSED\n")


@pytest.mark.parametrize(("precision", "linear"), [("bfloat16", "linear_bfloat16"), ("float32", "linear")])
def test_a_profile_is_of_the_gpus(gpu, tmp_path, precision, linear):
    gpu.environment["STAND_IN_GPUS"] = "2"
    result = study(gpu, "profile", "a.wav", "a.wav", "--precision", precision, "--json", "--html", "page.html")
    report = json.loads(result.stdout)
    costs = {cost["name"]: cost for cost in report["costs"]}
    assert {f"encoder/{linear}", f"joint/{linear}", "features", "launches and copies"} <= costs.keys()
    assert sum(cost["seconds"] for cost in costs.values()) == pytest.approx(report["wall_seconds"], rel=0.01)
    assert (len(report["gpus"]), report["settings"]) == (2, {"replicas": 6, "batch_size": 128})
    assert min(report["peaks"].values()) > 0
    is_narrow = precision != "float32"
    assert ("tensor_core_operations_per_second" in report["peaks"]) == is_narrow
    assert (report["int8_limit"], report["tensor_core_limit"] is not None) == (None, is_narrow)

    page = (tmp_path / "page.html").read_text()
    assert f"GPU: {name_in(result)}" in page
    assert "replayed no graphs" in page
    assert re.findall(r"int8|--threads|\b(?:nan|inf)\b", page) == []


def test_a_profile_charges_the_time_that_its_trace_shows(gpu, tmp_path):
    """Idle time is what the other rows leave, so their sum cannot show time that was lost."""
    report = json.loads(study(gpu, "profile", "a.wav", "--replicas", "1", "--json", "--trace", "trace.json").stdout)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    in_model = sum(event["dur"] for event in events if event["name"] in ("encode", "search")) / 1e6
    waits = ("loading the model", "starting replicas", "queue waits", "idle replicas")
    charged = sum(cost["seconds"] for cost in report["costs"] if cost["name"] not in waits)
    assert charged == pytest.approx(in_model, rel=0.05)


def test_a_tuning_is_for_those_gpus_alone(gpu):
    # Both devices have this precision, so the model's name does not keep them apart.
    flags = ("a.wav", "--precision", "float32")
    report = json.loads(study(gpu, "tune", *flags, "--budget", "1", "--json").stdout)
    tried = [(each["setting"], each["value"]) for each in report["candidates"]]
    assert tried == [("batch_size", 2**power) for power in range(9)] + [("replicas", n) for n in range(1, 7)]
    assert (len(report["gpus"]), report["default_settings"]) == (1, {"replicas": 3, "batch_size": 128})

    saved = Path(report["saved_in"])
    odd = {"replicas": 5, "batch_size": 3}
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"settings": odd}))
    result = gpu.run("profile", "-m", gpu.model, *flags, *CUDA, "--threads", "2", "--json")
    assert json.loads(result.stdout)["settings"] == odd
    assert "ignoring --threads" in result.stderr
    assert "tuning in" not in gpu.transcribe(*flags).stderr
    gpu.environment["STAND_IN_GPUS"] = "2"
    assert "tuning in" not in gpu.transcribe(*flags, *CUDA).stderr
