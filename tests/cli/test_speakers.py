"""Speaker labels in every format and on every route, with tiny models."""

import contextlib
import csv
import io
import itertools
import json
import re
import shutil

import openai
import pytest
from harness import lines_of, rows_of, write_manifest, write_wav
from mock_hub import Server


@pytest.fixture
def diarize(program, tiny_speakers, tmp_path):
    write_wav(tmp_path / "a talk.wav", 7)
    return lambda *arguments, **options: program.transcribe(*arguments, "--speaker-model", tiny_speakers, **options)


def turns_in(labelled):
    return [speaker for speaker, _ in itertools.groupby(labelled)]


def test_every_format_shows_the_same_turns_and_no_word_changes(diarize, program, tmp_path):
    diarize("a talk.wav", "--speakers", "2", "-o", "out", "-f", "json,txt,srt,vtt,csv,rttm")
    output = {path.suffix[1:]: path.read_text("utf-8-sig") for path in (tmp_path / "out").glob("a talk.*")}
    row = json.loads(output["json"])
    turns = turns_in(word.pop("speaker") for word in row["words"])
    assert turns[:2] == ["speaker 0", "speaker 1"]
    (plain,) = rows_of(program.transcribe("a talk.wav", "-f", "json"))
    assert (row["words"], row["text"]) == (plain["words"], plain["text"])

    assert turns_in(segment["speaker"] for segment in row["segments"]) == turns
    assert [line.split(": ")[0] for line in output["txt"].splitlines()] == turns
    assert turns_in(re.findall(r"-->.*\n(speaker \d): ", output["srt"])) == turns
    assert turns_in(re.findall(r"<v (.*?)>", output["vtt"])) == turns
    assert turns_in(each["speaker"] for each in csv.DictReader(io.StringIO(output["csv"]))) == turns
    lines = [line.split() for line in output["rttm"].splitlines()]
    assert {(len(line), *line[:3]) for line in lines} == {(10, "SPEAKER", "a_talk", "1")}
    assert turns_in(line[7].replace("_", " ") for line in lines) == turns
    assert float(lines[-1][3]) + float(lines[-1][4]) == pytest.approx(row["words"][-1]["end"], abs=0.002)


def test_labels_do_not_depend_on_the_batch_or_the_replicas(diarize, tmp_path):
    inputs = [write_wav(tmp_path / f"{seed}.wav", 3 + 2 * seed, seed) for seed in range(3)]
    settings = (["--batch-size", "1", "--replicas", "1"], ["--batch-size", "32", "--replicas", "3"])
    first, second = (diarize(*inputs, "--speakers", "2-3", "-f", "rttm", *each).stdout for each in settings)
    assert first == second != ""


def test_channels_share_no_label_and_lend_their_names(diarize, tmp_path):
    write_wav(tmp_path / "call.wav", 5, channels=2)

    def labels(*flags):
        (row,) = rows_of(diarize("call.wav", "-f", "json", *flags))
        return {(word["channel"], word["speaker"]) for word in row["words"]}

    assert len({name for _, name in labels("--multichannel", "--speakers", "2")}) == 2
    assert labels("--channel-names", "caller,agent", "--speakers", "2") == {(0, "caller"), (1, "agent")}
    assert labels("--speakers", "2") == {(0, "speaker 0"), (0, "speaker 1")}
    named = labels("--channel-names", "caller,agent", "--speakers", "3")
    assert named - {(0, "caller"), (1, "agent")} in ({(0, "caller 2")}, {(1, "agent 2")})


def test_rttm_asks_for_speakers_and_another_count_or_model_makes_outputs_stale(diarize, program, tiny_speakers):
    lines = diarize("a talk.wav", "a talk.wav", "-f", "rttm").stdout.splitlines()
    assert [(line.split()[1], line.split()[7]) for line in (lines[0], lines[-1])] == [
        ("a_talk", "speaker_0"),
        ("a_talk#2", "speaker_0"),
    ]
    diarize("a talk.wav", "--speakers", "2", "-o", "out")
    assert "stale" not in diarize("a talk.wav", "--speakers", "2-2", "-o", "out").stderr
    assert "stale" in diarize("a talk.wav", "--speakers", "3", "-o", "out").stderr
    other = shutil.copytree(tiny_speakers, program.folder / "other")
    assert "stale" in program.transcribe("a talk.wav", "--speakers", "2", "-o", "out", "--speaker-model", other).stderr


@pytest.mark.parametrize("count", ["0", "33", "3-2", "two", "2-", "1-2-3"])
def test_a_wrong_count_is_refused(program, count):
    assert "or a range such as 2-4" in program.transcribe("a.wav", "--speakers", count, status=2).stderr


