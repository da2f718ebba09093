"""How near networks' raw outputs are to a strong network's, on positions of real 19x19 games.

The positions and their model-labelled values are those of ../shared/data/judgement. That set is for
reporting. To choose between designs or settings, make a set from the other games with --make, and
give it to --cases. weights/README.md has the figures.
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from sgfmill import common, sgf

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from katago import COLUMNS, keima_outputs  # noqa: E402

DATA = ROOT.parent / "shared/data"
REPORTED = DATA / "judgement/expected.jsonl"
CLEAR_LEAD = 3
SIZE = 19


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def best_move(policy):
    point = max(range(SIZE * SIZE), key=lambda index: policy[index] or 0)
    return f"{COLUMNS[point % SIZE]}{SIZE - point // SIZE}"


def turned(point, symmetry):
    row, column = point
    row = SIZE - 1 - row if symmetry & 1 else row
    column = SIZE - 1 - column if symmetry & 2 else column
    return (column, row) if symmetry & 4 else (row, column)


def write_turned(source, symmetry, target):
    game = sgf.Sgf_game.from_bytes(source.read_bytes(), override_encoding="ISO-8859-1")
    for node in game.get_main_sequence():
        colour, point = node.get_move()
        if point:
            node.set_move(colour, turned(point, symmetry))
        if node.has_setup_stones():
            node.set_setup_stones(
                *({turned(p, symmetry) for p in points} for points in node.get_setup_stones())
            )
    target.write_bytes(game.serialise())


def in_every_orientation(cases, folder):
    for index, file in enumerate(sorted({case["file"] for case in cases})):
        for symmetry in range(8):
            copy = folder / f"{index}-{symmetry}.sgf"
            write_turned(DATA / "sgf" / file, symmetry, copy)
            for case in (case for case in cases if case["file"] == file):
                best = turned(common.move_from_vertex(case["best"], SIZE), symmetry)
                yield case | {"file": copy, "best": common.format_vertex(best)}


def judged(network, cases):
    """Each case with the network's own best move, win rate and lead, in another order."""
    groups = defaultdict(list)
    for case in cases:
        groups[case["move"], case["komi"]].append(case)
    for (move, komi), group in groups.items():
        files = [DATA / "sgf" / case["file"] for case in group]
        outputs = keima_outputs(network, files, "--move", move, "--komi", komi, "--rules=chinese")
        first_games = [output for output in outputs if output.get("game", 1) == 1]
        for case, output in zip(group, first_games, strict=True):
            values = {key: output[key] for key in ("winrate", "score")}
            yield case, values | {"best": best_move(output["policy"])}


def measures(network, cases):
    pairs = list(judged(network, cases))
    clear = [(case, own) for case, own in pairs if abs(case["score"]) >= CLEAR_LEAD]
    mean = statistics.fmean
    return {
        "lead": mean(abs(case["score"] - own["score"]) for case, own in pairs),
        "winrate": mean(abs(case["winrate"] - own["winrate"]) for case, own in pairs),
        "best": mean(case["best"] == own["best"] for case, own in pairs),
        "wrong_leader": mean(case["score"] * own["score"] < 0 for case, own in clear),
    }


def other_cases(reference):
    """From the games with a komi that the reported set does not use."""
    used = {case["file"] for case in read_lines(REPORTED)}
    cases = [
        {"file": game["file"], "move": move, "komi": 7.5}
        for game in read_lines(DATA / "sgf/expected.jsonl")
        if game["size"] == [SIZE, SIZE] and game.get("komi", 0) > 4 and game["file"] not in used
        for move in range(12, min(game["moves"], 240), 11)
    ]
    return [case | own for case, own in judged(reference, cases)]


def print_table(networks, cases):
    print(f"{len(cases)} positions\n  Lead  Win rate  Same best  Wrong leader")
    for network in networks:
        row = measures(network, cases)
        print(
            f"{row['lead']:6.2f}  {row['winrate']:8.3f}  {row['best']:9.1%}  "
            f"{row['wrong_leader']:12.1%}  {network}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=["default"])
    parser.add_argument("--cases", type=Path, default=REPORTED)
    parser.add_argument("--make", type=Path, help="Write a set that the one network has labelled")
    parser.add_argument("--turned", action="store_true", help="Use all eight orientations")
    arguments = parser.parse_args()
    if arguments.make:
        (reference,) = arguments.networks
        arguments.make.write_text("".join(f"{json.dumps(c)}\n" for c in other_cases(reference)))
        return
    cases = read_lines(arguments.cases)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.turned:
            cases = list(in_every_orientation(cases, Path(folder)))
        print_table(arguments.networks, cases)


if __name__ == "__main__":
    main()
