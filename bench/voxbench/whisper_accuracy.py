"""The checks of bench/accuracy that use Whisper."""

import math
from collections.abc import Iterator
from pathlib import Path

from voxbench.checks import Check, Finding, at_most
from voxbench.comparisons import (
    SPEED_FLAGS,
    agreement_with_transformers,
    changes_from,
    compare_settings,
    confidence_of_errors,
    loss_to_cutting,
    loss_to_quantising,
)
from voxbench.manifest import Clip, read_manifest, read_set
from voxbench.program import Voxmill
from voxbench.scoring import WITHOUT_MARKS, by_character, word_error_rate

TINY, BASE, SMALL = (f"openai/whisper-{size}" for size in ("tiny", "base", "small"))
IN_ENGLISH = ("--language", "en")

SCRIPTS = {
    "ar": ("WER", WITHOUT_MARKS),
    "zh": ("Character error rate", by_character),
    "ja": ("Character error rate", by_character),
}
# No text, or text in the wrong script, scores 100% or more. The sets are too small for a tighter limit.
MOST_ERRORS_IN_A_SCRIPT = 75


def tiny_same_as_transformers(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """whisper-tiny in float32 gives the text that transformers gives"""
    yield agreement_with_transformers(voxmill.using(TINY, *IN_ENGLISH), corpus)


def base_same_as_transformers(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the same with whisper-base"""
    yield agreement_with_transformers(voxmill.using(BASE, *IN_ENGLISH), corpus)


def clean_speech(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """whisper-base's default precision against float32 on librispeech-clean"""
    clips = read_set(corpus, "librispeech-clean")
    yield loss_to_quantising(voxmill.using(BASE, *IN_ENGLISH), "librispeech-clean", clips, 0.3)


def languages(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """whisper-small detects languages, and writes Arabic, Chinese and Japanese"""
    clips = read_set(corpus, "multilingual")
    # voxmill is not told the languages, so it cannot pass by repeating them.
    rows = voxmill.using(SMALL).transcribe([Clip(clip.path, {}) for clip in clips]).rows
    results = list(zip(clips, rows, strict=True))
    right = sum(row["language"] == clip.row.get("language", "") for clip, row in results)
    least = math.ceil(len(clips) * 9 / 10)
    yield Finding("Clips whose language is detected", f"{right} of {len(clips)}", f"at least {least}", right >= least)
    for language, (measure, normalize) in SCRIPTS.items():
        spoken = [(clip, row["text"]) for clip, row in results if clip.row.get("language") == language]
        rate = word_error_rate([clip for clip, _ in spoken], [text for _, text in spoken], normalize)
        yield at_most(f"{measure} on {language}", rate, MOST_ERRORS_IN_A_SCRIPT, "%")


def clips_and_a_long_excerpt(corpus: Path) -> list[Clip]:
    """In the middle, the excerpt's windows share batches with clips on both sides."""
    clips = read_manifest(corpus / "bench.jsonl")
    clips.insert(len(clips) // 2, Clip(read_set(corpus, "longform")[0].path, {"offset": 0, "duration": 70}))
    return clips


def identical_when_greedy(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """no speed flag changes a byte of whisper-tiny's jsonl"""
    yield from compare_settings(voxmill.using(TINY), clips_and_a_long_excerpt(corpus), SPEED_FLAGS)


def identical_with_beams(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the same with --beam-size 3"""
    yield from compare_settings(voxmill.using(TINY, "--beam-size", "3"), clips_and_a_long_excerpt(corpus), SPEED_FLAGS)


def identical_with_retries(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the same on other languages taken for English, which need retries"""
    clips = read_set(corpus, "multilingual")
    tiny = voxmill.using(TINY, *IN_ENGLISH)
    baseline = tiny.transcribe(clips)
    # A retry that succeeds leaves no trace in the output, so these rows are the evidence that there were any.
    doubtful = sum(any(warning["code"] == "doubtful_text" for warning in row["warnings"]) for row in baseline.rows)
    yield Finding("Rows still doubtful after retries", f"{doubtful} of {len(clips)}", "at least 1", doubtful > 0)
    yield from changes_from(baseline, tiny, clips, SPEED_FLAGS)


def long_recordings(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """whisper-base on whole chapters against their utterances one by one"""
    yield from loss_to_cutting(voxmill.using(BASE, *IN_ENGLISH), corpus, 1.5)


def confidence(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """whisper-base's wrong words have a lower confidence than its right ones"""
    yield confidence_of_errors(voxmill.using(BASE, *IN_ENGLISH), read_set(corpus, "librispeech-other"))


WHISPER_CHECKS: dict[str, Check] = {
    "whisper-float32-tiny": tiny_same_as_transformers,
    "whisper-float32-base": base_same_as_transformers,
    "whisper-clean": clean_speech,
    "whisper-longform": long_recordings,
    "whisper-confidence": confidence,
    "whisper-languages": languages,
    "whisper-identity-greedy": identical_when_greedy,
    "whisper-identity-beams": identical_with_beams,
    "whisper-identity-retries": identical_with_retries,
}
