"""Output folders: what a second run does, after edits, kills and other runs."""

import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from harness import PATIENCE, files_in, lines_of, outputs_in, rows_of, write_manifest, write_wav

EDITED = b"Corrected by hand.\n"


def short_hash(data):
    return int.from_bytes(hashlib.sha256(data).digest()[:8])


def summary_of(result):
    return result.stderr.splitlines()[-1].removeprefix("voxmill: ")


@pytest.fixture
def again(program, tmp_path):
    """Runs a job of three files, edits every output, and gives a function that reruns it and names those replaced."""
    for seed, name in enumerate("abc"):
        write_wav(tmp_path / f"in/{name}.wav", seed=seed)
    program.transcribe("in", "-o", "out")
    for name in "abc":
        (tmp_path / f"out/{name}.wav.txt").write_bytes(EDITED)

    def rerun(*flags, inputs="in"):
        summary = summary_of(program.transcribe(inputs, "-o", "out", *flags))
        return [name for name, text in outputs_in(tmp_path / "out").items() if text != EDITED], summary

    return rerun


@pytest.mark.parametrize(
    "flags", ["", "--redo-stale", "--replicas 1 --batch-size 1", "--device cpu --precision float32"]
)
def test_finished_outputs_are_left_alone_at_any_speed_setting(again, flags):
    replaced, summary = again(*flags.split())
    assert replaced == []
    assert summary.startswith("0 files") and summary.endswith("; 3 already done")


def test_only_missing_outputs_and_changed_audio_are_redone(again, tmp_path):
    (tmp_path / "out/a.wav.txt").unlink()
    write_wav(tmp_path / "in/b.wav", seed=9)
    assert again()[0] == ["a.wav.txt", "b.wav.txt"]
    assert again()[1].endswith("; 3 already done")


def test_a_copy_of_the_audio_is_no_change(again, tmp_path):
    shutil.copytree(tmp_path / "in", tmp_path / "moved", copy_function=shutil.copyfile)
    assert again(inputs="moved")[0] == []


@pytest.mark.parametrize("flags", ["", "--redo-stale"])
def test_another_recording_of_the_same_name_size_and_time_fails_and_replaces_nothing(again, program, tmp_path, flags):
    other = write_wav(tmp_path / "tuesday/a.wav", seed=9)
    shutil.copystat(tmp_path / "in/a.wav", other)
    (error,) = lines_of(program.transcribe("tuesday", "-o", "out", *flags.split(), status=1), "error")
    assert "out/a.wav.txt is that of another recording" in error
    assert again()[0] == []
    assert again("--overwrite", inputs="tuesday")[0] == ["a.wav.txt"]


def test_a_new_format_is_added_beside_the_edits(again):
    assert again("-f", "txt,srt")[0] == ["a.wav.srt", "b.wav.srt", "c.wav.srt"]


@pytest.mark.parametrize("flags", ["-l en", "--multichannel", "--encoding alaw"])
def test_other_text_options_make_outputs_stale_and_those_are_kept_until_asked(again, flags):
    replaced, summary = again(*flags.split())
    assert replaced == []
    assert summary.endswith("; 3 stale")
    assert len(again(*flags.split(), "--redo-stale")[0]) == 3
    assert again(*flags.split())[1].endswith("; 3 already done")


def test_another_model_makes_outputs_stale(again, program, checkpoint_maker, tmp_path):
    program.model = tmp_path / "other"
    subprocess.run([checkpoint_maker, program.model, "ctc"], check=True)
    assert again()[1].endswith("; 3 stale")


def test_an_output_of_unknown_origin_is_stale(again, tmp_path):
    shutil.rmtree(tmp_path / "out/.voxmill")
    replaced, summary = again()
    assert replaced == []
    assert summary.endswith("; 3 stale")


def test_overwrite_replaces_all(again):
    assert len(again("--overwrite")[0]) == 3


def test_a_journal_that_a_power_cut_tore_still_counts(again, tmp_path):
    (journal,) = (tmp_path / "out/.voxmill").iterdir()
    journal.write_bytes(journal.read_bytes() + bytes(150))
    assert again()[1].endswith("; 3 already done")


def test_a_journal_of_version_1_is_understood(program, tmp_path):
    audio = write_wav(tmp_path / "a.wav").read_bytes()
    model = rows_of(program.transcribe("a.wav", "-f", "jsonl"))[0]["model"].rpartition(":")[0]
    recipe = f"{model}\nlanguage 2 en\nmultichannel 3 yes\nchannel-name 2 me"
    hashed = [recipe.encode(), bytes(tmp_path / "a.wav"), b"0.000 0.000", audio]
    fields = [short_hash(b"a.wav.txt"), 1, *map(short_hash, hashed), len(audio), 0]
    write_manifest(tmp_path / "out/.voxmill/journal-v1-0", " ".join(f"{field:016x}" for field in fields))
    (tmp_path / "out/a.wav.txt").write_bytes(EDITED)
    result = program.transcribe("a.wav", "-o", "out", "-l", "English", "--channel-names", "me")
    assert summary_of(result).endswith("; 1 already done")
    write_wav(tmp_path / "a.wav", seed=5)
    program.transcribe("a.wav", "-o", "out")
    assert (tmp_path / "out/a.wav.txt").read_bytes() != EDITED


