"""Button Go, beside the real KataGo."""

import json

import pytest
from katago import Case, differences, keima_outputs, write_cases
from program import keima, sgf_games

from lib.gtp_process import GtpProcess

STRICT = "koPOSITIONALscoreAREAtaxNONEsui0button1"
WALLS = [f"{column}{row}" for row in range(1, 6) for column in "CD"]
# Black takes a ko at C3. White's taking it back repeats a position from before the button.
KO = ["B4", "C4", "A3", "D3", "B2", "C2", "E5", "B3", "C3"]
LINES = [
    [],
    ["C3", "pass"],
    ["pass", "C3", "B2"],
    ["C3", "pass", "pass"],
    ["C3", "pass", "pass", "pass"],
    ["C3", "pass", "B2", "pass"],
    KO,
    [*KO, "pass", "pass"],
    [*KO, "pass", "pass", "B3"],
]


def real_engine(katago):
    return GtpProcess(katago.command("gtp", katago.network("6x96"), numSearchThreads=1))


def test_legal_moves_and_network_inputs_are_katagos(katago, tmp_path):
    network = katago.network("6x96")
    cases = [Case(5, 5, rules, 7, moves) for rules in ["aga-button", STRICT] for moves in LINES]
    ours = keima_outputs(network, write_cases(cases, tmp_path), "--precision=fp32")
    for case, own, theirs in zip(cases, ours, katago.raw_outputs(network, cases), strict=True):
        assert max(differences(own, theirs).values()) < 0.005, case


def test_rules_and_counts_are_katagos(katago, gtp):
    engine = gtp()
    with real_engine(katago) as real:
        for rules in ["aga-button", STRICT]:
            asked = [f"kata-set-rules {rules}", "kata-get-rules"]
            assert json.loads(engine.ask(*asked)) == json.loads(real.ask(*asked))
        scores = set()
        for ending in [["pass"] * 3, ["A1", *["pass"] * 3], ["pass", "E1", "pass", "pass"]]:
            asked = [*Case(5, 5, STRICT, 5, WALLS + ending).gtp_commands(), "final_score"]
            scores.add(score := engine.ask(*asked))
            assert score == real.ask(*asked)
        assert scores == {"B+0.5", "W+0.5"}


def test_undo_puts_the_button_back(gtp):
    engine = gtp()
    engine.ask(*Case(5, 5, STRICT, 5, [*WALLS, "pass"]).gtp_commands())
    assert engine.ask("final_score") == "B+0.5"
    assert engine.ask("undo", "play b A1", "play w pass", "final_score") == "W+0.5"


def test_a_record_brings_its_button_and_is_saved_with_it(gtp, tmp_path):
    path = tmp_path / "button.sgf"
    path.write_text("(;SZ[9]KM[7]RU[koSIMPLEscoreAREAtaxNONEsui0button1];B[ee];W[cc];B[gc])")
    engine = gtp("--rules=japanese")
    rules = json.loads(engine.ask(f"loadsgf {path}", "kata-get-rules"))
    assert (rules["scoring"], rules["ko"], rules["hasButton"]) == ("AREA", "SIMPLE", True)
    path.write_text(engine.ask("printsgf"))
    assert json.loads(gtp().ask(f"loadsgf {path}", "kata-get-rules")) == rules


@pytest.mark.parametrize(("first", "winrate"), [(["pass"], 1), (["A1", "pass"], 0)])
def test_analysis_gives_a_level_game_to_whoever_took_the_button(first, winrate):
    moves = Case(5, 5, STRICT, 5, [*WALLS, *first, "pass", "pass"]).turns()
    query = {"id": "a", "rules": STRICT, "komi": 5, "boardXSize": 5, "boardYSize": 5}
    query |= {"moves": moves[:-1], "overrideSettings": {"reportAnalysisWinratesAs": "BLACK"}}
    query["allowMoves"] = [{"player": moves[-1][0], "moves": ["pass"], "untilDepth": 1}]
    reply = json.loads(keima("analysis", "--visits=20", stdin=json.dumps(query)).stdout)
    [ending] = reply["moveInfos"]
    assert (ending["winrate"], ending["scoreLead"]) == (winrate, winrate - 0.5)


def test_a_match_goes_on_after_the_button_and_counts_it(tmp_path):
    flags = ["--rules=aga-button", "--size=5", "--games=6", "--seed=1", "--out", tmp_path]
    keima("match", "--player=a=random", "--player=b=random", *flags)
    games = sgf_games(tmp_path).values()
    assert len(games) == 6
    for game in games:
        moves = [node.get_move() for node in game.get_main_sequence()[1:]]
        passes = [number for number, (_, point) in enumerate(moves) if point is None]
        assert passes[0] < len(moves) - 2 and passes[-2:] == [len(moves) - 2, len(moves) - 1]
        assert game.root.get("RE").endswith(".5")


def test_training_with_the_button_is_refused(tmp_path):
    error = keima("train", "--rules=aga-button", "--generations=1", status=2, cwd=tmp_path).stderr
    assert "does not teach the button" in error
    assert not list(tmp_path.iterdir())
