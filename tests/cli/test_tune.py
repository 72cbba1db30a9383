"""`voxmill tune`, and the runs that use its result. tests/lab has the sweep's rules."""

import json
import shutil
from pathlib import Path

import pytest
from harness import Program, lines_of, write_wav

RATE = "audio_hours_per_dollar"


def tune(program, *arguments, budget="2", **options):
    return program.run("tune", "-m", program.model, "--budget", budget, *arguments, **options)


def batches_in(report):
    return [each for each in report["candidates"] if each["setting"] == "batch_size"]


@pytest.fixture(scope="module")
def tuned_once(voxmill_binary, tiny_checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    program = Program(voxmill_binary, tiny_checkpoint, folder / "cache", folder)
    write_wav(folder / "a.wav")
    # A busy machine may need longer to try them all.
    for budget in ("2", "10", "50"):
        output = tune(program, "a.wav", "--price", "$0.25", "--compare-price", "0.004", "--json", budget=budget).stdout
        if "not_tried" not in {each["status"] for each in batches_in(json.loads(output))}:
            break
    return folder, output


@pytest.fixture
def report(tuned_once):
    return json.loads(tuned_once[1])


@pytest.fixture
def saved(program, tuned_once, report, tmp_path):
    """The tuning file, in a cache that is the test's own."""
    shutil.copytree(tuned_once[0], tmp_path, dirs_exist_ok=True)
    program.environment["VOXMILL_CACHE"] = str(tmp_path / "cache")
    return tmp_path / Path(report["saved_in"]).relative_to(tuned_once[0])


def settings_in_use(program, *flags):
    result = program.run("profile", "a.wav", "-m", program.model, "--json", *flags)
    assert "voxmill: using the tuning in " in result.stderr
    return json.loads(result.stdout)["settings"]


def test_every_batch_size_is_listed_and_priced(report):
    batches = batches_in(report)
    assert [each["value"] for each in batches] == [1, 2, 4, 8, 16, 32, 64, 128]
    assert {"threads", "tile_rows", "slab_rows", "prefetch_blocks"} < {each["setting"] for each in report["candidates"]}
    assert "changes_output" not in {each["status"] for each in report["candidates"]}
    for each in (report, *batches):
        assert each["rtfx"] > 0
        assert each[RATE] == pytest.approx(each["rtfx"] / 0.25)
    assert report["hosted_service"]["saving"] == pytest.approx(1 - 0.25 / report["rtfx"] / 0.24)


def test_later_runs_use_the_result_and_flags_come_first(program, saved, report):
    content = json.loads(saved.read_text())
    assert content["settings"] == report["settings"]
    odd = {"replicas": 1, "threads": 2, "batch_size": 3, "tile_rows": 4, "slab_rows": 7, "prefetch_blocks": 0}
    saved.write_text("\ufeff" + json.dumps(content | {"settings": odd}, indent=1), newline="\r\n")
    assert settings_in_use(program) == odd
    flags = ["--replicas", "2", "--threads", "1", "--batch-size", "9"]
    assert settings_in_use(program, *flags) == odd | {"replicas": 2, "threads": 1, "batch_size": 9}

    with_tuning = program.transcribe("a.wav", "-f", "jsonl")
    assert f"voxmill: using the tuning in {saved}\n" in with_tuning.stderr
    assert "tuning" not in program.transcribe("a.wav", "--precision", "float32").stderr
    saved.unlink()
    without = program.transcribe("a.wav", "-f", "jsonl")
    assert without.stdout == with_tuning.stdout
    assert "tuning" not in without.stderr


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "not JSON"),
        (lambda text: text[:-9], "not JSON"),
        (lambda text: "[1, 2]", "object"),
        (lambda text: json.dumps(json.loads(text) | {"cpu": "abacus"}), "its cpu is not"),
        (lambda text: json.dumps(json.loads(text) | {"model": "other"}), "its model is not"),
        (lambda text: json.dumps(json.loads(text) | {"format_version": 2}), "its format_version is not 1"),
        (lambda text: text.replace('"slab_rows": ', '"slab_rows": 9'), "slab_rows"),
        (lambda text: text.replace('"replicas": ', '"replicas": -'), "replicas"),
    ],
)
def test_a_damaged_or_foreign_tuning_is_ignored_with_a_warning(program, saved, damage, cause):
    expected = program.transcribe("a.wav").stdout
    saved.write_text(damage(saved.read_text()))
    result = program.transcribe("a.wav")
    (warning,) = lines_of(result, "warning")
    assert f"ignoring the tuning in {saved}: " in warning
    assert cause in warning
    assert result.stdout == expected
    assert "using the tuning" not in result.stderr


def test_another_machine_is_compared_and_a_bad_input_is_left_out(program, saved, report, tmp_path):
    (tmp_path / "other.json").write_text(json.dumps(report | {RATE: 50, "model": "another"}))
    (tmp_path / "text.wav").write_text("not a recording")
    result = tune(program, "text.wav", "a.wav", "--price", "2", "--compare", "other.json", "--json", status=1)
    ours = json.loads(result.stdout)
    assert ours["other_machine"] == {RATE: 50, "saving": pytest.approx(1 - 50 / ours[RATE])}
    assert ["text.wav" in line for line in lines_of(result, "error")] == [True]
    assert "other.json is of another model" in lines_of(result, "warning")[0]

    (tmp_path / "other.json").write_text(json.dumps(report | {RATE: None}))
    assert "--price" in tune(program, "a.wav", "--price", "2", "--compare", "other.json", status=2).stderr


def test_a_comparison_with_other_options_is_warned_of(program, saved, report, tmp_path):
    (tmp_path / "other.json").write_text(json.dumps(report))
    result = tune(program, "a.wav", "--multichannel", "--price", "2", "--compare", "other.json")
    assert "other.json is of other options, -f txt" in lines_of(result, "warning")[0]


@pytest.mark.parametrize("name", ["set/a.wav", "other.json"])
def test_a_report_replaces_no_input(program, report, tmp_path, name):
    write_wav(tmp_path / "set/a.wav")
    (tmp_path / "other.json").write_text(json.dumps(report))
    before = (tmp_path / name).read_bytes()
    tune(program, "set", "--price", "2", "--compare", "other.json", "--html", name, status=2)
    assert (tmp_path / name).read_bytes() == before


def test_an_input_without_speech_changes_no_tuning(program, saved, tmp_path):
    before = saved.stat().st_mtime_ns
    result = tune(program, write_wav(tmp_path / "click.wav", 0.01), status=1)
    assert "gave no words" in result.stderr
    assert (result.stdout, saved.stat().st_mtime_ns) == ("", before)
