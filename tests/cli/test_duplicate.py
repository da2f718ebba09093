import pytest
from program import keima, keima_json

NETS = [5, 4, 3, 2, 2, 0, 0, 0, -1, -3]


def score(tmp_path, contents, status=0):
    (tmp_path / "event.csv").write_bytes(contents)
    if status:
        return keima("duplicate", tmp_path / "event.csv", status=status).stderr
    return keima_json("duplicate", tmp_path / "event.csv")


def test_the_worked_example(tmp_path):
    rows = [f"p{game},p{(game + 5) % 10},{net}" for game, net in enumerate(NETS)]
    event = score(tmp_path, "\n".join(["black,white,net", *rows]).encode())
    black = [9, 8, 7, 5.5, 5.5, 3, 3, 3, 1, 0]
    assert [game["black_matchpoints"] for game in event["results"]] == black
    assert [game["white_matchpoints"] for game in event["results"]] == [9 - each for each in black]
    # It had Black for a net score of 2, and White for one of -1.
    assert {each["name"]: each["matchpoints"] for each in event["players"]}["p3"] == 13.5
    assert event["games"] == 10


@pytest.mark.parametrize(
    "contents",
    [
        '\ufeffBlack,White,Net\r\n"Ng, Zoë",Bo,2.5\r\nBo,"Ng, Zoë",-1\r\n,,\r\n'.encode(),
        "sep=;\nClub night;;\n\nwhite;black;net score\nBo;Ng, Zoë;2,5\nNg, Zoë; bo ;(1)".encode(
            "cp1252"
        ),
        "table\tblack\twhite\tnet\n1\tNg, Zoë\tBo\tB+2.5\n2\tBo\tNg,\xa0Zoë\t\u22121\n".encode(
            "utf-16"
        ),
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, contents):
    players = score(tmp_path, contents)["players"]
    assert [(each["name"], each["matchpoints"], each["lead"]) for each in players] == [
        ("Ng, Zoë", 2, 1.75),
        ("Bo", 0, -1.75),
    ]


def test_results_are_compared_only_within_a_board(tmp_path):
    event = score(tmp_path, b"board,black,white,net\n1,a,b,1\n1,b,a,0\n2,a,b,20\n2,b,a,30\n")
    assert [game["black_matchpoints"] for game in event["results"]] == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"a,b,1\n", "no line names the columns"),
        (b"black,white,net\na,b,1\nb,a,B+\n", "event.csv: line 3: net must be"),
        (b'black,white,net,note\na,b,1,"late\nb,a,2,\n', "line 2: a quote is never closed"),
        (b"black,white,net\na,,1\n", "line 2: the white player is missing"),
        (b"black,white,net\na,b,2,5\n", "line 2: it has more cells"),
        (b"black,white,net\na,A,2\n", "line 2: a has both colours"),
    ],
)
def test_a_fault_names_its_line(tmp_path, contents, cause):
    assert cause in score(tmp_path, contents, status=1)


def test_a_resignation_is_the_worst_result_and_no_part_of_a_mean(tmp_path):
    header = b"Board,Black rank,Black player,White player,Net\n"
    event = score(tmp_path, header + b"1,2k,a,b,W+R\n01,3k,b,c,-40\n1.0,1d,c,a,-30\n")
    assert [game["black_matchpoints"] for game in event["results"]] == [0, 1, 2]
    assert {each["name"]: each["lead"] for each in event["players"]} == {"a": -5, "b": -5, "c": 5}
