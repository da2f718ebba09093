"""Keima's dead stones in the finished games of ../shared/data/sgf, against a KataGo network's.

The games of the scoring set are left out. The first argument is the network, and the rest go to
`keima gtp`. docs/rules.md gives the figures.
"""

import json
import re
import sys
from pathlib import Path

import counting
from katago import COLUMNS, keima_outputs

FOLDER = counting.FOLDER.parent / "sgf"
COUNTED_OR_PASSED = rb"RE\[[BW]\+\d|;\s*[BW]\[(tt)?\]"
SURE = 0.6  # A game is finished if the network's ownership is beyond this nearly everywhere.
SURE_SHARE = 0.95


def other_games():
    used = {Path(case["origin"].split("#")[0]).name for case in counting.cases()}
    for line in map(json.loads, (FOLDER / "expected.jsonl").read_text().splitlines()):
        text = (FOLDER / line["file"]).read_bytes()
        if Path(line["origin"]).name not in used and re.search(COUNTED_OR_PASSED, text):
            yield line


def dead_by_ownership(game, ownership):
    width, height = game["size"]

    def owner(stone):
        return ownership[(height - int(stone[1:])) * width + COLUMNS.index(stone[0])]

    return {s for s in game["black"] if owner(s) < 0} | {s for s in game["white"] if owner(s) > 0}


if __name__ == "__main__":
    games, finished, agreed = list(other_games()), 0, 0
    outputs = keima_outputs(sys.argv[1], [FOLDER / game["file"] for game in games])
    with counting.start_engine(sys.argv[2:]) as engine:
        for game in games:
            path = FOLDER / game["file"]
            ownership = next(each["ownership"] for each in outputs if each["file"] == str(path))
            if sum(abs(owner) > SURE for owner in ownership) < SURE_SHARE * len(ownership):
                continue
            engine.ask(f"loadsgf {path}", "kata-set-rules japanese")
            dead = set(engine.ask("final_status_list dead").split())
            wrong = sorted(dead ^ dead_by_ownership(game, ownership))
            finished, agreed = finished + 1, agreed + (not wrong)
            if wrong:
                print(f"  {game['file']}: {len(wrong)} stones, such as {wrong[0]}", flush=True)
    print(f"The same dead stones: {agreed} of {finished}")
