"""Runs the examples of the README and docs/, on tiny models under the real ones' names."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Program, ffmpeg, rows_of, unused_port, write_manifest, write_wav
from mock_aws import mock_aws
from mock_hub import NAME, Hub, Server
from nemo_archives import write_archive

REPOSITORY = Path(__file__).resolve().parents[2]
PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*/*.md"), REPOSITORY / "bench/README.md"])

SPEAKER_MODEL = "iic/speech_campplus_sv_zh_en_16k-common_advanced/92f29b94e6948786a26778c9e302525d185bb08c"

# By how they start.
RUN_ELSEWHERE = {
    "scripts/": "they are what runs this test",
    "sudo apt": "test_the_deb_installs_on_a_bare_system",
    "python3 -m venv": "test_installs.py",
    "pip install": "test_installs.py",
    "bench/gpu": "the gpu suite",
    "bench/neuron": "the slow-neuron suite",
    "bench/dump-activations": "test_the_dump_of_activations",
    "python3 - > signed.jsonl": "test_bucket.py",
}

# A reader starts a server in another terminal, and has more patience with `tune`, and has a model whose words hold.
PRELUDE = """
set -eu -o pipefail
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
docker() {
  case $1 in
  login) [[ $(cat) == any ]] ;;
  build) [[ $2 == --file && -f $REPOSITORY/$3 && $4 == --tag && ${!#} == . ]] && built_image=$5 ;;
  push) [[ $2 == "$built_image" ]] ;;
  *) false ;;
  esac || exit 1
}
voxmill() {
  case $1 in
  serve)
    env voxmill "$@" &
    curl --silent --retry 100 --retry-connrefused --retry-delay 1 "http://127.0.0.1:$VOXMILL_PORT/ping" ;;
  tune) command voxmill "$@" --budget 2 ;;
  compile) case "$*" in
    *--fit*) command voxmill "$@" --max-change 100 ;;
    *neuron*) command voxmill "$@" --batch-size 1 ;;
    *) command voxmill "$@" ;;
    esac ;;
  *) command voxmill "$@" ;;
  esac
}
curl() { command curl --fail "$@"; }
"""
# Slurm runs each task in a shell of its own, which the script may replace.
EACH_ARRAY_TASK = "for SLURM_ARRAY_TASK_ID in $(seq 0 15); do ({}) done\n"
FAILED_LIST = """mkdir -p transcripts; echo '{"audio_filepath": "../talk.mp3"}' > transcripts/voxmill-failed.jsonl\n"""


def examples_in(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def script_of(page):
    blocks = [block for block in examples_in(page, "sh") if not block.startswith(tuple(RUN_ELSEWHERE))]
    blocks = [EACH_ARRAY_TASK.format(block) if "#SBATCH" in block else block for block in blocks]
    script = "".join(FAILED_LIST * ("voxmill-failed" in block) + block for block in blocks)
    if python := "".join(examples_in(page, "python")):
        script += f"python - <<'END_OF_PAGE'\n{python}END_OF_PAGE\n"
    return script


@pytest.fixture(scope="module")
def services(checkpoint_maker, tiny_checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("services")
    subprocess.run([checkpoint_maker, folder / "whisper", "whisper"], check=True)
    subprocess.run([checkpoint_maker, folder / "bert", "bert"], check=True)
    # The mock cannot serve a file with the pinned hash, so a tiny one is in the cache already.
    subprocess.run([checkpoint_maker, folder / "cache/v1/hub" / SPEAKER_MODEL / "checkpoint", "campplus"], check=True)
    with contextlib.ExitStack() as stack:
        parakeet, whisper, bert = (
            stack.enter_context(contextlib.closing(Hub(it)))
            for it in (tiny_checkpoint, folder / "whisper", folder / "bert")
        )

        def answer(handler, path):
            (whisper if "whisper" in path else bert if "bert" in path else parakeet).answer(
                handler, re.sub("^/.*?/resolve", f"/{NAME}/resolve", path)
            )

        hub = stack.enter_context(contextlib.closing(Server(answer)))
        aws = stack.enter_context(mock_aws(objects={"bucket/calls/long.wav"}))
        yield {
            "HF_ENDPOINT": hub.url,
            "HF_HOME": str(folder / "hf"),
            "VOXMILL_CACHE": str(folder / "cache"),
            "AWS_ENDPOINT_URL": aws,
            "AWS_ACCESS_KEY_ID": "any",
            "AWS_SECRET_ACCESS_KEY": "any",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "IMAGE": "image",
            "BUCKET": "s3://bucket",
            "ROLE": "arn:aws:iam::000000000000:role/any",
        }


@pytest.fixture(scope="module")
def readers_files(voxmill_binary, tiny_model, tiny_checkpoint, calls_to_fit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    for name in ("note.wav", "recordings/a.wav", "recordings/b.wav", "call.wav", "calls/a.wav"):
        write_wav(folder / name, channels=1 + name.startswith("call"))
    for name, kind in {"talk.mp3": "mp3", "call.ul": "mulaw", "call.raw": "s16le"}.items():
        ffmpeg("-i", folder / "note.wav", "-f", kind, folder / name)
    (row,) = rows_of(Program(voxmill_binary, tiny_model, folder, folder).transcribe("note.wav", "-f", "jsonl"))
    for name in ("manifest", "test", "other", "calls", "notes"):
        write_manifest(folder / f"{name}.jsonl", {"audio_filepath": "note.wav", "text": row["text"]})
    (folder / "export.csv").write_text("Agent;Recording\nAna;note.wav\n")
    (folder / "replies").mkdir()
    reply = {"results": {"channels": [{"alternatives": [{"transcript": row["text"]}]}]}}
    (folder / "replies/note.json").write_text(json.dumps(reply))
    for name, text in {"drugs": "Eliquis", "products": "FlexSaver", "house-style": "okay => OK"}.items():
        (folder / f"{name}.txt").write_text(text)
    write_archive(folder / "tuned.nemo", tiny_checkpoint)
    (folder / "typical-calls").symlink_to(calls_to_fit)
    shutil.copytree(REPOSITORY / "examples", folder / "examples")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=lambda page: page.name)
def test_a_pages_examples_run(page, services, readers_files, package, unpacked, stand_in_binary, tmp_path, request):
    shutil.copytree(readers_files, tmp_path, symlinks=True, dirs_exist_ok=True)
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / package(".tar.gz").name).symlink_to(package(".tar.gz"))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/voxmill").symlink_to(
        stand_in_binary if page.name == "accelerators.md" else unpacked / "bin/voxmill"
    )
    port = str(unused_port())
    script = PRELUDE + script_of(page).replace("8080", port).replace("/data/", f"{tmp_path}/")
    environment = {"HOME": str(tmp_path), "REPOSITORY": str(REPOSITORY), "VOXMILL_PORT": port, "RAY_ADDRESS": "local"}
    environment |= {name: value for name, value in os.environ.items() if name.startswith("RAY_")}
    environment |= services | {"PATH": f"{tmp_path}/bin:{Path(sys.executable).parent}:{os.defpath}"}
    environment |= {"PKG_CONFIG_PATH": f"{tmp_path}/prefix/lib/pkgconfig", "LD_LIBRARY_PATH": f"{unpacked}/lib"}
    if "--device neuron" in script:
        stand_ins = request.getfixturevalue("neuron_environment")
        environment |= stand_ins | {"PATH": f"{tmp_path}/bin:{stand_ins['PATH']}"}
    (tmp_path / "prefix").symlink_to(unpacked)
    done = subprocess.run(["bash", "-xc", script], cwd=tmp_path, env=environment, capture_output=True, timeout=600)
    log = done.stderr.decode()
    assert done.returncode == 0, log[-3000:]
    assert re.findall("voxmill: error: .*", log) == []
    for output in re.findall(r"^\++ command voxmill .* -o (\S+)", log, re.MULTILINE):
        assert (tmp_path / output).exists()
    if "voxmill transcribe" in script:
        made = [path for path in tmp_path.rglob("*") if path.suffix in (".txt", ".srt", ".json", ".jsonl")]
        made = [path for path in made if not (readers_files / path.relative_to(tmp_path)).exists()]
        assert re.search("^voxmill: [1-9]\\d* files?, ", log, re.MULTILINE), log[-3000:]
        assert re.search(b"[a-z]{2}", done.stdout + b"".join(path.read_bytes() for path in made))


def test_the_users_pages_stay_short():
    pages = [page for page in PAGES if page.parent.name not in ("internals", "bench")]
    assert sum(len(page.read_text().split()) for page in pages) <= 14_000


def test_every_link_leads_somewhere_and_the_readme_has_every_page():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page} links to {name}"
            headings = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], f"{page}: {name}"
        assert (
            page == REPOSITORY / "README.md"
            or f"({page.relative_to(REPOSITORY)})" in (REPOSITORY / "README.md").read_text()
        )


def test_the_files_that_the_guides_to_the_code_name_exist():
    for page in ("tour", "extending", "hearing"):
        for name in re.findall(r"`([\w/]+/\w+\.(?:cpp|h))`", (REPOSITORY / f"docs/internals/{page}.md").read_text()):
            assert (REPOSITORY / "src" / name).exists()


@pytest.mark.slow
def test_the_dump_of_activations(voxmill_binary, tmp_path):
    """It needs the real model, and installs PyTorch."""
    (block,) = (
        each for each in examples_in(REPOSITORY / "docs/internals/verify.md", "sh") if "dump-activations" in each
    )
    subprocess.run(["espeak-ng", "-w", tmp_path / "talk.mp3", "Good morning, and thank you for calling."], check=True)
    (tmp_path / "bench").symlink_to(REPOSITORY / "bench")
    environment = os.environ | {"PATH": f"{voxmill_binary.parent}:{os.environ['PATH']}"}
    assert subprocess.run(["bash", "-ec", block], cwd=tmp_path, env=environment).returncode == 0
