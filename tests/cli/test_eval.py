"""voxmill eval: its figures, its gate, and joining another engine's output to a manifest."""

import json
import random

import jiwer
import pytest
from harness import lines_of, write_manifest, write_wav
from whisper_normalizer.english import EnglishTextNormalizer

COUNTS = ["words", "substitutions", "deletions", "insertions"]


@pytest.fixture
def heard(program, tmp_path):
    """The words that the tiny model hears in a.wav."""
    write_wav(tmp_path / "a.wav", seconds=6)
    words = program.transcribe("a.wav").stdout.split()
    assert len(words) > 3
    return words


def run_eval(program, *arguments, **options):
    return program.run("eval", "-m", program.model, "m.jsonl", *arguments, **options)


def report_of(program, *arguments, **options):
    return json.loads(run_eval(program, "--json", *arguments, **options).stdout)


def counts_of(score):
    return [score[key] for key in COUNTS]


def row(text, path="a.wav", **keys):
    return {"audio_filepath": path, "text": text if text is None or isinstance(text, str) else " ".join(text)} | keys


def compare(program, pairs, *arguments, **keys):
    """The comparison for another engine that wrote the second text of each pair where the first was said."""
    # The scores of the other engine need no audio, so voxmill's own rows are left to fail.
    write_manifest(
        program.folder / "m.jsonl", *(row(said, "gone.wav", pred_text=wrote, **keys) for said, wrote in pairs)
    )
    return report_of(program, "--hypotheses", "m.jsonl", *arguments, status=1)["comparison"]


def garbled_pair(chance, vocabulary, length):
    said = chance.choices(vocabulary, k=length)
    wrote = list(said)
    for _ in range(chance.randint(0, length)):
        at = chance.randint(0, len(wrote))
        wrote[at : at + chance.randint(0, 2)] = chance.choices(vocabulary, k=chance.randint(0, 2))
    return " ".join(said), " ".join(wrote)


def reply(*channels):
    def alternative(words):
        timed = [{"word": word, "start": start} for start, word in words.items()]
        return {"transcript": " ".join(words.values()), "words": timed}

    return json.dumps({"metadata": {}, "results": {"channels": [{"alternatives": [alternative(c)]} for c in channels]}})


@pytest.mark.parametrize("seed", range(6))
def test_counts_equal_jiwers_on_normalised_text(program, seed):
    chance = random.Random(seed)
    vocabulary = ["the", "cat", "sat", "on", "mat", "dog", "ran", "far", "off", "too"][: 2 + seed]
    lengths = [1, 2, 63, 64, 65, 128, 129, 700, *(chance.randint(1, 90) for _ in range(30))]
    pairs = [garbled_pair(chance, vocabulary, length) for length in lengths]
    expected = jiwer.process_words(*map(list, zip(*pairs, strict=True)))
    other = compare(program, pairs)["other"]
    assert counts_of(other) == [sum(lengths), expected.substitutions, expected.deletions, expected.insertions]
    assert other["wer"] == pytest.approx(100 * expected.wer, rel=1e-12)


@pytest.mark.parametrize("model", ["parakeet-tdt-0.6b-v3", "whisper-base"])
def test_real_transcripts_score_as_with_whispers_normaliser(program, corpus, model):
    files = [corpus / "bench.jsonl", corpus / f"expected/{model}.jsonl"]
    said, wrote = ([json.loads(line)["text"] for line in file.read_text().splitlines()] for file in files)
    normalize = EnglishTextNormalizer()
    expected = 100 * jiwer.wer([*map(normalize, said)], [*map(normalize, wrote)])
    assert compare(program, zip(said, wrote, strict=True))["other"]["wer"] == pytest.approx(expected, abs=0.3)


def test_hours_of_text_in_one_row(program):
    said, wrote = garbled_pair(random.Random(1), [f"w{number}" for number in range(500)], 12_000)
    assert compare(program, [(said, wrote)])["other"]["wer"] == pytest.approx(100 * jiwer.wer(said, wrote), rel=1e-12)


