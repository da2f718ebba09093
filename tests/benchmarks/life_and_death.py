"""Runs `keima solve` on the problems of ../shared/data/life-and-death. Flags go to it."""

import json
import statistics
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/cli"))
from program import keima_json  # noqa: E402

FOLDER = ROOT.parent / "shared/data/life-and-death"


def problems():
    return [json.loads(line) for line in (FOLDER / "expected.jsonl").read_text().splitlines()]


def verdict(problem, *flags):
    found = keima_json("solve", FOLDER / problem["file"], *flags)
    if found["status"] == "unknown":
        return "unknown"
    if found["status"] != problem["status"]:
        return "wrong status"
    return "right" if found["move"] in problem.get("moves", [found["move"]]) else "wrong move"


def main():
    verdicts, seconds = [], []
    for problem in problems():
        start = time.monotonic()
        verdicts.append(verdict(problem, *sys.argv[1:]))
        seconds.append(time.monotonic() - start)
        if verdicts[-1] != "right":
            print(problem["file"], verdicts[-1], flush=True)
    counts = ", ".join(f"{verdicts.count(each)} {each}" for each in sorted(set(verdicts)))
    print(f"{counts}; median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
