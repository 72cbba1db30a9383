"""Each way to install, outside the checkout, with a real model and speech."""

import contextlib
import importlib.metadata
import json
import os
import platform
import re
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ffmpeg, write_wav
from mock_hub import NAME, Hub

BARE = {"PATH": "/usr/bin:/bin"}
CORPUS = os.environ.get("VOXMILL_CORPUS")
SPOKEN = (
    "And so, my fellow Americans, ask not what your country can do for you, ask what you can do for your country."
    if CORPUS
    else "Good morning, and thank you for calling."
)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **{"env": BARE} | options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def words_of(text):
    return re.findall("[a-z]+", text.lower())


@pytest.fixture(scope="session")
def job(voxmill_binary, tmp_path_factory):
    """A folder with three models, name.wav, and talk.mp3, which is a person's voice if there is a corpus."""
    folder = tmp_path_factory.mktemp("job")
    run(voxmill_binary, "compile", "openai/whisper-base", "-o", folder / "model.voxmill", env=os.environ)
    run("espeak-ng", "-s", "140", "-w", folder / "name.wav", "Good morning. My name is Michael Johnson. Thank you.")
    for name, model in {"speakers": os.environ["VOXMILL_TEST_SPEAKERS"], "names": "dslim/bert-base-NER"}.items():
        run(voxmill_binary, "compile", model, "-o", folder / f"{name}.voxmill", env=os.environ)
    if CORPUS:
        shutil.copy(f"{CORPUS}/formats/jfk.mp3", folder / "talk.mp3")
    else:
        run("espeak-ng", "-s", "140", "-w", folder / "talk.wav", SPOKEN)
        ffmpeg("-i", folder / "talk.wav", folder / "talk.mp3")
    return folder


@pytest.fixture
def old_system(build_cache, job, tmp_path):
    """Gives a launcher whose whole system is glibc 2.28, the unwinder, zlib, /job and the given folders.

    It is read-only, and has no network or home.
    """
    if subprocess.run(["unshare", "--map-root-user", "--net", "--mount", "true"]).returncode != 0:
        pytest.skip("this user cannot make namespaces")
    root = tmp_path / "root"
    (libraries,) = build_cache.glob("toolchain/*/sysroot/lib64")
    shutil.copytree(libraries, root / "lib64", symlinks=True, ignore=shutil.ignore_patterns("*.a", "gconv", "locale"))
    assert (root / "lib64/libc.so.6").resolve().name == "libc-2.28.so"
    for name in ("libgcc_s.so.1", "libz.so.1"):
        shutil.copy(build_cache / "toolchain/lib" / name, root / "lib64")

    def launcher(*folders):
        script = 'mount --bind -o ro "$0" "$0"'
        for inside, outside in {"/job": job, "/proc": "/proc", **{str(each): each for each in folders}}.items():
            (root / inside[1:]).mkdir(parents=True, exist_ok=True)
            script += f' && mount --rbind "{outside}" "$0{inside}"'
        script += ' && exec unshare --root "$0" --wd /job "$@"'
        return ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", script, root]

    return launcher


def assert_command_does_everything(*command, **options):
    models = ["-m", "model.voxmill", "--speaker-model", "speakers.voxmill", "--name-model", "names.voxmill"]
    inputs = ["talk.mp3", "name.wav", "--diarize", "--redact", "name", "-f", "jsonl"]
    talk, name = map(json.loads, run(*command, "transcribe", *models, *inputs, **options).splitlines())
    assert words_of(talk["text"]) == words_of(SPOKEN)
    assert {word["speaker"] for word in talk["words"]} == {"speaker 0"}
    assert "name is [NAME_1]" in name["text"]


