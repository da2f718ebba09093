"""GTP, a match and Python share one Player, so they must choose the same moves."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from program import BINARY
from program import keima as run_program

import keima
from lib.gtp_process import GtpProcess

SEED = 5
SIZE = 7
# Each of the three has its own defaults for some of these.
SETTINGS = {"play.visits": 30, "play.early_stop": True, "engine.device": "cpu"}
COMMON = [f"--seed={SEED}", "--threads=1", f"--size={SIZE}", "--rules=chinese"]


def flags(settings: dict[str, object]) -> list[str]:
    return [f"--set={key}={str(value).lower()}" for key, value in settings.items()]


def until_two_passes(moves: list[tuple[str, str]]) -> list[tuple[str, str]]:
    ends = [i + 1 for i in range(1, len(moves)) if moves[i - 1][1] == moves[i][1] == "pass"]
    return moves[: min(ends, default=len(moves))]


# A komi of -9.5 is beyond the network's reach, so it needs the komi correction.
@pytest.mark.parametrize(
    ("handicap", "komi", "batch_size", "temperature"),
    [(0, 7, 1, 0), (0, 7, 8, 0.6), (3, 0.5, 1, 0.6), (2, -9.5, 1, 0)],
)
def test_gtp_a_match_and_python_choose_the_same_moves(
    tmp_path: Path, handicap: int, komi: float, batch_size: int, temperature: float
) -> None:
    settings = {**SETTINGS, "play.batch_size": batch_size}
    varied = {"gtp.opening_temperature": temperature}
    run_program(
        "match",
        *[f"--player={name}=zero" for name in "ab"],
        *[f"--with={name}:opening_temperature={temperature}" for name in "ab"],
        *["--games=1", "--opening-moves=0", f"--handicap={handicap}", f"--komi={komi}"],
        *[*COMMON, *flags(settings), "--out", tmp_path],
    )
    [game] = keima.read_sgf(next(tmp_path.rglob("*.sgf")))
    moves = until_two_passes(game.moves)
    assert len(moves) > 15

    with ExitStack() as stack:
        command = [BINARY, "gtp", "--net=zero", "--resign=0", *COMMON, *flags(settings | varied)]
        over_gtp = {color: stack.enter_context(GtpProcess(command)) for color in ("black", "white")}
        in_python = {
            color: keima.Engine(
                keima.Network("zero"), seed=SEED, threads=1, settings=settings | varied
            )
            for color in over_gtp
        }
        for engine in over_gtp.values():
            engine.ask("clear_board")
            engine.ask(f"komi {komi}")
            if handicap:
                engine.ask(f"fixed_handicap {handicap}")
        for number, (color, move) in enumerate(moves):
            assert over_gtp[color].ask(f"genmove {color}") == move, number
            over_gtp["white" if color == "black" else "black"].ask(f"play {color} {move}")
            found = in_python[color].search(game.position(number), reuse_tree=True)
            assert found.move == move, number
