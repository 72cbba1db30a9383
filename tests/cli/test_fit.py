"""`compile --fit`, with the tiny model. bench/fit has what a real one gains and loses."""

import json
import re

import pytest
from harness import Program, lines_of, rows_of, write_manifest, write_wav

ANY_CHANGE = ("--max-change", "100")


def turned_away(result):
    return tuple(map(int, re.search(r"(\d+) of (\d+) chunks? went to the published model", result.stderr).groups()))


@pytest.fixture
def fit(program, calls_to_fit):
    def run(*arguments, inputs=(calls_to_fit,), **options):
        return program.run("compile", program.model, "--fit", *inputs, "-o", "fit.voxmill", *arguments, **options)

    return run


def test_the_file_is_the_same_twice_and_its_results_name_it(program, fit, tmp_path):
    result = fit(*ANY_CHANGE, "--json", "--price", "0.5", "--html", "fit.html")
    report = json.loads(result.stdout)
    assert report["chosen"]["work"] == min(each["work"] for each in report["attempts"] if each["passes"]) < 0.7
    assert report["chosen"]["audio_hours_per_dollar"] == pytest.approx(2 * report["chosen"]["rtfx"])
    assert report["held_out_seconds"] > 60
    assert "<svg" in (tmp_path / "fit.html").read_text()
    assert "ranking the neurons" in result.stderr
    first = (tmp_path / "fit.voxmill").read_bytes()
    assert "chosen" in fit(*ANY_CHANGE, under=("taskset", "--cpu-list", "0")).stdout
    assert (tmp_path / "fit.voxmill").read_bytes() == first

    inputs = [write_wav(tmp_path / f"{seed}.wav", 3 + 5 * seed, seed) for seed in range(5)]
    program.model = "fit.voxmill"
    results = [program.transcribe(*inputs, "-f", "jsonl", "--batch-size", size) for size in ("1", "16")]
    assert results[0].stdout == results[1].stdout
    assert re.fullmatch(r".+@\w+\+fit\.\w{12}:int8", report["model"])
    assert {row["model"] for row in rows_of(results[0])} == {report["model"]}
    unfitted, chunks = turned_away(results[0])
    assert unfitted < chunks == 5
    assert "is fitted" in program.run("verify", inputs[0], "-m", program.model, status=2).stderr


def test_a_fit_past_its_limit_writes_nothing(fit, tmp_path):
    result = fit("--max-change", "0", status=1)
    assert "no form stayed within the limits" in result.stderr
    assert "fails" in result.stdout
    assert not (tmp_path / "fit.voxmill").exists()


def test_transcripts_give_a_wer_and_a_bad_recording_does_not_stop_the_fit(fit, calls_to_fit, tmp_path):
    (tmp_path / "bad.wav").write_text("no audio")
    rows = [
        {"audio_filepath": str(path), "text": "we are all near " * 100} for path in (*calls_to_fit.iterdir(), "bad.wav")
    ]
    manifest = write_manifest(tmp_path / "calls.jsonl", *rows)
    result = fit("--max-wer-rise", "100", "--json", inputs=[manifest], status=1)
    (error,) = lines_of(result, "error")
    assert "bad.wav" in error
    report = json.loads(result.stdout)
    assert (report["max_change"], report["max_wer_rise"]) == (None, 100)
    assert report["chosen"]["wer"] > 0
    assert (tmp_path / "fit.voxmill").exists()


def test_one_long_recording_is_enough(fit, tmp_path):
    report = json.loads(fit(*ANY_CHANGE, "--json", inputs=[write_wav(tmp_path / "long.wav", 660)]).stdout)
    assert report["fitted_seconds"] > report["held_out_seconds"] > 60


def test_what_cannot_be_fitted_is_refused(program, fit, tmp_path):
    short = write_wav(tmp_path / "short.wav", 30)
    assert "0.5 minutes of speech, and a fit needs 10" in fit(inputs=[short], status=2).stderr
    assert "cannot take a pipe" in fit(inputs=["-"], status=2).stderr
    assert "needs a manifest" in fit("--max-wer-rise", "1", status=2).stderr
    assert "not a number from 0 to 100" in fit("--max-change", "lots", status=2).stderr
    assert "is an input" in program.run("compile", program.model, "--fit", short, "-o", short, status=2).stderr
    assert "requires --fit" in program.run("compile", program.model, "-o", "a", "--max-change", "1", status=2).stderr
    assert not (tmp_path / "fit.voxmill").exists()


@pytest.mark.parametrize("kind", ["whisper"])
def test_whisper_is_refused_by_name(fit, checkpoint):
    assert "only Parakeet" in fit(status=2).stderr


def test_a_fit_gives_the_cpus_words_on_cuda(program, fit, stand_in_binary, warm_cache, tmp_path):
    inputs = [write_wav(tmp_path / f"{seed}.wav", 1 + seed, seed) for seed in range(3)]
    fit(*ANY_CHANGE, "--precision", "float32")
    expected = program.run("transcribe", "-m", "fit.voxmill", *inputs)
    fit(*ANY_CHANGE, "--precision", "float32", "--device", "cuda")
    gpu = Program(stand_in_binary, "fit.voxmill", warm_cache, tmp_path)
    gpu.environment.pop("CUDA_VISIBLE_DEVICES", None)
    found = gpu.transcribe(*inputs, "--device", "cuda")
    assert found.stdout == expected.stdout
    assert turned_away(found) == turned_away(expected) != (3, 3)
