"""Times transformers in bfloat16, from raw samples in host memory to tokens there.

Arguments: CHECKPOINT DEVICE BATCH_SIZES SECONDS CLIP... It prints the clips' tokens, and then a line for each size.
It gets every advantage that needs no compiler: pinned samples, features on the device, and no padding or masks.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
import transformers

from voxbench.gpu import RATE, Result
from voxbench.gpu.features import Features, read_clips_by_length


class Peer:
    def __init__(self, checkpoint: Path, device: str) -> None:
        self._device = device
        self._features = Features(checkpoint, device)
        self._model = transformers.ParakeetForTDT.from_pretrained(checkpoint, dtype=torch.bfloat16).to(device).eval()

    def batch_of(self, clips: list[Any], size: int) -> Any:
        batch = torch.stack([clips[number % len(clips)] for number in range(size)])
        return batch.pin_memory() if self._device == "cuda" else batch

    def generate(self, batch: Any) -> tuple[Any, Any, int]:
        """Each step's token and duration, and the encoder's rows. The copy to the host waits for the device."""
        features = self._features(batch.to(self._device, non_blocking=True))
        output = self._model.generate(input_features=features.bfloat16())
        rows = -(-features.shape[1] // self._model.config.encoder_config.subsampling_factor)
        return output.sequences[:, 1:].cpu(), output.durations[:, 1:].cpu(), rows

    def search(self, groups: list[dict[int, Any]]) -> Result:
        """A clip's steps are its own, not those that it waits for the rest of its batch."""
        tokens: dict[int, list[int]] = {}
        steps = 0
        for group in groups:
            sequences, durations, rows = self.generate(self.batch_of(list(group.values()), len(group)))
            is_step = durations.cumsum(1) - durations < rows
            is_token = is_step & (sequences != self._model.config.blank_token_id)
            steps += int(is_step.sum())
            tokens |= {number: sequences[at][is_token[at]].tolist() for at, number in enumerate(group)}
        seconds = sum(len(clip) for group in groups for clip in group.values()) / RATE
        return {"tokens": [tokens[number] for number in sorted(tokens)], "steps": steps, "audio_seconds": seconds}

    def warm_batches(self, clips: list[Any], size: int) -> list[Any]:
        """`size` clips, in as few batches as can run."""
        try:
            self.generate(batch := self.batch_of(clips, size))
        except RuntimeError:  # too large for the memory, or for a convolution's 32-bit indices
            if size == 1:
                raise
        else:
            return [batch]
        return 2 * self.warm_batches(clips, size // 2)

    def time(self, groups: list[dict[int, Any]], size: int, least_seconds: float) -> Result:
        batches = [batch for group in groups for batch in self.warm_batches(list(group.values()), size)]
        start, samples = time.perf_counter(), 0
        while samples == 0 or time.perf_counter() - start < least_seconds:
            for batch in batches:
                self.generate(batch)
                samples += batch.numel()
        seconds = time.perf_counter() - start
        return {"audio_seconds": samples / RATE, "seconds": seconds, "smallest_batch": min(map(len, batches))}


def main(checkpoint: str, device: str, sizes: str, seconds: str, *clips: str) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    peer, groups = Peer(Path(checkpoint), device), read_clips_by_length(list(clips))
    versions = f"transformers {transformers.__version__}, PyTorch {torch.__version__}"
    print(json.dumps({"versions": versions, **peer.search(groups)}), flush=True)
    for size in map(int, sizes.split(",")):
        try:
            row = peer.time(groups, size, float(seconds))
        except RuntimeError as error:
            row = {"error": str(error).partition("\n")[0]}
        print(json.dumps({"batch_size": size, **row}), flush=True)


if __name__ == "__main__":
    with torch.inference_mode():
        main(*sys.argv[1:])
