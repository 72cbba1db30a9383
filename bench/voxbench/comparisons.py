"""Comparisons that the accuracy checks make of any model."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from voxbench import BenchError
from voxbench.checks import Finding
from voxbench.manifest import Clip, read_manifest, read_set
from voxbench.program import DEFAULT_MODEL, Run, Voxmill
from voxbench.scoring import ENGLISH, Normalizer, right_words, word_error_rate

SpeedFlags = Mapping[str, Sequence[int]]

FLOAT32 = ("--precision", "float32")
SPEED_FLAGS: SpeedFlags = {"--batch-size": (1, 7, 32, 128), "--replicas": (1, 2, 8), "--threads": (1, 2)}


def agreement_with_transformers(voxmill: Voxmill, corpus: Path) -> Finding:
    clips = read_manifest(corpus / "bench.jsonl")
    oracle = read_manifest(corpus / "expected" / f"{Path(voxmill.model or DEFAULT_MODEL).name}.jsonl")
    # transformers leaves a space before Whisper's first word.
    expected = {clip.row["audio_filepath"]: clip.text.strip() for clip in oracle}
    texts = voxmill.transcribe(clips, *FLOAT32).texts
    differing = [
        clip.path.name
        for clip, text in zip(clips, texts, strict=True)
        if text != expected.get(clip.row["audio_filepath"])
    ]
    measured = f"{len(clips) - len(differing)} of {len(clips)}" + "".join(f", not {name}" for name in differing[:3])
    return Finding("Clips whose float32 text equals transformers'", measured, "all", not differing)


def loss_to_quantising(
    voxmill: Voxmill, name: str, clips: Sequence[Clip], limit: float, normalize: Normalizer = ENGLISH
) -> Finding:
    default = word_error_rate(clips, voxmill.transcribe(clips).texts, normalize)
    exact = word_error_rate(clips, voxmill.transcribe(clips, *FLOAT32).texts, normalize)
    measured = f"{default:.2f}% against {exact:.2f}%"
    target = f"at most {limit:g} points more"
    return Finding(f"WER on {name}, default against float32", measured, target, default - exact <= limit)


def loss_to_cutting(voxmill: Voxmill, corpus: Path, limit: float) -> Iterator[Finding]:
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
        yield Finding(
            subject, f"{whole:.2f}% against {apart:.2f}%", f"at most {limit:g} points more", whole - apart <= limit
        )


def confidence_of_errors(voxmill: Voxmill, clips: Sequence[Clip]) -> Finding:
    found: dict[bool, list[float]] = {False: [], True: []}
    for clip, row in zip(clips, voxmill.transcribe(clips).rows, strict=True):
        verdicts = right_words(clip.text, [word["word"] for word in row["words"]])
        for word, is_right in zip(row["words"], verdicts, strict=True):
            found[is_right].append(word["confidence"])
    wrong, right = map(statistics.mean, found.values())
    return Finding(
        "Mean confidence, wrong words against right", f"{wrong:.2f} against {right:.2f}", "lower", wrong < right
    )


def changes_from(baseline: Run, voxmill: Voxmill, clips: Sequence[Clip], flags: SpeedFlags) -> Iterator[Finding]:
    for flag, values in flags.items():
        for value in values:
            output = voxmill.transcribe(clips, flag, str(value)).output
            pairs = zip(output.splitlines(keepends=True), baseline.output.splitlines(keepends=True), strict=True)
            differing = sum(line != expected for line, expected in pairs)
            subject = f"Rows that `{flag} {value}` changes"
            yield Finding(subject, f"{differing} of {len(clips)}", "none", differing == 0)


def compare_settings(voxmill: Voxmill, clips: Sequence[Clip], flags: SpeedFlags) -> Iterator[Finding]:
    baseline = voxmill.transcribe(clips)
    if not all(baseline.texts):
        raise BenchError("a clip of speech gave no text, so equal outputs would prove nothing")
    yield from changes_from(baseline, voxmill, clips, flags)
