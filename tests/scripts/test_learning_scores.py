"""The statistics behind the figures in docs/learning.md."""

import math
import random

import pytest
from learning.scores import elo, elo_lead, wilson_interval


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


def test_odds_of_ten_to_one_are_400_elo():
    assert [elo(10 / 11), elo(1 / 11), elo(1)] == pytest.approx([400, -400, math.inf])


def test_a_leads_interval_holds_the_true_lead_19_times_in_20():
    rng = random.Random(1)

    def match(score):
        return [int(rng.random() < score) for _ in range(100)]

    leads = [elo_lead(match(0.8), match(0.4)) for _ in range(1000)]
    held = sum(low < elo(0.8) - elo(0.4) < high for _, low, high in leads)
    assert 930 <= held <= 975


def test_a_clean_sweep_bounds_a_lead_from_one_side():
    lead, low, high = elo_lead(games(60, 100), games(0, 100))
    assert lead == high == math.inf
    assert 500 < low < 600
