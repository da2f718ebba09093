"""Visits a second on 19x19, of Keima and of KataGo, with the same weights and on all cores.

Both answer the same JSON queries, one at a time, each on a new position. KataGo first tries each
thread count, and then the two take turns. docs/katago.md gives the figures.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from sgfmill import common, sgf, sgf_moves

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from katago import KataGo  # noqa: E402
from program import BINARY  # noqa: E402

GAME = ROOT.parent / "shared/data/katago/positions/19-japanese-181.sgf"
TURNS = [20, 70, 120, 170]
VISITS = {"6x96": 800, "10x128": 400, "28x512": 64}


def game_moves():
    _, moves = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(GAME.read_bytes()))
    return [[colour.upper(), common.format_vertex(point)] for colour, point in moves]


@contextmanager
def engine(command):
    """Gives a function that searches one turn of the game, and gives (visits, seconds)."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:

        def ask(**query):
            print(json.dumps({"id": "q"} | query), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        def search(turn, visits):
            game = {"rules": "chinese", "komi": 7.5, "boardXSize": 19, "boardYSize": 19}
            game["moves"] = game_moves()[:turn]
            start = time.monotonic()
            reply = ask(maxVisits=visits, **game)
            return reply["rootInfo"]["visits"], time.monotonic() - start

        search(1, 16)  # Loading is not timed.
        yield search
        process.kill()


def rate(searches):
    return sum(visits for visits, _ in searches) / sum(seconds for _, seconds in searches)


def compare(katago, name, thread_counts):
    network, visits = katago.network(name), VISITS[name]

    def theirs(threads):
        counts = {"numAnalysisThreads": 1, "numSearchThreadsPerAnalysisThread": threads}
        return engine(katago.command("analysis", network, **counts))

    trials = {}
    for threads in thread_counts:
        with theirs(threads) as search:
            trials[threads] = rate([search(TURNS[1], visits)])
    best = max(trials, key=trials.get)
    print(f"{name}: KataGo by threads:", ", ".join(f"{n}: {r:.3g}" for n, r in trials.items()))
    with (
        theirs(best) as kata,
        engine([BINARY, "analysis", "--net", network, "--device=cpu"]) as own,
    ):
        turns = [(kata(turn, visits), own(turn, visits)) for turn in TURNS]
    slow, fast = (rate(searches) for searches in zip(*turns, strict=True))
    ratios = [rate([ours]) / rate([other]) for other, ours in turns]
    print(
        f"{name}: Keima {fast:.4g}, KataGo {slow:.4g} with {best} threads: {fast / slow:.2f} times"
        f" (by position {min(ratios):.2f} to {max(ratios):.2f}, median"
        f" {statistics.median(ratios):.2f})",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--katago", help="conda-forge's environment (default: $KEIMA_KATAGO)")
    parser.add_argument("--networks", nargs="+", choices=VISITS, default=list(VISITS))
    parser.add_argument("--threads", nargs="+", type=int, default=[2, 4, 8, 16, 32])
    flags = parser.parse_args()
    for name in flags.networks:
        compare(KataGo(flags.katago), name, flags.threads)


if __name__ == "__main__":
    main()
