from __future__ import annotations

import copy
import logging
import os
from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keima import _core, _settings
from keima._errors import Error, UsageError
from keima._selfplay import Record
from keima._sgf import Game
from keima._types import FilePath, Floats

LOG = logging.getLogger("keima")
Rows = dict[str, NDArray[Any]]
# Each plane is one bit of one of a point's words.
PLANE_WORDS, PLANE_SHIFTS = np.divmod(np.arange(_core.plane_count, dtype=np.uint32), np.uint32(32))
PLANE_BITS = 1 << PLANE_SHIFTS


class Dataset:
    """Training rows, held compactly, for the side to move. A PyTorch DataLoader can use it.

    An index gives one row as a dict of float32 arrays, and a list or slice of them gives a batch.
    Smaller boards are padded with zeros to the largest, and plane 0 marks their points.
    """

    def __init__(
        self,
        games: FilePath | Iterable[Game | FilePath],
        *,
        symmetries: bool = False,
        outcome_share: float | None = None,
        td_lambda: float | None = None,
    ) -> None:
        """`games` is a path, as for `keima learn --games`, or a list of paths, Records or Games.

        With `symmetries`, each row appears under all 8, or 4 on a rectangle. The other two are the
        [train] settings that shape the value target.
        """
        targets = {"train.outcome_share": outcome_share, "train.td_lambda": td_lambda}
        sources = [games] if isinstance(games, str | os.PathLike) else games
        # A game that comes twice has one lot.
        by_lot = {lot: rows for rows, lot in encode(sources, _settings.arguments(targets)) if rows}
        if not by_lot:
            where = f" in {games}" if isinstance(games, str | os.PathLike) else ""
            raise Error(f"there are no moves to learn from{where}")
        self._height = max(rows["planes"].shape[-2] for rows in by_lot.values())
        self._width = max(rows["planes"].shape[-1] for rows in by_lot.values())
        padded = [pad(rows, self._height, self._width) for rows in by_lot.values()]
        self._rows = {key: np.concatenate([rows[key] for rows in padded]) for key in padded[0]}
        self._lots = np.repeat(list(by_lot), [len(rows["score"]) for rows in padded])
        self._chosen: NDArray[np.intp] = np.arange(len(self._lots))
        self._sources = symmetry_sources(self._height, self._width)[: None if symmetries else 1]

    def split(self, share: float = _core.held_out_share) -> tuple[Dataset, Dataset]:
        """The part to train on, and about that share of the games, as `keima learn` picks them."""
        if not 0 < share < 1:
            raise UsageError(f"the share to hold out must be between 0 and 1, not {share}")
        held_out = self._lots[self._chosen] < share
        if not held_out.any():
            LOG.warning("there are too few games for any to be held out")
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
            sources = self._sources[symmetry, : rows[key].shape[-1]]
            if key == "planes":
                sources = sources[:, None]
            rows[key] = np.take_along_axis(rows[key], sources, -1)
        board = (self._height, self._width)
        planes = rows["planes"][:, PLANE_WORDS] & PLANE_BITS[:, None] != 0
        rows["planes"] = planes.reshape(-1, len(PLANE_BITS), *board)
        rows["ownership"] = rows["ownership"].reshape(-1, *board)
        batch = {key: values.astype(np.float32) for key, values in rows.items()}
        batch["ownership"] /= _core.ownership_steps
        batch["policy"] /= batch["policy"].sum(1, keepdims=True)
        return batch

    def __repr__(self) -> str:
        return f"<keima.Dataset of {len(self):,} rows on {self._width}x{self._height}>"


def row_of(batch: dict[str, Floats], row: int) -> dict[str, Floats]:
    return {key: values[row, ...] for key, values in batch.items()}


def encode(
    sources: Iterable[Game | FilePath], targets: list[_core.Assignment]
) -> list[tuple[Rows | None, float]]:
    """Each game's rows, and the number that decides whether it is held out."""
    parts: list[tuple[Rows | None, float]] = []
    for index, source in enumerate(sources):
        if isinstance(source, Record):
            parts.append(_core.record_rows(source._own_record, targets))
        elif isinstance(source, Game):
            try:
                parts.append(_core.game_rows(source._own))
            except Error as error:
                LOG.warning("skipping games[%d]: %s", index, error)
        else:
            _core.read_rows(_settings.path(source), targets, parts.append)
    return parts


def pad(rows: Rows, height: int, width: int) -> Rows:
    """Also flattens the boards."""
    own_height, own_width = rows["planes"].shape[-2:]

    def padded(points: NDArray[Any]) -> NDArray[Any]:
        boards = points.reshape(-1, own_height, own_width)
        if (own_height, own_width) != (height, width):
            boards = np.pad(boards, [(0, 0), (0, height - own_height), (0, width - own_width)])
        return boards.reshape(*points.shape[:-2], -1)

    moves = rows["policy"][:, :-1].reshape(-1, own_height, own_width)
    policy = np.concatenate([padded(moves), rows["policy"][:, -1:]], 1)
    return rows | {key: padded(rows[key]) for key in ("planes", "ownership")} | {"policy": policy}


def symmetry_sources(height: int, width: int) -> NDArray[np.intp]:
    """[symmetries, area + 1]: the move that each place of a policy shows under each symmetry."""
    points = np.arange(height * width).reshape(height, width)
    boards = [points, points[::-1], points[:, ::-1], points[::-1, ::-1]]
    if height == width:
        boards += [board.T for board in boards]
    return np.stack([np.append(board, height * width) for board in boards])
