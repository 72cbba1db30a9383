"""Parakeet's log-mel features in PyTorch, on the model's device.

ParakeetFeatureExtractor needs librosa, which a GPU machine may lack, and its padding would slow transformers.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers.audio_utils import mel_filter_bank

from voxbench.gpu import RATE


def read_clips_by_length(paths: list[str]) -> list[dict[int, Any]]:
    """A group for each length, whose clips make a batch with no padding. A clip's key is its place in `paths`."""
    groups: dict[int, dict[int, Any]] = {}
    for number, path in enumerate(paths):
        samples = torch.from_numpy(np.fromfile(path, np.float32))
        groups.setdefault(len(samples), {})[number] = samples
    return list(groups.values())


class Features:
    def __init__(self, checkpoint: Path, device: str) -> None:
        if (file := checkpoint / "processor_config.json").exists():
            settings = json.loads(file.read_text())["feature_extractor"]
        else:
            settings = json.loads((checkpoint / "preprocessor_config.json").read_text())
        self._fft_size, self._hop = settings["n_fft"], settings["hop_length"]
        self._preemphasis = settings["preemphasis"]
        self._window = torch.hann_window(settings["win_length"], periodic=False, device=device)
        bins = self._fft_size // 2 + 1
        filters = mel_filter_bank(bins, settings["feature_size"], 0, RATE / 2, RATE, "slaney", "slaney")
        self._filters = torch.from_numpy(filters).float().to(device)

    def __call__(self, samples: Any) -> Any:
        """From [clips, samples] to [clips, frames, bins]."""
        emphasised = torch.cat([samples[:, :1], samples[:, 1:] - self._preemphasis * samples[:, :-1]], dim=1)
        spectra = torch.stft(
            emphasised,
            self._fft_size,
            self._hop,
            len(self._window),
            self._window,
            pad_mode="constant",
            return_complex=True,
        )
        # The extractor masks the last frame.
        powers = torch.view_as_real(spectra[:, :, :-1]).square().sum(-1).transpose(1, 2)
        mels = torch.log(powers @ self._filters + 2**-24)
        return (mels - mels.mean(1, keepdim=True)) / (mels.std(1, keepdim=True) + 1e-5)
