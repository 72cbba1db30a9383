"""Real models through the CUDA back end, on the stand-in that runs its kernels on the CPU."""

import pytest
from recordings import QUESTION, plain_words

from voxbench.manifest import Clip
from voxbench.program import DEFAULT_MODEL, Voxmill

pytestmark = pytest.mark.real_model


@pytest.fixture(params=["synthesised", "recorded"])
def clip(request, recording):
    if request.param == "recorded":
        return Clip(request.getfixturevalue("corpus") / "librispeech-clean/1320/122617/1320-122617-0006.flac", {})
    recording.say(QUESTION)
    return Clip(recording.save(), {})


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "openai/whisper-tiny"])
def test_gives_the_words_of_the_cpu(voxmill, stand_in_binary, clip, model):
    (expected,) = voxmill.transcribe([clip], "--model", model).rows
    (found,) = Voxmill(stand_in_binary, model).transcribe([clip], "--device", "cuda").rows
    assert found["model"].endswith(":bfloat16")
    assert len(found["words"]) >= 8
    assert plain_words(found["text"]) == plain_words(expected["text"])
    assert found["words"][-1]["end"] == pytest.approx(expected["words"][-1]["end"], abs=0.2)
