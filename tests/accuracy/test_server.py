"""Deepgram's and OpenAI's own clients, unchanged but for the address, against real models."""

import time

import deepgram
import openai
import pytest
from deepgram.environment import DeepgramClientEnvironment
from deepgram.types import ListenV1AcceptedResponse, ListenV1Response, ListModelsV1Response
from openai.types import Model
from openai.types.audio import Transcription, TranscriptionVerbose, TranslationVerbose
from recordings import GREETING, QUESTION, plain_words

from voxbench.manifest import read_manifest
from voxbench.program import DEFAULT_MODEL
from voxbench.receiver import Receiver
from voxbench.server import PATIENCE, Server

pytestmark = pytest.mark.real_model

WHISPER = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def server(voxmill_binary, tmp_path_factory):
    flags = ["--port", "0", "--api-key", "secret", "--allow-address", "127.0.0.1", "-m", DEFAULT_MODEL, "-m", WHISPER]
    with Server([voxmill_binary, "serve", *flags, "--state-dir", tmp_path_factory.mktemp("state")]) as started:
        yield started


@pytest.fixture
def deepgrams(server):
    addresses = DeepgramClientEnvironment(base=server.url, production="", agent="", agent_rest="")
    return deepgram.DeepgramClient(api_key="secret", environment=addresses)


@pytest.fixture
def openais(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key="secret")


@pytest.fixture
def greeting(recording):
    recording.say(GREETING)
    recording.pause(2)
    recording.say(QUESTION)
    recording.save()
    return recording


def validated(kind, reply):
    """The clients build their objects unchecked."""
    return kind.model_validate(reply.model_dump(exclude_unset=True))


def alternative_in(reply):
    return validated(ListenV1Response, reply).results.channels[0].alternatives[0]


def test_deepgrams_client_with_a_file(deepgrams, voxmill, greeting):
    transcribe = deepgrams.listen.v1.media.transcribe_file
    audio = greeting.path.read_bytes()
    reply = transcribe(request=audio, model="nova-3", smart_format=True, utterances=True)
    assert alternative_in(reply).transcript == greeting.transcribe(voxmill, "--numerals")["text"]
    assert [plain_words(each.transcript) for each in reply.results.utterances] == [
        plain_words(GREETING),
        plain_words(QUESTION),
    ]
    assert [info["name"] for info in reply.metadata.model_info.values()] == [DEFAULT_MODEL]
    assert len(transcribe(request=audio, utterances=True, utt_split=5).results.utterances) == 1
    assert alternative_in(transcribe(request=iter([audio]))).transcript == " ".join(plain_words(greeting.text))
    assert (
        transcribe(request=audio, model="whisper-tiny", detect_language=True).results.channels[0].detected_language
        == "en"
    )
    listed = validated(ListModelsV1Response, deepgrams.manage.v1.models.list()).stt
    assert [(model.name, "ja" in model.languages) for model in listed] == [(DEFAULT_MODEL, False), (WHISPER, True)]


def test_deepgrams_client_with_a_url_a_callback_and_redaction(deepgrams, recording):
    recording.say("My account number is four seven one nine two.")
    recording.save()
    with Receiver() as receiver:
        receiver.files["/a.wav"] = recording.path.read_bytes()
        accepted = deepgrams.listen.v1.media.transcribe_url(
            url=f"{receiver.url}/a.wav", callback=receiver.url, redact="numbers"
        )
        deadline = time.monotonic() + PATIENCE
        while not receiver.callbacks and time.monotonic() < deadline:
            time.sleep(0.05)
    reply = ListenV1Response.model_validate(receiver.callbacks[0].json)
    assert reply.metadata.request_id == validated(ListenV1AcceptedResponse, accepted).request_id
    assert alternative_in(reply).transcript == "my account number is [redacted]"


def test_no_language_is_forced_and_a_whisper_does_what_only_it_can(deepgrams, openais, recording):
    recording.say("Доброе утро, я хочу открыть новый счёт.", voice="ru")
    audio = recording.save().read_bytes()
    transcribe = deepgrams.listen.v1.media.transcribe_file
    assert any("а" <= letter <= "я" for letter in alternative_in(transcribe(request=audio)).transcript)
    for options in ({"detect_language": True}, {"model": "whisper-large", "language": "ru"}):
        assert [info["name"] for info in transcribe(request=audio, **options).metadata.model_info.values()] == [WHISPER]
    create = openais.audio.transcriptions.with_raw_response.create
    reply = create(file=recording.path, model="whisper-1", language="ru", prompt="Bank.")
    assert reply.headers["X-Voxmill-Model"].startswith(WHISPER)


def test_fillers_are_left_out_on_deepgrams_route_alone(deepgrams, openais, corpus):
    audio = (corpus / "bank-calls/mono/637938e7c1194810.flac").read_bytes()
    transcribe = deepgrams.listen.v1.media.transcribe_file
    kept, dropped = (
        plain_words(alternative_in(transcribe(request=audio, filler_words=each)).transcript) for each in (True, None)
    )
    assert kept != dropped == [word for word in kept if word not in ("uh", "um")]
    assert plain_words(openais.audio.transcriptions.create(file=audio, model="whisper-1").text) == kept


def test_openais_client(openais, voxmill, greeting):
    row = greeting.transcribe(voxmill, "--model", WHISPER)
    options = {"file": greeting.path, "model": WHISPER, "response_format": "verbose_json"}
    reply = validated(
        TranscriptionVerbose, openais.audio.transcriptions.create(**options, timestamp_granularities=["word"])
    )
    assert (reply.text, reply.language, reply.duration) == (row["text"], "english", row["duration"])
    assert [(word.start, word.end) for word in reply.words] == [(word["start"], word["end"]) for word in row["words"]]
    assert "".join(segment.text for segment in reply.segments).strip() == reply.text
    translation = validated(TranslationVerbose, openais.audio.translations.create(**options | {"model": "whisper-1"}))
    assert translation.text == greeting.transcribe(voxmill, "--model", WHISPER, "--translate")["text"]
    assert [validated(Model, model).id for model in openais.models.list()] == [DEFAULT_MODEL, WHISPER]


def test_recorded_speech_gives_the_command_lines_words(deepgrams, openais, voxmill, corpus):
    clips = read_manifest(corpus / "bench.jsonl")[:3]
    for clip, text in zip(clips, voxmill.transcribe(clips, "-l", "en").texts, strict=True):
        assert (
            alternative_in(
                deepgrams.listen.v1.media.transcribe_file(request=clip.path.read_bytes(), punctuate=True)
            ).transcript
            == text
        )
        assert (
            validated(
                Transcription, openais.audio.transcriptions.create(file=clip.path, model="whisper-1", language="en")
            ).text
            == text
        )


def test_deepgrams_client_gets_tags(deepgrams, recording):
    recording.say("My name is Jennifer Wilson, and my card number is 4 1 1 1, 2 2 3 3, 4 4 5 5, 6 6 7 7.")
    reply = deepgrams.listen.v1.media.transcribe_file(
        request=recording.save().read_bytes(), redact=["pci", "pii"], smart_format=True, utterances=True
    )
    alternative = alternative_in(reply)
    assert alternative.transcript == "My name is [NAME_1], and my card number is [CREDIT_CARD_1]."
    assert [word.word for word in alternative.words if "[" in word.word] == ["[NAME_1]", "[CREDIT_CARD_1]"]
    assert "jennifer" not in reply.model_dump_json().lower()
