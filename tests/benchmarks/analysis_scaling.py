"""The CPU time of `analysis` as its work grows tenfold."""

import json
import random
import resource
import sys
from pathlib import Path

from sgfmill import boards, common

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from program import keima

BOARD = {"rules": "japanese", "boardXSize": 9, "boardYSize": 9}


def terminated(count):
    queries = [BOARD | {"id": str(i), "moves": [], "maxVisits": 10**9} for i in range(count)]
    stops = [{"id": "t", "action": "terminate", "terminateId": str(i)} for i in range(count)]
    return queries + stops[::-1]


def every_turn(count):
    """Random moves that fill eyes too, so that the game goes on for ever."""
    board, chance, moves = boards.Board(9), random.Random(1), []
    while len(moves) < count:
        colour, point = "bw"[len(moves) % 2], None
        empty = [each for each in board.board_points if board.get(*each) is None]
        for tried in chance.sample(empty, len(empty)):
            after = board.copy()
            after.play(*tried, colour)
            if after.get(*tried):
                board, point = after, tried
                break
        moves.append([colour, common.format_vertex(point)])
    return [BOARD | {"id": "g", "moves": moves, "analyzeTurns": [*range(count)], "maxVisits": 1}]


def cpu_seconds(lines):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = keima("analysis", "--device=cpu", "--threads=1", stdin="\n".join(map(json.dumps, lines)))
    assert '"error"' not in done.stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


start_up = cpu_seconds([])
for work, count in [(terminated, 4000), (every_turn, 1000)]:
    small, large = (cpu_seconds(work(size)) - start_up for size in (count, 10 * count))
    print(f"{work.__name__}: {small:.2f} s for {count}, and {large:.2f} s for ten times as many")
