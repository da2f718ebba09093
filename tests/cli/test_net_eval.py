import json

import pytest
from program import keima, keima_json


@pytest.fixture
def game(tmp_path):
    path = tmp_path / "game.sgf"
    path.write_text("(;SZ[9]KM[7];B[ee];W[aa];B[cc];W[ia];B[gg];W[ai];B[cg];W[ii];B[gc])")
    return path


def test_the_figures_are_for_black_whoever_moves(game):
    for flags, player in [([], "white"), (["--move=9"], "black")]:
        output = keima_json("net", "eval", game, *flags)
        assert output["to_move"] == player
        assert output["winrate"] > 0.9
        assert output["score"] > 10
        assert output["ownership"][40] > 0.5


def test_the_policy_is_over_the_legal_moves(game):
    policy = keima_json("net", "eval", game, "--move=3")["policy"]
    assert [index for index, share in enumerate(policy) if share is None] == [0, 40]
    assert len(policy) == 82
    assert sum(filter(None, policy)) == pytest.approx(1, abs=1e-5)


def test_no_symmetry_is_drawn(game):
    assert len({keima("net", "eval", game, f"--seed={seed}").stdout for seed in range(4)}) == 1


def test_flags_replace_the_files_komi_and_rules(game):
    def score(*flags):
        return keima_json("net", "eval", game, "--move=1", *flags)["score"]

    assert score("--komi=2") > score() + 1
    assert score("--rules=japanese") != score()


def test_a_move_that_the_game_lacks_is_refused(game):
    assert (
        "9 moves, so there is no move 11"
        in keima("net", "eval", game, "--move=11", status=1).stderr
    )
    keima("net", "eval", game, "--move=0", status=2)


def test_each_game_of_a_collection_gets_its_answer(game, tmp_path):
    (tmp_path / "two.sgf").write_text("(;SZ[5])" + game.read_text())
    output = keima("net", "eval", tmp_path / "two.sgf", "--json").stdout
    first, second = map(json.loads, output.splitlines())
    assert (first["game"], first["size"], second["game"]) == (1, [5, 5], 2)
    assert second["policy"] == keima_json("net", "eval", game)["policy"]
