"""Checks the working tree's kernels against the reference, and times them against the committed ones.

It says keep (exit status 0) or drop (1). VOXMILL_ISA chooses the instruction set, and VOXMILL_BASELINE another commit.
"""

import argparse
import statistics
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from voxbench import BenchError
from voxbench.command import print_table, run_command, say

REPOSITORY = Path(__file__).resolve().parents[2]
CHANGED = REPOSITORY / "build/time_kernels"
COMMITTED = REPOSITORY / "build-committed/time_kernels"

# Where a process's memory happens to lie moves all of its rounds alike, so each shape gets several pairs of processes.
LAUNCHES = 6
ROUNDS = 4
LEAST_CHANGE = 1.02


@dataclass(frozen=True)
class Comparison:
    speedups: Sequence[float]  # the committed time over the changed one, for each launch
    seconds: float = 0

    @property
    def speedup(self) -> float:
        return statistics.median(self.speedups)

    @property
    def outcome(self) -> str:
        """By chance, all six launches fall on a given side once in 64 times."""
        if min(self.speedups) > 1 and self.speedup >= LEAST_CHANGE:
            return "faster"
        return "slower" if max(self.speedups) < 1 and self.speedup <= 1 / LEAST_CHANGE else "same"


def verdict(comparisons: Mapping[str, Comparison]) -> tuple[bool, str]:
    faster, slower = (
        [name for name, each in comparisons.items() if each.outcome == way] for way in ("faster", "slower")
    )
    if slower:
        return False, f"DROP: slower at {', '.join(slower)}"
    return (True, f"KEEP: faster at {', '.join(faster)}") if faster else (False, "DROP: no gain beyond the noise")


def ask(program: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([program, *arguments], stdout=subprocess.PIPE, text=True)


def time_once(process: subprocess.Popen[str]) -> float:
    print(file=process.stdin, flush=True)
    if not process.stdout or not (line := process.stdout.readline()):
        raise BenchError("time_kernels stopped")
    return float(line)


def compare(shape: str) -> Comparison:
    def start(program: Path) -> subprocess.Popen[str]:
        return subprocess.Popen([program, "time", shape], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    speedups, times = [], []
    for _ in range(LAUNCHES):
        with start(COMMITTED) as committed, start(CHANGED) as changed:
            _warm_up, *pairs = [(time_once(committed), time_once(changed)) for _ in range(1 + ROUNDS)]
        speedups.append(statistics.median(before / after for before, after in pairs))
        times += [after for _, after in pairs]
    return Comparison(speedups, statistics.median(times))


def choose_shapes() -> list[str]:
    parser = argparse.ArgumentParser(
        prog="bench/kernel", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "parts", nargs="*", metavar="NAME", help="part of a shape's name, such as linear (default: all)"
    )
    parts = parser.parse_args().parts or [""]
    shapes = [shape for shape in ask(CHANGED, "list").stdout.split() if shape in ask(COMMITTED, "list").stdout.split()]
    for part in parts:
        if not any(part in shape for shape in shapes):
            raise BenchError(f"no shape's name has '{part}' in it; they are {', '.join(shapes)}")
    return [shape for shape in shapes if any(part in shape for part in parts)]


def main() -> bool:
    shapes = choose_shapes()
    say("Checking against the reference")
    for arguments in (["odd"], *(["check", shape] for shape in shapes)):
        if (check := ask(CHANGED, *arguments)).returncode != 0:
            print(f"{check.stdout}DROP: it fails the check '{' '.join(arguments)}'")
            return False

    comparisons, rows = {}, []
    for shape in shapes:
        say(f"Timing {shape}")
        each = comparisons[shape] = compare(shape)
        is_same = ask(CHANGED, "hash", shape).stdout == ask(COMMITTED, "hash", shape).stdout
        speedup = f"{each.speedup:.3f} ({min(each.speedups):.3f} to {max(each.speedups):.3f})"
        rows.append([shape, f"{1000 * each.seconds:.1f}", speedup, each.outcome, "same" if is_same else "changed"])
    print_table(["Shape", "ms", "Speed against committed", "Outcome", "Bytes"], rows)
    keep, sentence = verdict(comparisons)
    print(f"\n{sentence}")
    if keep and any(row[-1] == "changed" for row in rows):
        print("Its results differ from the committed ones, so run bench/accuracy before you commit it.")
    return keep


if __name__ == "__main__":
    run_command(main)
