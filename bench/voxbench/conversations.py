"""The checks of bench/accuracy on whole calls, and on languages that the default model lacks."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import jiwer

from voxbench.checks import Check, Finding, at_least, at_most
from voxbench.manifest import Clip, Row, read_manifest, read_set
from voxbench.program import Voxmill
from voxbench.scoring import ENGLISH, by_digit, deleted_words, word_error_rate

TURN_SLACK = 1.0


def bare(word: str) -> str:
    return re.sub(r"[^\w']", "", word.lower()) or "-"


def digit_runs(text: str) -> list[int]:
    """The length of each run of four or more digits, spoken or written."""
    return [len(run.split()) for run in re.findall(r"\d(?: \d){3,}", by_digit(text.replace(",", "")))]


def words_astray(clip: Clip, row: Row) -> list[Row]:
    """Those that match the reference, but lie in no turn of its that has the word."""
    turns = [(turn, {bare(word) for word in turn["text"].split()}) for turn in clip.row["segments"]]
    heard = " ".join(bare(word["word"]) for word in row["words"])
    (alignment,) = jiwer.process_words(" ".join(map(bare, clip.text.split())), heard).alignments
    return [
        word
        for part in alignment
        if part.type == "equal"
        for word in row["words"][part.hyp_start_idx : part.hyp_end_idx]
        if not any(
            bare(word["word"]) in said
            and turn["start"] - TURN_SLACK <= word["start"]
            and word["end"] <= turn["end"] + TURN_SLACK
            for turn, said in turns
        )
    ]


def judge_calls(clips: Sequence[Clip], rows: Sequence[Row], most_deleted: int) -> Iterator[Finding]:
    pairs = list(zip(clips, rows, strict=True))
    wrong = [clip.path.stem for clip, row in pairs if digit_runs(clip.text) != digit_runs(row["text"])]
    yield Finding(
        "Calls with a run of digits of another length", " ".join([str(len(wrong)), *wrong]), "none", not wrong
    )
    astray = [word["word"] for clip, row in pairs for word in words_astray(clip, row)]
    yield Finding("Right words over 1 s outside their turns", " ".join([str(len(astray)), *astray]), "none", not astray)
    errors = jiwer.process_words([ENGLISH(clip.text) for clip in clips], [ENGLISH(row["text"]) for row in rows])
    yield at_most(f"WER, with {errors.insertions} words inserted", 100 * errors.wer, 8.7, "%")
    yield at_most("Words deleted", errors.deletions, most_deleted, "", 0)


def bank_calls(manifest: str, most_deleted: int, *flags: str) -> Check:
    def check(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
        clips = read_manifest(corpus / "bank-calls" / manifest)
        yield from judge_calls(clips, voxmill.transcribe(clips, *flags).rows, most_deleted)

    check.__doc__ = f"digits, times and WER on bank-calls/{manifest} {' '.join(flags)}"
    return check


def lost_turns(clip: Clip, row: Row) -> int:
    """Of three words or more, in whose time nothing was written."""
    return sum(
        len(turn["text"].split()) >= 3
        and not any(turn["start"] < word["end"] and word["start"] < turn["end"] for word in row["words"])
        for turn in clip.row["segments"]
    )


def false_warnings(clip: Clip, row: Row) -> int:
    return sum(
        warning["code"] == "missed_speech"
        and not any(turn["start"] < warning["end"] and warning["start"] < turn["end"] for turn in clip.row["segments"])
        for warning in row["warnings"]
    )


def digit_wer(name: str, clips: Sequence[Clip], rows: Sequence[Row], most: float) -> Finding:
    texts = [row["text"] for row in rows]
    subject = f"WER on {name}, with {deleted_words(clips, texts, by_digit)} words deleted"
    return at_most(subject, word_error_rate(clips, texts, by_digit), most, "%")


def whole_calls(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """WER by digit, lost turns, false warnings and the encoder's work on bank-calls"""
    for name, most, flags in (("mono", 8.1, []), ("stereo", 7.3, ["--multichannel"])):
        clips = read_manifest(corpus / f"bank-calls/{name}.jsonl")
        rows = voxmill.transcribe(clips, *flags).rows
        yield digit_wer(name, clips, rows, most)
        yield at_most("Turns lost", sum(map(lost_turns, clips, rows)), 0, "", 0)
        yield at_most(
            "Warnings that point at no speech", sum(map(false_warnings, clips, rows)), len(clips) // 10, "", 0
        )
    heard = json.loads(voxmill.run("profile", corpus / "bank-calls/mono.jsonl", "--json").output)["encoder_seconds"]
    spoken = sum(turn["end"] - turn["start"] for clip in clips for turn in clip.row["segments"])
    yield at_most("Seconds through the encoder, for each of speech, in mono", heard / spoken, 1.25, "")


def talk(name: str, most: float) -> Check:
    def check(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
        clips = read_set(corpus, name)
        yield digit_wer(name, clips, voxmill.transcribe(clips).rows, most)

    check.__doc__ = f"WER by digit on {name}"
    return check


def unknown_languages(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """Chinese, Japanese and Arabic are flagged, and the default model's own languages are not"""
    clips = read_set(corpus, "multilingual") + read_set(corpus, "librispeech-other")
    flags: dict[bool, list[bool]] = {False: [], True: []}
    for clip, row in zip(clips, voxmill.transcribe(clips).rows, strict=True):
        is_flagged = any("-m openai/whisper" in warning["message"] for warning in row["warnings"])
        flags[clip.row.get("language") in ("ar", "ja", "zh")].append(is_flagged)
    own, other = (100 * sum(each) / len(each) for each in flags.values())
    yield at_least(f"Flagged of {len(flags[True])} clips in other languages", other, 90, "%", 0)
    yield at_most(f"Flagged of {len(flags[False])} in its own", own, 1, "%", 1)


CONVERSATION_CHECKS: dict[str, Check] = {
    "bank-calls": whole_calls,
    "consultations": talk("consultations", 8.7),
    "meetings": talk("meetings", 27.8),
    "bank-mono": bank_calls("mono.jsonl", 80),
    "bank-stereo": bank_calls("stereo.jsonl", 57),
    "bank-multichannel": bank_calls("stereo.jsonl", 57, "--multichannel"),
    "unknown": unknown_languages,
}
