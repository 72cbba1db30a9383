"""Transcribes the first 30 s of a recording with transformers in float32, and writes every layer's activations.

Check voxmill's reference against them with: voxmill verify INPUT -m MODEL --against FILE
"""

import argparse
from pathlib import Path

import av
import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import save_file

from voxbench import BenchError
from voxbench.activations import parakeet, whisper
from voxbench.command import run_command, say
from voxbench.peers.recognizer import SAMPLE_RATE, read_audio
from voxbench.program import DEFAULT_MODEL

MOST_SAMPLES = 30 * SAMPLE_RATE
FEWEST_SAMPLES = SAMPLE_RATE // 10
CLASSES = {
    "parakeet_ctc": "ParakeetForCTC",
    "parakeet_rnnt": "ParakeetForRNNT",
    "parakeet_tdt": "ParakeetForTDT",
    "whisper": "WhisperForConditionalGeneration",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/dump-activations", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("input", type=Path, metavar="INPUT", help="an audio or video file")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="the file to write")
    parser.add_argument("-m", "--model", default=DEFAULT_MODEL, help="Hub NAME or NAME@REVISION, or checkpoint folder")
    parser.add_argument("-l", "--language", metavar="CODE", help="for Whisper, such as en (default: detect it)")
    return parser.parse_args()


def first_samples(path: Path) -> torch.Tensor:
    try:
        samples = read_audio(path)[0, :MOST_SAMPLES]
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise BenchError(f"{path}: no audio can be read from it: {error}") from error
    if len(samples) < FEWEST_SAMPLES:
        raise BenchError(f"{path}: it is too short; give a few seconds of speech")
    return torch.tensor(samples)


def main() -> bool:
    arguments = parse_arguments()
    samples = first_samples(arguments.input)
    name, _, revision = (arguments.model, "", "") if Path(arguments.model).is_dir() else arguments.model.partition("@")
    source = {"pretrained_model_name_or_path": name, "revision": revision or "main"}
    try:
        config = transformers.AutoConfig.from_pretrained(**source)
        if config.model_type not in CLASSES:
            raise BenchError(f"{arguments.model}: voxmill has no model of the type {config.model_type}")
        model = getattr(transformers, CLASSES[config.model_type]).from_pretrained(**source, dtype=torch.float32)
        extractor = transformers.AutoFeatureExtractor.from_pretrained(**source)
    except (OSError, ValueError) as error:
        raise BenchError(f"{arguments.model}: transformers cannot load it: {error}") from error

    torch.set_grad_enabled(False)
    if config.model_type == "whisper":
        layers, language = whisper.activations(model, extractor, samples, arguments.language)
    else:
        layers, language = parakeet.activations(model, extractor, samples), ""
    # The format wants each tensor whole and in memory of its own.
    tensors = {layer: rows.float().contiguous().clone() for layer, rows in layers.items()}
    try:
        save_file(tensors | {"samples": samples}, arguments.output, {"language": language})
    except SafetensorError as error:
        raise BenchError(f"{arguments.output}: {error}") from error
    say(f"Wrote {len(layers)} layers for {len(samples) / SAMPLE_RATE:.1f} s to {arguments.output}")
    return True


run_command(main)
