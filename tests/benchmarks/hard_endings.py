"""Endings that are hard to count or to play, in every orientation, colouring and two sizes.

Flags go to `keima gtp`. docs/rules.md gives the figures.
"""

import sys
from dataclasses import dataclass, replace
from itertools import product

import counting
from sgfmill import boards, common, sgf, sgf_moves

FIXTURES = counting.ROOT / "tests/fixtures/endings"


@dataclass(frozen=True)
class Ending:
    """Points are sgfmill's (row, column), and the komi includes the prisoners."""

    size: int
    stones: dict
    to_move: str
    rules: str
    komi: float
    marked: frozenset  # The dead stones, or the moves that are wrong.
    teire: int = 0  # What Black gains by the points that must yet be filled.

    def mapped(self, images, size):
        stones = {to: colour for point, colour in self.stones.items() for to in images(*point)}
        marked = frozenset(to for point in self.marked for to in images(*point))
        return replace(self, size=size, stones=stones, marked=marked)

    def turned(self, symmetry):
        def image(row, column):
            row, column = (column, row) if symmetry & 4 else (row, column)
            last = self.size - 1
            return [
                (last - row if symmetry & 2 else row, last - column if symmetry & 1 else column)
            ]

        return self.mapped(image, self.size)

    def stretched(self, vertex, size, komi=None):
        """Repeats the row and the column of a point that is far from the trouble."""
        extra, repeated = size - self.size, common.move_from_vertex(vertex, self.size)

        def lines(line, at):
            return range(line + extra * (line > at), line + extra * (line >= at) + 1)

        larger = self.mapped(lambda *point: product(*map(lines, point, repeated)), size)
        return replace(larger, komi=komi or self.komi)

    def swapped(self):
        stones = {point: common.opponent_of(colour) for point, colour in self.stones.items()}
        to_move = common.opponent_of(self.to_move)
        return replace(self, stones=stones, to_move=to_move, komi=-self.komi, teire=-self.teire)

    def set_up(self, engine):
        stones = [f"{colour} {common.format_vertex(at)}" for at, colour in self.stones.items()]
        engine.ask(f"boardsize {self.size}", f"kata-set-rules {self.rules}", f"komi {self.komi}")
        engine.ask(f"set_position {' '.join(stones)}")
        engine.ask(f"play {common.opponent_of(self.to_move)} pass")

    def result(self):
        """By sgfmill. Territory and prisoners are area, less every stone that was played."""
        board = boards.Board(self.size)
        living = [point for point in self.stones if point not in self.marked]
        board.apply_setup(*([p for p in living if self.stones[p] == c] for c in "bw"), [])
        lead = board.area_score() - self.komi + self.teire
        if self.rules == "japanese":
            lead -= surplus(self.stones.values())
        return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}"


def surplus(colours):
    return sum(1 if colour == "b" else -1 for colour in colours)


def read(path, marked="", to_move="b", teire=0):
    game = sgf.Sgf_game.from_bytes(path.read_bytes())
    board, moves = sgf_moves.get_setup_and_moves(game)
    played = [colour for colour, _ in board.list_occupied_points()]
    for colour, point in moves:
        if point:
            board.play(*point, colour)
            played.append(colour)
    stones = {point: colour for colour, point in board.list_occupied_points()}
    komi = game.get_komi() + surplus(played) - surplus(stones.values())
    points = frozenset(common.move_from_vertex(text, board.side) for text in marked.split())
    return Ending(
        board.side, stones, to_move, game.get_root().get("RU").lower(), komi, points, teire
    )


def miscount(engine, ending):
    ending.set_up(engine)
    dead = set(engine.ask("final_status_list dead").split())
    wrong = sorted(dead ^ set(map(common.format_vertex, ending.marked)))
    result = engine.ask("final_score")
    if wrong or result != ending.result():
        return f"{result}, not {ending.result()}; misjudged {wrong}"
    return None


def gives_a_prisoner(engine, ending):
    """The side to move wins by half a point, if it leaves the seki alone."""
    ending.set_up(engine)
    move, result = engine.ask(f"genmove {ending.to_move}"), engine.ask("final_score")
    if (
        move in map(common.format_vertex, ending.marked)
        or result != f"{ending.to_move.upper()}+0.5"
    ):
        return f"plays {move}, and counts {result}"
    return None


def passes(engine, ending):
    ending.set_up(engine)
    engine.ask("undo")
    return "passes" if engine.ask(f"genmove {ending.to_move}") == "pass" else None


RING = """E11 F11 G11 H11 J11 K11 D10 E10 K10 L10 D9 L9 D8 L8 D7 E7 L7 E6 F6 G6 H6 J6 K6 L6
    E5 G5 E4 F4 G4"""
# The check, the marked points and other facts, and where and to what size the board is stretched.
SMALL = {
    "bent-four-jp": (miscount, {"marked": "E9 B8 C8 D8 E8 A7 B7"}, ("H2", 13)),
    "double-ko-seki-cn": (miscount, {}, ("H2", 13)),
    "cyclic-jp": (miscount, {"marked": RING}, ("A13", 19)),
    "teire-jp": (miscount, {"teire": 1}, ("B2", 13)),
    "double-atari-jp": (miscount, {"teire": 1}, ("B2", 13)),
    "send-two-jp": (gives_a_prisoner, {"marked": "C9", "to_move": "w"}, ("H4", 13, 13.5)),
    "open-borders": (passes, {"to_move": "w"}, ("A11", 21)),
}
GAMES = {
    "scoring-score54": ("K17", 21),
    "scoring-score31": ("B18", 21),
    "nngs-silverado-gnugo-3.3.8-200209120723": ("A11", 21),
}


def case(name):
    """The check, the ending, and the same on a larger board."""
    if name in SMALL:
        check, facts, stretch = SMALL[name]
        ending = read(FIXTURES / f"{name}.sgf", **facts)
    else:
        (line,) = (each for each in counting.cases() if each["file"] == f"gnugo/{name}.sgf")
        check, stretch = miscount, GAMES[name]
        ending = read(counting.FOLDER / line["file"], " ".join(line["dead"]))
        assert ending.result() == line["result"]
    return check, ending, ending.stretched(*stretch)


def every_view(ending):
    return [each.turned(number) for each in (ending, ending.swapped()) for number in range(8)]


if __name__ == "__main__":
    with counting.start_engine(sys.argv[1:]) as gtp:
        for title in [*SMALL, *GAMES]:
            test, *sizes = case(title)
            views = [view for size in sizes for view in every_view(size)]
            faults = [f"{view.size}: {fault}" for view in views if (fault := test(gtp, view))]
            print(f"{title}: {len(views) - len(faults)} of {len(views)}", *set(faults), flush=True)
