"""The checks of bench/redaction: what is masked, what stays, and what that costs."""

import json
import os
import re
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from voxbench.checks import Check, Finding, at_least, at_most, run_checks
from voxbench.command import run_command
from voxbench.manifest import Clip, Row, read_manifest
from voxbench.program import Voxmill
from voxbench.redaction.bank_calls import with_secrets
from voxbench.redaction.synthetic_calls import make_calls
from voxbench.scoring import by_digit

PII = ("--redact", "pii")
WHISPER = ("-m", "openai/whisper-base", "-l", "en")
LEAST_MASKED = {"name": 98, "phone_number": 100, "location_address": 100, "location_zip": 100}


def audited(voxmill: Voxmill, clips: Sequence[Clip], *flags: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "secrets.jsonl")
        rows = (clip.row | {"audio_filepath": str(clip.path)} for clip in clips)
        manifest.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return dict(json.loads(voxmill.run("eval", manifest, "--json", *PII, *flags).output)["redaction"])


def judged(subject: str, report: Row) -> Iterator[Finding]:
    for kind, counts in report["secrets"].items():
        masked, least = counts["spoken"] - counts["leaked"], LEAST_MASKED.get(kind, 0)
        target = f"at least {least}%" if least else ""
        yield Finding(
            f"{subject}: {kind} masked",
            f"{masked} of {counts['spoken']}",
            target,
            100 * masked >= least * counts["spoken"],
        )
    for kind, counts in (report["keep"] | {"other words": report["other_words"]}).items():
        kept = counts["spoken"] - counts["masked"]
        yield Finding(
            f"{subject}: {kind} kept", f"{kept} of {counts['spoken']}", "at least 90%", kept >= 0.9 * counts["spoken"]
        )


