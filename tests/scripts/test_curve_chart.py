"""The intervals of the figures in docs/learning.md."""

import pytest
from curve_chart import wilson_interval


def games(wins, count):
    return [1] * wins + [0] * (count - wins)


# From Newcombe (1998), "Two-sided confidence intervals for the single proportion".
@pytest.mark.parametrize(
    ("wins", "count", "interval"),
    [
        (81, 263, [0.2553, 0.3662]),
        (15, 148, [0.0624, 0.1605]),
        (0, 20, [0, 0.1611]),
        (1, 29, [0.0061, 0.1718]),
    ],
)
def test_score_intervals_are_the_published_ones(wins, count, interval):
    assert wilson_interval(games(wins, count)) == pytest.approx(interval, abs=1e-4)
