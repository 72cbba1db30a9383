"""What the options of Deepgram's and OpenAI's routes do, with the tiny model."""

import hashlib
import json
import re
import subprocess
from pathlib import Path

import openai
import pytest
from harness import ffmpeg, write_wav


def warned_of(reply):
    return {each["parameter"] for each in reply.json["metadata"].get("warnings", [])} - {"audio"}


def test_the_words_are_the_command_lines_and_bare_unless_punctuated(serve, program, tmp_path):
    audio = write_wav(tmp_path / "two.wav", 3, channels=2).read_bytes()
    row = json.loads(program.transcribe("two.wav", "--multichannel", "-l", "en", "-f", "json").stdout)
    server = serve()
    reply = server.listen(
        iter([audio[:999], audio[999:]]), "multichannel=true&paragraphs=TRUE&utterances&tag=a+b&extra=k:v:w"
    )
    metadata, results = reply.json["metadata"], reply.json["results"]
    assert (metadata["sha256"], metadata["duration"]) == (hashlib.sha256(audio).hexdigest(), 3)
    assert (metadata["tags"], metadata["extra"], warned_of(reply)) == (["a b"], {"k": "v:w"}, set())
    assert metadata["request_id"] == reply.headers["dg-request-id"]
    assert len(results["channels"]) == 2
    for number, channel in enumerate(results["channels"]):
        (heard,) = channel["alternatives"]
        expected = [(word["word"], word["start"], word["end"]) for word in row["words"] if word["channel"] == number]
        assert [(word["punctuated_word"], word["start"], word["end"]) for word in heard["words"]] == expected
        assert heard["paragraphs"]["transcript"].split() == heard["transcript"].split()
        assert [word for each in results["utterances"] if each["channel"] == number for word in each["words"]] == heard[
            "words"
        ]

    first = server.listen(audio).transcript.split()[0]
    assert server.listen(audio, f"replace={first}:%C3%89va.&punctuate=true").transcript.startswith("Éva. ")
    assert server.listen(audio, f"replace={first}:%C3%89va.").transcript.startswith("éva ")


def test_the_command_and_deepgrams_route_take_every_option_of_the_table(serve, program, wav, tiny_speakers):
    # A unit test holds Python's list to the table.
    source = (Path(__file__).parents[2] / "python/voxmill/_options.py").read_text()
    options = dict(re.findall(r"^    (\w+): (\w+).* \| None$", source, re.MULTILINE))
    assert {"numerals", "beam_size"} < options.keys()
    flags = program.run("transcribe", "--help").stdout
    assert [name for name in options if f"--{name.replace('_', '-')}" not in flags] == []

    not_deepgrams = {"translate", "prompt", "beam_size", "track", "keyterms", "channel_names"}
    values = {"language": "en", "replace": "a:b", "redact": "numbers", "encoding": "mulaw", "sample_rate": "8000"}
    usual = {"bool": "true", "int": "1"}
    query = "&".join(f"{name}={values.get(name) or usual[options[name]]}" for name in options.keys() - not_deepgrams)
    server = serve("--speaker-model", tiny_speakers)
    assert warned_of(server.listen(wav, query)) <= {"language"}  # which this model only takes as an alphabet


def test_no_option_is_ignored_silently(serve, wav):
    server = serve()
    for query, warned in {
        "model=nova-3&diarize=false&mip_opt_out=true&version=latest&redact=false&keyterm=Ana": set(),
        "model=nova-3-general&encoding=flac&keywords=Ana": set(),
        "profanity_filter=true&filler_words=true&model=base": set(),
        **{f"model={name}": {"model"} for name in ("nova-3-medical", "phonecall", "meeting", "finance", "large-v3")},
        "model=whisper-large&utt_split=1&sample_rate=8000": {"model", "utt_split", "sample_rate"},
        "diarize=true&summarize=v2&puntuate=true&%FF=1": {"diarize", "summarize", "puntuate", "\ufffd"},
        "keywords=Ana:2&detect_language=true": {"keywords", "detect_language"},
    }.items():
        assert warned_of(server.listen(wav, query)) == warned, query
    for query in (
        "redact=phi",
        "redact=numbers&REDACT=phi",
        "redact_pii=true",
        "punctuate=yes",
        "utt_split=nan",
        "keyterm=" + "x" * 101,
        "replace=:x",
        "encoding=mp9",
        "model=nova&model=base",
        "callback_method=GET",
    ):
        reply = server.listen(wav, query)
        assert (reply.status, reply.json["err_code"]) == (400, "INVALID_QUERY_PARAMETER"), query
    for query in ("model=other", "language=klingon", "language=ja"):
        assert server.listen(wav, query).status == 400, query


def test_audio_with_no_header(serve, wav, tmp_path):
    server = serve()
    raw = ffmpeg("-i", tmp_path / "a.wav", "-f", "s16le", "-")
    assert server.listen(raw, "encoding=linear16&sample_rate=16000").transcript == server.listen(wav).transcript


