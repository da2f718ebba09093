"""Plays each level against the one below, and counts the lowest one's unnatural moves.

Usage: levels.py FOLDER [FLAG...], with flags for `keima match`.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

from sgfmill import sgf_moves

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from learning.scores import wilson_interval
from program import BINARY, outside_program, sgf_games


def player(name):
    if name == "gnugo":
        command = f"{outside_program('gnugo')} --mode gtp --level 1 --chinese-rules"
        return [f"--player=gnugo=gtp:{command}"]
    if name == "random":
        return ["--player=random"]
    return [f"--player={name}=default", f"--with={name}:level={name}"]


def play(folder, first, second, flags):
    terms = ["--rules=chinese", "--games=100", "--seed=1", "--json", f"--out={folder}", *flags]
    command = [BINARY, "match", *player(first), *player(second), *terms]
    [pair] = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["pairs"]
    points = [1] * pair["wins"] + [0.5] * pair["draws"] + [0] * pair["losses"]
    low, high = wilson_interval(points)
    print(f"{first} against {second}: {statistics.mean(points):.1%} ({low:.0%} to {high:.0%})")


def liberties(board, start):
    chain, free = [start], set()
    for row, column in chain:
        for point in [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]:
            if not all(0 <= each < board.side for each in point) or point in chain:
                continue
            if board.get(*point) is None:
                free.add(point)
            elif board.get(*point) == board.get(*start):
                chain.append(point)
    return len(free)


def habits(folder, name):
    """Shares of its moves while under a third of the board has been played."""
    seen = []
    for game in sgf_games(folder).values():
        board, moves = sgf_moves.get_setup_and_moves(game)
        for colour, point in moves[: board.side**2 // 3]:
            stones = len(board.list_occupied_points())
            if point:
                board.play(*point, colour)
            if game.get_player_name(colour) == name:
                is_quiet = len(board.list_occupied_points()) > stones
                on_edge = bool(point and {0, board.side - 1} & set(point))
                seen.append((not point, on_edge, is_quiet and liberties(board, point) == 1))
    shares = [statistics.mean(column) for column in zip(*seen, strict=True)]
    print("{} passes {:.1%}, plays on the edge {:.1%}, self-atari {:.1%}".format(name, *shares))


def main(folder, *flags):
    pairs = [("1", "random"), *((str(level + 1), str(level)) for level in range(1, 10))]
    for first, second in [*pairs, ("4", "gnugo")]:
        play(Path(folder) / f"{first}-{second}", first, second, flags)
    for match, name in [("1-random", "random"), ("2-1", "1"), ("4-gnugo", "gnugo")]:
        habits(Path(folder) / match, name)


if __name__ == "__main__":
    main(*sys.argv[1:])
