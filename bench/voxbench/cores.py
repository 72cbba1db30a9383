"""The cores that a measurement runs on. Child processes inherit them."""

import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from voxbench import BenchError


def core_count() -> int:
    return len(os.sched_getaffinity(0))


@contextmanager
def only_cores(count: int) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    if count > len(allowed):
        raise BenchError(f"this needs {count} cores, and the process may use {len(allowed)}")
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def has_vnni() -> bool:
    return "_vnni" in Path("/proc/cpuinfo").read_text()


def describe_cores() -> str:
    name = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{core_count()} of {os.cpu_count()} cores, {name[1] if name else platform.machine()}"
