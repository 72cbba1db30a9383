"""Requests with a callback, which are stored."""

import contextlib
import http.client
import json
import random
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import wait_for, write_wav

from voxbench import BenchError
from voxbench.server import Server

LOCAL = ("--allow-address", "127.0.0.1")


def job_of(server, reply):
    return server.ask("GET", f"/v1/jobs/{reply.json['request_id']}")


def stored(tmp_path, statement):
    with contextlib.closing(sqlite3.connect(tmp_path / "state/jobs/jobs.sqlite")) as database, database:
        return database.execute(statement).fetchall()


def test_a_job_is_retried_polled_and_then_erased(serve, receiver, wav, tmp_path):
    server = serve(*LOCAL)
    receiver.status = 500
    address = receiver.url.replace("://", "://me:word@")
    accepted = server.listen(wav, f"callback={address}/hook%3Fa=1&callback_method=put&keyterm=Hushword")
    wait_for(lambda: job_of(server, accepted).json["delivery_attempts"] > 0)
    job = job_of(server, accepted).json
    assert (job["status"], job["delivery"], list(tmp_path.glob("state/jobs/spool/*"))) == ("done", "pending", [])
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in ("state", "state/jobs")] == [0o700, 0o700]

    assert (server.metric("waiting_jobs"), server.metric("pending_deliveries")) == (0, 1)
    receiver.status = 200
    wait_for(lambda: job_of(server, accepted).json["delivery"] == "delivered")
    assert server.metric("pending_deliveries") == 0
    (callback,) = receiver.callbacks
    assert (callback.method, callback.path, callback.headers["Authorization"]) == (
        "PUT",
        "/hook?a=1",
        "Basic bWU6d29yZA==",
    )
    assert (callback.json, callback.request_id) == (job["result"], accepted.json["request_id"])
    assert callback.json["results"] == server.listen(wav, "keyterm=Hushword").json["results"]

    server.kill()
    server = serve("--keep-results", "1")
    wait_for(lambda: job_of(server, accepted).status == 404)
    left = b"".join(path.read_bytes() for path in tmp_path.glob("state/jobs/*.*"))
    assert [secret for secret in (b"Hushword", b"me:word", b"transcript") if secret in left] == []


def test_a_url_is_fetched_later_and_a_failure_is_delivered_too(serve, receiver, wav):
    server = serve(*LOCAL)
    receiver.files["/a.wav"] = wav
    body = json.dumps({"url": f"{receiver.url}/a.wav"}).encode()
    good = server.ask("POST", f"/v1/listen?callback={receiver.url}", body, {"Content-Type": "application/json"})
    bad = server.listen(b"some text " * 100, f"callback={receiver.url}")
    wait_for(lambda: len(receiver.callbacks) == 2)
    delivered = {each.request_id: each.json for each in receiver.callbacks}
    assert delivered[good.json["request_id"]]["results"] == server.listen(wav).json["results"]
    assert (delivered[bad.json["request_id"]]["err_code"], job_of(server, bad).json["status"]) == (
        "Bad Request",
        "failed",
    )


def test_a_running_job_outlives_a_stop_and_can_be_cancelled(serve, program, receiver, wav, hour_wav, tmp_path):
    program.environment["VOXMILL_ISA"] = "portable"
    server = serve(*LOCAL, "--max-jobs", "1", "--replicas", "1", "--threads", "1")
    accepted = server.listen(hour_wav, f"callback={receiver.url}")
    assert server.listen(wav, f"callback={receiver.url}").status == 429
    wait_for(lambda: job_of(server, accepted).json["status"] == "running")
    server.process.terminate()
    assert server.process.wait() == 0
    assert stored(tmp_path, "SELECT starts FROM jobs") == [(0,)]

    server = serve(*LOCAL, "--replicas", "1", "--threads", "1")
    wait_for(lambda: job_of(server, accepted).json["status"] == "running")
    assert server.ask("DELETE", f"/v1/jobs/{accepted.json['request_id']}").json["status"] == "cancelled"
    wait_for(lambda: '"error":"cancelled"' in server.log)
    assert (job_of(server, accepted).status, receiver.callbacks, list(tmp_path.glob("state/jobs/spool/*"))) == (
        404,
        [],
        [],
    )


def test_a_job_that_never_finishes_is_given_up_and_its_client_told(serve, receiver, hour_wav, tmp_path):
    server = serve(*LOCAL, "--replicas", "1", "--threads", "1")
    server.listen(hour_wav, f"callback={receiver.url}")
    server.kill()
    stored(tmp_path, "UPDATE jobs SET starts = 100")
    serve(*LOCAL)
    wait_for(lambda: receiver.callbacks)
    assert "started 100 times" in receiver.callbacks[0].json["err_msg"]


