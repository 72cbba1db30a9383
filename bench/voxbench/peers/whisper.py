"""Whisper in faster-whisper: int8, greedy, English, with no timestamps and no retries."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer

from voxbench.peers.recognizer import Floats


class WhisperRecognizer:
    """Goes beneath WhisperModel.transcribe and the batched pipeline, because neither batches across files."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.engine = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
        self.tokenizer = Tokenizer(self.engine.hf_tokenizer, self.engine.model.is_multilingual, "transcribe", "en")
        self.opening = self.engine.get_prompt(self.tokenizer, [], without_timestamps=True)

    def transcribe(self, clips: Sequence[Floats]) -> list[str]:
        windows = [pad_or_trim(self.engine.feature_extractor(samples)) for samples in clips]
        encoded = self.engine.encode(np.stack(windows))
        searches = self.engine.model.generate(encoded, [self.opening for _ in clips], beam_size=1)
        return [self.tokenizer.decode(search.sequences_ids[0]).strip() for search in searches]
