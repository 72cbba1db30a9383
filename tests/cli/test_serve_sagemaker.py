"""SageMaker's contract, on the program started with the image's own settings."""

import http.client
import json
import re
import socket
from pathlib import Path

import pytest
from harness import PATIENCE, wait_for

from voxbench.server import Server

DOCKERFILE = (Path(__file__).parents[2] / "packaging/Dockerfile").read_text()
ATTRIBUTES = "X-Amzn-SageMaker-Custom-Attributes"


@pytest.fixture
def container(program, tmp_path):
    """The image's folders lie below the test's."""
    settings = re.findall(r"^ENV (\w+)=(.*)$", DOCKERFILE, re.MULTILINE)
    environment = {name: f"{tmp_path}{value}" if value.startswith("/") else value for name, value in settings}
    program.run("compile", program.model, "-o", tmp_path / "opt/ml/model/model.voxmill")
    environment |= {name: value for name, value in program.environment.items() if name.endswith("SAN_OPTIONS")}
    environment |= {"PATH": str(program.binary.parent), "SAGEMAKER_BIND_TO_PORT": "0"}
    command = [*json.loads(re.search(r"^ENTRYPOINT (.*)$", DOCKERFILE, re.MULTILINE)[1]), "serve"]
    return lambda **more: Server(command, environment | more)


def test_the_routes(container, wav):
    with container(VOXMILL_INVOCATION_QUERY="tag=batch") as server:
        assert server.port != 8080
        assert "//0.0.0.0:" in server.log
        ping = server.ask("GET", "/ping")
        assert (ping.status, ping.body) == (200, b"")
        limits = server.ask("GET", "/execution-parameters").json
        assert 0 < limits["MaxConcurrentTransforms"] * limits["MaxPayloadInMB"] <= 100
        assert limits["BatchStrategy"] == "SINGLE_RECORD"

        asked = server.ask("POST", "/invocations", wav, {ATTRIBUTES: "v1/listen?model=nova-3&tag=a%20b&tag=c"})
        assert (asked.transcript, asked.json["metadata"]["tags"]) == (server.listen(wav).transcript, ["a b", "c"])
        assert server.ask("POST", "/invocations", wav).json["metadata"]["tags"] == ["batch"]
        assert server.ask("POST", "/invocations", wav, {ATTRIBUTES: "model=nova-3"}).status == 404
        assert server.ask("POST", "/invocations?redact=phi", wav).status == 400


def test_sigterm_finishes_what_is_under_way_and_takes_nothing_new(container, wav):
    with container() as server:
        idle, busy = (http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE) for _ in range(2))
        idle.request("GET", "/ping")
        idle.getresponse().read()
        busy.request("POST", "/invocations", wav[:100], {"Content-Length": str(len(wav))})
        wait_for(lambda: server.metric("active_requests") == 1)
        server.process.terminate()
        assert idle.sock.recv(1) == b""
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", server.port))
        busy.send(wav[100:])
        assert json.load(busy.getresponse())["metadata"]["duration"] == 1
        assert server.process.wait() == 0


def test_a_request_that_outlasts_the_drain_is_told_to_try_again(container, hour_wav):
    slow = {"VOXMILL_DRAIN_SECONDS": "1", "VOXMILL_REPLICAS": "1", "VOXMILL_THREADS": "1", "VOXMILL_ISA": "portable"}
    with container(**slow) as server:
        clients = [http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE) for _ in range(4)]
        for client in clients:
            client.request("POST", "/invocations", hour_wav)
        assert server.ask("GET", "/ping").status == 200
        server.process.terminate()
        replies = [client.getresponse() for client in clients]
        assert (503, "2") in [(reply.status, reply.headers["Retry-After"]) for reply in replies]
        assert server.process.wait() == 0