def test_a_text_too_long_to_align_fails_its_row(program, tmp_path, heard):
    write_manifest(tmp_path / "m.jsonl", row("字" * 500_001), row(heard))
    result = run_eval(program, "--json", status=1)
    assert "m.jsonl:1" in lines_of(result, "error")[0]
    assert len(json.loads(result.stdout)["failed"]) == 1


@pytest.mark.parametrize(
    ("language", "said", "wrote", "words"),
    [
        ("en", "WELL  MISTER O'NEIL IS AT THE CAFE", "Well, um… Mr. O’Neil [cough] is at the café!", 7),
        (
            "en",
            "i can't he's been she'd go it's shouldn't've",
            "I cannot; he has been. She would go. It is should not have",
            13,
        ),
        ("en", "neighbours realised the grey theatre's defence", "neighbors realized the gray theater's defense", 6),
        ("en", "travelling paediatric anaemia diarrhoea", "traveling pediatric anemia diarrhea", 4),
        ("en", "two million three hundred and five thousand and twelve", "2,305,012", 7),
        ("en", "a hundred and one or twenty five hundred", "101 or 2500", 8),
        ("en", "one hundred and two hundred", "100 and 200", 7),
        ("en", "the twenty first and twelfth of the nineteen twenties", "the 21st and 12th of the 1920's", 10),
        ("en", "three point one four per cent of two point five million", "3.14% of 2.5 million", 10),
        ("en", "five dollars and five cents or one pound or two million euros", "$5.05 or £1 or €2 million", 16),
        ("en", "in 1905 at 3:30 or 4:00", "in nineteen oh five at three thirty or four", 11),
        ("en", "call five five five oh one two three", "call 555-0123", 8),
        ("en", "zero point five at minus four", ".5 at -4", 4),
        ("en", "one to two of five mm at one twenty over eighty", "1-2 of 5 mm, mm, at 120/80", 13),
        ("en", "minus five or minus five dollars or fifty cents", "(-5) or -$5 or $.50", 10),
        ("en", "one two three on 1 2 2024", "1,2,3 on 1/2/2024", 10),
        ("auto", "below 3 or above 150", "below <3 or above >150", 7),
        ("en", "alright it is oh one six double three", "All right, it's 01633.", 9),
        ("en", "card four one one one two two two two", "card 4111 2222", 9),
        ("en", "seven o four nine", "7049", 4),
        ("jpn", "かき くけ", "かきくけ", 4),
        ("de-AT", "um die Straße, für zwei", "Um die STRASSE fu\u0308r zwei.", 5),
        ("ru", "Ещё раз", "еще раз", 2),
        ("ar", "رسائل حبّ،", "رسائل حب", 2),
        ("Chinese", "我们 不能，ＡＢ。", "我们不能ab", 6),
        (None, "これは ペンです", "これはﾍﾟﾝです。", 7),
    ],
)
def test_spellings_of_the_same_speech_are_equal(program, language, said, wrote, words):
    assert counts_of(compare(program, [(said, wrote)], language=language)["other"]) == [words, 0, 0, 0]


@pytest.mark.parametrize(
    ("language", "said", "wrote"),
    [
        ("en", "four tour filled", "for tour filled"),
        ("en", "four tour filled", "four tour filed"),
        ("en", "we're here", "we'll here"),
        ("en", "take .5 mg", "take 5 mg"),
        ("en", "pin one zero zero zero", "pin 1001"),
        ("en", "in 2001", "in two thousand"),
        ("en", "I am 24 and code 1234", "I am 23 and code 1234"),
        ("en", "one two three four", "one too three four"),
        ("en", "call five five five one two three four", "call 555-1284"),
        ("en", "call 5551234", "call five five five one two eight four"),
        ("en", "a < b and c > d", "a < b or c > d"),
        ("de", "schön um eins", "schon um eins"),
        ("hi", "काम", "कम"),
        ("ja", "かき", "かぎ"),
    ],
)
def test_different_speech_is_one_error(program, language, said, wrote):
    assert counts_of(compare(program, [(said, wrote)], language=language)["other"])[1:] == [1, 0, 0]


