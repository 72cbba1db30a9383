"""bench/gpu must fail, and say where, when a fault is planted in the stand-in for CUDA."""

from dataclasses import replace

import pytest
from harness import ffmpeg, write_wav

from voxbench.gpu import checks
from voxbench.gpu.plan import DRY_RUN
from voxbench.gpu.rig import Rig
from voxbench.gpu.runner import Runner, Step


@pytest.fixture
def run_step(stand_in_binary, tiny_checkpoint, tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(checks, "PRECISIONS", ["float32"])

    def run(action, **faults):
        for name, value in faults.items():
            monkeypatch.setenv(name, value)
        runner = Runner(tmp_path / "results", {})
        plan = replace(DRY_RUN, build_folder=str(stand_in_binary.parent), batch_sizes=(2, 8))
        with Rig(runner, plan, tiny_checkpoint, "float32", None) as rig:
            rig.clips = [tmp_path / f"{seed}.f32" for seed in range(2)]
            for seed, clip in enumerate(rig.clips):
                ffmpeg("-i", write_wav(tmp_path / "clip.wav", 1, seed), "-f", "f32le", clip)
            runner.run([Step("step", 300, action)], rig, 300)
        return runner.results["steps"]["step"]

    return run


def test_a_fault_only_in_large_batches_is_named(run_step):
    assert run_step(checks.tokens)["status"] == "passed"
    assert run_step(checks.tokens, STAND_IN_RIGHT_ROWS="600")["reason"] == (
        "batches of 8 give other tokens than batches of 1"
    )


def test_a_fault_only_in_replayed_graphs_is_named_for_each_op(run_step):
    result = run_step(checks.ops, STAND_IN_STALE_REPLAYS="1")
    assert result["checks"] > 30
    (line,) = (line for line in result["reason"].splitlines() if "layer_norm" in line)
    assert line.endswith("FAIL: wrong values when it is replayed")


def test_a_gpu_that_faults_is_named_with_its_case_and_keeps_the_earlier_results(run_step):
    result = run_step(checks.ops, STAND_IN_KERNELS="10")
    assert 0 < len(result["failed"]) < result["checks"]
    assert "an illegal address" in result["failed"][0]
