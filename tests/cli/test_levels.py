from itertools import pairwise

from program import keima_json


def test_a_higher_level_beats_a_lower_one_and_the_lowest_beats_chance(tmp_path):
    players = ["--player=random"]
    for level in (1, 3, 5):
        players += [f"--player={level}=default", f"--with={level}:level={level}"]
    match = keima_json("match", *players, "--size=7", "--games=60", "--seed=1", "--out", tmp_path)
    elo = {rating["name"]: rating["elo"] for rating in match["ratings"]}
    for lower, higher in pairwise(["random", "1", "3", "5"]):
        assert elo[higher] > elo[lower] + 100


def test_analysis_and_a_clock_leave_a_level_as_weak_as_it_was(gtp, tmp_path):
    engine = gtp("--level=6", "--threads=1")
    engine.send("kata-analyze b 10")
    while "visits" not in engine.line():
        pass
    engine.send("time_settings 600 0 0")
    engine.rest()
    engine.reply()
    engine.ask("genmove b", f"printsgf {tmp_path / 'game.sgf'}")
    assert int((tmp_path / "game.sgf").read_text().split(" visits")[0].split()[-1]) <= 8


def test_a_level_is_not_capped_by_the_default_visits_of_a_match(tmp_path):
    def evaluations(level):
        players = ["--player=a=default", f"--with=a:level={level}", "--player=random"]
        terms = ["--size=5", "--games=2", "--seed=1", "--out", tmp_path / str(level)]
        return keima_json("match", *players, *terms)["evals"]

    assert evaluations(9) > 1.5 * evaluations(8)
