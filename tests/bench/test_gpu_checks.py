"""The verdicts of bench/gpu, on the output of programs that go wrong as a GPU's might."""

import json
import os

import pytest

from voxbench.gpu import checks
from voxbench.gpu.__main__ import STEPS
from voxbench.gpu.plan import ON_GPU
from voxbench.gpu.report import print_report
from voxbench.gpu.rig import Rig
from voxbench.gpu.runner import Runner, Step


def write_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def run_step(tmp_path):
    def run(action, script, peer_search=None):
        runner = Runner(tmp_path / "out", {})
        with Rig(runner, ON_GPU, None, "bfloat16", None) as rig:
            rig.program = write_program(tmp_path / "core", script)
            rig.peer_search = peer_search
            runner.run([Step("step", 1, action)], rig, 60)
        return runner.results["steps"]["step"]

    return run


def test_the_budgets_fit_in_ten_minutes():
    assert sum(step.seconds for step in STEPS) <= 580


def test_a_fault_that_one_sanitizer_finds_fails_the_step(run_step, tmp_path, monkeypatch):
    script = """case "$*" in
      *racecheck*" float16") echo "========= RACECHECK SUMMARY: 1 hazard displayed"; exit 99 ;;
      *) echo "========= ERROR SUMMARY: 0 errors" ;;
    esac"""
    write_program(tmp_path / "compute-sanitizer", script)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    result = run_step(checks.sanitizer, "")
    assert result["status"] == "failed"
    assert result["reason"].startswith("racecheck in float16: ")
    assert list(result["summaries"].values()).count("ERROR SUMMARY: 0 errors") == 8


@pytest.mark.parametrize(("text", "status"), [("ask, not What", "passed"), ("Ask not when.", "failed"), ("", "failed")])
def test_words_must_be_the_cpus_but_for_case_and_marks(run_step, tmp_path, text, status):
    def action(rig, result):
        checks.fail_on([checks.compare_words(rig, tmp_path, "bfloat16", {tmp_path: "Ask not what."}, result)])

    assert run_step(action, f"echo '{text}'")["status"] == status


@pytest.mark.parametrize(
    ("peer_tokens", "peer_steps", "reason"),
    [
        ([1, 2, 3, 4], 5, ""),
        ([5, 6, 7, 4], 5, "the engines share too few tokens"),
        ([1, 2, 3, 4], 7, "transformers is far from the intended counts"),
    ],
)
def test_the_engines_must_do_the_same_work_though_batches_may_differ(run_step, peer_tokens, peer_steps, reason):
    alone = {"batch_size": 1, "audio_seconds": 1, "tokens": [[1, 2, 3, 4]], "graph_rows": {"joint": 5}}
    together = {"batch_size": 2, "tokens": [[1, 2, 3, 4], [1, 9, 3, 4]]}
    peer = {"tokens": [peer_tokens], "steps": peer_steps, "audio_seconds": 1}
    result = run_step(checks.tokens, f"echo '{json.dumps(alone)}'; echo '{json.dumps(together)}'", peer)
    assert result["status"] == ("failed" if reason else "passed")
    assert result.get("reason", "").startswith(reason)
    assert result["batches"] == [{"size": 2, "clips": 2, "differing": 1, "shared_tokens": 7 / 8, "garbled": 0}]


def test_the_ratio_is_of_each_engines_best_batch_and_says_if_a_sweep_was_cut_short(capsys):
    def sweep(status, *speeds):
        row = {"replicas": 3, "precision": "bfloat16", "steps_per_second": 5, "heard": 1, "smallest_batch": 1}
        batches = [{**row, "batch_size": 2**at, "speed": speed} for at, speed in enumerate(speeds)]
        return {"status": status, "took_seconds": 1, "batches": batches}

    weights = {"status": "passed", "took_seconds": 1, "are_random": True, "seed": 1, "parameters": 9}
    steps = {"weights": weights, "sweep": sweep("passed", 300, 900, 600), "transformers": sweep("failed", 200, 100)}
    print_report({"dry_run": False, "gpus": "one", "cpu": "two", "steps": steps})
    report = capsys.readouterr().out
    assert "random weights: 900 times real time in batches of 2" in report
    assert "The ratio: 4.50, from an UNFINISHED sweep" in report
    assert "Steps failed: transformers" in report
