import json
import re
import signal

import pytest
from program import keima, keima_json
from records import BLUNDER_MOVE, GAME_WITH_BLUNDER, MOVES, record_of
from sgfmill import common, sgf, sgf_grammar

QUICK = ["--visits=50", "--threads=1", "--seed=1", "--device=cpu"]
FIGURES = re.compile(r"Keima: Black's win rate \d+\.\d%, lead [-+]\d+\.\d")


def review(tmp_path, contents, *flags, status=0):
    (tmp_path / "game.sgf").write_bytes(contents)
    out = ["--out", tmp_path / "out"]
    return keima_json("review", tmp_path / "game.sgf", *out, *QUICK, *flags, status=status)


def test_a_planted_blunder_is_the_biggest_mistake_and_gets_a_better_line(tmp_path):
    found = review(tmp_path, GAME_WITH_BLUNDER.encode())
    worst = found["mistakes"][0]
    assert (worst["number"], worst["player"], worst["move"]) == (BLUNDER_MOVE, "B", "A1")
    assert worst["points_lost"] > 5

    game = sgf.Sgf_game.from_bytes((tmp_path / "out/game.sgf").read_bytes())
    root, *moves = game.get_main_sequence()
    assert [common.format_vertex(node.get_move()[1]) for node in moves] == MOVES.split()
    assert all(FIGURES.search(node.get("C")) for node in moves)
    assert root.get("C").splitlines()[1].startswith("Move 13, Black A1, loses")
    played, better = moves[BLUNDER_MOVE - 2]
    assert played.get("BM") == 1
    assert better.get_move() == ("b", common.move_from_vertex(worst["better"][0], 9))
    assert better[0].get_move()[0] == "w"


def test_comments_variations_set_up_and_play_out_of_turn_are_kept(tmp_path):
    text = (
        "(;SZ[9]KM[7]CA[ISO-8859-1]B[aa]C[Zoë \\]];W[ee]XY[mine]"
        "(;AB[cc][gg];W[cg];W[gc]C[again])(;B[dd]C[side line];W[ff]))"
    )
    assert review(tmp_path, text.encode("latin-1"))["moves"] == 4
    game = sgf.Sgf_game.from_bytes((tmp_path / "out/game.sgf").read_bytes())
    root, first, second, set_up, _, last = game.get_main_sequence()
    assert root.get("C").startswith("Zoë ]\n\nKeima: ")
    assert (first.get_move(), len(root)) == (("b", (8, 0)), 2)
    assert second.get_raw("XY") == b"mine"
    assert second[1].get("C") == "side line"
    assert set_up.get("AB") == {(6, 2), (2, 6)}
    assert FIGURES.fullmatch(last.get("C").splitlines()[2])


def test_the_last_passes_are_mistakes_only_if_they_throw_the_game_away(tmp_path):
    walls = [f"{column}{row}" for row in range(1, 10) for column in "FG"]
    game = record_of([*walls, "pass", "pass"], komi=-50)
    game.root.set("RU", "Tromp-Taylor")
    assert all(each["move"] != "pass" for each in review(tmp_path, game.serialise())["mistakes"])

    # Every stone counts as alive, so Black must first capture the one behind its wall.
    game = record_of([*walls, "C5", "A1", "pass", "pass"])
    game.root.set("RU", "Tromp-Taylor")
    lost = {each["number"]: each for each in review(tmp_path, game.serialise())["mistakes"]}
    assert lost[21]["winrate_lost"] > 0.5


