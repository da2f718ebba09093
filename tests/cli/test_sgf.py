import itertools
import json

import pytest
from program import ROOT, keima
from sgfmill import sgf, sgf_grammar

RECORDS = ROOT / "../shared/data/sgf"
needs_records = pytest.mark.skipif(not RECORDS.exists(), reason=f"{RECORDS} is absent")


def games(*arguments, status=0):
    output = keima("sgf", *arguments, "--json", status=status).stdout
    return [json.loads(line) for line in output.split("\n")[:-1]]


def trees(data, encoding=None):
    """Each game's nodes in order, as (children, properties), as sgfmill reads them."""
    result = []
    for coarse in sgf_grammar.parse_sgf_collection(data):
        pending = [sgf.Sgf_game.from_coarse_game_tree(coarse, encoding).get_root()]
        result.append([])
        while pending:
            node = pending.pop()
            pending.extend(node)
            properties = {
                name: [sgf_grammar.text_value(value) for value in node.get_raw_list(name)]
                for name in node.properties()
            }
            result[-1].append((len(node), properties))
    return result


def test_a_game_is_described(tmp_path):
    path = tmp_path / "a.sgf"
    path.write_text("(;SZ[5:3]KM[650]RU[Japanese]PB[Ann]RE[B+R];W[aa];B[ab];B[ba];W[ec];B[])")
    assert games(path) == [
        {
            "file": str(path),
            "size": [5, 3],
            "komi": 6.5,
            "rules": "japanese",
            "handicap": 0,
            "moves": 5,
            "black": ["A2", "B3"],
            "white": ["E1"],
            "captures": {"black": 1, "white": 0},
            "players": {"black": "Ann", "white": ""},
            "warnings": ["line 1: KM[650] is read as a komi of 6.5"],
        }
    ]
    done = keima("sgf", path)
    for part in ["5x3, japanese rules, komi 6.5, 5 moves", "Ann, 1 capture", " 3 . X . . . 3"]:
        assert part in done.stdout
    assert "a.sgf: line 1: KM[650]" in done.stderr


def test_other_games_and_files_go_on_after_an_error(tmp_path):
    (tmp_path / "a.sgf").write_text("(;B[aa]\n;W[aa])(;B[bb])\n(;C[")
    (tmp_path / "b.sgf").write_text("no game")
    with (tmp_path / "c.sgf").open("wb") as huge:
        huge.truncate(65 << 20)
    (tmp_path / "d.sgf").write_text("(;)")
    lines = games(tmp_path, tmp_path / "absent.sgf", "--out", tmp_path / "out", status=1)
    errors = ["a.sgf: line 2: move 2", "", "a.sgf: line 3", "no SGF game", "64 MB", "", "absent"]
    for line, error in zip(lines, errors, strict=True):
        assert error in line["error"] if error else line["size"] == [19, 19]
    assert (lines[5]["komi"], lines[5]["rules"]) == (None, None)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["d.sgf"]


def test_a_copy_replaces_no_input_and_no_other_copy(tmp_path):
    paths = [tmp_path / folder / "a.sgf" for folder in ["mes parties d'été", "other"]]
    for path, text in zip(paths, ["(;B[aa])", "(;B[bb])"], strict=True):
        path.parent.mkdir()
        path.write_text(text)
    (tmp_path / "link").symlink_to(paths[1].parent)
    assert "files to read" in keima("sgf", *paths, "--out", tmp_path / "link", status=1).stderr
    assert paths[1].read_text() == "(;B[bb])"
    assert "already the copy" in keima("sgf", *paths, "--out", tmp_path / "out", status=1).stderr
    assert "B[aa]" in (tmp_path / "out/a.sgf").read_text()


SAMPLES = [
    ("cp932", "井山裕太", "一力遼", "ソフトの予想は表のゾーン"),
    ("euc_jp", "藤沢秀行", "坂田栄男", "黒の大きな手です"),
    ("gbk", "聂卫平", "马晓春", "黑棋这一手很严厉"),
    ("big5", "許皓鋐", "林君諺", "這手棋的功用是蓋住白棋"),
    ("euc_kr", "신진서", "변상일", "흑이 두터운 바둑입니다"),
    ("cp1252", "Jürgen Weiß", "Noël André", "Très bien joué, ça va"),
    ("utf-8", "柯洁", "신진서", "Très bien"),
    ("utf-16-le", "柯洁", "신진서", "Très bien"),
    ("utf-16-be", "柯洁", "신진서", "Très bien"),
]


@pytest.mark.parametrize(("encoding", "black", "white", "comment"), SAMPLES)
def test_an_encoding_that_is_not_stated_is_found(tmp_path, encoding, black, white, comment):
    text = f"(;PB[{black}]PW[{white}]\r\n;B[pd]C[{comment}];W[dd])"
    (tmp_path / "a.sgf").write_bytes(text.encode(encoding))
    [game] = games(tmp_path / "a.sgf", "--out", tmp_path / "out")
    assert (game["players"], game["moves"]) == ({"black": black, "white": white}, 2)
    assert "no encoding is stated" in game["warnings"][0]
    copy = sgf.Sgf_game.from_bytes((tmp_path / "out/a.sgf").read_bytes())
    assert (copy.get_charset(), copy.get_root()[0].get("C")) == ("UTF-8", comment)


