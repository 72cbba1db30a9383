"""Stores a checkpoint's matrices in 8 bits with a scale for each row, which makes it small enough to bring along."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

SCALES = ".scales"


def narrow(source: Path, target: Path) -> None:
    tensors = load_file(source)
    for name, tensor in list(tensors.items()):
        if tensor.ndim > 1:
            largest = np.abs(tensor).max(axis=tuple(range(1, tensor.ndim)), keepdims=True)
            tensors[name + SCALES] = scales = (np.maximum(largest, 1e-30) / 127).astype(np.float32)
            tensors[name] = np.rint(tensor / scales).astype(np.int8)
    save_file(tensors, target)


def widen(source: Path, target: Path) -> None:
    tensors = load_file(source)
    names = [name for name in tensors if not name.endswith(SCALES)]
    save_file({name: tensors[name].astype(np.float32) * tensors.get(name + SCALES, 1) for name in names}, target)
