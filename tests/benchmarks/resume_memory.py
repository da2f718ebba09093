"""How much memory resuming a run takes."""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from program import keima, keima_json, metrics, settings, start

GAMES = 3000
WINDOW = 150_000
SMALL = settings(net__blocks=1, net__channels=8, train__generation_rows=100)


def play(run, games, seed):
    flags = [f"--games={games}", f"--seed={seed}", "--visits=2", "--device=cpu"]
    keima("selfplay", "--out", run / "games" / str(seed), *flags)


def resume(run, window):
    """Gives the peak in bytes, and the rows in the window."""
    sizes = settings(train__window_min_rows=window, train__window_max_rows=window)
    flags = ["--generations=1", "--device=cpu", "--set=rating.share=0", *SMALL, *sizes]
    process = start("train", "--run", run, *flags)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, process.stderr.read()
    return usage.ru_maxrss * 1024, metrics(run)[-1]["window_rows"]


with tempfile.TemporaryDirectory() as folder:
    run = Path(folder) / "run"
    resume(run, 100)
    base, _ = resume(run, 100)
    print(f"With an empty window: {base / 1e6:.0f} MB")
    for seed, games in enumerate([GAMES, 9 * GAMES]):
        play(run, games, seed)
        peak, rows = resume(run, WINDOW)
        stored = keima_json("games", run)["games"]
        print(
            f"{stored} games, a window of {rows} rows: {peak / 1e6:.0f} MB, "
            f"{(peak - base) / rows:.0f} bytes a row"
        )
