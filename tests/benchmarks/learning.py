"""Trains configs from zero for a fixed time, and rates each result against fixed opponents.

  learning.py --out trials --minutes 5 --seeds 3 --against gnugo katago:1
  learning.py --out trials --minutes 5 --seeds 2 --against katago:1 --try default \\
      --try 'adamw=--set train.optimiser=adamw'

Nothing else may run while it trains. The same command goes on from where it stopped.
docs/learning.md has the figures.
"""

import argparse
import json
import math
import os
import shlex
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from katago import KataGo  # noqa: E402
from program import BINARY, metrics  # noqa: E402

GNU_GO = "--mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"
OPENINGS_SEED = 1


def keima(*arguments):
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"keima {arguments[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def trained(run, flags):
    """A run that was cut short starts again, since resuming would give it other timing."""
    finished = run / "finished"
    if finished.exists() and finished.read_text() != shlex.join(flags):
        sys.exit(f"{run} was trained with other flags: {finished.read_text()}")
    if not finished.exists():
        if (run / "config.toml").exists():
            shutil.rmtree(run)
        print(f"Training {run}", file=sys.stderr)
        keima("train", "--run", run, *flags)
        finished.write_text(shlex.join(flags))
    return run / "latest.safetensors"


def opponent_flags(opponent, katago_prefix):
    kind, _, visits = opponent.rpartition(":")
    if opponent == "gnugo":
        program = shutil.which("gnugo", path=f"{os.environ['PATH']}:/usr/games")
        if program is None:
            sys.exit("there is no gnugo; Debian's package has that name")
        return [f"--player=opponent=gtp:{program} {GNU_GO} --never-resign"]
    if not visits.isdigit():
        sys.exit(f"--against takes gnugo, katago:VISITS, 6x96:VISITS or NET:VISITS, not {opponent}")
    if kind in ("katago", "6x96"):
        if not (katago_prefix or os.environ.get("KEIMA_KATAGO")):
            sys.exit("give --katago the environment of conda-forge's katago=1.16.4=cpu*")
        katago = KataGo(katago_prefix)
        network = katago.network("6x96")
    else:
        network = kind
    if kind != "katago":
        return [f"--player=opponent={network}", f"--with=opponent:visits={visits}"]
    # It spends its whole allowance when ahead too.
    fair = {"searchFactorWhenWinning": 1, "searchFactorAfterOnePass": 1, "allowResignation": False}
    command = katago.command("gtp", network, maxVisits=visits, numSearchThreads=1, **fair)
    return [f"--player=opponent=gtp:{shlex.join(command)}"]


def points_against(opponent, network, folder, flags):
    """Each game's points."""
    ours = [f"--player=keima={network}", f"--with=keima:visits={flags.visits}"]
    name = f"{Path(opponent).name}-at-{flags.visits}-on-{flags.size}".replace(":", "-")
    terms = ["--games", flags.games, "--size", flags.size, "--seed", OPENINGS_SEED]
    theirs = opponent_flags(opponent, flags.katago)
    standings = keima("match", *ours, *theirs, *terms, "--out", folder / name, "--json")
    pair = json.loads(standings)["pairs"][0]
    wins, losses = (pair["wins"], pair["losses"])[:: 1 if pair["a"] == "keima" else -1]
    return [1] * wins + [0.5] * pair["draws"] + [0] * losses


def wilson_interval(points):
    """At 95%. Draws make it a little too wide."""
    score, room = statistics.mean(points), 1.96**2 / len(points)
    reach = math.sqrt(room * score * (1 - score) + room**2 / 4)
    return [(score + room / 2 + side * reach) / (1 + room) for side in (-1, 1)]


def elo(score):
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def table_row(name, games_trained, opponent, by_seed):
    points = [point for seed in by_seed for point in seed]
    score, (low, high) = statistics.mean(points), wilson_interval(points)
    cells = [
        name,
        f"{statistics.mean(games_trained):,.0f}",
        opponent,
        f"{score:.1%} ({low:.1%} to {high:.1%})",
        f"{elo(score):.0f} ({elo(low):.0f} to {elo(high):.0f})",
        ", ".join(f"{statistics.mean(seed):.1%}" for seed in by_seed),
    ]
    return f"| {' | '.join(cells)} |"


def parse_flags():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--out", type=Path, required=True, help="the folder for runs and matches")
    add("--minutes", type=float, default=5)
    add("--seeds", type=int, default=2, help="runs of each config")
    add("--try", dest="trials", action="append", metavar="NAME=FLAGS", help="flags for train")
    add(
        "--against",
        nargs="+",
        default=["gnugo"],
        metavar="OPPONENT",
        help="gnugo, katago:VISITS, or in Keima's own quicker search 6x96:VISITS or NET:VISITS",
    )
    add("--games", type=int, default=100, help="for each run and opponent")
    add("--visits", type=int, default=400, help="Keima's, in those games")
    add("--size", type=int, default=9, help="of the board in those games")
    add("--katago", help="conda-forge's environment (default: $KEIMA_KATAGO)")
    return parser.parse_args()


def main():
    flags = parse_flags()
    for opponent in flags.against:  # What is missing is named now, and not after the training.
        opponent_flags(opponent, flags.katago)
    trials = dict(trial.partition("=")[::2] for trial in flags.trials or ["default"])
    runs = {name: {} for name in trials}
    # The configs take turns, so that a drift in the machine's speed favours none.
    for seed in range(1, flags.seeds + 1):
        for name, own in trials.items():
            run = flags.out / f"{name}-{flags.minutes:g}-minutes-seed-{seed}"
            limit = [f"--minutes={flags.minutes}", f"--seed={seed}"]
            runs[name][run] = trained(run, [*shlex.split(own), *limit])
    print("| Config | Games of training | Opponent | Score (95%) | Elo | By seed |")
    print("|---|---|---|---|---|---|")
    for name, networks in runs.items():
        games = [(metrics(run) or [{"games": 0}])[-1]["games"] for run in networks]
        for opponent in flags.against:
            by_seed = [
                points_against(opponent, network, run.with_name(f"{run.name}-matches"), flags)
                for run, network in networks.items()
            ]
            print(table_row(name, games, opponent, by_seed), flush=True)


if __name__ == "__main__":
    main()
