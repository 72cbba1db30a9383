"""These tests use what scripts/package left in dist/, with its wheel installed."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import Program, write_wav

import voxmill

# Ray reads these as it is imported. The second keeps it on loopback, on Linux too.
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def package(repository):
    def ending_in(suffix):
        (found,) = (repository / "dist").glob(f"voxmill[-_]{voxmill.__version__}[-_]*{suffix}")
        return found

    return ending_in


@pytest.fixture(scope="session")
def unpacked(package, tmp_path_factory):
    """The tarball's folder, at a path with a space."""
    folder = tmp_path_factory.mktemp("tarball") / "any where"
    folder.mkdir()
    subprocess.run(["tar", "xf", package(".tar.gz"), "--strip-components=1"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def build_cache():
    """Where scripts/package keeps its toolchain and its Pythons."""
    return Path(os.environ.get("VOXMILL_BUILD_CACHE") or Path.home() / ".cache/voxmill-build")


@pytest.fixture(scope="session")
def tiny_model(voxmill_binary, tiny_checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    Program(voxmill_binary, None, folder, folder).run("compile", tiny_checkpoint, "-o", "tiny.voxmill")
    return folder / "tiny.voxmill"


@pytest.fixture
def program(voxmill_binary, tiny_model, tmp_path):
    return Program(voxmill_binary, tiny_model, tmp_path / "cache", tmp_path)


@pytest.fixture
def engine(tiny_model):
    with voxmill.Engine(tiny_model) as opened:
        yield opened


@pytest.fixture
def wav(tmp_path):
    return write_wav(tmp_path / "a.wav")
