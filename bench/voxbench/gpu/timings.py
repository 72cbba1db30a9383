"""The steps that measure speed. Every clock starts with raw samples in host memory, after a warm-up."""

from collections.abc import Iterable

from voxbench import BenchError
from voxbench.cores import core_count, only_cores
from voxbench.gpu import RATE, Result
from voxbench.gpu.rig import Rig

CPU_BATCH_SIZE = 8


def listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def with_speed(row: Result) -> Result:
    """Seconds of audio for each second of wall time."""
    return {**row, "speed": row["audio_seconds"] / row["seconds"]}


def with_work(row: Result) -> Result:
    """The engine hears a stretch again where speech gave no words, so it may encode more than the audio."""
    rows, seconds = row["graph_rows"], row["audio_seconds"]
    return {**with_speed(row), "steps_per_second": rows["joint"] / seconds, "heard": rows["encoder"] / RATE / seconds}


def sweep(rig: Rig, result: Result) -> None:
    plan = rig.plan
    flags = ["--batch-sizes", listed(plan.batch_sizes), "--seconds", plan.timed_seconds, "--fills", plan.fills]
    if rig.replicas is not None:
        flags += ["--replicas", rig.replicas]
    ended = rig.core("sweep", rig.default_model(), *rig.clips, *flags)
    result["batches"] = [with_work(row) for row in ended.rows]
    ended.check()
    result["fallbacks"] = ended.rows[-1]["fallbacks"]
    if result["fallbacks"]["failed_captures"]:
        raise BenchError("some graphs could not be captured, so these are not the engine's real speeds")


def encoder(rig: Rig, result: Result) -> None:
    flags = ("--seconds", rig.plan.timed_seconds, "--fills", rig.plan.fills)
    result.update(with_speed(rig.core("encoder", rig.default_model(), *rig.clips, *flags).check().rows[0]))


def transformers(rig: Rig, result: Result) -> None:
    plan = rig.plan
    ended = rig.python(
        "peer", rig.checkpoint, plan.torch_device, listed(plan.peer_batch_sizes), plan.timed_seconds, *rig.clips
    )
    if ended.rows:
        rig.peer_search, *batches = ended.rows
        result["versions"] = rig.peer_search["versions"]
        result["batches"] = [with_speed(row) for row in batches if "seconds" in row]
        result["unfit"] = [row for row in batches if "error" in row]
    ended.check()
    if not result["batches"]:
        raise BenchError(f"no batch size could run: {result['unfit']}")


def cpu_scaling(rig: Rig, result: Result) -> None:
    model = rig.compiled(rig.checkpoint, "int8", "cpu")
    # Two short clips, and two small batches for each core, are all that there is time for.
    flags = ("--batch-sizes", CPU_BATCH_SIZE, "--seconds", rig.plan.timed_seconds, "--fills", 2)
    most = core_count()
    for cores in sorted({most, *(2**power for power in range(most.bit_length()))}):
        with only_cores(cores):
            row = rig.core("sweep", model, *rig.clips[:2], *flags, device="cpu").check().rows[0]
        result.setdefault("cores", []).append({"cores": cores, **with_work(row)})
