"""Checks hold measurements against targets. This runs a set of them as a command."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from voxbench import BenchError
from voxbench.command import make_parser, open_program, print_table, say
from voxbench.cores import describe_cores
from voxbench.program import Voxmill


@dataclass(frozen=True)
class Finding:
    subject: str
    measured: str
    target: str
    passed: bool


Check = Callable[[Voxmill, Path], Iterator[Finding]]


def at_most(subject: str, value: float, limit: float, unit: str, decimals: int = 2) -> Finding:
    return Finding(subject, f"{value:.{decimals}f}{unit}", f"at most {limit:g}{unit}", value <= limit)


def run_checks(command: str, summary: str, checks: Mapping[str, Check]) -> bool:
    listing = "".join(f"\n  {name:10}{check.__doc__}" for name, check in checks.items())
    parser = make_parser(command, f"{summary}\n\nchecks:{listing}")
    parser.add_argument("checks", nargs="*", metavar="CHECK", help="the checks to run (default: all)")
    parser.add_argument(
        "--corpus",
        type=Path,
        default=os.environ.get("VOXMILL_CORPUS") or None,
        metavar="FOLDER",
        help="the speech sets, laid out as in docs/performance.md (default: VOXMILL_CORPUS)",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.checks if name not in checks]:
        parser.error(f"there is no check named {unknown[0]!r}; choose from {', '.join(checks)}")
    if not arguments.corpus or not arguments.corpus.is_dir():
        parser.error("--corpus or VOXMILL_CORPUS must name a folder of speech sets")

    voxmill = open_program(arguments.binary)
    voxmill.pull_model()
    findings = []
    for name in arguments.checks or checks:
        say(f"Checking {name}")
        try:
            for finding in checks[name](voxmill, arguments.corpus):
                say(f"{finding.subject}: {finding.measured}")
                findings.append(finding)
        except BenchError as error:
            # The other checks take minutes, so their results are kept.
            say(str(error))
            findings.append(Finding(name, "could not be measured", "", passed=False))

    print(f"{voxmill.version()}; {describe_cores()}\n")
    print_table(
        ["Check", "Measured", "Target", "Result"],
        [[each.subject, each.measured, each.target, "pass" if each.passed else "FAIL"] for each in findings],
    )
    return all(finding.passed for finding in findings)
