"""The checks of bench/soak that any model must pass. Each takes the program, the corpus and a scratch folder."""

import math
import os
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from voxbench.checks import Finding, at_most
from voxbench.comparisons import FLOAT32
from voxbench.manifest import Clip, Row, read_manifest, read_set
from voxbench.montage import Montage, ffmpeg, music, silence
from voxbench.program import Voxmill
from voxbench.scoring import ANY_LANGUAGE, ENGLISH, word_error_rate, word_errors

TIME_SLACK = 0.3
WITHOUT_PAUSES = (
    "silenceremove=start_periods=1:start_threshold=-45dB:stop_periods=-1:stop_threshold=-45dB:stop_duration=0.05"
)


def none_of(subject: str, count: int, total: int) -> Finding:
    return Finding(subject, f"{count} of {total}", "none", count == 0)


def place_words(words: Sequence[Row], montage: Montage) -> tuple[dict[tuple[int, int], list[str]], int]:
    """The words in each clip of each repeat of the montage, and how many lie outside any."""
    placed: dict[tuple[int, int], list[str]] = {}
    for word in words:
        repeat, middle = divmod((word["start"] + word["end"]) / 2, montage.seconds)
        half = (word["end"] - word["start"]) / 2
        for number, (_, start, end) in enumerate(montage.speech):
            if start - TIME_SLACK <= middle - half and middle + half <= end + TIME_SLACK:
                placed.setdefault((int(repeat), number), []).append(word["word"])
                break
    return placed, len(words) - sum(map(len, placed.values()))


def placement(row: Row, montage: Montage, repeats: int = 1) -> Iterator[Finding]:
    placed, astray = place_words(row["words"], montage)
    sizes = [len(ENGLISH(clip.text).split()) for clip, _, _ in montage.speech]
    clips = [(repeat, number) for repeat in range(repeats) for number in range(len(sizes))]
    lost = sum(len(ENGLISH(" ".join(placed.get(clip, []))).split()) < 0.75 * sizes[clip[1]] for clip in clips)
    yield none_of("Clips that lost a quarter of their words", lost, len(clips))
    yield none_of("Words outside the speech", astray, len(row["words"]))


