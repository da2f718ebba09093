"""The command line of scripts/play-gnugo, and the match that it describes."""

import argparse
import os
import random
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from gnugo_match.engine import Engine, EngineError
from gnugo_match.game import Game, play_game
from gnugo_match.openings import Opening, choose_openings
from gnugo_match.referee import Referee
from gnugo_match.summary import summarise, tally

ROOT = Path(__file__).resolve().parents[2]
KEIMA = "Keima"
GNUGO = "GNU Go"
GNUGO_FLAGS = [
    *("--mode", "gtp", "--level", "10", "--chinese-rules"),
    *("--capture-all-dead", "--positional-superko", "--never-resign"),
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/play-gnugo",
        description="Plays Keima against GNU Go at level 10, in pairs of games that swap colours.",
    )
    add = parser.add_argument
    add("--net", type=Path, metavar="FILE", help="Keima's network (default: the shipped one)")
    add("--games", type=int, default=100, help="an even number (default: %(default)s)")
    add("--visits", type=int, default=400, help="Keima's visits a move (default: %(default)s)")
    add("--size", type=int, default=9, help="6 to 19 (default: %(default)s)")
    add("--komi", type=float, default=7, help="default: %(default)s")
    add("--jobs", type=int, default=2, help="games played at once (default: %(default)s)")
    add("--seed", type=int, default=1, help="for openings and engines (default: %(default)s)")
    add("--sgf", type=Path, metavar="DIR", help="save the games here")
    args = parser.parse_args()

    if args.games < 2 or args.games % 2:
        parser.error("--games must be even and at least 2, since games come in pairs")
    if args.visits < 1 or args.jobs < 1:
        parser.error("--visits and --jobs must be at least 1")
    if not 6 <= args.size <= 19:
        parser.error("--size must be from 6, for the openings, to 19, for GNU Go")
    if not float(args.komi * 2).is_integer():
        parser.error("--komi must be a multiple of 0.5")
    if args.net and not args.net.is_file():
        parser.error(f"no such network: {args.net}")
    return args


def find_gnugo() -> str:
    # Debian puts it in /usr/games, which is not on every PATH.
    program = shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games")
    if program is None:
        raise EngineError("GNU Go is not installed (Debian's package is gnugo)")
    return program


def find_keima() -> str:
    if binary := os.environ.get("KEIMA_BINARY"):
        return binary
    if subprocess.run([ROOT / "scripts/setup"]).returncode != 0:
        raise EngineError("could not build Keima")
    return str(ROOT / "build/keima")


class Match:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._gnugo = [find_gnugo(), *GNUGO_FLAGS]
        self._keima = [find_keima(), "gtp", "--rules", "cgos", "--visits", str(args.visits)]
        self._stop = threading.Event()

    def play(self) -> list[Game]:
        args = self._args
        if args.sgf:
            args.sgf.mkdir(parents=True, exist_ok=True)
        openings = choose_openings(args.games // 2, args.size, args.seed)
        games: list[Game] = []
        pool = ThreadPoolExecutor(args.jobs)
        try:
            numbers = {
                pool.submit(self._play_one, index + 1, openings[index // 2]): index + 1
                for index in range(args.games)
            }
            for future in as_completed(numbers):
                game = future.result()
                games.append(game)
                if args.sgf:
                    (args.sgf / f"{numbers[future]:04}.sgf").write_bytes(game.to_sgf())
                print(
                    f"[{len(games)}/{args.games}] game {numbers[future]}, {game.black} as Black:"
                    f" {game.result}; {KEIMA} has {tally(games, KEIMA)}",
                    file=sys.stderr,
                )
        finally:
            self._stop.set()
            pool.shutdown(cancel_futures=True)
        return games

    def _play_one(self, number: int, opening: Opening) -> Game:
        """Fresh engines and a seed of its own make a game independent of --jobs."""
        args = self._args
        # Never 0, which asks GNU Go for a seed from the clock.
        seed = ["--seed", str(random.Random(f"{args.seed} {number}").randrange(1, 2**31))]
        net = ["--net", str(args.net)] if args.net else []
        try:
            with (
                Engine(KEIMA, [*self._keima, "--threads", "1", *seed, *net]) as keima,
                Engine(GNUGO, [*self._gnugo, *seed]) as gnugo,
            ):
                black, white = (keima, gnugo) if number % 2 else (gnugo, keima)
                return play_game(black, white, Referee(args.size, args.komi), opening, self._stop)
        except EngineError as error:
            raise EngineError(f"game {number}: {error}") from error


def main() -> int:
    args = parse_arguments()
    try:
        games = Match(args).play()
    except (EngineError, OSError) as error:
        print(f"play-gnugo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(f"{args.size}x{args.size}, komi {args.komi:g}, {args.visits} visits, {GNUGO} level 10")
    print(summarise(games, KEIMA))
    return 0
