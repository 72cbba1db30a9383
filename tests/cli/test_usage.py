"""The command line itself, and runs that cannot start."""

import re

import pytest
from harness import lines_of, write_wav


def test_version_shows_the_instruction_set(program):
    program.environment["VOXMILL_ISA"] = "portable"
    expected = r"voxmill \d+\.\d+\.\d+\ninstruction set: portable\nCUDA: (not built in|.+, untested on real GPUs)\n"
    assert re.fullmatch(expected, program.run("--version").stdout)
    program.environment["VOXMILL_ISA"] = "abacus"
    assert "abacus" in program.run("--version", status=2).stderr


@pytest.mark.parametrize(
    ("command", "mentions"),
    [
        ("", "transcribe eval compile verify profile tune models VOXMILL_CACHE"),
        ("transcribe", "--model --format --output-dir --device --precision --replicas --threads --batch-size"),
        ("eval", "MANIFEST --hypotheses --max-wer --exact --json --model --language --replicas"),
        ("compile", "MODEL --output --precision"),
        ("verify", "INPUT --model --precision --language --checkpoint --against --json"),
        ("profile", "INPUT --model --json --html --trace --batch-size"),
        ("tune", "INPUT --model --json --html --budget --price --compare-price --compare"),
        ("models", "list pull remove"),
    ],
)
def test_help_goes_to_standard_output(program, command, mentions):
    result = program.run(*command.split(), "--help")
    assert [word for word in mentions.split() if word not in result.stdout] == []
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "subcommand"),
        ("translate", "translate"),
        ("transcribe", "INPUT"),
        ("transcribe a.wav --fast", "--fast"),
        ("transcribe a.wav -f doc", "txt, jsonl"),
        ("transcribe a.wav -f txt,srt", "need a folder"),
        ("transcribe a.wav a.wav -f srt", "holds one recording"),
        ("transcribe a.wav --overwrite", "--output-dir"),
        ("transcribe a.wav --shard 4/4", "from 0 to N-1"),
        ("transcribe a.wav --shard 1", "I/N"),
        ("transcribe a.wav --channel-names a,,b", "--channel-names"),
        ("transcribe a.wav --encoding mp3", "mulaw, alaw"),
        ("transcribe a.wav --encoding linear16", "--sample-rate"),
        ("transcribe a.wav --encoding mulaw --sample-rate 8", "--sample-rate"),
        ("transcribe a.wav --encoding mulaw --channels 65", "--channels"),
        ("transcribe a.wav --sample-rate 8000", "--encoding"),
        ("transcribe a.wav --replicas 0", "--replicas"),
        ("transcribe a.wav --threads 1.5", "--threads"),
        ("transcribe a.wav --batch-size 99999999999", "--batch-size"),
        ("transcribe a.wav --device abacus", "abacus"),
        ("transcribe a.wav --precision int3", "int3"),
        ("transcribe a.wav -o a.wav", "output folder a.wav"),
        ("transcribe - -", "only once"),
        ("profile - -", "once"),
        ("profile a.wav --html a.wav", "a.wav is an input"),
        ("profile a.wav --trace a.wav/t.json", "a.wav/t.json"),
        ("tune -", "cannot take a pipe"),
        ("tune a.wav --budget 0", "--budget"),
        ("tune a.wav --price 0", "not a price"),
        ("tune a.wav --price 0,10", "not a price"),
        ("tune a.wav --price nan", "not a price"),
        ("tune a.wav --compare-price 0.004", "requires --price"),
        ("tune a.wav --price 1 --compare a.wav", "cannot compare with a.wav"),
        ("compile owner/model", "--output"),
        ("models remove", "MODEL"),
    ],
)
def test_a_usage_error_comes_before_the_model_is_fetched(program, tmp_path, arguments, cause):
    write_wav(tmp_path / "a.wav")
    result = program.run(*arguments.split(), status=2)
    (error,) = result.stderr.splitlines()
    assert cause in error
    assert result.stdout == ""


def test_missing_inputs_need_no_model(program, tmp_path):
    (tmp_path / "empty").mkdir()
    missing, empty = lines_of(program.run("transcribe", "gone.wav", "empty", status=1), "error")
    assert "gone.wav: No such file" in missing
    assert "empty: the folder has no audio" in empty
