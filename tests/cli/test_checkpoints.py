"""Checkpoints of every kind, as users' fine-tunes come, and those that must be refused."""

import json
import struct

import pytest
from checkpoints import INDEX, WEIGHTS, edit_json, read_parts, read_tensors, shard, write_parts, write_tensors
from harness import lines_of, rows_of, write_manifest, write_wav

# One of each set of tensors: RNN-T has those of TDT.
FAMILIES = ["tdt", "ctc", "whisper"]
HEADS = ["tdt", "rnnt", "ctc"]


def row_of(program, *flags):
    (row,) = rows_of(program.transcribe("a.wav", "-f", "jsonl", *flags))
    return row


def refusal(program):
    result = program.transcribe("a.wav", status=2)
    assert result.stdout == ""
    (error,) = lines_of(result, "error")
    assert f"cannot use the model {program.model}: " in error
    return error


def floats_of(tensor):
    return struct.unpack(f"<{len(tensor['data']) // 4}f", tensor["data"])


def narrowed(tensor, dtype):
    """The tensor in a 16-bit type, and the same values in float32."""
    count = len(tensor["data"]) // 4
    if dtype == "F16":
        narrow = struct.pack(f"<{count}e", *floats_of(tensor))
        wide = struct.pack(f"<{count}f", *struct.unpack(f"<{count}e", narrow))
    else:
        halves = struct.unpack(f"<{2 * count}H", tensor["data"])[1::2]
        narrow = struct.pack(f"<{count}H", *halves)
        wide = struct.pack(f"<{count}I", *(half << 16 for half in halves))
    return tensor | {"dtype": dtype, "data": narrow}, tensor | {"data": wide}


def unloadable_tensors(checkpoint):
    """All NaN. An error about anything else was therefore found before a weight was loaded."""
    tensors = read_tensors(checkpoint / WEIGHTS)
    return {name: tensor | {"data": b"\xff" * len(tensor["data"])} for name, tensor in tensors.items()}


@pytest.mark.parametrize("kind", HEADS)
def test_every_head_gives_words_in_order_whatever_their_neighbours(program, checkpoint, tmp_path):
    files = ["a.wav", write_wav(tmp_path / "blip.wav", 0.01), write_wav(tmp_path / "b.wav", 3.3, seed=1)]
    alone = program.transcribe(*files, "-f", "jsonl", "--batch-size", "1")
    assert program.transcribe(*files, "-f", "jsonl", "--replicas", "1").stdout == alone.stdout
    first, blip, last = rows_of(alone)
    assert blip["words"] == []
    for row in first, last:
        times = [time for word in row["words"] for time in (word["start"], word["end"])]
        assert len(row["text"]) > 5
        assert [0, *times, row["duration"]] == sorted([0, *times, row["duration"]])
        assert all(0 < word["confidence"] <= 1 for word in row["words"])


@pytest.mark.parametrize(("kind", "bias", "letters"), [("ctc", "ctc_head.bias", 1), ("rnnt", "joint.head.bias", 75)])
def test_one_token_in_every_row_is_merged_by_ctc_and_capped_by_rnnt(program, checkpoint, bias, letters):
    tensors = read_tensors(checkpoint / WEIGHTS)
    tensors[bias]["data"] = struct.pack("<f", 1000) + tensors[bias]["data"][4:]
    write_tensors(checkpoint / WEIGHTS, tensors)
    (word,) = row_of(program)["words"]
    # Two seconds are 25 rows, and the tiny RNN-T may say three tokens in each.
    assert (word["word"], word["start"], word["end"], word["confidence"]) == ("a" * letters, 0, 2, 1)


@pytest.mark.parametrize("dtype", ["F16", "BF16"])
def test_narrow_weights_give_what_the_same_values_give_in_float32(program, checkpoint, dtype):
    pairs = {name: narrowed(tensor, dtype) for name, tensor in read_tensors(checkpoint / WEIGHTS).items()}
    rows = []
    for form in 0, 1:
        write_tensors(checkpoint / WEIGHTS, {name: pair[form] for name, pair in pairs.items()})
        rows.append(row_of(program, "--precision", "float32"))
    assert rows[0]["model"] != rows[1]["model"]
    assert rows[0]["words"] == rows[1]["words"] != []


