"""NeMo's archives, by path and by Hub name."""

import contextlib
import random
import shutil

import pytest
from harness import files_in, rows_of
from mock_hub import NAME, Hub
from nemo_archives import CONFIG, STATE, TOKENIZER, config_of, pickled_text, state_of, tokenizer_of, write_archive


def words(program, model):
    (row,) = rows_of(program.run("transcribe", "a.wav", "-m", model, "--precision", "float32", "-f", "jsonl"))
    assert row["words"]
    return row["words"]


def refusal(program, archive):
    """Also checks that nothing was written outside the cache, and nothing kept inside it."""
    before = files_in(program.folder)
    message = program.run("transcribe", "a.wav", "-m", archive, status=2).stderr
    assert [name for name in files_in(program.folder) if not name.endswith("import.lock")] == [
        name for name in before if not name.endswith("import.lock")
    ]
    assert archive.name in message
    return message


@pytest.fixture
def archive(checkpoint, tmp_path):
    return write_archive(tmp_path / "tuned.nemo", checkpoint)


@pytest.fixture
def hub(program, checkpoint):
    with contextlib.closing(Hub(checkpoint)) as opened:
        program.environment |= {"HF_ENDPOINT": opened.front.url, "HF_HUB_OFFLINE": "0", "NO_PROXY": "127.0.0.1"}
        yield opened


@pytest.mark.parametrize("kind", ["tdt", "rnnt", "ctc"])
def test_an_archive_gives_the_words_of_its_checkpoint(program, checkpoint, archive):
    assert words(program, archive) == words(program, checkpoint)


def test_so_does_one_that_is_compressed_or_hybrid_or_has_the_fields_of_a_large_file(program, checkpoint, tmp_path):
    state = state_of(checkpoint, ["ctc_decoder.decoder_layers.0.bias"], is_wide=True)
    archive = write_archive(tmp_path / "OLD.NEMO", checkpoint, {STATE: state, "../escaped": b"x"}, "w:gz")
    assert words(program, archive) == words(program, checkpoint)
    assert list(tmp_path.parent.rglob("escaped")) == []


def test_it_is_compiled_verified_listed_and_removed_like_a_folder(program, archive, tmp_path):
    program.run("compile", archive, "-o", "tuned.voxmill")
    program.run("verify", "a.wav", "-m", "tuned.voxmill", "--checkpoint", archive)
    assert program.run("models").stdout.count(str(archive)) == 1
    saved = archive.read_bytes()
    (tmp_path / "link").symlink_to(archive)
    for output in (archive, "link"):
        program.run("compile", archive, "-o", output, status=2)
    program.run("models", "remove", archive)
    assert [name for name in files_in(tmp_path / "cache") if not name.endswith(".lock")] == []
    assert archive.read_bytes() == saved


def test_a_changed_archive_is_imported_again(program, checkpoint, archive):
    before = words(program, archive)
    write_archive(archive, checkpoint, {TOKENIZER: tokenizer_of(checkpoint).replace(b"\xe2\x96\x81", b"___")})
    assert len(words(program, archive)) == 1 < len(before)


@pytest.mark.parametrize(
    ("section", "key", "value", "named"),
    [
        (None, "target", "nemo.collections.asr.models.aed_multitask_models.EncDecMultiTaskModel", "MultiTask"),
        ("encoder", "_target_", "nemo.collections.asr.modules.ConvASREncoder", "ConvASREncoder"),
        ("encoder", "subsampling", "striding", "striding"),
        ("encoder", "self_attention_model", "rel_pos_local_attn", "rel_pos_local_attn"),
        ("encoder", "att_context_size", [[70, 13], [70, 6]], "streaming"),
        ("encoder", "conv_context_size", "causal", "causal"),
        ("encoder", "conv_norm_type", "layer_norm", "layer_norm"),
        ("preprocessor", "normalize", None, "per_feature"),
        ("preprocessor", "sample_rate", 8000, "8000"),
        ("decoder", "_target_", "nemo.collections.asr.modules.StatelessTransducerDecoder", "Stateless"),
        ("decoding", "big_blank_durations", [2, 4], "big_blank_durations"),
        ("tokenizer", "type", "agg", "agg"),
    ],
)
def test_another_architecture_is_refused_by_name(program, checkpoint, archive, section, key, value, named):
    config = config_of(checkpoint)
    (config[section] if section else config)[key] = value
    assert named in refusal(program, write_archive(archive, checkpoint, {CONFIG: config}))