def test_openais_formats_models_and_errors(serve, program, checkpoint_maker, wav, tmp_path):
    subprocess.run([checkpoint_maker, tmp_path / "small-whisper", "whisper"], check=True)
    server = serve("-m", tmp_path / "small-whisper", "--api-key", "secret")
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key="secret", max_retries=0)
    transcriptions = client.audio.transcriptions
    for theirs, ours in (("text", "txt"), ("srt", "srt"), ("vtt", "vtt")):
        written = transcriptions.create(file=wav, model="whisper-1", response_format=theirs)
        assert written == program.transcribe("a.wav", "-f", ours).stdout
    text = transcriptions.create(file=wav, model="gpt-4o-transcribe").text
    events = list(transcriptions.create(file=wav, model="gpt-4o-transcribe", stream=True))
    assert (events[0].delta, events[1].text, len(events)) == (text, text, 2)

    default, whisper = (model.id for model in client.models.list())
    assert client.models.retrieve("whisper-1").id == default
    raw = transcriptions.with_raw_response.create(file=wav, model="whisper-1", prompt="a")
    assert raw.headers["x-voxmill-model"].startswith(f"{whisper}@")
    raw = transcriptions.with_raw_response.create(file=wav, model=default, prompt="a", temperature=0.5)
    assert raw.headers["x-voxmill-warnings"].startswith("not carried out: prompt, temperature")
    assert raw.headers["x-voxmill-model"].startswith(f"{default}@")
    raw = transcriptions.with_raw_response.create(
        file=wav, model="nova-3-medical", language="de", extra_query={"diarize": "true"}
    )
    assert [said in raw.headers["x-voxmill-warnings"] for said in ("diarize", "domain", "alphabet")] == [True] * 3
    raw = client.audio.translations.with_raw_response.create(file=wav, model="whisper-1")
    assert raw.headers["x-voxmill-model"].startswith(f"{whisper}@")

    with pytest.raises(openai.BadRequestError, match="cannot translate"):
        client.audio.translations.create(file=wav, model=default)
    with pytest.raises(openai.BadRequestError, match="response_format"):
        transcriptions.create(file=wav, model="whisper-1", response_format="docx")
    with pytest.raises(openai.BadRequestError, match="the recording: is not audio"):
        transcriptions.create(file=b"some text " * 100, model="whisper-1")
    with pytest.raises(openai.NotFoundError, match="no model of that name"):
        transcriptions.create(file=wav, model="other")
    with pytest.raises(openai.AuthenticationError, match="API key"):
        client.with_options(api_key="secre").audio.transcriptions.create(file=wav, model="whisper-1")


def test_a_request_for_redaction_never_gets_clear_text(serve, wav, receiver):
    server = serve()
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key="any", max_retries=0)
    for place in ("extra_body", "extra_query"):
        with pytest.raises(openai.BadRequestError, match="cannot redact 'phi'"):
            client.audio.transcriptions.create(file=wav, model="whisper-1", **{place: {"redact": ["phi"]}})
        # This shows that the rule ran, which takes English.
        with pytest.raises(openai.BadRequestError, match="can be redacted only in English"):
            client.audio.transcriptions.create(
                file=wav, model="whisper-1", language="de", **{place: {"redact": "numbers"}}
            )
    assert server.ask("POST", "/page/transcribe?redact=phi", wav).status == 400
    for keys in ({"redact": "numbers"}, {"options": {"redact": ["pci"]}}):
        body = json.dumps({"url": f"{receiver.url}/a.wav"} | keys).encode()
        reply = server.ask("POST", "/v1/listen", body, {"Content-Type": "application/json"})
        assert "in the query" in reply.json["err_msg"]
    part = b'--edge\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n'
    for route in ("/v1/listen", "/page/transcribe"):
        for name, status in ((b"redact", 400), (b"note", 200)):
            form = part % (name, b"numbers") + part % (b"file", wav) + b"--edge--"
            assert (
                server.ask("POST", route, form, {"Content-Type": "multipart/form-data; boundary=edge"}).status == status
            )


def test_profanity_is_masked(serve, wav):
    server = serve()
    first = server.listen(wav).transcript.split()[0]
    assert server.listen(wav, f"replace={first}:shit&profanity_filter=true").transcript.startswith("**** ")


def test_openais_languages_logprobs_and_stream(serve, wav):
    create = openai.OpenAI(base_url=f"{serve().url}/v1", api_key="any").audio.transcriptions.create
    reply = create(file=wav, model="gpt-transcribe", include=["logprobs"], extra_body={"languages": ["de"]})
    assert reply.model_dump()["languages"] == [{"code": "de"}]
    assert "".join(each.token for each in reply.logprobs) == reply.text
    assert create(file=wav, model="gpt-transcribe", extra_body={"languages": ["auto"]}).text == reply.text
    with pytest.raises(openai.BadRequestError, match="Japanese"):
        create(file=wav, model="gpt-transcribe", extra_body={"languages": ["de", "ja"]})
    assert create(file=wav, model="whisper-1", response_format="srt", extra_body={"stream": True}).startswith("1\n")


def test_a_message_names_only_what_its_reader_can_set(serve):
    server = serve()
    noise = bytes(range(256)) * 40
    assert server.listen(noise).json["err_msg"].endswith("export it as WAV; for bare samples, give encoding=")
    assert server.ask("POST", "/page/transcribe", noise).json["err_msg"].endswith("export it as WAV")
    assert "such as model=openai/whisper" in server.listen(noise, "language=ja").json["err_msg"]


def test_the_metrics_and_the_log_count_requests_and_hold_nothing_of_them(serve, wav):
    server = serve()
    reply = server.listen(wav, "keyterm=Hushword&tag=Hushword")
    server.listen(wav, "keyterm=Hushword%01")
    server.ask("GET", "/Hushword?Hushword", headers={"Authorization": "Token Hushword"})
    lines = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    assert [(line["route"], line["status"]) for line in lines] == [
        ("POST /v1/listen", 200),
        ("POST /v1/listen", 400),
        ("other", 404),
    ]
    assert (lines[0]["id"], lines[0]["audio_seconds"]) == (reply.json["metadata"]["request_id"], 1)
    assert not re.search(f"Hushword|{reply.transcript}", server.log + server.ask("GET", "/metrics").body.decode())
    assert [server.metric(name) for name in ("audio_seconds_total", "errors_total", "queued_chunks")] == [1, 2, 0]
    assert server.metric("batched_chunks_total") >= server.metric("batches_total") > 0
    assert server.metric("request_seconds_count") > 3
