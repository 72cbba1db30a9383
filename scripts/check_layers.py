"""Fails if a file under src/ includes one from a folder that comes after its own, or breaks a folder's vocabulary."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
WITHOUT_SPEECH = ("compiler", "runtime")


def folders_in_order() -> list[str]:
    first, *rest = re.findall(r"^voxmill_library\((\w+)", (SOURCE / "CMakeLists.txt").read_text(), re.MULTILINE)
    return [first, "kernels", *rest]


def faults_of(file: Path, order: list[str]) -> Iterator[str]:
    folder = file.relative_to(SOURCE).parts[0]
    text = file.read_text()
    for included in re.findall(r'#include "(\w+)/', text):
        if order.index(included) > order.index(folder):
            yield f"includes from {included}/, which comes after {folder}/"
    if folder != "backends" and re.search(r'#include "backends/(cuda|neuron)/', text):
        yield "reaches past the table of devices"
    if folder in WITHOUT_SPEECH and (word := re.search(r"(?i)speech|transcript|\bwords?\b", text)):
        yield f"names '{word[0]}', but {folder}/ serves networks of any kind"


def main() -> int:
    order = folders_in_order()
    files = sorted(file for file in SOURCE.rglob("*") if file.suffix in (".h", ".cpp", ".cu"))
    faults = [f"{file.relative_to(SOURCE.parent)}: {fault}" for file in files for fault in faults_of(file, order)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
