from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keima import _core, _settings
from keima._errors import Error, UsageError
from keima._selfplay import Record
from keima._sgf import Game
from keima._types import FilePath, Floats, Settings

Rows = dict[str, NDArray[Any]]
PLANE_BITS = 1 << np.arange(16, dtype=np.uint32)


class Dataset:
    """Training rows, held compactly, for the side to move. A PyTorch DataLoader can use it.

    An index gives one row as a dict of float32 arrays, and a list or slice of them gives a batch.
    Smaller boards are padded with zeros to the largest, and plane 0 marks their points.
    """

    def __init__(
        self,
        games: FilePath | Iterable[Game],
        *,
        symmetries: bool = False,
        settings: Settings | None = None,
    ) -> None:
        """`games` is a path, as for `keima learn --games`, or a list of Records or Games.

        With `symmetries`, each row appears under all 8, or 4 on a rectangle. `settings` may hold
        train.outcome_share and train.td_lambda.
        """
        parts = encode(games, _settings.pairs(settings))
        numbered = [(number, rows) for number, rows in enumerate(parts, 1) if rows is not None]
        if not numbered:
            where = f" in {games}" if isinstance(games, str | os.PathLike) else ""
            raise Error(f"there are no moves to learn from{where}")
        self._height = max(rows["planes"].shape[1] for _, rows in numbered)
        self._width = max(rows["planes"].shape[2] for _, rows in numbered)
        padded = [pad(rows, self._height, self._width) for _, rows in numbered]
        self._rows = {key: np.concatenate([rows[key] for rows in padded]) for key in padded[0]}
        self._game = np.concatenate([np.full(len(rows["score"]), n) for n, rows in numbered])
        self._chosen: NDArray[np.intp] = np.arange(len(self._game))
        self._sources = symmetry_sources(self._height, self._width)[: None if symmetries else 1]

    def split(self) -> tuple[Dataset, Dataset]:
        """The part to train on, and the one game in twenty that `keima learn` would hold out."""
        held_out = self._game[self._chosen] % _core.held_out_every == 0
        trained, tested = copy.copy(self), copy.copy(self)
        trained._chosen, tested._chosen = self._chosen[~held_out], self._chosen[held_out]
        return trained, tested

    def __len__(self) -> int:
        return len(self._chosen) * len(self._sources)

    def __getitem__(self, index: SupportsIndex | slice | ArrayLike) -> dict[str, Floats]:
        if isinstance(index, slice):
            return self._batch(np.arange(*index.indices(len(self))))
        indices = np.asarray(index)
        if indices.ndim > 1 or indices.dtype.kind not in "iu":
            raise TypeError("an index is a whole number, a slice, or a list of whole numbers")
        if ((indices < -len(self)) | (indices >= len(self))).any():
            raise IndexError(f"the dataset has only {len(self)} rows")
        batch = self._batch(indices.ravel().astype(np.intp) % len(self))
        return batch if indices.ndim else row_of(batch, 0)

    def __getitems__(self, indices: list[int]) -> list[dict[str, Floats]]:
        """A DataLoader asks this way, which is many times faster than row by row."""
        batch = self[indices]
        return [row_of(batch, row) for row in range(len(indices))]

    def batches(
        self, size: int, *, shuffle: bool = True, seed: int | None = None
    ) -> Iterator[dict[str, Floats]]:
        """Every row once. The last batch may be smaller."""
        if size < 1:
            raise UsageError(f"a batch needs at least one row, not {size}")
        order = np.random.default_rng(seed).permutation(len(self)) if shuffle else range(len(self))
        return (self[order[first : first + size]] for first in range(0, len(self), size))

    def _batch(self, indices: NDArray[np.intp]) -> dict[str, Floats]:
        row, symmetry = np.divmod(indices, len(self._sources))
        rows = {key: values[self._chosen[row]] for key, values in self._rows.items()}
        for key in ("planes", "ownership", "policy"):
            sources = self._sources[symmetry, : rows[key].shape[1]]
            rows[key] = np.take_along_axis(rows[key], sources, 1)
        board = (self._height, self._width)
        rows["planes"] = rows["planes"].reshape(-1, 1, *board) & PLANE_BITS[:, None, None] != 0
        rows["ownership"] = rows["ownership"].reshape(-1, *board)
        batch = {key: values.astype(np.float32) for key, values in rows.items()}
        batch["policy"] /= batch["policy"].sum(1, keepdims=True)
        return batch

    def __repr__(self) -> str:
        return f"<keima.Dataset of {len(self):,} rows on {self._width}x{self._height}>"


def row_of(batch: dict[str, Floats], row: int) -> dict[str, Floats]:
    return {key: values[row, ...] for key, values in batch.items()}


def encode(games: FilePath | Iterable[Game], targets: list[tuple[str, str]]) -> list[Rows | None]:
    parts: list[Rows | None] = []
    if isinstance(games, str | os.PathLike):
        _core.read_rows(games, targets, parts.append)
        return parts
    for game in games:
        if isinstance(game, Record):
            parts.append(_core.record_rows(game._record, targets))
        elif isinstance(game, Game):
            parts.append(_core.game_rows(game._own))
        else:
            raise TypeError(f"expected a keima.Record or Game, not {type(game).__name__}")
    return parts


def pad(rows: Rows, height: int, width: int) -> Rows:
    """Also flattens the boards."""
    count, own_height, own_width = rows["planes"].shape

    def padded(points: NDArray[Any]) -> NDArray[Any]:
        boards = points.reshape(count, own_height, own_width)
        if (own_height, own_width) != (height, width):
            boards = np.pad(boards, [(0, 0), (0, height - own_height), (0, width - own_width)])
        return boards.reshape(count, -1)

    policy = np.concatenate([padded(rows["policy"][:, :-1]), rows["policy"][:, -1:]], 1)
    return rows | {key: padded(rows[key]) for key in ("planes", "ownership")} | {"policy": policy}


def symmetry_sources(height: int, width: int) -> NDArray[np.intp]:
    """[symmetries, area + 1]: the move that each place of a turned policy shows."""
    points = np.arange(height * width).reshape(height, width)
    boards = [points, points[::-1], points[:, ::-1], points[::-1, ::-1]]
    if height == width:
        boards += [board.T for board in boards]
    return np.stack([np.append(board, height * width) for board in boards])
