"""Runs the voxmill program and measures the whole process."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from voxbench import BenchError
from voxbench.manifest import Clip, Row, write_manifest

DEFAULT_MODEL = "nvidia/parakeet-tdt-0.6b-v3"


def megabytes(kibibytes: int) -> float:
    """From the kernel's unit for resident size to millions of bytes."""
    return kibibytes * 1024 / 1e6


@dataclass(frozen=True)
class Run:
    output: bytes
    seconds: float
    peak_mb: float  # resident, mapped files included

    @property
    def rows(self) -> list[Row]:
        return [json.loads(line) for line in self.output.splitlines()]

    @property
    def texts(self) -> list[str]:
        return [row["text"] for row in self.rows]

    @property
    def plain_texts(self) -> list[str]:
        """From the txt format, where each of several results has a heading before it."""
        first, *others = re.split(r"^==> .* <==$", self.output.decode(), flags=re.MULTILINE)
        return [" ".join(text.split()) for text in others or [first]]


@dataclass(frozen=True)
class Voxmill:
    binary: Path
    model: str | None = None  # the program's default
    flags: tuple[str, ...] = ()  # for every transcription
    launcher: tuple[str, ...] = ()

    def using(self, model: str, *flags: str) -> "Voxmill":
        """The same program with another model, which is fetched if need be."""
        other = replace(self, model=model, flags=flags)
        other.pull_model()
        return other

    def run(self, *arguments: str | Path) -> Run:
        command: list[str | Path] = [*self.launcher, self.binary, *arguments]
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=log)
            # Popen.wait would discard the child's resource usage.
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                log.seek(0)
                message = log.read().decode(errors="replace").rstrip()
                raise BenchError(f"voxmill {arguments[0]} ended with status {process.returncode}:\n{message}")
            output.seek(0)
            return Run(output.read(), seconds, megabytes(usage.ru_maxrss))

    def run_on(self, clips: Sequence[Clip], *flags: str) -> Run:
        model = ["--model", self.model] if self.model else []
        with tempfile.TemporaryDirectory() as folder:
            manifest = Path(folder, "clips.jsonl")
            write_manifest(manifest, clips)
            return self.run("transcribe", manifest, *model, *self.flags, *flags)

    def transcribe(self, clips: Sequence[Clip], *flags: str) -> Run:
        """The output has a row for each clip, in order."""
        run = self.run_on(clips, "--format", "jsonl", *flags)
        if len(run.rows) != len(clips):
            raise BenchError(f"voxmill wrote {len(run.rows)} rows for {len(clips)} clips")
        return run

    def pull_model(self) -> None:
        """Fetches and compiles a model from the Hub if need be, with its progress on the terminal."""
        model = self.model or DEFAULT_MODEL
        if Path(model).exists():
            return
        if subprocess.run([self.binary, "models", "pull", model], stdout=subprocess.DEVNULL).returncode != 0:
            raise BenchError(f"voxmill could not fetch {model}")

    def version(self) -> str:
        return " ".join(self.run("--version").output.decode().split())
