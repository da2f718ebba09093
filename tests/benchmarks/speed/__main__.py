"""Keima's speed against its peers and against this CPU's limit, as a table of ratios.

It takes about twelve minutes, and nothing else may run meanwhile. The two sides of a ratio
take turns, and each figure is the median of the rounds. docs/performance.md has the method.
"""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path += [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
import own  # noqa: E402
import peers  # noqa: E402
from chart import bar_chart  # noqa: E402
from katago import KataGo  # noqa: E402


class Table:
    def __init__(self):
        self.rounds = defaultdict(list)
        self.charted = []

    def add(self, name, ours, theirs, is_peer=False):
        self.rounds[name].append((ours / theirs, ours, theirs))
        if is_peer and name not in self.charted:
            self.charted.append(name)
        print(f"{name}: {ours:.4g} / {theirs:.4g} = {ours / theirs:.3g}", file=sys.stderr)

    def ratio(self, name):
        return statistics.median(ratio for ratio, _, _ in self.rounds[name])

    def lines(self):
        yield "| | Ratio | Rounds | Keima | Against |\n|---|---|---|---|---|"
        for name, rounds in self.rounds.items():
            ratios, *sides = zip(*rounds, strict=True)
            cells = [name, f"**{self.ratio(name):.3g}**", f"{min(ratios):.3g} to {max(ratios):.3g}"]
            cells += [number(statistics.median(side)) for side in sides]
            yield f"| {' | '.join(cells)} |"

    def bars(self):
        return [(name, self.ratio(name)) for name in self.charted]


def number(value):
    return f"{float(f'{value:.3g}'):,g}"


class Measures:
    """Each public method is one round of a part."""

    def __init__(self, table, folder, katago):
        self.table, self.folder, self.katago_prefix = table, folder, katago
        self.wide = own.new_network(folder, 6, 96)

    def katago(self):
        katago = KataGo(self.katago_prefix)
        network = katago.network("6x96")
        for size in (9, 19):
            searching = peers.katago_benchmark(katago, network, size)
            ours = own.selfplay_for(10, "--net", network, "--size", size)
            playing = peers.katago_selfplay(katago, network, size, 12)
            print(f"KataGo: benchmark {searching:.4g}, selfplay {playing:.4g}", file=sys.stderr)
            name = f"Self-play against KataGo, 6x96 on {size}x{size}"
            self.table.add(name, ours, max(searching, playing), is_peer=True)

    def _share(self, work, bench):
        rates = bench["products_per_second"] / 1e9, bench["peak_int16_per_second"] / 1e9
        self.table.add(f"Share of the int16 peak, {work}", *rates)

    def _against_onednn(self, work, bench, network):
        theirs = peers.plain_torch("int8", network, bench["size"], 3)
        name = f"Network against oneDNN's int8, {work}"
        self.table.add(name, bench["evals_per_second"], theirs, is_peer=True)

    def large(self):
        weights = self.folder / "leela.txt"
        if not weights.exists():
            peers.write_leela_network(weights, 6, 96)
        leela = peers.leela_zero(weights)
        bench = own.bench("--net", self.wide, "--size=19")
        name = "Network against Leela Zero, 6x96 on 19x19"
        self.table.add(name, bench["evals_per_second"], leela, is_peer=True)
        self._against_onednn("6x96 on 19x19", bench, self.wide)
        self._share("6x96 on 19x19", bench)

    def small(self):
        # A shared machine's drift can swamp these ratios, so they get more turns.
        for _ in range(3):
            bench = self._turn_of_small()
        self._against_onednn("4x32 on 9x9", bench, own.TRAINED_ON_9X9)

    def _turn_of_small(self):
        add = self.table.add
        searching = own.genmove(0.6)
        bench = own.bench(own.SMALL, "--threads=2", "--seconds=8")
        two = own.selfplay_for(3, own.SMALL, "--threads=2")
        one = own.selfplay_for(3, own.SMALL, "--threads=1")
        self._share("4x32 on 9x9", bench)
        add("Self-play against the network alone, 4x32", two, bench["evals_per_second"])
        add("Self-play on two threads against one", two, one)
        add("`bench` against `selfplay`", bench["selfplay_evals_per_second"], two)
        add("`bench` against `genmove`", bench["visits_per_second"], searching)
        return bench

    def training(self):
        games = self.folder / "games"
        if not games.exists():
            own.seconds_for_games(100, games)
        for blocks, channels, samples in [(4, 32, 30_000), (6, 64, 8_000)]:
            with tempfile.TemporaryDirectory() as folder:
                network = own.new_network(Path(folder), blocks, channels)
                theirs = peers.plain_torch("training", network, 9, 4)
            ours = own.training(games, blocks, channels, samples)
            name = f"Training against PyTorch, {blocks}x{channels} on 9x9"
            self.table.add(name, ours, theirs, is_peer=True)

    def scaling(self):
        add = self.table.add
        start = own.seconds_to_first_move(), peers.import_torch()
        add("Time to a first move against `import torch`", *start)
        with tempfile.TemporaryDirectory() as folder:
            few, many = (own.seconds_for_games(n, Path(folder, str(n))) for n in (64, 640))
        add("Time for 640 games against 64", many, few)
        few, many = map(own.seconds_for_visits, (30_000, 300_000))
        add("Time for 300,000 visits against 30,000", many, few)


PARTS = ["katago", "large", "small", "training", "scaling"]


def main():
    parser = argparse.ArgumentParser(prog="speed", description=__doc__)
    parser.add_argument("--katago", help="conda-forge's environment (default: $KEIMA_KATAGO)")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, choices=range(1, 21), default=3, metavar="N")
    parser.add_argument("--chart", type=Path, help="also write an SVG of the ratios to peers")
    flags = parser.parse_args()
    # What is missing is named now, and not after ten minutes.
    if "large" in flags.only:
        peers.find_leela()
    if "katago" in flags.only:
        peers.find_katago(flags.katago)

    machine = own.bench("--seconds=0.01")
    table = Table()
    with tempfile.TemporaryDirectory() as folder:
        measures = Measures(table, Path(folder), flags.katago)
        for _ in range(flags.rounds):
            for part in flags.only:
                getattr(measures, part)()
    title = f"{machine['cpu']}, {machine['vector_target']}, {peers.CORES} cores"
    print(f"{title}\n", *table.lines(), sep="\n")
    if flags.chart and table.bars():
        flags.chart.write_text(bar_chart(title, table.bars()))


if __name__ == "__main__":
    main()
