"""Times voxmill beside the peers: bench/run."""

import argparse
import os
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path

from voxbench import BenchError
from voxbench.command import make_parser, open_program, print_table, run_command, say
from voxbench.cores import core_count, describe_cores, only_cores
from voxbench.manifest import Clip, read_manifest
from voxbench.peers.engines import PEERS
from voxbench.peers.workers import prepare_peer, time_peer
from voxbench.program import Voxmill
from voxbench.scoring import ANY_LANGUAGE, ENGLISH, word_error_rate
from voxbench.timing import Timing

TARGET_LEAD = 1.5


@dataclass
class Contestant:
    engine: str
    setting: str
    run: Callable[[], Timing]
    timings: list[Timing] = field(default_factory=list)

    @property
    def speed(self) -> float:
        return statistics.median(timing.speed for timing in self.timings)


def time_voxmill(voxmill: Voxmill, clips: Sequence[Clip]) -> Timing:
    voxmill.transcribe(clips[:1])  # the peers may have pushed the model out of the page cache
    run = voxmill.transcribe(clips)
    return Timing(run.texts, sum(row["duration"] for row in run.rows), run.seconds, run.peak_mb)


def peer_contestants(name: str, clips: Sequence[Clip]) -> list[Contestant]:
    """One process with a thread for each core, and a process for each core."""
    folder = prepare_peer(name)
    engine = f"{PEERS[name].title} {version(PEERS[name].package)} int8"
    return [
        Contestant(
            engine,
            f"processes {processes}, threads {threads}",
            partial(time_peer, name, folder, clips, processes, threads),
        )
        for processes, threads in sorted({(1, core_count()), (core_count(), 1)})
    ]


def describe_errors(clips: Sequence[Clip], texts: Sequence[str]) -> str:
    if not all(clip.text for clip in clips):
        return "no reference"
    english = all(clip.row.get("language") in (None, "en") for clip in clips)
    return f"{word_error_rate(clips, texts, ENGLISH if english else ANY_LANGUAGE):.2f}%"


def print_results(clips: Sequence[Clip], contestants: Sequence[Contestant], fastest_peer: float) -> None:
    rows = []
    for each in contestants:
        speeds = [timing.speed for timing in each.timings]
        spread = f" ({min(speeds):.1f} to {max(speeds):.1f})" if len(speeds) > 1 else ""
        rows.append(
            [
                each.engine,
                each.setting,
                f"{each.speed:.1f}{spread}",
                describe_errors(clips, each.timings[0].texts),
                f"{max(timing.peak_mb for timing in each.timings):.0f}",
                f"{each.speed / fastest_peer:.2f}",
            ]
        )
    print_table(["Engine", "Setting", "RTFx", "WER", "Peak MB", "Against the fastest peer"], rows)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = make_parser("run", "Times voxmill beside other engines on the same cores, and prints a Markdown table.")
    parser.add_argument("manifest", nargs="?", type=Path, help="the clips (default: bench.jsonl in VOXMILL_CORPUS)")
    parser.add_argument("--peer", action="append", choices=PEERS, help="may be repeated (default: all)")
    parser.add_argument("--repeat", type=positive, default=3, metavar="N", help="rounds of timing (default: 3)")
    parser.add_argument("--cores", type=positive, default=core_count(), metavar="N", help="use only the first N cores")
    arguments = parser.parse_args()
    if not arguments.manifest:
        if not (corpus := os.environ.get("VOXMILL_CORPUS")):
            parser.error("name a manifest, or set VOXMILL_CORPUS")
        arguments.manifest = Path(corpus, "bench.jsonl")
    return arguments


def main() -> bool:
    arguments = parse_arguments()
    clips = read_manifest(arguments.manifest)
    for clip in clips:
        if not clip.path.is_file():
            raise BenchError(f"{arguments.manifest}: {clip.path} is not a file")
        if "offset" in clip.row:
            raise BenchError(f"{arguments.manifest}: {clip.path} has an offset, and the peers take only whole files")
    voxmill = open_program(arguments.binary)
    voxmill.pull_model()

    with only_cores(arguments.cores):
        ours = Contestant("voxmill", "default flags", partial(time_voxmill, voxmill, clips))
        peers = [each for name in dict.fromkeys(arguments.peer or PEERS) for each in peer_contestants(name, clips)]
        # Taking turns spreads a busy spell of the machine over all the engines.
        for round_number in range(1, arguments.repeat + 1):
            for each in (ours, *peers):
                each.timings.append(each.run())
                say(f"Round {round_number}: {each.engine}, {each.setting}: RTFx {each.timings[-1].speed:.1f}")

        print(f"{voxmill.version()}; {describe_cores()}")
        audio = f"{len(clips)} clips, {ours.timings[0].audio_seconds:.0f} s"
        print(f"{arguments.manifest.name}: {audio}; median of {arguments.repeat}\n")

    fastest_peer = max(peer.speed for peer in peers)
    print_results(clips, [ours, *peers], fastest_peer)
    passed = ours.speed >= TARGET_LEAD * fastest_peer
    print(f"\nAt least {TARGET_LEAD} times as fast as the fastest peer: {'pass' if passed else 'FAIL'}")
    return passed


if __name__ == "__main__":
    run_command(main)
