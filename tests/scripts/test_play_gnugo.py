"""scripts/play-gnugo: its referee, openings and statistics, and matches with scripted engines."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sgfmill import common, sgf

from gnugo_match.engine import Engine, EngineError
from gnugo_match.openings import canonical, choose_openings
from gnugo_match.referee import IllegalMoveError, Referee
from gnugo_match.summary import wilson_interval

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/play-gnugo"


def referee_after(moves, size=5, komi=0):
    referee = Referee(size, komi)
    for vertex in moves.split():
        referee.play(common.move_from_vertex(vertex, size))
    return referee


@pytest.mark.parametrize(
    ("size", "moves", "reason"),
    [
        (5, "C3 C3", "occupied"),
        (5, "A2 E5 B1 A1", "suicide"),
        (5, "A2 A1 B2 pass C1 B1", "suicide"),
        (5, "A2 B2 B1 C1 pass A1 B1", "repeats"),
        # Not a simple ko: Black's A1 takes three stones, and restores the board after move 1.
        (2, "A1 B2 B1 A2 A1 B1 A1", "repeats"),
    ],
)
def test_the_last_move_is_illegal(size, moves, reason):
    referee_after(moves.rpartition(" ")[0], size)
    with pytest.raises(IllegalMoveError, match=reason):
        referee_after(moves, size)


def test_a_dead_stone_counts_and_spoils_the_territory_around_it():
    wall = "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5"
    assert referee_after(wall, komi=0.5).score() == 15 - 10 - 0.5
    assert referee_after(f"{wall} pass A1").score() == 5 - 11


def test_only_consecutive_passes_end_a_game():
    assert not referee_after("pass C3 pass").finished
    assert referee_after("C3 pass pass").finished


def test_openings_repeat_only_once_all_are_used():
    # By Burnside's lemma, two stones on the central 5x5 make (600 + 4 * 20) / 8 = 85 openings.
    openings = choose_openings(170, 9, seed=1)
    assert len({canonical(opening, 9) for opening in openings[:85]}) == 85
    assert len({canonical(opening, 9) for opening in openings}) == 85
    assert {line for opening in openings for stone in opening for line in stone} == {2, 3, 4, 5, 6}
    assert choose_openings(10, 9, seed=1) == openings[:10] != choose_openings(10, 9, seed=2)


def test_the_interval_matches_known_values():
    assert wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(10, 10) == pytest.approx((0.7225, 1), abs=1e-4)


def test_a_silent_engine_is_an_error():
    with Engine("Mute", ["sleep", "60"], timeout=0.1) as engine:  # noqa: SIM117
        with pytest.raises(EngineError, match="Mute was silent"):
            engine.ask("name")


def scripted_engine(file, on_genmove):
    file.write_text(
        "#!/bin/bash\nwhile read -r command _; do\n"
        f'  if [[ $command == genmove ]]; then {on_genmove}; else echo "="; fi; echo\ndone\n'
    )
    file.chmod(0o755)


def play(folder, keima, *arguments, gnugo='echo "= pass"'):
    scripted_engine(folder / "keima", keima)
    if gnugo:
        scripted_engine(folder / "gnugo", gnugo)
    variables = {"KEIMA_BINARY": str(folder / "keima"), "PATH": f"{folder}:{os.environ['PATH']}"}
    return subprocess.run(
        [sys.executable, SCRIPT, "--games", "2", *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_a_pair_swaps_colours_from_one_opening(tmp_path):
    output = play(tmp_path, 'echo "= pass"', "--sgf", tmp_path / "games").stdout
    assert "as Black: 0 wins, 1 losses, 0 draws" in output
    assert "as White: 1 wins, 0 losses, 0 draws" in output
    assert "Distinct games: 1 of 2" in output
    files = sorted((tmp_path / "games").iterdir())
    games = [sgf.Sgf_game.from_bytes(file.read_bytes()) for file in files]
    assert [game.get_player_name("b") for game in games] == ["Keima", "GNU Go"]
    assert [game.get_root().get("RE") for game in games] == ["W+7", "W+7"]


def test_a_draw_is_half_a_point(tmp_path):
    output = play(tmp_path, 'echo "= pass"', "--komi", "0").stdout
    assert "Keima: 0 wins, 0 losses, 2 draws" in output
    assert "Score: 50.0%" in output


def test_a_resignation_is_a_loss(tmp_path):
    assert "Keima: 0 wins, 2 losses" in play(tmp_path, 'echo "= resign"').stdout


@pytest.mark.parametrize(
    ("keima", "message"),
    [
        ('echo "= A1"', "illegal: the point is occupied"),
        ('echo "= T19"', "illegal"),
        ('echo "? no"', "with '? no'"),
        ("echo out of memory >&2; exit 9", "status 9"),
    ],
)
def test_a_fault_stops_the_match_without_a_score(tmp_path, keima, message):
    result = play(tmp_path, keima)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_the_real_gnugo_beats_an_engine_that_only_passes(tmp_path):
    if not (shutil.which("gnugo") or shutil.which("gnugo", path="/usr/games")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("GNU Go is not installed")
    result = play(tmp_path, 'echo "= pass"', "--size", "7", "--komi", "0", gnugo=None)
    assert "Keima: 0 wins, 2 losses" in result.stdout, result.stderr
