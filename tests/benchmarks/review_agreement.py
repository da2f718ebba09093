"""How many of a game's five biggest mistakes a default review shares with a strong network's.

The games are KaTrain's ogs.sgf and ten other 19x19 games of ../shared/data/sgf. The reviews are
kept in --work, by network, so the slow ones are paid for once.
"""

import argparse
import hashlib
import json
import random
import statistics
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from katago import KataGo  # noqa: E402
from program import BINARY, keima_json  # noqa: E402

GAMES = ROOT.parent / "shared/data/sgf"
NAMED_GAME = "katrain/ogs.sgf"
BIGGEST = 5


def other_games():
    lines = map(json.loads, (GAMES / "expected.jsonl").read_text().splitlines())
    files = [
        line["file"]
        for line in lines
        if line["size"] == [19, 19] and 150 <= line["moves"] <= 260 and line.get("komi", 0) > 4
    ]
    return random.Random(1).sample(sorted(set(files) - {NAMED_GAME}), 10)


def biggest_mistakes(network, game, work):
    # The program stands for the networks that are built into it.
    source = Path(network) if Path(network).is_file() else BINARY
    folder = work / hashlib.sha256(source.read_bytes() + Path(network).name.encode()).hexdigest()
    stored = folder / f"{Path(game).stem}.json"
    if not stored.exists():
        flags = ["--net", network, "--device=cpu", "--seed=1", "--out", folder]
        stored.write_text(json.dumps(keima_json("review", GAMES / game, *flags)["mistakes"]))
    mistakes = sorted(json.loads(stored.read_text()), key=lambda mistake: -mistake["cost"])
    return {mistake["number"] for mistake in mistakes[:BIGGEST]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--katago", help="conda-forge's environment (default: $KEIMA_KATAGO)")
    parser.add_argument("--net", default="default")
    parser.add_argument("--work", type=Path, required=True)
    flags = parser.parse_args()
    networks = [flags.net, str(KataGo(flags.katago).network("10x128"))]

    def shared(game):
        own, strong = (biggest_mistakes(network, game, flags.work) for network in networks)
        print(f"{game}: {len(own & strong)} of {len(strong)}", flush=True)
        return len(own & strong)

    shared(NAMED_GAME)
    print(f"Mean of the ten others: {statistics.fmean(map(shared, other_games())):.1f}")


if __name__ == "__main__":
    main()
