"""Makes recordings and runs the program on them."""

import array
import contextlib
import functools
import json
import os
import random
import select
import socket
import subprocess
import time
import wave

RATE = 16000
PATIENCE = 120


@functools.cache
def speech():
    """The voice detector lets nothing else through."""
    text = "We are all near a yellow wall in a narrow lane where my young lawyer will remain every morning early in May"
    spoken = subprocess.check_output(["espeak-ng", "-z", "--stdout", text])
    samples = array.array(
        "h",
        subprocess.check_output(
            ["ffmpeg", "-v", "error", "-i", "-", "-ar", str(RATE), "-f", "s16le", "-"], input=spoken
        ),
    )
    return samples[RATE // 10 : -RATE // 10]


def write_wav(path, seconds=2.0, seed=0, channels=1):
    """Speech with no pauses, different for each seed and each channel."""
    chance = random.Random(seed)
    frames = round(seconds * RATE)
    samples = array.array("h", bytes(2 * frames * channels))
    for channel in range(channels):
        start = chance.randrange(len(speech()))
        samples[channel::channels] = (speech() * (frames // len(speech()) + 2))[start : start + frames]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, wave.open(file, "wb") as sound:
        sound.setparams((channels, 2, RATE, frames, "NONE", ""))
        sound.writeframes(samples.tobytes())
    return path


def write_manifest(path, *rows):
    """A row that is a string is written as it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


def rows_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


def outputs_in(folder):
    """Each transcript's bytes, without the folder's own records."""
    names = (
        name for name in files_in(folder) if not name.startswith((".voxmill/", "voxmill-failed", "voxmill-replaced/"))
    )
    return {name: (folder / name).read_bytes() for name in names}


def ffmpeg(*arguments):
    return subprocess.check_output(["ffmpeg", "-v", "error", "-nostdin", "-y", *arguments])


def lines_of(result, kind):
    return [line for line in result.stderr.splitlines() if line.startswith(f"voxmill: {kind}: ")]


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


class Program:
    """voxmill in a folder of its own, with the tiny model and no way to reach the Hub."""

    def __init__(self, binary, model, cache, folder):
        self.binary = binary
        self.model = model
        self.folder = folder
        self.environment = os.environ | {
            "VOXMILL_CACHE": str(cache),
            "HF_HUB_OFFLINE": "1",
            "HF_HOME": str(folder / "hf"),
        }

    def _options(self, options):
        defaults = {"cwd": self.folder, "env": self.environment, "stdin": subprocess.DEVNULL}
        return defaults | {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options

    def run(self, *arguments, under=(), status=0, **options):
        """Checks the exit status, and that all output is UTF-8. Line ends are left as they are."""
        if "input" in options:
            options["stdin"] = None
        result = subprocess.run([*under, self.binary, *arguments], timeout=PATIENCE, **self._options(options))
        result.stdout = (result.stdout or b"").decode()
        result.stderr = (result.stderr or b"").decode()
        assert result.returncode == status, result.stderr
        return result

    def transcribe(self, *arguments, **options):
        return self.run("transcribe", "-m", self.model, *arguments, **options)

    @contextlib.contextmanager
    def start(self, *arguments, **options):
        with subprocess.Popen([self.binary, *arguments], **self._options(options)) as process:
            try:
                yield process
            finally:
                process.kill()

    def start_transcribing(self, *arguments, **options):
        return self.start("transcribe", "-m", self.model, *arguments, **options)


class Terminal:
    """A pseudo-terminal. Give `device` to a process, then read what it showed."""

    def __init__(self):
        self._reader, self.device = os.openpty()
        self.received = b""

    def close(self):
        os.close(self._reader)
        os.close(self.device)

    def read(self):
        while select.select([self._reader], [], [], 0)[0]:
            self.received += os.read(self._reader, 65536)
        return self.received.decode(errors="replace")

    def screen(self):
        """The lines as they look once every carriage return has had its effect."""
        lines = []
        for received in self.read().split("\n"):
            line = ""
            for part in received.split("\r"):
                line = part + line[len(part) :]
            lines.append(line.rstrip())
        return lines
