"""Word error rate."""

import re
from collections.abc import Callable, Sequence

import jiwer
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from voxbench import BenchError
from voxbench.manifest import Clip

Normalizer = Callable[[str], str]

ENGLISH: Normalizer = EnglishTextNormalizer()
ANY_LANGUAGE: Normalizer = BasicTextNormalizer()
# The basic normaliser would otherwise break an Arabic word at each vowel mark.
WITHOUT_MARKS: Normalizer = BasicTextNormalizer(remove_diacritics=True)


def by_character(text: str) -> str:
    """Makes each character a word, for scripts without spaces."""
    return " ".join("".join(ANY_LANGUAGE(text).split()))


def by_digit(text: str) -> str:
    """English in which each digit is a word, as a call's numbers need, and "all right" is one."""
    text = re.sub(r"\bone\b", "1", ENGLISH(text)).replace("all right", "alright")
    return " ".join(re.sub(r"(\d)", r" \1 ", text).split())


def deleted_words(clips: Sequence[Clip], texts: Sequence[str], normalize: Normalizer) -> int:
    return jiwer.process_words([normalize(clip.text) for clip in clips], list(map(normalize, texts))).deletions


def word_error_rate(clips: Sequence[Clip], texts: Sequence[str], normalize: Normalizer = ENGLISH) -> float:
    """In percent, pooled: all the errors over all the reference words."""
    references = [normalize(clip.text) for clip in clips]
    if not any(reference.split() for reference in references):
        raise BenchError("there is no reference text to score against")
    return 100 * jiwer.process_words(references, [normalize(text) for text in texts]).wer


def word_errors(reference: str, text: str) -> int:
    result = jiwer.process_words(ANY_LANGUAGE(reference), ANY_LANGUAGE(text))
    return result.substitutions + result.deletions + result.insertions


def right_words(reference: str, words: Sequence[str]) -> list[bool]:
    """Whether each word is the reference's at its place, but for capitals and punctuation."""
    said, heard = (
        " ".join(re.sub(r"\W", "", word.lower()) or "-" for word in each) for each in (reference.split(), words)
    )
    (alignment,) = jiwer.process_words(said, heard).alignments
    return [part.type == "equal" for part in alignment for _ in range(part.hyp_start_idx, part.hyp_end_idx)]
