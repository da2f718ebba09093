"""Has KaTrain analyse a game through the program that is named. It runs in a process of its own."""

import shlex
import sys
import time

from katrain.core.constants import OUTPUT_ERROR, OUTPUT_KATAGO_STDERR
from katrain.core.engine import KataGoEngine
from katrain.core.game import KaTrainSGF

# White's first move is the game's one blunder.
GAME = "(;SZ[9]KM[6.5]RU[{}];B[ee];W[aa];B[ce];W[ge];B[gd];W[])"


class Window:
    def __init__(self):
        self.errors = []

    def log(self, message, level):
        if level == OUTPUT_ERROR or (level == OUTPUT_KATAGO_STDERR and "error" in message.lower()):
            self.errors.append(message)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert not window.errors, window.errors
        assert time.monotonic() < deadline
        time.sleep(0.01)


window = Window()
engine = KataGoEngine(
    window,
    {
        "backend": "custom",
        "altcommand": f"exec {shlex.quote(sys.argv[1])} analysis --device cpu",
        "allow_recovery": False,
        "max_visits": 100,
        "max_time": 60,
        "wide_root_noise": 0.04,
        "_enable_ownership": True,
    },
)
try:
    for rules in ["japanese", "chinese", "new zealand", "stone_scoring", '{"ko":"SIMPLE"}']:
        nodes = [KaTrainSGF.parse_sgf(GAME.format(rules))]
        while nodes[-1].children:
            nodes.append(nodes[-1].children[0])
        for node in nodes:
            node.analyze(engine)
        wait_until(lambda nodes=nodes: all(node.analysis_complete for node in nodes))
        assert nodes[2].points_lost > 3 + abs(nodes[1].points_lost), rules
        assert nodes[2].winrate > nodes[1].winrate + 0.1
        assert (len(nodes[2].ownership), len(nodes[2].policy)) == (81, 82)
        assert nodes[2].candidate_moves[0]["pv"]

    node = nodes[3]
    known = set(node.analysis["moves"])
    node.analyze(engine, find_alternatives=True)
    wait_until(lambda: set(node.analysis["moves"]) > known)
    node.analyze(engine, ponder=True)
    wait_until(lambda: node.root_visits > 500)
    engine.stop_pondering()
    wait_until(engine.is_idle)
    assert not window.errors, window.errors
finally:
    engine.shutdown(finish=None)
