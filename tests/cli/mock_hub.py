"""A local server that answers as the Hugging Face Hub does, and fails on request."""

import contextlib
import hashlib
import http.server
import threading
from dataclasses import dataclass
from email.message import Message
from urllib.parse import unquote, urlsplit

from harness import PATIENCE

NAME = "acme/tiny"
WEIGHTS = "model.safetensors"


@dataclass
class Request:
    method: str
    path: str
    headers: Message


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(Request(self.command, self.path, self.headers))
        # A client that is killed, or has seen enough, hangs up.
        with contextlib.suppress(ConnectionError):
            self.server.answer(self, urlsplit(self.path).path)

    do_HEAD = do_GET

    def do_CONNECT(self):
        """As a proxy, it plays the far end of the tunnel itself."""
        self.server.requests.append(Request(self.command, self.path, self.headers))
        self.reply(200)
        with self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            Handler(tunnel, self.client_address, self.server)

    def reply(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    """Listens on a free local port. Another server's `answer` makes it a proxy for that one."""

    def __init__(self, answer, tls=None, secure=False):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        self.tls = tls
        self.requests = []
        self.url = f"{'https' if secure else 'http'}://127.0.0.1:{self.server_port}"
        if secure:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Hub:
    """One model. As on the real Hub, its weights are behind a redirect to another server."""

    def __init__(self, checkpoint, tls=None):
        self.commits = {}
        self.refs = {}
        self.files = {path.name: path.read_bytes() for path in checkpoint.iterdir()}
        self.commit = self.publish(self.files)
        self.token = None
        self.faults = []  # each spoils one download of the weights
        self.released = threading.Event()
        self.front = Server(self.answer, tls, secure=bool(tls))
        self.storage = Server(self.answer, tls, secure=bool(tls))

    def close(self):
        self.released.set()
        self.front.close()
        self.storage.close()

    def publish(self, files, ref="main"):
        commit = hashlib.sha1(str(len(self.commits)).encode()).hexdigest()
        self.commits[commit] = files
        self.refs[ref] = commit
        return commit

    def weight_ranges(self):
        """The Range header of each download of the weights."""
        return [request.headers["Range"] for request in self.storage.requests if request.method == "GET"]

    def answer(self, handler, path):
        if path.startswith("/storage/"):
            return self._send_weights(handler, self.commits[path.removeprefix("/storage/")][WEIGHTS])
        name, _, rest = path[1:].partition("/resolve/")
        if name != NAME or (self.token and handler.headers["Authorization"] != f"Bearer {self.token}"):
            return handler.reply(401)
        revision, file = map(unquote, rest.split("/"))
        commit = self.refs.get(revision, revision)
        if commit not in self.commits:
            return handler.reply(404, {"X-Error-Code": "RevisionNotFound"})
        if (content := self.commits[commit].get(file)) is None:
            return handler.reply(404, {"X-Error-Code": "EntryNotFound"})
        if file != WEIGHTS:
            blob = hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
            return handler.reply(200, {"X-Repo-Commit": commit, "ETag": f'"{blob}"'}, content)
        link = {"X-Linked-ETag": f'"{hashlib.sha256(content).hexdigest()}"', "X-Linked-Size": len(content)}
        return handler.reply(302, link | {"X-Repo-Commit": commit, "Location": f"{self.storage.url}/storage/{commit}"})

    def _send_weights(self, handler, content):
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, int):
            return handler.reply(fault)
        wanted = None if fault == "no ranges" else handler.headers["Range"]
        start = int(wanted.removeprefix("bytes=").removesuffix("-")) if wanted else 0
        body = {"wrong": content[::-1], "too long": content * 2}.get(fault, content)[start:]
        headers = {"Content-Length": len(body)}
        if wanted:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        half = len(body) // 2
        handler.reply(206 if wanted else 200, headers, body[:half])
        if fault == "stall":
            self.released.wait(PATIENCE)
        if fault != "drop":
            handler.wfile.write(body[half:])


class Bucket(Server):
    """Has one recording under every name. Each fault spoils one request."""

    def __init__(self, audio):
        super().__init__(self._answer)
        self.audio = audio
        self.faults = []
        self.delays = True
        self.holding = threading.Event()
        self.released = threading.Event()

    def _answer(self, handler, path):
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, int):
            return handler.reply(fault)
        if unquote(path) == "/slow.wav" and self.delays:
            self.holding.set()
            self.released.wait(PATIENCE)
        start = int((handler.headers["Range"] or "0").removeprefix("bytes=").removesuffix("-"))
        body = self.audio[start:]
        headers = {"ETag": '"1"', "Content-Length": len(body)}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(self.audio) - 1}/{len(self.audio)}"
        return handler.reply(206 if start else 200, headers, body[: len(body) // 2] if fault == "drop" else body)
