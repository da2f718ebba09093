import json
import math
import re
import shlex
import signal

import pytest
from program import BINARY, counted_result, keima, keima_json, sgf_games, snapshot, wait_for
from sgfmill import sgf_moves

RANDOMS = ["--player=a=random", "--player=b=random"]
QUICK = ["--device=cpu", "--seed=1"]


def ratings(report):
    return {rating["name"]: rating for rating in report["ratings"]}


def test_a_round_robin_is_saved_in_pairs_that_sgfmill_counts_the_same(tmp_path):
    players = ["--player=net=default", "--player=rollout", "--player=r]é/ 1=random"]
    flags = ["--games=6", "--visits=8", "--size=7", "--komi=9", "--out", tmp_path]
    report = keima_json("match", *players, *flags, *QUICK)
    assert [(pair["a"], pair["b"]) for pair in report["pairs"]] == [
        ("net", "rollout"),
        ("net", "r]é/ 1"),
        ("rollout", "r]é/ 1"),
    ]
    assert (report["games"], report["distinct"], report["anchor"]) == (18, 18, "r]é/ 1")

    points = dict.fromkeys(ratings(report), 0)
    openings = {}
    for game in sgf_games(tmp_path).values():
        root = game.get_root()
        assert root.get("RE") == counted_result(game)
        for colour in "bw":
            points[game.get_player_name(colour)] += {colour: 1, None: 0.5}.get(game.get_winner(), 0)
        names = frozenset([root.get("PB"), root.get("PW")])
        opening = tuple(sgf_moves.get_setup_and_moves(game)[1][:4])
        openings.setdefault((names, opening), []).append(root.get("PB"))
    assert points == {name: rating["points"] for name, rating in ratings(report).items()}
    assert all(sorted(blacks) == sorted(names) for (names, _), blacks in openings.items())
    again = keima_json("rate", tmp_path, "--anchor=r]é/ 1")
    assert again["ratings"] == report["ratings"]


@pytest.mark.slow
def test_a_network_is_even_with_itself_and_more_visits_beat_fewer(tmp_path):
    players = ["--player=more=default", "--player=twin=default", "--player=base=default"]
    flags = ["--with=more:visits=32", "--visits=2", "--games=60", "--out", tmp_path]
    report = keima_json("match", *players, *flags, *QUICK)
    # Four standard errors, since a 95% interval misses the truth for one network in twenty.
    twin = ratings(report)["twin"]
    assert abs(twin["elo"]) < twin["high"] - twin["low"] < 200
    assert ratings(report)["more"]["low"] > 0
    assert report["distinct"] >= 170


def test_rollouts_beat_random_play_and_sprt_stops_at_the_same_pair_again(tmp_path):
    command = [
        "match",
        "--player=rollout",
        "--player=random",
        "--size=5",
        "--sprt=0,100",
        "--out",
        tmp_path,
        *QUICK,
    ]
    report = keima_json(*command)
    assert report["sprt"]["result"] == "passed"
    assert report["sprt"]["llr"] >= report["sprt"]["upper"] == round(math.log(19), 3)
    again = keima_json(*command)
    assert (again["sprt"], again["played"]) == (report["sprt"], 0)
    undecided = keima("match", *RANDOMS, "--sprt=0,5", "--games=4", cwd=tmp_path)
    assert "SPRT is undecided after 2 pairs" in undecided.stdout


def test_a_gauntlet_with_a_handicap(tmp_path):
    flags = ["--gauntlet", "--handicap=3", "--games=2", "--anchor=a=1000", "--out", tmp_path]
    report = keima_json("match", *RANDOMS, "--player=c=random", *flags)
    assert [(pair["a"], pair["b"]) for pair in report["pairs"]] == [("a", "b"), ("a", "c")]
    assert ratings(report)["a"]["elo"] == 1000
    for game in sgf_games(tmp_path).values():
        assert (game.get_handicap(), game.get_komi()) == (3, 0.5)
        assert game.get_root().get("AB") == {(2, 2), (6, 6), (6, 2)}
        assert game.get_main_sequence()[1].get_move()[0] == "w"


def test_games_from_one_opening_still_vary(tmp_path):
    (tmp_path / "one.sgf").write_text("(;SZ[9];B[ee];W[cc])")
    players = ["--player=a=default", "--player=b=default", "--openings", tmp_path / "one.sgf"]
    report = keima_json(
        "match", *players, "--games=20", "--visits=1", "--out", tmp_path / "out", *QUICK
    )
    assert report["distinct"] >= 16
    assert all(";B[ee]\n;W[cc]" in path.read_text() for path in (tmp_path / "out").glob("*.sgf"))