def transcribe_in_new_environment(requirement, job, folder, python=sys.executable):
    run(python, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    run(*pip, "install", "--no-compile", requirement, env=os.environ)
    installed = {each["name"] for each in json.loads(run(*pip, "list", "--format=json"))}
    assert installed == {"voxmill", "numpy"}
    script = "import voxmill; print(voxmill.Engine('model.voxmill').transcribe('talk.mp3').text)"
    assert words_of(run(folder / "bin/python", "-c", script, cwd=job)) == words_of(SPOKEN)
    command = [folder / "bin/voxmill", "transcribe", "-m", "model.voxmill", "talk.mp3"]
    assert words_of(run(*command, cwd=job)) == words_of(SPOKEN)


def test_the_extra_for_ray_asks_for_its_data_library():
    assert [each for each in importlib.metadata.requires("voxmill") if re.match(r'ray\[data\].*extra == "ray"', each)]


@pytest.mark.parametrize(("tag", "version"), [("cp311", "3.11"), ("abi3", "3.12")])
def test_a_wheel_needs_only_numpy_and_an_old_glibc(package, job, build_cache, old_system, tag, version, tmp_path):
    base, environment = build_cache / f"python-{version}", tmp_path / "environment"
    transcribe_in_new_environment(package(f"{tag}-manylinux_2_28_*.whl"), job, environment, base / "bin/python")
    sealed = old_system(base, environment)
    assert_command_does_everything(*sealed, environment / "bin/voxmill")
    # NumPy needs a C++ runtime, so the system gets one as old as RHEL 8's.
    shutil.copy(build_cache / "old-libstdc++/lib/libstdc++.so.6", tmp_path / "root/lib64")
    script = """import voxmill
engine = voxmill.Engine("model.voxmill", speaker_model="speakers.voxmill", name_model="names.voxmill")
print(engine.transcribe("talk.mp3").text, *engine.transcribe("name.wav", diarize=True, redact="name").words)"""
    printed = run(*sealed, environment / "bin/python", "-c", script, env=BARE | {"PYTHONHASHSEED": "0"})
    assert words_of(printed.split("Word(")[0]) == words_of(SPOKEN)
    assert re.search(r"NAME_1[^)]*speaker='speaker 0'", printed)
    maps = run(environment / "bin/python", "-c", "import voxmill; print(open('/proc/self/maps').read())")
    owners = {Path(path).parent.name for path in re.findall(r"/\S+/lib(?:av|curl|voxmill)\S+", maps)}
    assert owners == {"voxmill.libs"}
    (terms,) = environment.glob("lib/*/site-packages/voxmill-*/licenses/carried")
    for name, phrase in {"ffmpeg": "LESSER", "nanobind": "Redistribution", "robin-map": "Permission"}.items():
        assert phrase in (terms / name).read_text()


@pytest.mark.slow
def test_pip_builds_it_from_git(repository, job, tmp_path):
    transcribe_in_new_environment(f"git+file://{repository}", job, tmp_path)


def test_the_tarball_needs_only_an_old_glibc(unpacked, old_system):
    for cache in ({}, {"VOXMILL_CACHE": "/lib64"}):
        assert_command_does_everything(*old_system(unpacked), unpacked / "bin/voxmill", env=BARE | cache)


def test_the_tarball_names_no_folder_of_its_toolchain(unpacked, build_cache):
    assert [file for file in unpacked.rglob("*") if file.is_file() and bytes(build_cache) in file.read_bytes()] == []


@pytest.mark.parametrize(
    "bundle",
    ["ssl/certs/ca-certificates.crt", "pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "ssl/ca-bundle.pem", None],
)
def test_the_tarball_finds_each_distributions_certificates(unpacked, tiny_checkpoint, bundle, tmp_path):
    own_etc = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        'mount --bind "$0" /etc && exec "$@"',
        tmp_path / "etc",
    ]
    (certificate := tmp_path / "etc" / (bundle or "elsewhere.pem")).parent.mkdir(parents=True)
    if subprocess.run([*own_etc, "true"]).returncode != 0:
        pytest.skip("this user cannot make namespaces")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", tmp_path / "key.pem", "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, tmp_path / "key.pem")
    with contextlib.closing(Hub(tiny_checkpoint, tls)) as hub:
        environment = BARE | {"HF_ENDPOINT": hub.front.url, "HOME": str(tmp_path)}
        done = subprocess.run(
            [*own_etc, unpacked / "bin/voxmill", "models", "pull", NAME], env=environment, capture_output=True
        )
    assert (done.returncode, b"certificate" in done.stderr) == ((0, False) if bundle else (2, True))


