"""The slow checks of long recordings, hard audio and large jobs: bench/soak."""

import tempfile
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path

from voxbench import hard_audio, large_jobs
from voxbench.checks import Check, Finding, run_checks
from voxbench.command import run_command
from voxbench.program import DEFAULT_MODEL, Voxmill
from voxbench.whisper_accuracy import BASE

ScratchCheck = Callable[[Voxmill, Path, Path], Iterator[Finding]]

ANY_MODEL: dict[str, ScratchCheck] = {
    "music": hard_audio.hold_music,
    "hold": hard_audio.time_on_hold,
    "joined": hard_audio.joined_clips,
    "borders": hard_audio.borders,
    "padding": hard_audio.padding,
    "codecs": hard_audio.telephone_codecs,
    "lengths": hard_audio.lengths,
    "language": hard_audio.late_language,
    "silence": hard_audio.mostly_silent,
    "long": hard_audio.long_file,
}
JOBS: dict[str, ScratchCheck] = {
    "job-start": large_jobs.million_rows,
    "job-resume": large_jobs.finished_job,
    "job-growth": large_jobs.many_inputs,
    "job-memory": large_jobs.little_memory,
    "job-emulated": large_jobs.old_processor,
}


def with_model(check: ScratchCheck, model: str) -> Check:
    @wraps(check)
    def run(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
        with tempfile.TemporaryDirectory() as folder:
            yield from check(voxmill.using(model), corpus.absolute(), Path(folder))

    return run


if __name__ == "__main__":
    parakeet = {name: with_model(check, DEFAULT_MODEL) for name, check in (ANY_MODEL | JOBS).items()}
    whisper = {f"whisper-{name}": with_model(check, BASE) for name, check in ANY_MODEL.items()}
    run_command(lambda: run_checks("soak", "Holds voxmill against known faults of speech engines.", parakeet, whisper))