@pytest.mark.parametrize(
    ("said", "wrote"),
    [
        ("fifteen", "50"),
        ("1.5", "15"),
        ("12", "1-2"),
        ("12", "1/2"),
        ("15", "1,5"),
        ("5", "(-5)"),
        ("$5", "-$5"),
        ("five mm", "five"),
    ],
)
def test_different_quantities_differ(program, said, wrote):
    assert compare(program, [(f"take {said} now", f"take {wrote} now")])["other"]["wer"] > 0


def test_exact_only_splits(program):
    other = compare(program, [("It's twenty one, um", "it's twenty one um")], "--exact")["other"]
    assert counts_of(other) == [4, 2, 0, 0]


def test_the_worst_rows_come_first_with_their_words_aligned(program, tmp_path, heard):
    rows = [row(heard), row(["extra", *heard], offset=0, duration=6), row(["zebra", "yak", *heard[1:]])]
    write_manifest(tmp_path / "m.jsonl", *rows)
    report = report_of(program, "--exact")
    assert counts_of(report) == [3 * len(heard) + 2, 1, 2, 0]
    assert report["wer"] == 300 / report["words"]
    worst, second = report["worst"]
    assert counts_of(worst)[1:] == [1, 1, 0]
    assert (second["offset"], second["alignment"]) == (0, [["extra", None], *([word, word] for word in heard)])

    lines = run_eval(program, "--exact").stdout.splitlines()
    assert any(f"{report['wer']:.2f}%" in line for line in lines)
    at = lines.index(f"  a.wav from 0.000 s: 1 error in {len(heard) + 1} words")
    assert [line[15:21] for line in lines[at + 1 : at + 4]] == ["extra ", "*     ", "D"]


def test_languages_are_scored_apart(program, tmp_path):
    rows = [row("a b", language="en"), row("c", language="EN-gb"), row("你好吗", language="zh"), row("d e f g")]
    write_manifest(tmp_path / "m.jsonl", *rows)
    report = report_of(program, status=1)
    languages = {code: (score["unit"], score["words"]) for code, score in report["languages"].items()}
    assert languages == {"en": ("word", 3), "zh": ("character", 3), "unknown": ("word", 4)}
    assert (report["unit"], report["words"]) == ("mixed", 10)


def test_the_interval_has_the_width_that_theory_gives_in_any_order(program):
    pairs = [("cat", "cat")] * 320 + [("cat", "dog")] * 80
    other = compare(program, pairs)["other"]
    assert other["interval"] == pytest.approx([20 - 3.92, 20 + 3.92], abs=0.5)
    assert compare(program, pairs[::-1])["other"] == other
    assert compare(program, pairs[:1])["other"]["interval"] is None


def test_the_paired_interval_sees_a_difference_that_the_single_ones_hide(program, tmp_path, heard):
    references = [heard + ["zebra"] * extra for extra in range(1, 21)]
    write_manifest(tmp_path / "m.jsonl", *(row(text, pred_text=" ".join([*heard, "zebra"])) for text in references))
    comparison = report_of(program, "--hypotheses", "m.jsonl", "--exact")["comparison"]
    assert comparison["voxmill"]["interval"][0] < comparison["other"]["interval"][1]
    assert comparison["difference"]["wer"] == pytest.approx(comparison["voxmill"]["wer"] - comparison["other"]["wer"])
    assert comparison["difference"]["interval"][0] > 0
    assert "The other engine makes fewer errors" in run_eval(program, "--hypotheses", "m.jsonl", "--exact").stdout


def test_the_gate_passes_at_its_limit_and_fails_above(program, tmp_path, heard):
    write_manifest(tmp_path / "m.jsonl", row(heard + ["zebra"] * len(heard)))
    assert report_of(program, "--exact", "--max-wer", "50%")["wer"] == 50
    (error,) = lines_of(run_eval(program, "--exact", "--max-wer", "49.99", status=1), "error")
    assert "--max-wer" in error


def test_a_failed_row_counts_as_deleted(program, tmp_path, heard):
    write_manifest(tmp_path / "m.jsonl", row(heard), row("not found", "gone\x1b.wav"), "{oops", row("x") | {"text": []})
    report = report_of(program, "--exact", "--max-wer", "100", status=1)
    assert counts_of(report) == [len(heard) + 2, 0, 2, 0]
    assert [name["audio_filepath"] for name in report["failed"]] == ["gone\x1b.wav", None, "a.wav"]
    result = run_eval(program, status=1)
    assert len(lines_of(result, "error")) == 3
    assert "gone\\x1b.wav" in result.stdout


