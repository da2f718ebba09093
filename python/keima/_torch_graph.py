"""A network file's graph as PyTorch layers. It needs nothing else of the package."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

PARTS = {"mean": "running_mean", "variance": "running_var"}


def make_layer(node: Mapping[str, Any], inputs: int) -> nn.Module | None:
    channels, bias = node["channels"], node.get("bias", False)
    match node["op"]:
        case "conv":
            kernel = node["kernel"]
            return nn.Conv2d(inputs, channels, kernel, padding=kernel // 2, bias=bias)
        case "linear":
            return nn.Linear(inputs, channels, bias=bias)
        case "norm":
            return nn.BatchNorm2d(channels)
    return None


def layer_name(node: str) -> str:
    return node.replace(".", "_")


def normalise_on_board(norm: nn.Module, x: Tensor, on_board: Tensor) -> Tensor:
    points = x.permute(0, 2, 3, 1)
    result = torch.zeros_like(points)
    result[on_board[:, 0]] = norm(points[on_board[:, 0]][:, :, None, None]).flatten(1)
    return result.permute(0, 3, 1, 2)


def pool(x: Tensor, on_board: Tensor | None) -> Tensor:
    if on_board is None:
        return torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1)
    mean = (x * on_board).sum((2, 3)) / on_board.sum((2, 3))
    return torch.cat([mean, x.masked_fill(~on_board, -torch.inf).amax((2, 3))], 1)


class Graph(nn.Module):
    def __init__(self, graph: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.nodes, self.outputs = graph["nodes"], graph["outputs"]
        self.layers = nn.ModuleDict()
        channels = {node["name"]: node["channels"] for node in self.nodes}
        for node in self.nodes:
            if node["inputs"] and (layer := make_layer(node, channels[node["inputs"][0]])):
                self.layers[layer_name(node["name"])] = layer
        with torch.no_grad():
            for name, values in tensors.items():
                self.tensor(name).copy_(values)
        last_reader = {name: node["name"] for node in self.nodes for name in node["inputs"]}
        self.last_reader = last_reader | dict.fromkeys(self.outputs.values())

    def tensor(self, name: str) -> Tensor:
        """By its name in the file."""
        node, part = name.rsplit(".", 1)
        found: Tensor = getattr(self.layers[layer_name(node)], PARTS.get(part, part))
        return found

    def compute(self, node: Mapping[str, Any], x: list[Tensor], on_board: Tensor | None) -> Tensor:
        match node["op"]:
            case "relu":
                return x[0].relu()
            case "add":
                return x[0] + x[1]
            case "broadcast":
                return x[0] + x[1][:, :, None, None]
            case "pool":
                return pool(x[0], on_board)
        layer = self.layers[layer_name(node["name"])]
        if on_board is not None and node["op"] == "norm":
            return normalise_on_board(layer, x[0], on_board)
        result: Tensor = layer(x[0] if on_board is None or x[0].dim() == 2 else x[0] * on_board)
        return result

    def raw_outputs(
        self, planes: Tensor, globals: Tensor, on_board: Tensor | None = None
    ) -> dict[str, Tensor]:
        """Those of the file. `on_board` is [count, 1, height, width], if some boards are padded."""
        inputs = {"planes": planes, "globals": globals}
        values: dict[str, Tensor] = {}
        for node in self.nodes:
            name, operands = node["name"], [values[each] for each in node["inputs"]]
            values[name] = (
                self.compute(node, operands, on_board) if operands else inputs[node["op"]]
            )
            # A forward pass that was written out would free these too.
            for each in node["inputs"]:
                if self.last_reader[each] == name:
                    values.pop(each, None)
        return {name: values[node] for name, node in self.outputs.items()}
