"""Checks of the transcripts: bench/accuracy."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from voxbench import BenchError
from voxbench.checks import Check, Finding, at_most, run_checks
from voxbench.command import run_command
from voxbench.manifest import Clip, read_manifest, read_set
from voxbench.program import DEFAULT_MODEL, Voxmill
from voxbench.scoring import ANY_LANGUAGE, ENGLISH, Normalizer, word_error_rate

FLOAT32 = ("--precision", "float32")
SPEED_FLAGS = {"--batch-size": (1, 7, 32, 128), "--replicas": (1, 2, 8), "--threads": (1, 2)}


def same_as_transformers(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """float32 gives exactly the text that transformers gives"""
    clips = read_manifest(corpus / "bench.jsonl")
    oracle = corpus / "expected" / f"{Path(DEFAULT_MODEL).name}.jsonl"
    expected = {clip.row["audio_filepath"]: clip.text for clip in read_manifest(oracle)}
    texts = voxmill.transcribe(clips, *FLOAT32).texts
    differing = [
        clip.path.name
        for clip, text in zip(clips, texts, strict=True)
        if text != expected.get(clip.row["audio_filepath"])
    ]
    measured = f"{len(clips) - len(differing)} of {len(clips)}" + "".join(f", not {name}" for name in differing[:3])
    yield Finding("Clips whose float32 text equals transformers'", measured, "all", not differing)


def loss_to_quantising(
    voxmill: Voxmill, name: str, clips: Sequence[Clip], limit: float, normalize: Normalizer = ENGLISH
) -> Finding:
    default = word_error_rate(clips, voxmill.transcribe(clips).texts, normalize)
    exact = word_error_rate(clips, voxmill.transcribe(clips, *FLOAT32).texts, normalize)
    measured = f"{default:.2f}% against {exact:.2f}%"
    target = f"at most {limit:g} points more"
    return Finding(f"WER on {name}, default against float32", measured, target, default - exact <= limit)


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


def long_recordings(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """whole chapters against their utterances one by one"""
    chapters = [clip for clip in read_set(corpus, "longform") if clip.row.get("segments")]
    if not chapters:
        raise BenchError("no recording in longform has segments")
    for chapter in chapters:
        utterances = [
            Clip(chapter.path, {"offset": segment["start"], "duration": segment["end"] - segment["start"]})
            for segment in chapter.row["segments"]
        ]
        # Both are scored as one text, because the normaliser joins numbers across the utterances' ends.
        whole_text, *utterance_texts = voxmill.transcribe([chapter, *utterances]).texts
        whole = word_error_rate([chapter], [whole_text])
        apart = word_error_rate([chapter], [" ".join(utterance_texts)])
        subject = f"WER on {chapter.path.stem}, whole against utterances"
        yield Finding(subject, f"{whole:.2f}% against {apart:.2f}%", "within 1 point", abs(whole - apart) <= 1)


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


def compare_settings(voxmill: Voxmill, clips: Sequence[Clip], flags: Mapping[str, Sequence[int]]) -> Iterator[Finding]:
    baseline = voxmill.transcribe(clips)
    if not all(baseline.texts):
        raise BenchError("a clip of speech gave no text, so equal outputs would prove nothing")
    for flag, values in flags.items():
        for value in values:
            output = voxmill.transcribe(clips, flag, str(value)).output
            pairs = zip(output.splitlines(keepends=True), baseline.output.splitlines(keepends=True), strict=True)
            differing = sum(line != expected for line, expected in pairs)
            subject = f"Rows that `{flag} {value}` changes"
            yield Finding(subject, f"{differing} of {len(clips)}", "none", differing == 0)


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
    "longform": long_recordings,
    "formats": file_formats,
    "identity": identical_output,
}

if __name__ == "__main__":
    run_command(lambda: run_checks("accuracy", "Holds voxmill's transcripts against their targets.", CHECKS))
