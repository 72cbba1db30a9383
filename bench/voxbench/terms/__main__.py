import re
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from voxbench.checks import Check, Finding, at_least, at_most, run_checks
from voxbench.command import run_command
from voxbench.manifest import Clip, read_manifest
from voxbench.montage import ffmpeg
from voxbench.program import Run, Voxmill
from voxbench.scoring import ENGLISH
from voxbench.terms.drugs import OPPOSITES, PARTNERS, synthesise_orders
from voxbench.terms.rare_words import (
    compare,
    error_rate_of_others,
    half_of_speakers,
    missed_rare_words,
    misses,
    other_terms,
)

SPEED_PAIRS = 12


def run_with(voxmill: Voxmill, clips: Sequence[Clip], terms: Iterable[str]) -> Run:
    with tempfile.NamedTemporaryFile("w") as file:
        print(*terms, sep="\n", file=file, flush=True)
        return voxmill.run_on(clips, "--keyterms", file.name)


def inserted_terms(clips: Sequence[Clip], before: Sequence[str], after: Sequence[str], terms: set[str]) -> list[str]:
    """Those that neither the speaker nor the model without the list had."""
    inserted: list[str] = []
    for clip, plain, biased in zip(clips, before, after, strict=True):
        said, had, has = (Counter(ENGLISH(text).split()) for text in (clip.text, plain, biased))
        inserted += [word for word in (has - (said | had)).elements() if word in terms]
    return inserted


def rare_words(voxmill: Voxmill, corpus: Path, half: int = 1) -> Iterator[Finding]:
    """the rare words that the model misses, among 1,000 others, on the speakers that the bias was not chosen on"""
    clips = half_of_speakers(corpus, half)
    plain = voxmill.run_on(clips).plain_texts
    before = compare(clips, plain)
    terms = missed_rare_words(before)
    listed = terms | set(other_terms(clips))
    biased = run_with(voxmill, clips, sorted(listed)).plain_texts
    after = compare(clips, biased)
    missed = misses(before, terms)
    mended = missed - misses(after, terms)
    yield at_least(f"Misses mended, {mended} of {missed}", 100 * mended / missed, 40, "%", 0)
    old, new = error_rate_of_others(before, terms), error_rate_of_others(after, terms)
    yield at_most(f"Rise in other words' WER, {old:.2f}% to {new:.2f}%", new - old, 0.1, " points")
    inserted = inserted_terms(clips, plain, biased, listed)
    words = sum(len(stretch.words) for stretch in before)
    yield Finding(f"Unspoken terms in {words} words", " ".join([str(len(inserted)), *inserted]), "none", not inserted)


