"""What a person at a terminal sees."""

import re
import termios

from harness import PATIENCE, wait_for, write_manifest, write_wav

SUMMARY = r"voxmill: \d+ files?, [\d.]+ audio hours, [\d.]+x real time.*"


def start_a_job_that_waits_for_its_reader(program, tmp_path, terminal):
    write_wav(tmp_path / "a.wav", seconds=3)
    write_manifest(tmp_path / "m.jsonl", *[{"audio_filepath": "a.wav", "notes": "x" * 100_000}] * 2)
    return program.start_transcribing("m.jsonl", "-f", "jsonl", stderr=terminal.device, pipesize=4096)


def test_progress_shows_speed_and_time_left_and_gives_way_to_the_summary(program, tmp_path, terminal):
    with start_a_job_that_waits_for_its_reader(program, tmp_path, terminal) as process:
        wait_for(lambda: re.search(r"2 of 2 files, 0:06 of audio, [\d.]+x real time, 0:00 left", terminal.read()))
        process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
    assert re.fullmatch(SUMMARY + "\n", "\n".join(terminal.screen()))


def test_progress_fits_a_narrow_terminal(program, tmp_path, terminal):
    termios.tcsetwinsize(terminal.device, (24, 20))
    with start_a_job_that_waits_for_its_reader(program, tmp_path, terminal) as process:
        wait_for(lambda: "2 of 2 files" in terminal.read())
        drawn = terminal.read()
        process.communicate(timeout=PATIENCE)
    assert max(len(part) for part in drawn.split("\r")) == 19


def test_results_and_errors_are_not_mixed_with_progress(program, tmp_path, terminal):
    write_wav(tmp_path / "a.wav")
    expected = program.transcribe("a.wav", "gone.wav", status=1)
    with program.start_transcribing("a.wav", "gone.wav", stdout=terminal.device, stderr=terminal.device) as process:
        wait_for(lambda: terminal.read() and process.poll() is not None)
    *shown, summary, prompt = terminal.screen()
    assert shown == expected.stdout.splitlines() + expected.stderr.splitlines()[:-1]
    assert re.fullmatch(SUMMARY, summary)
    assert prompt == ""


def test_compiling_shows_progress_only_on_a_terminal(program, tiny_checkpoint, terminal):
    logged = program.run("compile", tiny_checkpoint, "-o", "tiny.bin").stderr
    assert "\r" not in logged
    with program.start("compile", tiny_checkpoint, "-o", "tiny.bin", stderr=terminal.device) as process:
        wait_for(lambda: terminal.read() and process.poll() is not None)
    assert re.search(r"\d+% of [\d.]+ [kM]B", terminal.read())
    assert "\n".join(terminal.screen()) == logged


def test_a_keyboard_is_not_taken_for_audio(program, terminal):
    assert "standard input is a terminal" in program.transcribe("-", stdin=terminal.device, status=2).stderr
