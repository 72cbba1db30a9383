"""Lists of the rare words that a model misses, and what becomes of them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

import jiwer
from wordfreq import top_n_list

from voxbench.manifest import Clip, read_set
from voxbench.scoring import ENGLISH

COMMON_WORDS = 5000
KNOWN_WORDS = 100_000
OTHER_TERMS = 1000


def half_of_speakers(corpus: Path, half: int) -> list[Clip]:
    """Every second speaker of each LibriSpeech set. The bias is chosen on half 0, and judged on half 1."""
    clips = []
    for name in ("librispeech-clean", "librispeech-other"):
        everyone = read_set(corpus, name)
        speakers = sorted({int(clip.row["speaker"]) for clip in everyone})[half::2]
        clips += [clip for clip in everyone if int(clip.row["speaker"]) in speakers]
    return clips


@cache
def common_words() -> frozenset[str]:
    return frozenset(top_n_list("en", COMMON_WORDS))


def other_terms(clips: Sequence[Clip], count: int = OTHER_TERMS) -> list[str]:
    """Rare words that nobody says in the clips."""
    spoken = {word for clip in clips for word in f"{clip.text.lower()} {ENGLISH(clip.text)}".split()}
    rare = [word for word in top_n_list("en", KNOWN_WORDS)[COMMON_WORDS:] if word.isalpha() and word.isascii()]
    return random.Random(0).sample([word for word in rare if word not in spoken], count)


@dataclass(frozen=True)
class Stretch:
    """Words of a reference that a transcript has all right, or all wrong."""

    words: list[str]
    is_right: bool
    inserted: int


def compare(clips: Sequence[Clip], texts: Sequence[str]) -> list[Stretch]:
    aligned = jiwer.process_words([ENGLISH(clip.text) for clip in clips], [ENGLISH(text) for text in texts])
    stretches = []
    for said, parts in zip(aligned.references, aligned.alignments, strict=True):
        for is_right, group in groupby(parts, key=lambda part: part.type == "equal"):
            run = list(group)
            inserted = sum(part.hyp_end_idx - part.hyp_start_idx for part in run if part.type == "insert")
            stretches.append(Stretch(said[run[0].ref_start_idx : run[-1].ref_end_idx], is_right, inserted))
    return stretches


def missed_words(stretches: Sequence[Stretch]) -> list[str]:
    return [word for stretch in stretches if not stretch.is_right for word in stretch.words]


def missed_rare_words(stretches: Sequence[Stretch]) -> set[str]:
    return {word for word in missed_words(stretches) if word.isalpha()} - common_words()


def misses(stretches: Sequence[Stretch], terms: set[str]) -> int:
    return sum(word in terms for word in missed_words(stretches))


def error_rate_of_others(stretches: Sequence[Stretch], terms: set[str]) -> float:
    """The surplus words of a missed term are its own errors, so that mending it does not flatter the others."""
    others = sum(word not in terms for stretch in stretches for word in stretch.words)
    inserted = sum(stretch.inserted for stretch in stretches if terms.isdisjoint(stretch.words))
    return 100 * (sum(word not in terms for word in missed_words(stretches)) + inserted) / others
