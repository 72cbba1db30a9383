"""Synthesised contact-centre and clinic calls, each with a list of what to mask and what to keep.

A material has LISTS, of comma-separated values, and SCENES. In a scene, "|" parts the turns, "a:" is the agent, "c:" is
the caller, and each {slot} is one of KINDS.
"""

import json
import re
import unicodedata
import wave
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice, SynthesisConfig

from voxbench.manifest import Row
from voxbench.redaction import held_out_material, tuning_material

Samples = NDArray[np.float64]

VOICES = ("en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium")
RATE = 8000
SHORTEST, LONGEST = 25, 50
# Scripts of this many words nearly always fit, so little synthesis is thrown away.
WORD_COUNTS = range(85, 126)
SPEAKERS = {"a": "agent", "c": "caller"}
SECRETS = {
    "name": "full first last spelled agent doctor relative",
    "location_address": "street wrong_street",
    "location": "town",
    "location_zip": "zip zip_a zip_b",
    "phone_number": "phone phone_a phone_b phone_end wrong_phone_b",
    "dob": "dob dob_a dob_b",
    "email_address": "email",
    "account_number": "account account_a account_b",
    "ssn": "ssn ssn_a ssn_b",
    "credit_card": "card card_a card_b",
    "credit_card_expiration": "expiry",
    "cvv": "cvv",
    "password": "pin",
}
KEPT = {"amount": "amount", "time": "time other_time", "dose": "dose", "duration": "duration"}
KINDS = {slot: kind for kind, slots in (SECRETS | KEPT).items() for slot in slots.split()}

UNITS = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen",
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}
ORDINALS |= {"twelve": "twelfth", "twenty": "twentieth"}
MONTHS = re.findall(r"\w+", "January February March April May June July August September October November December")
# Payment processors publish these for testing.
CARDS = (
    "4012 8888 8888 1881",
    "5105 1051 0510 5100",
    "6011 0009 9013 9424",
    "3782 822463 10005",
    "4000 0566 5566 5556",
    "3714 496353 98431",
    "2223 0031 2200 3222",
    "3566 0020 2036 0505",
)


@dataclass(frozen=True)
class Script:
    turns: list[tuple[str, str]]
    slots: dict[str, str]

    @property
    def text(self) -> str:
        return " ".join(text for _, text in self.turns)

    def entries(self, kinds: Mapping[str, str]) -> list[Row]:
        wordings = {text: KINDS[slot] for slot, text in self.slots.items() if KINDS[slot] in kinds}
        return [{"kind": kind, "text": text} for text, kind in wordings.items()]


