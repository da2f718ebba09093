"""Self-play from Python against the command: the same games, in turns. Run with scripts/python."""

import argparse
import subprocess
import tempfile
import time

import keima
from keima import _program


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=150)
    parser.add_argument("--turns", type=int, default=6)
    args = parser.parse_args()

    def by_command(out, seed):
        flags = [f"--out={out}", f"--games={args.games}", f"--seed={seed}", "--device=cpu"]
        subprocess.run(_program.command("selfplay", *flags), check=True, capture_output=True)

    def by_python(out, seed):
        keima.selfplay(games=args.games, seed=seed, out=out, progress=lambda figures: None)

    seconds = {by_command: [], by_python: []}
    for turn in range(args.turns):
        for play in list(seconds)[:: 1 if turn % 2 else -1]:
            with tempfile.TemporaryDirectory() as out:
                start = time.perf_counter()
                play(out, turn)
                seconds[play].append(time.perf_counter() - start)
    shares = [theirs / ours for theirs, ours in zip(*seconds.values(), strict=True)]
    share = sum(seconds[by_command]) / sum(seconds[by_python])
    print(f"Python: {share:.1%} of the command's speed ({min(shares):.0%} to {max(shares):.0%})")


if __name__ == "__main__":
    main()
