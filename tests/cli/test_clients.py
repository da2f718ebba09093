"""What each GTP client sends, and what it needs of the replies."""

import json
import re
import subprocess

import pytest
from program import BINARY, TRAINED_ON_9X9, settings
from sgfmill import sgf, sgf_moves

from lib.gtp_process import GtpError

VERTEX = r"(?:[A-HJ-Z]\d+|pass)"
QUICK = "--visits=30"


def infos(line):
    """Each move's fields, as the clients split them."""
    moves = []
    for part in re.split(r" (?:rootInfo|ownership) ", line)[0].split("info ")[1:]:
        fields, line_of_play = part.split(" pv ")
        words = fields.split()
        assert re.fullmatch(rf"({VERTEX} ?)+", line_of_play)
        moves.append(dict(zip(words[::2], words[1::2], strict=True)) | {"pv": line_of_play.split()})
    assert moves
    return moves


def record(engine):
    return sgf.Sgf_game.from_string(engine.ask("printsgf"))


def test_sabaki(gtp):
    engine = gtp(QUICK)
    engine.ask("name", "version", "protocol_version", "list_commands")
    engine.ask("komi 0.5", "boardsize 9", "clear_board", "set_free_handicap C3 G7")
    assert engine.ask("get_komi") == "0.5"
    for command, most in [("kata-analyze", 1), ("lz-analyze", 10_000)]:
        engine.send(f"{command} W 1")
        assert engine.line() == "="
        first, later = infos(engine.line()), infos(engine.line())
        assert all(0 <= float(move["winrate"]) <= most for move in first)
        assert all(move["pv"][0] == move["move"] for move in first)
        assert sum(int(m["visits"]) for m in later) > sum(int(m["visits"]) for m in first)
        engine.send("protocol_version")
        assert all(line.startswith("info ") for line in engine.rest())
        assert engine.reply() == "2"
    for command, colour in [("kata-genmove_analyze", "W"), ("lz-genmove_analyze", "B")]:
        *reports, last = engine.ask(f"{command} {colour} 10").split("\n")
        assert re.fullmatch(f"play {VERTEX}", last)
        assert last.split()[1] in [move["move"] for move in infos(reports[-1])]
    engine.send("undo", "undo", "undo")
    assert [engine.rest() for _ in range(3)] == [["= "], ["= "], ["? cannot undo"]]


@pytest.mark.parametrize(
    ("rules", "result"), [("chinese", "B+77.5"), ("aga", "B+78.5"), ("nz", "B+80.5")]
)
def test_a_handicap_placed_as_moves_is_compensated(gtp, rules, result):
    engine = gtp("--rules", rules)
    assert engine.ask("komi 0.5", "play B C3", "play B G7", "play B C7", "final_score") == result
    assert engine.ask("clear_board", "fixed_handicap 3", "final_score") == result


def test_lizzie(gtp):
    engine = gtp("--net", TRAINED_ON_9X9, stderr=subprocess.STDOUT)
    engine.send("1 name", "2 version", "3 boardsize 19", "4 komi 7.5", "5 fixed_handicap 2")
    engine.send("6 time_settings 0 1 1", "7 genmove W", "8 lz-analyze 1 avoid b K10,L10 30")
    lines = [engine.line()]
    while not lines[-1].startswith("info"):
        lines.append(engine.line())
    replies = [line for line in lines if line.startswith("=")]
    assert [reply[1] for reply in replies] == list("12345678")
    assert int(replies[1].split()[1].split(".")[1]) >= 15
    assert sorted(replies[4].split()[1:]) == ["D4", "Q16"]
    for move in infos(lines[-1]):
        assert all(0 <= int(move[key]) <= 10_000 for key in ["winrate", "prior", "lcb"])
    logs = [line for line in lines[:-1] if line and line not in replies]
    assert any("trained on 9x9, so it will be weaker on 19x19" in line for line in logs)
    assert not any(" -> " in line or re.match(r"\?|info|play", line) for line in logs)
    engine.send("9 name")
    engine.rest()
    assert engine.rest() == ["=9 Keima"]


