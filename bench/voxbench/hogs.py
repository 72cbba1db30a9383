"""Clients that hold as much of a server as they can, while they ask little work of it."""

import json
import resource
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from voxbench import BenchError
from voxbench.server import PATIENCE, Server


@contextmanager
def idle_connections(server: Server, count: int) -> Iterator[list[socket.socket]]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ExitStack() as stack:
        yield [
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE)) for _ in range(count)
        ]


@contextmanager
def trickling(connections: Sequence[socket.socket], bytes_a_second: int) -> Iterator[None]:
    stop = threading.Event()

    def trickle() -> None:
        while not stop.wait(1):
            for connection in connections:
                with suppress(OSError):
                    connection.sendall(bytes(bytes_a_second))

    sender = threading.Thread(target=trickle)
    sender.start()
    try:
        yield
    finally:
        stop.set()
        sender.join()


@contextmanager
def slow_uploads(server: Server, key: str, count: int) -> Iterator[None]:
    head = f"POST /v1/listen HTTP/1.1\r\nAuthorization: Token {key}\r\nContent-Length: 99999999\r\n"
    with idle_connections(server, count) as connections:
        for connection in connections:
            connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            if b"Continue" not in connection.recv(100):
                raise BenchError("the server refused an upload within its limit")
        with trickling(connections, 1200):
            yield


@contextmanager
def stalled_jobs(server: Server, key: str, count: int, callback: str) -> Iterator[None]:
    """Their host sends 20 bytes a second to the first eight, and nothing to the rest."""
    headers = {"Authorization": f"Token {key}", "Content-Type": "application/json"}
    with socket.create_server(("127.0.0.1", 0), backlog=count) as host, ExitStack() as stack:
        host.settimeout(PATIENCE)
        body = json.dumps({"url": f"http://127.0.0.1:{host.getsockname()[1]}/a.wav"}).encode()
        for _ in range(count):
            job = server.ask("POST", f"/v1/listen?callback={callback}", body, headers).json["request_id"]
            stack.callback(server.ask, "DELETE", f"/v1/jobs/{job}", headers=headers)
        fetches = [stack.enter_context(host.accept()[0]) for _ in range(min(count, 8))]
        for fetch in fetches:
            fetch.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99999999\r\n\r\n")
        with trickling(fetches, 20):
            yield
