"""The fixed opponents, and matches against them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from katago import FULL_EFFORT, KataGo
from program import BINARY

GNU_GO = "--mode gtp --level 10 --chinese-rules --capture-all-dead --positional-superko"
OPENINGS_SEED = 1


def keima(*arguments):
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"keima {arguments[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def summary_of(*arguments):
    return json.loads(keima(*arguments, "--json").splitlines()[-1])


def opponent_title(opponent):
    if opponent == "gnugo":
        return "GNU Go"
    kind, _, visits = opponent.rpartition(":")
    name = "KataGo" if kind == "katago" else Path(kind).stem
    return f"{name} at {visits} visit{'' if visits == '1' else 's'}"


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
    fair = FULL_EFFORT | {"allowResignation": False}
    command = katago.command("gtp", network, maxVisits=visits, numSearchThreads=1, **fair)
    return [f"--player=opponent=gtp:{shlex.join(command)}"]


def points_against(opponent, network, folder, flags):
    """Each game's points."""
    ours = [f"--player=keima={network}", f"--with=keima:visits={flags.visits}"]
    name = f"{Path(opponent).name}-at-{flags.visits}-on-{flags.size}".replace(":", "-")
    terms = ["--games", flags.games, "--size", flags.size, "--seed", OPENINGS_SEED]
    theirs = opponent_flags(opponent, flags.katago)
    standings = json.loads(keima("match", *ours, *theirs, *terms, "--out", folder / name, "--json"))
    if forfeits := sum(rating["forfeits"] for rating in standings["ratings"]):
        sys.exit(f"{forfeits} of the games in {folder / name} were forfeited, so it has no score")
    pair = standings["pairs"][0]
    wins, losses = (pair["wins"], pair["losses"])[:: 1 if pair["a"] == "keima" else -1]
    return [1] * wins + [0.5] * pair["draws"] + [0] * losses
