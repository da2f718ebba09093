import subprocess
from fractions import Fraction

import pytest
from forecasts import error_of_forecast, final_lead, play_to_the_end
from program import BINARY, ROOT, keima, keima_json, sgf_games
from records import THREE_REGIONS, diagram_record

from lib.gtp_process import GtpError


def refuses(engine, command):
    with pytest.raises(GtpError):
        engine.ask(command)


@pytest.fixture
def position(tmp_path):
    (tmp_path / "position.sgf").write_text(diagram_record(THREE_REGIONS, "W"))
    return tmp_path / "position.sgf"


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sums")
    subprocess.run([ROOT / "build/compose_endgames", folder, "8", "1"], check=True)
    return sorted(folder.iterdir())


def test_a_stack_is_counted_with_the_board_and_survives_sgf(gtp, tmp_path):
    engine = gtp()
    refuses(engine, "play b coupon")
    engine.ask("komi 0", "keima-coupons 4 0.5", *(f"play {each} coupon" for each in "bw" * 4))
    refuses(engine, "play b coupon")
    refuses(engine, "keima-coupons 9 1")
    assert engine.ask("play b pass", "play w pass", "final_score") == "B+2"
    engine.ask("gg-undo 3", f"printsgf {tmp_path / 'game.sgf'}")
    [game] = sgf_games(tmp_path).values()
    assert [node.get_move()[1] for node in game.get_main_sequence()[1:]] == [None] * 7

    fresh = gtp()
    fresh.ask(f"loadsgf {tmp_path / 'game.sgf'}")
    assert fresh.ask("keima-coupons") == "top 0.5 black 10 white 7.5 turn white phase playing"


def test_a_coupon_lifts_a_ko_ban(gtp):
    engine = gtp()
    engine.ask(
        "keima-coupons 4 0.5", "set_position b B1 b A2 b B3 w C1 w B2 w D2 w C3", "play b C2"
    )
    refuses(engine, "play w B2")
    engine.ask("play w coupon", "play b coupon", "play w B2")


def test_an_auction_follows_four_coupons_and_its_winner_owes_a_stone(gtp):
    engine = gtp()
    engine.ask("keima-coupons 6 continuous", "play b coupon", "play w E5")
    engine.ask(*(f"play {each} coupon" for each in "bwbw"))
    assert engine.ask("keima-coupons") == "top 6 black 21 white 12 turn black phase bidding"
    for move in ("C3", "coupon", "bid:6", "bid:-0.5"):
        refuses(engine, f"play b {move}")
    engine.ask("play b bid:7/2", "play w bid:3.5")
    assert engine.ask("keima-coupons") == "top 3.5 black 22.75 white 12 turn white phase playing"
    refuses(engine, "play w coupon")
    refuses(engine, "play w pass")
    refuses(engine, "genmove b")
    refuses(engine, "kata-set-rules chinese")
    assert engine.ask("play w C3", "play b coupon", "keima-coupons").startswith(
        "top 3.5 black 26.25"
    )


def test_continuous_coupons_give_the_orthodox_forecast_exactly(sums):
    assert [error_of_forecast(file, "continuous") for file in sums] == [0] * 8


@pytest.mark.parametrize(
    ("rows", "modern", "extra_black_groups"),
    [
        (THREE_REGIONS, -3.25, 0),
        (["..XXOOXX.", "X.XXO.OXX", "XXXOOOOX.", ".XXO.OOXX", "XXXOO.OX."], 4, 1),
    ],
)
def test_the_ancient_count_costs_two_points_a_group(
    gtp, tmp_path, rows, modern, extra_black_groups
):
    (tmp_path / "game.sgf").write_text(diagram_record(rows, "B"))
    engine = gtp("--visits=50")
    engine.ask(f"loadsgf {tmp_path / 'game.sgf'}", "keima-coupons 4 ancient")
    refuses(engine, "play b pass")
    assert "pass" not in play_to_the_end(engine)
    assert final_lead(engine) == modern + 2 - 2 * extra_black_groups


def test_the_search_alone_finds_the_temperature_and_plays_by_it(gtp, position):
    assert gtp().ask(f"loadsgf {position}", "keima-temperature") == "3"
    engine = gtp("--set=play.exact_endgames=false", "--visits=600", "--threads=1")
    assert float(engine.ask(f"loadsgf {position}", "keima-temperature")) == pytest.approx(
        3, abs=0.6
    )
    assert engine.ask("keima-coupons 6 0.5", "reg_genmove w") == "coupon"
    assert engine.ask("keima-coupons 1.5 0.5", "reg_genmove w") == "F5"


def test_a_duplicate_match_swaps_colours_and_opponents_and_resumes(position, tmp_path):
    players = [f"--player={name}=default" for name in "abcd"]
    flags = ["--with=d:level=1", "--with=d:exact_endgames=false", "--visits=20", "--seed=1"]
    command = ["match", "--duplicate", position, *players, *flags, "--out", tmp_path / "out"]
    match = keima_json(*command)
    games = match["results"]
    assert [game["black"] + game["white"] for game in games] == ["ab", "bc", "cd", "da"]
    assert sum(player["matchpoints"] for player in match["players"]) == 4 * 3
    # The stack is a point hotter than the board.
    perfect = keima_json("endgame", position, "--coupons=4,0.5")["result"]
    assert games[0]["net"] == games[1]["net"] == Fraction(perfect)
    assert {game.root.get_raw("CU") for game in sgf_games(tmp_path / "out").values()} == {b"4,0.5"}

    again = keima_json(*command)
    assert (again["played"], again["results"]) == (0, games)
    assert "choose another folder" in keima(*command, "--coupons=5,1", status=2).stderr


def test_a_network_does_not_learn_from_coupon_games(tmp_path):
    (tmp_path / "game.sgf").write_text("(;SZ[5]CU[4,1]RE[B+1];B[]CM[coupon];W[cc])")
    done = keima("learn", "--run", tmp_path / "run", "--games", tmp_path / "game.sgf", status=1)
    assert "do not learn Coupon Go" in done.stderr


def test_an_outside_engine_plays_continuous_coupons_from_before_a_games_end(tmp_path):
    (tmp_path / "game.sgf").write_text(
        diagram_record(THREE_REGIONS, "W", moves=";W[];AB[ba];AE[ba];B[];W[fe];B[];W[]")
    )
    players = ["--player=default", f"--player=gtp=gtp:'{BINARY}' gtp --visits 20 --threads 1"]
    start = ["--duplicate", tmp_path / "game.sgf", "--before-end=1", "--coupons=4,continuous"]
    match = keima_json("match", *players, *start, "--out", tmp_path / "out")
    assert [game["net"] for game in match["results"]] == [-3.25 - 2] * 2
