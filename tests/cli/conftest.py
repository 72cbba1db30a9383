import contextlib
import shutil
import subprocess
import wave

import pytest
from harness import Program, Terminal, write_wav
from mock_hub import Bucket

from voxbench.receiver import Receiver
from voxbench.server import Server


@pytest.fixture(scope="session")
def warm_cache(voxmill_binary, tiny_checkpoint, tmp_path_factory):
    """A cache in which the tiny model is compiled already."""
    folder = tmp_path_factory.mktemp("warm")
    Program(voxmill_binary, tiny_checkpoint, folder / "cache", folder).transcribe(write_wav(folder / "a.wav"))
    return folder / "cache"


@pytest.fixture
def program(voxmill_binary, tiny_checkpoint, warm_cache, tmp_path):
    return Program(voxmill_binary, tiny_checkpoint, warm_cache, tmp_path)


@pytest.fixture
def kind():
    return "tdt"


@pytest.fixture
def checkpoint(program, checkpoint_maker, kind, tmp_path):
    """Makes the program use a tiny model of this kind, which the test may change, and writes a.wav."""
    write_wav(tmp_path / "a.wav")
    program.environment["VOXMILL_CACHE"] = str(tmp_path / "cache")
    program.model = tmp_path / "tuned"
    subprocess.run([checkpoint_maker, program.model, kind], check=True)
    return program.model


@pytest.fixture
def terminal():
    with contextlib.closing(Terminal()) as opened:
        yield opened


@pytest.fixture
def small_disk(tmp_path):
    """Makes a launcher under which a folder is a small disk. The disk ends with the run, which prints its files."""

    def launcher(folder, kilobytes):
        (tmp_path / folder).mkdir()
        mount = f"mount -t tmpfs -o size={kilobytes}k tmpfs {folder} || exit 99"
        script = f'{mount}; "$@"; status=$?; find {folder} -name "*.wav.*" -printf "%P\\n" | sort; exit $status'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
        if not shutil.which("unshare") or subprocess.run([*command, "true"], cwd=tmp_path).returncode != 0:
            pytest.skip("this user cannot mount a small disk")
        return command

    return launcher


@pytest.fixture
def serve(program, tmp_path):
    """Starts a server with the tiny model. One that the test does not kill must stop cleanly."""
    with contextlib.ExitStack() as servers:

        def start(*flags):
            command = [program.binary, "serve", "-m", program.model, "--port", "0", "--state-dir", tmp_path / "state"]
            return servers.enter_context(Server([*command, *flags], program.environment))

        yield start


@pytest.fixture
def receiver():
    with Receiver() as opened:
        yield opened


@pytest.fixture
def wav(tmp_path):
    return write_wav(tmp_path / "a.wav", 1).read_bytes()


@pytest.fixture(scope="session")
def hour_wav(tmp_path_factory):
    """A request that takes many batches: an hour, at so low a rate that it is small."""
    path = write_wav(tmp_path_factory.mktemp("hour") / "long.wav", 5)
    with wave.open(str(path)) as sound:
        frames = sound.readframes(sound.getnframes())
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 4000, 0, "NONE", ""))
        sound.writeframes(frames * 180)
    return path.read_bytes()


@pytest.fixture
def bucket(tmp_path):
    with contextlib.closing(Bucket(write_wav(tmp_path / "a.wav").read_bytes())) as server:
        yield server
        server.released.set()
