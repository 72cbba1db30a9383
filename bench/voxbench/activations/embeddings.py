"""Holds voxmill's speaker embeddings against CAM++ in PyTorch, with Kaldi's features."""

import argparse
import json
import runpy
import subprocess
import tempfile
from pathlib import Path

import kaldi_native_fbank
import numpy as np
import torch
from numpy.typing import NDArray

from voxbench.command import print_table, run_command
from voxbench.montage import samples_of

Floats = NDArray[np.float32]

LENGTHS = (32240, 24000, 16000, 6400)
LEAST_COSINE = {"float32": 0.9999, "int8": 0.95}


def features_of(samples: Floats) -> torch.Tensor:
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(16000, samples.tolist())
    frames = torch.tensor(np.array([bank.get_frame(number) for number in range(bank.num_frames_ready)]))
    return (frames - frames.mean(0))[None]


def reference_network(definition: Path, folder: Path) -> torch.nn.Module:
    network = runpy.run_path(str(definition))["CAMPPlus"](feat_dim=80, embedding_size=192)
    network.load_state_dict(torch.load(next(folder.glob("*.pt")), weights_only=True))
    # This copy of the definition ends in a ReLU, which the maker's lacks.
    network.xvector.dense.nonlinear.relu = torch.nn.Identity()
    return network.eval()


def pieces_of(path: Path) -> list[Floats]:
    """The loudest of each length, so that it is speech."""
    samples = np.frombuffer(samples_of(path), np.int16).astype(np.float32) / 32768
    return [max(np.split(samples, range(size, len(samples), size)), key=lambda part: part @ part) for size in LENGTHS]


def main() -> bool:
    parser = argparse.ArgumentParser(prog="bench/embeddings", usage="%(prog)s AUDIO...", description=__doc__)
    for name in ("core", "weights", "definition"):
        parser.add_argument(name, type=Path, help=argparse.SUPPRESS)
    parser.add_argument("audio", type=Path, nargs="+", help="recordings of a few seconds or more")
    arguments = parser.parse_args()

    pieces = [piece for path in arguments.audio for piece in pieces_of(path)]
    network = reference_network(arguments.definition, arguments.weights)
    with torch.no_grad():
        expected = torch.cat([network(features_of(piece)) for piece in pieces])
    cosines = {}
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.f32") for number in range(len(pieces))]
        for piece, file in zip(pieces, files, strict=True):
            piece.tofile(file)
        for precision in LEAST_COSINE:
            command = [arguments.core, "embeddings", arguments.weights, *files, "--precision", precision]
            found = torch.tensor([json.loads(line) for line in subprocess.check_output(command).splitlines()])
            cosines[precision] = torch.cosine_similarity(found.double(), expected.double())
    print_table(
        ["Precision", "Pieces", "Mean cosine", "Least", "Target"],
        [
            [name, str(len(each)), f"{each.mean():.7f}", f"{each.min():.7f}", f"{LEAST_COSINE[name]}"]
            for name, each in cosines.items()
        ],
    )
    return all(each.min() >= LEAST_COSINE[name] for name, each in cosines.items())


if __name__ == "__main__":
    run_command(main)
