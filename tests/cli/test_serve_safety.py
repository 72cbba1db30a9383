"""Keys, limits, bad requests and the rules for addresses, on servers that the tests start."""

import contextlib
import http.client
import json
import random
import socket
import ssl
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PATIENCE, wait_for

from voxbench import BenchError
from voxbench.receiver import Receiver

JSON = {"Content-Type": "application/json"}
FORM = "Content-Type: multipart/form-data; boundary=b\r\n"


def head(path, length, more=""):
    return f"POST {path} HTTP/1.1\r\nHost: test\r\nContent-Length: {length}\r\n{more}\r\n".encode()


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
    connection.sendall(sent)
    return connection


def answer_on(connection):
    with connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        body = json.loads(response.read())
    return response.status, body.get("err_code") or body.get("error", {}).get("code")


def answer_to_cut(server, sent):
    connection = connect(server, sent)
    connection.shutdown(socket.SHUT_WR)
    return answer_on(connection)


def test_keys_come_from_a_file_as_it_was_saved_and_from_variables(serve, program, wav, tmp_path):
    (tmp_path / "keys.txt").write_bytes(b"\xef\xbb\xbfone\r\n\r\n# a note\r\n two \r\n")
    program.environment["VOXMILL_API_KEY"] = "three,four"
    server = serve("--api-key-file", tmp_path / "keys.txt")
    for header in ("Token one", "bearer two", "Bearer three", "Token four"):
        assert server.ask("GET", "/v1/models", headers={"Authorization": header}).status == 200
    for header in ("", "Token", "Token ", "Token on", "Token one,two", "Basic one", "one"):
        reply = server.ask("POST", "/v1/listen", wav * 200, {"Authorization": header})
        assert (reply.status, reply.json["err_code"]) == (401, "INVALID_AUTH")
    for path in ("/metrics", "/v1/jobs/1", "/v1/models/x"):
        assert server.ask("GET", path).status == 401
    for path in ("/ping", "/v1/status", "/v1/status/engine", "/"):
        assert server.ask("GET", path).status == 200


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--host 0.0.0.0", "--allow-no-key"),
        ("--api-key-file empty", "holds no API key"),
        ("--api-key ,", "API key must be"),
        ("--allow-address 10.0.0.0/40", "not an address"),
        ("--tls-cert empty --tls-key empty", "certificate"),
        ("--state-dir empty/below", "--state-dir"),
        ("--invocation-query redact=phi", "cannot redact 'phi'"),
    ],
)
def test_a_server_that_would_be_unsafe_or_broken_does_not_start(program, tmp_path, flags, cause):
    (tmp_path / "empty").write_text("\n")
    program.environment["XDG_STATE_HOME"] = str(tmp_path)
    assert cause in program.run("serve", "-m", program.model, "--port", "0", *flags.split(), status=2).stderr


def test_without_a_key_only_the_servers_own_page_may_post(serve, wav):
    server = serve()
    renamed = f"other.test:{server.port}"
    for headers, status in [
        ({"Origin": server.url}, 200),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": f"http://{renamed}", "Host": renamed}, 403),
    ]:
        assert server.ask("POST", "/v1/listen", wav, headers).status == status