def test_a_bad_row_is_listed_as_it_was_written(program, tmp_path):
    write_wav(tmp_path / "set/a.wav")
    write_manifest(tmp_path / "set/m.jsonl", {"audio_filepath": "a.wav", "offset": 1, "duration": "0.5"})
    program.transcribe("set/m.jsonl", "-o", "out", status=1)
    row = json.loads((tmp_path / "out/voxmill-failed.jsonl").read_text())
    assert (row["audio_filepath"], row["offset"], row["duration"]) == (str(tmp_path / "set/a.wav"), 1, "0.5")


def test_failures_are_a_manifest_that_finishes_the_job(program, tmp_path):
    write_wav(tmp_path / "set/a.wav")
    (tmp_path / "set/b.wav").write_text("not yet copied")
    late = {"audio_filepath": "late.wav", "offset": 0.5, "duration": 1, "text": "hi", "language": "en"}
    write_manifest(tmp_path / "set/m.jsonl", {"audio_filepath": "a.wav"}, {"audio_filepath": "b.wav"}, late)
    result = program.transcribe("set/m.jsonl", "-o", "out", status=1)
    assert any("out/voxmill-failed.jsonl" in hint for hint in lines_of(result, "hint"))
    failed = tmp_path / "out/voxmill-failed.jsonl"
    assert {json.loads(row)["error"]["code"] for row in failed.read_text().splitlines()} == {"not_audio", "not_found"}

    write_wav(tmp_path / "set/b.wav", seed=1)
    program.transcribe(failed, "-o", "out", status=1)
    assert len(failed.read_text().splitlines()) == 1
    write_wav(tmp_path / "set/late.wav", seed=2)
    program.transcribe(failed, "-o", "out")
    assert not failed.exists()
    program.transcribe("set/m.jsonl", "-o", "whole")
    assert outputs_in(tmp_path / "out") == outputs_in(tmp_path / "whole")
    assert summary_of(program.transcribe("set/m.jsonl", "-o", "out")).endswith("; 3 already done")


class TestTwoHundredFiles:
    @pytest.fixture(autouse=True)
    def unbroken(self, program, tmp_path):
        for number in range(200):
            write_wav(tmp_path / f"in/{number % 3}/{number}.wav", seconds=0.3, seed=number)
        self.job = ["in", "-f", "txt,json", "-o", "out"]
        program.transcribe(*self.job[:-1], "unbroken")
        self.expected = outputs_in(tmp_path / "unbroken")
        assert len(set(self.expected.values())) > 200

    def test_twenty_kills_change_no_byte(self, program, tmp_path):
        chance = random.Random(1)
        out = tmp_path / "out"
        sizes = set()
        for _ in range(20):
            goal = min(len(files_in(out)) + chance.randrange(10), len(self.expected))
            # Standard input never ends, so the run cannot finish first.
            with program.start_transcribing(
                *self.job, "-", stdin=subprocess.PIPE, preexec_fn=lambda: os.nice(19)
            ) as run:
                deadline = time.monotonic() + PATIENCE
                while sum(len(names) for _, _, names in os.walk(out)) < goal:
                    assert time.monotonic() < deadline
                    time.sleep(0.0005)
                time.sleep(chance.uniform(0, 0.002))
                run.kill()
                assert run.wait() == -signal.SIGKILL
            assert outputs_in(out).items() <= self.expected.items()
            sizes.add(len(outputs_in(out)))
        assert len(sizes) > 3, "the kills should fall within the job"
        assert "stale" not in program.transcribe(*self.job).stderr
        assert outputs_in(out) == self.expected

    def test_three_shards_share_the_job_by_the_hash_of_each_name(self, program, tmp_path):
        for index in range(3):
            before = outputs_in(tmp_path / "out").keys()
            program.transcribe(*self.job, "--shard", f"{index}/3")
            added = outputs_in(tmp_path / "out").keys() - before
            assert {short_hash(name.rpartition(".")[0].encode()) % 3 for name in added} == {index}
        assert outputs_in(tmp_path / "out") == self.expected

    def test_two_runs_at_once_corrupt_nothing(self, program, tmp_path):
        with program.start_transcribing(*self.job) as other:
            assert "stale" not in program.transcribe(*self.job).stderr
            assert other.wait(PATIENCE) == 0
        assert outputs_in(tmp_path / "out") == self.expected
        assert summary_of(program.transcribe(*self.job)).endswith("; 200 already done")
