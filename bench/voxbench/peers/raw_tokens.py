"""Speech for random models, and the tokens that voxmill's search gives for it, before any rule changes them."""

import json
import subprocess
import wave
from pathlib import Path
from typing import Any

import numpy as np

from voxbench.program import Voxmill

RATE = 16000
SECONDS = (1.03, 2.0, 4.31)  # NeMo would pad less than a second
SENTENCE = "We are all near a yellow wall in a narrow lane where my young lawyer will remain every morning early in May"


def write_sound(path: Path, seconds: float) -> Any:
    """It has no pause, so that voxmill takes the file as one chunk."""
    spoken = subprocess.check_output(["espeak-ng", "-z", "--stdout", SENTENCE])
    convert = ["ffmpeg", "-v", "error", "-i", "-", "-ar", str(RATE), "-f", "s16le", "-"]
    samples = np.frombuffer(subprocess.check_output(convert, input=spoken), "<i2")[: round(seconds * RATE)]
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, RATE, len(samples), "NONE", ""))
        sound.writeframes(samples.tobytes())
    return samples.astype(np.float32) / 32768


def raw_tokens(voxmill: Voxmill, model: Path, sound: Path) -> list[int]:
    run = voxmill.run("verify", sound, "-m", model, "--precision", "float32", "--json")
    return list(json.loads(run.output)["device"]["tokens"])
