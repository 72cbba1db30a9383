"""Measures the host alone: decoding, finding speech, cutting, joining and making JSON, with an instant recogniser."""

import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from voxbench.checks import Check, Finding, at_least, run_checks
from voxbench.command import run_command
from voxbench.cores import core_count, only_cores
from voxbench.manifest import Row, read_manifest
from voxbench.program import Voxmill

SECONDS = 7200
ROUNDS = 5


def make_recordings(corpus: Path, folder: Path, source: str, suffix: str, flags: str) -> tuple[Path, list[Path]]:
    """The calls end to end for two hours, and the calls one by one, as many times over."""
    clips = read_manifest(corpus / f"bank-calls/{source}.jsonl")

    def convert(output: Path, *inputs: str | Path) -> Path:
        subprocess.run(["ffmpeg", "-v", "error", "-nostdin", *inputs, *flags.split(), output], check=True)
        return output

    files = [convert(folder / f"{number}.{suffix}", "-i", clip.path) for number, clip in enumerate(clips)]
    times = round(SECONDS / sum(clip.duration for clip in clips))
    inputs: list[str | Path] = [word for clip in clips for word in ("-i", clip.path)]
    graph = f"concat=n={len(clips)}:v=0:a=1,aloop=-1:2e9,atrim=0:{SECONDS},asetpts=N/SR/TB"
    return convert(folder / f"long.{suffix}", *inputs, "-filter_complex", graph), files * times


def time_on(cores: int, program: Voxmill, files: Sequence[Path]) -> Row:
    with only_cores(cores):
        return program.run(*files).rows[0]


def scaling(source: str, suffix: str, flags: str) -> Check:
    def check(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
        program = replace(voxmill, binary=voxmill.binary.with_name("time_host"))
        with tempfile.TemporaryDirectory() as folder:
            long, many = make_recordings(corpus, Path(folder), source, suffix, flags)
            for name, files in ((f"{len(many)} files", many), ("One of two hours", [long])):
                rounds = [(time_on(1, program, files), time_on(2, program, files)) for _ in range(ROUNDS)]
                speed = statistics.median(one["audio_seconds"] / one["seconds"] for one, _ in rounds)
                ratio = statistics.median(one["seconds"] / two["seconds"] for one, two in rounds)
                yield at_least(
                    f"{name}: two cores against one, which gives {speed:,.0f} times real time", ratio, 1.8, "x"
                )
                runs = [row for pair in rounds for row in pair]
                if core_count() > 2:
                    runs.append(every := time_on(core_count(), program, files))
                    speed = every["audio_seconds"] / every["seconds"]
                    yield Finding(f"{name}: all cores", f"{speed:,.0f} times real time", "", passed=True)
                is_same = len({row["output"] for row in runs}) == 1
                yield Finding(f"{name}: output", "the same" if is_same else "differs", "the same", is_same)

    check.__doc__ = f"{source} calls, made with {flags}"
    return check


CHECKS = {
    "telephone": scaling("mono", "wav", "-ar 8000 -c:a pcm_mulaw"),
    "mp3": scaling("stereo", "mp3", "-ar 44100 -b:a 96k -compression_level 9"),
    "opus": scaling("mono", "opus", "-b:a 24k -compression_level 0"),
}

if __name__ == "__main__":
    run_command(lambda: run_checks("host", __doc__, {}, CHECKS))
