"""Stores a sample of every layer's activations for the tests' tiny checkpoints. tests/lab holds voxmill to them."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from voxbench.activations import bert, parakeet, whisper
from voxbench.activations.trace import Layers, first_rows

VALUES_PER_LAYER = 48
STRIDE = 7919  # a prime, so that the values fall in all rows and columns
FIRST_TRY_ROWS = 12  # random weights give improbable text, so voxmill goes on to sample further tries
BERT_TEXT = "Annie\u2019s  dog, \u00e9 Rex\u4e2d c\u00adat."  # the test has the same
CLASSES = {"ctc": "ParakeetForCTC", "rnnt": "ParakeetForRNNT", "tdt": "ParakeetForTDT"}


def noise() -> Tensor:
    """1.5 s at four levels. The test makes the same."""
    state, samples = 1, []
    for at in range(24000):
        state = state * 48271 % 2147483647
        samples.append((state % 2001 - 1000) / 2 ** (10 + 3 * (at // 3000 % 4)))
    return torch.tensor(samples)


def settings_in(path: Path) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads(path.read_text())
    return settings


def parakeet_layers(folder: Path, head: str) -> Layers:
    model = getattr(transformers, CLASSES[head]).from_pretrained(folder, dtype=torch.float32)
    if head != "ctc":
        model.generation_config.decoder_start_token_id = model.config.blank_token_id
    features = settings_in(folder / "processor_config.json")["feature_extractor"]
    return parakeet.activations(model, transformers.ParakeetFeatureExtractor(**features), noise())


def whisper_layers(folder: Path) -> Layers:
    """The checkpoint names its special tokens only in the tokenizer, and transformers wants them in the settings."""
    tokens = {each["content"]: each["id"] for each in settings_in(folder / "tokenizer.json")["added_tokens"]}
    ends = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), tokens["<|endoftext|>"])
    ends["decoder_start_token_id"] = tokens["<|startoftranscript|>"]
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder, dtype=torch.float32, **ends)
    settings = settings_in(folder / "generation_config.json") | ends
    settings["suppress_tokens"] += [token for token in tokens.values() if token != ends["eos_token_id"]]
    model.generation_config = transformers.GenerationConfig(
        **settings,
        lang_to_id={"<|de|>": tokens["<|de|>"]},
        task_to_id={"transcribe": tokens["<|transcribe|>"]},
        no_timestamps_token_id=tokens["<|notimestamps|>"],
    )
    extractor = transformers.WhisperFeatureExtractor(**settings_in(folder / "preprocessor_config.json"))
    layers, _ = whisper.activations(model, extractor, noise(), "de")
    encoded = {name for name in layers if name.startswith(("features.", "model.encoder.")) or ".kv_proj" in name}
    return layers | first_rows({name: layers[name] for name in layers.keys() - encoded}, FIRST_TRY_ROWS)


def bert_layers(folder: Path) -> Layers:
    model = transformers.BertForTokenClassification.from_pretrained(folder, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return bert.activations(model, tokenizer(BERT_TEXT, return_tensors="pt")["input_ids"])


def line_of(name: str, rows: Tensor) -> str:
    values = [rows.flatten()[at * STRIDE % rows.numel()].item() for at in range(VALUES_PER_LAYER)]
    return f"{name} {len(rows)} {rows.shape[1]} " + " ".join(f"{value:.7g}" for value in values)


def main() -> None:
    maker, output = sys.argv[1], Path(sys.argv[2])
    torch.set_grad_enabled(False)
    others = {"whisper": whisper_layers, "bert": bert_layers}
    for kind in (*CLASSES, *others):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([maker, folder, kind], check=True)
            layers = others[kind](Path(folder)) if kind in others else parakeet_layers(Path(folder), kind)
        heading = f"From transformers {transformers.__version__}: a layer, its rows, its columns and some of its values"
        lines = [heading, *(line_of(name, layers[name]) for name in sorted(layers))]
        (output / f"{kind}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
