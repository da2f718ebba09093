import copy
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from sgfmill import boards, common, sgf
from support import random_position

import keima


@pytest.mark.parametrize("seed", range(5))
def test_random_games_match_sgfmill_and_undo_retraces_them(seed):
    position = random_position(7, 120, seed, rules="cgos")
    reference, history = boards.Board(7), []
    for color, vertex in position.moves:
        history.append(reference.copy())
        if point := common.move_from_vertex(vertex, 7):
            reference.play(*point, color[0])
    assert position.score() == reference.area_score() - 7
    for board in [reference, *history[:0:-1]]:
        rows = [[{"b": 1, "w": -1, None: 0}[each] for each in row] for row in board.board]
        assert position.board.tolist() == rows[::-1]
        position.undo()
    assert position == keima.Position(7, rules="cgos")


def test_a_ko_is_refused_and_changes_nothing():
    position = keima.Position(5, black="B3 C4 C2", white="C3 D4 D2 E3")
    position.play("D3")
    before = position.copy()
    with pytest.raises(ValueError, match="C3 retakes a ko"):
        position.play("c3")
    with pytest.raises(ValueError, match="D3 is occupied"):
        position.play("D3", color="black")
    assert position == before
    assert position.captures == {"black": 1, "white": 0}
    assert "C3" not in position.legal_moves()
    assert [position.vertex(i) for i in np.flatnonzero(position.legal_mask())] == (
        position.legal_moves()
    )


def test_undo_reverses_a_move_out_of_turn():
    position = keima.Position(5)
    position.play("A1", color="white")
    position.undo()
    assert position == keima.Position(5)
    assert position.to_sgf() == keima.Position(5).to_sgf()


def test_a_rectangle_runs_from_the_top_left():
    position = keima.Position((4, 2))
    before = position.board
    position.play(np.int64(1))
    assert position.moves == [("black", "B2")]
    assert position.board.tolist() == [[0, 1, 0, 0], [0, 0, 0, 0]]
    assert not before.any()
    assert position.index("pass") == 8
    planes, globals = position.features()
    assert planes[2].tolist() == position.board.tolist()
    assert globals[0] == pytest.approx(0.7)


def test_dead_stones_change_the_count():
    walls = {"black": "B1 B2 B3 B4 B5 E3", "white": "C1 C2 C3 C4 C5"}
    position = keima.Position(5, komi=0.5, rules="japanese", **walls)
    assert position.score(dead=["E3", "e3"]) == 5 - 10 - 1 - 0.5
    assert position.ownership(dead=["E3"]).tolist() == [[1, 1, -1, -1, -1]] * 5
    with pytest.raises(keima.UsageError, match="no stone at A1"):
        position.score(dead=["A1"])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: keima.Position(26), "26"),
        (lambda: keima.Position(-1), "-1"),
        (lambda: keima.Position(10**30), "beyond any board"),
        (lambda: keima.Position(komi=float("nan")), "komi"),
        (lambda: keima.Position(rules="chess"), "chess"),
        (lambda: keima.Position(black=["A1", "A1"]), "misplaced"),
        (lambda: keima.Position(black=["pass"]), "misplaced"),
        (lambda: keima.Position(to_move="red"), "red"),
        (lambda: keima.Position().play("K10"), "9x9"),
        (lambda: keima.Position().play(82), "from 0 to 81"),
        (lambda: keima.Position().undo(), "no move"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(keima.UsageError, match=message):
        make()


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_is_equal_and_its_own(clone):
    position = keima.Position((5, 4), 375, '{"ko": "SIMPLE"}', black="A1 B2", to_move="white")
    position.play("C3")
    position.play(("white", "D3"))
    position.label = "mine"
    other = clone(position)
    assert (other, other.label) == (position, "mine")
    assert other.undo() == "D3"
    assert other != position


def test_the_drawing_has_each_stone_in_its_place():
    position = keima.Position(9, black=["A9"], white=["C1"])
    position.play("J5")
    circles = [each.attrib for each in ElementTree.fromstring(position._repr_svg_()).iter()]
    placed = {(c["cx"], c["cy"], c["fill"]) for c in circles if "cx" in c and "stroke" in c}
    assert placed == {
        ("0", "0", "black"),
        ("2", "8", "white"),
        ("8", "4", "black"),
        ("8", "4", "none"),
    }


def test_sgfmill_reads_what_is_written(tmp_path):
    position = random_position(9, 40, 1)
    keima.write_sgf(tmp_path / "é.sgf", keima.Game(position, black_name="李]\\", result="B+1"))
    game = sgf.Sgf_game.from_bytes((tmp_path / "é.sgf").read_bytes())
    assert (game.get_player_name("b"), game.get_komi(), game.get_winner()) == ("李]\\", 7, "b")
    moves = [node.get_move() for node in game.get_main_sequence()[1:]]
    assert [(c, common.format_vertex(p)) for c, p in moves] == [
        (c[0], v) for c, v in position.moves
    ]
    assert keima.read_sgf(tmp_path / "é.sgf")[0].position() == position


def test_text_and_bytes_give_the_same_game():
    text = "(;CA[gb2312]SZ[9]PB[古力];B[ee](;W[cc])(;W[dd]))(;SZ[5])"
    for data in (text, text.encode("gb2312")):
        first, second = keima.parse_sgf(data)
        assert (first.players["black"], first.moves[-1]) == ("古力", ("white", "C7"))
        assert (second.size, second.rules) == ((5, 5), None)


def test_a_bad_file_names_its_place(tmp_path):
    (tmp_path / "bad.sgf").write_text("(;SZ[9];B[ee]\n;W[ee])")
    with pytest.raises(keima.Error, match="line 2: move 2 is illegal"):
        keima.read_sgf(tmp_path / "bad.sgf")[0].position()
    with pytest.raises(keima.Error, match="absent"):
        keima.read_sgf(bytes(tmp_path) + b"/absent\xff.sgf")


def test_the_first_pass_takes_the_button_and_does_not_end_the_game():
    walls = {"black": "C1 C2 C3 C4 C5", "white": "D1 D2 D3 D4 D5"}
    position = keima.Position(5, rules="aga-button", komi=5, **walls)
    for _ in range(3):
        assert not position.is_over
        position.play("pass")
    assert position.is_over
    assert position.score(dead=[]) == 15 - 10 - 5 + 0.5
    assert keima.parse_sgf(position.to_sgf())[0].position().score(dead=[]) == 0.5
    for _ in range(3):
        position.undo()
    for move in ["A1", "pass", "pass", "pass"]:
        position.play(move)
    assert position.score(dead=[]) == -0.5
