"""Scores and Elo from games' points, with 95% intervals."""

import math
import statistics


def wilson_interval(points):
    """Draws make it a little too wide."""
    score, room = statistics.mean(points), 1.96**2 / len(points)
    reach = math.sqrt(room * score * (1 - score) + room**2 / 4)
    return [(score + room / 2 + side * reach) / (1 + room) for side in (-1, 1)]


def elo(score):
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def elo_range(points):
    return [elo(score) for score in (statistics.mean(points), *wilson_interval(points))]


def elo_lead(points, other_points):
    """Of one player over another who met the same opponent, by Zou and Donner's (2008) rule."""
    (ours, low, high), (theirs, other_low, other_high) = map(elo_range, (points, other_points))
    lead = ours - theirs
    if not math.isfinite(lead):  # A clean sweep has no estimate, but still bounds the lead.
        return [lead, low - other_high, high - other_low]
    return [
        lead,
        lead - math.hypot(ours - low, other_high - theirs),
        lead + math.hypot(high - ours, theirs - other_low),
    ]
