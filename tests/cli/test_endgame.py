import json

import life_and_death
import pytest
from program import keima, keima_json
from records import THREE_REGIONS, diagram_record

# Neither wall has two eyes. E5 opens a corridor of three points into Black's side.
OPEN_WALLS = [
    "...X.O...",
    "...XXO...",
    "...XOO...",
    ".XXXXO...",
    "XX...O...",
    ".XXXXO...",
    "...XOO...",
    "...XO....",
    "...XO....",
]


def run(tmp_path, command, record, *flags, status=0):
    (tmp_path / "position.sgf").write_text(record)
    if status:
        return keima(command, tmp_path / "position.sgf", *flags, status=status).stderr
    return keima_json(command, tmp_path / "position.sgf", *flags)


def test_means_add_and_the_hottest_best_move_is_given(tmp_path):
    found = run(tmp_path, "endgame", diagram_record(THREE_REGIONS, "W").replace("KM[0]", "KM[6.5]"))
    values = [(each["temperature"], each["mean"], each["safety"]) for each in found["regions"]]
    assert values == [("3", "-3", "proven"), ("5/4", "-1/4", "proven"), ("1", "0", "proven")]
    assert (found["mean"], found["temperature"], found["move"]) == ("-39/4", "3", "F5")
    assert found["regions"][2]["points"] == ["J6", "J5", "J4"]
    assert found["regions"][2]["chilled"] == "*"
    assert found["regions"][2]["thermograph"]["black"] == [["0", "1"], ["1", "0"]]
    assert (
        run(tmp_path, "endgame", diagram_record(THREE_REGIONS, "W"), "--coupons=5,1")["move"]
        == "coupon"
    )


def test_it_says_what_each_region_rests_on_and_guesses_no_whole(tmp_path):
    def corridor(found):
        [region] = [each for each in found["regions"] if "E5" in each["points"]]
        return region["temperature"], region["safety"]

    record = diagram_record(OPEN_WALLS, "B")
    unaided = run(tmp_path, "endgame", record, "--no-network")
    assert corridor(unaided)[0] is None
    assert (unaided["mean"], unaided["move"]) == (None, None)

    marked = run(
        tmp_path,
        "endgame",
        diagram_record(OPEN_WALLS, "B", "TR[dd][fd]"),
        "--no-network",
        "--nodes=500",
    )
    assert corridor(marked) == ("3/4", "marked")
    assert marked["regions"][-1]["status"] == "too_large"

    judged = run(tmp_path, "endgame", record, "--nodes=500")
    assert corridor(judged) == ("3/4", "network")
    assert "none at 'E5'" in run(tmp_path, "endgame", record, "--safe=E5", status=2)


def test_a_problem_is_solved_from_its_set_up_and_not_from_its_answer(tmp_path):
    rows = ["...OX....", "OOOOX....", "XXXXX....", *["........."] * 6]
    found = run(tmp_path, "solve", diagram_record(rows, "W", "MA[ab]", moves=";W[aa]"))
    assert (found["status"], found["move"], found["line"]) == ("lives", "B9", ["B9"])
    found = run(tmp_path, "solve", diagram_record(rows, "B"), "--target=A8")
    assert (found["status"], found["move"]) == ("dies", "B9")
    assert "--target" in run(tmp_path, "solve", diagram_record(rows, "B"), status=1)
    assert "not enclosed" in run(
        tmp_path, "solve", diagram_record(rows, "B"), "--target=E8", status=1
    )


@pytest.mark.skipif(not life_and_death.FOLDER.exists(), reason="../shared/data is absent")
@pytest.mark.slow
def test_no_problem_of_a_sample_gets_a_wrong_answer():
    problems = life_and_death.problems()
    sample = problems[:100:7] + [each for each in problems if each["status"] in ("ko", "seki")][::3]
    verdicts = {life_and_death.verdict(problem, "--seconds=1") for problem in sample}
    assert verdicts - {"unknown"} == {"right"}


# White's F7 makes a seki.
RACE = [".XO.X.O", "XXO.XOO", ".XOXXO.", "XXOOXOO", ".XXXOO.", "XXXXOOO", "XXXXO.O"]


def test_a_wall_that_is_short_of_liberties_is_part_of_the_problem(tmp_path):
    found = run(tmp_path, "solve", diagram_record(RACE, "W"), "--target=C7")
    assert (found["status"], found["move"], found["safe"]) == ("seki", "F7", [])

    in_atari = diagram_record(
        [".OXO.....", "OOXO.....", "XXXO.....", "OO.......", *["." * 9] * 5], "W"
    )
    assert "not enclosed" in run(tmp_path, "solve", in_atari, "--target=B9", status=1)
    assumed = run(tmp_path, "solve", in_atari, "--target=B9", "--safe=A7")
    assert (assumed["status"], assumed["safe"]) == ("dies", ["C9", "C8", "A7", "B7"])