@pytest.mark.parametrize("kind", FAMILIES)
def test_shards_give_the_same_words_and_a_change_to_any_is_noticed(program, checkpoint):
    whole = row_of(program)
    shards = shard(checkpoint)
    rows = [row_of(program)]
    assert rows[0]["words"] == whole["words"] != []
    for file in shards:
        write_tensors(file, dict(reversed(read_tensors(file).items())))
        rows.append(row_of(program))
    assert len({row["model"] for row in rows}) == len(rows)
    assert "part of the checkpoint" in program.run("compile", checkpoint, "-o", shards[1], status=2).stderr


@pytest.mark.parametrize("kind", ["ctc"])
def test_a_token_that_a_fine_tune_added_is_written(program, checkpoint):
    before = row_of(program)["text"]
    piece = "\u2581" + before.split()[1][0]

    def replace(tokenizer):
        tokenizer["added_tokens"] = [{"id": tokenizer["model"]["vocab"].pop(piece), "content": "\u2581Ж"}]

    edit_json(checkpoint / "tokenizer.json", replace)
    assert row_of(program)["text"].split()[1] == "Ж" + before.split()[1][1:]


@pytest.mark.parametrize("kind", FAMILIES)
def test_any_missing_tensor_is_named_before_a_weight_is_loaded(program, checkpoint):
    tensors = unloadable_tensors(checkpoint)
    for name in tensors:
        if "coder.layers.0." not in name or name.startswith("model.encoder"):
            write_tensors(checkpoint / WEIGHTS, {other: tensors[other] for other in tensors if other != name})
            assert refusal(program).endswith(f"{WEIGHTS} has no tensor {name}")


@pytest.mark.parametrize("kind", FAMILIES)
def test_a_wrong_shape_or_type_is_named_before_a_weight_is_loaded(program, checkpoint):
    tensors = unloadable_tensors(checkpoint)
    name = next(name for name in reversed(tensors) if len(set(tensors[name]["shape"]) - {1}) == 2)
    changes = {"has the shape": {"shape": tensors[name]["shape"][::-1]}, "is I32": {"dtype": "I32"}}
    for cause, change in changes.items():
        write_tensors(checkpoint / WEIGHTS, tensors | {name: tensors[name] | change})
        assert f"the tensor {name} in {WEIGHTS} {cause}" in refusal(program)


