"""Times a Keima network as one would run it in PyTorch: eager, channels last, inputs in place."""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

PRECISIONS = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
LONGEST_BATCH_SECONDS = 0.2


class Network:
    """Reads the file itself, since a machine with no network may lack the safetensors package."""

    def __init__(self, path: Path, device: torch.device, dtype: torch.dtype) -> None:
        data = bytearray(path.read_bytes())
        start = 8 + int.from_bytes(data[:8], "little")
        header = json.loads(data[8:start])
        self.graph = json.loads(header.pop("__metadata__")["graph"])
        self.tensors: dict[str, torch.Tensor] = {}
        for name, entry in header.items():
            first, end = entry["data_offsets"]
            values = torch.frombuffer(data[start + first : start + end], dtype=torch.float32)
            self.tensors[name] = channels_last(values.view(entry["shape"]).to(device, dtype))

    def channels(self, op: str) -> int:
        return next(int(node["channels"]) for node in self.graph["nodes"] if node["op"] == op)

    def compute(self, node: dict[str, Any], inputs: list[torch.Tensor]) -> torch.Tensor:
        x, name = inputs[0], node["name"]
        bias = self.tensors.get(f"{name}.bias")
        match node["op"]:
            case "conv":
                weight = self.tensors[f"{name}.weight"]
                return functional.conv2d(x, weight, bias, padding=node["kernel"] // 2)
            case "norm":
                parts = (self.tensors[f"{name}.{part}"] for part in ("mean", "variance", "weight"))
                mean, variance, weight = parts
                return functional.batch_norm(x, mean, variance, weight, bias)
            case "relu":
                return x.relu()
            case "add":
                return x + inputs[1]
            case "pool":
                return torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1)
            case "linear":
                return functional.linear(x, self.tensors[f"{name}.weight"], bias)
            case "broadcast":
                return x + inputs[1][:, :, None, None]
        raise ValueError(f"unknown operation {node['op']}")

    def __call__(self, inputs: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        nodes, outputs = self.graph["nodes"], self.graph["outputs"]
        last_reader = {name: node["name"] for node in nodes for name in node["inputs"]}
        values: dict[str, torch.Tensor] = {}
        for node in nodes:
            operands = [values[name] for name in node["inputs"]]
            values[node["name"]] = self.compute(node, operands) if operands else inputs[node["op"]]
            # A module's forward pass would free these too.
            for name in set(node["inputs"]) - set(outputs.values()):
                if last_reader[name] == node["name"]:
                    del values[name]
        return {name: values[node] for name, node in outputs.items()}


def channels_last(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.contiguous(memory_format=torch.channels_last) if tensor.dim() == 4 else tensor


def rate(network: Network, size: int, rows: int, seconds: float) -> float:
    like = next(iter(network.tensors.values()))
    planes = torch.rand(rows, network.channels("planes"), size, size).round()
    inputs = {
        "planes": channels_last(planes.to(like)),
        "globals": torch.zeros(rows, network.channels("globals")).to(like),
    }

    def finish() -> None:
        if like.is_cuda:
            torch.cuda.synchronize(like.device)

    network(inputs)
    finish()
    start, batches = time.perf_counter(), 0
    while batches == 0 or time.perf_counter() - start < seconds:
        network(inputs)
        batches += 1
    finish()
    return batches * rows / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path)
    parser.add_argument("--size", type=int, required=True)
    parser.add_argument("--device", type=torch.device, required=True)
    parser.add_argument("--precision", choices=PRECISIONS, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    args = parser.parse_args()

    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    network = Network(args.network, args.device, PRECISIONS[args.precision])
    trials: dict[int, float] = {}
    for rows in (32, 64, 128, 256, 512, 1024, 2048):
        try:
            trials[rows] = rate(network, args.size, rows, args.seconds / 14)
        except torch.OutOfMemoryError:
            break
        if rows / trials[rows] > LONGEST_BATCH_SECONDS:
            break
    best = max(trials, key=trials.__getitem__)
    evals = rate(network, args.size, best, args.seconds / 2)
    print(json.dumps({"evals_per_second": evals, "batch_size": best}))


if __name__ == "__main__":
    main()