def test_repeated_games_give_a_warning_and_no_verdict(tmp_path):
    engine = f"gtp:{shlex.quote(str(BINARY))} gtp --visits 1 --threads 1 --rules cgos --seed 1"
    engine += " --set gtp.opening_temperature=0"
    players = [f"--player=a={engine}", f"--player=b={engine}", "--opening-moves=0"]
    done = keima("match", *players, "--size=5", "--sprt=0,300", "--out", tmp_path)
    assert re.search(r"only 1 of \d+ games are distinct", done.stderr)
    assert re.search(r"undecided after 1 pair,.*the games repeat", done.stdout)


def test_one_name_for_different_players_is_not_merged(tmp_path):
    for visits in [1, 2, 1]:
        keima(
            "match",
            "--player=rollout",
            "--player=random",
            f"--visits={visits}",
            "--games=2",
            "--size=5",
            cwd=tmp_path,
        )
    report = keima_json("rate", tmp_path / "matches")
    assert sorted(ratings(report)) == ["random", "rollout", "rollout (2)"]
    assert sorted(rating["games"] for rating in report["ratings"]) == [2, 4, 6]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_match_resumes(tmp_path, background, stop):
    command = [
        "match",
        "--player=rollout",
        "--player=random",
        "--size=5",
        "--out",
        tmp_path,
        "--json",
    ]
    process = background(*command, "--games=100000")
    wait_for(lambda: len(list(tmp_path.glob("*.sgf"))) >= 5, process)
    assert "another match" in keima(*command, status=1).stderr
    process.send_signal(stop)
    output, _ = process.communicate(timeout=60)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.sgf")}
    if stop == signal.SIGINT:
        assert (json.loads(output)["games"], json.loads(output)["complete"]) == (len(before), False)

    games = 2 * max(int(path.name.split("_")[0]) for path in before)
    report = json.loads(keima(*command, f"--games={games}").stdout)
    assert (report["games"], report["played"]) == (games, games - len(before))
    assert before.items() <= snapshot(tmp_path).items()


def test_a_folder_keeps_its_conditions_and_players(tmp_path):
    command = [
        "match",
        "--player=a=default",
        "--player=random",
        "--visits=1",
        "--games=2",
        "--out",
        tmp_path,
    ]
    keima(*command)
    before = snapshot(tmp_path)
    for flag, cause in [
        ("--komi=6", "komi '7', not '6'"),
        ("--with=a:exploration=2", "search.exploration 'unset', not '2'"),
    ]:
        assert cause in keima(*command, flag, status=2).stderr
    assert snapshot(tmp_path) == before


def test_players_on_a_clock_or_with_time_of_their_own_finish_their_games(tmp_path):
    players = ["--player=a=default", "--player=b=rollout", "--with=b:seconds=0.002"]
    keima(
        "match",
        *players,
        "--size=5",
        "--games=2",
        "--clock=0.5",
        "--increment=0.01",
        "--out",
        tmp_path,
    )
    note = json.loads((tmp_path / "match.json").read_text())["players"]
    assert (note["a"]["visits"], note["a"]["seconds"], note["b"]["seconds"]) == (
        "inf",
        "inf",
        "0.002",
    )
    assert [game.get_root().get("TM") for game in sgf_games(tmp_path).values()] == [0.5, 0.5]
    assert all(
        game.get_main_sequence()[6].has_property("WL") for game in sgf_games(tmp_path).values()
    )


@pytest.mark.parametrize("batch_size", [1, 2])
def test_a_player_resigns_only_if_it_is_told_that_it_may(tmp_path, batch_size):
    config = tmp_path / "gtp.toml"
    config.write_text("[gtp]\nresign_winrate = 0.5\n")
    players = ["--player=a=default", "--player=b=default", "--with=a:resign_winrate=0.02"]
    flags = ["--games=2", "--visits=4", "--komi=50", f"--set=play.batch_size={batch_size}"]
    keima("match", *players, *flags, "--config", config, "--out", tmp_path / "out", *QUICK)
    games = sgf_games(tmp_path / "out").values()
    results = {game.get_player_name("b"): game.get_root().get("RE") for game in games}
    assert results["a"] == "W+R"
    assert re.fullmatch(r"W\+[\d.]+", results["b"])