@pytest.mark.parametrize(
    ("lie", "cause"),
    [
        (lambda first, end: {"data_offsets": [first + 4, end + 4]}, "lies past the end"),
        (lambda first, end: {"data_offsets": [first, 2**64 - 1]}, "lies past the end"),
        (lambda first, end: {"data_offsets": [first - 4, end - 4]}, "overlaps"),
        (lambda first, end: {"data_offsets": [end, first]}, "ends before it starts"),
        (lambda first, end: {"data_offsets": [first, end - 4]}, "has a size that does not match its shape"),
        (lambda first, end: {"dtype": "F16"}, "has a size that does not match its shape"),
        # The product wraps round to the true size.
        (lambda first, end: {"shape": [2**62 + (end - first) // 4]}, "has a size that does not match its shape"),
        (lambda first, end: {"shape": [-1]}, "has a damaged entry"),
        (lambda first, end: {"data_offsets": [first, 1e30]}, "has a damaged entry"),
        (lambda first, end: {"data_offsets": None}, "has a damaged entry"),
    ],
)
def test_a_lie_in_the_header_is_named(program, checkpoint, lie, cause):
    header, data = read_parts(checkpoint / WEIGHTS)
    name = max(header, key=lambda name: header[name]["data_offsets"])
    header[name] |= lie(*header[name]["data_offsets"])
    write_parts(checkpoint / WEIGHTS, header, data)
    assert f"the tensor {name} in {WEIGHTS} {cause}" in refusal(program)


@pytest.mark.parametrize("size", [10**7, 2**63, 2**64 - 1])
def test_a_header_that_claims_a_huge_size_is_refused(program, checkpoint, size):
    weights = checkpoint / WEIGHTS
    weights.write_bytes(size.to_bytes(8, "little") + weights.read_bytes()[8:])
    assert WEIGHTS in refusal(program)


def test_a_header_of_very_many_or_very_deep_entries_is_refused(program, checkpoint):
    write_parts(checkpoint / WEIGHTS, {str(number): {} for number in range(200_000)}, b"")
    assert f"the tensor 0 in {WEIGHTS} has a damaged entry" in refusal(program)
    (checkpoint / WEIGHTS).write_bytes((10**6).to_bytes(8, "little") + b"[" * 10**6)
    assert "nested" in refusal(program)


def test_the_largest_sizes_in_the_configuration_allocate_nothing(program, checkpoint):
    sizes = {"hidden_size": 8192, "intermediate_size": 32768, "num_hidden_layers": 128}
    edit_json(checkpoint / "config.json", lambda config: config["encoder_config"].update(sizes))
    assert "8192" in refusal(program).partition("but the configuration needs")[2]
    edit_json(checkpoint / "config.json", lambda config: config.update(vocab_size=2**40))
    assert f"vocab_size in config.json is {2**40}" in refusal(program)


def test_an_unknown_architecture_is_named_with_the_supported_ones(program, checkpoint):
    edit_json(checkpoint / "config.json", lambda config: config.update(model_type="wav2vec2"))
    assert '"wav2vec2", but voxmill needs one of parakeet_ctc, parakeet_rnnt, parakeet_tdt' in refusal(program)


def test_an_index_that_disagrees_with_its_shards_is_refused(program, checkpoint):
    first, second, _ = shard(checkpoint)
    places = json.loads((checkpoint / INDEX).read_text())["weight_map"]
    name = next(iter(read_tensors(first)))
    faults = [
        (places | {name: second.name}, f"{second.name} has no tensor {name}"),
        (places | {name: "lost.safetensors"}, "lost.safetensors cannot be opened"),
        (places | {name: str(first)}, "not the plain name"),
        (places | {name: f"../tuned/{first.name}"}, "not the plain name"),
        (places | {name: 1}, "not the plain name"),
        ({other: places[other] for other in places if other != name}, f"{INDEX} has no tensor {name}"),
        ([], f"{INDEX} has no weight_map"),
    ]
    for weight_map, cause in faults:
        (checkpoint / INDEX).write_text(json.dumps({"weight_map": weight_map}))
        assert cause in refusal(program)


@pytest.mark.parametrize(
    ("model", "language", "cause", "cure"),
    [
        ("nvidia/parakeet-tdt-0.6b-v3", "ja", "Japanese", "openai/whisper-large-v3-turbo"),
        ("nvidia/parakeet-tdt-0.6b-v3@main", "tr-TR", "Turkish", "openai/whisper-large-v3-turbo"),
        ("nvidia/parakeet-ctc-0.6b", "de", "German", "nvidia/parakeet-tdt-0.6b-v3"),
    ],
)
def test_a_language_that_a_known_model_lacks_is_refused_with_no_download(
    program, checkpoint, model, language, cause, cure
):
    (error,) = lines_of(program.run("transcribe", "a.wav", "-m", model, "-l", language, status=2), "error")
    assert f"does not know {cause}" in error
    assert error.endswith(f"-m {cure}")


def test_a_fine_tune_has_the_languages_whose_script_it_has(program, checkpoint):
    assert row_of(program, "-l", "tr")["language"] == "tr"
    assert "-m nvidia/parakeet-tdt-0.6b-v3" in program.transcribe("a.wav", "-l", "ru", status=2).stderr
    assert "-m openai/whisper" in program.transcribe("a.wav", "-l", "ja", status=2).stderr
    edit_json(checkpoint / "tokenizer.json", lambda tokenizer: tokenizer["model"]["vocab"].update({"この": 52}))
    assert row_of(program, "-l", "ja")["language"] == "ja"


def test_a_language_in_a_manifest_fails_only_its_row(program, checkpoint, tmp_path):
    (tmp_path / "cache/v1/hub/nvidia/parakeet-ctc-0.6b" / ("a" * 40)).mkdir(parents=True)
    (tmp_path / "cache/v1/hub/nvidia/parakeet-ctc-0.6b" / ("a" * 40) / "checkpoint").symlink_to(checkpoint)
    languages = ["de", "en-GB", "klingon", None]
    write_manifest(tmp_path / "m.jsonl", *({"audio_filepath": "a.wav", "language": each} for each in languages))
    result = program.run("transcribe", "m.jsonl", "-f", "jsonl", "-m", "nvidia/parakeet-ctc-0.6b@aaaaaaa", status=1)
    german, english, unknown, unset = rows_of(result)
    assert german["error"]["code"] == unknown["error"]["code"] == "unsupported"
    assert "-m nvidia/parakeet-tdt-0.6b-v3" in german["error"]["message"]
    assert "klingon" in unknown["error"]["message"]
    assert english["text"] == unset["text"] != ""

    known = [line.split() for line in program.run("models").stdout.split("\n\n")[0].splitlines()]
    assert [row for row in known if row[-1] == "yes"] == [
        ["nvidia/parakeet-ctc-0.6b", "English", "600M", "CC-BY-4.0", "yes"]
    ]
