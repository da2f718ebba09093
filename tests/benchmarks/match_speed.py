"""A match's evaluations a second between generations 0 and 1, as a share of self-play's.

match_speed.py [SIZE...]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

KEIMA = Path(__file__).resolve().parents[2] / "build/keima"
ROUNDS = 3


def keima(*arguments):
    command = [KEIMA, *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()[-1])


def measure(folder, size, seed):
    run = folder / "run"
    common = ["--size", size, "--seed", seed]
    selfplay = keima("train", "--run", run, "--generations=1", *common)["evals_per_second"]
    players = [f"--player=gen{n}={run}/nets/{n:06}.safetensors" for n in (0, 1)]
    games = 64 if size <= 9 else 16
    match = keima("match", *players, "--games", games, "--out", folder / "match", *common)
    return selfplay, match["evals_per_second"]


def main():
    for size in map(int, sys.argv[1:] or [9, 19]):
        shares = []
        for seed in range(1, ROUNDS + 1):
            with tempfile.TemporaryDirectory() as folder:
                selfplay, match = measure(Path(folder), size, seed)
            shares.append(match / selfplay)
            print(f"{size}x{size}, seed {seed}: self-play {selfplay:.0f}, match {match:.0f}")
        print(
            f"{size}x{size}: median {statistics.median(shares):.0%}, least {min(shares):.0%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
