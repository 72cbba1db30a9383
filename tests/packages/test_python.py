"""The Python package, with a tiny model."""

import dataclasses
import fcntl
import io
import itertools
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import PATIENCE, ffmpeg, rows_of, write_wav

import voxmill


def samples_in(path):
    with wave.open(str(path)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), np.int16).reshape(-1, sound.getnchannels())


def test_every_kind_of_input_gives_the_commands_words(engine, program, wav):
    (row,) = rows_of(program.transcribe(wav, "-f", "jsonl"))
    transcript = engine.transcribe(wav)
    assert (transcript.text, transcript.duration, transcript.model) == (row["text"], 2, row["model"])
    unmended = [(*word.values(), None, None) for word in row["words"]]
    assert [dataclasses.astuple(word) for word in transcript.words] == unmended
    assert [(each.start, each.text) for each in transcript.segments] == [
        (s["start"], s["text"]) for s in row["segments"]
    ]
    assert transcript.srt == program.transcribe(wav, "-f", "srt").stdout != ""
    assert pickle.loads(pickle.dumps(transcript)) == transcript

    whole = samples_in(wav)[:, 0]
    strided = np.repeat(whole / 32768, 2)[::2]
    content = wav.read_bytes()
    for audio in (str(wav), content, bytearray(content), memoryview(content), whole, whole.astype(">i2"), strided):
        assert engine.transcribe(audio, sample_rate=16000) == transcript


def test_files_dictionaries_and_pairs_are_inputs(engine, wav):
    expected = engine.transcribe(wav)
    samples = samples_in(wav)
    written = io.BytesIO()
    written.write(wav.read_bytes())
    with wav.open("rb") as file:
        forms = [
            file,
            written,
            (16000, samples),
            {"array": samples.T / 32768, "sampling_rate": 16000, "path": "gone.wav"},
            {"bytes": wav.read_bytes(), "path": "gone.wav"},
            {"bytes": None, "path": str(wav)},
        ]
        assert list(engine.transcribe_many(forms, sample_rate=8000)) == [expected] * len(forms)
    with wav.open() as text, pytest.raises(TypeError, match="'rb'"):
        engine.transcribe(text)
    assert [word for segment in expected.segments for word in segment.words] == expected.words != []


def test_a_long_recording_reports_its_progress(engine, tmp_path):
    reports = []
    engine.transcribe(
        (np.tile(samples_in(write_wav(tmp_path / "a.wav")), (900, 1)), 16000),
        progress=lambda *both: reports.append(both),
    )
    assert reports == sorted(reports) and reports[-1] == (1800, 1800)
    assert any(0 < done < 1800 for done, _ in reports)


def test_doubtful_words_from_an_array_with_no_rate_get_a_warning(engine, wav):
    with pytest.warns(UserWarning, match="give its sample_rate="):
        assert engine.transcribe(samples_in(wav)[:2000]).warnings[-1].code == "assumed_rate"


def test_speakers_reach_words_segments_and_subtitles(tiny_model, tiny_speakers, tmp_path):
    with voxmill.Engine(tiny_model, speaker_model=tiny_speakers) as engine:
        transcript = engine.transcribe(write_wav(tmp_path / "talk.wav", 7), speakers=(2, 2))
        assert transcript == engine.transcribe(tmp_path / "talk.wav", speakers=2, diarize=True)
    assert {segment.speaker for segment in transcript.segments} == {"speaker 0", "speaker 1"}
    assert all(word.speaker == segment.speaker for segment in transcript.segments for word in segment.words)
    assert "<v speaker 1>" in transcript.vtt


def test_an_array_is_resampled_and_split_as_a_file_is(engine, tmp_path):
    call = tmp_path / "call.wav"
    ffmpeg("-i", write_wav(tmp_path / "wide.wav", channels=2), "-ar", "8000", call)
    names = {"channel_names": ["caller", "agent"]}
    transcript = engine.transcribe(call, **names)
    assert {segment.speaker for segment in transcript.segments} == {"caller", "agent"}
    assert engine.transcribe(np.asfortranarray(samples_in(call)), sample_rate=8000, **names) == transcript
    assert engine.transcribe((samples_in(call), 8000.0), **names) == transcript
    raw = samples_in(call).tobytes()
    assert engine.transcribe(raw, encoding="linear16", sample_rate=8000, channels=2, **names) == transcript


def test_text_options_reach_the_words(engine, wav):
    first = engine.transcribe(wav).words[0].text
    assert engine.transcribe(wav, replace={first: "Zoë => 1"}, numerals=False, language=None).text.startswith(
        "Zoë => 1"
    )
    assert first.upper() in engine.transcribe(wav, keyterms=iter([first.upper()])).text


