"""The checks of bench/speakers: who spoke, and what that costs."""

import json
import os
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from voxbench.checks import Check, Finding, at_least, at_most, run_checks
from voxbench.command import run_command
from voxbench.manifest import Clip, Row, read_manifest, read_set
from voxbench.montage import BYTES_PER_SECOND, Montage, samples_of, silence
from voxbench.program import Voxmill


def speaker_flags() -> list[str]:
    return ["--diarize", "--speaker-model", os.environ["VOXMILL_TEST_SPEAKERS"]]


def calls(corpus: Path) -> list[Clip]:
    return read_manifest(corpus / "bank-calls/mono.jsonl")


def turns_of(clip: Clip) -> list[Row]:
    return list(clip.row.get("turns") or clip.row["segments"])


def scored(voxmill: Voxmill, clips: Sequence[Clip], *flags: str) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "turns.jsonl")
        rows = ({"audio_filepath": str(clip.path), "turns": turns_of(clip)} for clip in clips)
        manifest.write_text("".join(json.dumps(row) + "\n" for row in rows))
        report = json.loads(voxmill.run("eval", manifest, "--json", *speaker_flags(), *flags).output)["speakers"]
    return Counter({key: report[key] for key in ("words", "wrong", "rows", "rows_with_right_count")})


def wrong_words(subject: str, counts: Counter[str], most: float) -> Finding:
    share = 100 * counts["wrong"] / counts["words"]
    return at_most(f"Wrong speaker in {subject}, of {counts['words']} words", share, most, "%")


def two_parties(most: float, *flags: str) -> Check:
    def check(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
        for name, clips in (("calls", calls(corpus)), ("consultations", read_set(corpus, "consultations"))):
            counts = scored(voxmill, clips, *flags)
            yield wrong_words(name, counts, most)
            right = 100 * counts["rows_with_right_count"] / counts["rows"]
            yield at_least(f"Right count in {counts['rows']} {name}", right, 90, "%", 0)

    check.__doc__ = f"mono calls and consultations, with the count unknown {' '.join(flags)}"
    return check


def meetings(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """meetings, with the count unknown and given"""
    clips = read_set(corpus, "meetings")
    yield wrong_words("meetings", scored(voxmill, clips), 15)
    given: Counter[str] = Counter()
    for clip in clips:
        given += scored(voxmill, [clip], "--speakers", str(len({turn["speaker"] for turn in turns_of(clip)})))
    yield wrong_words("meetings with the count given", given, 7)


def speakers_in(words: Sequence[Row]) -> Counter[str]:
    return Counter(word["speaker"] for word in words)


def one_voice(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """read speech, and each side of the calls, gets one label"""
    clips = read_set(corpus, "longform") + read_set(corpus, "librispeech-other")
    voices = [row["words"] for row in voxmill.transcribe(clips, *speaker_flags()).rows]
    stereo = read_manifest(corpus / "bank-calls/stereo.jsonl")
    for row in voxmill.transcribe(stereo, "--multichannel", *speaker_flags()).rows:
        voices += [[word for word in row["words"] if word["channel"] == channel] for channel in (0, 1)]
    whole = sum(len(speakers_in(words)) == 1 for words in voices)
    yield at_least(f"One label in {len(voices)} recordings of one voice", 100 * whole / len(voices), 95, "%", 1)


def brief_voice(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """6 s of a reader in each consultation gets a label of its own"""
    start, seconds = 200, 6
    readers = {clip.row["speaker"]: clip for clip in read_set(corpus, "librispeech-other") if clip.duration > 7}
    found = 0
    clips = read_set(corpus, "consultations")
    with tempfile.TemporaryDirectory() as folder:
        for clip, reader in zip(clips, readers.values(), strict=False):
            samples, at = samples_of(clip.path), start * BYTES_PER_SECOND
            guest = samples_of(reader.path, f"atrim=0.5:{0.5 + seconds}")
            joined = Montage().add(samples[:at], guest, samples[at:]).save(Path(folder, "joined.wav"))
            words = voxmill.transcribe([joined], *speaker_flags()).rows[0]["words"]
            inside = speakers_in([word for word in words if start < word["start"] < start + seconds])
            ((label, count),) = inside.most_common(1)
            found += count > 0.6 * max(inside.total(), speakers_in(words)[label])
    yield at_least(f"Found in {len(clips)} consultations", found, 4, "", 0)


def cost(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """time and memory on the mono calls, and that neither words nor labels depend on a setting"""
    clips = calls(corpus)
    first = voxmill.transcribe(clips, *speaker_flags())
    pairs = [(voxmill.transcribe(clips), voxmill.transcribe(clips, *speaker_flags())) for _ in range(5)]
    yield at_most("Time added", statistics.median(100 * (b.seconds / a.seconds - 1) for a, b in pairs), 10, "%", 1)
    yield at_most("Memory added", statistics.median(b.peak_mb - a.peak_mb for a, b in pairs), 100, " MB", 0)
    words = [[{key: word[key] for key in word if key != "speaker"} for word in row["words"]] for row in first.rows]
    changed = sum(own != row["words"] for own, row in zip(words, pairs[0][0].rows, strict=True))
    yield at_most("Calls whose words change", changed, 0, "", 0)
    settings = [("--batch-size", "1"), ("--batch-size", "7"), ("--batch-size", "128"), ("--replicas", "1")]
    differing = sum(voxmill.transcribe(clips, *speaker_flags(), *each).output != first.output for each in settings)
    yield at_most("Settings that change the output", differing, 0, "", 0)


def hours(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """a consultation, over and over for one hour and for four"""
    talk = Montage().add(read_set(corpus, "consultations")[0], silence(1))
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for length in (1, 4):
            repeats = length * round(3600 / talk.seconds)
            runs.append(voxmill.transcribe([talk.save(Path(folder, "long.wav"), repeats)], *speaker_flags()))
    short, long = runs
    yield at_most("Time for four hours, against one", long.seconds / short.seconds, 4.4, " times")
    yield at_most("Memory for four hours, against one", long.peak_mb / short.peak_mb, 1.1, " times")
    words = long.rows[0]["words"]
    yield at_most("Labels", len(speakers_in(words)), 2, "", 0)
    rounds = [speakers_in([word for word in words if word["start"] // talk.seconds == at]) for at in range(repeats)]
    shares = [100 * each["speaker 0"] / each.total() for each in rounds]
    yield at_most("Spread of the first speaker's share over the repeats", max(shares) - min(shares), 3, " points", 1)


CHECKS: dict[str, Check] = {
    "two": two_parties(1.5),
    "meetings": meetings,
    "one": one_voice,
    "brief": brief_voice,
    "cost": cost,
    "hours": hours,
}
WHISPER_CHECKS = {"whisper": two_parties(3, "-m", "openai/whisper-base", "-l", "en")}

if __name__ == "__main__":
    run_command(lambda: run_checks("speakers", "Checks speaker labels.", CHECKS, WHISPER_CHECKS))
