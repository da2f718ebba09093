from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from keima import _core, _settings
from keima._errors import UsageError
from keima._position import Position, core_batch
from keima._types import FilePath, Floats, Json
from keima._wrapper import Wrapper

KEIMA_OUTPUTS = "keima-1"
# The planes of each version of Keima's features. An older one's are the first of a newer one's.
KEIMA_PLANES = {"keima-1": 16, "keima-2": 32, "keima-3": 32}
# `keima.features` gives this many globals. With zeros after them, "keima-3" sees plain area rules.
PLAIN_GLOBALS = 10


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)


def load_model(path: FilePath | None) -> _core.Model:
    if path is None or path == "default":
        return _core.built_in_network()
    # A path that is not valid text could not be passed as a name.
    if isinstance(path, str) and path.isascii() and _core.is_network_name(path):
        return _core.named_network(path)
    file = Path(_settings.path(path))
    return _core.load_network(file / "latest.safetensors" if file.is_dir() else file)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A row for each position. All but the policy is for Black."""

    policy: Floats
    """[count, area + 1]: probabilities over the legal moves, with the pass last."""
    winrate: Floats
    """[count], where a draw counts half."""
    score: Floats
    """[count]: the lead, in points."""
    ownership: Floats
    """[count, height, width], from -1 to 1."""


class Network(Wrapper):
    """Weights that never change, and that run on the CPU with no need of Torch."""

    def __init__(self, name: FilePath | None = None) -> None:
        """Takes what `load` takes. With no name, it is the built-in network `default`."""
        self._adopt(load_model(name))

    def _adopt(self, model: _core.Model) -> None:
        self._own = model
        self._own_runners: dict[str, _core.Runner] = {}

    @classmethod
    def _of(cls, model: _core.Model) -> Network:
        network = cls.__new__(cls)
        network._adopt(model)
        return network

    @classmethod
    def load(cls, path: FilePath | None = None) -> Network:
        """Keima's or KataGo's file, a run's newest network, or a name that `keima net list` shows.

        With no path, it is the built-in network `default`.
        """
        return cls._of(load_model(path))

    @classmethod
    def new(cls, blocks: int = 4, channels: int = 32, *, seed: int | None = None) -> Network:
        """Keima's own architecture, with random weights."""
        given = {"net.blocks": blocks, "net.channels": channels, "engine.seed": seed}
        return cls._of(_core.new_network(_settings.arguments(given)))

    def save(self, path: FilePath) -> None:
        _core.write_file(_settings.path(path), self._own.serialise())

    @property
    def parameter_count(self) -> int:
        return self._own.parameter_count()

    @property
    def notes(self) -> dict[str, str]:
        """Its size, and where it was trained."""
        return self._own.notes

    @property
    def graph(self) -> Json:
        """`nodes` and `outputs`, as its file has them."""
        graph: Json = json.loads(self._own.graph())
        return graph

    @property
    def encoder(self) -> str:
        """The name of its input features."""
        return self._own.encoder

    @property
    def _rule_globals(self) -> int:
        """How many it takes after those of `keima.features`."""
        return 5 if self.encoder == "keima-3" else 0

    def features(self, positions: Iterable[Position]) -> tuple[Floats, Floats]:
        """As `keima.features`, but those that this network takes."""
        return self._own.features(core_batch(positions))

    def tensors(self) -> dict[str, Floats]:
        """A copy of the weights, laid out as PyTorch's."""
        return self._own.tensors()

    def with_tensors(self, tensors: Mapping[str, ArrayLike]) -> Network:
        """The same graph with some or all of its weights replaced."""
        ours = self.tensors()
        if unknown := tensors.keys() - ours.keys():
            raise UsageError(f"the network has no tensor '{min(unknown)}'")
        given = {name: np.asarray(values, np.float32) for name, values in tensors.items()}
        return self._of(self._own.with_tensors(ours | given))

    def __call__(
        self,
        planes: ArrayLike,
        globals: ArrayLike,
        *,
        precision: str = "int16",
        threads: int | None = None,
    ) -> dict[str, Floats]:
        """For the side to move: `policy` and `value` as logits, `score` and `ownership`."""
        if threads is not None and not 1 <= threads <= 1024:
            raise UsageError(f"threads must be from 1 to 1024, not {threads}")
        if precision not in ("int16", "fp32"):
            raise UsageError(f"precision must be int16 or fp32, not {precision!r}")
        if precision not in self._own_runners:
            self._own_runners[precision] = _core.Runner(self._own, precision)
        planes = np.asarray(planes, np.float32)
        if planes.ndim == 4 and planes.shape[1] in KEIMA_PLANES.values():
            planes = planes[:, : KEIMA_PLANES.get(self.encoder)]
        globals = np.asarray(globals, np.float32)
        if globals.ndim == 2 and globals.shape[1] == PLAIN_GLOBALS:
            globals = np.pad(globals, ((0, 0), (0, self._rule_globals)))
        inputs = planes, globals
        raw = self._own_runners[precision].run(*inputs, threads or _core.core_count())
        count, _, height, width = inputs[0].shape
        unit = np.full(count, _core.score_unit(height * width), np.float32)
        if self._own.decoder != KEIMA_OUTPUTS:
            unit = 1 - softmax(raw["value"])[:, 1]
        return {
            "policy": np.concatenate([raw["policy"], raw["pass"]], 1),
            "value": raw["value"],
            "score": raw["score"][:, 0] * unit,
            "ownership": np.tanh(raw["ownership"]).reshape(count, height, width),
        }

    def evaluate(
        self,
        positions: Position | Iterable[Position],
        *,
        precision: str = "int16",
        threads: int | None = None,
    ) -> Evaluation:
        """Positions of one size, in one batch, with no search and no symmetry."""
        batch = [positions] if isinstance(positions, Position) else list(positions)
        outputs = self(*self.features(batch), precision=precision, threads=threads)
        legal = np.stack([position.legal_mask() for position in batch])
        sign = np.array([1 if each.to_move == "black" else -1 for each in batch], np.float32)
        win, _, loss = softmax(outputs["value"]).T
        return Evaluation(
            policy=softmax(np.where(legal, outputs["policy"], np.float32("-inf"))),
            winrate=(1 + sign * (win - loss)) / 2,
            score=sign * outputs["score"],
            ownership=sign[:, None, None] * outputs["ownership"],
        )

    def _pack(self) -> bytes:
        return self._own.serialise()

    def _unpack(self, packed: bytes) -> None:
        self._adopt(_core.parse_network(packed))

    def __repr__(self) -> str:
        return f"<keima.Network of {self.parameter_count:,} parameters>"
