"""Checks of how well the cores are used: bench/efficiency."""

import json
import os
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from voxbench.checks import Check, Finding, at_least, at_most, run_checks
from voxbench.command import run_command
from voxbench.cores import only_cores
from voxbench.manifest import Clip, read_manifest, read_set
from voxbench.program import DEFAULT_MODEL, Voxmill

ROUNDS = 3


def median_ratio(first: Callable[[], float], second: Callable[[], float], rounds: int = ROUNDS) -> float:
    """They take turns, so that a busy spell of the machine falls on both."""
    return statistics.median(first() / second() for _ in range(rounds))


def speed_of(voxmill: Voxmill, clips: Sequence[Clip], *flags: str, cores: int | None = None) -> float:
    with only_cores(cores or len(os.sched_getaffinity(0))):
        run = voxmill.transcribe(clips, *flags)
    return sum(float(row["duration"]) for row in run.rows) / run.seconds


def profile_of(voxmill: Voxmill, corpus: Path) -> Any:
    return json.loads(voxmill.run("profile", corpus / "bench.jsonl", "--json").output)


def int8_limit(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the linear layers against the int8 peak, and the whole process against the limit that follows from it"""
    clips = read_manifest(corpus / "bench.jsonl")
    rounds = [(profile_of(voxmill, corpus)["int8_limit"], speed_of(voxmill, clips)) for _ in range(ROUNDS)]
    linear = statistics.median(limit["linear_share"] for limit, _ in rounds)
    whole = statistics.median(speed / limit["rtfx"] for limit, speed in rounds)
    yield at_least("Linear layers, of the int8 peak", 100 * linear, 75, "%", decimals=1)
    yield at_least("Whole process, of the int8 limit", 100 * whole, 70, "%", decimals=1)


def long_recordings(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the speed on longform against that on bench.jsonl"""
    long, short = read_set(corpus, "longform"), read_manifest(corpus / "bench.jsonl")
    ratio = median_ratio(partial(speed_of, voxmill, long), partial(speed_of, voxmill, short))
    yield at_least("Speed on longform, against bench.jsonl", ratio, 0.85, " times")


def two_replicas(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """two replicas of one thread against one, on librispeech-clean"""
    speed = partial(speed_of, voxmill, read_set(corpus, "librispeech-clean"), "--threads", "1", "--replicas", cores=2)
    yield at_least("Two replicas, against one", median_ratio(partial(speed, "2"), partial(speed, "1")), 1.85, " times")


def one_clip(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the whole process on one clip of 10 s, with two cores against one"""
    longest = max(read_manifest(corpus / "bench.jsonl"), key=lambda clip: clip.duration)
    speed = partial(speed_of, voxmill, [Clip(longest.path, {"offset": 0, "duration": 10})])
    ratio = median_ratio(partial(speed, cores=2), partial(speed, cores=1), rounds=15)
    yield at_least("One clip on two cores, against one", ratio, 1.6, " times")


def defaults(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the defaults against what voxmill tune finds, which is not kept"""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        voxmill.run("compile", DEFAULT_MODEL, "-o", model)
        with patch.dict(os.environ, VOXMILL_CACHE=folder):
            tuning = json.loads(voxmill.run("tune", corpus / "bench.jsonl", "--model", model, "--json").output)
    yield at_least(
        f"Defaults, against tuned ({tuning['verdict']})", tuning["default_rtfx"] / tuning["rtfx"], 0.95, " times"
    )


def profiling(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the time that voxmill profile reports against that of a plain run"""
    speed = partial(speed_of, voxmill, read_manifest(corpus / "bench.jsonl"))
    ratio = median_ratio(speed, lambda: profile_of(voxmill, corpus)["rtfx"], rounds=7)
    yield at_most("Time added by profiling", 100 * (ratio - 1), 3, "%", decimals=1)


CHECKS: dict[str, Check] = {
    "limit": int8_limit,
    "longform": long_recordings,
    "replicas": two_replicas,
    "clip": one_clip,
    "defaults": defaults,
    "profiling": profiling,
}

if __name__ == "__main__":
    run_command(lambda: run_checks("efficiency", "Holds voxmill's use of the cores against its targets.", CHECKS))
