"""Games and positions for the tests of reviews and endgames."""

from sgfmill import common, sgf


def record_of(vertices, size=9, komi=7):
    game = sgf.Sgf_game(size)
    game.root.set("KM", komi)
    for number, vertex in enumerate(vertices):
        point = common.move_from_vertex(vertex, size)
        game.extend_main_sequence().set_move("bw"[number % 2], point)
    return game


# Sound play, but that Black goes to the corner in the middle of a fight.
MOVES = "E5 E3 C4 E7 F7 F8 G7 G4 F3 E6 F5 F6 A1 G5 F4 G3 F2 C6 G8 E8 G6 H6 H7 H5"
BLUNDER_MOVE = 13
GAME_WITH_BLUNDER = record_of(MOVES.split()).serialise().decode()


def diagram_record(rows, to_move, extra="", moves=""):
    """X is Black and O is White, from the top row down."""

    def points(mark):
        cells = [(x, y) for y, row in enumerate(rows) for x, each in enumerate(row) if each == mark]
        return "".join(f"[{chr(97 + x)}{chr(97 + y)}]" for x, y in cells)

    size = f"{len(rows[0])}:{len(rows)}" if len(rows) != len(rows[0]) else len(rows)
    return f"(;SZ[{size}]KM[0]AB{points('X')}AW{points('O')}PL[{to_move}]{extra}{moves})"


# Both walls have two eyes. F5 is worth 3, C5 5/4, and J5 1.
THREE_REGIONS = [
    "X.X.XXXXX",
    "XXXXXXXXX",
    "XXXXXXXXX",
    "XX.XXXXXO",
    "OX..O.OO.",
    "OOXOOX.O.",
    "OOOOO.XOO",
    "OOOOOOOOO",
    "OOO.O.OOO",
]
