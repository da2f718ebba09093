"""Trains each architecture on the same labels, and rates it against `residual` at equal time.

The sizes are those that evaluate 19x19 at about the same speed on a CPU. The runs and the matches
are kept in --work, and the same command resumes them. docs/distillation.md has the figures.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from program import metrics, settings  # noqa: E402
from summary import summary_of  # noqa: E402

BASELINE = "residual"
# The slowest to train come first, so that the cores finish together.
DESIGNS = {"hybrid": (3, 64), "transformer": (2, 48), "nested": (4, 64), BASELINE: (6, 48)}
GAMES = {9: 100, 19: 40}


def train(name, flags):
    folder = flags.work / name
    left = flags.generations - max((line["generation"] for line in metrics(folder)), default=0)
    blocks, channels = DESIGNS[name]
    design = settings(net__architecture=name, net__blocks=blocks, net__channels=channels)
    if left > 0:
        limits = ["--minutes=inf", "--generations", left, "--set=rating.share=0", "--threads=1"]
        summary_of("learn", "--run", folder, "--games", flags.labels, "--seed=1", *design, *limits)


def elo_against_baseline(name, size, flags):
    players = [f"--player={player}={flags.work / player}" for player in (name, BASELINE)]
    limits = ["--size", size, "--games", GAMES[size], "--seconds", flags.seconds, "--seed=1"]
    standings = summary_of("match", *players, *limits, "--out", flags.work / f"{name}-{size}")
    rating = next(rating for rating in standings["ratings"] if rating["name"] == name)
    return "{elo:.0f} ({low:.0f} to {high:.0f})".format(**rating)


def row(name, flags):
    network = flags.work / name
    last = metrics(network)[-1]
    bench = summary_of("bench", "--net", network, "--size=19", "--threads=1", "--seconds=4")
    cells = [name, "{}x{}".format(*DESIGNS[name]), bench["parameters"], last["samples"]]
    cells += [f"{bench['evals_per_second']:.0f}", f"{last['fresh_loss']:.2f}"]
    cells += [f"{last['fresh_move_accuracy']:.1%}"]
    cells += [0 if name == BASELINE else elo_against_baseline(name, size, flags) for size in GAMES]
    return " | ".join(map(str, cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=Path, required=True, help="From `selfplay --teacher`")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--generations", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=0.02, help="For each move")
    flags = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda name: train(name, flags), DESIGNS))
    titles = ["Architecture", "Size", "Parameters", "Samples", "Evals/s", "Loss", "Same move"]
    print(" | ".join(titles + [f"Elo on {size}x{size}" for size in GAMES]))
    for name in reversed(DESIGNS):
        print(row(name, flags), flush=True)


if __name__ == "__main__":
    main()
