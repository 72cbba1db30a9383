"""bench/gpu must make the most of its time whatever a step does."""

import json
import sys
import time
from pathlib import Path

import pytest

from voxbench import BenchError
from voxbench.gpu.runner import Runner, Skipped, Step, choose_steps, seconds_for


def succeed(_, result):
    result["figure"] = 1


def raising(error):
    def action(*_):
        raise error

    return action


def calling(script):
    def action(runner, result):
        ended = runner.call("sh", "-c", script)
        result["rows"] = ended.rows
        ended.check()

    return action


def run(folder, steps, seconds=60):
    runner = Runner(folder, {})
    passed = runner.run(steps, runner, seconds)
    return passed, json.loads((folder / "results.json").read_text())["steps"]


def has_ended(process_id):
    try:
        return ") Z " in Path(f"/proc/{process_id}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (calling("echo the cause >&2; exit 3"), "sh ended with status 3:\nthe cause"),
        (lambda runner, _: runner.call("no-such-program"), "no-such-program: No such file or directory"),
        (raising(KeyError("joint")), "KeyError('joint')"),
    ],
)
def test_a_failure_costs_only_the_steps_that_need_it(tmp_path, action, reason):
    steps = [Step("bad", 1, action), Step("dependent", 1, succeed, ("bad",)), Step("other", 1, succeed)]
    passed, results = run(tmp_path, steps)
    assert not passed
    assert [result["status"] for result in results.values()] == ["failed", "skipped", "passed"]
    assert results["bad"]["reason"] == reason
    assert "figure" not in results["dependent"]


def test_a_step_that_does_not_apply_is_no_failure(tmp_path):
    passed, results = run(tmp_path, [Step("sanitizer", 1, raising(Skipped("no GPU")))])
    assert passed
    assert (results["sanitizer"]["status"], results["sanitizer"]["reason"]) == ("skipped", "no GPU")


def test_a_hung_step_keeps_its_rows_loses_its_children_and_leaves_the_rest_their_time(tmp_path):
    hang = """sleep 100 & echo "{\\"child\\": $!}"; printf '{"cut": '; wait"""
    passed, results = run(tmp_path, [Step("hung", 1, calling(hang)), Step("next", 58, calling("sleep 0.2"))])
    assert not passed
    assert results["hung"]["reason"] == "sh ran out of time"
    assert results["hung"]["took_seconds"] < 30
    assert results["next"]["status"] == "passed"
    (row,) = results["hung"]["rows"]
    assert f'{{"child": {row["child"]}}}' in (tmp_path / "log.txt").read_text()
    deadline = time.monotonic() + 10
    while not has_ended(row["child"]):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_step_gets_the_time_that_earlier_ones_left(tmp_path):
    passed, _ = run(tmp_path, [Step("quick", 59.9, succeed), Step("slow", 0.1, calling("sleep 0.5"))])
    assert passed


def test_a_step_that_others_need_may_borrow_and_they_share_the_rest():
    build, sweep, last = (
        Step("build", 100, succeed),
        Step("sweep", 100, succeed, ("build",)),
        Step("last", 300, succeed),
    )
    assert seconds_for(build, [sweep, last], 500, 1) == 300
    assert seconds_for(sweep, [last], 200, 1) == 50
    assert seconds_for(sweep, [last], 450, 1) == 150


def test_results_survive_a_run_that_is_ended(tmp_path):
    with pytest.raises(SystemExit):
        run(tmp_path, [Step("first", 1, succeed), Step("second", 1, lambda *_: sys.exit(143))])
    results = json.loads((tmp_path / "results.json").read_text())["steps"]
    assert (results["first"]["figure"], results["second"]["status"]) == (1, "unfinished")


def test_named_steps_bring_what_they_need_and_keep_their_order():
    steps = [Step("a", 1, succeed), Step("b", 1, succeed), Step("c", 1, succeed, ("a",)), Step("d", 1, succeed)]
    assert [step.name for step in choose_steps(steps, ["d", "c"])] == ["a", "c", "d"]
    assert choose_steps(steps, []) == steps
    with pytest.raises(BenchError, match="no step named 'e'; the steps are a, b, c, d"):
        choose_steps(steps, ["e"])
