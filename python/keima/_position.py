from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from keima import _core
from keima._drawing import board_svg
from keima._errors import UsageError
from keima._types import Color, Floats, Size
from keima._wrapper import Wrapper

Move = str | SupportsIndex


class Position(Wrapper):
    """A board with its rules, komi and moves.

    A move is a GTP vertex such as "E5" or "pass", or its index in a policy. Arrays run row by row
    from the top left, and are copies that later moves leave alone.
    """

    def __init__(
        self,
        size: Size = 9,
        komi: float = 7,
        rules: str = "chinese",
        *,
        black: Iterable[str] = (),
        white: Iterable[str] = (),
        to_move: Color = "black",
    ) -> None:
        """`size` is a side, or (width, height). `black` and `white` are set-up stones."""
        width, height = size if isinstance(size, tuple | list) else (size, size)
        self._own = _core.Position(
            small(width),
            small(height),
            float(komi),
            rules,
            listed(black),
            listed(white),
            is_black(to_move),
        )

    @classmethod
    def _of(cls, own: _core.Position) -> Position:
        position = cls.__new__(cls)
        position._own = own
        return position

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)"""
        return self._own.size()

    @property
    def komi(self) -> float:
        return self._own.komi()

    @property
    def rules(self) -> str:
        return self._own.rules()

    @property
    def to_move(self) -> Color:
        return "black" if self._own.black_to_move() else "white"

    @property
    def moves(self) -> list[tuple[Color, str]]:
        return self._own.game().moves()

    @property
    def is_over(self) -> bool:
        """After two passes, or a cycle with no result. Play may still go on."""
        return self._own.is_over()

    @property
    def captures(self) -> dict[Color, int]:
        """The stones that each player has taken."""
        return {"black": self._own.captures(True), "white": self._own.captures(False)}

    @property
    def board(self) -> NDArray[np.int8]:
        """[height, width]: 1 for Black, -1 for White, 0 for empty. It is read-only."""
        stones = self._own.stones()
        stones.flags.writeable = False
        return stones

    def index(self, move: Move) -> int:
        """A move's place in a policy, where the pass is last."""
        return self._own.index(move if isinstance(move, str) else self.vertex(move))

    def vertex(self, index: SupportsIndex) -> str:
        return self._own.vertex(small(index))

    def play(self, move: Move | tuple[Color, Move], *, color: Color | None = None) -> None:
        """Plays for the side to move, or for `color`, or an item of `moves`."""
        if isinstance(move, tuple):
            color, move = move
        self._own.play(self.index(move), is_black(color or self.to_move))

    def undo(self) -> str:
        """Takes the last move back, and returns it."""
        return self._own.undo()

    def is_legal(self, move: Move) -> bool:
        return self._own.is_legal(self.index(move))

    def legal_moves(self) -> list[str]:
        """The pass comes last."""
        return [self._own.vertex(index) for index in self._own.legal_indices()]

    def legal_mask(self) -> NDArray[np.bool_]:
        """[area + 1], in the order of a policy."""
        width, height = self.size
        mask = np.zeros(width * height + 1, np.bool_)
        mask[self._own.legal_indices()] = True
        return mask

    def score(self, dead: Iterable[str] | None = None) -> float:
        """Black's points less White's, with komi. By default only provably dead stones are dead."""
        return self._own.score(None if dead is None else listed(dead))

    def ownership(self, dead: Iterable[str] | None = None) -> Floats:
        """[height, width]: 1 for Black's area, -1 for White's, 0 for nobody's."""
        return self._own.ownership(None if dead is None else listed(dead))

    def features(self) -> tuple[Floats, Floats]:
        """A network's input for the side to move: planes [32, height, width] and globals [10]."""
        planes, globals_ = features([self])
        return planes[0], globals_[0]

    def to_sgf(self) -> str:
        return self._own.game().text()

    def copy(self) -> Position:
        other = self._of(self._own.copy())
        vars(other).update(vars(self), _own=other._own)
        return other

    __copy__ = copy

    def _pack(self) -> GameState:
        return game_state(self._own.game())

    def _unpack(self, packed: GameState) -> None:
        game = game_of(packed)
        self._own = game.position(len(game.moves()))

    def __eq__(self, other: object) -> bool:
        return self._own.equals(other._own) if isinstance(other, Position) else NotImplemented

    def __str__(self) -> str:
        return self._own.text()

    def __repr__(self) -> str:
        width, height = self.size
        return f"<keima.Position {width}x{height}, move {len(self.moves)}, {self.to_move} to play>"

    def _repr_svg_(self) -> str:
        moves = self.moves
        return board_svg(self.board, self.index(moves[-1][1]) if moves else None)


def features(positions: Iterable[Position]) -> tuple[Floats, Floats]:
    """Planes [count, 32, height, width] and globals [count, 10], for positions of one size."""
    return _core.features(core_batch(positions))


def core_batch(positions: Iterable[Position]) -> list[_core.Position]:
    own = [core_position(position) for position in positions]
    if not own:
        raise UsageError("a batch needs at least one position")
    return own


def core_position(position: object) -> _core.Position:
    if not isinstance(position, Position):
        raise TypeError(f"expected a keima.Position, not {type(position).__name__}")
    return position._own


# SGF's reader corrects an odd komi, and knows only rules that have a name.
GameState = tuple[str, float, str, list[str]]


def game_state(game: _core.Game) -> GameState:
    return game.text(), game.komi, game.rules, game.warnings


def game_of(state: GameState) -> _core.Game:
    [game] = _core.parse_sgf(state[0].encode())
    game.komi, game.rules, game.warnings = state[1:]
    return game


def is_black(color: str) -> bool:
    name = str(color).lower()
    if name not in ("b", "black", "w", "white"):
        raise UsageError(f"a colour is 'black' or 'white', not {color!r}")
    return name.startswith("b")


def listed(vertices: Iterable[str]) -> list[str]:
    stones = vertices.split() if isinstance(vertices, str) else list(vertices)
    if not all(isinstance(stone, str) for stone in stones):
        raise TypeError(f"stones are given as vertices such as 'E5', not {stones}")
    return stones


def small(number: SupportsIndex) -> int:
    value = operator.index(number)
    if abs(value) > 1 << 15:
        raise UsageError(f"{value} is far beyond any board")
    return value
