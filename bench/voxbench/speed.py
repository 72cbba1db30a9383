"""Times voxmill beside the peers: bench/run."""

import argparse
import math
import os
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from voxbench import BenchError
from voxbench.command import make_parser, open_program, print_table, run_command, say
from voxbench.cores import core_count, describe_cores, has_vnni, only_cores
from voxbench.manifest import Clip, read_manifest
from voxbench.peers import FASTER_WHISPER
from voxbench.peers.engines import PEERS
from voxbench.peers.silero import PIECE_SECONDS, SILERO_SETTINGS, Silero
from voxbench.peers.workers import Setting, prepare_peer, time_peer
from voxbench.plot import bar_plot
from voxbench.program import DEFAULT_MODEL, Voxmill
from voxbench.timing import Timing

# Times the speed of the fastest peer: with VNNI, and without.
PARAKEET_LEADS = (2.5, 2.0)
WHISPER_LEADS = (2.0, 1.5)
# On conversations, in one channel and with the channels apart.
CONVERSATION_LEADS = (1.5, 1.4)
# A peer gets the fastest setting of Silero whose WER is within this many points of its lowest.
SILERO_SLACK = 0.5

PARAKEET_BATCHES = (64,)
WHISPER_BATCHES = (1, 8)


@dataclass
class Contestant:
    engine: str
    setting: str
    run: Callable[[], Timing]
    timings: list[Timing] = field(default_factory=list)

    @property
    def speed(self) -> float:
        return statistics.median(timing.speed for timing in self.timings)

    @property
    def peak_mb(self) -> float:
        return max(timing.peak_mb for timing in self.timings)


def is_whisper(model: str) -> bool:
    return "whisper" in model.lower()


@dataclass(frozen=True)
class Task:
    clips: Sequence[Clip]
    channels_apart: bool

    @property
    def is_english(self) -> bool:
        return all(clip.row.get("language") in (None, "en") for clip in self.clips)

    @property
    def needs_silero(self) -> bool:
        return self.channels_apart or any(clip.row.get("duration", 0) > PIECE_SECONDS for clip in self.clips)

    def errors(self, timing: Timing) -> tuple[float, int] | None:
        """WER and deleted words, if there are references."""
        # The peers' processes import this module too, and the scorer would count towards their memory.
        from voxbench.scoring import ANY_LANGUAGE, ENGLISH, by_digit, deleted_words, word_error_rate

        if not all(clip.text for clip in self.clips):
            return None
        sides = [side for clip in self.clips for side in clip.sides] if self.channels_apart else self.clips
        normalize = ANY_LANGUAGE if not self.is_english else by_digit if self.needs_silero else ENGLISH
        return word_error_rate(sides, timing.texts, normalize), deleted_words(sides, timing.texts, normalize)


def peers_for(model: str) -> list[str]:
    if model == DEFAULT_MODEL:
        return list(PEERS)
    return [FASTER_WHISPER] if model.startswith("openai/whisper-") else []


def time_with_words(voxmill: Voxmill, task: Task) -> Timing:
    voxmill.transcribe(task.clips[:1])  # the peers may have pushed the model out of the page cache
    run = voxmill.transcribe(task.clips)
    texts = run.texts
    if task.channels_apart:
        texts = [
            " ".join(word["word"] for word in row["words"] if word["channel"] == channel)
            for clip, row in zip(task.clips, run.rows, strict=True)
            for channel in range(len(clip.sides))
        ]
    return Timing(texts, sum(row["duration"] for row in run.rows), run.seconds, run.peak_mb)


def our_contestant(voxmill: Voxmill, model: str, task: Task) -> Contestant:
    flags = ["--multichannel"] if task.channels_apart else []
    if is_whisper(model):
        # Detecting the language would be work that the peer does not do.
        flags += ["-l", "en"] if task.is_english else []
    timer = partial(time_with_words, voxmill.using(model, *flags), task)
    return Contestant("voxmill", " ".join(flags) or "default flags", timer)


