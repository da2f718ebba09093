import pickle

import numpy as np
import pytest
from program import TINY, for_fixed_set, metrics
from program import keima as command
from support import random_position

import keima

START = "(;SZ[5]KM[0.5]RE[{}];B[cb];W[bd];B[])"


def test_a_row_is_its_position_with_the_search_as_its_target():
    plain = {"decided_winrate": 1, "surprise_share": 0, "opening_share": 0}
    one_row_a_move = {f"selfplay.{key}": value for key, value in plain.items()}
    [game] = keima.selfplay(games=1, size=5, seed=1, settings=one_row_a_move)
    rows = keima.Dataset([game], outcome_share=1)[:]
    assert len(rows["score"]) == len(game.moves)
    planes, globals = keima.features(game.position(move) for move in range(len(game.moves)))
    sign = np.resize([1, -1], len(game.moves))
    assert np.array_equal(rows["planes"], planes) and np.array_equal(rows["globals"], globals)
    assert rows["policy"] == pytest.approx(game.policies, abs=2e-3)
    assert np.array_equal(rows["score"], sign * game.score)
    assert np.array_equal(rows["value"].argmax(1), 1 - np.sign(sign * game.score))
    assert np.array_equal(rows["ownership"], sign[:, None, None] * game.ownership)


@pytest.mark.parametrize(
    ("result", "value", "score"),
    [
        ("B+3.5", [1, 0, 0], 3.5),
        ("W+2", [0, 0, 1], -2),
        ("W+Resign", [0, 0, 1], None),
        ("0", [0, 1, 0], 0),
        ("B+Time", [0, 0, 0], None),
        ("Black wins on time", [0, 0, 0], None),
        ("W+ Forfeit", [0, 0, 0], None),
        ("?", [0, 0, 0], None),
    ],
)
def test_an_sgf_game_teaches_its_moves_and_what_its_result_tells(result, value, score):
    rows = keima.Dataset(keima.parse_sgf(START.format(result)))[:]
    assert rows["policy"].argmax(1).tolist() == [7, 16, 25]
    assert rows["value"].tolist() == [value, value[::-1], value]
    assert rows["has_score"].tolist() == [score is not None] * 3
    assert rows["score"].tolist() == [score or 0, -(score or 0), score or 0]
    assert not rows["has_ownership"].any()


@pytest.mark.parametrize("sizes", [[5], [(5, 3)], [4, 6]])
def test_symmetries_turn_planes_and_policy_alike(sizes):
    games = [keima.Game(random_position(size, 6, 2)) for size in sizes]
    rows = pickle.loads(pickle.dumps(keima.Dataset(games, symmetries=True)))
    turns = 4 if sizes == [(5, 3)] else 8
    assert len(rows) == 6 * len(sizes) * turns
    # A row's move is the next row's last move.
    now, then = rows[: 5 * turns], rows[turns : 6 * turns]
    assert np.array_equal(now["policy"][:, :-1], then["planes"][:, 7].reshape(5 * turns, -1))
    assert len({planes.tobytes() for planes in then["planes"][-turns:]}) == turns
    with pytest.raises(IndexError):
        rows[len(rows)]


def edge_game(seed):
    """Both players fill the first line, which is easy to imitate."""
    position = keima.Position(5)
    edge = [v for v in position.legal_moves()[:-1] if v[0] in "AE" or v[1] in "15"]
    for vertex in np.random.default_rng(seed).permutation(edge)[:6]:
        if position.is_legal(str(vertex)):
            position.play(str(vertex))
    return keima.Game(position, result="B+R")


def test_learn_imitates_sgf_files_and_holds_out_what_split_does(tmp_path):
    games = [edge_game(seed) for seed in range(60)]
    (tmp_path / "sgf").mkdir()
    keima.write_sgf(tmp_path / "sgf/a.SGF", games)
    keima.write_sgf(tmp_path / "sgf/repeat.sgf", games[0])
    (tmp_path / "sgf/page.sgf").write_text("<html>")
    (tmp_path / "sgf/illegal.sgf").write_text("(;SZ[5];B[aa];W[aa])")
    flags = [
        "--generations=3",
        *for_fixed_set(TINY),
        "--set=train.generation_rows=500",
        "--set=rating.share=0",
    ]
    done = command("learn", "--run", tmp_path / "run", "--games", tmp_path / "sgf", *flags)
    assert "page.sgf" in done.stderr and "illegal.sgf: line 1: move 2" in done.stderr

    last = metrics(tmp_path / "run")[-1]
    assert (last["games"], last["score_loss"], last["ownership_loss"]) == (60, 0, 0)
    _, held_out = keima.Dataset(tmp_path / "sgf", symmetries=True).split()
    _, from_a_list = keima.Dataset([*games[::-1], *games]).split()
    assert 0 < len(held_out) == 8 * len(from_a_list) < 8 * 6 * 10
    rows, network = held_out[:], keima.Network.load(tmp_path / "run")
    logits = network(rows["planes"], rows["globals"])["policy"]
    loss = np.log(np.exp(logits).sum(1)) - (logits * rows["policy"]).sum(1)
    accuracy = logits.argmax(1) == rows["policy"].argmax(1)
    assert last["fresh_policy_loss"] == pytest.approx(loss.mean(), abs=0.03)
    assert last["fresh_move_accuracy"] == pytest.approx(accuracy.mean(), abs=0.02)
    empty = network.evaluate(keima.Position(5)).policy[0, :-1].reshape(5, 5)
    assert empty[1:4, 1:4].sum() < 0.1
    assert "fixed set" in command("train", "--run", tmp_path / "run", "--generations=0").stderr


def test_a_folder_gives_its_self_play_and_its_records(tmp_path):
    games = keima.selfplay(games=2, size=4, out=tmp_path / "games")
    keima.write_sgf(tmp_path / "human.sgf", edge_game(0))
    assert len(keima.Dataset(tmp_path)) == len(keima.Dataset([*games, edge_game(0)]))
    with pytest.raises(keima.Error, match="no moves"):
        keima.Dataset([])