def test_lizzieyzy(gtp):
    engine = gtp(*settings(gtp__name="KataGo", gtp__version="1.16.4"))
    assert (engine.ask("name"), engine.ask("version")) == ("KataGo", "1.16.4")
    rules = json.loads(engine.ask("kata-get-rules"))
    assert (rules["ko"], rules["whiteHandicapBonus"]) == ("SIMPLE", "N")
    rules |= {"scoring": "TERRITORY", "friendlyPassOk": False}
    assert json.loads(engine.ask(f"kata-set-rules {json.dumps(rules)}", "kata-get-rules")) == rules
    for name in engine.ask("kata-list-params").split():
        value = engine.ask(f"kata-get-param {name}")
        assert engine.ask(f"kata-set-param {name} {value}", f"kata-get-param {name}") == value
    assert engine.ask("kata-set-param maxVisits 5", "kata-get-param maxVisits") == "5"
    engine.send("kata-analyze B interval 1 minmoves 30 ownership true rootInfo true")
    engine.line()
    line = engine.line()
    assert len(infos(line)) >= 30
    assert len([float(word) for word in line.split(" ownership ")[1].split()]) == 81
    engine.send("stop")
    engine.rest()
    assert engine.reply() == ""


def test_gogui(gtp):
    engine = gtp("--seconds=3600")
    assert float(engine.ask("gogui-interrupt", "cputime")) > 0
    engine.ask("boardsize 7", "gogui-setup b A1 w B2 w C3", "gogui-setup_player w")
    for entry in engine.ask("gogui-analyze_commands").split("\n"):
        kind, _, command = entry.split("/")
        assert engine.ask(f"known_command {command.split()[0]}") == "true"
        if kind.endswith("board"):
            assert [len(row.split()) for row in engine.ask(command).split("\n")] == [7] * 7
    engine.send("genmove w", "# interrupt")
    assert re.fullmatch(VERTEX, engine.reply())
    board, moves = sgf_moves.get_setup_and_moves(record(engine))
    assert (len(board.list_occupied_points()), [colour for colour, _ in moves]) == (3, ["w"])


def test_gtp2ogs(gtp):
    engine = gtp("--threads=1", *settings(search__tree_mb=16, gtp__clock_seconds=0.05))
    assert "fischer-capped" in engine.ask("kata-list_time_settings").split()
    engine.ask("boardsize 13 9", "clear_board", "komi 0.5", "kata-set-rules japanese")
    assert len(set(engine.ask("place_free_handicap 12").split())) == 12
    # Days for each move must not be spent.
    engine.ask(
        "kata-time_settings fischer-capped 259200 86400 604800 -1", "time_left white 259200 0"
    )
    assert re.fullmatch(VERTEX, engine.ask("genmove white"))
    assert "SZ[13:9]" in engine.ask("printsgf")


def play_out(engine, colour, command):
    """That colour moves until it passes, while the other only passes."""
    other, moves = "w" if colour == "b" else "b", []
    while "pass" not in moves:
        assert len(moves) < 60
        moves.append(engine.ask(f"play {other} pass", f"{command} {colour}").split()[-1])
    return moves


# Black has the left five columns, with two dead stones in them.
WALLS = [f"b E{row} w F{row}" for row in range(1, 10)]
SETTLED = f"set_position {' '.join(WALLS)} b C3 b C7 b C5 b B5 w H3 w H7 w H5 w A1 w A9"


def test_cgos(gtp):
    engine = gtp("--rules=cgos", "--visits=200", "--resign=0")
    engine.ask("boardsize 9", "komi 7", "time_settings 300 0 0", SETTLED, "time_left b 300 0")
    assert engine.ask("final_score").startswith("W+")
    *reports, last = engine.ask("kata-genmove_analyze b ownership true").split("\n")
    assert len(reports) == 1
    assert len(reports[0].split(" ownership ")[1].split()) == 81
    assert last.startswith("play ")
    play_out(engine, "b", "genmove")
    assert engine.ask("final_score").startswith("B+")
    assert engine.ask("final_status_list dead") == ""


