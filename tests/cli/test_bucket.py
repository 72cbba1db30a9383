"""The recipe in the manual, from a bucket to a bucket, on a local S3 server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PATIENCE, write_wav

pytestmark = pytest.mark.bucket

MANUAL = Path(__file__).resolve().parents[2] / "docs/tasks/jobs.md"
KEYS = ["2026/a.wav", "2026/Zoë + 1?.wav"]


def test_the_recipe_transcribes_a_bucket_and_resumes_on_another_machine(s3, program, tmp_path):
    for bucket in ("recordings", "transcripts"):
        s3.create_bucket(Bucket=bucket)
    for seed, key in enumerate(KEYS):
        s3.upload_file(write_wav(tmp_path / f"{seed}.wav", seed=seed), "recordings", key)
    (recipe,) = re.findall(r"## URLs and buckets\n.*?```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)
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
