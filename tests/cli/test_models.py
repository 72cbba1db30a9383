"""Downloads and the cache, against a Hub on this machine."""

import contextlib
import json
import shutil
import ssl
import subprocess

import pytest
from checkpoints import INDEX, shard
from harness import PATIENCE, files_in, lines_of, rows_of, wait_for, write_wav
from mock_hub import NAME, WEIGHTS, Hub, Server

CERTIFICATE_VARIABLES = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"]
LAST_SHARD = "model-00003-of-00003.safetensors"


@pytest.fixture
def cache(program, tmp_path):
    """An empty cache, and none of the user's network settings."""
    for name in list(program.environment):
        if name.upper().endswith("_PROXY") or name.startswith(("HF_", "SSL_CERT_")) or name in CERTIFICATE_VARIABLES:
            del program.environment[name]
    program.environment |= {
        "VOXMILL_CACHE": str(tmp_path / "cache"),
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "hf"),
    }
    return tmp_path / "cache"


@pytest.fixture
def closing():
    with contextlib.ExitStack() as stack:
        yield lambda server: stack.enter_context(contextlib.closing(server))


@pytest.fixture
def start_hub(program, cache, closing, tiny_checkpoint):
    def start(tls=None):
        hub = closing(Hub(tiny_checkpoint, tls))
        program.environment |= {"HF_ENDPOINT": hub.front.url, "HF_HUB_OFFLINE": "0"}
        return hub

    return start


@pytest.fixture
def hub(start_hub):
    return start_hub()


