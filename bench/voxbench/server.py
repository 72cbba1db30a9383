"""Runs `voxmill serve` and talks to it."""

import http.client
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voxbench import BenchError

PATIENCE = 900


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def transcript(self) -> str:
        if self.status != 200:
            raise BenchError(f"the server answered {self.status}: {self.body!r}")
        return str(self.json["results"]["channels"][0]["alternatives"][0]["transcript"])


class Server:
    """A process that is listening. Leaving the context stops it, and fails unless it ends cleanly or was killed."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stderr=self._log)
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"listening on (\w+)://\S+:(\d+)\n", self.log)):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise BenchError(f"the server did not start:\n{self.log}")
            time.sleep(0.01)
        self.key = ""  # for requests that bring none of their own
        self.port = int(found[2])
        self.url = f"{found[1]}://127.0.0.1:{self.port}"

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        with self._log:
            self.process.terminate()
            try:
                if self.process.wait(PATIENCE) not in (0, -signal.SIGKILL):
                    raise BenchError(f"the server ended with status {self.process.returncode}:\n{self.log}")
            finally:
                self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @property
    def log(self) -> str:
        return os.pread(self._log.fileno(), os.fstat(self._log.fileno()).st_size, 0).decode(errors="replace")

    def ask(
        self,
        method: str,
        target: str,
        body: bytes | Iterable[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        authorization = {"Authorization": f"Token {self.key}"} if self.key else {}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, target, body, {**authorization, **(headers or {})})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def listen(self, audio: bytes | Iterable[bytes], query: str = "") -> Reply:
        return self.ask("POST", f"/v1/listen?{query}", audio)

    def metric(self, name: str) -> float:
        """The sum over its labels."""
        text = self.ask("GET", "/metrics").body.decode()
        return sum(map(float, re.findall(rf"^voxmill_{name}(?:{{.*}})? (\S+)$", text, re.MULTILINE)))

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def resident_kibibytes(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmRSS:")[1].split()[0])
