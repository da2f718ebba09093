"""Training on a schedule of boards, on rectangles, and under territory or mixed rules."""

import re
from collections import Counter

import pytest
from program import TINY, keima, keima_json, settings

UNRATED = settings(rating__share=0)


def exported(run, folder):
    """The SGF text of each self-play game."""
    keima("games", run / "games", "--sgf", folder)
    return [path.read_text() for path in folder.rglob("*.sgf")]


def tally(games, name):
    return Counter(re.search(rf"{name}\[(.*?)\]", game)[1] for game in games)


def test_a_new_19x19_run_begins_on_small_boards_and_follows_its_schedule(tmp_path):
    run = tmp_path / "run"
    keima("train", "--run", run, *TINY, *UNRATED, "--size=19", "--generations=2")
    assert set(tally(exported(run, tmp_path / "first"), "SZ")) == {"7"}

    schedule = settings(selfplay__size_schedule="0 7, 1 8 10")
    done = keima("train", "--run", run, "--generations=20", "--threads=1", *schedule)
    assert "Self-play is on 8x8 and 10x10" in done.stderr
    assert set(tally(exported(run, tmp_path / "later"), "SZ")) == {"7", "8", "10"}


def test_games_without_a_run_are_on_the_board_asked_for(tmp_path):
    keima("selfplay", "--out", tmp_path / "games", "--games=2", "--size=10x8", "--visits=2")
    assert tally(exported(tmp_path, tmp_path / "sgf"), "SZ") == {"10:8": 2}


def test_the_komi_flag_sets_the_mean_komi(tmp_path):
    plain = settings(
        selfplay__komi_spread=0, selfplay__wide_komi_share=0, selfplay__opening_share=0
    )
    keima("train", "--run", tmp_path / "run", *TINY, *plain, "--komi=24.5", "--generations=1")
    assert set(tally(exported(tmp_path / "run", tmp_path / "sgf"), "KM")) == {"24.5"}


def test_a_run_under_mixed_rules_plays_each_and_shows_them_to_its_network(tmp_path):
    run, mixed = tmp_path / "run", settings(selfplay__other_rules="japanese:0.5")
    keima("train", "--run", run, *TINY, *UNRATED, *mixed, "--generations=6")
    assert len(tally(exported(run, tmp_path / "sgf"), "RU")) == 2
    assert keima_json("net", "info", run)["encoder"] == "keima-3"


def test_a_network_that_cannot_see_the_rules_is_not_trained_on_a_mix(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    keima("train", "--run", old, *TINY, *UNRATED, "--set=net.encoder=keima-2", "--generations=1")
    mixed = [*settings(selfplay__other_rules="japanese:0.5"), "--generations=1"]
    assert f"--from {old}" in keima("train", "--run", old, *mixed, status=2).stderr
    keima("train", "--run", new, "--from", old, *TINY, *UNRATED, *mixed)
    assert keima_json("net", "info", new)["encoder"] == "keima-3"


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--rules=aga-button", "button"),
        ("--set=selfplay.other_rules=atari-go:0.1", "another game"),
        ("--size=7x1", "7x5"),
    ],
)
def test_a_game_that_self_play_cannot_teach_is_refused(tmp_path, flag, cause):
    assert cause in keima("train", flag, status=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_run_on_7x5_beats_its_first_network(tmp_path):
    keima("train", "--size=7x5", "--generations=15", "--seed=1", "--threads=1", cwd=tmp_path)
    run = tmp_path / "runs/7x5"
    players = [f"--player=last={run}", f"--player=first={run}/nets/000000.safetensors"]
    terms = ["--size=7x5", "--games=40", "--visits=16", "--seed=1", "--out", tmp_path / "match"]
    ratings = keima_json("match", *players, *terms)["ratings"]
    assert next(each["points"] for each in ratings if each["name"] == "last") >= 36


@pytest.mark.slow
def test_a_run_under_japanese_rules_learns_to_pass_in_a_settled_position(tmp_path):
    terms = ["--size=7", "--rules=japanese", "--komi=8.5", "--seed=1", "--threads=1", *UNRATED]
    keima("train", "--run", tmp_path / "run", *terms, "--generations=50")

    def chance_of_passing(network, stones, player):
        path = tmp_path / "position.sgf"
        path.write_text(f"(;SZ[7]RU[Japanese]KM[6.5]{stones}PL[{player}])")
        return keima_json("net", "eval", path, "--net", tmp_path / "run" / network)["policy"][-1]

    # Each side has a wall and several eyes, so any move loses a point.
    settled = "AB[da:dg][ca:cg][ab][bb][af][bf]AW[ea:eg][fb][gb][fd][gd][ff][gf]"
    for player in "BW":
        assert chance_of_passing("nets/000000.safetensors", settled, player) < 0.1
        assert chance_of_passing("latest.safetensors", settled, player) > 0.5
        assert chance_of_passing("latest.safetensors", "AB[cc][ce]AW[ec][ee]", player) < 0.02
