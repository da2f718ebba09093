"""Two Ray workers' games against two plain workers'.

Both set-ups run from start to end, and take short turns in which every process of the other is
stopped. So a machine whose speed drifts treats them alike, and all that Ray does counts against it.
"""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / folder) for folder in ["tests/cli", "tests/python", "build/python"]]
from cluster_support import Lab, has_ray  # noqa: E402
from program import BINARY, TRAINED_ON_9X9, keima_json, settings  # noqa: E402

TURN_SECONDS = 3
WARM_UP_TURNS = 3
# A new network goes out about as often as in the default run.
TURNS_FOR_A_NETWORK = 4
# The learner reads the games but never trains, which leaves the cores to the workers.
LEARNER = ["--device=cpu", "--threads=1", "--minutes=inf", *settings(train__generation_rows=10**9)]


def publish(run):
    run.mkdir(exist_ok=True)
    Path(shutil.copy(TRAINED_ON_9X9, run / "next")).replace(run / "latest.safetensors")


def start_plain(lab, run):
    learner = lab.start(BINARY, "learn", "--run", run, *LEARNER)
    learner.wait_to_say("waiting for games")
    flags = ["--run", run, "--device=cpu", "--threads=1"]
    workers = [lab.start(BINARY, "selfplay", *flags) for _ in range(2)]
    for worker in workers:
        worker.wait_to_say("Playing")
    return [learner, *workers]


def start_ray(lab, run):
    driver = lab.driver("--run", run, "--workers=2", "--worker-threads=1", *LEARNER)
    driver.wait_to_say(" starts on ", times=2)
    return [driver]


class Side:
    def __init__(self, lab, run, start):
        publish(run)
        self.run = run
        self._commands = start(lab, run)
        self._send(signal.SIGSTOP)

    def play(self):
        """Gives the seconds that the turn took."""
        self._send(signal.SIGCONT)
        began = time.monotonic()
        time.sleep(TURN_SECONDS)
        self._send(signal.SIGSTOP)
        return time.monotonic() - began

    def totals(self):
        for command in self._commands:
            assert command.process.poll() is None, command.stderr()
            assert "failed" not in command.stderr(), command.stderr()
        return keima_json("games", self.run)

    def _send(self, number):
        # Twice, since an actor that is stopped late may have woken its worker again.
        for command in 2 * self._commands:
            command.send_to_all(number)


def measure(sides, turns):
    for _ in range(WARM_UP_TURNS):
        for side in sides:
            side.play()
    before = [side.totals() for side in sides]
    seconds = dict.fromkeys(sides, 0.0)
    for turn in range(turns):
        for side in sides:
            if turn % TURNS_FOR_A_NETWORK == 0:
                publish(side.run)
            seconds[side] += side.play()
    return [
        {key: side.totals()[key] - start[key] for key in ["games", "positions"]}
        | {"seconds": seconds[side]}
        for side, start in zip(sides, before, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=24, help="For each side (default: 24)")
    turns = parser.parse_args().turns
    if not has_ray():
        sys.exit("this needs Ray: install it, or name its folder in KEIMA_RAY")
    with tempfile.TemporaryDirectory() as folder, Lab() as lab:
        runs = Path(folder)
        sides = [Side(lab, runs / "plain", start_plain), Side(lab, runs / "ray", start_ray)]
        plain, on_ray = measure(sides, turns)
    for name, side in [("Plain workers", plain), ("Ray workers", on_ray)]:
        print(name + ": {games} games, {positions} positions in {seconds:.1f} s".format(**side))
    games, positions = (
        on_ray[key] / on_ray["seconds"] / (plain[key] / plain["seconds"])
        for key in ["games", "positions"]
    )
    print(f"Ray workers make {games:.1%} of the games, and {positions:.1%} of the positions")


main()
