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


def at_least(subject: str, value: float, limit: float, unit: str, decimals: int = 2) -> Finding:
    return Finding(subject, f"{value:.{decimals}f}{unit}", f"at least {limit:g}{unit}", value >= limit)


def selects(word: str, name: str) -> bool:
    """A check is named in full, or with its group by what comes before a hyphen."""
    return f"{name}-".startswith(f"{word}-")


def run_checks(
    command: str, summary: str, default_model: Mapping[str, Check], other_models: Mapping[str, Check] | None = None
) -> bool:
    """The checks of other models fetch what they use."""
    checks = {**default_model, **(other_models or {})}
    width = max(map(len, checks)) + 2
    listing = "".join(f"\n  {name:{width}}{check.__doc__}" for name, check in checks.items())
    parser = make_parser(command, f"{summary}\n\nchecks:{listing}")
    parser.add_argument(
        "checks", nargs="*", metavar="CHECK", help="a name, or its start up to a hyphen for a group (default: all)"
    )
    parser.add_argument(
        "--corpus",
        type=Path,
        default=os.environ.get("VOXMILL_CORPUS") or None,
        metavar="FOLDER",
        help="the speech sets, laid out as in bench/README.md (default: VOXMILL_CORPUS)",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := [word for word in arguments.checks if not any(selects(word, name) for name in checks)]:
        parser.error(f"there is no check named {unknown[0]!r}; choose from {', '.join(checks)}")
    if not arguments.corpus or not arguments.corpus.is_dir():
        parser.error("--corpus or VOXMILL_CORPUS must name a folder of speech sets")

    voxmill = open_program(arguments.binary)
    chosen = dict.fromkeys(name for word in arguments.checks or checks for name in checks if selects(word, name))
    if any(name in default_model for name in chosen):
        voxmill.pull_model()
    findings = []
    for name in chosen:
        say(f"Checking {name}")
        try:
            for finding in checks[name](voxmill, arguments.corpus):
                say(f"{finding.subject}: {finding.measured}")
                findings.append((name, finding))
        except BenchError as error:
            # The other checks take minutes, so their results are kept.
            say(str(error))
            findings.append((name, Finding("", "could not be measured", "", passed=False)))

    print(f"{voxmill.version()}; {describe_cores()}\n")
    print_table(
        ["Check", "Subject", "Measured", "Target", "Result"],
        [[name, it.subject, it.measured, it.target, "pass" if it.passed else "FAIL"] for name, it in findings],
    )
    return all(finding.passed for _, finding in findings)