def test_an_empty_text_is_silence_and_no_text_is_not_scored(program, tmp_path, heard):
    write_manifest(tmp_path / "m.jsonl", row(heard), row(""), row(None), {"audio_filepath": "a.wav"})
    result = run_eval(program, "--exact", "--json")
    report = json.loads(result.stdout)
    assert (counts_of(report), report["rows"], report["unscored"]) == ([len(heard), 0, 0, len(heard)], 2, 2)
    assert "2 rows" in lines_of(result, "warning")[0]


def test_voxmills_own_output_joins_by_path_and_offset(program, tmp_path, heard):
    rows = [row("zebra", offset=offset, duration=3) for offset in (0, 1.5, 3)]
    write_manifest(tmp_path / "m.jsonl", *rows)
    lines = program.transcribe("m.jsonl", "-f", "jsonl").stdout.splitlines()
    write_manifest(tmp_path / "h.jsonl", lines[2], row("stray", "b.wav"), lines[0])
    report = report_of(program, "--hypotheses", "h.jsonl")
    comparison = report["comparison"]
    assert (report["rows"], comparison["other"]["rows"], comparison["unmatched"]) == (3, 2, 1)
    assert comparison["voxmill"] == comparison["other"]
    assert comparison["difference"] == {"wer": 0, "interval": [0, 0]}
    assert comparison["missing"] == [{"audio_filepath": "a.wav", "offset": 1.5}]
    assert "a.wav from 1.500 s" in run_eval(program, "--hypotheses", "h.jsonl").stdout.split("Missing")[1]


def test_lines_without_offsets_join_in_order_only_if_none_is_missing(program, tmp_path, heard):
    write_manifest(tmp_path / "m.jsonl", row("cat", offset=0, duration=1), row("dog", offset=1))
    write_manifest(tmp_path / "h.jsonl", row("cat", str(tmp_path / "a.wav")), row("dog", "./a.wav"))
    assert counts_of(report_of(program, "--hypotheses", "h.jsonl")["comparison"]["other"]) == [2, 0, 0, 0]
    write_manifest(tmp_path / "h.jsonl", row("dog"))
    assert "offset" in run_eval(program, "--hypotheses", "h.jsonl", status=2).stderr


def test_a_reference_is_never_taken_for_a_missing_prediction(program, tmp_path, heard):
    write_manifest(tmp_path / "m.jsonl", row("cat"), row("dog", offset=1, pred_text="fog"))
    comparison = report_of(program, "--hypotheses", "m.jsonl")["comparison"]
    assert (comparison["other"]["wer"], comparison["missing"]) == (100, [{"audio_filepath": "a.wav"}])


def test_an_empty_cell_is_an_engine_that_wrote_nothing(program, tmp_path):
    write_manifest(tmp_path / "m.jsonl", row("hello there", "gone.wav"))
    (tmp_path / "other.csv").write_text("path,pred_text\ngone.wav,\n")
    assert report_of(program, "--hypotheses", "other.csv", status=1)["comparison"]["other"]["deletions"] == 2


@pytest.mark.parametrize("keys", [{"output": "hello bear"}, {"prediction": {"text": "bear"}}])
def test_a_reference_with_other_punctuation_is_no_hypothesis(program, tmp_path, keys):
    write_manifest(tmp_path / "m.jsonl", row("hello there", "gone.wav"))
    write_manifest(tmp_path / "other.jsonl", row("Hello there.", "gone.wav", **keys))
    assert "may be the reference" in run_eval(program, "--hypotheses", "other.jsonl", status=2).stderr


def test_addresses_that_differ_by_their_query_join_in_any_order(program, bucket, tmp_path):
    rows = [row(word, f"{bucket.url}/download?id={word}", pred_text=word) for word in ("apple", "pear")]
    write_manifest(tmp_path / "m.jsonl", *rows)
    write_manifest(tmp_path / "other.jsonl", *reversed(rows))
    assert report_of(program, "--hypotheses", "other.jsonl")["comparison"]["other"]["wer"] == 0