@pytest.mark.parametrize(
    ("audio", "options", "kind", "message"),
    [
        (np.zeros(99, np.int32), {}, TypeError, "floats from -1 to 1, or int16, not int32"),
        (np.zeros(99, np.complex64), {}, TypeError, "not complex64"),
        (np.zeros((2, 999)), {}, ValueError, r"not \(2, 999\); transpose"),
        (np.zeros((9, 1, 1)), {}, ValueError, "must have the shape"),
        (np.array(0.5), {}, ValueError, "must have the shape"),
        (np.full(99, -9000.0), {}, ValueError, "from -1 to 1, but these reach 9000"),
        (np.full(99, np.nan), {}, ValueError, "reach nan"),
        (np.zeros(99), {"sample_rate": 16}, ValueError, "must be from 1000 to"),
        (np.zeros(99), {"sample_rate": 44.1}, ValueError, "whole number of hertz"),
        ((np.zeros(99), "16000"), {}, ValueError, "whole number of hertz"),
        ([0.1, 0.2], {}, TypeError, "audio must be a path, bytes, an array"),
        ("no\udcff.wav", {}, FileNotFoundError, r"no\\xff.wav: No such file"),
        ("a.wav\0.txt", {}, ValueError, "null character"),
        (b"a few plain words", {}, ValueError, "is not audio"),
        (bytes(range(256)), {}, ValueError, "for bare samples, give encoding=$"),
        (b"", {"language": "ja"}, ValueError, 'such as model="openai/whisper'),
        (b"", {"keyterms": "Eliquis"}, TypeError, "a list of texts"),
        (b"", {"keyterms": [5]}, TypeError, "cannot be of type int"),
        (b"", {"summarize": True}, TypeError, "no option 'summarize'"),
        (b"", {"redact": "names"}, ValueError, "cannot redact"),
        (b"", {"translate": True}, ValueError, "translate"),
    ],
)
def test_wrong_arguments_raise_ordinary_exceptions(engine, audio, options, kind, message):
    with pytest.raises(kind, match=message) as raised:
        engine.transcribe(audio, **options)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (isinstance(copy, voxmill.Error), copy.code, str(copy)) == (True, raised.value.code, str(raised.value))


def test_many_come_in_order_with_an_error_for_each_bad_one(engine, tmp_path):
    chance = random.Random(1)
    good = [write_wav(tmp_path / f"{seed}.wav", chance.uniform(0.2, 4), seed) for seed in range(6)]
    expected = {path: engine.transcribe(path) for path in good} | {
        "gone.wav": "not_found",
        b"": "empty_file",
        7: "usage",
    }
    items = chance.choices(list(expected), k=80)
    results = [getattr(result, "code", result) for result in engine.transcribe_many(iter(items))]
    assert results == [expected[item] for item in items]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(engine.transcribe, good)) == [expected[path] for path in good]


def test_a_mistake_in_the_call_is_raised_at_once(engine, wav):
    with pytest.raises(TypeError, match="a list or an iterator"):
        engine.transcribe_many(wav)
    with pytest.raises(ValueError, match="translate"):
        engine.transcribe_many([wav], translate=True)
    engine.close()
    with pytest.raises(ValueError, match="closed"):
        engine.transcribe(wav)


def test_an_endless_source_is_read_only_so_far_ahead(engine, wav, tmp_path):
    os.mkfifo(slow := tmp_path / "slow")
    taken = itertools.count()
    limit = 256 * len(os.sched_getaffinity(0))

    def endless():
        yield slow
        for number in taken:
            if number == limit - 2:
                threading.Timer(0.2, slow.write_bytes, [wav.read_bytes()]).start()
            yield b""

    results = engine.transcribe_many(endless())
    assert next(results) == engine.transcribe(wav)
    assert next(taken) == limit - 1


def test_results_before_a_failing_source_are_not_lost(engine, wav):
    def failing():
        yield from [wav, wav]
        raise LookupError

    results = engine.transcribe_many(failing())
    assert [next(results), next(results)] == [engine.transcribe(wav)] * 2
    with pytest.raises(LookupError):
        next(results)


def test_other_threads_run_during_a_wait(engine, wav, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.wav")
    task = engine._submit(pipe, voxmill._native.open_options(), None).task
    threading.Timer(0.2, pipe.write_bytes, [wav.read_bytes()]).start()
    assert task.has_ended(60)


def test_ctrl_c_ends_a_wait_and_a_daemon_thread_spoils_no_exit(tiny_model):
    script = """if True:
        import itertools, signal, sys, threading, numpy, voxmill
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with it ignored
        engine = voxmill.Engine(sys.argv[1], replicas=1, threads=1)
        hours = numpy.random.default_rng(1).integers(-9000, 9000, 1000 * 7200, numpy.int16)
        threading.Timer(0.3, print, ["waiting"], {"flush": True}).start()
        try:
            engine.transcribe(hours, sample_rate=1000)
        except KeyboardInterrupt:
            print("interrupted;", engine.transcribe(hours[:16000]).duration)
        endless = engine.transcribe_many(itertools.repeat(hours[:8000]))
        next(endless)
        threading.Thread(target=list, args=[endless], daemon=True).start()
    """
    environment = os.environ | {"VOXMILL_ISA": "portable"}
    with subprocess.Popen([sys.executable, "-c", script, tiny_model], stdout=subprocess.PIPE, env=environment) as child:
        assert child.stdout.readline() == b"waiting\n"
        child.send_signal(signal.SIGINT)
        assert (child.communicate(timeout=PATIENCE)[0], child.returncode) == (b"interrupted; 1.0\n", 0)


def test_ctrl_c_ends_the_wait_for_another_processs_compilation(tiny_checkpoint, tmp_path, monkeypatch):
    def interrupt(step, _done, _total):
        raise KeyboardInterrupt(step)

    monkeypatch.setenv("VOXMILL_CACHE", str(tmp_path))
    voxmill.Engine(tiny_checkpoint).close()
    next(tmp_path.rglob("*.safetensors")).unlink()
    monkeypatch.setattr(voxmill._engine, "show_progress", interrupt)
    with next(tmp_path.rglob("*.lock")).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(KeyboardInterrupt, match="waiting for another process"):
            voxmill.Engine(tiny_checkpoint)


def test_a_missing_model_file_is_not_looked_for_on_the_hub():
    with pytest.raises(voxmill.Error, match="no such file or folder"):
        voxmill.Engine("models/gone.voxmill")


def test_a_forked_child_is_told_to_open_its_own_engine(engine, wav):
    if (child := os.fork()) == 0:
        try:
            engine.transcribe(wav)
        except ValueError as error:
            os._exit(7 if "before a fork" in str(error) else 1)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
