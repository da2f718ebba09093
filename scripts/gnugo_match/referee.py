"""The rules: positional superko, no suicide, and an area count with every stone alive."""

from sgfmill import boards

Point = tuple[int, int]  # row and column, from the lower left
Move = Point | None  # None is a pass


class IllegalMoveError(Exception):
    pass


class Referee:
    """One game, in which Black ("b") and White ("w") alternate until both pass."""

    def __init__(self, size: int, komi: float) -> None:
        self.size = size
        self.komi = komi
        self.moves: list[Move] = []
        self._board = boards.Board(size)
        self._seen = {frozenset(self._board.list_occupied_points())}

    @property
    def to_move(self) -> str:
        return "bw"[len(self.moves) % 2]

    @property
    def finished(self) -> bool:
        return self.moves[-2:] == [None, None]

    def play(self, move: Move) -> None:
        if move is not None:
            if self._board.get(*move) is not None:
                raise IllegalMoveError("the point is occupied")
            board = self._board.copy()
            board.play(*move, self.to_move)
            if board.get(*move) is None:
                raise IllegalMoveError("it is suicide")
            stones = frozenset(board.list_occupied_points())
            if stones in self._seen:
                raise IllegalMoveError("it repeats a position")
            self._seen.add(stones)
            self._board = board
        self.moves.append(move)

    def score(self) -> float:
        """Black's area minus White's and the komi."""
        return float(self._board.area_score() - self.komi)
