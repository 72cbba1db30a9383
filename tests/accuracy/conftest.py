import pytest

from voxbench.program import Voxmill


@pytest.fixture(scope="session")
def voxmill(voxmill_binary):
    return Voxmill(voxmill_binary)
