from program import ROOT, TINY, keima
from records import BLUNDER_MOVE, GAME_WITH_BLUNDER, THREE_REGIONS, diagram_record
from server import Server
from sgfmill import sgf_moves

HOSTILE = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'> 表ソ"
# In Shift_JIS the second bytes of 表 and ソ are backslashes.
RECORD = (
    f"(;GM[1]SZ[9]CA[Shift_JIS]KM[6.5]PB[本因坊<b>]PW[白];B[ee]C[{HOSTILE}]LB[aa:<i>]"
    "(;W[cc];B[gc])(;W[gg]C[別]XY[kept];B[cg]))"
).encode("shift_jis")


def test_a_record_is_shown_as_text_explored_and_saved_whole(visit, server):
    board = visit(server, "review")
    board.open_file(RECORD)
    assert "本因坊<b>" in board.text("review-players")
    board.keys("ArrowRight")
    assert board.page.locator("#comment").input_value() == HOSTILE
    assert board.page.locator("#review-board .label", has_text="<i>").count() == 1

    board.keys("ArrowRight", "ArrowDown", "End")
    assert board.stones() == {"B E5", "W G3", "B C3"}
    board.keys("ArrowLeft")
    board.click("D7 D6")
    board.page.locator("#comment").fill("mine ] \\")
    board.page.reload()
    board.wait_for_text("review-status", "4. White D6")
    assert board.page.evaluate("window.ran") is None
    assert board.page.locator("img, main script").count() == 0

    board.page.get_by_label("Graph").uncheck()
    game = board.save()
    first = game.root[0]
    assert (game.get_player_name("b"), first.get("C")) == ("本因坊<b>", HOSTILE)
    assert [node.get_move()[1] for node in game.get_main_sequence()[1:]] == [(4, 4), (6, 2), (6, 6)]
    assert (first[1].get("C"), first[1].get_raw("XY")) == ("別", b"kept")
    assert [node.get_move() for node in first[1]] == [("b", (2, 2)), ("b", (6, 3))]
    assert first[1][1][0].get("C") == "mine ] \\"


def test_text_is_pasted_a_file_is_dropped_and_a_bad_one_changes_nothing(visit, server):
    board = visit(server, "review")
    send = """([kind, text]) => {
      const data = new DataTransfer();
      if (kind === "paste") data.setData("text/plain", text);
      else data.items.add(new File([text], "dropped.sgf"));
      document.body.dispatchEvent(kind === "paste"
        ? new ClipboardEvent(kind, { clipboardData: data, bubbles: true })
        : new DragEvent(kind, { dataTransfer: data, bubbles: true }));
    }"""
    board.page.evaluate(send, ["paste", "(;SZ[9]CA[ISO-8859-1]PB[Zoë]AB[aa])"])
    board.wait_for_text("review-players", "Zoë")
    board.page.evaluate(send, ["drop", "(;SZ[13]PW[Dropped]AW[aa])"])
    board.wait_for_text("review-players", "Dropped")
    board.page.evaluate(send, ["drop", "(;SZ[9]\n;B[zz])"])
    board.wait_for_text("message", "line 2: B[zz] is not on the board")
    assert board.stones() == {"W A13"}


def test_the_records_of_servers_and_archives_are_opened(visit, server):
    board = visit(server, "review")
    offered = board.page.locator("#file").get_attribute("accept").split(",")
    folder = ROOT / "tests/fixtures/records"
    for name, moves in [("tygem.gib", 6), ("wbaduk.ngf", 5), ("pandanet.ugf", 5)]:
        assert (folder / name).suffix in offered
        board.open_file((folder / name).read_bytes())
        board.keys("End")
        assert board.text("review-status").startswith(f"{moves}. ")
    board.open_file((folder / "two-games.zip").read_bytes())
    assert board.page.locator("#games option").count() == 2


def test_stones_are_set_up_freely(visit, server):
    board = visit(server, "review")
    board.page.get_by_label("Add White").check()
    board.click("A2 B1 E5")
    board.page.get_by_label("Add Black").check()
    board.click("A1")
    assert "no liberty" in board.text("message")
    board.click("E5 G7")
    board.page.get_by_label("Erase").check()
    board.click("B1")
    board.press("Swap turn")
    board.wait_for_text("review-status", "White to play")
    game = board.save()
    stones = sgf_moves.get_setup_and_moves(game)[0].list_occupied_points()
    assert sorted(stones) == [("b", (4, 4)), ("b", (6, 6)), ("w", (1, 0))]
    assert game.root.get("PL") == "w"