def test_the_network_is_not_trusted_with_a_capturing_race(tmp_path):
    found = run(tmp_path, "endgame", diagram_record(RACE, "W"), "--nodes=2000")
    assert (found["regions"][-1]["status"], found["temperature"]) == ("too_large", None)


# Black's D5 is atari, and White must connect at E6.
FORCED = [
    "...XO....",
    "...XO....",
    "..XXOO...",
    "..XO.O...",
    "..X.OO...",
    "..XXO....",
    "...XO....",
    "...XO....",
    "...XO....",
]


def symmetries(rows):
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        yield from (rows, rows[::-1])


def results(tmp_path, command, records, *flags, status=0):
    (tmp_path / "all.sgf").write_text("".join(records))
    lines = keima(command, tmp_path / "all.sgf", "--json", *flags, status=status).stdout
    return [json.loads(line) for line in lines.splitlines()]


@pytest.mark.parametrize(("rows", "lead"), [(FORCED, -10), ([row[:8] for row in FORCED[:8]], -1)])
def test_a_dame_that_forces_a_connection_costs_its_point(tmp_path, rows, lead):
    """Without E6, Black has 23 points on 9x9 and 20 on 8x8, and White 33 and 21."""
    swapped = [row.translate(str.maketrans("XO", "OX")) for row in rows]
    records = [diagram_record(each, "B") for each in symmetries(rows)]
    records += [diagram_record(each, "W") for each in symmetries(swapped)]
    found = results(tmp_path, "endgame", records, "--nodes=2000")
    assert [each["result"] for each in found] == [str(lead)] * 8 + [str(-lead)] * 8
    assert [each["game"] for each in found] == list(range(1, 17))


def test_a_forcing_move_has_its_value_where_the_whole_is_unsolved(tmp_path):
    rows = [f".{row}." for row in [FORCED[0], *FORCED, FORCED[0]]]
    region = run(tmp_path, "endgame", diagram_record(rows, "B"), "--nodes=2000")["regions"][0]
    assert (region["points"], region["temperature"]) == (["E7", "F7", "E6"], "2/3")


def test_no_result_rests_on_a_mark_that_can_be_forced(tmp_path):
    record = diagram_record(FORCED, "B").replace("KM[0]", "KM[6.5]")
    assert run(tmp_path, "endgame", record)["result"] == "-33/2"
    marked = run(tmp_path, "endgame", record, "--safe=D6")
    assert (marked["result"], marked["forcible"]) == (None, ["D6"])


def test_a_mark_that_can_be_forced_is_named_where_the_whole_is_unsolved(tmp_path):
    record = diagram_record(FORCED, "B")
    flags = ["--no-network", "--safe=D6,D9,D1,C5,E9,E1,E5"]
    found = run(tmp_path, "endgame", record, *flags)
    assert (found["mean"], found["forcible"]) == (None, ["D6"])
    text = keima("endgame", tmp_path / "position.sgf", *flags).stdout
    assert "These values are not exact, as marked stones can be forced: D6\n" in text


def test_coupons_may_be_given_with_set(tmp_path):
    record = diagram_record(THREE_REGIONS, "W")
    by_set = run(tmp_path, "endgame", record, "--set=match.coupons=10,1")
    assert by_set == run(tmp_path, "endgame", record, "--coupons=10,1")
    assert by_set != run(tmp_path, "endgame", record)


THREE_IN_A_ROW = ["...OX....", "OOOOX....", "XXXXX....", *["........."] * 6]


def test_solve_says_whose_group_it_is(tmp_path):
    for player, words in [("B", "Black to play: White's group at A8 dies"), ("W", "A8 lives")]:
        (tmp_path / "one.sgf").write_text(diagram_record(THREE_IN_A_ROW, player, "MA[ab]"))
        assert f"{words}\n" in keima("solve", tmp_path / "one.sgf").stdout


def test_every_problem_of_a_collection_is_answered_or_named(tmp_path):
    problems = [("B", "MA[ab]"), ("B", ""), ("W", "MA[ab]")]
    records = [diagram_record(THREE_IN_A_ROW, *problem) for problem in problems]
    first, second, third = results(tmp_path, "solve", records, status=1)
    assert (first["status"], first["owner"], third["status"]) == ("dies", "white", "lives")
    assert second["game"] == 2 and "--target" in second["error"]


@pytest.mark.parametrize("command", ["endgame", "solve"])
def test_a_move_past_the_end_is_refused(tmp_path, command):
    record = diagram_record(THREE_IN_A_ROW, "B", "MA[ab]", moves=";B[ba]")
    assert "which has 1 move" in run(tmp_path, command, record, "--move=3", status=2)
    assert run(tmp_path, command, record, "--move=2")["game"] == 1
