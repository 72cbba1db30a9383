"""Checks of memory and start-up time: bench/footprint."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from voxbench.checks import Check, Finding, at_most, run_checks
from voxbench.command import run_command
from voxbench.cores import only_cores
from voxbench.manifest import Clip, read_manifest, read_set
from voxbench.program import DEFAULT_MODEL, Voxmill


def workloads(corpus: Path) -> dict[str, list[Clip]]:
    """Long recordings are here for their full-size chunks."""
    return {"bench.jsonl": read_manifest(corpus / "bench.jsonl"), "longform": read_set(corpus, "longform")}


def memory(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """peak resident memory on two cores, with default flags"""
    for name, clips in workloads(corpus).items():
        with only_cores(2):
            peak = voxmill.transcribe(clips).peak_mb
        yield at_most(f"Peak memory on two cores, {name}", peak, 1000, " MB", decimals=0)


def further_replicas(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the memory that each replica adds, from two to six"""
    for name, clips in workloads(corpus).items():
        two, six = (voxmill.transcribe(clips, "--replicas", count, "--threads", "1").peak_mb for count in ("2", "6"))
        yield at_most(f"Memory for each further replica, {name}", (six - two) / 4, 150, " MB", decimals=0)


def start_up(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the whole process on one second of speech"""
    longest = max(read_manifest(corpus / "bench.jsonl"), key=lambda clip: clip.duration)
    second = [Clip(longest.path, {"offset": 1.0, "duration": 1.0})]
    voxmill.transcribe(second)  # brings the model into the page cache
    seconds = statistics.median(voxmill.transcribe(second).seconds for _ in range(5))
    yield at_most("Wall time for a 1 s clip, median of five", seconds, 1, " s")


def compiling(voxmill: Voxmill, _corpus: Path) -> Iterator[Finding]:
    """peak resident memory of `voxmill compile`, which must fit a machine with 4 GB"""
    for precision in ("auto", "float32"):
        with tempfile.TemporaryDirectory() as folder:
            run = voxmill.run("compile", DEFAULT_MODEL, "--precision", precision, "-o", Path(folder, "model"))
        # The rest of the 4 GB is left to the system.
        yield at_most(f"Peak memory while compiling, {precision}", run.peak_mb, 3500, " MB", decimals=0)


CHECKS: dict[str, Check] = {"memory": memory, "replicas": further_replicas, "start-up": start_up, "compile": compiling}

if __name__ == "__main__":
    run_command(lambda: run_checks("footprint", "Holds voxmill's memory and start-up against their targets.", CHECKS))