def test_a_bad_file_is_named_and_the_rest_are_reviewed(tmp_path):
    files = {
        "bad.sgf": "(;SZ[9];B[aa]\n;W[aa])",
        "long.sgf": "(;SZ[9]" + ";B[];W[]" * 1001 + ")",
        "two.sgf": "(;SZ[5];B[cc])(;SZ[7]KM[9];B[dd];W[cc])",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = keima("review", tmp_path, "--out", tmp_path / "out", "--json", *QUICK, status=1)
    bad, long, *games = map(json.loads, done.stdout.splitlines())
    assert "bad.sgf: line 2: move 2 is illegal" in bad["error"]
    assert "the limit of a review is 2000 moves" in long["error"]
    assert [game["moves"] for game in games] == [1, 2]
    assert "two.sgf: it states no komi, so 7.5 is assumed" in done.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["two.sgf"]

    done = keima("review", tmp_path / "two.sgf", "--out", tmp_path, status=1)
    assert "it is one of the files to read" in done.stderr
    assert (tmp_path / "two.sgf").read_text() == files["two.sgf"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_review_keeps_its_games_and_goes_on(tmp_path, background, stop):
    # The first game is over at once, and the second takes long enough to be stopped.
    (tmp_path / "two.sgf").write_text("(;SZ[5]KM[7];B[aa])" + GAME_WITH_BLUNDER)
    (tmp_path / "later.sgf").write_text("(;SZ[5]KM[7];B[aa])")
    files = [tmp_path / "two.sgf", tmp_path / "later.sgf"]
    command = ["review", *files, "--out", tmp_path / "out", "--json", *QUICK]
    copy = tmp_path / "out/two.sgf"

    def reviews():
        games = sgf_grammar.parse_sgf_collection(copy.read_bytes())
        return [game.sequence if "C" in game.sequence[0] else None for game in games]

    process = background(*command)
    first_line = process.stdout.readline()
    process.send_signal(stop)
    assert process.wait() == (1 if stop == signal.SIGINT else -stop)
    assert stop == signal.SIGKILL or "1 of 3 games were reviewed" in process.stderr.read()
    first, second = reviews()
    assert first and not second

    output = keima(*command).stdout
    assert output.startswith(first_line) and output.count("\n") == 3
    assert reviews()[0] == first and reviews()[1]
    # With nothing left to do, the copy is not even written.
    written = copy.stat().st_mtime_ns
    assert keima(*command).stdout == output
    assert copy.stat().st_mtime_ns == written


def test_other_settings_or_a_changed_record_give_a_new_review(tmp_path):
    copy = tmp_path / "out/game.sgf"
    review(tmp_path, b"(;SZ[5]KM[7];B[cc])")
    review(tmp_path, b"(;SZ[5]KM[7];B[cc])", "--komi=3")
    assert "komi 3." in copy.read_text() and "komi 7." not in copy.read_text()
    assert review(tmp_path, b"(;SZ[5]KM[7];B[cc]C[mine];W[bb])", "--komi=3")["moves"] == 2
    assert "mine" in copy.read_text()


def reviewed_again(tmp_path, game, *flags):
    review(tmp_path, game.serialise(), "--force", *flags)
    return sgf.Sgf_game.from_bytes((tmp_path / "out/game.sgf").read_bytes())


def test_a_second_review_keeps_notes_wherever_they_were_typed(tmp_path):
    game = reviewed_again(tmp_path, record_of(MOVES.split()[:BLUNDER_MOVE]), "--temperature")
    root, first, second, *_, blunder = game.get_main_sequence()
    root.set("C", root.get("C").replace("\n", "\nMove 3 is my favourite.\n", 1) + "\nbelow")
    first.set("C", f"above\n{first.get('C')}\nbelow\n\nKeima: what a name")
    second.set("C", second.get("C") + " beside")
    blunder.set("C", blunder.get("C") + " Why?\n" + "long " * 20_000 + "note")

    game = reviewed_again(tmp_path, game, "--set=review.mistake_cost=100")
    root, first, second, *_, blunder = (
        FIGURES.sub("FIGURES", node.get("C")).split("\n") for node in game.get_main_sequence()
    )
    assert root[0] == "Keima: No mistake was found." and root[1].startswith("Reviewed with")
    assert root[2:] == ["Move 3 is my favourite.", "below"]
    assert first == ["above", "FIGURES", "below", "", "Keima: what a name"]
    assert second == ["FIGURES", "beside"]
    assert blunder == ["FIGURES", "Why?", "long " * 20_000 + "note"]


@pytest.mark.parametrize("users", [[], [1, BLUNDER_MOVE]])
def test_a_second_review_takes_back_only_its_own_marks(tmp_path, users):
    def marked():
        return [n for n, node in enumerate(game.get_main_sequence()) if node.has_property("BM")]

    game = record_of(MOVES.split()[:BLUNDER_MOVE])
    for number in users:
        game.get_main_sequence()[number].set("BM", 1)
    for _ in range(2):
        game = reviewed_again(tmp_path, game)
        assert BLUNDER_MOVE in marked()
    game = reviewed_again(tmp_path, game, "--set=review.mistake_cost=100")
    assert marked() == users


def test_set_replaces_the_records_rules_and_komi_but_a_config_file_does_not(tmp_path):
    def terms(*flags):
        game = reviewed_again(tmp_path, record_of(["E5"], komi=5), *flags)
        return game.root.get("C").splitlines()[-1].lower()

    given = terms("--set=game.komi=0", "--set=game.rules=japanese")
    assert given.endswith("japanese rules and komi 0.")
    assert given == terms("--komi=0", "--rules=japanese")
    (tmp_path / "all.toml").write_text("[game]\nkomi = 0\n[net]\nblocks = 3\n")
    assert terms("--config", tmp_path / "all.toml").endswith("komi 5.")
