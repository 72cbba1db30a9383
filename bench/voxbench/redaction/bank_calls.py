"""The secrets of the recorded bank calls, whose scripts are regular enough for patterns to find them."""

import re
from pathlib import Path

from voxbench.manifest import Clip, Row, read_manifest

PEOPLE = (
    "james john robert michael david mary patricia jennifer linda elizabeth "
    "smith johnson williams brown jones garcia miller davis rodriguez wilson"
)
NAME = f"(?:{'|'.join(PEOPLE.split())})"
DIGIT = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
NUMBER = f"(?:{DIGIT}|ten|eleven|twelve|\\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred)"
SECRETS = {
    "name": f"{NAME}(?: {NAME})*",
    "phone_number": f"{DIGIT}(?: {DIGIT}){{9}}",
    "location_address": f"(?:{NUMBER} )+\\w+ street",
    "location_zip": f"(?:(?<=california )|(?<=code of )|(?<=say )){DIGIT}(?: {DIGIT}){{4}}",
}
KEEP = {"amount": f"{NUMBER}(?: (?:and )?{NUMBER})* dollars", "time": f"(?:{NUMBER} )+[ap] ?m"}


def found_in(text: str, patterns: dict[str, str]) -> list[Row]:
    return [
        {"kind": kind, "text": match}
        for kind, pattern in patterns.items()
        for match in dict.fromkeys(re.findall(rf"\b{pattern}\b", text))
    ]


def with_secrets(manifest: Path) -> list[Clip]:
    return [
        Clip(clip.path, {"text": clip.text, "secrets": found_in(clip.text, SECRETS), "keep": found_in(clip.text, KEEP)})
        for clip in read_manifest(manifest)
    ]
