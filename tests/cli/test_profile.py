"""`voxmill profile`. tests/lab has the diagnoses, from recorded figures."""

import json
from itertools import pairwise

import pytest
from harness import lines_of, write_wav


def profile(program, *arguments, **options):
    return program.run("profile", "-m", program.model, *arguments, **options)


@pytest.mark.parametrize(
    ("kind", "kernels"),
    [("tdt", {"encoder/subsample", "joint/linear_int8"}), ("whisper", {"encoder/attention_int8", "decoder/select"})],
)
def test_the_rows_cover_the_pipeline_and_add_up(program, checkpoint, tmp_path, kernels):
    write_wav(tmp_path / "b.wav", 3, seed=1)
    report = json.loads(profile(program, "a.wav", "b.wav", "--json", "--trace", "trace.json").stdout)
    costs = {cost["name"]: cost for cost in report["costs"]}
    always = {"loading the model", "decoding audio", "features", "search on the host", "queue waits", "idle replicas"}
    assert always | kernels <= costs.keys()
    assert sum(cost["seconds"] for cost in costs.values()) == pytest.approx(report["wall_seconds"], rel=0.01)
    assert report["audio_seconds"] == 5
    assert min(report["peaks"].values()) > 0
    assert 4.5 < report["speech_seconds"] <= 5
    assert report["encoder_seconds"] == pytest.approx(60 if "decoder/select" in kernels else 5)
    diagnosed = [each["cost"] for each in report["diagnoses"] if each["cost"] != "encoder"]
    assert diagnosed == [name for name in costs if costs[name]["share"] >= 0.03]

    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    threads = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert {"main", "replica 0", "reader 0"} <= set(threads.values())
    assert sum(event.get("cat") == "node" for event in events) == sum(cost.get("calls", 0) for cost in costs.values())
    for thread in threads:
        stages, nodes = (
            [(e["ts"], e["ts"] + e["dur"]) for e in events if (e.get("tid"), e.get("cat")) == (thread, category)]
            for category in ("stage", "node")
        )
        assert all(before[1] <= after[0] for spans in (stages, nodes) for before, after in pairwise(spans))
        assert all(any(start <= first and last <= end for start, end in stages) for first, last in nodes)


@pytest.mark.parametrize("kind", ["ctc"])
def test_operations_are_those_of_the_layers(program, checkpoint):
    report = json.loads(profile(program, "a.wav", "--json", "--precision", "float32").stdout)
    operations = {cost["name"]: cost.get("operations_per_second", 0) * cost["seconds"] for cost in report["costs"]}
    rows, size, wide, layers = 25, 40, 72, 2
    weights = 18 * size + layers * (4 * size * wide + 7 * size * size) + size * 53
    assert operations["encoder/linear"] == pytest.approx(2 * rows * weights)
    assert operations["encoder/attention"] == pytest.approx(layers * 6 * rows * rows * size)
    assert report["int8_limit"] is None


def test_a_bad_input_is_named_and_the_rest_is_profiled(program, tmp_path):
    stream = write_wav(tmp_path / "a.wav").read_bytes()
    (tmp_path / "text.wav").write_text("not a recording")
    result = profile(
        program, "gone.wav", "text.wav", "-", "--replicas", "1", "--batch-size", "3", input=stream, status=1
    )
    gone, text = lines_of(result, "error")
    assert "gone.wav" in gone
    assert "text.wav" in text
    assert "2.0 s of audio" in result.stdout
    assert "batch_size 3" in result.stdout
    assert profile(program, "gone.wav", status=1).stdout == ""