def cardinal(number: int) -> str:
    if number < 20:
        return str(UNITS[number])
    if number < 100:
        head, rest = TENS[number // 10 - 2], number % 10
    else:
        head, rest = f"{UNITS[number // 100]} hundred", number % 100
    return f"{head} {cardinal(rest)}" if rest else head


def ordinal(day: int) -> str:
    *head, last = cardinal(day).split()
    return " ".join([*head, ORDINALS.get(last, last + "th")])


def pair(number: int) -> str:
    """Two digits, as the end of a year is said."""
    return f"oh {UNITS[number]}" if number < 10 else cardinal(number)


def digits(random: Random, count: int) -> str:
    return "".join(random.choices("0123456789", k=count))


def read_out(code: str, zero: str, doubles: bool = False) -> str:
    """Character by character, with a pause between groups."""
    groups = [
        " ".join(zero if each == "0" else UNITS[int(each)] if each.isdigit() else each for each in group)
        for group in code.split()
    ]
    text = ", ".join(groups)
    return re.sub(r"\b([a-z]+) \1\b", r"double \1", text) if doubles else text


def plain(name: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFD", name.lower()))


def draw_numbers(random: Random, british: bool) -> dict[str, str]:
    if british:
        # Ofcom's ranges for drama.
        phone = random.choice(("07700 900 ", "020 7946 0", "01632 960 ", "0161 496 0", "0113 496 0"))
        phone += digits(random, 3)
        district = random.choice(("SW", "N", "LS", "M", "BS", "CF", "EH", "NG", "B", "SE", "RG", "YO"))
        inward = "".join(random.choices("BDEFGHJLNPQRSTUWXY", k=2))
        postcode = f"{district}{random.randint(1, 19)} {random.randint(1, 9)}{inward}"
    else:
        phone = f"{random.choice((202, 312, 415, 503, 617, 713, 808, 919, 646, 480))} 555 01{digits(random, 2)}"
        postcode = f"{random.randint(100, 994)} {digits(random, 2)}"
    codes = {
        "phone": phone,
        "zip": postcode,
        "account": f"{digits(random, 4)} {digits(random, random.randint(3, 5))}",
        # No social security number starts with a nine.
        "ssn": f"9{digits(random, 2)} {digits(random, 2)} {digits(random, 4)}",
        "card": random.choice(CARDS),
    }
    for slot, code in list(codes.items()):
        groups = code.split()
        middle = len(groups) // 2
        codes |= {f"{slot}_a": " ".join(groups[:middle]), f"{slot}_b": " ".join(groups[middle:])}
    codes["phone_end"] = phone.split()[-1]
    codes["wrong_phone_b"] = codes["phone_b"][:-1] + str((int(phone[-1]) + random.randint(1, 9)) % 10)
    codes |= {"cvv": digits(random, 3), "pin": digits(random, 4)}
    if not british:
        codes["zip"] = postcode.replace(" ", "")
    zero, doubles = random.choice(("zero", "oh")), british and random.random() < 0.5
    return {slot: read_out(code, zero, doubles) for slot, code in codes.items()}


def draw_dates(random: Random, british: bool) -> dict[str, str]:
    day, month, year = random.randint(1, 28), random.randint(1, 12), random.randint(1941, 2006)
    by_name = f"{ordinal(day)} of {MONTHS[month - 1]}" if british else f"{MONTHS[month - 1]} {ordinal(day)}"
    by_number = f"{pair(day)}, {pair(month)}" if british else f"{cardinal(month)}, {cardinal(day)}"
    birthday = by_name if random.random() < 0.8 else by_number
    if year < 2000:
        born = random.choice(("nineteen ", "nineteen ", "")) + pair(year % 100)
    else:
        born = "two thousand" + (f" and {UNITS[year % 10]}" if year % 10 else "")
    month = random.randint(1, 12)
    expiry = f"{random.choice((pair(month), MONTHS[month - 1]))}, {cardinal(random.randint(27, 34))}"
    return {"dob": f"{birthday}, {born}", "dob_a": birthday, "dob_b": born, "expiry": expiry}


def draw_time(random: Random, british: bool) -> str:
    hour = random.choice((8, 9, 10, 11, 1, 2, 3, 4, 5))
    name, minutes = UNITS[hour], cardinal(random.choice((15, 20, 30, 30, 40, 45)))
    half = "AM" if hour > 7 else "PM"
    local = f"{random.choice(('half past', 'quarter to', 'quarter past'))} {name}" if british else f"{name} {half}"
    return random.choice((f"{name} {minutes}", f"{name} {minutes} {half}", f"{name} o'clock", local))


def draw_amount(random: Random, british: bool) -> str:
    unit = "pounds" if british else "dollars"
    small, change = cardinal(random.randint(12, 99)), cardinal(random.randint(10, 99))
    exact = f"{small} {unit} {change}" if british else f"{small} {unit} and {change} cents"
    return random.choice((f"{small} {unit}", f"{cardinal(5 * random.randint(20, 190))} {unit}", exact))


def draw_slots(random: Random, lists: Mapping[str, str], british: bool) -> dict[str, str]:
    def some(name: str, count: int) -> list[str]:
        return random.sample([each.strip() for each in lists[name].split(",")], count)

    first, agent, relative = some("first names", 3)
    last, doctor = some("last names", 2)
    country = "british" if british else "american"
    (street,), (town,) = some(f"{country} streets", 1), some(f"{country} towns", 1)
    house = random.randint(2, 97)
    block = "" if british or random.random() < 0.3 else cardinal(random.randint(1, 48)) + " "
    mailbox = random.choice(
        (
            f"{plain(first)} dot {plain(last)}",
            f"{plain(last)} {pair(house)}",
            f"{plain(first)} underscore {plain(last)}",
        )
    )
    time = other_time = draw_time(random, british)
    while other_time == time:
        other_time = draw_time(random, british)
    return {
        "full": f"{first} {last}",
        "first": first,
        "last": last,
        "spelled": " ".join(plain(last).upper()),
        "agent": agent,
        "doctor": doctor,
        "relative": relative,
        "street": f"{block}{pair(house) if block else cardinal(house)} {street}",
        "wrong_street": f"{block}{pair(house + 2) if block else cardinal(house + 2)} {street}",
        "town": town,
        "email": f"{mailbox} at example dot {random.choice(('com', 'org', 'net'))}",
        "amount": draw_amount(random, british),
        "time": time,
        "other_time": other_time,
        "dose": f"{cardinal(random.choice((5, 10, 20, 25, 40, 50, 75, 100, 250, 500)))} milligrams",
        "duration": f"{cardinal(random.choice((2, 3, 4, 5, 6, 10, 14)))} {random.choice(('days', 'weeks'))}",
        **draw_numbers(random, british),
        **draw_dates(random, british),
    }


def draw_script(random: Random, lists: Mapping[str, str], scenes: Mapping[str, Sequence[str]]) -> Script:
    british, clinic = random.random() < 0.45, random.random() < 0.45
    if clinic:
        setting, extras = "clinic", ["dob", "dob", "dose", "dose", "email"]
    else:
        setting, extras = "centre", ["card", "card", "account", "pin", "email", "dob" if british else "ssn"]
    # Chosen once, or the limit on words would favour the short extras.
    extra = random.choice(extras)
    while True:
        details = [topic for topic in ("phone", "address") if random.random() < 0.92]
        business = [f"{setting} {topic}" for topic in ("amount", "time") if random.random() < 0.88]
        body = [*details, *business, extra]
        if random.random() < 0.2:
            body = list(dict.fromkeys([*body, random.choice(extras)]))
        random.shuffle(body)
        template = "|".join(random.choice(scenes[topic]) for topic in (f"{setting} opening", *body, "closing"))
        slots = draw_slots(random, lists, british)
        turns: list[tuple[str, str]] = []
        for turn in template.split("|"):
            mark, text = turn.strip().split(": ", 1)
            text = text.format(**slots, postcode="postcode" if british else "zip code")
            if turns and turns[-1][0] == SPEAKERS[mark]:
                text = f"{turns.pop()[1]} {text}"
            turns.append((SPEAKERS[mark], text))
        script = Script(turns, {slot: slots[slot] for slot in re.findall(r"{(\w+)}", template) if slot in KINDS})
        if len(script.text.split()) in WORD_COUNTS:
            return script


def telephone_band(samples: Samples, rate: int) -> Samples:
    """Keeps 300 to 3400 Hz, and resamples."""
    # Whole seconds, with some silence, keep the ratio of rates exact and the filter's ringing from wrapping around.
    seconds = len(samples) // rate + 2
    spectrum = np.fft.rfft(samples, seconds * rate)[: seconds * RATE // 2 + 1]
    gain = np.interp(np.arange(len(spectrum)) / seconds, (200, 300, 3400, 3700), (0, 1, 1, 0))
    narrow: Samples = np.fft.irfft(spectrum * gain, seconds * RATE) * (RATE / rate)
    return narrow[: len(samples) * RATE // rate]


def speak(random: Random, script: Script, voices: Sequence[PiperVoice]) -> Samples:
    cast = dict(zip(SPEAKERS.values(), random.sample(voices, 2), strict=True))
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=random.uniform(0.95, 1.05))
    pieces = [np.zeros(RATE // 4)]
    for speaker, text in script.turns:
        # The phonemiser would read a spelled A as the article, and spell out PIN.
        spoken = re.sub(r"\bA\b", "eigh", text).replace("PIN", "pin")
        for sentence in cast[speaker].synthesize(spoken, steady):
            samples = sentence.audio_float_array.astype(np.float64)
            pieces += [0.6 * telephone_band(samples, sentence.sample_rate), np.zeros(RATE // 10)]
        pieces.append(np.zeros(int(RATE * random.uniform(0.05, 0.35))))
    call = np.concatenate(pieces)
    # No real line is digitally silent.
    return call + np.random.default_rng(random.getrandbits(32)).normal(0, 0.0003, len(call))


def make_calls(folder: Path, count: int, held_out: bool) -> Path:
    """Returns the calls' manifest. One that is already in the folder is reused as it is."""
    manifest = folder / "manifest.jsonl"
    if manifest.exists():
        return manifest
    folder.mkdir(parents=True, exist_ok=True)
    lists = held_out_material.LISTS if held_out else tuning_material.LISTS
    scenes = held_out_material.SCENES if held_out else tuning_material.SCENES
    voices = [
        PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json")))
        for name in VOICES
    ]
    rows: list[Row] = []
    for index in range(count):
        random = Random(f"{'held-out' if held_out else 'tuning'} {index}")
        while True:
            script = draw_script(random, lists, scenes)
            samples = speak(random, script, voices)
            if SHORTEST <= len(samples) / RATE <= LONGEST:
                break
        name = f"{index:03}.wav"
        with wave.open(str(folder / name), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
        rows.append(
            {
                "audio_filepath": name,
                "duration": round(len(samples) / RATE, 3),
                "text": script.text,
                "turns": [{"speaker": speaker, "text": text} for speaker, text in script.turns],
                "secrets": script.entries(SECRETS),
                "keep": script.entries(KEPT),
            }
        )
    # An interrupted run must leave no manifest to reuse.
    partial = manifest.with_suffix(".partial")
    partial.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return partial.replace(manifest)