@pytest.fixture
def sharded_files(tiny_checkpoint, tmp_path):
    folder = shutil.copytree(tiny_checkpoint, tmp_path / "sharded")
    shard(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificate")
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", "key", "-out", "mock.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    subprocess.run(["openssl", "rehash", folder], check=True)
    return folder / "mock.pem"


@pytest.fixture
def tls(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key"))
    return context


def pull(program, name=NAME):
    return program.run("models", "pull", name)


def refusal(program, name=NAME):
    result = program.run("models", "pull", name, status=2)
    assert result.stdout == ""
    (error,) = lines_of(result, "error")
    return error


def listed(program):
    """The name, refs and state of each model."""
    _, cached = program.run("models", "list").stdout.split("\n\n")
    return [line.split()[:3] for line in cached.splitlines()[1:-1]]


def cached_weights(cache):
    return [path.read_bytes() for path in cache.rglob(WEIGHTS)]


def half_of(hub):
    return len(hub.files[WEIGHTS]) // 2


def wait_for_half(hub, cache):
    wait_for(lambda: [path.stat().st_size for path in cache.rglob(f"{WEIGHTS}.part")] == [half_of(hub)])


def test_pull_list_and_remove(program, hub, cache):
    assert program.run("models").stdout.endswith(f"\nno models in {cache}\n")
    assert not cache.exists()

    pulled = pull(program)
    assert pulled.stdout.startswith(f"{NAME}@{hub.commit[:7]}")
    assert f"downloading {WEIGHTS}" in pulled.stderr
    assert listed(program) == [[f"{NAME}@{hub.commit}", "main", "compiled"]]

    assert f"removed {NAME}@{hub.commit}" in program.run("models", "remove", NAME).stdout
    assert files_in(cache / "v1/hub") == []
    assert f"{NAME} is not in the cache" in program.run("models", "remove", NAME, status=2).stderr


def test_first_use_downloads_and_gives_the_same_words_as_the_folder(program, hub, tmp_path):
    arguments = [write_wav(tmp_path / "a.wav"), "-f", "jsonl"]
    (row,) = rows_of(program.run("transcribe", "-m", NAME, *arguments))
    assert row["model"].startswith(f"{NAME}@{hub.commit[:7]}")
    assert row["words"] == rows_of(program.transcribe(*arguments))[0]["words"] != []


def test_shards_and_optional_files_are_fetched_and_nothing_else(program, hub, cache, sharded_files, tmp_path):
    optional = {"generation_config.json": b"{}", "preprocessor_config.json": b"{}"}
    hub.publish(sharded_files | optional | {"README.md": b"", "other.safetensors": b""})
    arguments = [write_wav(tmp_path / "a.wav"), "-f", "jsonl"]
    (row,) = rows_of(program.run("transcribe", "-m", NAME, *arguments))
    assert row["words"] == rows_of(program.transcribe(*arguments))[0]["words"] != []
    (folder,) = cache.rglob("checkpoint")
    assert files_in(folder) == sorted(sharded_files | optional)

    (folder / LAST_SHARD).unlink()
    assert "partial" in program.run("models").stdout
    hub.front.requests.clear()
    pull(program)
    assert [request.path.split("/")[-1] for request in hub.front.requests if request.method == "GET"] == [LAST_SHARD]


def test_a_missing_shard_is_named_before_the_others_are_fetched(program, hub, sharded_files):
    del sharded_files[LAST_SHARD]
    hub.publish(sharded_files)
    assert f"{NAME} has no {LAST_SHARD}" in refusal(program)
    assert not any(request.method == "GET" and "-of-" in request.path for request in hub.front.requests)
    assert listed(program) == []


def test_a_shard_outside_the_model_is_never_asked_for(program, hub, sharded_files):
    hub.publish(sharded_files | {INDEX: sharded_files[INDEX].replace(b"model-00003", b"../model-00003")})
    assert "not the plain name" in refusal(program)
    assert not any("-of-" in request.path for request in hub.front.requests)


def test_a_cached_model_opens_no_connection_and_never_updates_itself(program, hub):
    first = pull(program)
    hub.publish(hub.files)
    hub.front.requests.clear()
    assert pull(program).stdout == first.stdout
    program.environment["HF_HUB_OFFLINE"] = "1"
    assert pull(program).stdout == first.stdout
    assert hub.front.requests == []


def test_revisions_are_kept_and_removed_apart(program, hub):
    other = hub.publish(hub.files, "refs/pr/1")
    pull(program, f"{NAME}@{hub.commit}")
    pull(program, f"{NAME}@refs/pr/1")
    assert [f"{NAME}@{other}", "refs/pr/1", "compiled"] in listed(program)
    program.run("models", "remove", f"{NAME}@refs/pr/1")
    assert listed(program) == [[f"{NAME}@{hub.commit}", "-", "compiled"]]


def test_all_files_come_from_one_commit_though_the_branch_moves(program, hub, cache):
    def answer_then_move(handler, path):
        hub.answer(handler, path)
        hub.publish({})

    hub.front.answer = answer_then_move
    pull(program)
    assert listed(program) == [[f"{NAME}@{hub.commit}", "main", "compiled"]]


def test_removing_a_folder_takes_only_its_compiled_files(program, cache, tiny_checkpoint, tmp_path):
    folder = shutil.copytree(tiny_checkpoint, tmp_path / "models/mine")
    program.run("transcribe", "-m", folder, write_wav(tmp_path / "a.wav"))
    assert listed(program) == [[str(folder.resolve()), "-", "compiled"]]
    program.run("models", "remove", "models/mine")
    assert listed(program) == []
    assert files_in(folder) == files_in(tiny_checkpoint)


def test_a_dropped_connection_resumes(program, hub, cache):
    hub.faults = ["drop", 503]
    pull(program)
    assert hub.weight_ranges() == [None, *[f"bytes={half_of(hub)}-"] * 2]
    assert cached_weights(cache) == [hub.files[WEIGHTS]]


def test_a_stalled_connection_is_given_up_and_resumed(program, hub):
    program.environment["HF_HUB_DOWNLOAD_TIMEOUT"] = "1"
    hub.faults = ["stall"]
    pull(program)
    assert hub.weight_ranges() == [None, f"bytes={half_of(hub)}-"]


def test_a_server_without_ranges_sends_the_file_again(program, hub, cache):
    hub.faults = ["drop", "no ranges"]
    pull(program)
    assert len(hub.weight_ranges()) == 2
    assert cached_weights(cache) == [hub.files[WEIGHTS]]


def test_a_killed_download_is_never_used_and_the_next_run_resumes_it(program, hub, cache):
    hub.faults = ["stall"]
    with program.start("models", "pull", NAME):
        wait_for_half(hub, cache)
    assert listed(program) == [[f"{NAME}@{hub.commit}", "-", "partial"]]
    assert cached_weights(cache) == []
    pull(program)
    assert hub.weight_ranges() == [None, f"bytes={half_of(hub)}-"]
    assert cached_weights(cache) == [hub.files[WEIGHTS]]


def test_a_spoilt_part_from_an_earlier_run_is_fetched_afresh(program, hub, cache):
    hub.faults = ["drop", 403]
    assert "the next run resumes" in refusal(program)
    (part,) = cache.rglob("*.part")
    part.write_bytes(b"spoilt")
    pull(program)
    assert hub.weight_ranges()[2:] == ["bytes=6-", None]
    assert cached_weights(cache) == [hub.files[WEIGHTS]]


@pytest.mark.parametrize("fault", ["wrong", "too long"])
def test_wrong_bytes_are_refused_and_not_kept(program, hub, cache, fault):
    hub.faults = [fault]
    error = refusal(program)
    assert NAME in error
    assert f"{WEIGHTS} from 127.0.0.1 does not match its hash" in error
    assert list(cache.rglob(f"{WEIGHTS}*")) == []
    pull(program)


def test_two_runs_at_once_share_one_download(program, hub, cache):
    def lookups():
        return sum(request.method == "HEAD" and "/main/" in request.path for request in hub.front.requests)

    hub.faults = ["stall"]
    with program.start("models", "pull", NAME) as first:
        wait_for_half(hub, cache)
        with program.start("models", "pull", NAME) as second:
            wait_for(lambda: lookups() == 2)
            hub.released.set()
            outputs = [run.communicate(timeout=PATIENCE) for run in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), outputs
    assert outputs[0][0] == outputs[1][0]
    assert hub.weight_ranges() == [None]


def test_a_write_that_fails_names_the_file_and_keeps_the_part(program, hub, cache):
    result = program.run("models", "pull", NAME, under=["prlimit", f"--fsize={half_of(hub)}"], status=2)
    assert f"{WEIGHTS}: File too large" in result.stderr
    assert "VOXMILL_CACHE" in result.stderr
    assert cached_weights(cache) == []
    pull(program)
    assert hub.weight_ranges() == [None, f"bytes={half_of(hub)}-"]


def test_another_kind_of_model_is_refused_before_its_weights_are_fetched(program, hub):
    config = json.loads(hub.files["config.json"]) | {"model_type": "wav2vec2"}
    hub.publish(hub.files | {"config.json": json.dumps(config).encode()})
    assert "wav2vec2" in refusal(program)
    assert hub.weight_ranges() == []
    assert listed(program) == []


@pytest.mark.parametrize("missing", ["config.json", "tokenizer.json", WEIGHTS])
def test_a_missing_file_is_named_before_any_long_download(program, hub, missing):
    hub.publish({name: content for name, content in hub.files.items() if name != missing})
    assert f"{NAME} has no {missing}" in refusal(program)
    assert hub.weight_ranges() == []
    assert listed(program) == []


@pytest.mark.parametrize(("name", "cause"), [("acme/other", "check the name"), (f"{NAME}@v9", "no such revision")])
def test_an_unknown_model_is_named(program, hub, cache, name, cause):
    error = refusal(program, name)
    assert name in error
    assert cause in error
    assert not cache.exists()


@pytest.mark.parametrize(
    ("status", "headers", "cause"),
    [
        (403, {"X-Error-Code": "GatedRepo"}, "accept its terms"),
        (503, {}, "try again later"),
        (200, {}, "no valid commit"),
        (200, {"X-Repo-Commit": "../" + "a" * 37}, "no valid commit"),
        (200, {"X-Repo-Commit": "a" * 40, "ETag": '"1"'}, "no valid hash"),
    ],
)
def test_a_server_that_gives_no_model_is_explained(program, hub, cache, status, headers, cause):
    hub.front.answer = lambda handler, _: handler.reply(status, headers, b"<html>Sign in</html>")
    assert cause in refusal(program)
    assert not cache.exists()


def test_a_server_that_hangs_up_is_named(program, hub):
    hub.front.answer = lambda *_: None
    assert f"cannot download {NAME} from 127.0.0.1" in refusal(program)


def test_the_token_goes_to_the_hub_alone_and_is_never_shown(program, hub):
    hub.token = "hf_right"
    assert "set HF_TOKEN" in refusal(program)
    program.environment["HF_TOKEN"] = "hf_wrong"
    error = refusal(program)
    assert "HF_TOKEN is valid" in error
    assert "hf_wrong" not in error
    program.environment["HF_TOKEN"] = "hf_right\r\n"
    pull(program)
    assert [request.headers["Authorization"] for request in hub.storage.requests] == [None]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("HF_HUB_OFFLINE", "1"),
        ("HF_HUB_OFFLINE", "True"),
        ("HF_TOKEN", "two\nlines"),
        ("HF_ENDPOINT", "file:///models"),
        ("SSL_CERT_FILE", "missing.pem"),
    ],
)
def test_a_setting_that_prevents_a_download_is_named(program, hub, variable, value):
    program.environment[variable] = value
    assert variable in refusal(program)
    assert hub.front.requests == []


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "ALL_PROXY"])
def test_a_proxy_carries_every_request_unless_it_is_excepted(program, hub, closing, variable):
    proxy = closing(Server(hub.answer))
    program.environment[variable] = proxy.url
    pull(program)
    assert hub.front.requests == hub.storage.requests == []

    program.run("models", "remove", NAME)
    proxy.requests.clear()
    program.environment["NO_PROXY"] = "127.0.0.1"
    pull(program)
    assert proxy.requests == []


