"""Dictation and redaction with the default model, on synthesised speech."""

import json
import re
import subprocess
import wave
from array import array
from itertools import chain, zip_longest

import pytest
from recordings import ANSWER, GREETING, QUESTION, RATE, Recording

pytestmark = pytest.mark.real_model

SPOKEN_NOTE = [
    "Assessment colon.",
    "The patient has a history of colon cancer, comma, diabetes, comma, and high blood pressure, period.",
    "Her last menstrual period was in the summer, period.",
    "New paragraph. Plan colon.",
    "New line. Start metformin five hundred milligrams twice a day, period.",
    "New line. Continue aspirin seventy five milligrams daily, semicolon, call if the pain is worse, period.",
]
TYPED_NOTE = """\
Assessment: The patient has a history of colon cancer, diabetes, and high blood pressure. \
Her last menstrual period was in the summer.

Plan:
Start metformin 500 mg twice a day.
Continue aspirin 75 mg daily; call if the pain is worse.
"""

CARD = ["four five three seven", "seven one nine five", "six three nine seven", "five three one nine"]
FORMATS = ["txt", "jsonl", "json", "srt", "vtt"]
ANY_DIGIT = re.compile(r"\d|\b(zero|one|two|three|thir|four|forty|five|fif|six|seven|eight|nine|hundred)", re.I)
# The numbers that voxmill writes for its own ends.
BOOKKEEPING = re.compile(
    r"""
      "(duration|start|end|confidence|channel)":[\d.]+ | "model":"[^"]*"
    | ^(\d+\n)?[\d:,.]{12}\ -->\ [\d:,.]{12}$
    | ^([0-9a-f]{16}\ ){9}[0-9a-f]{16}$
    | ^voxmill:\ 1\ file,\ [\d.]+\ audio\ hours,\ [\d.]+x\ real\ time\ on\ the\ CPU$
    """,
    re.MULTILINE | re.VERBOSE,
)


def transcribe(voxmill, path, *flags):
    command = [voxmill.binary, "transcribe", path.name, *flags]
    return subprocess.run(command, cwd=path.parent, capture_output=True, text=True)


def test_a_dictated_note_comes_out_as_typed(voxmill, recording):
    for sentence in SPOKEN_NOTE:
        recording.say(sentence)
    result = transcribe(voxmill, recording.save(), "--dictation", "--numerals", "--keyterm", "metformin")
    assert result.stdout == TYPED_NOTE


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    """The caller's side and the agent's, and when the card's first digit ends and its last starts."""
    folder = tmp_path_factory.mktemp("call")
    caller, agent = Recording(folder / "caller.wav"), Recording(folder / "agent.wav")

    def agree():
        agent.pause(caller.duration - agent.duration)
        agent.say("Okay.", voice="en-us+f3")
        caller.pause(agent.duration - caller.duration)

    for sentence in [GREETING, QUESTION, ANSWER, "The long number on the front of my card is as follows."]:
        caller.say(sentence)
    caller.pause(0.5)
    for group in CARD * 3:
        for place, digit in enumerate(group.split()):
            caller.pause(0.55 if place else 0)
            caller.say(digit + ",")
        agree()
    first_digit, last_digit = caller.phrases[4], caller.phrases[-1]
    # Neither part of this is long enough to be masked alone.
    caller.say("The security code is seven, five.")
    agree()
    caller.say("Nine.")
    caller.say("Thank you for your help.")
    return caller, agent, (first_digit[2], last_digit[1])


def save_call(path, caller, agent, channels):
    frames = zip_longest(caller.samples, agent.samples, fillvalue=0)
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, RATE, 0, "NONE", ""))
        file.writeframes(array("h", map(sum, frames) if channels == 1 else chain.from_iterable(frames)).tobytes())
    return path


@pytest.mark.parametrize(
    ("channels", "flags"),
    [(1, []), (1, ["--numerals"]), (2, ["--channel-names", "caller,agent"])],
    ids=["mono", "mono with numerals", "two channels"],
)
def test_a_card_number_across_a_chunk_border_leaves_no_digit(voxmill, call, tmp_path, channels, flags):
    caller, agent, (first_digit_end, last_digit_start) = call
    # No pause is loud, so the first chunk ends within the number, wherever between 15 and 30 s that is.
    frames = (caller.samples[at : at + 320] for at in range(0, round(last_digit_start * RATE), 320))
    assert first_digit_end < 15 and sum(max(frame) > 100 for frame in frames) / 50 > 30

    path = save_call(tmp_path / "call.wav", caller, agent, channels)
    result = transcribe(voxmill, path, "--redact", "numbers", "-o", "out", "-f", ",".join(FORMATS), *flags)
    assert result.returncode == 0, result.stderr
    files = {file.name: file.read_text() for file in (tmp_path / "out").rglob("*") if file.is_file()}
    assert len(files) > len(FORMATS), "the state files are missing"
    for name, text in {**files, "stdout": result.stdout, "stderr": result.stderr}.items():
        assert not ANY_DIGIT.search(BOOKKEEPING.sub("", text)), f"{name}: {text}"

    for extension in FORMATS:
        assert "[redacted]" in files[f"call.wav.{extension}"]
    row = json.loads(files["call.wav.json"])
    masks = [word for word in row["words"] if "[redacted]" in word["word"]]
    assert masks[0]["start"] < 15 and any(mask["end"] > 30 for mask in masks)
    assert any(word["word"].lower().startswith("ok") and 15 < word["start"] < 30 for word in row["words"])
    assert re.search(r"my card.*\[redacted\].*for your help", row["text"]), row["text"]


def test_another_language_fails_redaction_and_warns_of_numerals(voxmill, recording):
    recording.say("Buenos días, quiero pagar con mi tarjeta, por favor. El número es cuatro, cinco, siete.", voice="es")
    path = recording.save()

    refused = transcribe(voxmill, path, "--redact", "numbers", "-f", "jsonl")
    row = json.loads(refused.stdout)
    assert (refused.returncode, row["error"]["code"]) == (1, "unsupported")
    assert "tarjeta" not in refused.stdout + refused.stderr

    warned = transcribe(voxmill, path, "--numerals", "-f", "jsonl")
    row = json.loads(warned.stdout)
    assert warned.returncode == 0 and "tarjeta" in row["text"]
    assert "language_not_covered" in [warning["code"] for warning in row["warnings"]]