@pytest.mark.parametrize(
    ("encoding", "black", "white"),
    [
        ("Shift_JIS", "趙治勲", "依田紀基"),
        ("GBK", "党毅飞", "连笑"),
        ("Big5", "王元均", "黑嘉嘉"),
        ("EUC-KR", "최정", "김은지"),
    ],
)
def test_two_names_alone_need_a_stated_encoding(tmp_path, encoding, black, white):
    for name, stated in [("a.sgf", f"CA[{encoding}]"), ("b.sgf", "")]:
        text = f"(;{stated}PB[{black}]PW[{white}];B[pd];W[dd])"
        (tmp_path / name).write_bytes(text.encode(encoding))
    stated, guessed = games(tmp_path)
    assert (stated["players"], stated["warnings"]) == ({"black": black, "white": white}, [])
    assert guessed["moves"] == 2 and "no encoding is stated" in guessed["warnings"][0]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp932", ["ソ", "ゾン", "十", "井山能", "ゾ", "山表"]),
        ("big5", ["陳功", "許", "蓋", "周俊勳", "也"]),
        ("gbk", ["古力", "錦", "朶", "淽"]),
        ("cp1252", ["José", "Åsa", "Weiß", "André Noé"]),
    ],
)
def test_a_wrong_guess_of_the_encoding_loses_no_move(tmp_path, encoding, names):
    """These names end in a byte that looks like a backslash or a bracket, or could hide one."""
    for number, (black, white) in enumerate(itertools.product(["a", *names], names)):
        text = f"(;PB[{black}]SZ[9]PW[{white}];B[cc]C[{black}];W[dd]C[{white}];B[ee])"
        (tmp_path / f"{number}.sgf").write_bytes(text.encode(encoding))
    found = games(tmp_path)
    assert [(game["size"], game["moves"]) for game in found] == [([9, 9], 3)] * (number + 1)


def test_a_copy_keeps_variations_comments_and_unknown_properties(tmp_path):
    original = (
        "(;FF[4]GM[1]CA[UTF-8]AP[x:1]SZ[9]KM[7]OWN[a][b]AB[aa:bb]C[two\nlines \\] \\\\ 碁]"
        "(;W[cc]LB[dd:a:b](;B[dd]TR[aa][cc];AE[aa])(;B[]C[(;)]))(;W[ee]N[other]))"
    ).encode() * 2
    (tmp_path / "a.sgf").write_bytes(original)
    keima("sgf", tmp_path / "a.sgf", "--out", tmp_path / "out")
    before, after = trees(original), trees((tmp_path / "out/a.sgf").read_bytes())
    for tree in before + after:
        del tree[0][1]["AP"]
    assert after == before


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """The expected lines, the folder of clean copies, and what was printed."""
    lines = (RECORDS / "expected.jsonl").read_text().split("\n")[:-1]
    copies = tmp_path_factory.mktemp("copies")
    return [json.loads(line) for line in lines], copies, games(RECORDS, "--out", copies)


@needs_records
def test_public_records_and_their_copies_give_the_expected_lines(public):
    expected, copies, printed = public
    assert len(expected) > 400
    for folder, lines in [(RECORDS, printed), (copies, games(copies))]:
        first_games = {line["file"]: line for line in reversed(lines)}
        for line in expected:
            game = first_games[str(folder / line["file"])]
            keys = line.keys() - {"file", "origin"}
            assert {k: game[k] for k in keys} == {k: line[k] for k in keys}, line["file"]


@needs_records
def test_sgfmill_finds_nothing_lost_in_copies_of_public_records(public):
    expected, copies, _ = public
    respelled = {"FF", "GM", "CA", "AP", "SZ", "KM", "HA", "PL"}

    def content(tree):
        """Without regard to split nodes, joined comments, or a value that comes twice."""
        values = {}
        for _, properties in tree:
            for name in properties.keys() - respelled:
                given = [b"\n".join(properties[name])] if name == "C" else properties[name]
                for value in dict.fromkeys(given):
                    if value not in (b"", b"tt"):
                        values.setdefault(name, []).append(value)
        return sum(children == 0 for children, _ in tree), values

    compared = 0
    for line in expected:
        original, copy = ((folder / line["file"]).read_bytes() for folder in (RECORDS, copies))
        assert sgf.Sgf_game.from_bytes(copy.decode().encode()).get_size() == line["size"][0]
        if original.decode(errors="ignore").encode() == original:
            before, after = (list(map(content, trees(data, "UTF-8"))) for data in (original, copy))
            assert after == before, line["file"]
            compared += 1
    assert compared > 300
