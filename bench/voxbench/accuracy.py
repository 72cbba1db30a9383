"""Checks of the transcripts: bench/accuracy."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from voxbench import BenchError
from voxbench.checks import Check, Finding, at_most, run_checks
from voxbench.command import run_command
from voxbench.comparisons import (
    SPEED_FLAGS,
    agreement_with_transformers,
    compare_settings,
    confidence_of_errors,
    loss_to_cutting,
    loss_to_quantising,
)
from voxbench.conversations import CONVERSATION_CHECKS
from voxbench.manifest import Clip, read_set
from voxbench.program import Voxmill
from voxbench.scoring import ANY_LANGUAGE, word_error_rate, word_errors
from voxbench.whisper_accuracy import WHISPER_CHECKS


def same_as_transformers(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """float32 gives exactly the text that transformers gives"""
    yield agreement_with_transformers(voxmill, corpus)


def ctc_same_as_transformers(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the same as float32, with parakeet-ctc-0.6b"""
    yield agreement_with_transformers(voxmill.using("nvidia/parakeet-ctc-0.6b"), corpus)


def clean_speech(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the default precision against float32 on librispeech-clean"""
    yield loss_to_quantising(voxmill, "librispeech-clean", read_set(corpus, "librispeech-clean"), 0.15)


def hard_speech(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the same on librispeech-other"""
    yield loss_to_quantising(voxmill, "librispeech-other", read_set(corpus, "librispeech-other"), 0.5)


def other_languages(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the same on German, Spanish, French and Russian, pooled"""
    clips = [clip for clip in read_set(corpus, "multilingual") if clip.row.get("language") in ("de", "es", "fr", "ru")]
    yield loss_to_quantising(voxmill, "de, es, fr and ru", clips, 0.75, ANY_LANGUAGE)


def calls(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """single sides of telephone calls, which are mostly silence"""
    clips = [clip for clip in read_set(corpus, "calls") if clip.row.get("channels") == 1]
    yield at_most(f"WER on {len(clips)} mono calls", word_error_rate(clips, voxmill.transcribe(clips).texts), 6, "%")


def stereo_call(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """a call in two channels against its mono files"""
    call = next(clip for clip in read_set(corpus, "calls") if clip.row.get("channels") == 2)
    (row,) = voxmill.transcribe([call], "--multichannel").rows
    roles = {segment["channel"]: segment["role"] for segment in call.row["segments"]}
    for channel, role in sorted(roles.items()):
        side = " ".join(word["word"] for word in row["words"] if word["channel"] == channel)
        (mono,) = voxmill.transcribe([Clip(call.path.with_stem(f"{call.row['call']}-{role}"), {})]).texts
        yield at_most(f"Words of the {role} that differ from the mono file's", word_errors(mono, side), 2, "", 0)
    heard, said = (
        [channel for channel, _ in groupby(segment["channel"] for segment in each["segments"])]
        for each in (row, call.row)
    )
    yield Finding("Turns", f"{len(heard)}", f"the reference's {len(said)}, in order", heard == said)


def long_recordings(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """whole chapters against their utterances one by one"""
    yield from loss_to_cutting(voxmill, corpus, 0.5)


def confidence(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """wrong words have a lower confidence than right ones, on librispeech-other"""
    yield confidence_of_errors(voxmill, read_set(corpus, "librispeech-other"))


def file_formats(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """every container and codec decodes in full and gives its words"""
    clips = read_set(corpus, "formats")
    # voxmill is not told the durations, so it cannot pass by repeating them.
    rows = voxmill.transcribe([Clip(clip.path, {}) for clip in clips]).rows
    results = list(zip(clips, rows, strict=True))
    error, name = max((abs(row["duration"] - clip.duration), clip.path.name) for clip, row in results)
    yield at_most(f"Worst error in duration of {len(clips)} formats ({name})", error, 0.1, " s", decimals=3)
    spoken = [(clip, row["text"]) for clip, row in results if clip.text]
    rate = word_error_rate([clip for clip, _ in spoken], [text for _, text in spoken])
    yield at_most(f"WER on the {len(spoken)} formats with a reference", rate, 10, "%")


def spread_of_lengths(clips: Sequence[Clip], count: int) -> list[Clip]:
    """Picks evenly from the shortest to the longest, and keeps the given order, so that batches mix lengths."""
    if len(clips) < count:
        raise BenchError(f"this needs {count} clips, and the set has {len(clips)}")
    by_length = sorted(range(len(clips)), key=lambda index: clips[index].duration)
    chosen = (by_length[step * (len(clips) - 1) // (count - 1)] for step in range(count))
    return [clips[index] for index in sorted(chosen)]


def identical_output(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """no speed flag changes a byte of jsonl, on 150 clips and a long file"""
    clips = spread_of_lengths(read_set(corpus, "librispeech-clean"), 150)
    # In the middle, its chunks share batches with clips on both sides.
    clips.insert(len(clips) // 2, min(read_set(corpus, "longform"), key=lambda clip: clip.duration))
    yield from compare_settings(voxmill, clips, SPEED_FLAGS)


CHECKS: dict[str, Check] = {
    "float32": same_as_transformers,
    "clean": clean_speech,
    "other": hard_speech,
    "languages": other_languages,
    "calls": calls,
    "stereo": stereo_call,
    "confidence": confidence,
    "longform": long_recordings,
    "formats": file_formats,
    "identity": identical_output,
    **CONVERSATION_CHECKS,
}
OTHER_MODELS: dict[str, Check] = {"ctc-float32": ctc_same_as_transformers, **WHISPER_CHECKS}

if __name__ == "__main__":
    summary = "Holds voxmill's transcripts against their targets."
    run_command(lambda: run_checks("accuracy", summary, CHECKS, OTHER_MODELS))
