"""Makes a peer's model once and keeps it in the benchmark's cache."""

import fcntl
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from voxbench.command import say
from voxbench.peers import FASTER_WHISPER, GRAPHS
from voxbench.peers.engines import PEERS

# Raise it when the graphs or the peers' pinned releases change.
FORMAT_VERSION = 1


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    if not folder.exists():
        say(f"Making {folder}, which takes a few minutes, once")
        unfinished = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        make(unfinished)
        unfinished.rename(folder)
    return folder


def export(folder: Path) -> None:
    from voxbench.peers.export import export  # PyTorch takes seconds to import

    export(folder)


def quantise(peer: str, folder: Path) -> None:
    exported = made_once(folder.with_name("onnx-float32"), export)
    shutil.copytree(exported / "tables", folder / "tables")
    for graph in GRAPHS:
        PEERS[peer].quantise(exported / f"{graph}.onnx", folder / graph)


def convert_whisper(model: str, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    name, _, revision = model.partition("@")
    beside_weights = ["preprocessor_config.json", "tokenizer.json"]
    converter = TransformersConverter(name, revision=revision or None, copy_files=beside_weights)
    converter.convert(str(folder), quantization="int8", force=True)


def converted_model(peer: str, model: str) -> Path:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the converters print, and standard output is for the table
    models = Path(os.environ["VOXMILL_BENCH_CACHE"], f"models-v{FORMAT_VERSION}")
    models.mkdir(parents=True, exist_ok=True)
    with (models / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if peer == FASTER_WHISPER:
            return made_once(models / f"{peer}--{model.replace('/', '--')}", partial(convert_whisper, model))
        return made_once(models / peer, partial(quantise, peer))
