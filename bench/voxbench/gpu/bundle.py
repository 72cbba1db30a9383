"""What a machine with no network is brought: whisper-tiny, speech, the CPU's words, and the default model's shapes."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from voxbench import BenchError
from voxbench.command import say
from voxbench.gpu import BUNDLE, RATE
from voxbench.program import DEFAULT_MODEL

WHISPER = "openai/whisper-tiny"
WHISPER_FILES = ("config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json")
SHAPE_FILES = ("config.json", "processor_config.json")
CORPUS_CLIPS = ("1320/122617/1320-122617-0006.flac", "1221/135766/1221-135766-0006.flac")
SHAPES = BUNDLE / "shapes"

# Written last, so a bundle that has it is whole.
WORDS = BUNDLE / "words.json"


def require() -> None:
    if not WORDS.is_file():
        raise BenchError(f"{BUNDLE} is missing: run bench/gpu pack where there is a network, and bring it along")


def cpu_words() -> dict[Path, str]:
    """Of each clip, from this very whisper-tiny in float32."""
    return {BUNDLE / name: text for name, text in json.loads(WORDS.read_text()).items()}


def unpack_whisper(folder: Path) -> None:
    from voxbench.gpu.eight_bits import widen

    shutil.copytree(BUNDLE / "whisper", folder, ignore=shutil.ignore_patterns("*.safetensors"))
    widen(BUNDLE / "whisper/8-bit.safetensors", folder / "model.safetensors")


def pack(recordings: list[Path], core: Path) -> None:
    from voxbench.gpu.eight_bits import narrow

    if not recordings:
        if not (corpus := os.environ.get("VOXMILL_CORPUS")):
            raise BenchError("name a recording of speech of 2 s to 30 s, or set VOXMILL_CORPUS")
        recordings = [Path(corpus, "librispeech-clean", name) for name in CORPUS_CLIPS]
    samples = [decode(recording) for recording in recordings]

    shutil.rmtree(BUNDLE, ignore_errors=True)
    for model, names, folder in ((WHISPER, WHISPER_FILES, BUNDLE / "whisper"), (DEFAULT_MODEL, SHAPE_FILES, SHAPES)):
        folder.mkdir(parents=True)
        for name in names:
            shutil.copyfile(download(model, name), folder / name)
    narrow(download(WHISPER, "model.safetensors"), BUNDLE / "whisper/8-bit.safetensors")

    words = {}
    with tempfile.TemporaryDirectory() as scratch:
        unpack_whisper(checkpoint := Path(scratch, "whisper"))
        for number, recording in enumerate(recordings):
            (clip := BUNDLE / f"speech-{number}.f32").write_bytes(samples[number])
            words[clip.name] = output_of(core, checkpoint, clip, "--precision", "float32").decode().strip()
            if not words[clip.name]:
                raise BenchError(f"{recording}: whisper-tiny hears no words in it")
            say(f"{recording.name}: {words[clip.name]}")
    WORDS.write_text(json.dumps(words, indent=1))
    size = sum(file.stat().st_size for file in BUNDLE.rglob("*") if file.is_file())
    say(f"Bring {BUNDLE.name} ({size / 2**20:.1f} MiB) and .core-headers along with the tree, and run bench/gpu run")


def decode(recording: Path) -> bytes:
    flags = ("-t", "31", "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-")
    samples = output_of("ffmpeg", "-v", "error", "-i", recording.absolute(), *flags)
    if not 2 <= len(samples) / 4 / RATE <= 30:
        raise BenchError(f"{recording}: it must last from 2 s to 30 s")
    return samples


def download(model: str, name: str) -> Path:
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(model, name))
    except OSError as error:
        raise BenchError(f"cannot fetch {name} of {model}: {error}") from error


def output_of(*command: str | Path) -> bytes:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise BenchError(f"{command[0]} failed: {error}") from error
