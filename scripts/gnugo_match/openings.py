"""Varied starts, so that two nearly deterministic engines do not repeat one game."""

import itertools
import random
from collections.abc import Sequence

from gnugo_match.referee import Move, Point

Opening = tuple[Point, Point]  # Black's stone, then White's


def images(point: Point, size: int) -> list[Point]:
    """The point under each of the board's eight symmetries."""
    row, column = point
    mirrored = list(itertools.product((row, size - 1 - row), (column, size - 1 - column)))
    return mirrored + [(c, r) for r, c in mirrored]


def canonical(moves: Sequence[Move], size: int) -> tuple[Point, ...]:
    """Equal for two sequences exactly when a symmetry takes one to the other."""
    passes = [(-1, -1)] * 8
    by_move = [passes if move is None else images(move, size) for move in moves]
    return min(zip(*by_move, strict=True))


def choose_openings(count: int, size: int, seed: int) -> list[Opening]:
    """Pairs of stones on the third line or above.

    None repeats, even under a symmetry, until all have been used. A longer list starts with the
    shorter one.
    """
    lines = range(2, size - 2)
    points = itertools.product(lines, lines)
    classes: dict[tuple[Point, ...], list[Opening]] = {}
    for opening in itertools.permutations(points, 2):
        classes.setdefault(canonical(opening, size), []).append(opening)
    if not classes:
        raise ValueError(f"a {size}x{size} board has no room for an opening")

    generator = random.Random(seed)
    openings: list[Opening] = []
    while len(openings) < count:
        shuffled = generator.sample(list(classes.values()), len(classes))
        openings += [generator.choice(equivalent) for equivalent in shuffled]
    return openings[:count]
