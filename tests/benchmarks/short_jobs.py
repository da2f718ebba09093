"""How many games twelve short jobs finish, against one job that is as long as them all."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from program import keima, keima_json, metrics

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--jobs", type=int, default=12)
parser.add_argument("--seconds", type=float, default=15, help="of each short job")
options, train_flags = parser.parse_known_args()
train_flags = train_flags or ["--from=zero", "--size=19", "--set=selfplay.size_schedule="]


def train(run, jobs, seconds):
    began = time.monotonic()
    for _ in range(jobs):
        keima("train", "--run", run, f"--minutes={seconds / 60}", *train_flags)
    taken = time.monotonic() - began
    games = keima_json("games", run)["games"]
    first, last = (
        keima_json("net", "info", run / name)
        for name in ["nets/000000.safetensors", "latest.safetensors"]
    )
    print(
        f"{jobs} x {seconds:g} s, in {taken:.0f} s: {games} games, {len(metrics(run))} "
        f"generations, {last['steps'] - first['steps']} steps",
        flush=True,
    )
    return games


with tempfile.TemporaryDirectory() as folder:
    long = train(Path(folder) / "long", 1, options.jobs * options.seconds)
    short = train(Path(folder) / "short", options.jobs, options.seconds)
if long == 0:
    sys.exit("The long job finished no game.")
print(f"The short jobs finished {short / long:.0%} of the long job's games.")
