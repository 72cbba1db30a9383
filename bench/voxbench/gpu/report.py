"""Prints a run's results. A step that failed still shows what it had measured."""

from collections.abc import Callable

from voxbench.command import print_table
from voxbench.gpu import Result

DRY_RUN_NOTE = "A DRY RUN: the CPU stood in for a GPU, with small shapes. Its timings mean nothing."
LEFT_OUT_NOTE = (
    "These start from raw samples in clips of up to 24 s. They leave out decoding, long recordings, speakers and\n"
    "writing, which may be slower than the GPU: bench/host measures what this machine's cores can feed it."
)
COSTLIEST_NODES = 12


def best_of(step: Result) -> Result | None:
    return max(step.get("batches", []), key=lambda row: row["speed"], default=None)


def print_checks(step: Result) -> None:
    if "checks" in step:
        print(f"{step['checks']} checks, of which {len(step['failed'])} failed")
    for name, summary in step.get("summaries", {}).items():
        print(f"{name}: {summary}")
    for precision, words in step.get("words", {}).items():
        print(f"Real speech in {precision}: {'the same words as' if words['same'] else 'OTHER WORDS THAN'} the CPU's")
    if (verify := step.get("verify")) and (layers := verify["layers"]):
        print(f"{sum(layer['passed'] for layer in layers)} of {len(layers)} layers pass in {verify['precision']}")
        for measure in ("accumulated", "alone"):
            decibels, name = min((layer[measure], layer["name"]) for layer in layers)
            print(f"The worst, {measure}: {decibels:.1f} dB in {name}")
        for batch in verify["batches"]:
            print(f"In batches of {batch['size']}, {batch['differing']} of {batch['excerpts']} excerpts change")


def print_weights(step: Result) -> None:
    if "seed" in step:
        print(f"The weights are RANDOM: {step['parameters']:,} parameters from seed {step['seed']}, for both engines")
    elif step["status"] == "passed":
        print("The weights are those of the folder that was named, for both engines")


def print_sweep(step: Result) -> None:
    rows = [
        [
            *(str(row[key]) for key in ("batch_size", "replicas")),
            f"{row['speed']:,.0f}",
            f"{row['steps_per_second']:.2f}",
            f"{row['heard']:.1%}",
        ]
        for row in sorted(step.get("batches", []), key=lambda row: row["batch_size"])
    ]
    print_table(["Batch", "Replicas", "Times real time", "Steps a second of audio", "Audio encoded"], rows)
    if missing := step.get("fallbacks", {}).get("missing_epilogues"):
        print(f"cuBLASLt lacked a fused kernel for {missing} products, which ran in two steps")
    print(LEFT_OUT_NOTE)


def print_encoder(step: Result) -> None:
    if "speed" not in step:
        return
    print(f"{step['speed']:,.0f} times real time, with the upload and the features, on one replica")
    if total := sum(step["node_seconds"].values()):
        nodes = sorted(step["node_seconds"].items(), key=lambda node: -node[1])[:COSTLIEST_NODES]
        print_table(["Node", "Share of a pass"], [[name, f"{seconds / total:.1%}"] for name, seconds in nodes])


def print_transformers(step: Result) -> None:
    rows = sorted(step.get("batches", []), key=lambda row: row["batch_size"])
    cells = [[str(row["batch_size"]), str(row["smallest_batch"]), f"{row['speed']:,.0f}"] for row in rows]
    print_table(["Batch", "For the longest clips", "Times real time"], cells)
    for row in step.get("unfit", []):
        print(f"Batches of {row['batch_size']} could not run: {row['error']}")


def describe_agreement(row: Result) -> str:
    return f"{row['differing']} of {row['clips']} clips differ, and {row['shared_tokens']:.1%} of tokens are shared"


def print_tokens(step: Result) -> None:
    for name, counts in step.get("counts", {}).items():
        print(f"{name}: {counts['steps_per_second']:.2f} steps and {counts['tokens_per_second']:.2f} tokens a second")
    for row in step.get("batches", []):
        print(f"Batches of {row['size']} beside batches of 1: {describe_agreement(row)}")
    if row := step.get("beside_transformers"):
        print(f"Beside transformers: {describe_agreement(row)}")


def print_cpu(step: Result) -> None:
    rows = step.get("cores", [])
    print_table(
        ["Cores", "Times real time", "Of linear scaling"],
        [[str(r["cores"]), f"{r['speed']:,.0f}", f"{r['speed'] / r['cores'] / rows[0]['speed']:.0%}"] for r in rows],
    )


PRINTERS: dict[str, Callable[[Result], None]] = {
    "weights": print_weights,
    "sweep": print_sweep,
    "encoder": print_encoder,
    "transformers": print_transformers,
    "tokens": print_tokens,
    "cpu": print_cpu,
}


def describe_speed(row: Result) -> str:
    return f"{row['speed']:,.0f} times real time in batches of {row['batch_size']}"


def print_comparison(steps: Result) -> None:
    ours, theirs = best_of(steps.get("sweep", {})), best_of(steps.get("transformers", {}))
    if not ours:
        return
    weights = "random" if steps["weights"]["are_random"] else "real"
    print(f"voxmill, {ours['precision']}, {weights} weights: {describe_speed(ours)}")
    if theirs:
        print(f"transformers, bfloat16: {describe_speed(theirs)}")
        is_whole = steps["sweep"]["status"] == steps["transformers"]["status"] == "passed"
        print(f"The ratio: {ours['speed'] / theirs['speed']:.2f}{'' if is_whole else ', from an UNFINISHED sweep'}")
        if theirs["batch_size"] == max(row["batch_size"] for row in steps["transformers"]["batches"]):
            print("transformers was fastest at the largest batch that it ran, so a larger one may be faster still")


def print_report(results: Result) -> None:
    print(DRY_RUN_NOTE if results["dry_run"] else f"GPU: {results['gpus'] or 'nvidia-smi names none'}")
    print(f"CPU: {results['cpu']}")
    for name, step in results["steps"].items():
        print(f"\n## {name}: {step['status']} in {step['took_seconds']} s")
        if step["status"] != "skipped":
            PRINTERS.get(name, print_checks)(step)
        if "reason" in step:
            print(step["reason"])

    print("\n## In all")
    print_comparison(results["steps"])
    for status in ("failed", "skipped"):
        names = [name for name, step in results["steps"].items() if step["status"] == status]
        print(f"Steps {status}: {', '.join(names) or 'none'}")
    if results["dry_run"]:
        print(DRY_RUN_NOTE)
