"""Keima's raw outputs against KataGo's, and int16 against fp32, on positions from real games.

The games are those of ../shared/data/sgf. docs/katago.md gives the figures.
"""

import argparse
import hashlib
import json
import random
import statistics
import sys
from collections import Counter
from pathlib import Path

from sgfmill import common, sgf, sgf_moves

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from katago import NETWORKS, Case, KataGo, differences, keima_outputs, write_cases  # noqa: E402

DATA = ROOT.parent / "shared/data"
POSITIONS = {9: 80, 13: 50, 19: 110}
LIMITS = {"policy": 0.001, "winrate": 0.001, "score": 0.02}
INT16_LIMITS = {"kl": 0.002, "winrate": 0.005}


def plain_games(size):
    """Those in which the players take turns: (handicap stones, moves, the moves that took a ko)."""
    for line in map(json.loads, (DATA / "sgf/expected.jsonl").read_text().splitlines()):
        if line["size"] != [size, size] or line["moves"] < 20:
            continue
        try:
            game = sgf.Sgf_game.from_bytes((DATA / "sgf" / line["file"]).read_bytes())
            board, turns = sgf_moves.get_setup_and_moves(game)
        except ValueError:
            continue
        stones = board.list_occupied_points()
        colours = "".join(colour for colour, _ in turns)
        if len(stones) == 1 or any(colour == "w" for colour, _ in stones):
            continue
        if not (("wb" if stones else "bw") * len(turns)).startswith(colours):
            continue
        kos = [i for i, (colour, point) in enumerate(turns) if point and board.play(*point, colour)]
        vertices = [common.format_vertex(point) for _, point in turns]
        yield [common.format_vertex(point) for _, point in stones], vertices, kos


def real_cases():
    """A quarter follow the capture of a ko, and a quarter a pass, where the games have enough."""
    rng, cases, kinds = random.Random(1), [], Counter()
    for size, count in POSITIONS.items():
        games = list(plain_games(size))
        ends = {
            "ko": [(game, i) for game in games for i in game[2]],
            "pass": [(g, i) for g in games for i, move in enumerate(g[1]) if move == "pass"],
            "other": [(game, i) for game in games for i in range(len(game[1]))],
        }
        chosen = []
        for kind, places in ends.items():
            wanted = count - len(chosen) if kind == "other" else min(count // 4, len(places))
            chosen += rng.sample(places, wanted)
            kinds[kind] += wanted
        for index, ((handicap, moves, _), last) in enumerate(chosen):
            rules, komi = [("chinese", 7.5), ("japanese", 6.5)][index % 2]
            cases.append(
                Case(size, size, rules, 0.5 if handicap else komi, moves[: last + 1], handicap)
            )
    print(f"{len(cases)} positions: {POSITIONS} by size, {dict(kinds)} by their last move")
    return cases


def oracle(katago, name, cases, work):
    """KataGo takes minutes over the large network, so its answers are kept."""
    kept = work / f"{name}-{hashlib.sha256(repr(cases).encode()).hexdigest()[:12]}.json"
    if not kept.exists():
        kept.write_text(json.dumps(katago.raw_outputs(katago.network(name), cases)))
    return json.loads(kept.read_text())


def report(title, ours, theirs, summarise, limits):
    rows = [differences(a, b) for a, b in zip(ours, theirs, strict=True)]
    figures = {key: summarise(row[key] for row in rows) for key in rows[0]}
    within = all(figures[key] <= limit for key, limit in limits.items())
    text = ", ".join(f"{key} {value:.2g}" for key, value in figures.items())
    print(f"{title}: {text}{'' if within else '  OVER THE LIMIT'}", flush=True)
    return within


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--katago", help="conda-forge's environment (default: $KEIMA_KATAGO)")
    parser.add_argument("--work", type=Path, required=True, help="a folder for what it keeps")
    parser.add_argument("--only", default="", help="a part of a network's name")
    flags = parser.parse_args()
    flags.work.mkdir(parents=True, exist_ok=True)
    katago, cases = KataGo(flags.katago), real_cases()
    files = write_cases(cases, flags.work)
    networks = {name: katago.network(name) for name in NETWORKS}
    networks |= {path.name: path for path in sorted(DATA.glob("katago/nets/b7*.gz"))}
    results = []
    for name, path in networks.items():
        if flags.only not in name:
            continue
        exact = keima_outputs(path, files, "--precision=fp32")
        if name in NETWORKS:
            theirs = oracle(katago, name, cases, flags.work)
            results.append(report(f"{name}, fp32 from KataGo, most", exact, theirs, max, LIMITS))
        fast = keima_outputs(path, files, "--precision=int16")
        title = f"{name}, int16 from fp32, mean"
        results.append(report(title, fast, exact, statistics.fmean, INT16_LIMITS))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
