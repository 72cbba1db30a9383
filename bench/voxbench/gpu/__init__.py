"""Checks and times the CUDA back end with the core alone, on a machine that has a GPU and no network."""

from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[3]
BUNDLE = REPOSITORY / ".gpu-bundle"
RATE = 16000

# Of the default model in English speech, for each second of audio. Random weights are biased to take as many.
STEPS_PER_SECOND = 5
TOKENS_PER_SECOND = 4

Result = dict[str, Any]