def test_https_is_tunnelled_through_a_proxy(program, start_hub, closing, tls, certificate):
    hub = start_hub(tls)
    proxy = closing(Server(hub.answer, tls))
    program.environment |= {"HTTPS_PROXY": proxy.url, "SSL_CERT_FILE": str(certificate)}
    pull(program)
    assert proxy.requests[0].method == "CONNECT"
    assert hub.front.requests == hub.storage.requests == []


@pytest.mark.parametrize("variable", [*CERTIFICATE_VARIABLES, "SSL_CERT_DIR"])
def test_a_certificate_is_trusted_only_when_it_is_named(program, start_hub, tls, certificate, variable):
    hub = start_hub(tls)
    assert "SSL certificate" in refusal(program)
    assert hub.front.requests == []
    program.environment[variable] = str(certificate.parent if variable == "SSL_CERT_DIR" else certificate)
    pull(program)


def test_https_is_never_redirected_to_http(program, start_hub, closing, tls, certificate):
    hub = start_hub(tls)
    plain = closing(Server(hub.answer))
    hub.storage.url = plain.url
    program.environment["SSL_CERT_FILE"] = str(certificate)
    assert NAME in refusal(program)
    assert plain.requests == []


def fill_hugging_faces_cache(hub, home, names):
    folder = home / "hub/models--acme--tiny"
    for part in ("refs", "blobs", f"snapshots/{hub.commit}"):
        (folder / part).mkdir(parents=True)
    (folder / "refs/main").write_text(hub.commit)
    for number, name in enumerate(names):
        (folder / f"blobs/{number}").write_bytes(hub.files[name])
        (folder / f"snapshots/{hub.commit}/{name}").symlink_to(f"../../blobs/{number}")


