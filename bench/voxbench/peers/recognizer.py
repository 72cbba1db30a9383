"""Parakeet around a peer's graphs: audio, log-mel features and the greedy search."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import av
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from voxbench.peers import GRAPHS
from voxbench.peers.engines import PEERS

SAMPLE_RATE = 16000

Floats: TypeAlias = NDArray[np.float32]


def read_audio(path: Path, channels_apart: bool = False) -> Floats:
    """A row for each channel."""
    resampler = av.AudioResampler(format="fltp", layout=None if channels_apart else "mono", rate=SAMPLE_RATE)
    with av.open(str(path)) as container:
        # None flushes the resampler.
        frames = [out for frame in (*container.decode(audio=0), None) for out in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray() for frame in frames], axis=1)


class Recognizer:
    def __init__(self, peer: str, folder: Path, threads: int) -> None:
        self.encoder, self.predictor, self.joint = (PEERS[peer].open(folder / graph, threads) for graph in GRAPHS)
        self.tokenizer = Tokenizer.from_file(str(folder / "tables/tokenizer.json"))
        self.mel_filters = np.load(folder / "tables/mel.npy")
        self.settings = json.loads((folder / "tables/settings.json").read_text())
        margin = (self.settings["fft_size"] - self.settings["window_size"]) // 2
        self.window = np.pad(np.hanning(self.settings["window_size"]), margin).astype(np.float32)

    def transcribe(self, clips: Sequence[Floats]) -> list[str]:
        encoded = [self.encoder(self.features(samples))[0] for samples in clips]
        return [self.tokenizer.decode(tokens) for tokens in self.search(encoded)]

    def features(self, samples: Floats) -> Floats:
        size, hop = self.settings["fft_size"], self.settings["hop"]
        emphasised = np.append(samples[:1], samples[1:] - self.settings["preemphasis"] * samples[:-1])
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(emphasised, size // 2), size)[::hop]
        spectrum = np.fft.rfft(frames[: len(samples) // hop] * self.window)
        log_mel = np.log((spectrum.real**2 + spectrum.imag**2) @ self.mel_filters + 2.0**-24)
        normalised: Floats = (log_mel - log_mel.mean(axis=0)) / (log_mel.std(axis=0, ddof=1) + 1e-5)
        return normalised

    def search(self, encoded: Sequence[Floats]) -> list[list[int]]:
        """Steps all clips together, so that each call of a graph serves many rows."""
        blank, durations = self.settings["blank"], np.array(self.settings["durations"])
        frames = np.concatenate(encoded)
        end = np.cumsum([len(clip) for clip in encoded])
        position = np.append(0, end[:-1])
        symbols_here = np.zeros_like(position)
        zeros = np.zeros([len(encoded), *self.settings["state_shape"]], np.float32)
        prediction, state = self.predictor(np.full(len(encoded), blank), zeros)
        transcripts: list[list[int]] = [[] for _ in encoded]

        while (active := np.flatnonzero(position < end)).size:
            (logits,) = self.joint(frames[position[active]] + prediction[active])
            tokens = logits[:, : -len(durations)].argmax(axis=1)
            jumps = durations[logits[:, -len(durations) :].argmax(axis=1)]
            symbols_here[active] += 1
            jumps[(jumps == 0) & ((tokens == blank) | (symbols_here[active] >= self.settings["max_symbols"]))] = 1
            symbols_here[active[jumps > 0]] = 0
            position[active] += jumps

            speakers, spoken = active[tokens != blank], tokens[tokens != blank]
            if speakers.size:
                prediction[speakers], state[speakers] = self.predictor(spoken, state[speakers])
            for speaker, token in zip(speakers, spoken, strict=True):
                transcripts[speaker].append(int(token))
        return transcripts
