"""The other end of callbacks and of URL inputs."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Callback:
    method: str
    path: str
    headers: Message
    json: Any

    @property
    def request_id(self) -> str:
        return str(self.json.get("metadata", self.json)["request_id"])


class Handler(BaseHTTPRequestHandler):
    server: "Receiver"

    def do_GET(self) -> None:
        self.server.fetched.append(self.path)
        file = self.server.files.get(self.path.split("?")[0])
        self.send_response(404 if file is None else 302 if isinstance(file, str) else 200)
        if isinstance(file, str):
            self.send_header("Location", file)
        self.end_headers()
        if isinstance(file, bytes):
            self.wfile.write(file)

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) < length:
            return
        status = self.server.status
        if status == 200:
            self.server.callbacks.append(Callback(self.command, self.path, self.headers, json.loads(body)))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(b"noted")

    do_PUT = do_POST

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


class Receiver(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, host: str = "127.0.0.1") -> None:
        super().__init__((host, 0), Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.files: dict[str, bytes | str] = {}  # a text is an address to redirect to
        self.fetched: list[str] = []
        self.status = 200  # for callbacks
        self.callbacks: list[Callback] = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
