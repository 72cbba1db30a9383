"""The server's throughput, latency and footprint under load."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from voxbench import BenchError
from voxbench.checks import Finding, at_least, at_most, run_checks
from voxbench.command import run_command
from voxbench.hogs import idle_connections, slow_uploads, stalled_jobs
from voxbench.manifest import read_manifest
from voxbench.program import Voxmill, megabytes
from voxbench.receiver import Receiver
from voxbench.server import PATIENCE, Server

CLIENTS = 16
ROUNDS = 3
PASS_SECONDS = 512 * 0.08  # of audio, in one pass of the default model's encoder


@contextmanager
def running(voxmill: Voxmill, *more_flags: str) -> Iterator[tuple[Server, Path]]:
    with tempfile.TemporaryDirectory() as state:
        flags = ["--port", "0", "--state-dir", state, "--allow-address", "127.0.0.1", "--drain-seconds", "1"]
        with Server([voxmill.binary, "serve", *flags, *more_flags]) as server:
            yield server, Path(state)


def speech(corpus: Path, seconds: float) -> bytes:
    """The corpus's longest bench clip, over and over, as a WAV file."""
    clip = max(read_manifest(corpus / "bench.jsonl"), key=lambda clip: clip.duration)
    flags = ["-t", str(seconds), "-ar", "16000", "-ac", "1", "-f", "wav", "-"]
    return subprocess.check_output(["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", str(clip.path), *flags])


def seconds_for(server: Server, audio: bytes) -> float:
    start = time.perf_counter()
    if not server.listen(audio).transcript:
        raise BenchError("the server gave no words")
    return time.perf_counter() - start


def seconds_for_a_pass(server: Server, corpus: Path) -> float:
    """A lone chunk has every replica's core, and a pass under load has one."""
    return seconds_for(server, speech(corpus, 30)) * server.metric("replicas") * PASS_SECONDS / 30