def best_silero(name: str, folder: Path, task: Task, setting: Setting) -> Silero:
    trials = []
    for silero in SILERO_SETTINGS:
        timing = time_peer(name, folder, task.clips, replace(setting, silero=silero))
        rate, _ = task.errors(timing) or (0, 0)
        say(f"{name} behind {silero}: RTFx {timing.speed:.2f}, WER {rate:.2f}%")
        trials.append((rate, timing.speed, silero))
    lowest = min(rate for rate, _, _ in trials)
    return max((trial for trial in trials if trial[0] <= lowest + SILERO_SLACK), key=lambda trial: trial[1])[2]


def peer_contestants(
    name: str, model: str, task: Task, batches: Sequence[int], silero: Silero | None
) -> list[Contestant]:
    """One process with a thread for each core, and a process for each core, at each batch size."""
    folder = prepare_peer(name, model)
    if name == FASTER_WHISPER:
        engine = f"faster-whisper {version('faster-whisper')} int8"
    else:
        engine = f"{PEERS[name].title} {version(PEERS[name].package)} int8"
    usual = Setting(core_count(), 1, batches[0], channels_apart=task.channels_apart)
    if task.needs_silero and not silero:
        silero = best_silero(name, folder, task, usual)
    return [
        Contestant(
            engine,
            f"processes {processes}, threads {threads}, batch {batch}" + (f", {silero}" if silero else ""),
            partial(
                time_peer, name, folder, task.clips, Setting(processes, threads, batch, silero, task.channels_apart)
            ),
        )
        for processes, threads in sorted({(1, core_count()), (core_count(), 1)})
        for batch in dict.fromkeys(batches)
    ]


def print_results(task: Task, ours: Contestant, peers: Sequence[Contestant]) -> None:
    rows = []
    for each in (ours, *peers):
        speeds = [timing.speed for timing in each.timings]
        spread = f" ({min(speeds):.2f} to {max(speeds):.2f})" if len(speeds) > 1 else ""
        errors = task.errors(each.timings[0])
        cells = [f"{errors[0]:.2f}%", str(errors[1])] if errors else ["no reference", ""]
        lead = [f"{each.speed / max(peer.speed for peer in peers):.2f}"] if peers else []
        rows.append([each.engine, each.setting, f"{each.speed:.2f}{spread}", *cells, f"{each.peak_mb:.0f}", *lead])
    header = ["Engine", "Setting", "RTFx", "WER", "Deleted", "Peak MB"]
    print_table([*header, "Against the fastest peer"] if peers else header, rows)


