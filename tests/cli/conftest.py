import contextlib

import pytest
from harness import Program, Terminal, write_wav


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
def terminal():
    with contextlib.closing(Terminal()) as opened:
        yield opened