def test_a_build_that_lacks_libraries_names_their_packages(repository, tmp_path):
    hidden = {"PKG_CONFIG_LIBDIR": str(tmp_path)}
    command = ["cmake", "-G", "Ninja", "-S", repository, "-B", tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON"]
    done = subprocess.run(command, env=BARE | hidden, capture_output=True, text=True)
    assert done.returncode != 0
    assert re.search("apt-get install libfmt-dev .*libavformat-dev .*libyaml-dev", done.stderr)


def test_with_a_model_file_no_socket_is_opened(unpacked, job, tmp_path):
    traced = ["strace", "--follow-forks", "--trace=%network,openat", "--output", tmp_path / "calls"]
    run(*traced, unpacked / "bin/voxmill", "transcribe", "-m", "model.voxmill", "talk.mp3", cwd=job)
    assert set(re.findall(r"^\d+ +(\w+)\(", (tmp_path / "calls").read_text(), re.MULTILINE)) == {"openat"}


def test_c_programs_build_with_pkg_config_and_with_cmake(repository, unpacked, job, tmp_path):
    shutil.copytree(repository / "examples", tmp_path / "source")
    shutil.copytree(unpacked, prefix := tmp_path / "prefix", symlinks=True)
    flags = run(
        "pkg-config", "--cflags", "--libs", "voxmill", env=BARE | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    )
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", f"-Wl,-rpath,{prefix}/lib"]
    run("cc", "source/transcribe.c", *flags.split(), *strict, "-o", "by-hand", cwd=tmp_path)
    run("cmake", "-G", "Ninja", "-S", "source", "-B", "built", f"-DCMAKE_PREFIX_PATH={unpacked}", cwd=tmp_path)
    run("cmake", "--build", "built", cwd=tmp_path)
    for program in ("by-hand", "built/transcribe"):
        assert words_of(run(tmp_path / program, "talk.mp3", "model.voxmill", cwd=job)) == words_of(SPOKEN)


def test_the_deb_has_a_program_a_manual_completion_and_a_unit(package, job, tmp_path):
    run("dpkg-deb", "--extract", package(".deb"), tmp_path)
    program = tmp_path / "usr/bin/voxmill"
    assert words_of(run(program, "transcribe", "-m", "model.voxmill", "talk.mp3", cwd=job)) == words_of(SPOKEN)
    assert "libavcodec" in run("dpkg-deb", "--field", package(".deb"), "Depends")
    assert "\\-\\-api\\-key\\-file" in run("zcat", tmp_path / "usr/share/man/man1/voxmill.1.gz")
    assert "ExecStart=/usr/bin/voxmill serve" in (tmp_path / "usr/lib/systemd/system/voxmill.service").read_text()

    def completions(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _voxmill "$1" "${!#}"; echo "${COMPREPLY[@]}"'
        return run("bash", "-c", script, tmp_path / "usr/share/bash-completion/completions/voxmill", program, *words)

    assert completions("t") == "transcribe tune\n"
    assert completions("models", "p") == "pull\n"
    assert completions("transcribe", "a.wav", "--keyt") == "--keyterm --keyterms\n"
    assert completions("transcribe", "ta") == "\n"


@pytest.mark.slow
def test_the_deb_installs_on_a_bare_system(package, job, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("debootstrap needs root")
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    system = os.environ | {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    run("debootstrap", "--variant=minbase", release, tmp_path, env=system)
    shutil.copytree(job, tmp_path / "job")
    shutil.copy(package(".deb"), tmp_path / "voxmill.deb")
    for name in ("/etc/hosts", *Path("/etc/apt").glob("sources.list.d/debian.sources")):
        shutil.copy(name, f"{tmp_path}{name}")
    install = "apt-get update && apt-get install --yes --no-install-recommends /voxmill.deb systemd"
    run("chroot", tmp_path, "sh", "-c", install, env=system)
    assert run("chroot", tmp_path, "systemd-analyze", "verify", "--man=no", "voxmill.service", env=system) == ""
    command = ["voxmill", "transcribe", "-m", "/job/model.voxmill", "/job/talk.mp3"]
    assert words_of(run("chroot", tmp_path, *command, env=system)) == words_of(SPOKEN)


def test_the_small_ffmpeg_is_lgpl_and_reads_what_the_systems_does(unpacked, program, tmp_path):
    (codecs,) = unpacked.glob("lib/voxmill/libavcodec.*")
    assert b"libavcodec license: LGPL version 2.1 or later" in codecs.read_bytes()
    source = write_wav(tmp_path / "source.wav", 1)
    (tmp_path / "in").mkdir()
    for name in ["flac", "mp3", "aac", "m4a", "ogg", "opus", "wma", "aiff", "ac3", "caf", "wv"]:
        ffmpeg("-i", source, "-ar", "48000", tmp_path / f"in/a.{name}")
    for name in ["mp4", "mkv", "ts", "avi"]:
        ffmpeg("-f", "lavfi", "-i", "color=s=16x16:d=2", "-itsoffset", "0.5", "-i", source, tmp_path / f"in/a.{name}")
    inputs = ["in", f"{CORPUS}/formats"] if CORPUS else ["in"]
    expected = program.transcribe(*inputs, "-f", "jsonl").stdout
    program.binary = unpacked / "bin/voxmill"
    assert program.transcribe(*inputs, "-f", "jsonl").stdout == expected