def meets_targets(model: str, task: Task, ours: Contestant, peers: Sequence[Contestant]) -> bool:
    fastest = max(peers, key=lambda peer: peer.speed)
    lead = (WHISPER_LEADS if is_whisper(model) else PARAKEET_LEADS)[0 if has_vnni() else 1]
    if task.needs_silero:
        lead = CONVERSATION_LEADS[task.channels_apart]
    targets = {f"At least {lead} times as fast as the fastest peer": ours.speed >= lead * fastest.speed}
    own, theirs = (task.errors(each.timings[0]) for each in (ours, fastest))
    if task.needs_silero and own and theirs:
        targets["A WER no higher than that peer's"] = own[0] <= theirs[0]
    if is_whisper(model):
        targets["Less memory than the fastest peer"] = ours.peak_mb < fastest.peak_mb
    print()
    for target, passed in targets.items():
        print(f"{target}: {'pass' if passed else 'FAIL'}")
    return all(targets.values())


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = make_parser("run", "Times voxmill beside other engines on the same cores, and prints a Markdown table.")
    parser.add_argument("manifest", nargs="?", type=Path, help="the clips (default: bench.jsonl in VOXMILL_CORPUS)")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="as for voxmill (default: %(default)s)")
    parser.add_argument("--clips", type=positive, metavar="N", help="use only the first N clips")
    parser.add_argument("--multichannel", action="store_true", help="all engines hear and are scored on each channel")
    parser.add_argument(
        "--silero",
        type=Silero.parse,
        metavar="A/B/C",
        help="the peers' threshold, least silence and padding (default: the best of four)",
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--peer",
        action="append",
        choices=[*PEERS, FASTER_WHISPER],
        help="may be repeated (default: all of the model's)",
    )
    which.add_argument("--no-peers", action="store_true", help="measure voxmill alone, with any model")
    parser.add_argument(
        "--peer-batch",
        action="append",
        type=positive,
        metavar="N",
        help="clips that a peer searches together; may be repeated (default: 64, or 1 and 8 for Whisper)",
    )
    parser.add_argument("--repeat", type=positive, default=3, metavar="N", help="rounds of timing (default: 3)")
    parser.add_argument("--cores", type=positive, default=core_count(), metavar="N", help="use only the first N cores")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw the speeds, as SVG")
    arguments = parser.parse_args()
    if not arguments.manifest:
        if not (corpus := os.environ.get("VOXMILL_CORPUS")):
            parser.error("name a manifest, or set VOXMILL_CORPUS")
        arguments.manifest = Path(corpus, "bench.jsonl")
    able = [] if arguments.no_peers else peers_for(arguments.model)
    if not able and not arguments.no_peers:
        parser.error(f"the peers run only {DEFAULT_MODEL} and openai/whisper-*; give --no-peers for any other model")
    arguments.peer = list(dict.fromkeys(arguments.peer or able))
    if unable := [name for name in arguments.peer if name not in able]:
        parser.error(f"{unable[0]} does not run {arguments.model}; choose from {', '.join(able)}")
    return arguments


def check_clips(manifest: Path, task: Task, peers: Sequence[str]) -> None:
    if FASTER_WHISPER in peers and not task.is_english:
        raise BenchError(f"{manifest}: the peer takes only English; give --no-peers")
    for clip in task.clips:
        if not clip.path.is_file():
            raise BenchError(f"{manifest}: {clip.path} is not a file")
        if peers and "offset" in clip.row:
            raise BenchError(f"{manifest}: {clip.path} has an offset, and the peers take only whole files")


def take_turns(ours: Contestant, peers: Sequence[Contestant], rounds: int) -> None:
    """Spreads a busy spell of the machine over all the engines."""
    for round_number in range(1, rounds + 1):
        for each in (ours, *peers):
            each.timings.append(timing := each.run())
            say(f"Round {round_number}: {each.engine}, {each.setting}: RTFx {timing.speed:.2f}")
            if not math.isclose(timing.audio_seconds, ours.timings[0].audio_seconds, rel_tol=0.02):
                raise BenchError("the engines heard different amounts of audio: correct the manifest's durations")


def main() -> bool:
    arguments = parse_arguments()
    model = arguments.model
    clips = read_manifest(arguments.manifest)[: arguments.clips]
    task = Task(clips, arguments.multichannel)
    check_clips(arguments.manifest, task, arguments.peer)
    voxmill = open_program(arguments.binary)
    batches = arguments.peer_batch or (WHISPER_BATCHES if is_whisper(model) else PARAKEET_BATCHES)

    with only_cores(arguments.cores):
        ours = our_contestant(voxmill, model, task)
        peers = [
            each for name in arguments.peer for each in peer_contestants(name, model, task, batches, arguments.silero)
        ]
        take_turns(ours, peers, arguments.repeat)

        cores = describe_cores()
        print(f"{voxmill.version()}; {cores}")
        audio = f"{len(clips)} clips, {ours.timings[0].audio_seconds:.0f} s"
        print(f"{model} on {arguments.manifest.name}: {audio}; median of {arguments.repeat}\n")

    print_results(task, ours, peers)
    if arguments.plot:
        bars = [(f"{each.engine}, {each.setting}", each.speed) for each in (ours, *peers)]
        arguments.plot.write_text(bar_plot(f"Times real time: {model} on {cores}", bars))
    return not peers or meets_targets(model, task, ours, peers)


if __name__ == "__main__":
    run_command(main)
