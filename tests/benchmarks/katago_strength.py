"""Keima against KataGo, on 9x9 unless --size says otherwise, with one thread each.

KataGo has its 6x96 network, and so has Keima unless --net gives another.
Each keeps its own default search. Other flags go to `keima match`, where `--out DIR` lets a match
be resumed. docs/katago.md gives the figures.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from katago import FULL_EFFORT, KataGo  # noqa: E402
from program import BINARY  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--katago", help="conda-forge's environment (default: $KEIMA_KATAGO)")
    parser.add_argument("--net", help="Keima's network")
    parser.add_argument("--size", default="9")
    parser.add_argument("--play-out", action="store_true", help="neither side resigns")
    limit = parser.add_mutually_exclusive_group(required=True)
    limit.add_argument("--visits", type=int)
    limit.add_argument("--seconds", type=float)
    flags, others = parser.parse_known_args()
    katago = KataGo(flags.katago)
    network = katago.network("6x96")
    own = f"--visits={flags.visits}" if flags.visits else f"--seconds={flags.seconds}"
    terms = ["--device=cpu", "--threads=1", "--rules=cgos", f"--size={flags.size}", own]
    ours = [BINARY, "gtp", "--net", flags.net or network, *terms]
    ours += ["--set=gtp.resign_winrate=0"] if flags.play_out else []
    limits = {"maxVisits": flags.visits or 10**9, "maxTime": flags.seconds or 10**9}
    # The win rate is Keima's, which also waits until it is some points behind.
    alike = FULL_EFFORT | {"resignThreshold": -0.96, "allowResignation": not flags.play_out}
    theirs = katago.command("gtp", network, numSearchThreads=1, **limits, **alike)
    players = [
        f"--player={name}=gtp:{shlex.join(map(str, command))}"
        for name, command in [("keima", ours), ("katago", theirs)]
    ]
    return subprocess.call([BINARY, "match", f"--size={flags.size}", *players, *others])


if __name__ == "__main__":
    sys.exit(main())
