"""Compares `keima-temperature`, with the exact analysis off, to the exact temperature.

Usage: temperatures.py FOLDER [FLAG...], on positions from build/compose_endgames, with flags for
`keima gtp`.
"""

import statistics
import sys
from fractions import Fraction
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from program import BINARY, keima_json  # noqa: E402

from lib.gtp_process import GtpProcess  # noqa: E402


def main(folder, *flags):
    errors = []
    command = [BINARY, "gtp", "--seed=1", "--set=play.exact_endgames=false", *flags]
    with GtpProcess(command) as engine:
        for file in sorted(Path(folder).glob("*.sgf")):
            exact = float(Fraction(keima_json("endgame", file, "--no-network")["temperature"]))
            estimate = float(engine.ask(f"loadsgf {file}", "keima-temperature"))
            print(f"{file.name} {exact:.2f} {estimate:.2f}", file=sys.stderr)
            errors.append(estimate - exact)
    near = sum(abs(error) <= 0.5 for error in errors)
    print(
        f"{near} of {len(errors)} within half a point; mean error {statistics.mean(errors):+.2f}, "
        f"median size {statistics.median(map(abs, errors)):.2f}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
