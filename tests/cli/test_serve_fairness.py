"""One client, a long recording or a full disk shuts out nobody."""

import contextlib
import json
import socket
import sqlite3
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE, ffmpeg, wait_for

from voxbench import BenchError
from voxbench.hogs import idle_connections, slow_uploads, stalled_jobs
from voxbench.server import Server

LOCAL = ("--allow-address", "127.0.0.1")
KEYS = ("--api-key", "hog,other")


def as_key(key):
    return {"Authorization": f"Token {key}"}


def test_no_heading_or_comment_is_a_key(serve, tmp_path):
    layout = [
        "#production",
        "########",
        "api_key",
        "#sk-revoked",
        "---",
        "[staging]",
        "old:",
        "//sk-gone-2",
        ";sk-gone-3",
    ]
    (tmp_path / "keys.txt").write_text("\n".join([*layout, "sk-live-1", '"sk-live-2", # the night shift']), "utf-16")
    server = serve("--api-key-file", tmp_path / "keys.txt")
    assert "accepting 2 API keys" in server.log
    statuses = [
        server.ask("GET", "/v1/models", headers=as_key(key)).status for key in [*layout, "sk-live-1", "sk-live-2"]
    ]
    assert statuses == [401] * len(layout) + [200, 200]
    for line in ("staging", "team1", "production-environment", "owner,secret,created_at"):
        (tmp_path / "keys.txt").write_text(f"QwErTyUiOpAsDfGh\n{line}\nsk-test-1\n")
        with pytest.raises(BenchError, match=r"keys\.txt:2: this looks like"):
            serve("--api-key-file", tmp_path / "keys.txt")


def test_a_key_that_holds_every_place_leaves_another_its_share(serve, wav):
    server = serve(*KEYS, "--max-requests", "4", "--max-connections", "4")
    with slow_uploads(server, "hog", 4):
        statuses = [server.ask("POST", "/v1/listen", wav, as_key(key)).status for key in ("hog", "other")]
        assert statuses == [429, 200]


def test_idle_connections_give_way_to_a_request(serve, wav):
    server = serve("--max-connections", "4")
    with idle_connections(server, 300) as idle:
        assert (server.listen(wav).status, server.ask("GET", "/ping").status) == (200, 200)
        assert idle[0].recv(1) == b""


@pytest.mark.parametrize(("key", "count"), [("hog", 8), ("other", 40)])
def test_stalled_jobs_hold_up_no_job_that_is_ready(serve, receiver, wav, key, count):
    server = serve(*KEYS, *LOCAL, "--replicas", "1", "--max-jobs", str(count + (key == "hog")), "--drain-seconds", "1")
    with stalled_jobs(server, "hog", count, receiver.url):
        accepted = server.ask("POST", f"/v1/listen?callback={receiver.url}", wav, as_key(key))
        wait_for(lambda: receiver.callbacks)
        assert [each.request_id for each in receiver.callbacks] == [accepted.json["request_id"]]


def test_a_gap_is_passed_over_and_length_has_a_limit(serve, wav, tmp_path):
    def with_gap(seconds):
        times = f"asetpts='PTS+if(gte(T,1),{seconds}/TB,0)'"
        return ffmpeg(
            "-stream_loop",
            "1",
            "-i",
            tmp_path / "a.wav",
            "-af",
            times,
            "-c:a",
            "flac",
            "-frame_size",
            "1600",
            "-f",
            "matroska",
            "-",
        )

    def words_in(reply):
        words = reply.json["results"]["channels"][0]["alternatives"][0]["words"]
        return [(word["word"], round(word["start"] % 100, 2)) for word in words]

    server = serve("--max-audio-minutes", "30")
    short, long = (server.listen(with_gap(seconds)) for seconds in (100, 1700))
    assert (words_in(long), long.json["metadata"]["duration"]) == (words_in(short), pytest.approx(1702, abs=0.01))
    for audio in (with_gap(1900), ffmpeg("-f", "lavfi", "-i", "anullsrc=r=8000:cl=mono:d=1900", "-f", "flac", "-")):
        assert "longer than the limit of 30 minutes" in server.listen(audio).json["err_msg"]


def test_jobs_of_format_1_are_finished_and_delivered(serve, receiver, wav, tmp_path):
    (tmp_path / "state/jobs/spool").mkdir(parents=True)
    (tmp_path / "state/jobs/spool/waiting").write_bytes(wav)
    with contextlib.closing(sqlite3.connect(tmp_path / "state/jobs/jobs.sqlite")) as database, database:
        database.executescript(f"""
            CREATE TABLE jobs (id TEXT PRIMARY KEY, status TEXT DEFAULT 'queued', starts INTEGER DEFAULT 0,
              finished REAL, delivery TEXT, tries INTEGER DEFAULT 0, due REAL, ended REAL, query TEXT, url TEXT,
              callback TEXT, method TEXT, receiver TEXT, result TEXT);
            PRAGMA user_version = 1;
            INSERT INTO jobs (id, status, query, url) VALUES ('waiting', 'running', 'punctuate=true', '');
            INSERT INTO jobs (id, status, finished, delivery, due, result)
              VALUES ('done', 'done', 1, 'sending', 1, '{{"request_id": "done"}}');
            UPDATE jobs SET callback = '{receiver.url}', method = 'POST', receiver = 'host';
        """)
    serve(*LOCAL)
    wait_for(lambda: len(receiver.callbacks) == 2)
    assert {each.request_id for each in receiver.callbacks} == {"waiting", "done"}


def test_a_server_starts_serves_and_deletes_on_a_full_disk(program, small_disk, wav):
    launcher = small_disk("state", 80_000)
    launcher[-2] = launcher[-2].replace('"$@"', "echo mounted; exec cat")
    with (
        subprocess.Popen(launcher, cwd=program.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as disk,
        socket.create_server(("127.0.0.1", 0)) as silent,
    ):
        assert disk.stdout.readline() == b"mounted\n"
        state = Path(f"/proc/{disk.pid}/cwd/state")
        inside = ["nsenter", f"--target={disk.pid}", "--user", "--mount", "--preserve-credentials", "--wd"]
        command = [*inside, program.binary, "serve", "-m", program.model, "--port", "0", "--state-dir", "state", *LOCAL]
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"

        def fill():
            with contextlib.suppress(OSError), (state / "filler").open("ab", buffering=0) as filler:
                while filler.write(bytes(4096)):
                    pass

        def add(server, body, headers=None):
            return f"/v1/jobs/{server.ask('POST', f'/v1/listen?callback={address}', body, headers).json['request_id']}"

        with Server(command, program.environment) as server:
            jobs = [
                add(server, json.dumps({"url": address}).encode(), {"Content-Type": "application/json"}) for _ in "ab"
            ]
            wait_for(lambda: [server.ask("GET", job).json["status"] for job in jobs] == ["running"] * 2)
            fill()
            assert server.ask("DELETE", jobs[0]).status == 200
            fill()
            server.kill()
        with Server(command, program.environment) as server:
            assert (server.listen(wav).status, server.ask("GET", "/ping").status) == (200, 200)
            assert [server.ask("DELETE", job).status for job in jobs] == [404, 200]
        disk.communicate(timeout=PATIENCE)
