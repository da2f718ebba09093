"""Plants a blunder in each of some games, and counts those that `keima review` ranks first.

Usage: blunders.py SIZE GAMES [FLAG...], with flags for `keima review`.
"""

import random
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from program import BINARY, keima_json  # noqa: E402
from records import record_of  # noqa: E402
from sgfmill import common  # noqa: E402

from lib.gtp_process import GtpError, GtpProcess  # noqa: E402


def play_in_a_corner(engine, colour, size):
    for corner in [(0, 0), (0, size - 1), (size - 1, 0), (size - 1, size - 1)]:
        try:
            engine.ask(f"play {colour} {common.format_vertex(corner)}")
        except GtpError:
            continue
        return common.format_vertex(corner)
    return engine.ask(f"play {colour} pass") or "pass"


def game_with_blunder(size, seed, blunder):
    """The engine plays all the other moves, to the end."""
    flags = [f"--size={size}", f"--seed={seed}", "--visits=200", "--resign=0", "--threads=1"]
    moves = []
    with GtpProcess([BINARY, "gtp", *flags]) as engine:
        while moves[-2:] != ["pass", "pass"] and len(moves) < 2 * size**2:
            colour = "bw"[len(moves) % 2]
            if len(moves) + 1 == blunder:
                moves.append(play_in_a_corner(engine, colour, size))
            else:
                moves.append(engine.ask(f"genmove {colour}"))
    return record_of(moves, size).serialise()


def main(size, games, *flags):
    size, named = int(size), 0
    for seed in range(int(games)):
        blunder = random.Random(seed).randint(size**2 // 16, size**2 // 3)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "game.sgf"
            file.write_bytes(game_with_blunder(size, seed, blunder))
            mistakes = keima_json("review", file, f"--out={folder}/out", *flags)["mistakes"]
        ranked = [mistake["number"] for mistake in mistakes]
        named += ranked[:1] == [blunder]
        print(f"planted {blunder}, found {ranked[:5]}", file=sys.stderr)
    print(f"{named} of {games} planted blunders were named as the biggest mistake")


if __name__ == "__main__":
    main(*sys.argv[1:])