def bank(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """the recorded calls, in mono and in stereo"""
    for name, flags in (("mono", []), ("stereo", ["--multichannel"])):
        yield from judged(name, audited(voxmill, with_secrets(corpus / f"bank-calls/{name}.jsonl"), *flags))


def synthesised(count: int, held_out: bool) -> list[Clip]:
    folder = Path(os.environ["VOXMILL_BENCH_CACHE"], "redaction", "held-out" if held_out else "tuning")
    return read_manifest(make_calls(folder, count, held_out))


def names_left(clips: Sequence[Clip], texts: Sequence[str]) -> Iterator[bool]:
    """eval also counts a name that is left misheard, as "a manny" for Imani."""
    for clip, text in zip(clips, texts, strict=True):
        words = set(re.findall(r"[\w']{2,}", text.lower()))
        names = {secret["text"].lower() for secret in clip.row["secrets"] if secret["kind"] == "name"}
        yield from (not words.isdisjoint(name.split()) for name in names)


def synthetic(count: int, held_out: bool) -> Check:
    def check(voxmill: Voxmill, _corpus: Path) -> Iterator[Finding]:
        clips = synthesised(count, held_out)
        yield from judged(f"{count} calls", audited(voxmill, clips))
        left = list(names_left(clips, voxmill.transcribe(clips, *PII).texts))
        yield Finding(
            f"{count} calls: names with a word left in its own spelling", f"{sum(left)} of {len(left)}", "", True
        )

    check.__doc__ = f"{count} synthesised calls, " + (
        "unseen in tuning" if held_out else "on which the rules were tuned"
    )
    return check


def marked_words(voxmill: Voxmill, talks: Sequence[Sequence[str]], kinds: str) -> list[list[Row]]:
    command = [str(voxmill.binary.with_name("redact_text")), kinds, "--only-mark"]
    output = subprocess.check_output(command, input="".join(json.dumps(talk) + "\n" for talk in talks).encode())
    return [json.loads(line) for line in output.splitlines()]


def labelled_words(row: Row, labels: Sequence[tuple[int, int, int, str]]) -> list[str]:
    kinds = [[""] * len(segment["text"].split()) for segment in row["segments"]]
    for segment, first, end, kind in labels:
        kinds[segment][first:end] = [kind] * (end - first)
    return [kind for segment in kinds for kind in segment]


def clinic(half: int) -> Check:
    def check(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
        voxmill.using("dslim/bert-base-NER")
        labels = json.loads(Path(__file__).with_name("consultation_labels.json").read_text())
        rows = [json.loads(line) for line in (corpus.parent / "text/consultations.jsonl").read_text().splitlines()]
        rows = [row for row in rows if row["id"] in labels][half::2]
        forms: dict[str, Callable[[str], str]] = {
            "as written": lambda text: text,
            "without capitals or marks": lambda text: re.sub(r"(?<=\w)[.,?!]+(?= |$)", "", text.lower()),
        }
        for form, rewrite in forms.items():
            talks = [[rewrite(segment["text"]) for segment in row["segments"]] for row in rows]
            spoken: Counter[str] = Counter()
            masked: Counter[str] = Counter()
            for row, words in zip(rows, marked_words(voxmill, talks, "pii"), strict=True):
                for kind, word in zip(labelled_words(row, labels[row["id"]]), words, strict=True):
                    spoken[kind] += 1
                    masked[kind] += word["is_masked"]
            for kind in ("name", "dob"):
                yield at_least(
                    f"Masked of {spoken[kind]} words of {kind}, {form}", 100 * masked[kind] / spoken[kind], 95, "%", 1
                )
            yield at_least(f"Kept of {spoken['']} other words, {form}", 100 - 100 * masked[""] / spoken[""], 99, "%")

    check.__doc__ = "the text of consultations, " + ("unseen in tuning" if half else "on which the rules were tuned")
    return check


def recovered(clear: Row, masked: Row, again: Row) -> list[str]:
    """The masked words that are heard again at their times."""
    spans = [word for word in masked["words"] if re.search(r"\[[A-Z_]+\d+]", word["word"])]

    def said_in(row: Row, span: Row) -> set[str]:
        near = (
            word for word in row["words"] if span["start"] - 0.3 < (word["start"] + word["end"]) / 2 < span["end"] + 0.3
        )
        return set(by_digit(" ".join(word["word"] for word in near)).split())

    return [word for span in spans for word in said_in(clear, span) & said_in(again, span) - said_in(masked, span)]


def audio(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """silenced copies, made and heard again by both families of models"""
    sets = {name: read_manifest(corpus / f"bank-calls/{name}.jsonl") for name in ("mono", "stereo")}
    sets["synthesised"] = synthesised(100, held_out=True)[:20]
    for name, clips in sets.items():
        for maker, flags in (("Parakeet", ()), ("Whisper", WHISPER)):
            with tempfile.TemporaryDirectory() as folder:
                voxmill.run_on(clips, *flags, *PII, "--redact-audio", "-o", folder, "-f", "json")
                copies = [Clip(next(Path(folder).rglob(f"{clip.path.name}.redacted.wav")), {}) for clip in clips]
                masked = [json.loads(next(Path(folder).rglob(f"{clip.path.name}.json")).read_text()) for clip in clips]
                clear = voxmill.transcribe(clips, *flags).rows
                words = [
                    word
                    for listener in ((), WHISPER)
                    for rows in zip(clear, masked, voxmill.transcribe(copies, *listener).rows, strict=True)
                    for word in recovered(*rows)
                ]
            yield Finding(
                f"Words recovered from {name} calls that {maker} silenced",
                " ".join([str(len(words)), *words]),
                "none",
                not words,
            )


def cost(voxmill: Voxmill, corpus: Path) -> Iterator[Finding]:
    """time and memory on the mono calls"""
    clips = read_manifest(corpus / "bank-calls/mono.jsonl")
    voxmill.transcribe(clips[:1], *PII)
    pairs = [(voxmill.transcribe(clips), voxmill.transcribe(clips, *PII)) for _ in range(5)]
    yield at_most("Time added", statistics.median(100 * (b.seconds / a.seconds - 1) for a, b in pairs), 10, "%", 1)
    yield at_most("Memory added", statistics.median(b.peak_mb - a.peak_mb for a, b in pairs), 250, " MB", 0)


CHECKS: dict[str, Check] = {
    "bank": bank,
    "synthetic": synthetic(100, held_out=True),
    "clinic": clinic(1),
    "tuning-synthetic": synthetic(40, held_out=False),
    "tuning-clinic": clinic(0),
    "audio": audio,
    "cost": cost,
}

if __name__ == "__main__":
    run_command(lambda: run_checks("redaction", "Checks redaction.", CHECKS))
