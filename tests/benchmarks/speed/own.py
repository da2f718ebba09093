"""Keima's speeds, taken from its commands as a user runs them."""

import json
import re
import statistics
import tempfile
import time
from pathlib import Path

from peers import interrupted_after
from program import BINARY, TRAINED_ON_9X9, keima

from lib.gtp_process import GtpProcess

CPU = "--device=cpu"
SMALL = f"--net={TRAINED_ON_9X9}"
OPENING = ["E5", "C4", "G4", "E7", "C6", "G6", "D4", "C3", "F7"]
TURNS = [["BW"[index % 2], move] for index, move in enumerate(OPENING)]


def new_network(folder, blocks, channels):
    path = folder / f"{blocks}x{channels}.safetensors"
    keima("net", "new", "--blocks", blocks, "--channels", channels, "--out", path)
    return path


def bench(*flags):
    return json.loads(keima("bench", CPU, "--json", *flags).stdout)


def selfplay_for(seconds, *flags):
    """Evaluations a second, from the start of the program to its end."""
    with tempfile.TemporaryDirectory() as folder:
        command = [BINARY, "selfplay", CPU, "--json", "--games=1000000", "--out", folder, *flags]
        text, wall = interrupted_after(seconds, command)
    return json.loads(text)["evals"] / wall


def seconds_for_games(count, folder):
    start = time.monotonic()
    keima("selfplay", CPU, SMALL, "--games", count, "--out", folder)
    return time.monotonic() - start


def training(games, blocks, channels, samples):
    """Whole steps of a run, with the drawing of batches, Muon and the moving average."""
    shape = [f"--set=net.blocks={blocks}", f"--set=net.channels={channels}"]
    steps = [f"--set=train.generation_rows={samples // 2}", "--set=train.reuse=1"]
    steps += ["--set=train.batch_size=256"]
    with tempfile.TemporaryDirectory() as run:
        flags = ["--run", run, "--games", games, "--generations=2", "--set=rating.share=0"]
        keima("learn", CPU, *flags, *shape, *steps)
        lines = Path(run, "metrics.jsonl").read_text().splitlines()
    return statistics.harmonic_mean(json.loads(line)["samples_per_second"] for line in lines)


def genmove(seconds):
    """Visits a second of wall time, over three searches that share no tree."""
    visits = wall = 0
    for moves in (3, 6, 9):
        with GtpProcess([BINARY, "gtp", CPU, SMALL, f"--seconds={seconds}"]) as engine:
            engine.ask("boardsize 9", *(f"play {colour} {move}" for colour, move in TURNS[:moves]))
            start = time.monotonic()
            reply = engine.ask(f"kata-genmove_analyze {'BW'[moves % 2]} 100000 rootInfo true")
            wall += time.monotonic() - start
        visits += int(re.findall(r"rootInfo visits (\d+)", reply)[-1])
    return visits / wall


def seconds_for_visits(visits):
    """A query of the analysis engine, since `genmove` may stop early."""
    query = {"id": "q", "rules": "chinese", "komi": 7, "boardXSize": 9, "boardYSize": 9}
    with GtpProcess([BINARY, "analysis", CPU, SMALL]) as engine:
        engine.send(json.dumps(query | {"moves": [], "maxVisits": 1}))
        engine.line()
        start = time.monotonic()
        engine.send(json.dumps(query | {"moves": TURNS, "maxVisits": visits}))
        assert json.loads(engine.line())["rootInfo"]["visits"] >= visits
        return time.monotonic() - start


def seconds_to_first_move():
    start = time.monotonic()
    with GtpProcess([BINARY, "gtp", CPU, "--visits=1"]) as engine:
        engine.ask("boardsize 9", "genmove b")
        return time.monotonic() - start
