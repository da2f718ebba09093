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
