"""The default model on a corpus: those checks of bench/accuracy that fit in CI's time."""

import pytest

from voxbench import accuracy
from voxbench.manifest import Clip, read_set

pytestmark = pytest.mark.real_model


def assert_all_pass(findings):
    findings = list(findings)
    assert findings
    assert [finding for finding in findings if not finding.passed] == []


@pytest.mark.parametrize("check", ["float32", "calls", "stereo", "formats", "longform"])
def test_meets_its_target(voxmill, corpus, check):
    assert_all_pass(accuracy.CHECKS[check](voxmill, corpus))


def test_speed_flags_change_no_byte(voxmill, corpus):
    clips = accuracy.spread_of_lengths(read_set(corpus, "librispeech-clean"), 12)
    two_chunks = Clip(read_set(corpus, "longform")[0].path, {"offset": 0, "duration": 45})
    clips.insert(6, two_chunks)
    usual = voxmill.transcribe(clips)
    assert all(usual.texts)
    for flags in ("--batch-size 1 --replicas 8", "--batch-size 7 --replicas 1 --threads 2"):
        assert voxmill.transcribe(clips, *flags.split()).output == usual.output, flags
