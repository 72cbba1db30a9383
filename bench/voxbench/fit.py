"""Checks what a fitted model gains and loses. Each half of the conversations is measured with a fit to the other."""

import json
import random
import re
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import jiwer

from voxbench.checks import Check, Finding, at_least, at_most, run_checks
from voxbench.command import run_command, say
from voxbench.manifest import Clip, read_manifest, read_set
from voxbench.program import DEFAULT_MODEL, Run, Voxmill
from voxbench.scoring import ANY_LANGUAGE, by_digit, word_error_rate

ROUNDS = 3
DRUGS = r"\b(?:tylenol|advil|aspirin|ramipril|simvastatin|tums|insulin|opioids)\b"
DIGIT_STRINGS = r"\b\d(?: \d){2,}\b"

FOLDER = tempfile.TemporaryDirectory()


@dataclass(frozen=True)
class Fitted:
    voxmill: Voxmill
    fitting: Run
    unseen: list[Clip]


def fit_to(voxmill: Voxmill, clips: Sequence[Clip], name: str) -> tuple[Path, Run]:
    manifest, model = Path(FOLDER.name, f"{name}.jsonl"), Path(FOLDER.name, f"{name}.voxmill")
    manifest.write_text("".join(json.dumps({"audio_filepath": str(it.path), "text": it.text}) + "\n" for it in clips))
    run = voxmill.run("compile", DEFAULT_MODEL, "--fit", manifest, "-o", model, "--json")
    say(json.dumps(json.loads(run.output)["attempts"]))
    return model, run


def half(corpus: Path, number: int) -> list[Clip]:
    return read_manifest(corpus / "bank-calls/mono.jsonl")[number::2] + read_set(corpus, "consultations")[number::2]


@cache
def fitted(voxmill: Voxmill, corpus: Path, number: int) -> Fitted:
    model, run = fit_to(voxmill, half(corpus, number), f"half-{number}")
    return Fitted(replace(voxmill, model=str(model)), run, half(corpus, 1 - number))


def race(published: Voxmill, fit: Voxmill, clips: Sequence[Clip]) -> list[tuple[Run, Run]]:
    return [(published.transcribe(clips), fit.transcribe(clips)) for _ in range(ROUNDS)]


def errors_of(clips: Sequence[Clip], texts: Sequence[str]) -> list[int]:
    scores = (jiwer.process_words(by_digit(clip.text), by_digit(text)) for clip, text in zip(clips, texts, strict=True))
    return [score.substitutions + score.deletions + score.insertions for score in scores]


def interval_of_rise(clips: Sequence[Clip], before: Sequence[str], after: Sequence[str]) -> tuple[float, float]:
    """95%, by a bootstrap over the recordings."""
    rises = [new - old for old, new in zip(errors_of(clips, before), errors_of(clips, after), strict=True)]
    samples = list(zip(rises, (len(by_digit(clip.text).split()) for clip in clips), strict=True))
    chance = random.Random(1)
    draws = (chance.choices(samples, k=len(samples)) for _ in range(2000))
    cuts = statistics.quantiles([100 * sum(r for r, _ in draw) / sum(w for _, w in draw) for draw in draws], n=40)
    return cuts[0], cuts[-1]


def found(pattern: str, clips: Sequence[Clip], texts: Sequence[str]) -> int:
    """How many of the references' matches the texts have too."""
    total = 0
    for clip, text in zip(clips, texts, strict=True):
        said, heard = re.findall(pattern, by_digit(clip.text)), re.findall(pattern, by_digit(text))
        total += sum(min(said.count(each), heard.count(each)) for each in set(said))
    return total


def conversations(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """speed, WER, digits and drugs on the unseen halves, pooled; the time and memory of fitting and of transcribing"""
    fits = [fitted(voxmill, corpus, number) for number in (0, 1)]
    races = [race(voxmill, fit.voxmill, fit.unseen) for fit in fits]
    ratios = [
        sum(old.seconds for old, _ in runs) / sum(new.seconds for _, new in runs) for runs in zip(*races, strict=True)
    ]
    yield at_least(
        f"Speed, of {min(ratios):.2f} to {max(ratios):.2f} in {ROUNDS} rounds", statistics.median(ratios), 1.3, "x"
    )
    clips = [clip for fit in fits for clip in fit.unseen]
    before, after = ([text for runs in races for text in runs[0][side].texts] for side in (0, 1))
    old, new = (word_error_rate(clips, texts, by_digit) for texts in (before, after))
    low, high = interval_of_rise(clips, before, after)
    yield at_most(f"Rise of WER from {old:.2f}% (95%: {low:+.2f} to {high:+.2f})", new - old, 0.3, " points")
    for name, pattern in (("Strings of three or more digits", DIGIT_STRINGS), ("Drug names", DRUGS)):
        said = found(pattern, clips, [clip.text for clip in clips])
        yield at_least(f"{name} right, of {said}", found(pattern, clips, after), found(pattern, clips, before), "", 0)
    yield at_most("Minutes to fit, the longer", max(fit.fitting.seconds for fit in fits) / 60, 20, "", 1)
    yield at_most("Memory to fit", max(fit.fitting.peak_mb for fit in fits), 8000, " MB", 0)
    yield at_most("Memory to transcribe", max(new.peak_mb for runs in races for _, new in runs), 1300, " MB", 0)


def unlike(choose: Callable[[Path], list[Clip]], normalize: Callable[[str], str], name: str) -> Check:
    def check(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
        clips = choose(corpus)
        for number in (0, 1):
            runs = race(voxmill, fitted(voxmill, corpus, number).voxmill, clips)
            old, new = (word_error_rate(clips, run.texts, normalize) for run in runs[0])
            yield at_most(f"Fit {number}: change of WER from {old:.2f}%", abs(new - old), 0.4, " points")
            yield at_least(f"Fit {number}: speed", statistics.median(a.seconds / b.seconds for a, b in runs), 0.8, "x")

    check.__doc__ = f"WER and speed on {name}, which the guard must turn away"
    return check


def four_languages(corpus: Path) -> list[Clip]:
    return [clip for clip in read_set(corpus, "multilingual") if clip.row["language"] in ("de", "es", "fr", "ru")]


def batches(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the same bytes at every batch size, on calls mixed with other languages"""
    fit = fitted(voxmill, corpus, 0)
    clips = [clip for pair in zip(fit.unseen[:8], four_languages(corpus), strict=False) for clip in pair]
    outputs = {fit.voxmill.transcribe(clips, "--batch-size", str(size)).output for size in (1, 3, 16, 128)}
    yield at_most("Different outputs at batch sizes 1, 3, 16 and 128", len(outputs), 1, "", 0)


def twice(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """a second fit to the same recordings gives the same file"""
    first = Path(str(fitted(voxmill, corpus, 0).voxmill.model))
    second, _ = fit_to(voxmill, half(corpus, 0), "again")
    is_same = first.read_bytes() == second.read_bytes()
    yield Finding("The two files", "the same" if is_same else "different", "the same", is_same)


CHECKS: dict[str, Check] = {
    "conversations": conversations,
    "unlike-read": unlike(lambda corpus: read_set(corpus, "librispeech-other"), by_digit, "librispeech-other"),
    "unlike-languages": unlike(four_languages, ANY_LANGUAGE, "German, Spanish, French and Russian"),
    "batches": batches,
    "twice": twice,
}

if __name__ == "__main__":
    with FOLDER:
        run_command(lambda: run_checks("fit", "Checks fitted models.", CHECKS))