def tuning_half(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the same on the speakers that it was chosen on"""
    yield from rare_words(voxmill, corpus, half=0)


def unspoken(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """a list of 40 drugs changes nothing in speech without them, and 1,000 more terms nothing in silence or noise"""
    clips = half_of_speakers(corpus, 1)
    pairs = zip(voxmill.run_on(clips).plain_texts, run_with(voxmill, clips, PARTNERS).plain_texts, strict=True)
    yield at_most(f"Changed clips of {len(clips)}", sum(plain != biased for plain, biased in pairs), 0, "", 0)
    with tempfile.TemporaryDirectory() as folder:
        sounds = ["anullsrc", "sine=440", *(f"anoisesrc=a={level}:c=pink:seed=1" for level in (0.002, 0.05, 0.5))]
        quiet = [Clip(Path(folder, f"{number}.wav"), {}) for number in range(len(sounds))]
        for clip, sound in zip(quiet, sounds, strict=True):
            ffmpeg("-f", "lavfi", "-i", sound, "-t", "20", clip.path)
        words = " ".join(run_with(voxmill, quiet, [*PARTNERS, *other_terms(clips)]).plain_texts).split()
    yield at_most("Words in silence, a tone and three noises", len(words), 0, "", 0)


def says(text: str, word: str) -> bool:
    return word.lower() in re.findall(r"\w+", text.lower())


def drugs(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """20 pairs of drugs that sound alike, all listed, in two synthesised voices and two sentences"""
    with tempfile.TemporaryDirectory() as folder:
        clips = synthesise_orders(Path(folder))
        plain = voxmill.run_on(clips).plain_texts
        biased = run_with(voxmill, clips, [*PARTNERS, *other_terms(clips)]).plain_texts
        halves = [run_with(voxmill, clips, list(PARTNERS)[side::2]).plain_texts for side in (1, 0)]
    spoken = [clip.row["drug"] for clip in clips]
    was_right, is_right = (list(map(says, texts, spoken)) for texts in (plain, biased))
    lost = sum(was and not still for was, still in zip(was_right, is_right, strict=True))
    yield at_most(f"Lost of the {sum(was_right)} that were right without the list", lost, 0, "", 0)
    yield Finding("Right with it", f"{sum(is_right)} of {len(clips)}", "more", sum(is_right) > sum(was_right))
    partner_only = [halves[list(PARTNERS).index(drug) % 2][at] for at, drug in enumerate(spoken)]
    for subject, texts in ("Swapped for its partner", biased), ("The same with only the partner listed", partner_only):
        swaps = [
            f"{drug}>{PARTNERS[drug]}"
            for drug, old, new in zip(spoken, plain, texts, strict=True)
            if says(new, PARTNERS[drug]) and not says(old, PARTNERS[drug])
        ]
        yield Finding(subject, " ".join([str(len(swaps)), *swaps]), "none", not swaps)


def opposites(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """30 pairs of medical words that are opposites or sound alike, with only the unspoken one listed"""
    right, changed = 0, []
    for side in (0, 1):
        with tempfile.TemporaryDirectory() as folder:
            clips = synthesise_orders(Path(folder), [pair[side] for pair in OPPOSITES], ["The note says {} today."])
            plain = voxmill.run_on(clips).plain_texts
            heard = [clip for clip, text in zip(clips, plain, strict=True) if says(text, clip.row["drug"])]
            biased = run_with(voxmill, heard, [pair[1 - side] for pair in OPPOSITES]).plain_texts
        right += len(heard)
        changed += [
            clip.row["drug"] for clip, text in zip(heard, biased, strict=True) if not says(text, clip.row["drug"])
        ]
    yield Finding(f"Changed of {right} rightly heard", " ".join([str(len(changed)), *changed]), "none", not changed)


def speed(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the time of bench.jsonl with 1,000 terms over that without, the median of alternating pairs"""
    clips = read_manifest(corpus / "bench.jsonl")
    terms = other_terms(clips)
    ratios = []
    for pair in range(SPEED_PAIRS):
        seconds = {bool(each): run_with(voxmill, clips, each).seconds for each in ([], terms)[:: 1 - 2 * (pair % 2)]}
        ratios.append(seconds[False] / seconds[True])
    subject = f"Speed lost (speed ratios {min(ratios):.2f} to {max(ratios):.2f})"
    yield at_most(subject, 100 * (1 - statistics.median(ratios)), 5, "%", 1)


def with_model(model: str, check: Check) -> Check:
    def run(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
        return check(voxmill.using(model, "--language", "en"), corpus)

    run.__doc__ = f"the same with {model}"
    return run


CHECKS: dict[str, Check] = {
    "rare": rare_words,
    "tuning": tuning_half,
    "unspoken": unspoken,
    "drugs": drugs,
    "opposites": opposites,
    "speed": speed,
}
OTHER_MODELS = {
    f"{short}-{name}": with_model(model, check)
    for short, model in {"whisper": "openai/whisper-base", "ctc": "nvidia/parakeet-ctc-0.6b"}.items()
    for name, check in CHECKS.items()
}

run_command(lambda: run_checks("key-terms", "Holds key terms against their targets.", CHECKS, OTHER_MODELS))
