"""Whether the CPU's own work keeps up with a network. Both sides of each ratio run in turns."""

import argparse
import json
import re
import statistics
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SIZES = (9, 19)


def feeding_rates(program: Path) -> list[float]:
    """Self-play evaluations a second on one core, which are the program's first figures."""
    rates: list[float] = []
    with subprocess.Popen(["stdbuf", "-oL", program], stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            rates += map(float, re.findall(r"(\d+) evaluations/s of self-play", line))
            if len(rates) == len(SIZES):
                process.terminate()
                return rates
    raise SystemExit(f"{program} ended before it gave a rate for each board")


def bench_rates() -> tuple[float, float]:
    """Evaluations a second of a trained 4x32: in self-play, and of the network alone."""
    network = ROOT / "tests/fixtures/4x32.safetensors"
    command = [ROOT / "build/keima", "bench", "--device=cpu", f"--net={network}", "--json"]
    figures = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return figures["selfplay_evals_per_second"], figures["evals_per_second"]


def report(name: str, pairs: list[tuple[float, float]]) -> None:
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(
        f"{name}: {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}), "
        f"{ours:,.0f} against {theirs:,.0f} evaluations/s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="another build's feeding_benchmark")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    report("Self-play against the network alone, 4x32", [bench_rates() for _ in range(args.rounds)])
    if args.baseline is None:
        return
    programs = (ROOT / "build/feeding_benchmark", args.baseline)
    rounds = [[feeding_rates(program) for program in programs] for _ in range(args.rounds)]
    for index, size in enumerate(SIZES):
        pairs = [(ours[index], theirs[index]) for ours, theirs in rounds]
        report(f"Feeding against the baseline, {size}x{size}", pairs)


if __name__ == "__main__":
    main()
