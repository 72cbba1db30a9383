"""The stage for Ray Data, on a local cluster of two nodes."""

import contextlib
import dataclasses
import glob
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet
import pytest
import ray
from harness import wait_for, write_wav
from mock_hub import NAME, Hub, Server
from ray.cluster_utils import Cluster

import voxmill.ray


@pytest.fixture(scope="module")
def cluster():
    node = {"num_cpus": 1, "object_store_memory": 200 << 20, "node_ip_address": "127.0.0.1"}
    nodes = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        nodes.add_node(**node)
        ray.init(address=nodes.address)
        yield nodes
    finally:
        ray.shutdown()
        nodes.shutdown()


def test_an_actor_survives_a_failed_download_of_the_name_model(
    tiny_checkpoint, checkpoint_maker, tmp_path, monkeypatch
):
    subprocess.run([checkpoint_maker, tmp_path / "bert", "bert"], check=True)
    with contextlib.closing(Hub(tmp_path / "bert")) as hub:

        def answer(handler, path):
            hub.answer(handler, path.replace("dslim/bert-base-NER", NAME))

        hub.faults = [403]
        with contextlib.closing(Server(answer)) as front:
            for name, value in {"HF_ENDPOINT": front.url, "HF_HOME": tmp_path, "VOXMILL_CACHE": tmp_path}.items():
                monkeypatch.setenv(name, str(value))
            monkeypatch.setattr(voxmill.ray, "_DOWNLOAD_WAITS", [0])
            voxmill.ray._open_engine({"model": tiny_checkpoint}, {"redact": "name"}).close()
        assert len(hub.weight_ranges()) == 2


def readers_of(path):
    """The processes of this cluster that have it open, since no other knows of it."""
    found = set()
    for link in glob.glob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if os.readlink(link) == str(path) and int(link.split("/")[2]) != os.getpid():
                found.add(int(link.split("/")[2]))
    return found


def test_a_killed_worker_loses_and_doubles_nothing(cluster, engine, tiny_model, tmp_path):
    good = [str(write_wav(tmp_path / f"{seed}.wav", 0.5, seed)) for seed in range(24)]
    (bad := tmp_path / "bad.wav").write_text("a few plain words")
    # A pipe holds one worker in the middle of a batch.
    os.mkfifo(held := tmp_path / "held.wav")
    paths = [*good[:13], str(held), *good[13:], str(bad), str(tmp_path / "gone.wav")]
    dataset = ray.data.from_arrow(pyarrow.table({"path": paths, "text": ["said"] * len(paths)}))
    with ThreadPoolExecutor(1) as pool, open(held, "r+b", buffering=0) as writer:
        job = pool.submit(voxmill.ray.transcribe(dataset, tiny_model, actors=2, rows_per_batch=4).take_all)
        wait_for(lambda: job.done() or readers_of(held))
        (worker,) = readers_of(held) or job.result()
        write_wav(tmp_path / "whole.wav", 0.5, 99).replace(held)
        os.kill(worker, signal.SIGKILL)
        writer.close()
        rows = job.result()

    assert sorted(row["path"] for row in rows) == sorted(paths)
    assert {Path(row["path"]).name: row["error"]["code"] for row in rows if row["error"]} == {
        "bad.wav": "not_audio",
        "gone.wav": "not_found",
    }
    for row in rows:
        assert row["reference_text"] == "said"
        if not row["error"]:
            expected = engine.transcribe(row["path"])
            assert (row["text"], list(row["words"])) == (expected.text, list(map(dataclasses.asdict, expected.words)))


def test_the_example_writes_a_row_for_every_file(cluster, repository, engine, tiny_model, tmp_path):
    names = ["a.wav", "_b.WAV", "deep/.c #1?.wav", "50% off.wav"]
    for seed, name in enumerate(names):
        write_wav(tmp_path / "my calls" / name, 0.5, seed)
    (tmp_path / "my calls/empty.wav").touch()
    example = [sys.executable, repository / "examples/folder_to_parquet.py", "my calls", "out"]
    subprocess.run([*example, "--model", tiny_model, "--address", cluster.address], cwd=tmp_path, check=True)
    table = pyarrow.parquet.read_table(tmp_path / "out")
    results = [
        (os.path.relpath(row["path"], tmp_path / "my calls"), row["text"] or row["error"]["code"])
        for row in table.to_pylist()
    ]
    expected = [(name, engine.transcribe(tmp_path / "my calls" / name).text) for name in names]
    assert sorted(results) == sorted([*expected, ("empty.wav", "empty_file")])


def test_the_example_writes_a_row_for_every_object(cluster, s3, repository, engine, tiny_model, tmp_path):
    keys = ["a.wav", "_b.WAV", "deep/.c #1?.wav", "Zoë + 50%20off.wav", "x;y.wav"]
    s3.create_bucket(Bucket="calls")
    for seed, key in enumerate(keys):
        s3.upload_file(write_wav(tmp_path / f"{seed}.wav", 0.5, seed), "calls", key)
    s3.upload_file(write_wav(tmp_path / "long.wav", 10), "calls", "lost.wav")
    (part,) = tmp_path.glob("storage/calls/lost.wav/*/part.1")
    part.write_bytes(bytes(part.stat().st_size))  # still listed, but it fails its checksum
    server = f"scheme=http&region=us-east-1&endpoint_override={s3.meta.endpoint_url.removeprefix('http://')}"
    example = [sys.executable, repository / "examples/folder_to_parquet.py"]
    places = [f"s3://minioadmin:minioadmin@calls?{server}", tmp_path / "out"]
    subprocess.run([*example, *places, "--model", tiny_model, "--address", cluster.address], check=True)

    rows = pyarrow.parquet.read_table(tmp_path / "out").to_pylist()
    expected = [(f"calls/{key}", engine.transcribe(tmp_path / f"{seed}.wav").text) for seed, key in enumerate(keys)]
    assert sorted((row["path"], row["text"]) for row in rows if not row["error"]) == sorted(expected)
    (failed,) = (row for row in rows if row["error"])
    assert failed["path"] == "calls/lost.wav"
    assert "GetObject" in failed["fetch_error"]


def test_bytes_are_dropped_and_one_block_is_split(cluster, engine, tiny_model, wav):
    dataset = ray.data.from_arrow(pyarrow.table({"bytes": [wav.read_bytes()] * 4}))
    result = voxmill.ray.transcribe(dataset, tiny_model, rows_per_batch=1).materialize()
    assert result.num_blocks() == 4
    assert "bytes" not in result.columns()
    assert [row["text"] for row in result.take_all()] == [engine.transcribe(wav).text] * 4


def test_a_wrong_option_is_raised_before_any_work(cluster):
    with pytest.raises(TypeError, match="no option 'summarize'"):
        voxmill.ray.transcribe(ray.data.from_items(["a.wav"]), summarize=True)
