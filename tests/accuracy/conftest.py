import pytest

from voxbench.program import Voxmill

pytest.register_assert_rewrite("recordings")

from recordings import Recording  # noqa: E402


@pytest.fixture(scope="session")
def voxmill(voxmill_binary):
    return Voxmill(voxmill_binary)


@pytest.fixture
def recording(tmp_path):
    return Recording(tmp_path / "speech.wav")
