"""Fixtures for the end-to-end tests, which run the built program."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import boto3
import pytest
from harness import unused_port, wait_for, write_wav

REPOSITORY = Path(__file__).resolve().parents[1]

# Not in the s3 fixture, since Ray's workers start before it.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def built_program(name):
    path = Path(os.environ.get("VOXMILL_BUILD") or REPOSITORY / "build").resolve() / name
    if not path.is_file():
        pytest.fail(f"{path} is missing: run scripts/test, or set VOXMILL_BUILD to a build with tests", pytrace=False)
    return path


@pytest.fixture(scope="session")
def voxmill_binary():
    return built_program("voxmill")


@pytest.fixture(scope="session")
def stand_in_binary():
    """The whole program, with the CUDA back end on a stand-in that runs on the CPU."""
    return built_program("voxmill-stand-in")


@pytest.fixture(scope="session")
def core_binary():
    return built_program("voxmill-core")


@pytest.fixture(scope="session")
def neuron_environment():
    """Variables under which the program finds the stand-ins for neuronx-cc and libnrt."""
    stand_ins = REPOSITORY / "tests/neuron/stand_in"
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:  # a socket's path must be short
        command = [sys.executable, stand_ins / "compiler_server.py", f"{folder}/compiler"]
        compiler = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(compiler.kill)
        assert compiler.stdout.readline() == b"ready\n"
        yield {
            "PATH": os.pathsep.join(map(str, (stand_ins, Path(sys.executable).parent, os.environ["PATH"]))),
            "LD_LIBRARY_PATH": str(built_program("neuron-stand-in/libnrt.so.1").parent),
            "STAND_IN_COMPILER": command[-1],
        }


@pytest.fixture(scope="session")
def checkpoint_maker():
    return built_program("make_tiny_checkpoint")


@pytest.fixture(scope="session")
def tiny_checkpoint(checkpoint_maker, tmp_path_factory):
    """A small Parakeet with random weights: any sound gives the same nonsense words each time, in milliseconds."""
    folder = tmp_path_factory.mktemp("tiny-checkpoint")
    subprocess.run([checkpoint_maker, folder], check=True)
    return folder


@pytest.fixture(scope="session")
def tiny_speakers(checkpoint_maker, tmp_path_factory):
    """A small CAM++ with random weights, which tells speakers apart only when it is given their count."""
    folder = tmp_path_factory.mktemp("tiny-speakers")
    subprocess.run([checkpoint_maker, folder, "campplus"], check=True)
    return folder


@pytest.fixture(scope="session")
def calls_to_fit(tmp_path_factory):
    """A folder with just enough speech."""
    folder = tmp_path_factory.mktemp("calls")
    for seed in range(8):
        write_wav(folder / f"{seed}.wav", 78, seed)
    return folder


@pytest.fixture(scope="session")
def corpus():
    if not (setting := os.environ.get("VOXMILL_CORPUS")):
        pytest.skip("VOXMILL_CORPUS is not set")
    folder = Path(setting).resolve()
    if not folder.is_dir():
        pytest.fail(f"VOXMILL_CORPUS names {folder}, which is not a folder", pytrace=False)
    return folder


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def s3(tmp_path, monkeypatch):
    """A client of a local S3 server, which keeps its objects in storage/."""
    if not (minio := os.environ.get("VOXMILL_MINIO")):
        pytest.skip("VOXMILL_MINIO is not set")
    port = unused_port()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "minioadmin",
        "AWS_SECRET_ACCESS_KEY": "minioadmin",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }.items():
        monkeypatch.setenv(name, value)
    command = [minio, "server", "--address", f"127.0.0.1:{port}", tmp_path / "storage"]
    home = {"HOME": str(tmp_path)}
    with subprocess.Popen(command, env=os.environ | home) as server, contextlib.ExitStack() as stack:
        stack.callback(server.kill)
        wait_for(lambda: is_listening(port))
        yield boto3.client("s3")
