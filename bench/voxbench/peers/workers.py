"""Runs a peer in processes of its own, and times them."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voxbench import BenchError
from voxbench.manifest import Clip
from voxbench.peers import FASTER_WHISPER
from voxbench.peers.convert import converted_model
from voxbench.peers.silero import Silero
from voxbench.program import megabytes
from voxbench.timing import Timing


@dataclass(frozen=True)
class Setting:
    processes: int
    threads: int  # in each process
    batch: int  # clips searched together
    silero: Silero | None = None
    channels_apart: bool = False


recognize: Callable[[Sequence[Any]], list[str]]  # in a worker, once it has loaded


def load(peer: str, folder: Path, setting: Setting, warm_up: Path) -> None:
    """Imports are local, so that a process holds only its own engine."""
    global recognize
    if peer == FASTER_WHISPER:
        from voxbench.peers.whisper import WhisperRecognizer

        recognize = WhisperRecognizer(folder, setting.threads).transcribe
    else:
        from voxbench.peers.recognizer import Recognizer

        recognize = Recognizer(peer, folder, setting.threads).transcribe
    transcribe([warm_up], setting)
    if "torch" in sys.modules:
        raise BenchError(f"{peer} loaded PyTorch, which would inflate its memory")


def transcribe(paths: Sequence[Path], setting: Setting) -> tuple[list[list[str]], float]:
    """Gives each recording's texts, one for each channel that is heard, and the seconds of audio."""
    from voxbench.peers.recognizer import SAMPLE_RATE, read_audio

    recordings: list[list[list[str]]] = []
    waiting: list[tuple[Any, list[str]]] = []
    samples = 0

    def run_batches(least: int) -> None:
        while len(waiting) >= least:
            batch, waiting[:] = waiting[: setting.batch], waiting[setting.batch :]
            for (_, texts), text in zip(batch, recognize([piece for piece, _ in batch]), strict=True):
                texts.append(text)

    for path in paths:
        channels = read_audio(path, setting.channels_apart)
        samples += channels.shape[1]
        recordings.append([[] for _ in channels])
        for channel, texts in zip(channels, recordings[-1], strict=True):
            waiting += [(piece, texts) for piece in (setting.silero.pieces(channel) if setting.silero else [channel])]
        run_batches(setting.batch)
    run_batches(1)
    return [[" ".join(texts) for texts in recording] for recording in recordings], samples / SAMPLE_RATE


def peak_mb() -> float:
    return megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


@contextmanager
def workers(peer: str, count: int) -> Iterator[list[ProcessPoolExecutor]]:
    """Each is a pool of one, so that a task goes to the process meant."""
    context = multiprocessing.get_context("spawn")
    try:
        with ExitStack() as stack:
            yield [stack.enter_context(ProcessPoolExecutor(1, context)) for _ in range(count)]
    except BrokenExecutor as error:
        raise BenchError(f"a process of {peer} died, perhaps for lack of memory") from error


def share_out(clips: Sequence[Clip], count: int, padded: bool) -> list[list[int]]:
    """Gives each process about the same work, as indices of clips, longest first. A padded clip costs a window."""
    timed = all("duration" in clip.row for clip in clips)
    lengths = [clip.duration if timed else clip.path.stat().st_size for clip in clips]
    shares: list[list[int]] = [[] for _ in range(count)]
    loads = [0.0] * count
    for index in sorted(range(len(clips)), key=lengths.__getitem__, reverse=True):
        lightest = min(range(count), key=lambda share: (len(shares[share]) if padded else 0, loads[share]))
        shares[lightest].append(index)
        loads[lightest] += lengths[index]
    return shares


def prepare_peer(peer: str, model: str) -> Path:
    """Converts in a child, because a process's peak memory is inherited by those that it starts later."""
    with workers(peer, 1) as (worker,):
        return worker.submit(converted_model, peer, model).result()


def time_peer(peer: str, folder: Path, clips: Sequence[Clip], setting: Setting) -> Timing:
    """The clock starts when every process has loaded and transcribed a clip, and stops when the last is done."""
    shares = [
        share
        for share in share_out(clips, setting.processes, padded=peer == FASTER_WHISPER and not setting.silero)
        if share
    ]
    with workers(peer, len(shares)) as pool:
        for loading in [
            worker.submit(load, peer, folder, setting, min(clips, key=lambda clip: clip.path.stat().st_size).path)
            for worker in pool
        ]:
            loading.result()
        start = time.perf_counter()
        tasks = [
            worker.submit(transcribe, [clips[index].path for index in share], setting)
            for worker, share in zip(pool, shares, strict=True)
        ]
        results = [task.result() for task in tasks]
        seconds = time.perf_counter() - start
        peak = sum(worker.submit(peak_mb).result() for worker in pool)

    texts: dict[int, list[str]] = {}
    for share, (share_texts, _) in zip(shares, results, strict=True):
        texts.update(zip(share, share_texts, strict=True))
    sides = [text for index in range(len(clips)) for text in texts[index]]
    return Timing(sides, sum(audio for _, audio in results), seconds, peak)
