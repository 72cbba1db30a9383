"""The verdict of bench/kernel."""

import pytest

from voxbench.kernel_loop import Comparison, verdict

FASTER = [1.05, 1.03, 1.01, 1.04, 1.06, 1.03]
SLOWER = [1 / speedup for speedup in FASTER]
NOISY = [1.2, 1.1, 0.99, 1.1, 1.3, 1.1]
SLIGHT = [1.01] * 6


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (FASTER, NOISY, (True, "KEEP: faster at first")),
        (FASTER, SLOWER, (False, "DROP: slower at second")),
        (NOISY, SLIGHT, (False, "DROP: no gain beyond the noise")),
    ],
)
def test_a_change_is_kept_for_a_steady_gain_with_no_loss(first, second, expected):
    assert verdict({"first": Comparison(first), "second": Comparison(second)}) == expected
