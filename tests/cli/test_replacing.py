"""Commands that write records or networks replace only their own."""

import pytest
from program import keima, snapshot
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from lib.gtp_process import GtpError

GAME = "(;SZ[5]KM[7]PB[ann];B[cc];W[bb])"
COPIERS = {"sgf": ["sgf"], "review": ["review", "--visits=2", "--threads=1", "--device=cpu"]}
each_copier = pytest.mark.parametrize("command", COPIERS.values(), ids=COPIERS)


def assert_kept_until_forced(command, path):
    before = path.read_bytes()
    error = keima(*command, status=1).stderr
    assert str(path) in error and "--force" in error
    assert path.read_bytes() == before
    keima(*command, "--force")
    assert path.read_bytes() != before
    keima(*command)


def annotate(path):
    path.write_text(path.read_text().replace("\n;", "\n;TR[aa]", 1))


@each_copier
def test_a_copy_replaces_only_an_untouched_copy_of_its_game(tmp_path, command):
    game, copy = tmp_path / "game.sgf", tmp_path / "out/game.sgf"
    command = [*command, game, "--out", copy.parent]
    game.write_text(GAME)
    copy.parent.mkdir()
    copy.write_text(GAME)
    assert_kept_until_forced(command, copy)
    annotate(copy)
    assert_kept_until_forced(command, copy)

    game.write_text(GAME.replace(")", "C[mine];B[dd])"))
    keima(*command)
    assert "mine" in copy.read_text()
    for other in [
        GAME.replace("W[bb]", "W[dd]"),
        GAME.replace("W[bb]", "W[dd]").replace("ann", "bo"),
    ]:
        game.write_text(other)
        assert_kept_until_forced(command, copy)


def test_a_clean_copy_does_not_replace_a_review(tmp_path):
    (tmp_path / "game.sgf").write_text(GAME)
    paths = [tmp_path / "game.sgf", "--out", tmp_path / "out"]
    keima(*COPIERS["review"], *paths)
    assert_kept_until_forced(["sgf", *paths], tmp_path / "out/game.sgf")


def test_a_clean_copy_by_an_older_version_is_replaced(tmp_path):
    (tmp_path / "a.sgf").write_text("(;SZ[5];B[cc])")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.sgf").write_text("(;FF[4]GM[1]CA[UTF-8]AP[Keima:0.1.0]SZ[5]\n;B[cc])\n")
    keima("sgf", tmp_path / "a.sgf", "--out", tmp_path / "out")
    assert "Keima:0.1.0" not in (tmp_path / "out/a.sgf").read_text()


@each_copier
@pytest.mark.parametrize(("name", "out"), [("game.sgf", "copies"), ("game.sgfs", ".")])
def test_copies_within_the_folder_are_not_read_again(tmp_path, command, name, out):
    (tmp_path / name).write_text(GAME)
    command = [*command, tmp_path, "--out", tmp_path / out]
    output, files = keima(*command).stdout, snapshot(tmp_path)
    assert set(files) == {tmp_path / name, tmp_path / out / "game.sgf"}
    assert (keima(*command).stdout, snapshot(tmp_path)) == (output, files)


def test_an_annotated_export_is_kept_and_the_others_are_written(run, tmp_path):
    command = ["games", run, "--sgf", tmp_path / "sgf"]
    keima(*command)
    annotated, *others = sorted((tmp_path / "sgf").iterdir())
    annotate(annotated)
    for path in others:
        path.unlink()
    keima(*command, status=1)
    assert others and all(path.exists() for path in others)
    assert_kept_until_forced(command, annotated)


def test_a_new_network_replaces_only_an_untrained_one(tmp_path):
    path = tmp_path / "net.safetensors"
    command = ["net", "new", "--blocks=1", "--channels=8", "--out", path]
    path.write_text("my notes")
    assert_kept_until_forced(command, path)

    tensors = load_file(path)
    with safe_open(path, "np") as file:
        metadata = {key: value for key, value in file.metadata().items() if key != "checksum"}
    tensors["block1.a.conv.weight"] *= 2
    save_file(tensors, path, metadata)
    keima("net", "info", path)
    assert_kept_until_forced(command, path)


def test_printsgf_replaces_only_an_empty_file_or_its_own(gtp, tmp_path):
    path = tmp_path / "game.sgf"
    path.touch()
    gtp().ask("play b D4", f"printsgf {path}", "clear_board", "play b C3", f"printsgf {path}")
    engine = gtp()
    engine.ask("play b E5", f"printsgf {path}")
    assert "B[ee]" in path.read_text()
    annotate(path)
    with pytest.raises(GtpError, match="--force"):
        engine.ask(f"printsgf {path}")
    assert "TR[aa]" in path.read_text()
    gtp("--force").ask("play b A1", f"printsgf {path}")
    assert "B[ai]" in path.read_text() and "TR[aa]" not in path.read_text()


def test_a_saved_game_that_is_annotated_meanwhile_goes_on_in_another_file(gtp, tmp_path):
    engine = gtp("--visits=2", "--save", tmp_path)
    engine.ask("genmove b", "genmove w", "name")
    [path] = tmp_path.iterdir()
    annotate(path)
    annotated = path.read_text()
    engine.ask("genmove b", "name")
    [other] = set(tmp_path.iterdir()) - {path}
    assert path.read_text() == annotated and other.read_text().count("\n;") == 3
