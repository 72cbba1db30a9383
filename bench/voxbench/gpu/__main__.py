"""Checks and times the CUDA back end on a GPU machine with no network, in under ten minutes.

  bench/gpu pack      on a machine with a network: makes .core-headers and .gpu-bundle
  bench/gpu run       on the GPU machine, in a copy of the tree with those two folders
  bench/gpu dry-run   with no GPU or toolkit: makes such a copy, and runs `run --stand-in` in it

The GPU machine needs nvcc, CMake, Ninja, g++, compute-sanitizer, and a python3 with PyTorch and transformers.
PYTHON names another interpreter, and then no Python package is installed on any machine.
"""

import argparse
import os
import signal
import sys
from pathlib import Path

from voxbench import BenchError
from voxbench.command import run_command
from voxbench.gpu import REPOSITORY, bundle, checks, preparation, timings
from voxbench.gpu.plan import DRY_RUN, ON_GPU
from voxbench.gpu.report import print_report
from voxbench.gpu.rig import Rig
from voxbench.gpu.runner import Runner, Step, choose_steps

# They run one at a time, so nothing competes with a timing. The budgets add up to less than ten minutes.
STEPS: list[Step[Rig]] = [
    Step("build", 100, preparation.build),
    Step("ops", 20, checks.ops, ("build",)),
    Step("whisper", 35, checks.whisper, ("build",)),
    Step("weights", 60, preparation.weights),
    Step("verify", 65, checks.default_model, ("build", "weights")),
    Step("sweep", 70, timings.sweep, ("build", "weights")),
    Step("encoder", 15, timings.encoder, ("build", "weights")),
    Step("transformers", 60, timings.transformers, ("weights",)),
    Step("tokens", 20, checks.tokens, ("build", "weights")),
    Step("sanitizer", 70, checks.sanitizer, ("build",)),
    Step("cpu", 55, timings.cpu_scaling, ("build", "weights")),
]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bench/gpu", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    pack = commands.add_parser("pack")
    pack.add_argument("clips", nargs="*", type=Path, help="short recordings of speech (default: two of VOXMILL_CORPUS)")
    pack.add_argument("--core", type=Path, metavar="FILE", help="a voxmill-core to use, so that none is built")

    run = commands.add_parser("run", aliases=["dry-run"])
    budgets = ", ".join(f"{step.name} ({step.seconds} s)" for step in STEPS)
    run.add_argument("steps", nargs="*", metavar="STEP", help=f"only these, and what they need: {budgets}")
    run.add_argument("--stand-in", action="store_true", help="a dry run on the CPU, with small shapes")
    run.add_argument("--weights", type=Path, metavar="FOLDER", help="a Parakeet TDT checkpoint (default: random)")
    run.add_argument("--precision", choices=checks.PRECISIONS, default=checks.PRECISIONS[0], help="of our timings")
    run.add_argument("--replicas", type=int, metavar="N", help="for the sweep (default: the engine's)")
    run.add_argument("--minutes", type=float, help="for the whole run, which stretches or shrinks every budget")
    run.add_argument("--out", type=Path, metavar="FOLDER", help="for the results (default: $OUT, or in build-gpu)")
    return parser


def run(arguments: argparse.Namespace) -> bool:
    plan = DRY_RUN if arguments.stand_in else ON_GPU
    steps = choose_steps(STEPS, arguments.steps)
    bundle.require()
    if arguments.weights and not (arguments.weights / "config.json").is_file():
        raise BenchError(f"{arguments.weights} is not a checkpoint folder: it has no config.json")
    if arguments.minutes is not None and not arguments.minutes > 0:
        raise BenchError("--minutes must be more than 0")

    out = arguments.out or Path(os.environ.get("OUT") or REPOSITORY / plan.build_folder / "results")
    budgeted = sum(step.seconds for step in STEPS)
    seconds = 60 * arguments.minutes if arguments.minutes else budgeted * plan.patience
    runner = Runner(out, {"dry_run": plan.is_dry_run, **preparation.describe_machine()})
    with Rig(runner, plan, arguments.weights, arguments.precision, arguments.replicas) as rig:
        passed = runner.run(steps, rig, seconds, seconds / budgeted)
    print_report(runner.results)
    print(f"\nThe figures are in {out}/results.json, and the programs' output in {out}/log.txt")
    return passed


def main() -> bool:
    arguments = make_parser().parse_args()
    if arguments.command == "pack":
        bundle.pack(arguments.clips, arguments.core or REPOSITORY / "build/voxmill-core")
        return True
    # An exception, unlike the signal's default, ends the step's processes too.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return run(arguments)


if __name__ == "__main__":
    run_command(main)
