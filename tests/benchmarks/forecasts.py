"""Has Keima play both sides with continuous coupons, and compares the result with the forecast.

Usage: forecasts.py FOLDER continuous|ancient, on positions from build/compose_endgames.
"""

import sys
from fractions import Fraction
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from program import BINARY, keima_json  # noqa: E402

from lib.gtp_process import GtpProcess  # noqa: E402

TOP = 7


def final_lead(engine):
    result = engine.ask("final_score")
    return 0 if result == "0" else float(result[2:]) * (1 if result[0] == "B" else -1)


def play_to_the_end(engine):
    moves = []
    while not (state := engine.ask("keima-coupons")).endswith("over"):
        moves.append(engine.ask(f"genmove {state.split()[-3]}"))
        assert len(moves) < 500
    return moves


def error_of_forecast(file, kind):
    """Each side has one group, so the ancient count gives the same."""
    with GtpProcess([BINARY, "gtp", "--visits=50", "--threads=1", "--seed=1"]) as engine:
        side = 1 if engine.ask(f"loadsgf {file}") == "black" else -1
        engine.ask(f"keima-coupons {TOP} {kind}")
        play_to_the_end(engine)
        forecast = Fraction(keima_json("endgame", file)["mean"]) + side * TOP / 2
        return round(final_lead(engine) - forecast, 3)


def main(folder, kind):
    errors = {file.name: error_of_forecast(file, kind) for file in Path(folder).glob("*.sgf")}
    misses = {name: error for name, error in errors.items() if error != 0}
    print(f"{len(errors) - len(misses)} of {len(errors)} exactly; the errors are {misses}")


if __name__ == "__main__":
    main(*sys.argv[1:])