def test_the_graph_leads_to_the_blunder_and_candidates_show_their_lines(visit, server):
    board = visit(server, "review")
    page = board.page
    board.open_file(GAME_WITH_BLUNDER.encode())
    page.locator("#mistakes button:first-child", has_text=f"{BLUNDER_MOVE}. ").wait_for()
    server.wait_for_searches(0)
    mark = page.evaluate("document.querySelector('#graph .mistake').getBoundingClientRect()")
    page.mouse.click(mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2)
    board.wait_for_text("review-status", f"{BLUNDER_MOVE}. ")
    assert "Better is" in board.text("verdict")

    saved = board.save().get_main_sequence()
    assert all(node.has_property("SBKV") for node in saved[1:])
    blunder = saved[BLUNDER_MOVE]
    assert blunder.has_property("BM")
    assert board.text("verdict").split(". ")[-1] in blunder.get("C")
    assert blunder.parent[1].get("C").startswith("Keima: A better line.")

    page.locator(".candidate").first.wait_for()
    server.wait_for_searches(0)
    page.mouse.move(*board.where(page.locator("#candidates td").first.inner_text()))
    page.locator(".line-move").nth(1).wait_for()
    page.get_by_label("Ownership").check()
    page.get_by_label("Policy").check()
    page.locator(".owned").first.wait_for(state="attached")
    page.locator(".policy").first.wait_for()


def test_a_run_is_watched_behind_a_token_and_its_generations_are_played(visit, tmp_path):
    train = ["train", "--run", tmp_path / "run", "--generations=1", "--seed=1", *TINY]
    keima(*train)
    with Server("--run", tmp_path / "run", "--threads=1", "--host=0.0.0.0") as server:
        board = visit(server, "watch")
        generation = board.page.frame_locator("#report").locator("#runs dd").first
        assert generation.inner_text() == "1"
        keima(*train)
        generation.filter(has_text="2").wait_for()

        board.page.locator("#replays button").first.click()
        board.wait_for_text("review-players", "Keima")
        board.page.get_by_role("link", name="Play").click()
        board.new_game(size=5, human="W", network=2, level=6)
        assert len(board.stones()) == 1
        assert "gen 2" in board.text("play-players")


def test_a_record_is_usable_up_to_a_move_that_cannot_be_played(visit, server):
    board = visit(server, "review")
    board.open_file(b"(;SZ[9]KM[7];B[ee];W[cc];B[gg];W[dd];B[ee];W[ff])")
    board.page.locator("#review-rules").focus()
    board.keys("End")
    assert board.text("message") == "Move 5 is illegal: E5 is occupied"
    assert board.text("review-status") == "4. White D6"
    assert board.save().root.has_property("RU") is False


def test_a_move_tried_after_the_end_of_a_game_is_a_variation(visit, server):
    board = visit(server, "review")
    board.open_file(b"(;SZ[9]KM[7]RE[B+R];B[ee])")
    board.keys("End")
    board.click("G7")
    board.page.get_by_label("Graph").uncheck()
    game = board.save()
    assert [node.get_move()[0] for node in game.get_main_sequence()] == [None, "b", None]
    assert game.root[0][1].get_move() == ("w", (6, 6))


def test_an_endgame_shows_its_values_its_thermograph_and_the_temperature(visit, server):
    board = visit(server, "review")
    board.open_file(diagram_record(THREE_REGIONS, "W", moves=";W[fe];B[ce]").encode())
    board.page.get_by_label("Values").check()
    board.wait_for_text("values-card", "Mean -13/4, temperature 3. Best is F5.")
    assert {"3", "5/4", "1"} <= set(board.page.locator(".value").all_text_contents())
    board.page.mouse.move(*board.where("C5"))
    board.wait_for_text("values-card", "Temperature 5/4")
    assert board.page.locator("#values-card .wall").count() == 2
    board.page.get_by_label("Temperature").check()
    board.wait_for_text("graph", "Temperature, to 2")


def test_values_that_rest_on_a_mark_that_can_be_forced_say_so(visit, server):
    board = visit(server, "review")
    board.open_file(
        b"(;SZ[9]RU[Japanese]KM[6.5]PL[B]TR[dd]AB[da][db][cc][dc][cd][ce][cf][df][dg][dh][di]"
        b"AW[ea][eb][ec][fc][dd][fd][ee][fe][ef][eg][eh][ei])"
    )
    board.page.get_by_label("Values").check()
    board.wait_for_text("values-card", "not exact, as marked stones can be forced: D6")
