"""The steps that say whether the GPU's results are right."""

import re
from collections.abc import Sequence
from pathlib import Path

from voxbench import BenchError
from voxbench.gpu import RATE, STEPS_PER_SECOND, TOKENS_PER_SECOND, Result, bundle
from voxbench.gpu.preparation import SAMPLE_BYTES
from voxbench.gpu.rig import Rig
from voxbench.gpu.runner import Skipped
from voxbench.tokens import Tokens, agreement

PRECISIONS = ("bfloat16", "float16", "float32")

# Only memcheck looks into cuBLASLt's kernels too, which it needs to find a buffer of ours that is too small.
OUR_KERNELS = ("--kernel-name", "kns=voxmill")
SANITIZERS = {"memcheck": (), "racecheck": OUR_KERNELS, "synccheck": OUR_KERNELS}

# Random weights have many near-ties, and one that falls the other way changes the next few tokens too.
# Engines with other weights or features would share almost none.
LEAST_SHARED_TOKENS = 0.5
MOST_GARBLED = 0.02  # of the clips, so that a fault in the last rows of a pass shows too
COUNT_TOLERANCE = 0.15


def fail_on(problems: Sequence[str | None]) -> None:
    if any(problems):
        raise BenchError("\n".join(filter(None, problems)))


def ops(rig: Rig, result: Result) -> None:
    # A process each, because a GPU that has faulted is of no more use to its process.
    commands = [(rig.program, "--check-ops", "--device", "cuda", "--precision", name) for name in PRECISIONS]
    ends = rig.runner.call_together(commands)
    lines = [line for ended in ends for line in ended.output.splitlines()]
    result.update(checks=len(lines), failed=[line for line in lines if not line.endswith(" pass")])
    fail_on([*result["failed"], *(ended.problem for ended in ends if "FAIL" not in ended.output)])


def sanitizer(rig: Rig, result: Result) -> None:
    if rig.plan.is_dry_run:
        raise Skipped("compute-sanitizer was not run: it needs a GPU")
    runs = [(tool, precision) for tool in SANITIZERS for precision in PRECISIONS]
    checked = (rig.program, "--check-ops", "--device", "cuda", "--precision")
    sanitized = ("compute-sanitizer", "--error-exitcode", 99, "--print-limit", 10, "--tool")
    ends = rig.runner.call_together([(*sanitized, tool, *SANITIZERS[tool], *checked, name) for tool, name in runs])
    if all("Device not supported" in ended.output for ended in ends):
        raise Skipped("compute-sanitizer does not support this GPU, or the sandbox around it")
    problems = []
    for (tool, precision), ended in zip(runs, ends, strict=True):
        summary = re.search(r"[A-Z]+ SUMMARY: .*", ended.output)
        result.setdefault("summaries", {})[f"{tool}, {precision}"] = summary[0] if summary else "none"
        problems.append(ended.problem and f"{tool} in {precision}: {ended.problem}")
    fail_on(problems)


def whisper(rig: Rig, result: Result) -> None:
    bundle.unpack_whisper(checkpoint := rig.scratch / "whisper-tiny")
    # Each window is padded to 30 s, and verify encodes 17 of them, which is too much for the stand-in.
    if rig.plan.is_dry_run:
        return fail_on([compare_words(rig, checkpoint, rig.precision, dict([*bundle.cpu_words().items()][:1]), result)])
    problems = [compare_words(rig, checkpoint, name, bundle.cpu_words(), result) for name in PRECISIONS]
    fail_on([*problems, verify(rig, checkpoint, next(iter(bundle.cpu_words())), result)])


def default_model(rig: Rig, result: Result) -> None:
    clips = list(bundle.cpu_words())
    beginning = rig.scratch / "beginning.f32"
    beginning.write_bytes(clips[0].read_bytes()[: int(rig.plan.verified_seconds * RATE) * SAMPLE_BYTES])
    problems = [verify(rig, rig.checkpoint, beginning, result)]
    if rig.has_real_weights:
        texts = rig.core(rig.compiled(rig.checkpoint, "int8", "cpu"), *clips, device="cpu").check().output.splitlines()
        problems.append(compare_words(rig, rig.checkpoint, rig.precision, dict(zip(clips, texts, strict=True)), result))
    fail_on(problems)


def verify(rig: Rig, checkpoint: Path, clip: Path, result: Result) -> str | None:
    ended = rig.core("verify", rig.compiled(checkpoint, rig.precision), checkpoint, clip)
    if not ended.rows:
        return ended.problem
    result["verify"] = ended.rows[0]
    return "\n".join(result["verify"]["failures"]) or ended.problem


def compare_words(rig: Rig, checkpoint: Path, precision: str, expected: dict[Path, str], result: Result) -> str | None:
    """Letter case and punctuation may differ, because fewer bits may move a comma."""
    ended = rig.core(rig.compiled(checkpoint, precision), *expected)
    found = ended.output.splitlines()
    same = [words_in(text) for text in found] == [words_in(text) for text in expected.values()]
    result.setdefault("words", {})[precision] = {"same": same, "cpu": list(expected.values()), "gpu": found}
    return ended.problem or (None if same else f"the words in {precision} are not the CPU's: {found}")


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def tokens(rig: Rig, result: Result) -> None:
    """A few may change with the batch size, since cuBLASLt orders its sums by a product's shape."""
    sizes = ",".join(map(str, sorted({1, *rig.plan.batch_sizes})))
    ended = rig.core("tokens", rig.default_model(), *rig.clips, "--batch-sizes", sizes, "--runs", 3)
    if not ended.rows:
        return fail_on([ended.problem])
    alone, *batches = ended.rows
    result["batches"] = [{"size": row["batch_size"], **agreement(alone["tokens"], row["tokens"])} for row in batches]
    counts = result["counts"] = {"voxmill": counts_of(alone["tokens"], alone["graph_rows"]["joint"], alone)}
    problems = [ended.problem]
    problems += [
        f"batches of {batch['size']} give other tokens than batches of 1"
        for batch in result["batches"]
        if batch["shared_tokens"] < LEAST_SHARED_TOKENS or batch["garbled"] > MOST_GARBLED * batch["clips"]
    ]

    if rig.peer_search:
        peer = rig.peer_search
        counts["transformers"] = counts_of(peer["tokens"], peer["steps"], peer)
        result["beside_transformers"] = agreement(alone["tokens"], peer["tokens"])
        if result["beside_transformers"]["shared_tokens"] < LEAST_SHARED_TOKENS:
            problems.append("the engines share too few tokens to have run the same model")
    if not rig.has_real_weights:
        problems += [f"{name} is far from the intended counts: {own}" for name, own in counts.items() if is_off(own)]
    fail_on(problems)


def counts_of(clips: Tokens, steps: int, row: Result) -> Result:
    seconds = row["audio_seconds"]
    return {"steps_per_second": steps / seconds, "tokens_per_second": sum(map(len, clips)) / seconds}


def is_off(counts: Result) -> bool:
    ratios = counts["steps_per_second"] / STEPS_PER_SECOND, counts["tokens_per_second"] / TOKENS_PER_SECOND
    return any(abs(ratio - 1) > COUNT_TOLERANCE for ratio in ratios)
