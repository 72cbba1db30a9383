"""Key terms with the real models."""

import re

import pytest
from recordings import ANSWER, GREETING, assert_times_are_ordered, plain_words

from voxbench.manifest import read_set

pytestmark = pytest.mark.real_model

DRUGS = ["hydroxyzine", "hydralazine", "Celexa", "Celebrex", "metformin", "metronidazole", "tramadol", "trazodone"]


@pytest.fixture(params=["default", "whisper", "whisper with beams"])
def model(request, voxmill):
    if request.param == "default":
        return voxmill
    return voxmill.using("openai/whisper-base", "-l", "en", "--beam-size", "3" if "beams" in request.param else "1")


def listing(terms):
    return [f"--keyterm={term}" for term in terms]


def test_unspoken_terms_change_nothing_in_speech_or_silence(model, recording):
    recording.pause(1.5)
    recording.say(GREETING)
    recording.hiss(3)
    recording.say(ANSWER)
    assert recording.transcribe(model, *listing(DRUGS)) == recording.transcribe(model)


def test_a_listed_drug_is_mended_and_not_taken_for_its_like(model, recording):
    spoken = DRUGS[::2]
    for drug in spoken:
        recording.say(f"The patient takes {drug} every morning.")
    plain, biased = (recording.transcribe(model, *flags) for flags in ([], listing(DRUGS)))
    before, after = ([drug for drug in DRUGS if drug.lower() in plain_words(row["text"])] for row in (plain, biased))
    assert set(before) < set(after) <= set(spoken), (plain["text"], biased["text"])
    assert all(drug in biased["text"] for drug in after)
    replaced = [word["replaced"] for word in biased["words"] if "replaced" in word]
    assert replaced and all(words in plain["text"] for words in replaced)
    assert_times_are_ordered(biased)


def test_names_in_recorded_speech_are_mended(model, corpus):
    names = ["Soames", "Stuteley", "Gamewell"]
    clips = read_set(corpus, "librispeech-clean")
    clips = [next(clip for clip in clips if name.upper() in clip.text) for name in names]
    biased = model.transcribe(clips, *listing(names), "--replicas", "1")
    before, after = (set(re.findall("|".join(names), " ".join(run.texts))) for run in (model.transcribe(clips), biased))
    assert before < after, biased.texts
    assert model.transcribe(clips, *listing(names), "--batch-size", "1").output == biased.output
