"""Trains configs from zero for a fixed time, and rates each result against fixed opponents.

  learning --out trials --minutes 5 --seeds 3 --against gnugo katago:1
  learning --out trials --minutes 5 --seeds 2 --against katago:1 --try default \\
      --try 'adamw=--set train.optimiser=adamw'
  learning --out trials --net weights/default.safetensors --size 13 --games 30

Nothing else may run while it trains. The same command goes on from where it stopped.
docs/learning.md has the figures.
"""

import argparse
import hashlib
import json
import shlex
import shutil
import statistics
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path += [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from chart import curve_chart  # noqa: E402
from methods import WITHOUT, flags_without  # noqa: E402
from opponents import keima, opponent_flags, opponent_title, points_against  # noqa: E402
from program import BINARY, metrics  # noqa: E402
from scores import elo_lead, elo_range, wilson_interval  # noqa: E402

CURVE_POINTS = 7
COLUMNS = ["Config", "Games of training", "Opponent", "Score (95%)", "Elo", "By seed", "Lead"]


def warn_of_another_build(out):
    """Stored runs and matches are used again, whatever has changed in the program."""
    stamp, digest = out / "program.sha256", hashlib.sha256(BINARY.read_bytes()).hexdigest()
    if not stamp.exists():
        out.mkdir(parents=True, exist_ok=True)
        stamp.write_text(digest)
    elif stamp.read_text() != digest:
        print(f"warning: {out} keeps results of another build of keima", file=sys.stderr)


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


def train_trials(flags):
    """Each config's networks, by seed."""
    trials = dict(trial.partition("=")[::2] for trial in flags.trials or ["default"])
    trials |= {f"no-{method}": flags_without(method) for method in flags.without}
    networks = {name: [] for name in trials}
    # The configs take turns, so that a drift in the machine's speed favours none.
    for seed in range(1, flags.seeds + 1):
        for name, own in trials.items():
            run = flags.out / f"{name}-{flags.minutes:g}-minutes-seed-{seed}"
            limit = [f"--minutes={flags.minutes}", f"--seed={seed}"]
            networks[name].append(trained(run, [*shlex.split(own), *limit]))
    return networks


def points_of(network, opponent, flags):
    """Matches are kept by the network's contents, so that a retrained one plays anew."""
    digest = hashlib.sha256(network.read_bytes()).hexdigest()[:12]
    kept = flags.out / "matches" / digest / "network.safetensors"
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(network, kept)
    return points_against(opponent, kept, kept.parent, flags)


def games_of_training(network):
    return int(json.loads(keima("net", "info", network, "--json")).get("games", 0))


def print_table(networks, flags):
    """The last column is a config's lead in Elo over the first."""
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    first = {}
    for name, seeds in networks.items():
        for opponent in flags.against:
            by_seed = [points_of(network, opponent, flags) for network in seeds]
            points = [point for seed in by_seed for point in seed]
            cells = [
                name,
                f"{statistics.mean(map(games_of_training, seeds)):,.0f}",
                opponent_title(opponent),
                "{:.1%} ({:.1%} to {:.1%})".format(
                    statistics.mean(points), *wilson_interval(points)
                ),
                "{:.0f} ({:.0f} to {:.0f})".format(*elo_range(points)),
                ", ".join(f"{statistics.mean(seed):.1%}" for seed in by_seed),
                "{:+.0f} ({:+.0f} to {:+.0f})".format(*elo_lead(points, first[opponent]))
                if opponent in first
                else "",
            ]
            first.setdefault(opponent, points)
            print(f"| {' | '.join(cells)} |", flush=True)


def draw_curve(run, flags):
    """Rates the last generation, and those from a half, a quarter and so on of its time."""
    generations = metrics(run)
    chosen = {}
    for halvings in reversed(range(CURVE_POINTS)):
        seconds = generations[-1]["seconds"] / 2**halvings
        nearest = min(generations, key=lambda line: abs(line["seconds"] - seconds))
        chosen[nearest["seconds"] / 60] = run / f"nets/{nearest['generation']:06}.safetensors"
    curves = {
        opponent_title(opponent): [
            (minutes, points_of(network, opponent, flags)) for minutes, network in chosen.items()
        ]
        for opponent in flags.against
    }
    title = f"Keima's score at {flags.visits} visits on {flags.size}x{flags.size}, over one run"
    flags.curve.write_text(curve_chart(title, curves))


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
        "--without",
        nargs="+",
        default=[],
        choices=["each", *WITHOUT],
        metavar="METHOD",
        help=f"also try the defaults without one of these, or each: {', '.join(WITHOUT)}",
    )
    add("--net", type=Path, nargs="+", help="rate these networks, and train none")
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
    add("--curve", type=Path, metavar="SVG", help="draw the first run's learning curve")
    add("--katago", help="conda-forge's environment (default: $KEIMA_KATAGO)")
    flags = parser.parse_args()
    if flags.net and (flags.trials or flags.without or flags.curve):
        parser.error("--net trains nothing, so it does not go with --try, --without or --curve")
    if "each" in flags.without:
        flags.without = list(WITHOUT)
    return flags


def main():
    flags = parse_flags()
    for opponent in flags.against:  # What is missing is named now, and not after the training.
        opponent_flags(opponent, flags.katago)
    warn_of_another_build(flags.out)
    networks = {str(path): [path] for path in flags.net} if flags.net else train_trials(flags)
    print_table(networks, flags)
    if flags.curve:
        draw_curve(next(iter(networks.values()))[0].parent, flags)


if __name__ == "__main__":
    main()