def test_bad_lines_of_hypotheses_fail_the_run_but_not_the_rest(program, tmp_path, heard):
    write_manifest(tmp_path / "m.jsonl", row("cat"))
    write_manifest(tmp_path / "h.jsonl", "{oops", {"audio_filepath": "a.wav", "hyp": "cat"}, row("cat"))
    result = run_eval(program, "--hypotheses", "h.jsonl", "--json", status=1)
    assert [line.split()[2] for line in lines_of(result, "error")] == ["h.jsonl:1:", "h.jsonl:2:"]
    assert json.loads(result.stdout)["comparison"]["other"]["wer"] == 0


def test_deepgram_replies_are_found_by_output_name(program, tmp_path):
    paths = ["a/x.wav", "b/x.wav", "c/y.wav", "z.wav", "refused.wav", "broken.wav"]
    for path in paths:
        write_wav(tmp_path / path)
    rows = [*(row("red green blue", path) for path in paths), row("red", "z.wav", offset=1), row("red", "z.wav", id=7)]
    write_manifest(tmp_path / "m.jsonl", *rows)
    replies = {
        "a/x.wav.json": "\ufeff" + reply({0: "Red,", 1: "green", 2: "blue."}),
        "x.json": reply({0: "ambiguous"}),
        "y.JSON": reply({0: "red", 2: "blue"}, {1: "green"}),
        "z.wav.json": reply({0: "red", 1: "green"}),
        "z.wav.1.000-end.json": reply({0: "red"}),
        "7.json": reply({0: "red"}),
        "refused.wav.json": '{"err_code": "INVALID_AUTH"}',
        "broken.wav.json": '{"results": {"channels": []}}',
    }
    (tmp_path / "replies/a").mkdir(parents=True)
    for name, text in replies.items():
        (tmp_path / "replies" / name).write_text(text)
    result = run_eval(program, "--hypotheses", "replies", "--json", status=1)
    comparison = json.loads(result.stdout)["comparison"]
    assert counts_of(comparison["other"]) == [11, 0, 1, 0]
    assert [name["audio_filepath"] for name in comparison["missing"]] == ["b/x.wav", "refused.wav", "broken.wav"]
    assert comparison["unmatched"] == 1
    (error,) = lines_of(result, "error")
    assert "broken.wav.json: not a Deepgram reply" in error


def test_without_references_it_shows_where_the_engines_disagree(program, tmp_path, heard):
    write_manifest(tmp_path / "m.jsonl", row(""))
    write_manifest(tmp_path / "h.jsonl", row(["zebra", *heard[1:]]))
    report = report_of(program, "--hypotheses", "h.jsonl", "--exact")
    disagreement = report["comparison"]["disagreement"]
    assert (report["wer"], counts_of(disagreement)) == (None, [len(heard), 1, 0, 0])
    assert disagreement["worst"][0]["alignment"][0] == ["zebra", heard[0]]
    assert "other      zebra" in run_eval(program, "--hypotheses", "h.jsonl").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.jsonl", "gone.jsonl: No such file"),
        ("a.wav", "a.wav: is not text"),
        ("bare.jsonl", 'no row has a "text"'),
        ("bare.jsonl --hypotheses m.jsonl --max-wer 5", "--max-wer"),
        ("m.jsonl --hypotheses gone.jsonl", "gone.jsonl: No such file"),
        ("m.jsonl --hypotheses .", "a/x.wav.json"),
        ("m.jsonl --max-wer 7,5", "7,5"),
        ("m.jsonl --max-wer nan", "nan"),
    ],
)
def test_nothing_to_score_is_said_before_the_model_is_fetched(program, tmp_path, arguments, cause):
    write_wav(tmp_path / "a.wav")
    write_manifest(tmp_path / "m.jsonl", row("cat"))
    write_manifest(tmp_path / "bare.jsonl", {"audio_filepath": "a.wav"})
    result = program.run("eval", *arguments.split(), status=2)
    (error,) = result.stderr.splitlines()
    assert cause in error
    assert result.stdout == ""
