"""CAM++ with its real weights."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import deepgram
import openai
import pytest
from deepgram.environment import DeepgramClientEnvironment
from deepgram_captions import DeepgramConverter, webvtt
from harness import Program, ffmpeg
from mock_hub import Server as Mock
from openai.types.audio import TranscriptionDiarized
from recordings import STORY, plain_words

from voxbench import speakers
from voxbench.program import DEFAULT_MODEL
from voxbench.server import Server

pytestmark = pytest.mark.real_model

VOICES = ["en-us", "en-us+f4"]
LINES = STORY[:6]


@pytest.fixture(scope="module")
def weights():
    return Path(os.environ.get("VOXMILL_TEST_SPEAKERS") or pytest.fail("run scripts/test model, which fetches CAM++"))


@pytest.fixture
def dialogue(recording):
    for number, line in enumerate(LINES):
        recording.say(line, VOICES[number % 2])
        recording.pause(0.3)
    recording.save()
    return recording


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "openai/whisper-base"])
def test_two_voices_take_turns(voxmill, weights, dialogue, model):
    row = dialogue.transcribe(voxmill, "-m", model, "--diarize", "--speaker-model", weights)
    for number, (_, start, end) in enumerate(dialogue.phrases):
        inside = {word["speaker"] for word in row["words"] if start < (word["start"] + word["end"]) / 2 < end}
        assert inside == {f"speaker {number % 2}"}


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_it_passes_verify(voxmill, weights, dialogue, precision):
    assert b"PASSED" in voxmill.run("verify", dialogue.path, "-m", weights, "--precision", precision).output


def test_an_embedding_is_that_of_pytorch(core_binary, weights, corpus, tmp_path):
    (clip,) = corpus.glob("librispeech-clean/**/1580-141084-0000.flac")
    ffmpeg("-i", clip, "-f", "f32le", tmp_path / "clip.f32")
    command = [core_binary, "embeddings", weights, tmp_path / "clip.f32", "--precision", "float32"]
    embedding = json.loads(subprocess.check_output(command))
    assert embedding[:4] == pytest.approx([-0.257, -0.945, -0.743, -0.058], abs=0.002)
    assert sum(value**2 for value in embedding) ** 0.5 == pytest.approx(7.037, abs=0.002)


def test_recorded_calls_and_meetings_meet_their_targets(voxmill, corpus):
    counts = speakers.scored(voxmill, speakers.calls(corpus)[:10])
    assert (counts["wrong"] / counts["words"] < 0.015, counts["rows_with_right_count"]) == (True, 10)
    assert [finding for finding in speakers.meetings(voxmill, corpus) if not finding.passed] == []


def test_the_first_use_fetches_it_once(voxmill_binary, tiny_checkpoint, weights, dialogue, tmp_path):
    content = (weights / "campplus_cn_en_common.pt").read_bytes()
    path = "/models/iic/speech_campplus_sv_zh_en_16k-common_advanced/resolve/v1.0.0/campplus_cn_en_common.pt"

    def answer(handler, asked):
        handler.reply(200, body=content) if asked == "/store" else handler.reply(302, {"Location": "/store"})

    program = Program(voxmill_binary, tiny_checkpoint, tmp_path / "cache", tmp_path)
    with contextlib.closing(Mock(answer)) as hub:
        program.environment |= {"VOXMILL_MODELSCOPE": hub.url, "HF_HUB_OFFLINE": "0"}
        assert program.transcribe(dialogue.path, "--diarize").stdout.startswith("speaker 0: ")
        name = program.run("models", "pull", "campplus").stdout.strip().removesuffix(":int8")
        assert [request.path for request in hub.requests] == [path, "/store"]
        assert [line.split()[2] for line in program.run("models").stdout.splitlines() if name in line] == ["compiled"]
        program.run("compile", "campplus", "-o", "speakers.voxmill")
        assert "PASSED" in program.run("verify", dialogue.path, "-m", "speakers.voxmill").stdout
        assert name in program.run("models", "remove", "campplus").stdout


def test_both_official_clients_and_deepgrams_captions_read_the_speakers(voxmill_binary, weights, dialogue, tmp_path):
    audio = dialogue.path.read_bytes()
    expected = [(number % 2, plain_words(line)[:3]) for number, line in enumerate(LINES)]
    flags = ["--port", "0", "--speaker-model", weights, "--state-dir", tmp_path / "state"]
    with Server([voxmill_binary, "serve", *flags]) as server:
        addresses = DeepgramClientEnvironment(base=server.url, production="", agent="", agent_rest="")
        media = deepgram.DeepgramClient(api_key="any", environment=addresses).listen.v1.media
        reply = media.transcribe_file(request=audio, diarize=True, smart_format=True, utterances=True)
        assert [(each.speaker, plain_words(each.transcript)[:3]) for each in reply.results.utterances] == expected
        heard = reply.results.channels[0].alternatives[0]
        assert [each.speaker for each in heard.paragraphs.paragraphs] == [speaker for speaker, _ in expected]
        assert all(word.speaker in (0, 1) and word.speaker_confidence > 0.5 for word in heard.words)
        captions = webvtt(DeepgramConverter(json.loads(reply.json())))
        assert ("<v Speaker 0>The children" in captions, "<v Speaker 1>Their mother" in captions) == (True, True)

        create = openai.OpenAI(base_url=f"{server.url}/v1", api_key="any").audio.transcriptions.create
        asked = {"model": "gpt-4o-transcribe-diarize", "response_format": "diarized_json", "chunking_strategy": "auto"}
        whole = TranscriptionDiarized.model_validate(create(file=audio, **asked).model_dump(exclude_unset=True))
        assert [("AB".index(each.speaker), plain_words(each.text)[:3]) for each in whole.segments] == expected
        *segments, done = create(file=audio, stream=True, **asked)
        assert [each.model_dump() for each in segments] == [each.model_dump() for each in whole.segments]
        assert (done.type, done.text) == ("transcript.text.done", whole.text)
