"""Key terms and the text rules on the command line, with tiny random models. tests/accuracy has the real ones."""

import itertools
import json
import string

import pytest
from harness import lines_of, outputs_in, rows_of, write_manifest, write_wav

# Whatever a random model nearly writes is among these.
MANY_TERMS = ["".join(letters) for size in (2, 3) for letters in itertools.product(string.ascii_lowercase, repeat=size)]


def refusal(program, *flags):
    (error,) = lines_of(program.transcribe("a.wav", *flags, status=2), "error")
    return error


def first_word(program):
    return program.transcribe("a.wav").stdout.split()[0]


@pytest.mark.usefixtures("checkpoint")
@pytest.mark.parametrize("kind", ["unsure-tdt", "rnnt", "ctc"])
def test_rows_with_other_lists_share_a_batch_and_get_what_they_would_alone(program, tmp_path):
    lists = [None, MANY_TERMS[::3], MANY_TERMS[1::3]]
    # Enough paths to need several runs of the joint in one step.
    rows = [
        {"audio_filepath": write_wav(tmp_path / f"{n // 3}.wav", 0.8, n // 3).name, "keyterms": lists[n % 3]}
        for n in range(36)
    ]
    flags = [write_manifest(tmp_path / "m.jsonl", *rows), "-f", "jsonl", "--replicas", "1"]
    together = program.transcribe(*flags, "--batch-size", "64")
    assert together.stdout == program.transcribe(*flags, "--batch-size", "1", "--threads", "2").stdout
    texts = [row["text"] for row in rows_of(together)]
    assert texts[0::3] != texts[1::3] != texts[2::3]
    assert texts[0] + "\n" == program.transcribe("0.wav").stdout


@pytest.mark.usefixtures("checkpoint")
def test_terms_add_up_and_a_bad_list_fails_only_its_row(program, tmp_path):
    term = first_word(program).upper()
    for in_flag, in_file, in_row in itertools.permutations([term, "other", "another"]):
        (tmp_path / "terms.txt").write_bytes(f"\ufeff\r\n{in_file}\r\n".encode())
        rows = [{"audio_filepath": "a.wav", "keyterms": terms} for terms in ([in_row], in_row, ["x" * 101])]
        flags = ["--keyterm", in_flag, "--keyterms", "terms.txt", write_manifest(tmp_path / "m.jsonl", *rows)]
        good, *bad = rows_of(program.transcribe(*flags, "-f", "jsonl", status=1))
        assert good["text"].split()[0] == term
        assert [row["error"]["code"] for row in bad] == ["bad_manifest_row"] * 2


@pytest.mark.usefixtures("checkpoint")
def test_a_replacement_is_in_every_format_and_stays_text(program, tmp_path):
    (tmp_path / "r.txt").write_text(f'{first_word(program).upper()} => <b>"x" --> y\n')
    program.transcribe("a.wav", "--replace", "r.txt", "-o", "out", "-f", "txt,json,vtt")
    outputs = {name: text.decode() for name, text in outputs_in(tmp_path / "out").items()}
    assert outputs["a.wav.txt"].startswith('<b>"x" --> y')
    assert [word["word"] for word in json.loads(outputs["a.wav.json"])["words"][:3]] == ['<b>"x"', "-->", "y"]
    assert '&lt;b&gt;"x" --&gt; y' in outputs["a.wav.vtt"]


@pytest.mark.usefixtures("checkpoint")
def test_each_option_and_a_changed_list_make_outputs_stale(program, tmp_path):
    def is_stale(*flags):
        stale = "1 stale" in program.transcribe("a.wav", "-o", "out", *flags).stderr
        program.transcribe("a.wav", "-o", "out", "--redo-stale", *flags)
        return stale

    assert not is_stale()
    for flags in (["--numerals"], ["--dictation"], ["--keyterm", "x"]):
        assert is_stale(*flags) and is_stale()
    for option, old, new in [("--keyterms", "x", "y"), ("--replace", "x => y", "x => z")]:
        for text, stale in [(old, True), (f"\ufeff{old}\r\n", False), (new, True)]:
            (tmp_path / "list").write_bytes(text.encode())
            assert is_stale(option, "list") == stale


@pytest.mark.usefixtures("checkpoint")
def test_redaction_leaves_no_digits_from_a_manifest_or_an_earlier_run(program, tmp_path):
    (tmp_path / "r.txt").write_text(f"{first_word(program)} => 4111-2222\n")
    said = dict.fromkeys(("text", "pred_text", "Sentence", "text_normalized"), "4111-2222")
    said |= {"words": ["4111-2222"], "context": "billing", "num_words": 9}
    rows = [{"audio_filepath": name, **said} for name in ("a.wav", "missing.wav", "only-at-first.wav")]
    flags = [write_manifest(tmp_path / "m.jsonl", *rows), "--replace", "r.txt", "-o", "out"]

    def everything():
        return "".join(path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file())

    program.transcribe(*flags, "-f", "json,srt", status=1)
    write_manifest(tmp_path / "m.jsonl", *rows[:2], '{"audio_filepath": "b.wav", "text": "said "4 4111-2222""}')
    assert "--redo-stale" in program.transcribe(*flags, "--redact", "numbers", status=1).stderr
    assert "4111-2222" in everything()
    result = program.transcribe(*flags, "--redact", "NUMBERS", "--redo-stale", status=1)
    assert "4111-2" not in everything() + result.stderr and "only-at-first.wav" in everything()
    row = json.loads((tmp_path / "out/a.wav.json").read_text())
    assert row["text"].startswith("[redacted]") and (row["context"], row["num_words"]) == ("billing", 9)


@pytest.mark.parametrize("kinds", ["phi", "numbers,phi", "pii,age"])
def test_other_kinds_of_redaction_are_refused_by_name(program, kinds):
    assert f"cannot redact '{kinds[-3:]}'" in refusal(program, "--redact", kinds)


def test_a_bad_list_stops_the_run_before_it_starts(program, tmp_path):
    (tmp_path / "long.txt").write_text("a\n" * 100_001)
    assert "long.txt:100001: the list has more than 100000" in refusal(program, "--keyterms", "long.txt")
    assert "missing.txt: No such file" in refusal(program, "--replace", "missing.txt")
    assert "--keyterm" in refusal(program, "--keyterm", "")
    assert "several terms" in refusal(program, "--keyterm", "aspirin,insulin")
    assert "--keyterm: '...' has no letter" in refusal(program, "--keyterm", "...")