def check_throughput(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """16 clients, beside voxmill transcribe less its start-up, on bench.jsonl twice over"""
    clips = read_manifest(corpus / "bench.jsonl") * 2
    uploads = [clip.path.read_bytes() for clip in clips]
    ratios, slowest_ping = [], 0.0
    with (
        running(voxmill) as (server, _),
        ThreadPoolExecutor(CLIENTS + 1) as pool,
        tempfile.NamedTemporaryFile() as brief,
    ):
        Path(brief.name).write_bytes(speech(corpus, 0.01))
        for _round in range(ROUNDS):
            start_up = voxmill.run("transcribe", brief.name).seconds
            run = voxmill.transcribe(clips, "--language", "en")
            start = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                replies = [
                    clients.submit(server.listen, upload, "punctuate=true&filler_words=true") for upload in uploads
                ]
                ping = pool.submit(longest_ping, server)
            ratios.append((run.seconds - start_up) / (time.perf_counter() - start))
            slowest_ping = max(slowest_ping, ping.result())
            differing = sum(reply.result().transcript != text for reply, text in zip(replies, run.texts, strict=True))
            yield at_most("transcripts that differ", differing, 0, "", 0)
    rounds = ", ".join(f"{ratio:.2f}" for ratio in ratios)
    yield at_least(f"speed against transcribe (rounds: {rounds})", statistics.median(ratios), 0.95, "x")
    yield at_most("slowest /ping", slowest_ping, 2, " s", 3)


def longest_ping(server: Server) -> float:
    longest = 0.0
    for _ in range(20):
        time.sleep(0.1)
        start = time.perf_counter()
        server.ask("GET", "/ping")
        longest = max(longest, time.perf_counter() - start)
    return longest


def check_latency(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """A 5 s request while an hour is transcribed, in encoder passes over its idle time"""
    short, hour = speech(corpus, 5), speech(corpus, 3600)
    with running(voxmill) as (server, _), ThreadPoolExecutor(1) as pool:
        idle = statistics.median(seconds_for(server, short) for _ in range(5))
        pass_seconds = seconds_for_a_pass(server, corpus)
        long_request = pool.submit(server.listen, hour)
        times = []
        for turn in range(10):
            time.sleep(pass_seconds * (1 + turn / 10))
            times.append(seconds_for(server, short))
        if long_request.done():
            raise BenchError("the hour was over before the short requests were")
        server.process.terminate()
    subject = f"slowest of 10 ({max(times):.2f} s; median {statistics.median(times):.2f} s, idle {idle:.2f} s)"
    yield at_most(subject, (max(times) - idle) / pass_seconds, 2, " passes")


def check_fairness(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """A key's 5 s request and job while another key holds the server, in encoder passes over twice their idle time"""
    short = speech(corpus, 5)
    gap = ["-af", "asetpts='N/SR/TB+floor(N/SR*5)*3500/TB'", "-frame_size", "1600", "-c:a", "flac", "-f", "matroska"]
    day = subprocess.check_output(
        ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "anullsrc=r=16000:cl=mono:d=5", *gap, "-"]
    )
    with running(voxmill, "--api-key", "hog,other") as (server, _), Receiver() as receiver:
        server.key = "other"

        def seconds_for_job() -> float:
            start = time.perf_counter()
            job = server.listen(short, f"callback={receiver.url}").json["request_id"]
            while job not in [each.request_id for each in receiver.callbacks if "results" in each.json]:
                if time.perf_counter() > start + PATIENCE:
                    raise BenchError("the job was not delivered")
                time.sleep(0.002)
            return time.perf_counter() - start

        @contextmanager
        def days_of_gaps() -> Iterator[None]:
            with ThreadPoolExecutor(64) as pool:
                sent = [
                    pool.submit(server.ask, "POST", "/v1/listen", day, {"Authorization": "Token hog"})
                    for _ in range(64)
                ]
                yield
            if {round(each.result().json["metadata"]["duration"] / 3600) for each in sent} != {23}:
                raise BenchError("the recordings with gaps do not span a day")

        timers = {"request": lambda: seconds_for(server, short), "job": seconds_for_job}
        idle = {kind: statistics.median(timer() for _ in range(5)) for kind, timer in timers.items()}
        pass_seconds = seconds_for_a_pass(server, corpus)
        hogs: dict[str, AbstractContextManager[object]] = {
            "256 slow uploads": slow_uploads(server, "hog", 256),
            "1,300 idle connections": idle_connections(server, 1300),
            "8 stalled URL jobs": stalled_jobs(server, "hog", 8, receiver.url),
            "64 uploads that span a day": days_of_gaps(),
        }
        for name, hog in hogs.items():
            with hog:
                worst = {kind: max(timer() for _ in range(5)) for kind, timer in timers.items()}
            for kind, seconds in worst.items():
                subject = f"slowest {kind} of 5 beside {name} ({seconds:.2f} s, idle {idle[kind]:.2f} s)"
                yield at_most(subject, (seconds - 2 * idle[kind]) / pass_seconds, 2, " passes")


def check_footprint(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """2,000 requests, of which a tenth are stored jobs and a tenth are not audio"""
    audio = speech(corpus, 0.3)
    with running(voxmill) as (server, state), Receiver() as receiver, ThreadPoolExecutor(CLIENTS) as pool:

        def send(number: int) -> None:
            reply = server.listen(
                b"text" if number % 10 == 1 else audio, "" if number % 10 else f"callback={receiver.url}"
            )
            if reply.status != (400 if number % 10 == 1 else 200):
                raise BenchError(f"the server answered {reply.status}: {reply.body!r}")

        def footprint_after(count: int) -> tuple[float, int]:
            receiver.callbacks.clear()
            list(pool.map(send, range(count)))
            deadline = time.monotonic() + PATIENCE
            while len(receiver.callbacks) < count // 10:
                if time.monotonic() > deadline:
                    raise BenchError("not every job was delivered")
                time.sleep(0.1)
            time.sleep(1)
            return megabytes(server.resident_kibibytes()), server.descriptors()

        before, after = footprint_after(400), footprint_after(2000)
        yield at_most(f"growth of {before[0]:.0f} MB, after 400 to warm up", after[0] - before[0], 20, " MB", 1)
        yield at_most("growth of descriptors", after[1] - before[1], 0, "", 0)
        yield at_most("files in the spool", len(list(state.glob("jobs/spool/*"))), 0, "", 0)


if __name__ == "__main__":
    checks = {
        "throughput": check_throughput,
        "latency": check_latency,
        "fairness": check_fairness,
        "footprint": check_footprint,
    }
    run_command(lambda: run_checks("load", "Times voxmill serve under load, with the default model.", checks))
