"""What a set of games says about one player."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from gnugo_match.game import Game
from gnugo_match.openings import canonical


def wilson_interval(points: float, games: int) -> tuple[float, float]:
    """A 95% interval for the score, which stays honest at 0% and 100%.

    It takes the games as independent wins and losses. Draws, and pairs of games from an opening
    that favours one colour, both lower the true variance, so it errs on the wide side.
    """
    z = NormalDist().inv_cdf(0.975)
    centre = points + z * z / 2
    spread = z * math.sqrt(points * (games - points) / games + z * z / 4)
    return max(0, (centre - spread) / (games + z * z)), min(1, (centre + spread) / (games + z * z))


def tally(games: Sequence[Game], name: str) -> str:
    points = [game.points_for(name) for game in games]
    return f"{points.count(1)} wins, {points.count(0)} losses, {points.count(0.5)} draws"


def summarise(games: Sequence[Game], name: str) -> str:
    points = sum(game.points_for(name) for game in games)
    low, high = wilson_interval(points, len(games))
    distinct = {canonical(game.moves, game.size) for game in games}
    return "\n".join(
        [
            f"{name}: {tally(games, name)}",
            f"  as Black: {tally([game for game in games if game.black == name], name)}",
            f"  as White: {tally([game for game in games if game.white == name], name)}",
            f"Score: {points / len(games):.1%} (95% interval {low:.1%} to {high:.1%})",
            f"Distinct games: {len(distinct)} of {len(games)}",
        ]
    )
