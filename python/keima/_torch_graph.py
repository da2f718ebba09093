"""A network file's graph as PyTorch layers. It needs nothing else of the package."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

PARTS = {"mean": "running_mean", "variance": "running_var"}
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "mish": nn.functional.mish,
    "silu": nn.functional.silu,
}


def board_mean(x: Tensor, on_board: Tensor | None) -> Tensor:
    if on_board is None:
        return x.mean((2, 3))
    return (x * on_board).sum((2, 3)) / on_board.sum((2, 3))


class RmsNorm(nn.Module):
    def __init__(self, node: Mapping[str, Any]) -> None:
        super().__init__()
        self.epsilon, self.over_board = node["epsilon"], node["op"] == "board_rms_norm"
        self.weight = nn.Parameter(torch.ones(node["channels"]))
        self.bias = nn.Parameter(torch.zeros(node["channels"])) if node.get("bias") else None

    def forward(self, x: Tensor, on_board: Tensor | None) -> Tensor:
        squares = x.square().mean(1, keepdim=True)
        if self.over_board:
            squares = board_mean(squares, on_board)[:, :, None, None]
        scaled = x * torch.rsqrt(squares + self.epsilon) * self.weight[:, None, None]
        return scaled if self.bias is None else scaled + self.bias[:, None, None]


class Rotation(nn.Module):
    frequencies: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("frequencies", torch.zeros(channels // 2, 2))

    def forward(self, x: Tensor) -> Tensor:
        by_column, by_row = self.frequencies.T[:, :, None, None]
        rows, columns = (torch.arange(size, device=x.device) for size in x.shape[2:])
        angles = by_column * columns + by_row * rows[:, None]
        even, odd, cos, sin = x[:, 0::2], x[:, 1::2], angles.cos(), angles.sin()
        return torch.stack([even * cos - odd * sin, even * sin + odd * cos], 2).flatten(1, 2)


def attend(heads: int, x: list[Tensor], on_board: Tensor | None) -> Tensor:
    queries = x[0]
    key_heads = heads * x[1].shape[1] // queries.shape[1]

    def by_head(value: Tensor, count: int) -> Tensor:
        split = value.reshape(len(value), count, value.shape[1] // count, -1).transpose(2, 3)
        return split.repeat_interleave(heads // count, 1)

    mixed = nn.functional.scaled_dot_product_attention(
        by_head(queries, heads),
        by_head(x[1], key_heads),
        by_head(x[2], key_heads),
        None if on_board is None else on_board.flatten(2)[:, :, None],
    )
    return mixed.transpose(2, 3).reshape(len(queries), -1, *queries.shape[2:])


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
        case "rms_norm" | "board_rms_norm":
            return RmsNorm(node)
        case "rotate":
            return Rotation(channels)
    return None


def layer_name(node: str) -> str:
    return node.replace(".", "_")


def normalise_on_board(norm: nn.Module, x: Tensor, on_board: Tensor) -> Tensor:
    points = x.permute(0, 2, 3, 1)
    result = torch.zeros_like(points)
    result[on_board[:, 0]] = norm(points[on_board[:, 0]][:, :, None, None]).flatten(1)
    return result.permute(0, 3, 1, 2)


def pool(op: str, x: Tensor, on_board: Tensor | None) -> Tensor:
    mean = board_mean(x, on_board)
    top = (x if on_board is None else x.masked_fill(~on_board, -torch.inf)).amax((2, 3))
    if op == "pool":
        return torch.cat([mean, top], 1)
    points = x.shape[2] * x.shape[3] if on_board is None else on_board.sum((2, 3))
    size = (points**0.5 - 14) / 10
    return torch.cat([mean, mean * size, top if op == "sized_pool" else mean * (size**2 - 0.1)], 1)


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
            case "relu" | "mish" | "silu":
                return ACTIVATIONS[node["op"]](x[0])
            case "multiply":
                return x[0] * x[1]
            case "attention":
                return attend(node["heads"], x, on_board)
            case "add":
                return x[0] + x[1]
            case "broadcast":
                return x[0] + x[1][:, :, None, None]
            case "pool" | "sized_pool" | "mean_pool":
                return pool(node["op"], x[0], on_board)
        layer = self.layers[layer_name(node["name"])]
        if isinstance(layer, RmsNorm):
            return layer.forward(x[0], on_board)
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