def test_what_cannot_be_read_is_named(program, checkpoint, archive):
    call = pickled_text("x") + b"cos\nmkdir\n(%stR" % pickled_text("ran")
    adapter = "encoder.layers.0.adapter_layer.mine.module.1.weight"
    for changes, named in [
        ({STATE: state_of(checkpoint, pickled=call)}, "names os.mkdir"),
        ({STATE: state_of(checkpoint, [adapter])}, adapter),
        ({STATE: None}, f"has no {STATE}"),
        ({CONFIG: b"a: &a [1]\nb: [*a, *a]"}, "alias"),
        ({CONFIG: b"[" * 100_000}, "nested"),
        ({CONFIG: b" " * (17 << 20)}, "over 16 MiB"),
        ({CONFIG: b""}, "empty"),
        ({TOKENIZER: b"\x0a\x7f"}, "tokenizer is damaged"),
        ({TOKENIZER: tokenizer_of(checkpoint, last_type=6)}, "byte_fallback"),
    ]:
        assert named in refusal(program, write_archive(archive, checkpoint, changes, "w:gz"))


def test_a_cut_or_a_changed_weight_is_refused(program, checkpoint, archive):
    whole, state = archive.read_bytes(), state_of(checkpoint)
    start = whole.index(state[:200])
    chance = random.Random(1)
    for _ in range(6):
        archive.write_bytes(whole[: chance.randrange(start + len(state))])
        refusal(program, archive)
    at = whole.index((checkpoint / "model.safetensors").read_bytes()[-16:])
    archive.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    assert "CRC" in refusal(program, archive)


@pytest.mark.parametrize("beside", [{}, {"config.json": b"{}"}])
def test_a_hub_name_finds_its_archive(program, checkpoint, archive, hub, beside, tmp_path):
    hub.publish({"tiny.nemo": archive.read_bytes()} | beside)
    assert words(program, NAME) == words(program, checkpoint)
    assert list((tmp_path / "cache").rglob("*.nemo")) == []
    hub.front.requests.clear()
    words(program, NAME)
    assert hub.front.requests == []


def test_a_hub_model_of_another_architecture_is_refused_by_its_start(program, checkpoint, archive, hub, tmp_path):
    config = config_of(checkpoint) | {"target": "nemo.collections.asr.models.EncDecSpeakerLabelModel"}
    hub.publish(
        {"tiny.nemo": write_archive(archive, checkpoint, {CONFIG: config, STATE: bytes(40 << 20)}).read_bytes()}
    )
    small_files = ["prlimit", f"--fsize={20 << 20}"]
    assert "EncDecSpeakerLabelModel" in program.run("models", "pull", NAME, status=2, under=small_files).stderr
    assert files_in(tmp_path / "cache/v1/hub") == []


def test_offline_the_archive_that_nemo_fetched_will_do(program, checkpoint, archive, tmp_path):
    model, commit = tmp_path / "hf/hub/models--acme--tiny", "a" * 40
    for folder in ("refs", f"snapshots/{commit}"):
        (model / folder).mkdir(parents=True)
    (model / "refs/main").write_text(commit)
    kept = shutil.copy(archive, model / f"snapshots/{commit}/tiny.nemo")
    assert words(program, NAME) == words(program, checkpoint)
    assert kept.read_bytes() == archive.read_bytes()
