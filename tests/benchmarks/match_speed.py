"""A match's evaluations a second between generations 0 and 1, as a share of self-play's.

match_speed.py [SIZE...]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

KEIMA = Path(__file__).resolve().parents[2] / "build/keima"


def keima(*arguments):
    command = [KEIMA, *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()[-1])


def measure(folder, size):
    run = folder / "run"
    common = ["--size", size, "--seed", 910]
    selfplay = keima("train", "--run", run, "--generations=1", *common)["evals_per_second"]
    players = [f"--player=gen{n}={run}/nets/{n:06}.safetensors" for n in (0, 1)]
    games = 32 if size <= 9 else 8
    match = keima("match", *players, "--games", games, "--out", folder / "match", *common)
    return selfplay, match["evals_per_second"]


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
