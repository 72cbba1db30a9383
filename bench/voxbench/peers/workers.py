"""Runs a peer in processes of its own, and times them."""

import multiprocessing
import resource
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from voxbench import BenchError
from voxbench.manifest import Clip
from voxbench.peers.convert import converted_model
from voxbench.peers.recognizer import SAMPLE_RATE, Recognizer, read_audio
from voxbench.program import megabytes
from voxbench.timing import Timing

CLIPS_SEARCHED_TOGETHER = 64

recognizer: Recognizer  # in a worker, once it has loaded


def load(peer: str, folder: Path, threads: int, warm_up: Path) -> None:
    global recognizer
    recognizer = Recognizer(peer, folder, threads)
    recognizer.transcribe([read_audio(warm_up)])


def transcribe(paths: Sequence[Path]) -> tuple[list[str], float]:
    """Gives the texts and the seconds of audio."""
    texts, samples = [], 0
    for first in range(0, len(paths), CLIPS_SEARCHED_TOGETHER):
        clips = [read_audio(path) for path in paths[first : first + CLIPS_SEARCHED_TOGETHER]]
        texts += recognizer.transcribe(clips)
        samples += sum(map(len, clips))
    return texts, samples / SAMPLE_RATE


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


def share_out(clips: Sequence[Clip], count: int) -> list[list[int]]:
    """Gives each process about the same amount of audio, as indices of clips, longest first."""
    timed = all("duration" in clip.row for clip in clips)
    lengths = [clip.duration if timed else clip.path.stat().st_size for clip in clips]
    shares: list[list[int]] = [[] for _ in range(count)]
    loads = [0.0] * count
    for index in sorted(range(len(clips)), key=lengths.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += lengths[index]
    return shares


def prepare_peer(peer: str) -> Path:
    """Converts in a child, because a process's peak memory is inherited by those that it starts later."""
    with workers(peer, 1) as (worker,):
        return worker.submit(converted_model, peer).result()


def time_peer(peer: str, folder: Path, clips: Sequence[Clip], processes: int, threads: int) -> Timing:
    """The clock starts when every process has loaded and transcribed a clip, and stops when the last is done."""
    shares = [share for share in share_out(clips, processes) if share]
    with workers(peer, len(shares)) as pool:
        for loading in [worker.submit(load, peer, folder, threads, clips[0].path) for worker in pool]:
            loading.result()
        start = time.perf_counter()
        tasks = [
            worker.submit(transcribe, [clips[index].path for index in share])
            for worker, share in zip(pool, shares, strict=True)
        ]
        results = [task.result() for task in tasks]
        seconds = time.perf_counter() - start
        peak = sum(worker.submit(peak_mb).result() for worker in pool)

    texts: dict[int, str] = {}
    for share, (share_texts, _) in zip(shares, results, strict=True):
        texts.update(zip(share, share_texts, strict=True))
    return Timing([texts[index] for index in range(len(clips))], sum(audio for _, audio in results), seconds, peak)