def test_tls(serve, wav, tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", "key", "-out", "cert"], cwd=tmp_path, check=True, capture_output=True)
    server = serve("--tls-cert", tmp_path / "cert", "--tls-key", tmp_path / "key")
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        server.ask("GET", "/ping")
    context = ssl.create_default_context(cafile=tmp_path / "cert")
    with urllib.request.urlopen(f"{server.url}/v1/listen", wav, PATIENCE, context=context) as reply:
        assert json.load(reply)["metadata"]["duration"] == 1


def test_each_bad_request_gets_its_status_and_disturbs_no_other(serve, wav):
    server = serve("--max-upload-mb", "1")
    expected = server.listen(wav).transcript
    waiting = connect(server, head("/v1/listen", len(wav)) + wav[:100])
    with ThreadPoolExecutor(1) as pool:
        others = pool.map(lambda _: server.listen(wav).transcript, range(5))
        for body, headers, status, code in [
            (b"", {}, 400, "Bad Request"),
            (b"some text " * 100, {}, 400, "Bad Request"),
            (b'{"url": ', JSON, 400, "INVALID_JSON"),
            (b'{"url": 1}', JSON, 400, "INVALID_JSON"),
            (b"[" * 60000, JSON, 400, "INVALID_JSON"),
            (b'{"url": "file:///a.wav"}', JSON, 400, "INVALID_QUERY_PARAMETER"),
            (bytes(20 << 20), {}, 413, "PAYLOAD_TOO_LARGE"),
            (iter([bytes(1 << 20), b"1"]), {}, 413, "PAYLOAD_TOO_LARGE"),
            (wav, {"X": "x" * 70000}, 431, "Bad Request"),
        ]:
            reply = server.ask("POST", "/v1/listen", body, headers)
            assert (reply.status, reply.json["err_code"]) == (status, code), reply.body
        assert answer_to_cut(server, head("/v1/listen", len(wav)) + wav[:-1]) == (422, "ASR_UNPROCESSABLE_ENTITY")
        assert answer_to_cut(server, head("/v1/audio/transcriptions", 99, FORM) + b"--b") == (400, "cut_upload")
        assert answer_on(connect(server, head("/v1/audio/transcriptions", 3, FORM) + b"--b")) == (400, "bad_form")
        assert answer_on(connect(server, head("/v1/audio/translations", 1 << 40, FORM))) == (413, "too_large")
        assert list(others) == [expected] * 5
    waiting.sendall(wav[100:])
    assert answer_on(waiting) == (200, None)


def test_a_connection_takes_several_requests_and_is_told_to_continue(serve, wav):
    with connect(serve(), head("/v1/listen", len(wav), "Expect: 100-continue\r\n")) as connection:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(wav + b"HEAD / HTTP/1.1\r\n\r\nGET /ping HTTP/1.1\r\nConnection: close\r\n\r\n")
        replies = connection.makefile("rb").read()
    assert replies.count(b"HTTP/1.1 200 OK") == 3
    assert b"<html" not in replies


def test_slow_clients_are_timed_out(serve):
    server = serve("--client-timeout", "1")
    slow = [connect(server, b"POST /v1/lis"), connect(server, head("/v1/listen", 9) + b"1")]
    assert [answer_on(each) for each in slow] == [(408, "REQUEST_TIMEOUT")] * 2


def test_overload_gets_429_while_ping_answers(serve, wav):
    server = serve("--max-requests", "1", "--max-connections", "1")
    with connect(server, head("/v1/listen", len(wav), "Expect: 100-continue\r\n")) as first:
        assert b"Continue" in first.recv(100)
        reply = server.listen(wav)
        assert (reply.status, reply.json["err_code"], reply.headers["Retry-After"]) == (429, "TOO_MANY_REQUESTS", "2")
        assert server.ask("GET", "/ping").status == 200
    wait_for(lambda: server.listen(wav).status == 200)


def test_a_short_request_passes_long_ones_and_a_hang_up_stops_them(serve, wav, hour_wav):
    server = serve("--replicas", "1", "--batch-size", "2")
    long_requests = [connect(server, head("/v1/listen", len(hour_wav)) + hour_wav) for _ in range(3)]
    wait_for(lambda: server.metric("batches_total") > 1)
    assert server.listen(wav).transcript
    assert server.metric("active_requests") == 3
    for connection in long_requests:
        connection.close()
    wait_for(lambda: server.metric("active_requests") == 0)
    wait_for(lambda: server.log.count('"error":"cancelled"') == 3)
    assert server.metric("audio_seconds_total") == 1
    assert server.metric("queued_chunks") == 0


def test_a_client_that_reads_nothing_does_not_hold_up_a_stop(serve):
    server = serve("--drain-seconds", "1", "--client-timeout", "3600")
    with connect(server) as deaf:
        deaf.settimeout(1)
        with contextlib.suppress(TimeoutError):
            while True:
                deaf.sendall(b"GET /page/page.js HTTP/1.1\r\nHost: test\r\n\r\n" * 1000)
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("name", ["VOXMILL_API_KEY", "VOXMILL_API_KEY_FILE"])
def test_an_empty_variable_for_the_key_is_refused(serve, program, name):
    program.environment[name] = ""
    with pytest.raises(BenchError, match=f"{name}: is set but empty"):
        serve("--allow-no-key")


def test_urls_reach_only_allowed_addresses_even_through_a_redirect(serve, receiver, wav):
    def fetch(server, url):
        return server.ask("POST", "/v1/listen", json.dumps({"url": url}).encode(), JSON)

    with Receiver("127.0.0.2") as private:
        private.files["/a.wav"] = wav
        receiver.files = {"/a.wav": wav, "/big": bytes(2 << 20), "/near": "/a.wav", "/far": f"{private.url}/a.wav"}
        server = serve("--allow-address", "127.0.0.1", "--max-upload-mb", "1")
        assert fetch(server, f"{receiver.url}/near?key=Hushword").transcript == server.listen(wav).transcript
        assert fetch(server, f"{receiver.url}/gone").json["err_code"] == "REMOTE_CONTENT_ERROR"
        assert fetch(server, f"{receiver.url}/big").status == 413
        for reply in (
            fetch(server, f"{receiver.url}/far"),
            fetch(server, f"{private.url}/a.wav"),
            server.listen(wav, f"callback={private.url}"),
        ):
            assert reply.status == 400
            assert "private address" in reply.json["err_msg"]
        assert private.fetched == []
        assert "Hushword" not in server.log


def test_seeded_malformed_requests_crash_nothing(serve, wav):
    server = serve()
    form = b'--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n' + wav[:200] + b"\r\n--b--\r\n"
    seeds = [
        head("/v1/listen?keyterm=A%20b&keywords=c:2&replace=d:e&utt_split=1&encoding=mulaw&channels=2", 200)
        + wav[:200],
        head("/v1/audio/transcriptions", len(form), FORM) + form,
        head(
            "/invocations", 12, "Content-Type: application/json\r\nX-Amzn-SageMaker-Custom-Attributes: v1/listen?a\r\n"
        )
        + b'{"url":["a"]}',
        b"POST /v1/listen HTTP/1.1\r\nTransfer-Encoding: chunked\r\nOrigin: a\r\n\r\n4;a\r\nRIFF\r\n0\r\nA: b\r\n\r\n",
        b"DELETE /v1/jobs/%2e%2e%2fa HTTP/1.1\r\n\r\nGET /v1/models/a%00 HTTP/1.0\r\n\r\n",
    ]
    pieces = [b"", b"\0", b"\r\n", b"%", b"%ff", b"\xff", b"&", b"=", b":", b'"', b"-1", b"9" * 30, b"--b", b" "]
    chance = random.Random(1)
    statuses = set()
    for _ in range(400):
        sent = bytearray(chance.choice(seeds))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(sent))
            sent[at : at + chance.randint(0, 4)] = chance.choice(pieces)
        with connect(server, sent) as connection, contextlib.suppress(ConnectionError):
            connection.shutdown(socket.SHUT_WR)
            statuses.add(connection.makefile("rb").read()[9:12])
    assert {b"400", b"404", b"422"} <= statuses
    assert b"500" not in statuses
    assert server.listen(wav).transcript
