import json

from program import TINY, counted_result, keima, keima_json, sgf_games
from sgfmill import sgf_moves


def first_capture(game):
    """Its move's index and player, by sgfmill's board."""
    board, moves = sgf_moves.get_setup_and_moves(game)
    for index, (colour, point) in enumerate(moves):
        before = len(board.list_occupied_points())
        if point:
            board.play(*point, colour)
            if len(board.list_occupied_points()) <= before:
                return index, colour
    return None


def check_endings(games):
    captures = 0
    for game in games:
        capture = first_capture(game)
        if capture is None:
            assert game.root.get("RE") == counted_result(game)
            continue
        captures += 1
        assert capture[0] == len(sgf_moves.get_setup_and_moves(game)[1]) - 1
        assert game.root.get("RE") == f"{capture[1].upper()}+{game.size**2}"
    assert captures > 0


def test_a_short_run_beats_its_first_network_and_its_games_end_at_a_capture(tmp_path):
    run = tmp_path / "run"
    keima("train", "--run", run, "--rules=atari-go", "--generations=25", "--seed=1", *TINY)
    keima("games", run, "--sgf", tmp_path / "selfplay")
    check_endings(sgf_games(tmp_path / "selfplay").values())

    players = [f"--player=last={run}", f"--player=first={run}/nets/000000.safetensors"]
    terms = ["--rules=capture-go", "--size=5", "--games=60", "--visits=8", "--seed=1"]
    [pair] = keima_json("match", *players, *terms, "--out", tmp_path / "match")["pairs"]
    assert pair["wins"] > 2 * pair["losses"]
    check_endings(sgf_games(tmp_path / "match").values())


def test_any_network_takes_a_capture_and_escapes_one(gtp):
    engine = gtp("--rules=atari-go", "--level=1")
    engine.ask("play w A1", "play b A2", "play w E5")
    assert engine.ask("genmove b") == "B1"
    assert engine.ask("final_score") == "B+81"
    assert engine.ask("genmove w") == "resign"

    # In Go, White would give this stone up.
    engine = gtp("--rules=atari-go", "--visits=400")
    engine.ask("play w B1", "play b A1", "play b A2", "play b B2")
    engine.ask("play w D2", "play w E3", "play b G7")
    assert engine.ask("genmove w") == "C1"


def test_the_rule_survives_gtp_and_sgf(gtp, tmp_path):
    engine = gtp("--rules=atari-go")
    engine.ask("kata-set-rule ko SIMPLE")
    rules = engine.ask("kata-get-rules")
    assert json.loads(rules)["firstCapture"] is True
    engine.ask(f"printsgf {tmp_path / 'game.sgf'}", "kata-set-rules chinese")
    assert "firstCapture" not in engine.ask("kata-get-rules")
    assert engine.ask(f"loadsgf {tmp_path / 'game.sgf'}", "kata-get-rules") == rules
