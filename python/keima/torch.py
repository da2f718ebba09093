"""Keima's networks as ordinary PyTorch modules, and any module as an evaluator."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("keima.torch needs PyTorch: pip install 'keima[train]'") from error
from torch import Tensor, nn

from keima import _core
from keima._errors import UsageError
from keima._network import KEIMA_OUTPUTS, KEIMA_PLANES, PLAIN_GLOBALS, Network
from keima._torch_graph import Graph
from keima._types import Evaluator, FilePath, Floats

__all__ = ["Module", "evaluator", "load", "save"]

SCORE_UNIT_A_POINT = _core.score_unit(1)
OFF_BOARD_LOGIT = -1e4  # Finite in fp16, and so is zero times its log-probability.
LAYER_SETTINGS = ("stride", "padding", "padding_mode", "dilation", "groups", "eps")


class Module(Graph):
    """Its `layers` are mostly Conv2d, BatchNorm2d and Linear. It starts in eval mode."""

    def __init__(self, network: Network) -> None:
        tensors = {name: torch.from_numpy(values) for name, values in network.tensors().items()}
        # New layers draw weights, which must not move the user's random numbers on.
        with torch.random.fork_rng(devices=[]):
            super().__init__(network.graph, tensors)
        self.origin = network
        self.eval()

    def forward(
        self, planes: Tensor, globals: Tensor, padded: bool | None = None
    ) -> dict[str, Tensor]:
        """The same outputs as calling a Network gives.

        Finding whether any board is `padded` waits for a GPU, which saying so avoids.
        """
        planes = planes[:, : KEIMA_PLANES.get(self.origin.encoder)]
        if globals.shape[1] == PLAIN_GLOBALS:
            globals = nn.functional.pad(globals, (0, self.origin._rule_globals))
        on_board = planes[:, :1] != 0
        if padded is None:
            padded = not on_board.all()
        raw = self.raw_outputs(planes, globals, on_board if padded else None)
        points = raw["policy"].masked_fill(~on_board, OFF_BOARD_LOGIT).flatten(1)
        unit = on_board.sum((1, 2, 3)) * SCORE_UNIT_A_POINT
        if self.origin._own.decoder != KEIMA_OUTPUTS:
            unit = 1 - raw["value"].softmax(1)[:, 1]
        return {
            "policy": torch.cat([points, raw["pass"]], 1),
            "value": raw["value"],
            "score": raw["score"][:, 0] * unit,
            "ownership": (raw["ownership"].tanh() * on_board)[:, 0],
        }

    def to_network(self) -> Network:
        """Its weights as they are now, for the engine. It must have its original layers."""
        if change := _first_change(self, Module(self.origin)):
            raise UsageError(
                f"a network file holds only the graph that the module came with, but {change}. "
                "To play with it as it is, use keima.torch.evaluator(module)"
            )
        return self.origin.with_tensors(
            {name: self.tensor(name).detach().float().cpu() for name in self.origin.tensors()}
        )


def _own_tensors(layer: nn.Module) -> dict[str, torch.Size]:
    own = [*layer.named_parameters(recurse=False), *layer.named_buffers(recurse=False)]
    return {name: tensor.shape for name, tensor in own}


def _first_change(module: nn.Module, original: nn.Module) -> str | None:
    """Pruning and weight norm are none, since they give the layer a plain `weight`."""
    layers, expected = (
        dict(module.named_modules(remove_duplicate=False)),
        dict(original.named_modules()),
    )
    for name in layers:
        if name not in expected and ".parametrizations" not in name:
            return f"the layer '{name}' was added"
    for name, model in expected.items():
        layer = layers.get(name)
        if not isinstance(layer, type(model)):
            return f"the layer '{name}' was removed or replaced"
        for setting in LAYER_SETTINGS:
            if getattr(layer, setting, None) != getattr(model, setting, None):
                return f"the {setting} of '{name}' was changed"
        shapes = _own_tensors(model)
        for tensor in [*shapes, *(each for each, _ in layer.named_parameters(recurse=False))]:
            plain = re.sub("_(orig|g|v)$", "", tensor)
            if (
                plain not in shapes
                or getattr(getattr(layer, plain), "shape", None) != shapes[plain]
            ):
                return (
                    f"the tensor '{f'{name}.{tensor}'.lstrip('.')}' was added or changed in shape"
                )
    return None


def load(path: FilePath | None = None) -> Module:
    """A network file, a run's newest network, or with no path the shipped one."""
    return Module(Network.load(path))


def save(module: Module, path: FilePath) -> None:
    if not isinstance(module, Module):
        kind = type(module).__name__
        raise TypeError(f"the engine can take only a keima.torch.Module, unwrapped, not a {kind}")
    module.to_network().save(path)


# Threads, and players, may share a module or some of its layers, and so its mode.
_mode_lock = threading.RLock()


@contextmanager
def _in_eval_mode(module: nn.Module) -> Iterator[None]:
    with _mode_lock:
        modes = [(layer, layer.training) for layer in module.modules()]
        switches = any(training for _, training in modes)
        if switches:
            module.eval()
            try:
                yield
            finally:
                # Parents come first, so each layer ends in its own mode.
                for layer, training in modes:
                    if layer.training != training:
                        layer.train(training)
    if not switches:
        yield


def evaluator(module: nn.Module) -> Evaluator:
    """Runs `module(planes, globals)` on its own device, in eval mode and with no gradients.

    A module in train mode is switched for each batch, so threads take turns at it.
    """
    if isinstance(module, Module) and module.origin.encoder not in KEIMA_PLANES:
        raise UsageError("an evaluator gets Keima's features, not KataGo's: use to_network()")

    def evaluate(planes: Floats, globals_: Floats) -> Any:
        weights = (each for each in module.parameters() if each.is_floating_point())
        like = next(weights, torch.zeros(()))
        with _in_eval_mode(module), torch.no_grad():
            return module(torch.from_numpy(planes).to(like), torch.from_numpy(globals_).to(like))

    return evaluate