def test_the_speaker_model_passes_verify_and_is_no_recogniser(program, tiny_speakers, wav):
    for precision in ("int8", "float32"):
        assert "PASSED" in program.run("verify", "a.wav", "-m", tiny_speakers, "--precision", precision).stdout
    assert "needs a speech model" in program.run("transcribe", "a.wav", "-m", tiny_speakers, status=2).stderr
    assert "not a speaker model" in program.transcribe("a.wav", "--speaker-model", program.model, status=2).stderr


def test_a_wrong_download_is_not_kept_and_beside_a_compiled_model_there_is_none(program, tiny_speakers, wav):
    with contextlib.closing(Server(lambda handler, _: handler.reply(200, body=b"other weights"))) as hub:
        program.environment |= {"VOXMILL_MODELSCOPE": hub.url, "VOXMILL_CACHE": str(program.folder / "cache")}
        assert "HF_HUB_OFFLINE" in program.transcribe("a.wav", "--diarize", status=2).stderr
        del program.environment["HF_HUB_OFFLINE"]
        program.run("compile", program.model, "-o", "words.voxmill")
        program.run("compile", tiny_speakers, "-o", "speakers.voxmill")
        offline = ["transcribe", "a.wav", "-m", "words.voxmill", "--diarize"]
        assert "voxmill compile campplus" in program.run(*offline, status=2).stderr
        assert program.run(*offline, "--speaker-model", "speakers.voxmill").stdout.startswith("speaker 0: ")
        assert "not a speaker model" in program.run(*offline, "--speaker-model", "models/campplus", status=2).stderr
        program.run(*offline, "--speaker-model", tiny_speakers / "campplus_cn_en_common.pt")
        assert hub.requests == []

        (error,) = lines_of(program.transcribe("a.wav", "--diarize", status=2), "error")
        assert re.search("SHA-256 is wrong.*--speaker-model FOLDER", error)
        assert list((program.folder / "cache").rglob("*.pt*")) == []


def test_eval_scores_speakers_against_turns(diarize, program, tiny_speakers, tmp_path):
    (row,) = rows_of(diarize("a talk.wav", "--speakers", "2", "-f", "json"))

    def scored(key, turns, *flags, status=0):
        manifest = write_manifest(tmp_path / "turns.jsonl", {"audio_filepath": "a talk.wav", key: turns})
        models = ["-m", program.model, "--speaker-model", tiny_speakers]
        return program.run("eval", manifest, *models, "--speakers", "2", "--exact", *flags, status=status)

    right = json.loads(scored("segments", row["segments"], "--json").stdout)["speakers"]
    assert right == {"error_rate": 0, "words": len(row["words"]), "wrong": 0, "rows": 1, "rows_with_right_count": 1}
    lesser = min(sum(word["speaker"] == f"speaker {number}" for word in row["words"]) for number in (0, 1))
    assert (
        f"({lesser} of the {len(row['words'])} words" in scored("turns", [{"speaker": 7, "text": row["text"]}]).stdout
    )
    assert '"turns" must be' in scored("turns", ["hello"], status=2).stderr


def test_deepgrams_route_labels_words_utterances_and_paragraphs(diarize, serve, tiny_speakers, tmp_path):
    (row,) = rows_of(diarize("a talk.wav", "--speakers", "2", "-f", "json"))
    expected = [int(word["speaker"][-1]) for word in row["words"]]
    server = serve("--speaker-model", tiny_speakers)
    audio = (tmp_path / "a talk.wav").read_bytes()
    results = server.listen(audio, "speakers=2&utterances=true&paragraphs=true&filler_words=true").json["results"]
    (heard,) = results["channels"][0]["alternatives"]
    assert [word["speaker"] for word in heard["words"]] == expected
    assert all(0 < word["speaker_confidence"] <= 1 for word in heard["words"])
    assert [each["speaker"] for each in results["utterances"] for _ in each["words"]] == expected
    paragraphs = heard["paragraphs"]
    assert [each["speaker"] for each in paragraphs["paragraphs"] for _ in range(each["num_words"])] == expected
    assert [int(each) for each in re.findall(r"\nSpeaker (\d): ", paragraphs["transcript"])] == turns_in(expected)
    for query, is_labelled in {"diarize=true": True, "diarize_model=latest": True, "diarize=false": False}.items():
        words = server.listen(audio, query).json["results"]["channels"][0]["alternatives"][0]["words"]
        assert ("speaker" in words[0]) == is_labelled
    assert [server.listen(audio, query).status for query in ("diarize_model=v9", "speakers=0")] == [400, 400]


def test_a_server_without_the_speaker_model_still_gives_deepgrams_clients_their_words(serve, wav):
    server = serve()
    reply = server.listen(wav, "diarize=true")
    assert reply.transcript == server.listen(wav).transcript
    assert [warning["parameter"] for warning in reply.json["metadata"]["warnings"]] == ["diarize"]
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key="any", max_retries=0)
    with pytest.raises(openai.InternalServerError, match="speaker model"):
        client.audio.transcriptions.create(file=wav, model="whisper-1", response_format="diarized_json")
