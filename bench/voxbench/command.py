"""What the commands share: flags, tables and exit statuses."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NoReturn

from voxbench import BenchError
from voxbench.program import Voxmill


def make_parser(name: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"bench/{name}", description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--binary",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build/voxmill",
        metavar="FILE",
        help="the program to measure (default: build/voxmill)",
    )
    return parser


def open_program(binary: Path) -> Voxmill:
    if not (binary.is_file() and os.access(binary, os.X_OK)):
        raise BenchError(f"{binary} is not a program: run scripts/build, or give --binary")
    return Voxmill(binary.absolute())


def say(message: str) -> None:
    print(f"==> {message}", file=sys.stderr, flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Markdown, padded so that it reads in a terminal too."""
    lines = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)), "|")


def run_command(main: Callable[[], bool]) -> NoReturn:
    """Exits with 0 if main returns true, 1 if it returns false, and 2 if it could not measure."""
    try:
        sys.exit(0 if main() else 1)
    except BenchError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
