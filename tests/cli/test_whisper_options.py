"""Whisper's options, with a tiny random model. tests/accuracy has the real ones."""

import json

import pytest
from checkpoints import edit_json
from harness import lines_of, rows_of, write_manifest, write_wav

pytestmark = pytest.mark.usefixtures("checkpoint")


@pytest.fixture
def kind():
    return "whisper"


def row_of(program, *flags):
    (row,) = rows_of(program.transcribe("a.wav", "-f", "jsonl", *flags))
    return row


def refusal(program, *flags):
    (error,) = lines_of(program.transcribe("a.wav", *flags, status=2), "error")
    return error


@pytest.mark.parametrize("beams", ["1", "3"])
def test_retries_give_the_same_bytes_at_any_setting(program, tmp_path, beams):
    files = ["a.wav", write_wav(tmp_path / "b.wav", 0.7, seed=1), write_wav(tmp_path / "c.wav", 40, seed=2)]
    flags = [*files, "-f", "jsonl", "--beam-size", beams]
    alone = program.transcribe(*flags, "--batch-size", "1", "--replicas", "3")
    assert program.transcribe(*flags, "--replicas", "1", "--threads", "2").stdout == alone.stdout
    assert alone.stdout.count("doubtful_text") >= 2
    for row in rows_of(alone):
        times = [time for word in row["words"] for time in (word["start"], word["end"])]
        assert times
        assert [0, *times, row["duration"]] == sorted([0, *times, row["duration"]])


def test_plain_text_is_that_of_the_timed_words(program):
    assert program.transcribe("a.wav").stdout == row_of(program)["text"] + "\n"


def test_the_language_the_task_and_the_prompt_reach_the_model(program):
    detected = row_of(program)
    assert row_of(program, "-l", detected["language"]) == detected
    options = [("-l", "en"), ("-l", "ja"), ("-l", "ja", "--translate"), ("-l", "ja", "--prompt", "a b")]
    rows = [row_of(program, *flags) for flags in options]
    assert [row["language"] for row in rows] == ["en", "ja", "ja", "ja"]
    assert len({json.dumps(row["words"]) for row in rows}) == len(rows)


def test_a_row_has_its_own_language(program, tmp_path):
    languages = ["deu", "unknown", "ru"]
    write_manifest(tmp_path / "m.jsonl", *({"audio_filepath": "a.wav", "language": each} for each in languages))
    german, unset, russian = rows_of(program.transcribe("m.jsonl", "-f", "jsonl", "-l", "ja", status=1))
    assert (german["language"], unset["language"]) == ("de", "ja")
    assert "does not know Russian; use a model" in russian["error"]["message"]


@pytest.mark.parametrize(
    "fixed", [{"language": "<|de|>", "task": "translate"}, {"forced_decoder_ids": [[1, 285], [2, 287], [3, None]]}]
)
def test_a_fine_tune_may_fix_its_language_and_task(program, checkpoint, fixed):
    asked = row_of(program, "-l", "de", "--translate")
    edit_json(checkpoint / "generation_config.json", lambda settings: settings.update(fixed))
    assert row_of(program) == asked
    assert row_of(program, "-l", "ja")["language"] == "ja"


def test_an_english_model_names_one_that_can_do_more(program, checkpoint):
    edit_json(checkpoint / "generation_config.json", lambda settings: settings.update(is_multilingual=False))
    assert row_of(program)["language"] == "en"
    assert "does not know German; use a model" in refusal(program, "-l", "de")
    assert "cannot translate; use a model that can, such as -m openai/whisper-small" in refusal(program, "--translate")


@pytest.mark.parametrize(
    "model", ["openai/whisper-large-v3-turbo", "openai/whisper-base.en", "nvidia/parakeet-ctc-0.6b"]
)
def test_a_known_model_that_cannot_translate_is_refused_with_no_download(program, model):
    (error,) = lines_of(program.run("transcribe", "a.wav", "-m", model, "--translate", status=2), "error")
    assert f"{model} cannot translate; use a model that can, such as -m openai/whisper-small" in error


@pytest.mark.parametrize("words", [30, 30_000])
def test_a_long_prompt_is_refused_with_the_limit(program, words):
    assert "longer than the 19 tokens" in refusal(program, "--prompt", "a " * words)


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("config.json", {"decoder_layers": 1}, "model.decoder.layers.1.fc1.weight"),
        ("config.json", {"encoder_attention_heads": 5}, "a multiple of encoder_attention_heads"),
        ("config.json", {"tie_word_embeddings": False}, "has no tensor proj_out.weight"),
        ("preprocessor_config.json", {"chunk_length": 10}, "chunk_length"),
        ("generation_config.json", {"alignment_heads": [[0, 2]]}, "alignment_heads"),
        ("generation_config.json", {"suppress_tokens": [999]}, "suppress_tokens"),
        ("tokenizer.json", {"added_tokens": []}, "<|endoftext|>"),
    ],
)
def test_a_setting_that_does_not_fit_is_named(program, checkpoint, file, change, cause):
    edit_json(checkpoint / file, lambda settings: settings.update(change))
    assert cause in refusal(program)


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_verify_covers_both_graphs_and_a_batch_of_seven(program, precision):
    report = json.loads(program.run("verify", "a.wav", "-m", program.model, "--precision", precision, "--json").stdout)
    assert report["batches"] == [{"size": 7, "excerpts": 7, "differing": 0}]
    names = {layer["name"] for layer in report["layers"]}
    assert {"model.encoder.layers.0.self_attn", "model.decoder.layers.1.encoder_attn.scores", "choices"} <= names