def test_a_model_in_hugging_faces_cache_needs_no_network_and_outlasts_that_cache(program, hub, tmp_path):
    fill_hugging_faces_cache(hub, tmp_path / "hf", hub.files)
    program.environment["HF_HUB_OFFLINE"] = "1"
    assert program.run("models", "pull", NAME).stdout == f"{NAME}@{hub.commit}:int8\n"
    shutil.rmtree(tmp_path / "hf")
    program.run("models", "pull", NAME, "--precision", "float32")
    assert hub.front.requests == []


def test_only_what_hugging_faces_cache_lacks_is_fetched_with_its_saved_token(program, hub, tmp_path):
    fill_hugging_faces_cache(hub, tmp_path / "hf", [WEIGHTS])
    hub.token = "hf_saved"
    program.run("models", "pull", NAME, status=2)
    (tmp_path / "hf/token").write_text("hf_saved\n")
    program.run("models", "pull", NAME)
    assert hub.weight_ranges() == []
    program.run("models", "remove", NAME)
    assert (tmp_path / f"hf/hub/models--acme--tiny/snapshots/{hub.commit}/{WEIGHTS}").read_bytes() == hub.files[WEIGHTS]


def test_a_damaged_file_in_hugging_faces_cache_is_downloaded_instead(program, hub, tmp_path):
    fill_hugging_faces_cache(hub, tmp_path / "hf", hub.files)
    (tmp_path / f"hf/hub/models--acme--tiny/snapshots/{hub.commit}/{WEIGHTS}").write_bytes(hub.files[WEIGHTS][:-9])
    program.run("models", "pull", NAME)
    assert hub.weight_ranges() != []


def test_a_rate_limit_is_waited_out_by_its_header(program, hub, closing):
    limits = ['"resolvers";r=0;t=1']

    def answer(handler, path):
        return handler.reply(429, {"RateLimit": limits.pop()}) if limits else hub.answer(handler, path)

    program.environment["HF_ENDPOINT"] = closing(Server(answer)).url
    assert "waiting 2 s for the Hub's rate limit" in program.run("models", "pull", NAME).stderr
    limits.append('"resolvers";r=0;t=9000')
    assert "set HF_TOKEN" in program.run("models", "pull", "acme/other", status=2).stderr


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("base", "whisper-base"),
        ("whisper-small", "whisper-small"),
        ("Large-v3", "whisper-large-v3"),
        ("turbo", "whisper-large-v3-turbo"),
    ],
)
def test_a_short_name_is_the_model_that_is_meant(program, cache, short, full):
    assert f"openai/{full} is not in the cache" in program.run("models", "pull", short, status=2).stderr