@pytest.mark.parametrize(("rules", "result"), [("chinese", "B+2.5"), ("japanese", "B+3.5")])
def test_kgsgtp(gtp, rules, result):
    engine = gtp("--visits=200", "--resign=0")
    engine.ask(f"kgs-rules {rules}", "boardsize 9", "komi 6.5", SETTLED)
    assert json.loads(engine.ask("kata-get-rules"))["ko"] == (
        "SIMPLE" if rules == "japanese" else "POSITIONAL"
    )
    engine.ask("kgs-time_settings byoyomi 0 30 5", "time_left b 30 3", "play b pass", "play w pass")
    assert engine.ask("final_status_list dead").split() == ["A9", "A1"]
    assert engine.ask("final_score") == result
    moves = play_out(engine, "b", "kgs-genmove_cleanup")
    assert {"A2", "B1", "A8", "B9"} <= set(moves)
    assert engine.ask("final_status_list dead") == ""
    assert (
        "E5"
        in engine.ask("final_status_list alive", "kgs-game_over", "final_status_list alive").split()
    )


def test_cleaning_up_fills_no_eye(gtp):
    engine = gtp(QUICK)
    stones = [f"b {v}" for v in ["A2", "B1", "B2", "B3", "C1", "C2", "C3"]] + [
        f"w {v}" for v in ["D1", "D2", "D3", "E2"]
    ]
    assert (
        engine.ask("boardsize 5 3", f"set_position {' '.join(stones)}", "kgs-genmove_cleanup b")
        == "pass"
    )


def test_loadsgf_sets_up_the_position_before_a_move(gtp, tmp_path):
    path = tmp_path / "é dossier" / "game 1.sgf"
    path.parent.mkdir()
    path.write_text("(;SZ[13]KM[5.5]RU[Japanese]C[a\n\nb];B[dd];W[jj]C[c\n\nd];AE[dd]AB[aa];B[cc])")
    engine = gtp()
    assert engine.ask(f"loadsgf {path} 2") == "white"
    game = record(engine)
    assert (game.get_size(), game.get_komi(), len(game.get_main_sequence())) == (13, 5.5, 2)
    assert json.loads(engine.ask("kata-get-rules"))["scoring"] == "TERRITORY"
    engine.ask(f"loadsgf {path}", "undo", "play b D10", f"printsgf {tmp_path / 'out.sgf'}")
    engine.ask("clear_board", f"loadsgf {tmp_path / 'out.sgf'}")
    assert sorted(engine.ask("kata-set-rules cgos", "final_status_list alive").split()) == [
        "A13",
        "D10",
        "K4",
    ]
    with pytest.raises(GtpError, match="cannot load file"):
        engine.ask("loadsgf /dev/stdin")


def test_a_change_of_komi_or_rules_leaves_no_stale_value(gtp):
    def lead(engine, *commands):
        reply = engine.ask(*commands, "kata-genmove_analyze w")
        engine.ask("undo")
        return float(infos(reply.split("\n")[0])[0]["scoreLead"])

    engine = gtp("--visits=100", "--threads=1", "--rules=new-zealand")
    even = lead(engine, "fixed_handicap 4", "komi 5")
    assert lead(engine, "komi 9") > even + 1
    assert lead(engine, "komi 5", "kata-set-rules chinese") > even + 1


def test_openings_vary(gtp):
    def openings(*flags):
        engine = gtp("--visits=100", "--threads=1", *flags)
        return {
            tuple(engine.ask(f"genmove {c}") for c in "bwbw")
            for _ in range(32)
            if not engine.ask("clear_board")
        }

    # A strong network may favour one line, which still has eight symmetries.
    assert len(openings()) >= 6
    assert len(openings("--set=gtp.opening_temperature=0")) == 1


def test_games_are_saved_as_they_go(gtp, tmp_path):
    engine = gtp(QUICK, "--save", tmp_path / "games", "--ponder")
    engine.ask("play b E5", "clear_board", "play b C3", "genmove w", "clear_board", "genmove b")
    engine.ask("play w pass", "play b pass", "kgs-game_over", "name")
    games = [sgf.Sgf_game.from_bytes(path.read_bytes()) for path in (tmp_path / "games").iterdir()]
    first, second = sorted(games, key=lambda game: len(game.get_main_sequence()))
    assert (len(games), first.get_player_name("w"), second.get_player_name("b")) == (
        2,
        "Keima",
        "Keima",
    )
    assert second.get_winner() == "b"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_from_windows(encoding):
    done = subprocess.run(
        [BINARY, "gtp"], input="name\r\nkomi 3\r\nget_komi".encode(encoding), capture_output=True
    )
    assert done.stdout == b"= Keima\n\n= \n\n= 3\n\n"