def hold_music(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """a minute of each of five pieces of music, and one looped, alone and between clips"""
    pieces = [*(music(piece, 60) for piece in range(5)), music(0, 4) * 15]
    rows = voxmill.transcribe([Montage().add(piece).save(folder / f"{n}.wav") for n, piece in enumerate(pieces)]).rows
    yield at_most("Words in six minutes of music alone", sum(len(row["words"]) for row in rows), 0, "", 0)
    first, *others = read_manifest(corpus / "bench.jsonl")
    montage = Montage().add(first, *(part for pair in zip(pieces, others, strict=False) for part in pair))
    yield from placement(voxmill.transcribe([montage.save(folder / "a.wav")]).rows[0], montage)


def joined_clips(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """ten minutes of different speakers, end to end"""
    montage = Montage().add(*read_set(corpus, "librispeech-clean")[::5])
    yield from placement(voxmill.transcribe([montage.save(folder / "a.wav")]).rows[0], montage)


def borders(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """90 s with its pauses removed, shifted in steps of 0.5 s"""
    montage = Montage()
    for clip in read_manifest(corpus / "bench.jsonl"):
        if montage.seconds < 90:
            montage.add(clip, effect=WITHOUT_PAUSES)
    said = montage.save(folder / "a.wav").text
    shifted = [Montage().add(silence(n / 2), bytes(montage.samples)).save(folder / f"{n}.wav") for n in range(5)]
    parts = [Clip(folder / "a.wav", {"offset": start, "duration": end - start}) for _, start, end in montage.speech]
    apart = word_errors(said, " ".join(voxmill.transcribe(parts).texts))
    whole = [word_errors(said, text) for text in voxmill.transcribe(shifted).texts]
    subject = f"Errors in {len(said.split())} words at each shift, against the clips apart"
    yield Finding(subject, f"{whole} against {apart}", "at most 4 more, one for each cut", max(whole) <= apart + 4)


def padding(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """a clip of 2 s with up to 2 s of zeros before or after it, in steps of 40 ms"""
    clip = min(read_manifest(corpus / "bench.jsonl"), key=lambda clip: clip.duration)
    speech = bytes(Montage().add(clip).samples)
    forms = [parts for n in range(51) for parts in ((silence(n / 25), speech), (speech, silence(n / 25)))]
    texts = voxmill.transcribe([Montage().add(*parts).save(folder / f"{n}.wav") for n, parts in enumerate(forms)]).texts
    ends = [words[:1] + words[-1:] for words in (ANY_LANGUAGE(text).split() for text in (clip.text, *texts))]
    yield none_of("Forms without the first or last word", sum(each != ends[0] for each in ends), len(forms))


def telephone_codecs(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """8 kHz in four codecs, against the same files converted to 16 kHz by ffmpeg"""
    montage = Montage().add(*read_manifest(corpus / "bench.jsonl"))
    whole = montage.save(folder / "a.wav")
    for codec in ("pcm_mulaw", "pcm_alaw", "gsm_ms", "adpcm_ima_wav"):
        ffmpeg("-i", whole.path, "-ar", "8000", "-c", codec, folder / "8.wav")
        ffmpeg("-i", folder / "8.wav", "-ar", "16000", folder / "16.wav")
        rows = voxmill.transcribe([Clip(folder / "8.wav", {}), Clip(folder / "16.wav", {})]).rows
        ours, theirs = (word_error_rate([whole], [row["text"]]) for row in rows)
        passed = abs(ours - theirs) <= 1 and math.isclose(rows[0]["duration"], montage.seconds, abs_tol=0.2)
        yield Finding(f"WER in {codec}", f"{ours:.2f}% against {theirs:.2f}%", "within 1 point, and as long", passed)


def lengths(voxmill: Voxmill, corpus: Path, _folder: Path) -> Iterator[Finding]:
    """int8 against float32 on a chapter in parts of about 5, 20, 30 and 60 s, with the best kernels and AVX2's"""
    chapter = min((clip for clip in read_set(corpus, "longform") if "segments" in clip.row), key=lambda it: it.duration)
    starts = [segment["start"] for segment in chapter.row["segments"]]
    for seconds in (5, 20, 30, 60):
        cuts = [*{start // seconds: start for start in reversed(starts)}.values()][::-1]
        parts = [Clip(chapter.path, {"offset": a, "duration": b - a}) for a, b in pairwise([*cuts, chapter.duration])]
        runs = [voxmill.transcribe(parts, *FLOAT32), voxmill.transcribe(parts)]
        with patch.dict(os.environ, VOXMILL_ISA="avx2"):
            runs.append(voxmill.transcribe(parts))
        exact, *rates = (word_error_rate([chapter], [" ".join(run.texts)]) for run in runs)
        passed = max(rates) <= exact + 0.5 and all(text for run in runs for text in run.texts)
        measured = f"{rates[0]:.2f}% and {rates[1]:.2f}% against {exact:.2f}%"
        yield Finding(f"WER in parts of {seconds} s", measured, "at most 0.5 points more, and none empty", passed)


def long_file(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """ten minutes of music, clips and long gaps, repeated to 1 and to 10 hours"""
    montage = Montage().add(music(1, 10))
    for clip in read_manifest(corpus / "bench.jsonl")[:10]:
        montage.add(silence(20), clip)
    montage.add(silence(600 - montage.seconds))
    hour, ten_hours = (voxmill.transcribe([montage.save(folder / "a.wav", repeats)]) for repeats in (6, 60))
    measured = f"{ten_hours.peak_mb:.0f} MB against {hour.peak_mb:.0f} MB"
    yield Finding("Peak memory, 10 h against 1 h", measured, "within 20%", ten_hours.peak_mb <= 1.2 * hour.peak_mb)
    (row,) = ten_hours.rows
    times = [0, *(time for word in row["words"] for time in (word["start"], word["end"])), row["duration"]]
    yield none_of("Times out of order", sum(a > b for a, b in pairwise(times)), len(times))
    yield from placement(row, montage, repeats=60)


def ten_minutes_of_speech(corpus: Path) -> Montage:
    montage = Montage()
    for clip in read_set(corpus, "librispeech-clean")[::4]:
        if montage.seconds < 600:
            montage.add(clip)
    return montage


def time_on_hold(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """the time for ten minutes of hold music, against ten minutes of speech"""
    montages = Montage().add(*(music(piece, 60) * 2 for piece in range(5))), ten_minutes_of_speech(corpus)
    held, spoken = (voxmill.transcribe([it.save(folder / "a.wav")]) for it in montages)
    share = held.seconds / montages[0].seconds / (spoken.seconds / montages[1].seconds)
    yield at_most("Time for hold music, of that for speech", 100 * share, 10, "%", decimals=1)
    yield at_most("Its words and warnings", len(held.rows[0]["words"] + held.rows[0]["warnings"]), 0, "", 0)


def mostly_silent(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """the time for ten minutes that are 80% silence, against ten minutes of speech"""
    dense, sparse = ten_minutes_of_speech(corpus), Montage()
    for clip in read_set(corpus, "librispeech-clean")[::4]:
        if sparse.seconds < 600:
            sparse.add(clip, silence(4 * clip.duration))
    cost = [voxmill.transcribe([it.save(folder / "a.wav")]).seconds / it.seconds for it in (sparse, dense)]
    yield at_most("Time for 80% silence, of that for speech", 100 * cost[0] / cost[1], 30, "%", decimals=0)


def late_language(voxmill: Voxmill, corpus: Path, folder: Path) -> Iterator[Finding]:
    """French after 40 s of silence or music"""
    french = next(clip for clip in read_set(corpus, "multilingual") if clip.row["language"] == "fr")
    intros = [silence(40), *(music(piece, 40) for piece in range(5))]
    rows = voxmill.transcribe([Montage().add(it, french).save(folder / f"{n}.wav") for n, it in enumerate(intros)]).rows
    wrong = [
        row["language"] not in ("fr", None) or word_error_rate([french], [row["text"]], ANY_LANGUAGE) > 50
        for row in rows
    ]
    yield none_of("Recordings not written in French", sum(wrong), len(rows))
