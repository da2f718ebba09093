"""The servers' formats and zip archives, through each command that reads records."""

import json
import shutil
import struct
import zipfile

import pytest
from program import ROOT, TINY, for_fixed_set, keima, keima_json, metrics, sgf_games

from lib.gtp_process import GtpError

RECORDS = ROOT / "tests/fixtures/records"
SERVER_FILES = ["tygem.gib", "wbaduk.ngf", "pandanet.ugf"]


def games(*arguments, status=0):
    output = keima("sgf", *arguments, "--json", status=status).stdout
    return [json.loads(line) for line in output.splitlines()]


def archive(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as packed:
        for name, contents in members.items():
            packed.writestr(name, contents)
    return path


@pytest.mark.parametrize(
    ("name", "komi", "moves", "black", "white", "result"),
    [
        ("tygem.gib", 0.5, 6, "C8 D16 D4 K4 O3 Q16", "C10 Q4 R6", "W+R"),
        ("wbaduk.ngf", 6.5, 5, "P3 Q16 R4", "D17 D4", "B+R"),
        ("pandanet.ugf", 6.5, 5, "P3 Q16 R4", "D17 D4", "B+R"),
    ],
)
def test_a_servers_record_and_its_copy_give_the_game(
    tmp_path, name, komi, moves, black, white, result
):
    [game] = games(RECORDS / name, "--out", tmp_path)
    assert (game["komi"], game["moves"], game["warnings"]) == (komi, moves, [])
    assert (game["black"], game["white"]) == (black.split(), white.split())
    assert game["players"] == {"black": "ann", "white": "bo"}
    [(copy_name, copy)] = sgf_games(tmp_path).items()
    assert copy_name == name[:-3] + "sgf"
    assert (copy.get_komi(), copy.root.get("RE")) == (komi, result)
    assert len(copy.get_main_sequence()) == moves + 1
    assert games(tmp_path)[0] | {"file": ""} == game | {"file": ""}


@pytest.mark.parametrize("name", [*SERVER_FILES, "A1B2.sgfs"])
def test_other_line_ends_and_encodings_give_the_same_copy(tmp_path, name):
    text = (RECORDS / name).read_text()
    # The detector needs more text than a usual name has.
    names = {
        "euc-kr": "흑이 두터운 바둑입니다 신진서",
        "gbk": "黑棋这一手很严厉的马晓春",
        "sjis": "ソフトの予想は表のゾーン井山裕太",
    }
    for legacy, player in names.items():
        named = text.replace("ann", player).replace("PB[n1]", f"PB[{player}]")
        named = named.replace("Lang=SJIS", f"Lang={legacy}")
        folder = tmp_path / legacy
        folder.mkdir()
        for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", legacy]:
            for i, end in enumerate(["\n", "\r\n", "\r", "\r\r\n"]):
                variant = named.replace("\n", end).encode(encoding)
                (folder / f"{encoding}-{i}-{name}").write_bytes(variant)
        read = games(folder, "--out", folder / "out")
        assert {game["players"]["black"] for game in read} == {player}
        copies = [path.read_bytes() for path in (folder / "out").iterdir()]
        assert len(copies) == 20 and len(set(copies)) == 1


def test_the_format_is_told_by_the_contents(tmp_path):
    for name in [*SERVER_FILES, "two-games.zip"]:
        shutil.copy(RECORDS / name, tmp_path / "download")
        read = [game["black"] for game in games(tmp_path / "download")]
        assert read == [game["black"] for game in games(RECORDS / name)]


def test_a_folder_gives_every_format_and_each_gets_its_own_copy(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for name in [*SERVER_FILES, "two-games.zip", "A1B2.sgfs"]:
        shutil.copy(RECORDS / name, folder)
    shutil.copy(RECORDS / "pandanet.ugf", folder / "pandanet.UGI")
    (folder / "tygem.sgf").write_text("(;B[aa])")
    archive(folder / "photos.zip", {"a.jpg": "no game"})
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/c.sgf").write_text("(;B[cc])")
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    read = games(folder, "--out", tmp_path / "out")
    assert len(read) == 10
    assert [game["member"] for game in read if "member" in game] == ["a.sgf", "b.sgf"]
    copies = {str(path.relative_to(tmp_path / "out")) for path in tmp_path.glob("out/**/*.sgf")}
    assert copies == {
        *["A1B2.sgf", "pandanet.sgf", "pandanet.ugf.sgf", "tygem.sgf", "tygem.gib.sgf"],
        *["wbaduk.sgf", "linked/c.sgf", "two-games/a.sgf", "two-games/b.sgf"],
    }


def test_a_bad_member_is_named_and_the_rest_are_copied_within_the_folder(tmp_path):
    members = {
        "bad.sgf": "(;B[zz])",
        "inner.zip": (RECORDS / "two-games.zip").read_bytes(),
        "README.txt": "hello",
        "__MACOSX/._a.gib": "\0\5",
        "../../up.gib": (RECORDS / "tygem.gib").read_bytes(),
        "2024\\대국.sgf": "(;B[aa])",
    }
    path = archive(tmp_path / "all.zip", members)
    bad, inner, *good = games(path, "--out", tmp_path / "deep/out", status=1)
    assert "all.zip: bad.sgf: line 1: B[zz]" in bad["error"]
    assert "all.zip: inner.zip: an archive within" in inner["error"]
    assert [game["moves"] for game in good] == [6, 1]
    copies = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.sgf")}
    assert copies == {"deep/out/all/up.sgf", "deep/out/all/2024/대국.sgf"}


def test_an_archive_that_is_damaged_or_past_a_limit_is_refused(tmp_path):
    def refusal(data):
        (tmp_path / "bad.zip").write_bytes(data)
        return games(tmp_path / "bad.zip", status=1)[0]["error"]

    def stating(size, members=1):
        """The directory gives this unpacked size for each member."""
        contents = {f"{i}.sgf": "(;B[aa])" * 9 for i in range(members)}
        first, *entries = archive(tmp_path / "a.zip", contents).read_bytes().split(b"PK\1\2")
        entries = [entry[:20] + struct.pack("<I", size) + entry[24:] for entry in entries]
        return b"PK\1\2".join([first, *entries])

    assert "0.sgf unpacks to more than the limit of 64 MB" in refusal(stating(65 << 20))
    assert "more than the limit of 256 MB" in refusal(stating(60 << 20, members=5))
    assert "0.sgf: cannot unpack it" in refusal(stating(8))
    assert "bad.zip: cannot unpack it" in refusal(stating(72)[:-10])
    assert "no other game record" in refusal(archive(tmp_path / "a.zip", {}).read_bytes())
    many = archive(tmp_path / "a.zip", dict.fromkeys(map(str, range(100_001)), ""), method=0)
    assert "100000 members" in refusal(many.read_bytes())


def test_a_fox_record_under_its_other_name_has_its_komi():
    assert games(RECORDS / "fox-yuanyu.sgf")[0]["komi"] == 6.5


def test_a_handicap_with_no_stones_gets_them_in_the_game_and_its_copy(tmp_path):
    [game] = games(RECORDS / "ha-no-stones.sgf", "--out", tmp_path)
    assert game["black"] == ["D16", "D4", "O17", "Q16", "Q4", "R17"]
    assert "fixed points" in game["warnings"][0]
    stones = sgf_games(tmp_path)["ha-no-stones.sgf"].root.get("AB")
    assert stones == {(3, 3), (3, 15), (15, 3), (15, 15)}


def test_button_go_is_read_and_written(gtp, tmp_path):
    [game] = games(RECORDS / "button.sgf", "--out", tmp_path)
    assert "button1" in game["rules"] and game["warnings"] == []
    assert games(tmp_path)[0]["rules"] == game["rules"]
    engine = gtp("--rules=japanese")
    engine.ask(f"loadsgf {RECORDS / 'button.sgf'}", f"printsgf {tmp_path / 'saved.sgf'}")
    engine.ask("kata-set-rules japanese", f"loadsgf {tmp_path / 'saved.sgf'}")
    rules = json.loads(engine.ask("kata-get-rules"))
    assert (rules["scoring"], rules["hasButton"]) == ("AREA", True)


def test_unknown_rules_do_not_leave_those_of_the_record_before(gtp, tmp_path):
    (tmp_path / "known.sgf").write_text("(;SZ[9]RU[Japanese])")
    (tmp_path / "unknown.sgf").write_text("(;SZ[9]RU[house])")
    engine = gtp()
    own = engine.ask("kata-set-rules aga", "kata-get-rules")
    assert engine.ask(f"loadsgf {tmp_path / 'known.sgf'}", "kata-get-rules") != own
    assert engine.ask(f"loadsgf {tmp_path / 'unknown.sgf'}", "kata-get-rules") == own


def test_loadsgf_reads_them_and_says_what_it_could_not_use(gtp):
    commands = f"loadsgf {RECORDS / 'two-games.zip'}\nloadsgf {RECORDS / 'tygem.gib'} 999\n"
    done = keima("gtp", "--device=cpu", stdin=commands + "get_komi\n")
    assert done.stdout.split()[2:] == ["=", "white", "=", "0.5"]
    assert "it holds 2 games, and the first is loaded" in done.stderr
    assert "it has 6 moves, so its last position is loaded" in done.stderr
    with pytest.raises(GtpError, match="negative"):
        gtp().ask(f"loadsgf {RECORDS / 'tygem.gib'} -3")


def test_a_match_takes_them_as_openings(tmp_path):
    (tmp_path / "book").mkdir()
    shutil.copy(RECORDS / "A1B2.sgfs", tmp_path / "book")
    players = ["--player=a=random", "--player=b=random", "--size=9", "--games=4"]
    keima_json("match", *players, "--openings", tmp_path / "book", "--out", tmp_path / "out")
    played = sgf_games(tmp_path / "out").values()
    assert {game.get_main_sequence()[1].get_raw("B") for game in played} == {b"ee", b"dd"}


def test_learn_takes_shards_and_records_but_no_export_and_no_rating_game(run, tmp_path):
    own = keima_json("games", run, "--sgf", run / "exported")["games"]
    (run / "ratings").mkdir(exist_ok=True)
    (run / "ratings/rated.sgf").write_text("(;SZ[5]RE[B+R];B[aa];W[ee];B[ae])")
    shutil.copy(RECORDS / "A1B2.sgfs", run)
    shutil.copy(RECORDS / "two-games.zip", run)  # The same two games.
    archive(run / "more.zip", {"bad.sgf": "(;B[zz])", "good.sgf": "(;SZ[5];B[ab];W[ee])"})
    keima(
        "learn", "--run", tmp_path / "new", "--games", run, "--generations=1", *for_fixed_set(TINY)
    )
    assert metrics(tmp_path / "new")[-1]["games"] == own + 3
