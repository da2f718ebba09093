import pytest
from program import ROOT

import keima

RECORDS = ROOT / "tests/fixtures/records"


@pytest.mark.parametrize(
    ("name", "moves"),
    [("tygem.gib", [6]), ("wbaduk.ngf", [5]), ("pandanet.ugf", [5]), ("two-games.zip", [3, 4])],
)
def test_every_format_is_read_from_a_path_and_from_bytes(name, moves):
    for games in keima.read_sgf(RECORDS / name), keima.parse_sgf((RECORDS / name).read_bytes()):
        assert [len(game.moves) for game in games] == moves


def test_text_is_not_decoded_again_by_the_encoding_that_it_states():
    text = (RECORDS / "pandanet.ugf").read_text().replace("ann", "井山裕太")
    [game] = keima.parse_sgf(text)
    assert (game.players["black"], game.komi, game.result) == ("井山裕太", 6.5, "B+R")
