import json

from program import ROOT
from server import Server
from sgfmill import common, sgf_moves

# Black walls off columns A to E and White the rest, and then White drops a stone behind the wall.
WALLS = " ".join(f"E{row} F{row}" for row in range(1, 10)) + " C5 A1"


def test_a_game_against_the_engine_goes_to_a_count_that_sgfmill_confirms(visit, server):
    board = visit(server)
    # White passes throughout, so Black soon has nothing left to gain.
    board.new_game(size=9, human="B", level=5, rules="chinese", komi=7.5)
    board.click("E5")
    assert len(board.stones()) == 2
    for _ in range(100):
        if "By this count" in board.text("play-status"):
            break
        board.click("pass")
    board.press("Accept")
    board.settle()
    dead = board.page.locator("[data-stone]:has(.faint)")
    dead = dead.evaluate_all("all => all.map(stone => stone.dataset.stone.slice(2))")

    game = board.save()
    final, moves = sgf_moves.get_setup_and_moves(game)
    for colour, point in moves:
        if point:
            final.play(*point, colour)
    final.apply_setup([], [], [common.move_from_vertex(vertex, 9) for vertex in dead])
    margin = 7.5 - final.area_score()
    assert [point for _, point in moves[-2:]] == [None, None]
    assert game.root.get("RE") == f"W+{margin}"
    assert board.text("play-status") == f"White wins by {margin} points"


def test_two_people_correct_the_dead_stones_or_play_them_out(visit, server):
    board = visit(server)
    board.new_game(human="both", rules="japanese", komi=6.5)
    board.click(WALLS + " pass pass")
    # 35 points and a prisoner, against 27 and the komi.
    assert board.text("play-status") == "By this count: Black wins by 2.5 points"
    board.click("A1")
    assert "White wins" in board.text("play-status")
    board.page.reload()
    board.wait_for_text("play-status", "White wins")

    board.press("Play it out")
    board.settle()
    board.click("A2 pass B1 pass pass")
    assert board.page.locator("[data-stone='W A1'] .faint").count() == 1
    assert board.text("play-status") == "By this count: Black wins by 2.5 points"


def test_an_illegal_move_says_why_and_a_reload_keeps_the_game(visit, server):
    board = visit(server)
    board.new_game(human="both")
    board.click("B1 C1 A2 B2 J9 D2 J8 C3 C2")
    assert "is suicide" in board.text("message")
    board.click("B3 J1 B3")
    assert "B3 is occupied" in board.text("message")

    board.new_game(human="both")
    board.click("B1 C1 A2 B2 B3 D2 J8 C3 C2 B2")
    assert "B2 retakes a ko" in board.text("message")
    stones = board.stones()
    assert "W B2" not in stones
    assert board.page.locator("#play-board .ko").count() == 1
    assert "1 capture" in board.text("play-players")

    board.page.reload()
    board.wait_for_text("play-status", "White to play")
    assert board.stones() == stones
    board.press("Undo")
    assert board.stones() == stones - {"B C2"} | {"W B2"}
    board.press("Resign")
    board.wait_for_text("play-status", "White wins by resignation")


def test_the_engine_opens_a_handicap_game_and_a_clock_runs_out(visit, server):
    board = visit(server)
    board.new_game(size=13, human="B", level=1, handicap=3, clock="absolute", minutes=0.05)
    assert {"B D4", "B K10", "B D10"} < board.stones()
    board.wait_for_text("play-status", "on time")
    root = board.save().root
    assert (root.get("HA"), root.get("KM"), root.get("TM")) == (3, 0.5, 3)


def test_the_first_capture_ends_atari_go(visit, server):
    board = visit(server)
    board.new_game(human="both", rules="atari-go")
    board.click("A2 A1 B1 E5")
    assert board.text("play-status") == "Black wins by the first capture"
    assert board.stones() == {"B A2", "B B1"}


