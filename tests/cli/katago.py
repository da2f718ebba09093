"""conda-forge's KataGo as an oracle: its networks, and its raw outputs beside Keima's."""

import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from program import keima

from lib.gtp_process import GtpProcess

TEST_MODELS = "etc/conda/test-files/katago/0/cpp/tests/models"
NETWORKS = {
    "6x96": f"{TEST_MODELS}/g170-b6c96-s175395328-d26788732.bin.gz",
    "10x128": f"{TEST_MODELS}/g170e-b10c128-s1141046784-d204142634.bin.gz",
    "28x512": "var/katago/weights/kata1-b28c512nbt-s8209287936-d4596492266.bin.gz",
}
# With these KataGo spends its whole allowance when it is ahead, and after a pass.
FULL_EFFORT = {f"searchFactor{when}": 1 for when in ("WhenWinning", "AfterOnePass", "AfterTwoPass")}
COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"


class KataGo:
    def __init__(self, prefix=None):
        self.prefix = Path(prefix or os.environ["KEIMA_KATAGO"])

    def network(self, name):
        return self.prefix / NETWORKS.get(name, f"{TEST_MODELS}/{name}")

    def command(self, mode, network, **settings):
        """With the config that KataGo ships, but for these settings."""
        overrides = ",".join(f"{key}={value}" for key, value in ({"logDir": ""} | settings).items())
        config = self.prefix / f"var/katago/configs/{mode}_example.cfg"
        words = [self.prefix / "bin/katago", mode, "-model", network, "-config", config]
        return [*map(str, words), "-override-config", overrides]

    def raw_outputs(self, network, cases, **settings):
        command = self.command("gtp", network, numSearchThreads=1, **settings)
        with GtpProcess(command) as engine:
            return [
                parse_raw_output(engine.ask(*case.gtp_commands(), "kata-raw-nn 0"))
                for case in cases
            ]


@dataclass
class Case:
    """A position. Moves are vertices, and alternate from Black, or from White after a handicap."""

    width: int
    height: int
    rules: str
    komi: float
    moves: list[str]
    handicap: list[str] = field(default_factory=list)

    def turns(self):
        first = 1 if self.handicap else 0
        return [("BW"[(first + index) % 2], move) for index, move in enumerate(self.moves)]

    def gtp_commands(self):
        return [
            f"rectangular_boardsize {self.width} {self.height}",
            "clear_board",
            f"kata-set-rules {self.rules}",
            f"komi {self.komi}",
            *([f"set_free_handicap {' '.join(self.handicap)}"] if self.handicap else []),
            *(f"play {colour} {move}" for colour, move in self.turns()),
        ]

    def sgf(self):
        def point(vertex):
            if vertex == "pass":
                return "[]"
            x, y = COLUMNS.index(vertex[0]), self.height - int(vertex[1:])
            return f"[{chr(97 + x)}{chr(97 + y)}]"

        size = self.width if self.width == self.height else f"{self.width}:{self.height}"
        root = f"SZ[{size}]RU[{self.rules}]KM[{self.komi}]"
        if self.handicap:
            root += f"HA[{len(self.handicap)}]PL[W]AB{''.join(map(point, self.handicap))}"
        return f"(;{root}{''.join(f';{colour}{point(move)}' for colour, move in self.turns())})"


def parse_raw_output(text):
    """As `keima net eval` gives it."""
    fields = {}
    for word in text.split():
        try:
            number = float(word)
        except ValueError:
            numbers = fields[word] = []
        else:
            numbers.append(None if math.isnan(number) else number)
    return {
        "policy": fields["policy"] + fields["policyPass"],
        "winrate": fields["whiteLoss"][0] + fields["noResult"][0] / 2,
        "score": -fields["whiteLead"][0],
        "ownership": [-owner for owner in fields["whiteOwnership"]],
    }


def write_cases(cases, folder):
    paths = [folder / f"{index:03}.sgf" for index in range(len(cases))]
    for path, case in zip(paths, cases, strict=True):
        path.write_text(case.sgf())
    return paths


def keima_outputs(network, files, *flags):
    lines = keima("net", "eval", *files, "--net", network, "--device=cpu", "--json", *flags)
    return [json.loads(line) for line in lines.stdout.splitlines()]


def differences(ours, theirs):
    """The largest in each output, and the policy's KL divergence."""
    pairs = list(zip(ours["policy"], theirs["policy"], strict=True))
    assert all((p is None) == (q is None) for p, q in pairs), "the legal moves differ"
    legal = [(p, q) for p, q in pairs if q is not None]
    owners = zip(ours["ownership"], theirs["ownership"], strict=True)
    return {
        "policy": max(abs(p - q) for p, q in legal),
        "winrate": abs(ours["winrate"] - theirs["winrate"]),
        "score": abs(ours["score"] - theirs["score"]),
        "ownership": max(abs(a - b) for a, b in owners),
        "kl": sum(q * math.log(q / p) + p - q for p, q in legal if p > 0 and q > 0),
    }
