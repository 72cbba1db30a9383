"""The recipe in the manual, from a bucket to a bucket, on a local S3 server."""

import contextlib
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import boto3
import pytest
from harness import PATIENCE, wait_for, write_wav

pytestmark = pytest.mark.bucket

MANUAL = Path(__file__).resolve().parents[2] / "docs/jobs.md"
KEYS = ["2026/a.wav", "2026/Zoë + 1?.wav"]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def s3(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "minioadmin",
        "AWS_SECRET_ACCESS_KEY": "minioadmin",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "HOME": str(tmp_path),
    }.items():
        monkeypatch.setenv(name, value)
    command = [os.environ["VOXMILL_MINIO"], "server", "--address", f"127.0.0.1:{port}", tmp_path / "storage"]
    with subprocess.Popen(command) as server, contextlib.ExitStack() as stack:
        stack.callback(server.kill)
        wait_for(lambda: is_listening(port))
        yield boto3.client("s3")


def test_the_recipe_transcribes_a_bucket_and_resumes_on_another_machine(s3, program, tmp_path):
    for bucket in ("recordings", "transcripts"):
        s3.create_bucket(Bucket=bucket)
    for seed, key in enumerate(KEYS):
        s3.upload_file(write_wav(tmp_path / f"{seed}.wav", seed=seed), "recordings", key)
    (recipe,) = re.findall(r"## Buckets\n.*?```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    with_tiny_model = f'voxmill() {{ "{program.binary}" "$@" -m "{program.model}"; }}\n{recipe}'
    environment = program.environment | os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    for machine, summary in [("first", "2 files"), ("second", "2 already done")]:
        (tmp_path / machine).mkdir()
        options = {"cwd": tmp_path / machine, "env": environment, "timeout": PATIENCE}
        result = subprocess.run(["bash", "-ec", with_tiny_model], capture_output=True, text=True, **options)
        assert result.returncode == 0, result.stderr
        assert summary in result.stderr
    for seed, key in enumerate(KEYS):
        text = s3.get_object(Bucket="transcripts", Key=f"{key}.txt")["Body"].read().decode()
        assert text == program.transcribe(f"{seed}.wav").stdout
