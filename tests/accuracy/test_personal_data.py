"""Names, places and silenced audio, with the real classifier."""

import json
import re
import subprocess
import wave
from array import array

import pytest
from harness import ffmpeg, write_manifest
from recordings import plain_words

from voxbench.program import DEFAULT_MODEL

pytestmark = pytest.mark.real_model

WHISPER = "openai/whisper-base"
CALL = [
    "Hello, my name is Jennifer Wilson.",
    "What is your phone number?",
    "It is 4 1 5, 8 6 7, 5 3 8 9.",
    "The balance is forty dollars.",
]
SECRETS = re.compile(r"jennifer|wilson|415|867|5389|\b(four|five|eight|seven|nine)\b", re.IGNORECASE)

CONVERSATIONS = [
    (
        ["This is Mark Okafor.", "How do you spell that?", "O K A F O R.", "Thanks, Mark. I will mark that down."],
        "This is [NAME]. How do you spell that? [NAME]. Thanks, [NAME]. I will mark that down.",
    ),
    (
        ["I have moved to 14 Mill Lane in Leeds.", "And do you still take Eliquis, 5 mg, for Crohn's disease?"],
        "I have moved to [LOCATION_ADDRESS]. And do you still take Eliquis, 5 mg, for Crohn's disease?",
    ),
    (["Can I take your name?", "Yes, it's Rose White."], "Can I take your name? Yes, it's [NAME]."),
    (["Is this Kofi?", "No. Try Kofi later."], "Is this [NAME]? No. Try [NAME] later."),
    (["I was with Victor Lima yesterday."], "I was with [NAME] yesterday."),
    (["She has Barrett's esophagus, and takes Ramipril."], "She has Barrett's esophagus, and takes Ramipril."),
    (
        ["Doctor Patel will see you at 4:15, Mrs. Thompson."],
        "Doctor [NAME] will see you at 4:15, Mrs. [NAME].",
    ),
]


def redacted_text(voxmill_binary, turns):
    output = subprocess.check_output([voxmill_binary.with_name("redact_text"), "pii"], input=json.dumps(turns).encode())
    return " ".join(word["word"] for word in json.loads(output))


@pytest.mark.parametrize(("turns", "written"), CONVERSATIONS)
def test_names_and_places_are_found_with_capitals_and_without(voxmill_binary, turns, written):
    assert re.sub(r"_\d+]", "]", redacted_text(voxmill_binary, turns)) == written
    lower = redacted_text(voxmill_binary, [turn.lower() for turn in turns])
    assert re.sub(r"_\d+]", "]", lower).lower() == written.lower()


def test_a_person_keeps_one_tag(voxmill_binary):
    text = redacted_text(voxmill_binary, ["I'm Anna Lee, and this is Robert Lee.", "Hello, Robert. Hello, Anna."])
    assert text == "I'm [NAME_1], and this is [NAME_2]. Hello, [NAME_2]. Hello, [NAME_1]."


@pytest.fixture
def call(recording):
    for line in CALL:
        recording.say(line)
        recording.pause(0.7)
    recording.save()
    return recording


@pytest.mark.parametrize("model", [DEFAULT_MODEL, WHISPER])
def test_no_output_holds_a_secret_and_neither_does_the_copy(voxmill, call, tmp_path, model):
    assert len(SECRETS.findall(call.transcribe(voxmill, "-m", model)["text"])) >= 3
    row = {"audio_filepath": "speech.wav", "text": call.text, "customer": "Jennifer Wilson", "queue": "billing"}
    manifest, out = write_manifest(tmp_path / "calls.jsonl", row), tmp_path / "out"
    flags = [
        "--redact",
        "pii",
        "--redact-audio",
        "--keep-keys",
        "queue",
        "--keyterm",
        "Wilsen",
        "-f",
        "json,txt,srt,csv",
    ]
    voxmill.run("transcribe", manifest, "-m", model, "-o", out, *flags)
    copy = out / "speech.wav.redacted.wav"
    for path in set(out.rglob("*")) - {copy}:
        assert path.is_dir() or not re.search(rb"(?i)jennifer|wilson|867.?5389", path.read_bytes()), path
    result = json.loads((out / "speech.wav.json").read_text())
    assert result["queue"] == "billing" and not SECRETS.search(result["text"])
    assert "[NAME_1]" in result["text"] and "[PHONE_NUMBER_1]" in result["text"]
    for listener in (DEFAULT_MODEL, WHISPER):
        heard = voxmill.run("transcribe", copy, "-m", listener).output.decode()
        assert not SECRETS.search(heard) and "phone" in plain_words(heard), heard


@pytest.mark.parametrize("flags", [[], ["--multichannel"]])
def test_the_copy_differs_only_by_its_silences(voxmill, call, tmp_path, flags):
    stereo = tmp_path / "stereo.wav"
    ffmpeg("-i", call.path, "-af", "pan=stereo|c0=c0|c1=0*c0", "-ar", "44100", stereo)
    voxmill.run("transcribe", stereo, "-o", tmp_path / "out", "--redact", "phone_number", "--redact-audio", *flags)
    with wave.open(str(stereo)) as before, wave.open(str(tmp_path / "out/stereo.wav.redacted.wav")) as after:
        assert after.getparams() == before.getparams()
        original, copy = (array("h", each.readframes(each.getnframes())) for each in (before, after))
    start, end = (2 * round(44100 * seconds) for seconds in (call.phrases[2][1] + 0.7, call.phrases[2][2]))
    assert any(original[start:end]) and not any(copy[start:end])
    first, last = (2 * round(44100 * seconds) for seconds in (call.phrases[1][2], call.phrases[3][1] + 0.3))
    assert copy[:first] == original[:first] and copy[last:] == original[last:]


def test_eval_counts_leaks_and_needless_masks(voxmill, call, tmp_path):
    secrets = [
        {"kind": "name", "text": "Jennifer\N{NO-BREAK SPACE}Wilson"},
        {"kind": "amount", "text": "forty dollars"},
    ]
    row = {"audio_filepath": "speech.wav", "text": call.text, "secrets": secrets, "keep": ["balance", "8 6 7"]}
    output = voxmill.run("eval", write_manifest(tmp_path / "m.jsonl", row), "--redact", "pii", "--json").output
    report = json.loads(output)["redaction"]
    assert report["secrets"] == {"name": {"spoken": 1, "leaked": 0}, "amount": {"spoken": 1, "leaked": 1}}
    assert report["keep"] == {"any": {"spoken": 2, "masked": 1}}
    assert b"Jennifer" not in output
