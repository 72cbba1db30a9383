"""The steps that others need: the program, and the default model's weights with the clips that it is timed on."""

import json
import subprocess

from voxbench import BenchError
from voxbench.cores import core_count, describe_cores
from voxbench.gpu import RATE, REPOSITORY, Result, bundle
from voxbench.gpu.rig import Rig

SAMPLE_BYTES = 4


def describe_machine() -> Result:
    def output_of(*command: str) -> str | None:
        try:
            return subprocess.run(command, capture_output=True, text=True, timeout=5, check=True).stdout.strip()
        except (OSError, subprocess.SubprocessError):
            return None

    gpus = output_of("nvidia-smi", "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader")
    return {"cpu": describe_cores(), "gpus": gpus}


def build(rig: Rig, _: Result) -> None:
    if not (REPOSITORY / ".core-headers").is_dir():
        raise BenchError(".core-headers is missing: run bench/gpu pack where there is a network, and bring it along")
    folder, plan = rig.build_folder, rig.plan
    configured = rig.runner.call("cmake", "--preset", "core", "-S", REPOSITORY, "-B", folder, *plan.cmake_flags).check()
    if not plan.is_dry_run and "CUDA back end is left out" in configured.output:
        raise BenchError("CMake found no CUDA toolkit with cuBLASLt: put nvcc on the PATH, or set CUDAToolkit_ROOT")
    rig.runner.call("cmake", "--build", folder, "--target", plan.program, "--parallel", core_count()).check()


def weights(rig: Rig, result: Result) -> None:
    write_clips(rig)
    result["are_random"] = not rig.has_real_weights
    if not rig.has_real_weights:
        shapes = json.dumps(rig.plan.smaller_shapes)
        result.update(rig.python("random_weights", rig.checkpoint, shapes, *rig.clips).check().rows[0])


def write_clips(rig: Rig) -> None:
    """Stretches of the bundle's speech, which go round it from evenly spread starts. Their lengths take turns."""
    speech = b"".join(clip.read_bytes() for clip in bundle.cpu_words())
    lengths = rig.plan.clip_seconds * rig.plan.clips_of_each_length
    for number, seconds in enumerate(lengths):
        start = len(speech) // SAMPLE_BYTES * number // len(lengths) * SAMPLE_BYTES
        end = start + seconds * RATE * SAMPLE_BYTES
        rig.clips.append(rig.scratch / f"{number}.f32")
        rig.clips[-1].write_bytes((speech * (end // len(speech) + 1))[start:end])
