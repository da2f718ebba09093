"""Fits whatever may stand for a network to what the extension takes."""

import os
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from keima import _core
from keima._errors import UsageError
from keima._network import Network
from keima._types import Evaluator, FilePath, Floats

AnyNetwork: TypeAlias = Network | Evaluator | FilePath | None
RawFunction: TypeAlias = Callable[[Floats, Floats], list[Floats]]

# Stands for a logit of minus infinity, which the engine would take for an overflow.
IMPOSSIBLE = np.float32(-1e4)
MAX_SCORE = 10_000


def core_network(network: AnyNetwork) -> _core.Model | RawFunction:
    if network is None or isinstance(network, str | os.PathLike):
        return Network.load(network)._own
    if isinstance(network, Network):
        return network._own
    if not callable(network):
        raise TypeError(f"a network is a Network, a path or a function, not {network!r}")
    if hasattr(network, "state_dict"):
        # A module takes tensors, and whoever has one has Torch.
        from keima.torch import evaluator

        network = evaluator(network)  # type: ignore[arg-type]
    return lambda planes, globals_: raw_outputs(network(planes, globals_), planes.shape)


def named_outputs(outputs: Any) -> Mapping[str, Any]:
    if isinstance(outputs, tuple | list) and len(outputs) == 2:
        return {"policy": outputs[0], "value": outputs[1]}
    if isinstance(outputs, Mapping) and outputs.keys() >= {"policy", "value"}:
        return outputs
    raise UsageError("an evaluator must return (policy, value), or a mapping with those keys")


def checked(name: str, output: Any, *shapes: tuple[int, ...]) -> Floats:
    if hasattr(output, "detach"):
        output = output.detach().float().cpu()
    array = np.asarray(output, np.float32)
    if array.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise UsageError(f"the evaluator's {name} has shape {array.shape}, not {wanted}")
    if name == "policy" or (name == "value" and array.shape[1:] == (3,)):
        array = np.maximum(array, IMPOSSIBLE)
    if not np.isfinite(array).all():
        raise UsageError(f"the evaluator's {name} is not finite")
    return array


def within(name: str, array: Floats, limit: float) -> Floats:
    """Stays just inside the limit, where logarithms are finite."""
    if (most := np.abs(array).max()) > 1.001 * limit:
        raise UsageError(f"the evaluator's {name} must be from -{limit} to {limit}, not {most:g}")
    return array.clip(-0.999999 * limit, 0.999999 * limit)


def raw_outputs(outputs: Any, planes_shape: tuple[int, ...]) -> list[Floats]:
    """Policy, pass, value, score and ownership, as a network file gives them."""
    named = named_outputs(outputs)
    count, _, height, width = planes_shape
    area = height * width
    policy = checked("policy", named["policy"], (count, area + 1))
    value = checked("value", named["value"], (count,), (count, 1), (count, 3))
    if value.size == count:
        lead = within("value", value.ravel(), 1)
        value = np.stack([np.log1p(lead), np.full_like(lead, IMPOSSIBLE), np.log1p(-lead)], 1)
    score: Floats = np.zeros(count, np.float32)
    if "score" in named:
        points = within("score", checked("score", named["score"], (count,), (count, 1)), MAX_SCORE)
        score = points / np.float32(_core.score_unit(area))
    ownership: Floats = np.zeros((count, area), np.float32)
    if "ownership" in named:
        shapes = (count, height, width), (count, 1, height, width), (count, area)
        given = checked("ownership", named["ownership"], *shapes)
        ownership = np.arctanh(within("ownership", given, 1))
    return [policy[:, :area], policy[:, area], value, score, ownership]


def default_threads(*networks: _core.Model | RawFunction) -> int | None:
    """A function holds the GIL, and may count on its caller's thread, as `torch.no_grad` does."""
    has_function = not all(isinstance(network, _core.Model) for network in networks)
    return 1 if has_function else None
