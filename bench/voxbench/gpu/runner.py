"""Runs steps within time budgets, goes on after failures, and writes down results as they come."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Generic, TypeVar

from voxbench import BenchError
from voxbench.command import say
from voxbench.gpu import Result

Context = TypeVar("Context")
Command = Sequence[object]

LINES_IN_A_REASON = 12
MOST_OUTPUT_BYTES = 4 << 20


class Skipped(Exception):
    """The step does not apply. The message says why."""


@dataclass(frozen=True)
class Step(Generic[Context]):
    name: str
    seconds: float  # that are kept for it; it also has what the steps before it left over
    action: Callable[[Context, Result], None]  # fills in its result, and raises if it fails
    needs: tuple[str, ...] = ()  # earlier steps, which need none themselves


@dataclass(frozen=True)
class Ended:
    output: str
    problem: str | None  # none if it ended in time with status 0

    @property
    def rows(self) -> list[Result]:
        """A line that was cut short is left out."""
        lines = self.output.splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("\n")]

    def check(self) -> "Ended":
        if self.problem:
            raise BenchError(self.problem)
        return self


def choose_steps(steps: Sequence[Step[Context]], names: Sequence[str]) -> list[Step[Context]]:
    """Those that are named and what they need, or all if none is named."""
    by_name = {step.name: step for step in steps}
    if unknown := [name for name in names if name not in by_name]:
        raise BenchError(f"there is no step named '{unknown[0]}'; the steps are {', '.join(by_name)}")
    wanted = {*names, *(need for name in names for need in by_name[name].needs)}
    return [step for step in steps if step.name in wanted or not names]


def seconds_for(step: Step[Context], later: Sequence[Step[Context]], left: float, stretch: float) -> float:
    """One that others need may take half of the later steps' time, and those then share what is left."""
    kept = sum(other.seconds for other in later)
    is_needed = any(step.name in other.needs for other in later)
    return max(left - stretch * kept / (2 if is_needed else 1), left * step.seconds / (step.seconds + kept))


class Runner:
    def __init__(self, folder: Path, facts: Result) -> None:
        self.results: Result = {**facts, "steps": {}}
        self._folder = folder
        self._deadline = 0.0
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "log.txt").write_text("")
        except OSError as error:
            raise BenchError(f"{folder}: {error.strerror}") from error

    def run(self, steps: Sequence[Step[Context]], context: Context, seconds: float, stretch: float = 1) -> bool:
        """All within `seconds`, with each budget multiplied by `stretch`. Returns whether none failed."""
        end = time.monotonic() + seconds
        for number, step in enumerate(steps):
            start = time.monotonic()
            self._deadline = start + seconds_for(step, steps[number + 1 :], end - start, stretch)
            say(f"{step.name}, within {self._deadline - start:.0f} s")
            result: Result = {"status": "unfinished"}
            self.results["steps"][step.name] = result
            self._save()
            result.update(self._attempt(step, context, result), took_seconds=round(time.monotonic() - start, 1))
            self._save()
            say(f"{step.name}: {result['status']} in {result['took_seconds']} s. {result.get('reason', '')}")
        return all(result["status"] != "failed" for result in self.results["steps"].values())

    def call(self, *command: object) -> Ended:
        return self.call_together([command])[0]

    def call_together(self, commands: Sequence[Command]) -> list[Ended]:
        """They are stopped at the step's deadline, and what they had printed by then is kept."""
        with contextlib.ExitStack() as stack:
            started = []
            for command in commands:
                words = [str(word) for word in command]
                output, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
                try:
                    process = subprocess.Popen(
                        words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, process_group=0
                    )
                except OSError as error:
                    raise BenchError(f"{words[0]}: {error.strerror}") from error
                # In reverse order, so that the log is written however the step ends.
                stack.callback(self._log_call, words, output, errors)
                stack.callback(stop_group, process)
                started.append((Path(words[0]).name, process, output, errors))
            return [self._wait(*one) for one in started]

    def _wait(self, name: str, process: subprocess.Popen[bytes], output: IO[bytes], errors: IO[bytes]) -> Ended:
        try:
            status = process.wait(max(0, self._deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            stop_group(process)
            return Ended(text_of(output), f"{name} ran out of time")
        if status == 0:
            return Ended(text_of(output), None)
        last_lines = (text_of(errors) or text_of(output)).splitlines()[-LINES_IN_A_REASON:]
        return Ended(text_of(output), "\n".join([f"{name} ended with status {status}:", *last_lines]))

    def _attempt(self, step: Step[Context], context: Context, result: Result) -> Result:
        if missing := [name for name in step.needs if self.results["steps"][name]["status"] != "passed"]:
            return {"status": "skipped", "reason": f"it needs {' and '.join(missing)}"}
        try:
            step.action(context, result)
        except Skipped as reason:
            return {"status": "skipped", "reason": str(reason)}
        except BenchError as error:
            return {"status": "failed", "reason": str(error)}
        except Exception as error:  # a fault in one step must not cost the others their time on the GPU
            self._log(traceback.format_exc())
            return {"status": "failed", "reason": repr(error)}
        return {"status": "passed"}

    def _log_call(self, words: list[str], output: IO[bytes], errors: IO[bytes]) -> None:
        self._log(f"$ {shlex.join(words)}\n{text_of(errors)}{text_of(output)}\n")

    def _log(self, text: str) -> None:
        with (self._folder / "log.txt").open("a", encoding="utf-8") as log:
            log.write(text)

    def _save(self) -> None:
        partial = self._folder / "results.part"
        partial.write_text(json.dumps(self.results, indent=1))
        partial.replace(self._folder / "results.json")


def text_of(file: IO[bytes]) -> str:
    return os.pread(file.fileno(), MOST_OUTPUT_BYTES, 0).decode(errors="replace")


def stop_group(process: subprocess.Popen[bytes]) -> None:
    """With its children, such as a build's compilers, which would disturb the next timing."""
    # Ninja's children have groups of their own, so it must get a signal that it can pass on.
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(2)
