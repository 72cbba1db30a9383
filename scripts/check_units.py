"""Runs clang-tidy or the compiler on the translation units of a build, and skips those that passed before.

A unit is known by the program, its options, and the content of every file that it includes.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]

BASE = "fmt/format.h memory stdexcept string string_view utility"
COMMON_HEADERS = [
    "algorithm optional span string vector",
    f"{BASE} algorithm optional span vector",
    f"{BASE} algorithm filesystem functional map optional span vector",
    f"{BASE} nlohmann/json.hpp",
    f"{BASE} gtest/gtest.h",
]
PRECOMPILED_FLAGS = ["-O0", "-fPIC", "-fvisibility=hidden", "-fno-math-errno", "-ffp-contract=off", "-DFMT_SHARED"]
PRECOMPILING = threading.Lock()


@dataclass(frozen=True)
class Unit:
    source: str
    target: str  # its object file, below the build folder
    compile: list[str]  # the command, without that file


def units_of(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        at = words.index("-o")
        units.append(Unit(entry["file"], words[at + 1], words[:at] + words[at + 2 :]))
    return units


def digest_of(content: bytes) -> bytes:
    """It is the same in every clone."""
    return hashlib.sha256(content.replace(bytes(REPOSITORY), b"")).digest()


@functools.cache
def digest_of_file(path: str) -> bytes:
    return digest_of(os.fsencode(path) + Path(path).read_bytes())


@functools.cache
def version_of(program: str) -> bytes:
    return subprocess.check_output([program, "--version"])


@dataclass(frozen=True)
class Precompiled:
    header: Path
    files: set[str]  # that it reads


def files_read_by(command: list[str], build: Path) -> list[str] | None:
    listing = subprocess.run([*command, "-M"], cwd=build, capture_output=True, text=True)
    return shlex.split(listing.stdout.replace("\\\n", ""))[1:] if listing.returncode == 0 else None


@functools.cache
def precompiled_headers(compiler: str, build: Path) -> list[Precompiled]:
    """The largest first. A file is given one only if it would read all of that anyway, so none hides an include."""
    found = []
    for number, names in enumerate(COMMON_HEADERS):
        header = build.resolve() / f"common-{number}.h"
        header.write_text("".join(f"#include <{name}>\n" for name in names.split()))
        command = [compiler, "-std=c++20", *PRECOMPILED_FLAGS, "-x", "c++-header", str(header)]
        subprocess.run(command, check=True)
        found.append(Precompiled(header, set(files_read_by(command, build) or []) - {str(header)}))
    return sorted(found, key=lambda each: len(each.files), reverse=True)


def shortcut_for(unit: Unit, files: list[str], build: Path) -> list[str]:
    with PRECOMPILING:
        headers = precompiled_headers(unit.compile[0], build)
    fitting = [each.header for each in headers if each.files.issubset(files)]
    return [*PRECOMPILED_FLAGS, "-include", str(fitting[0])] if fitting else []


def check(unit: Unit, build: Path, program: str, options: list[str], cache: Path) -> str:
    if program == "compiler":
        command = [*unit.compile, *options]
    else:
        flags = [word for word in unit.compile[1:] if word not in ("-c", unit.source)]
        command = [program, f"--config-file={REPOSITORY}/.clang-tidy", *options, unit.source, "--", *flags]
    read = files_read_by(unit.compile, build)
    files = [*(read or []), f"{REPOSITORY}/.clang-tidy"]
    facts = [version_of(command[0]), digest_of(shlex.join(command).encode()), *map(digest_of_file, files)]
    stamp = cache / hashlib.sha256(b"".join(facts)).hexdigest()
    if read and stamp.exists():
        return "unchanged"
    if program == "compiler" and "-DFMT_HEADER_ONLY" not in command:
        command += shortcut_for(unit, files, build)
    result = subprocess.run(command, cwd=build, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(f"{unit.target}:\n{result.stdout}", flush=True)
        return "failed"
    stamp.touch()
    return "clean"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("pattern", help="a regular expression that chooses units by their object files")
    parser.add_argument("program", help="a clang-tidy, or 'compiler' for each unit's own")
    parser.add_argument("options", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    units = [unit for unit in units_of(arguments.build) if re.search(arguments.pattern, unit.target)]
    # The largest go first, so that no core is left alone with one at the end.
    units.sort(key=lambda unit: os.path.getsize(unit.source), reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = Counter(
            pool.map(
                lambda unit: check(unit, arguments.build, arguments.program, arguments.options, arguments.cache), units
            )
        )
    print(", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items())) or "No unit matches")
    return 1 if outcomes["failed"] or not units else 0


if __name__ == "__main__":
    sys.exit(main())
