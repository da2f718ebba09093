"""How soon, how often and how well `keima train` rates itself.

live_rating.py DIR [--size N] [--minutes M] [--no-rate] [SEED...]
"""

import argparse
import json
import re
import subprocess
import time
from pathlib import Path

KEIMA = Path(__file__).resolve().parents[2] / "build/keima"


def train(run, flags):
    """The log, the seconds until a progress line had a rating, and the seconds in all."""
    began = time.monotonic()
    first, log = None, ""
    command = [KEIMA, "train", "--run", run, *flags]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        for line in process.stderr:
            log += line
            if first is None and "Elo" in line:
                first = time.monotonic() - began
    if process.returncode != 0 or first is None:
        raise SystemExit(log)
    return log, first, time.monotonic() - began


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", nargs="*", default=["910", "1", "2"])
    parser.add_argument("--size", default="9")
    parser.add_argument("--minutes", default="10")
    parser.add_argument("--no-rate", action="store_true")
    options = parser.parse_intermixed_args()
    for seed in options.seeds:
        run = options.folder / f"{options.size}-{seed}"
        flags = ["--seed", seed, "--size", options.size, "--minutes", options.minutes]
        log, first, seconds = train(run, flags)
        (run / "progress.txt").write_text(log)
        page = (run / "report.html").read_text()
        data = json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])["runs"][0]
        last = data["ratings"][-1]
        spent = float(re.search(r"Rating took ([\d.]+) seconds", log)[1])
        print(
            f"Seed {seed}: first shown at {first:.0f} s; {len(data['ratings']) - 1} generations "
            f"rated, up to {last['generation']} of {data['metrics'][-1]['generation']}; "
            f"{spent / seconds:.2%} of the time; {last['elo']:.0f} Elo"
        )
        print("  Curve:", *(f"{each['generation']}:{each['elo']:.0f}" for each in data["ratings"]))
        if options.no_rate:
            continue
        rated = subprocess.check_output([KEIMA, "rate", run, "--json"], stderr=subprocess.DEVNULL)
        again = next(
            each
            for each in json.loads(rated)["ratings"]
            if each["name"] == f"gen{last['generation']}"
        )
        print(
            f"  rate gives {again['elo']:.0f} ({again['low']:.0f} to {again['high']:.0f})",
            flush=True,
        )


if __name__ == "__main__":
    main()
