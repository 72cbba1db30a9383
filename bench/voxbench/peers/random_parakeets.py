"""Holds voxmill against transformers on small random Parakeets, for the heads and shapes that no download covers."""

import itertools
import json
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers

from voxbench.command import make_parser, open_program, print_table, run_command
from voxbench.peers.raw_tokens import RATE, SECONDS, raw_tokens, write_sound
from voxbench.program import Voxmill

ENCODER = {
    "hidden_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 100,
    "subsampling_conv_channels": 8,
}
PLAIN = {"attention_bias": False, "convolution_bias": False, "scale_input": False, "num_mel_bins": 128}
ODD = {"hidden_size": 66, "num_attention_heads": 3, "conv_kernel_size": 31, "num_hidden_layers": 3, "num_mel_bins": 64}
LARGE = {"hidden_size": 176, "intermediate_size": 1100, "subsampling_conv_channels": 67}


@dataclass(frozen=True)
class Case:
    head: str
    shape: str
    encoder: dict[str, Any] = field(default_factory=dict)
    decoder: dict[str, Any] = field(default_factory=dict)
    dtype: str = "float32"
    shard_size: str = "1GB"
    vocabulary: int = 61


CASES = [
    *(Case(head, "usual") for head in ("CTC", "RNNT", "TDT")),
    *(Case(head, "no biases", PLAIN, dtype="float16") for head in ("CTC", "RNNT", "TDT")),
    Case("CTC", "odd sizes", ODD, dtype="bfloat16", shard_size="100KB"),
    Case("RNNT", "odd sizes", ODD, {"num_decoder_layers": 1, "max_symbols_per_step": 2}, "bfloat16", "100KB"),
    Case("TDT", "odd sizes", ODD, {"num_decoder_layers": 3, "durations": [0, 1, 2]}, "bfloat16", "100KB"),
    *(Case(head, "wide", LARGE, shard_size="1MB", vocabulary=1025) for head in ("CTC", "RNNT")),
]


def random_model(case: Case) -> Any:
    blank = case.vocabulary - 1
    settings: dict[str, Any] = {"pad_token_id": blank}
    if case.head != "CTC":
        settings |= {"blank_token_id": blank, "decoder_hidden_size": 36} | case.decoder
    config = getattr(transformers, f"Parakeet{case.head}Config")(
        vocab_size=case.vocabulary, encoder_config=ENCODER | case.encoder, **settings
    )
    model = getattr(transformers, f"ParakeetFor{case.head}")(config)
    # The library's own start has zero biases and unit norms, which would hide a tensor that is ignored.
    for name, tensor in model.state_dict().items():
        if tensor.dim() > 1:
            tensor.normal_(0, 4 if "embedding" in name else (2 / tensor[0].numel()) ** 0.5)
        elif tensor.is_floating_point():
            tensor.normal_(1 if name.endswith(("weight", "running_var")) else 0, 0.1)
    if case.head != "CTC":
        model.joint.head.bias.data[blank] += 2.5
        model.generation_config.decoder_start_token_id = blank
        model.generation_config.max_new_tokens = 2000
    if case.head == "TDT":
        model.generation_config.suppress_tokens = list(range(case.vocabulary, model.joint.head.out_features))
        # As NeMo does, voxmill moves on after max_symbols_per_step tokens in a row. For TDT, transformers never does.
        model.joint.head.bias.data[case.vocabulary] -= 4
    return model


def write_checkpoint(case: Case, folder: Path) -> None:
    model = random_model(case).to(getattr(torch, case.dtype))
    model.save_pretrained(folder, max_shard_size=case.shard_size)
    transformers.ParakeetFeatureExtractor(feature_size=model.config.encoder_config.num_mel_bins).save_pretrained(folder)
    vocabulary = {f"\u2581{token}": token for token in range(case.vocabulary - 1)}
    tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [])).save(str(folder / "tokenizer.json"))


def expected_tokens(case: Case, folder: Path, samples: Any) -> list[int]:
    model = getattr(transformers, f"ParakeetFor{case.head}").from_pretrained(folder, dtype=torch.float32)
    extractor = transformers.ParakeetFeatureExtractor.from_pretrained(folder)
    output = model.generate(**extractor(samples, sampling_rate=RATE, return_tensors="pt"))
    tokens = (
        (key for key, _ in itertools.groupby(output[0].tolist()))
        if case.head == "CTC"
        else output.sequences[0].tolist()
    )
    return [token for token in tokens if token != case.vocabulary - 1]


def compare(voxmill: Voxmill, case: Case, folder: Path) -> list[str]:
    write_checkpoint(case, folder)
    files = [folder / f"{seconds}.wav" for seconds in SECONDS]
    expected = [expected_tokens(case, folder, write_sound(*pair)) for pair in zip(files, SECONDS, strict=True)]
    found = [raw_tokens(voxmill, folder, file) for file in files]
    tokens = [token for clip in expected for token in clip]
    dtype = json.loads((folder / "config.json").read_text())["dtype"]
    shards = len(list(folder.glob("*.safetensors")))
    passed = found == expected and len(set(tokens)) > 3
    return [case.head, case.shape, dtype, str(shards), str(len(tokens)), "pass" if passed else "FAIL"]


def main() -> bool:
    voxmill = open_program(make_parser("random-parakeets", __doc__).parse_args().binary)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VOXMILL_CACHE"] = str(Path(folder, "cache"))
        rows = [compare(voxmill, case, Path(folder, str(number))) for number, case in enumerate(CASES)]
    print_table(["Head", "Shape", "Weights", "Files", "Tokens", "Same tokens"], rows)
    return all(row[-1] == "pass" for row in rows)


if __name__ == "__main__":
    run_command(main)
