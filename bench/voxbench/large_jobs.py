"""The checks of bench/soak that concern the size of a job, or the machine."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from voxbench import BenchError
from voxbench.checks import Finding, at_most
from voxbench.manifest import Clip, read_manifest
from voxbench.montage import Montage, silence
from voxbench.program import Voxmill


def shortest_clip(corpus: Path) -> Clip:
    return min(read_manifest(corpus / "bench.jsonl"), key=lambda clip: clip.duration)


def million_rows(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """the wait for the first output of a manifest of a million rows, and for the end after SIGTERM"""
    path = json.dumps(str(shortest_clip(corpus).path))
    (folder / "m.jsonl").write_text("".join(f'{{"audio_filepath": {path}, "id": {n}}}\n' for n in range(1_000_000)))
    start = time.perf_counter()
    with subprocess.Popen([voxmill.binary, "transcribe", "m.jsonl", "-o", "out"], cwd=folder) as process:
        while not any(folder.glob("out/*.txt")):
            if process.poll() is not None:
                raise BenchError("voxmill ended without an output")
            time.sleep(0.02)
        written = time.perf_counter()
        process.terminate()
    stopped = time.perf_counter()
    yield at_most("Time to the first output", written - start, 5, " s")
    yield at_most("Time to stop", stopped - written, 5, " s")


def finished_job(voxmill: Voxmill, _corpus: Path, folder: Path) -> Iterator[Finding]:
    """running a finished job of 100,000 files again"""
    sound = Montage().add(silence(0.01)).save(folder / "a.wav").path.read_bytes()
    for number in range(100_000):
        (path := folder / f"in/{number // 1000}/{number}.wav").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(sound)
    _, again = (voxmill.run("transcribe", folder / "in", "-o", folder / "out") for _ in range(2))
    yield at_most("Time to find all done", again.seconds, 10, " s")


def many_inputs(voxmill: Voxmill, corpus: Path, _folder: Path) -> Iterator[Finding]:
    """peak memory for one second of speech 2,000 times, against 200"""
    second = Clip(shortest_clip(corpus).path, {"offset": 0.5, "duration": 1})
    few, many = (voxmill.transcribe([second] * count).peak_mb for count in (200, 2000))
    yield at_most("Growth of peak memory", 100 * (many / few - 1), 3, "%", decimals=1)


def little_memory(voxmill: Voxmill, corpus: Path, _folder: Path) -> Iterator[Finding]:
    """64 replicas and batches of 1,024 in 300 MB"""
    flags = ["--replicas", "64", "--batch-size", "1024"]
    command = ["prlimit", "--data=300000000", str(voxmill.binary), "transcribe", str(corpus / "bench.jsonl"), *flags]
    result = subprocess.run(command, capture_output=True, text=True)
    is_clear = result.returncode == 0 or (result.returncode in (1, 2) and "memory" in result.stderr)
    yield Finding("Exit status", f"{result.returncode}", "0, or a message about memory", is_clear)


def old_processor(voxmill: Voxmill, corpus: Path, _folder: Path) -> Iterator[Finding]:
    """a moment of speech on an emulated x86 processor without AVX"""
    second = [Clip(shortest_clip(corpus).path, {"offset": 0.3, "duration": 0.7})]
    emulated = Voxmill(voxmill.binary, launcher=("qemu-x86_64", "-cpu", "Nehalem")).transcribe(second).texts[0]
    # Instruction sets round differently, so both run the same kernels.
    with patch.dict(os.environ, VOXMILL_ISA="portable"):
        native = voxmill.transcribe(second).texts[0]
    yield Finding("Text", emulated, f"this machine's: {native}", emulated == native != "")