def test_clicks_are_answered_while_the_engine_thinks_and_it_stops_with_the_page(visit):
    with Server("--seconds=100000", "--threads=1") as endless:
        board = visit(endless)
        board.new_game(size=19, level=10)
        board.page.mouse.click(*board.where("D4"))
        endless.wait_for_searches(1)
        board.page.mouse.click(*board.where("Q16"))
        assert board.text("message") == "It is Keima's turn."
        board.press("Undo")
        assert board.stones() == set()
        endless.wait_for_searches(0)

        board.page.mouse.click(*board.where("D4"))
        endless.wait_for_searches(1)
        board.page.close()
        endless.wait_for_searches(0)


def test_playing_out_gives_no_points_for_neutral_ones(visit, server):
    board = visit(server)
    board.new_game(human="both", rules="japanese", komi=0.5)
    board.click(" ".join(f"D{row} F{row}" for row in range(1, 10)) + " pass pass")
    board.press("Play it out")
    board.settle()
    board.click(" ".join(f"E{row}" for row in range(1, 10)) + " pass pass")
    assert board.text("play-status") == "By this count: White wins by 0.5 points"
    assert len(board.stones()) == 18


def test_the_keyboard_plays_after_a_button_and_tabs_share_one_game(visit, server):
    first = visit(server)
    first.new_game(human="both")
    first.keys("ArrowLeft", "Enter")
    assert first.stones() == {"B D5"}

    second = visit(server)
    second.click("G3")
    second.page.close()
    first.wait_for_text("play-terms", "2 moves")
    first.page.reload()
    first.wait_for_text("play-terms", "2 moves")


def test_an_undo_that_the_server_does_not_answer_loses_no_move(visit, server):
    board = visit(server)
    board.new_game(human="both")
    board.click("C3 G7")
    board.page.route("**/api/*", lambda route: route.abort())
    board.press("Undo")
    board.wait_for_text("play-hint", "does not answer")
    board.page.unroute("**/api/*")
    board.press("Try again")
    assert board.stones() == {"B C3", "W G7"}


def test_a_game_with_continuous_coupons_goes_through_an_auction(visit, server):
    board = visit(server)
    board.new_game(human="both", coupons="continuous", top=4)
    for _ in range(4):
        board.press("Take the coupon: 4")
        board.settle()
    board.click("E5")
    assert "must now bid" in board.text("message")
    for amount in ("2.5", "1"):
        board.page.locator("#play-coupons input").fill(amount)
        board.press("Bid")
        board.settle()
    assert board.text("play-status") == "Black to play"
    assert "10 in coupons" in board.text("play-players")
    assert "9.25 in coupons" in board.text("play-players")
    game = board.save()
    assert game.root.get_raw("CU") == b"4,continuous"
    assert game.get_main_sequence()[5].get_raw("CM") == b"bid:5/2"


def test_what_a_browser_stored_with_0_15_opens(visit, server):
    stored = json.loads((ROOT / "tests/fixtures/local-storage-0.15.json").read_bytes())
    visit(server, "watch").page.evaluate("all => { Object.assign(localStorage, all); }", stored)

    # The last move took a ko, so White may not take back.
    game = visit(server)
    stones = {"B B1", "B A2", "B B3", "B J8", "B C2", "W C1", "W D2", "W C3"}
    assert game.stones() == stones
    game.click("B2")
    assert game.stones() == stones
    game.click("E5")
    saved = game.save()
    assert (saved.get_komi(), saved.root.get("RU"), saved.root.get("TM")) == (
        5.5,
        "Japanese",
        36000,
    )
    assert saved.get_last_node().get_move() == ("w", (4, 4))

    review = visit(server, "review")
    assert review.stones() == {"B A9", "B E5", "W G3", "B D7"}
    assert review.page.locator("#comment").input_value() == "mine ] \\"
    saved = review.save()
    assert saved.get_player_name("b") == "本因坊"
    assert saved.root[0][1].get_raw("XY") == b"kept"