def test_jobs_outlast_a_fault_of_the_server_and_keep_their_turn(serve, program, receiver, wav, tmp_path):
    # More than are fetched at once, since those race each other.
    receiver.files = {f"/{number}.wav": wav for number in range(48)}
    program.environment["TMPDIR"] = str(tmp_path / "later")
    server = serve(*LOCAL)
    for path in receiver.files:
        body = json.dumps({"url": receiver.url + path}).encode()
        server.ask("POST", f"/v1/listen?callback={receiver.url}", body, {"Content-Type": "application/json"})
    wait_for(lambda: server.log.count('"status":503') >= 96)
    server.kill()
    assert stored(tmp_path, "SELECT count(*) > 0 FROM jobs WHERE status = 'queued' AND due IS NOT NULL") == [(1,)]

    # The oldest was under way in a crash, and the next in many.
    stored(tmp_path, "UPDATE jobs SET starts = CASE rowid WHEN 1 THEN 1 WHEN 2 THEN 9 ELSE 0 END")
    (tmp_path / "later").mkdir()
    serve(*LOCAL, "--replicas", "1")
    wait_for(lambda: len(receiver.callbacks) == 48)
    assert all("results" in callback.json for callback in receiver.callbacks)
    order = receiver.fetched
    assert order.index("/0.wav") < order.index("/47.wav") and order.index("/2.wav") < order.index("/1.wav")


def test_a_folder_in_use_or_of_a_later_format_is_refused(serve, tmp_path):
    first = serve()
    with pytest.raises(BenchError, match="another server has it"):
        serve()
    first.kill()
    stored(tmp_path, "PRAGMA user_version = 9")
    with pytest.raises(BenchError, match="format version 9"):
        serve()


def test_twenty_kills_under_load_lose_no_acknowledged_job(serve, receiver, tmp_path):
    recordings = [write_wav(tmp_path / "a.wav", 0.5, seed).read_bytes() for seed in range(4)]
    acknowledged = {}

    def submit_until_killed(server, number):
        with contextlib.suppress(ConnectionError, http.client.HTTPException):
            for _ in range(3):
                acknowledged[server.listen(recordings[number], f"callback={receiver.url}").json["request_id"]] = number

    chance = random.Random(1)
    interrupted = 0
    for _ in range(20):
        server = serve(*LOCAL)
        before = len(acknowledged)
        with ThreadPoolExecutor(4) as pool:
            senders = [pool.submit(submit_until_killed, server, number) for number in range(4)]
            wait_for(lambda before=before: len(acknowledged) > before)
            time.sleep(chance.uniform(0, 0.03))
            server.kill()
        assert [sender.exception() for sender in senders] == [None] * 4
        interrupted += not acknowledged.keys() <= {each.request_id for each in receiver.callbacks}
    assert interrupted > 0

    server = serve(*LOCAL)
    wait_for(lambda: acknowledged.keys() <= {each.request_id for each in receiver.callbacks})
    expected = [server.listen(recording).json["results"] for recording in recordings]
    for callback in receiver.callbacks:
        if callback.request_id in acknowledged:
            assert callback.json["results"] == expected[acknowledged[callback.request_id]]
    wait_for(lambda: not list(tmp_path.glob("state/jobs/spool/*")))


def test_a_silent_receiver_holds_up_no_other(serve, receiver, wav):
    server = serve(*LOCAL)
    with socket.create_server(("127.0.0.1", 0), backlog=64) as silent:
        stuck = [server.listen(wav, f"callback=http://127.0.0.1:{silent.getsockname()[1]}/{n}") for n in range(30)]
        wait_for(lambda: server.metric("waiting_jobs") == 0)
        server.listen(wav, f"callback={receiver.url}")
        wait_for(lambda: receiver.callbacks)
        # At most four have had the time to fail, however slow this machine is.
        assert sum(job_of(server, each).json["delivery_attempts"] for each in stuck) <= 4


def test_a_job_that_would_fill_the_disk_is_refused(program, small_disk, receiver, wav):
    launcher = small_disk("state", 2000)
    launcher[-2] = launcher[-2].replace('"$@"', 'exec "$@"')
    command = [*launcher, program.binary, "serve", "-m", program.model, "--port", "0", "--state-dir", "state", *LOCAL]
    with contextlib.chdir(program.folder), Server(command, program.environment) as server:
        refusal = server.listen(wav, f"callback={receiver.url}")
        assert (refusal.status, refusal.json["err_msg"]) == (503, "the disk for jobs is full")
        assert (server.metric("waiting_jobs"), server.listen(wav).status) == (0, 200)
