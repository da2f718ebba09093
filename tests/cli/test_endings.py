"""Finishing and counting games with the built-in network."""

from itertools import product

import counting
import hard_endings
import pytest
from program import keima, keima_json, sgf_games

needs_data = pytest.mark.skipif(not counting.FOLDER.exists(), reason=f"{counting.FOLDER} is absent")


@needs_data
def test_finished_games_are_counted_as_recorded(gtp):
    engine = gtp()
    cases = [case for case in counting.cases(9) if "result" in case]
    misses = [case["file"] for case in cases if counting.miscount(engine, case)]
    # That record's result overlooks a connection which its last dame forces.
    assert misses == ["gnugo/filllib19.sgf"]


def assert_right_in_every_view(engine, name, step):
    check, ending, larger = hard_endings.case(name)
    views = hard_endings.every_view(ending)[::step] + hard_endings.every_view(larger)[6::7]
    assert [fault for view in views if (fault := check(engine, view))] == []


@pytest.mark.parametrize("name", hard_endings.SMALL)
@pytest.mark.slow
def test_a_hard_ending_is_right_in_every_view(gtp, name):
    engine = gtp("--visits=50", "--resign=0", "--threads=1")
    assert_right_in_every_view(engine, name, step=5 if name == "open-borders" else 1)


@pytest.mark.parametrize("name", hard_endings.SMALL)
def test_a_hard_ending_is_right_with_katagos_network(gtp, katago, name):
    engine = gtp("--net", katago.network("10x128"), "--visits=16", "--resign=0", "--threads=1")
    assert_right_in_every_view(engine, name, step=11)


@needs_data
@pytest.mark.parametrize("name", hard_endings.GAMES)
def test_a_large_dead_group_with_room_is_dead(gtp, name):
    check, ending, larger = hard_endings.case(name)
    engine = gtp()
    assert check(engine, ending) is None
    assert check(engine, larger.swapped().turned(5)) is None


@needs_data
# Game 13 has weaknesses left, which the default network probes, as KataGo's 10x128 does.
@pytest.mark.parametrize(
    ("network", "number"), [*product(["default", "zero"], [12, 15, 19, 35]), ("zero", 13)]
)
def test_the_loser_of_a_finished_game_does_not_invade_a_closed_territory(gtp, network, number):
    name = f"gnugo/scoring-score{number}.sgf"
    (case,) = (each for each in counting.cases(19) if each["file"] == name)
    engine = gtp("--net", network, "--visits=50", "--resign=0", "--threads=1", "--seed=1")
    counting.load(engine, case)
    winner, loser = "BW" if case["result"].startswith("B") else "WB"
    assert engine.ask(f"play {winner} pass", f"genmove {loser}") == "pass"


@needs_data
def test_a_seki_collapses_if_its_wall_is_dead(gtp):
    engine = gtp()
    engine.ask(f"loadsgf {counting.FOLDER.parent / 'sgf/gnugo/pooo.sgf'}")
    dead = set(engine.ask("final_status_list dead").split())
    assert {"D17", "B15", "A16"} <= dead
    assert "C17" not in dead


def test_under_territory_rules_it_fills_the_dame_and_passes(gtp):
    engine = gtp("--rules=japanese", "--visits=200", "--resign=0", "--threads=1")
    walls = [f"b D{row} w F{row}" for row in range(1, 10)] + [f"b E{row}" for row in range(3, 10)]
    engine.ask("komi 0.5", f"set_position {' '.join(walls)} b B3 b B7 b B5 w H3 w H7 w H5 w A1")
    before = engine.ask("final_score")
    moves = [engine.ask(f"genmove {colour}") for colour in "bwbw"]
    assert sorted(moves[:2]) == ["E1", "E2"]
    assert moves[2:] == ["pass", "pass"]
    assert engine.ask("final_score") == before == "B+0.5"


@pytest.mark.parametrize(("rules", "result"), [("japanese", "W+30.5"), ("chinese", "W+32.5")])
def test_a_seki_with_an_eye_each_lives(gtp, rules, result):
    rows = [".w.b.bw", "wwwbbbw", "bbbwwww", *["..bw"] * 6]
    stones = [
        f"{c} {'ABCDEFG'[x]}{9 - y}"
        for y, row in enumerate(rows)
        for x, c in enumerate(row)
        if c != "."
    ]
    engine = gtp(f"--rules={rules}")
    assert engine.ask("komi 6.5", f"set_position {' '.join(stones)}", "final_score") == result
    assert len(engine.ask("final_status_list seki").split()) == 9


@pytest.mark.parametrize("rules", ["japanese", "aga", "stone-scoring"])
@pytest.mark.slow
def test_a_match_is_played_and_counted_under_other_rules(tmp_path, rules):
    players = ["--player=a=default", "--player=b=default"]
    flags = ["--games=2", "--visits=16", "--handicap=2", f"--rules={rules}", "--out", tmp_path]
    assert keima_json("match", *players, *flags)["games"] == 2
    for game in sgf_games(tmp_path).values():
        assert game.get_root().get("RE").endswith(".5")


@pytest.mark.parametrize(
    ("overtime", "written"), [("2x0.01", "byo-yomi"), ("5+5/0.05", "Canadian")]
)
def test_a_match_has_overtime(tmp_path, overtime, written):
    players = ["--player=a=default", "--player=random", "--size=5", "--games=2"]
    keima("match", *players, "--clock=0.1", "--overtime", overtime, "--out", tmp_path)
    assert [game.get_root().get("OT") for game in sgf_games(tmp_path).values()] == [
        f"{overtime} {written}"
    ] * 2
