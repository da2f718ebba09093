"""A match's evaluations a second between generations 0 and 1, as a share of self-play's.

match_speed.py [SIZE...]
"""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from summary import summary_of  # noqa: E402


def rate(*arguments):
    return summary_of(*arguments)["evals_per_second"]


def measure(folder, size):
    run = folder / "run"
    common = ["--size", size, "--seed", 910]
    selfplay = rate(
        "train", "--run", run, "--generations=1", "--set=selfplay.size_schedule=", *common
    )
    players = [f"--player=gen{n}={run}/nets/{n:06}.safetensors" for n in (0, 1)]
    games = 32 if size <= 9 else 8
    match = rate("match", *players, "--games", games, "--out", folder / "match", *common)
    return selfplay, match


def main():
    for size in map(int, sys.argv[1:] or [9, 19]):
        with tempfile.TemporaryDirectory() as folder:
            selfplay, match = measure(Path(folder), size)
        print(
            f"{size}x{size}: self-play {selfplay:.0f}, match {match:.0f}, {match / selfplay:.0%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
