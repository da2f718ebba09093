"""Plays a network, or a run's networks from each doubling of its time, against outside engines.

  outside_strength.py runs/9x9 --out matches --against gnugo katago:16
  outside_strength.py runs/19x19 --out matches --size 19 --komi 7.5 --games 40 \\
      --against katago:1 --halvings 4 --chart curve.svg

The same command goes on from where it stopped. docs/learning.md has the figures.
"""

import argparse
import hashlib
import os
import shlex
import shutil
import statistics
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from curve_chart import curve_chart, wilson_interval  # noqa: E402
from katago import FULL_EFFORT, KataGo  # noqa: E402
from program import metrics  # noqa: E402
from summary import summary_of  # noqa: E402

GNU_GO = "--mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"
OPENINGS_SEED = 1
COLUMNS = ["Minutes", "Self-play games", "Opponent", "Score (95%)", "Margin in points (95%)"]


def title_and_command(opponent, katago_prefix):
    if opponent == "gnugo":
        program = shutil.which("gnugo", path=f"{os.environ['PATH']}:/usr/games")
        if program is None:
            sys.exit("there is no gnugo; Debian's package has that name")
        return "GNU Go", f"{program} {GNU_GO} --never-resign"
    kind, _, visits = opponent.partition(":")
    if kind != "katago" or not visits.isdigit():
        sys.exit(f"--against takes gnugo or katago:VISITS, not {opponent}")
    if not (katago_prefix or os.environ.get("KEIMA_KATAGO")):
        sys.exit("give --katago the environment of conda-forge's katago=1.16.4=cpu*")
    katago = KataGo(katago_prefix)
    fair = FULL_EFFORT | {"allowResignation": False, "numSearchThreads": 1}
    command = katago.command("gtp", katago.network("6x96"), maxVisits=visits, **fair)
    return f"KataGo at {visits} visit{'' if visits == '1' else 's'}", shlex.join(command)


def chosen_networks(path, halvings):
    """The last, and before it those nearest to a half, a quarter and so on of the run's time."""
    if not path.is_dir():
        return [path]
    lines = metrics(path)
    times = [lines[-1]["seconds"] / 2**halved for halved in reversed(range(halvings + 1))]
    nearest = [min(lines, key=lambda line: abs(line["seconds"] - time)) for time in times]
    return [path / f"nets/{line['generation']:06}.safetensors" for line in nearest]


def play(network, title, command, flags):
    """Each game's points, and the mean margin. A retrained network gets a new folder."""
    digest = hashlib.sha256(network.read_bytes()).hexdigest()[:12]
    folder = flags.out / digest / f"{title} on {flags.size} at {flags.visits}".replace(" ", "-")
    players = [f"--player=keima={network}", f"--player=opponent=gtp:{command}"]
    terms = [f"--{name}={vars(flags)[name]}" for name in ("games", "size", "komi", "visits")]
    standings = summary_of("match", *players, *terms, "--seed", OPENINGS_SEED, "--out", folder)
    if forfeits := sum(rating["forfeits"] for rating in standings["ratings"]):
        sys.exit(f"{forfeits} of the games in {folder} were forfeited, so it has no score")
    (pair,) = standings["pairs"]
    assert pair["a"] == "keima"
    return [1] * pair["wins"] + [0.5] * pair["draws"] + [0] * pair["losses"], pair["margin"]


def parse_flags():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("path", type=Path, help="a network's file, or a run's folder")
    add("--out", type=Path, required=True, help="the folder for the matches")
    add("--against", nargs="+", default=["gnugo"], help="gnugo or katago:VISITS")
    add("--games", type=int, default=100, help="for each network and opponent")
    add("--visits", type=int, default=400, help="Keima's")
    add("--size", type=int, default=9)
    add("--komi", type=float, default=7)
    add("--halvings", type=int, default=0, help="how many earlier networks of the run also play")
    add("--chart", type=Path, metavar="SVG", help="draw the scores against the time of training")
    add("--katago", help="conda-forge's environment (default: $KEIMA_KATAGO)")
    flags = parser.parse_args()
    if flags.games < 4:
        parser.error("a margin needs at least 4 games")
    return flags


def main():
    flags = parse_flags()
    opponents = dict(title_and_command(opponent, flags.katago) for opponent in flags.against)
    curves = {title: [] for title in opponents}
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for network in chosen_networks(flags.path, flags.halvings):
        info = summary_of("net", "info", network)
        minutes = float(info["seconds"]) / 60
        for title, command in opponents.items():
            points, margin = play(network, title, command, flags)
            curves[title].append((minutes, points))
            low, high = wilson_interval(points)
            score = f"{statistics.mean(points):.1%} of {len(points)} ({low:.0%} to {high:.0%})"
            lead = "{points:+.1f} ({low:.1f} to {high:.1f})".format(**margin)
            print(f"| {minutes:.3g} | {info['games']:,} | {title} | {score} | {lead} |", flush=True)
    if flags.chart:
        title = f"Keima's score at {flags.visits} visits on {flags.size}x{flags.size}, over one run"
        flags.chart.write_text(curve_chart(title, curves))


if __name__ == "__main__":
    main()
